"""The controller's health and metrics endpoints."""

import json
import re
from datetime import datetime

import requests

from harness import toys
from harness.isolation import free_port
from harness.machines import reference
from harness.monitoring import QUERIES, RULES
from harness.paths import CONTROLLER, SOURCE
from harness.process import run
from harness.simulated import SimulatedHost
from harness.wait import wait_for


def address():
    return f"127.0.0.1:{free_port()}"


def fetch(where, path="/metrics"):
    return wait_for(lambda: [requests.get(f"http://{where}{path}", timeout=30)], what=f"an answer at {where}")[0]


def samples(text, name):
    """[(labels, value)], with each label's value unescaped."""
    return [
        ({key: json.loads(value) for key, value in re.findall(r'(\w+)=("(?:[^"\\]|\\.)*")', labels)}, float(number))
        for labels, number in re.findall(rf"^{name}(\{{.*\}})? (\S+)$", text, re.M)
    ]


def test_readiness_follows_the_api_server_and_health_does_not(new_controller, proxy):
    health, metrics = address(), address()
    new_controller("--health-addr", health, "--metrics-addr", metrics, "--request-timeout", 1, server=proxy.url)
    wait_for(lambda: fetch(health, "/readyz").ok)
    assert fetch(health, "/metrics").status_code == fetch(metrics, "/healthz").status_code == 404

    proxy.cut(refuse=True)
    reply = wait_for(lambda: fetch(health, "/readyz"), lambda reply: reply.status_code == 503)
    assert proxy.url in reply.text
    assert fetch(health, "/healthz").text == "ok\n"
    assert samples(fetch(metrics).text, "ferrule_controller_ready") == [({}, 0)]

    proxy.heal()
    wait_for(lambda: fetch(health, "/readyz").ok)


def test_a_provider_kind_that_cannot_be_read_leaves_the_controller_ready(
    new_machine_controller, toy_plane, api, cleanup
):
    health = address()
    new_machine_controller("--health-addr", health)
    site = toys.Site(toy_plane, api).open(control_plane=False)
    group = f"{site.name}.example.test"
    crd = api.create(toys.crd("ForbiddenMachine", group))
    cleanup.callback(api.delete, "CustomResourceDefinition", crd["metadata"]["name"])
    toy = site.toy("w")
    toy.add_machine(spec={"infrastructureRef": reference("ForbiddenMachine", toy.name, group)})
    toy.wait_condition("InfrastructureReady", "Unknown", "KindUnreadable", "forbidden")
    wait_for(lambda: fetch(health, "/readyz").ok)


def test_the_controller_listens_only_where_it_is_told_to(new_controller, api):
    def listens_at(controller):
        sockets = run("ss", "--listening", "--numeric", "--tcp", "--udp", "--processes").stdout.splitlines()
        return [line.split()[4] for line in sockets if f"pid={controller.process.pid}," in line]

    untold = new_controller()
    api.new("FerruleHost", "n01")
    api.wait_field("FerruleHost", "n01", "status.phase", "Pending")
    assert listens_at(untold) == []
    where = address()
    told = new_controller("--health-addr", where)
    assert wait_for(lambda: listens_at(told)) == [where]


def test_an_address_that_cannot_be_used_is_named(kubeconfig, control_plane):
    for flag, value, cause in [
        ("--health-addr", "9440", "not HOST:PORT"),
        ("--metrics-addr", f"127.0.0.1:{control_plane.port}", "in use"),
    ]:
        result = run(CONTROLLER, "--kubeconfig", kubeconfig, flag, value, check=False)
        assert result.returncode == 1
        assert flag in result.stderr and cause in result.stderr


def test_metrics_show_the_fleet_whatever_a_host_says(new_controller, control_plane, api):
    where = address()
    new_controller("--metrics-addr", where, "--health-addr", where)
    odd = 'x"} 1\nferrule_host_phase{host="forged\\'
    checks = [{"name": name, "result": result} for name, result in [("swap", "Fail"), ("swap", "Pass"), (odd, "Warn")]]
    host = SimulatedHost(control_plane, api, "n01", ignoreChecks=["swap"])
    host.report(checks=checks, agentVersion="1.2.3", inventory={"firmware": {"version": "\x1b[2J" + odd}})
    api.wait_field("FerruleHost", "n01", "status.phase", "Available")

    text = wait_for(lambda: fetch(where).text, lambda text: 'phase="Available"' in text)
    own, flat = {"namespace": api.namespace, "host": "n01"}, odd.replace("\n", " ")
    assert samples(text, "ferrule_host_phase") == [({**own, "phase": "Available"}, 1)]
    assert samples(text, "ferrule_host_check") == [
        ({**own, "check": "swap", "result": "Fail", "ignored": "true"}, 1),
        ({**own, "check": flat, "result": "Warn", "ignored": "false"}, 1),
    ]
    [(info, _)] = samples(text, "ferrule_host_info")
    assert (info["agent_version"], info["bios_version"]) == ("1.2.3", "?[2J" + flat)
    assert ({**own, "condition": "Ready", "status": "True", "reason": "Ready"}, 1) in samples(
        text, "ferrule_host_condition"
    )
    assert ({"verb": "create", "code": "2xx"}) in [
        labels for labels, _ in samples(text, "ferrule_controller_api_requests_total")
    ]
    passes = samples(text, "ferrule_controller_reconcile_duration_seconds_count")
    assert [count > 0 for labels, count in passes if labels == {"reconciler": "host"}] == [True]
    run("promtool", "check", "metrics", input=text)

    families = set(re.findall(r"^# TYPE (\S+)", text, re.M))
    used = re.findall(r"\bferrule_\w+", " ".join([*QUERIES, *(rule["expr"] for rule in RULES)]))
    assert {re.sub("_(bucket|sum|count)$", "", name) for name in used} <= families
    manual = (SOURCE / "docs/reference/metrics.md").read_text()
    assert [name for name in families if f"`{name}`" not in manual] == []


def test_operations_are_summed_by_kind_and_phase(new_controller, control_plane, api):
    where = address()
    new_controller("--metrics-addr", where)
    for name in ("n01", "n02"):
        SimulatedHost(control_plane, api, name).report(capabilities=["reboot"])
    for name in ("a", "b"):
        api.new("FerruleOperation", name, spec={"hostNames": ["n01", "n02"], "reboot": {}, "suspend": True})
    api.new("FerruleOperation", "c", spec={"hostNames": ["n01", "n02"], "hook": {"name": "unsupported"}})
    failed = api.wait_field("FerruleOperation", "c", "status.phase", "Failed")["status"]

    def read(name, *keys):
        return {tuple(labels[key] for key in keys): value for labels, value in samples(fetch(where).text, name)}

    wanted = {(api.namespace, "reboot", "Suspended"): 2, (api.namespace, "hook", "Failed"): 1}
    wait_for(lambda: read("ferrule_operations", "namespace", "kind", "phase"), wanted.__eq__)
    hosts = read("ferrule_operation_hosts", "kind", "state")
    assert (hosts["reboot", "left"], hosts["reboot", "succeeded"]) == (4, 0)
    assert hosts["hook", "failed"] == failed["failed"] == 2 - hosts["hook", "left"]
    ended = datetime.strptime(failed["conditions"][0]["lastTransitionTime"], "%Y-%m-%dT%H:%M:%S%z")
    assert read("ferrule_operation_last_failure_timestamp_seconds", "kind") == {("hook",): ended.timestamp()}


def test_provisioning_time_counts_from_before_this_controller(new_controller, api):
    assignment = {"id": "a1", "machine": "m", "cluster": "c", "providerID": "p", "bootstrap": {"secretName": "s"}}
    api.new("FerruleHost", "n01", spec={"user": "old", "assignment": {**assignment, "user": "old"}})
    api.patch_status("FerruleHost", "n01", {"phase": "Provisioning", "lastUpdated": "2020-01-01T00:00:00Z"})
    where = address()
    new_controller("--metrics-addr", where)
    api.wait_condition("FerruleHost", "n01", "Bootstrapped", "False")
    api.patch("FerruleHost", "n01", {"spec": {"user": "new"}})

    name = "ferrule_host_provisioning_duration_seconds"
    text = wait_for(
        lambda: fetch(where).text, lambda text: ({"outcome": "Failed"}, 1) in samples(text, f"{name}_count")
    )
    assert [labels for labels, count in samples(text, f"{name}_bucket") if count] == [
        {"outcome": "Failed", "le": "+Inf"}
    ]


def test_a_copy_that_stands_by_is_ready_and_counts_no_host(new_controller, api):
    system = api.within("ferrule-system")
    lease = {"kind": "Lease", "metadata": {"name": "ferrule-controller"}}
    system.apply({**lease, "spec": {"holderIdentity": "another", "leaseDurationSeconds": 600}})
    api.new("FerruleHost", "n01")
    where = address()
    new_controller("--leader-elect", "--metrics-addr", where, "--health-addr", where)
    wait_for(lambda: fetch(where, "/readyz").ok)
    text = fetch(where).text
    assert samples(text, "ferrule_controller_leader") == [({}, 0)]
    assert samples(text, "ferrule_host_info") == []
