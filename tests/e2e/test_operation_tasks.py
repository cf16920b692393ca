"""The tasks of docs/operations.md, with ferrulectl, the controller and real agents."""

import json
import re
import time

import pytest

from harness.api import field
from harness.node import register_node
from harness.wait import wait_for

HOST, OPERATION = "FerruleHost", "FerruleOperation"
HOOKS = "/etc/ferrule/hooks"


@pytest.fixture
def add_host(controller, approved_host, api):
    def add(node=False, **options):
        host = approved_host(**options)
        host.install("/usr/local/sbin/reboot", "touch /run/rebooting")
        if node:
            register_node(api, host.name, host.boot_id)
        api.wait_field(HOST, host.name, "status.phase", "Provisioned" if node else "Available")
        return host

    return add


def is_cordoned(api, host):
    return bool(field(api.get("Node", host.name), "spec.unschedulable"))


def test_a_reboot_is_shown_from_every_side(add_host, api, start_ferrulectl, ferrulectl):
    host = add_host(node=True)
    command = start_ferrulectl("reboot", "--all")
    wait_for(lambda: f"{host.name}  Rebooting" in command.output() and host.exists("/run/rebooting"))
    name = re.match(r"operation/(\S+) created", command.output())[1]
    assert is_cordoned(api, host)
    assert name in ferrulectl("hosts").stdout and name in ferrulectl("hosts", host.name).stdout
    assert f"wait operation/{name}" in ferrulectl("explain", host.name).stdout
    assert "Waiting at hosts" in ferrulectl("explain", f"operation/{name}", check=False).stdout

    host.reboot()
    wait_for(lambda: "WaitingForNode" in command.output())
    register_node(api, host.name, host.boot_id)
    assert command.wait() == 0
    assert command.output().endswith(f"operation/{name} has succeeded on 1 host.\n")
    assert not is_cordoned(api, host)
    assert "Nothing is stuck" in ferrulectl("explain", f"operation/{name}").stdout


def test_a_hook_stops_at_its_first_failure_and_runs_again_when_asked(add_host, ferrulectl):
    first, second = add_host(), add_host()
    for host in (first, second):
        host.install(f"{HOOKS}/operation.d/site", "cat >/run/input; echo no mirror; test -e /run/fixed")
    command = ["run", "site", first.name, second.name, "--param", "text=a=$(b)"]
    failed = ferrulectl(*command, check=False)
    assert failed.returncode == 1 and "1 not started" in failed.stderr
    assert json.loads(first.read("/run/input"))["parameters"] == {"text": "a=$(b)"}
    assert not second.exists("/run/input")

    explained = ferrulectl(*re.search("`ferrulectl (.*)`", failed.stderr)[1].split(), check=False).stdout
    assert "no mirror" in ferrulectl(*re.search("^  ferrulectl (.*)", explained, re.M)[1].split()).stdout

    for host in (first, second):
        host.write("/run/fixed", "")
    assert json.loads(ferrulectl(*command, "--json").stdout)["status"]["succeeded"] == 2
    assert "HookNotUsable" in ferrulectl("run", "unknown", "--all", check=False).stdout


def test_logs_come_at_once_as_text_and_leave_nothing(add_host, api, ferrulectl):
    host = add_host(heartbeat=1)
    host.install("/usr/local/bin/journalctl", r"""printf '%s \033[2J\n' "$*" """)
    began = time.monotonic()
    log = ferrulectl("logs", host.name, "-u", "kubelet", "--since", "1h").stdout
    assert time.monotonic() - began < 3
    assert log.endswith("--unit=kubelet --since=-3600s ?[2J\n")
    assert "_TRANSPORT=kernel" in json.loads(ferrulectl("logs", host.name, "--kernel", "--json").stdout)["log"]
    wait_for(lambda: api.list(OPERATION) + api.list("Secret") == [])

    host.power_off()
    api.wait_condition(HOST, host.name, "Connected", "False")
    assert "cannot send its log: HeartbeatLost" in ferrulectl("logs", host.name, check=False, timeout=20).stderr


def test_maintenance_waits_for_the_drain_and_the_uncordon(add_host, api, start_ferrulectl, ferrulectl):
    host = add_host(node=True)
    ferrulectl("maintenance", "start", host.name, "--no-drain")
    assert api.get(HOST, host.name)["spec"]["maintenance"] and not is_cordoned(api, host)

    api.wait("ServiceAccount", "default")
    spec = {"nodeName": host.name, "containers": [{"name": "app", "image": "app"}]}
    api.new("Pod", "slow", spec={**spec, "automountServiceAccountToken": False})
    command = start_ferrulectl("maintenance", "start", host.name)
    wait_for(lambda: re.search("Draining: .*slow", command.output()))
    assert "Draining" in ferrulectl("hosts").stdout
    assert "Waiting at drain" in ferrulectl("explain", host.name, check=False).stdout
    assert "not done yet" in ferrulectl("maintenance", "start", "--all", "--timeout", "0", check=False).stderr
    api.delete("Pod", "slow", gracePeriodSeconds=0)
    assert command.wait() == 0 and is_cordoned(api, host)
    assert f"maintenance end {host.name}" in ferrulectl("explain", host.name).stdout

    assert json.loads(ferrulectl("maintenance", "end", "--all", "--json").stdout)["hosts"] == [host.name]
    assert not is_cordoned(api, host) and "maintenance" not in api.get(HOST, host.name)["spec"]


def test_reset_runs_the_release_hooks(add_host, ferrulectl):
    host = add_host()
    host.install(f"{HOOKS}/release.d/10-site", "touch /run/cleaned")
    ferrulectl("reset", host.name, "--yes")
    assert host.exists("/run/cleaned")


def test_a_refused_profile_is_shown(add_host, api, ferrulectl):
    host = add_host()
    api.new("FerruleHostProfile", "bad", spec={"hostSelector": {}, "settings": {"checks": {"noSuchKey": 1}}})
    wait_for(lambda: "ProfileRefused" in ferrulectl("hosts").stdout)
    explained = ferrulectl("explain", host.name, check=False).stdout
    assert "Stuck at profiles" in explained and "noSuchKey" in explained


def test_a_host_is_handed_to_another_namespace(new_controller, new_token, enrolling_host, api, ferrulectl):
    other = api.within(f"{api.namespace}-b")
    api.new("Namespace", other.namespace)
    new_controller(namespace=None)
    host = enrolling_host(new_token("--auto-approve"))
    api.wait_condition(HOST, host.name, "Connected", "True")

    there = ["-n", other.namespace]
    ferrulectl("redirect", host.name, "--to", "-", input=ferrulectl(*there, "token", "create").stdout)
    api.wait_gone("Secret", api.list("FerruleOperation")[0]["spec"]["redirect"]["secretName"])
    wait_for(lambda: ferrulectl("hosts", "-o", "wide").stdout.splitlines()[1].endswith("  AwaitingApproval"))
    assert f"to the namespace {other.namespace} at https://" in ferrulectl("hosts", host.name).stdout
    assert re.search(f"next namespace +{other.namespace}", ferrulectl("explain", host.name).stdout)

    ferrulectl(*there, "approve", host.name)
    ferrulectl(*there, "wait", f"host/{host.name}", "--for", "connected", "--timeout", "60s")
