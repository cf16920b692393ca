"""Inspect hooks: the protocol, which files are run, and what a bad one can cost."""

import json
import os
import signal

from harness.checks import checks_of, wait_check
from harness.wait import wait_for

SHIPPED = "/usr/lib/ferrule/hooks/inspect.d"
SITE = "/etc/ferrule/hooks/inspect.d"


def printing(**findings):
    return f"cat <<'END'\n{json.dumps(findings)}\nEND"


def passing(name):
    return printing(checks=[{"name": name, "result": "Pass"}])


def from_hooks(checks):
    """Hooks' checks follow the built-in ones, of which hardware-drift is the last."""
    return checks[[check["name"] for check in checks].index("hardware-drift") + 1 :]


def hook_checks(host, *arguments):
    """Without an agent, `ferrulectl check` runs the hooks itself."""
    return from_hooks(json.loads(host.ferrulectl("check", "--json", *arguments, check=False).stdout)["checks"])


def test_what_a_hook_gets_and_gives(host):
    findings = {
        "components": [{"name": "RAID\x1b[2J", "version": "25.5", "unknownKey": 1}],
        "checks": [{"name": "battery", "result": "Fail", "message": "flat", "hardware": True, "ignored": True}],
        "bmc": {"address": "192.0.2.200"},
    }
    host.install(f"{SITE}/10-raid", f"cat >/root/input; env >/root/environment\n{printing(**findings)}")
    host.configure(hooks={"environment": {"SITE": "a b", "FERRULE_STAGE": "other"}})
    host.start_agent()

    battery = wait_check(host, "battery", "Fail")
    assert battery == {"name": "battery", "result": "Fail", "message": "flat", "hardware": True}
    assert not host.status()["ready"]
    inventory = host.inventory()
    assert inventory["firmware"]["components"] == [{"name": "RAID?[2J", "version": "25.5", "source": "10-raid"}]
    assert inventory["bmc"] == {"address": "192.0.2.200"}
    assert json.loads(host.read("/root/input"))["inventory"]["disks"] == inventory["disks"]
    environment = set(host.read("/root/environment").splitlines())
    assert {"FERRULE_STAGE=inspect", "FERRULE_KUBERNETES_VERSION=", "SITE=a b"} <= environment
    assert f"FERRULE_HOST={host.name}" in environment

    # A restart does not make the host look well while the hook runs again.
    host.install(f"{SITE}/10-raid", "sleep 200")
    host.restart_agent()
    assert checks_of(host.status())["battery"] == battery
    assert host.inventory() == inventory

    host.path(f"{SITE}/10-raid").unlink()
    host.restart_agent()
    wait_for(lambda: host.status()["ready"] and "bmc" not in host.inventory())


def test_a_port_shows_its_first_neighbor_and_a_new_one_is_no_drift(controller, approved_host, api):
    host = approved_host()
    wait_check(host, "hardware-drift", "Pass")

    def cable(*neighbors):
        host.install(f"{SITE}/10-cables", printing(neighbors=neighbors))
        host.agent.signal(signal.SIGHUP)

    def nics():
        return api.get("FerruleReport", host.name)["status"]["inventory"]["nics"]

    def wait_neighbor(expected):
        wait_for(nics, lambda seen: [nic.get("neighbor") for nic in seen] == [expected])

    loud = {"interface": "eth0", "chassis": "c" * 999, "port": "swp\x1b1", "systemName": "leaf1"}
    cable({"interface": "cni0", "port": "x"}, loud, *[{"interface": "eth0", "port": "later"}] * 500)
    wait_neighbor({"chassis": "c" * 128, "port": "swp?1", "systemName": "leaf1"})
    assert "to leaf1, port swp?1 (eth0)" in host.ferrulectl("inspect").stdout
    cable()
    wait_neighbor(None)
    assert checks_of(host.status())["hardware-drift"]["result"] == "Pass"
    cable({"port": "x"})
    wait_check(host, "hook-10-cables", "Unknown", "has no interface")


def test_in_a_fleet_a_hook_gets_the_name_of_the_ferrule_host(approved_host):
    host = approved_host(start=False, hostname="another")
    host.install(f"{SITE}/10-name", 'echo "$FERRULE_HOST" >>/root/names')
    host.start_agent("--name", host.name)
    assert wait_for(lambda: host.read("/root/names").split()) == [host.name]


def test_order_replacing_and_masking(host):
    for name in ("10-first", "20-replaced", "30-masked", "40-emptied", "60-last"):
        host.install(f"{SHIPPED}/{name}", passing(name))
    host.install(f"{SITE}/20-replaced", passing("20-site"))
    host.symlink(f"{SITE}/30-masked", "/dev/null")
    host.write(f"{SITE}/40-emptied", "")
    host.install(f"{SITE}/50-own", passing("50-own"))
    host.install(f"{SITE}/50-own.dpkg-old", passing("old"))
    host.install(f"{SITE}/55-elsewhere", f"{passing('elsewhere')}\nexit 77")
    host.install(f"{SITE}/56-silent", "true")
    assert [check["name"] for check in hook_checks(host)] == ["10-first", "20-site", "50-own", "60-last"]

    host.install("/opt/hooks/inspect.d/only", passing("only"))
    assert [check["name"] for check in hook_checks(host, "--hooks-dir", "/opt/hooks")] == ["only"]


def test_only_what_root_alone_can_change_is_run(host):
    for path, mode in ((f"{SITE}/group", 0o775), (f"{SITE}/owner", 0o755), ("/opt/open/target", 0o755)):
        host.install(path, "touch /root/ran", mode)
    os.chown(host.path(f"{SITE}/owner"), 1000, 0)
    host.path("/opt/open").chmod(0o777)
    host.symlink(f"{SITE}/link", "/opt/open/target")
    host.symlink(f"{SITE}/dangling", "/opt/absent")
    host.write(f"{SITE}/crlf", "#!/bin/sh\r\ntouch /root/ran\r\n", 0o755)
    host.write(f"{SITE}/bom", "\ufeff#!/bin/sh\ntouch /root/ran\n", 0o755)

    checks = hook_checks(host)
    assert {check["result"] for check in checks} == {"Unknown"}
    assert {check["name"]: check["message"].partition("was not run: ")[2] for check in checks} == {
        "hook-bom": f"{SITE}/bom starts with a byte-order mark",
        "hook-crlf": f"{SITE}/crlf has Windows line ends (CRLF)",
        "hook-dangling": "/opt/absent: No such file or directory",
        "hook-group": f"users other than root can write to {SITE}/group",
        "hook-link": "users other than root can write to /opt/open",
        "hook-owner": f"{SITE}/owner is not owned by root",
    }
    assert not host.exists("/root/ran")


def test_a_bad_hook_costs_one_unknown_check(host):
    bad = {
        "crashes": ("kill -KILL $$", "exited with status 137"),
        "fails": ("echo 'no such controller' >&2; exit 2", "exited with status 2"),
        "floods": ("yes", "printed more than the limit of 256 KiB"),
        "floods-errors": ("yes >&2", "printed more than the limit"),
        "hangs": ("trap '' TERM; sleep 201", "did not end within 2 s"),
        "nonsense": ("printf 'all \\377 well'", "printed what is not a hook's result"),
        "reboots": ("exit 75", "exited with status 75"),
        "wrong-result": (printing(checks=[{"name": "a", "result": "OK"}]), "must be Pass, Warn, Fail or Unknown"),
    }
    for name, (script, _) in bad.items():
        host.install(f"{SITE}/{name}", script)
    host.install(f"{SITE}/x-leaves-a-child", f"sleep 202 &\n{passing('child')}")
    escape = "setsid sh -c 'touch /root/escaped; exec sleep 203' &\nuntil [ -e /root/escaped ]; do sleep 0.01; done"
    host.install(f"{SITE}/y-leaves-a-session", f"{escape}\n{passing('session')}")
    host.configure(hooks={"inspectTimeoutSeconds": 2})
    host.start_agent()

    wait_check(host, "session", "Pass")
    status = host.status()
    checks = checks_of(status)
    assert status["ready"]
    names = [check["name"] for check in from_hooks(status["checks"])]
    assert names == [*(f"hook-{name}" for name in bad), "child", "session"]
    for name, (_, message) in bad.items():
        assert checks[f"hook-{name}"]["result"] == "Unknown"
        assert message in checks[f"hook-{name}"]["message"]
    assert "no such controller" in host.agent.output()
    assert {"sleep 201", "sleep 202"}.isdisjoint(host.commands())


def test_a_hook_that_hangs_stalls_nothing_and_gets_no_second_copy(host):
    host.install(f"{SITE}/slow", "echo run >>/root/runs; sleep 200")
    host.configure(hooks={"inspectIntervalSeconds": 1})
    host.start_agent()
    wait_for(lambda: "sleep 200" in host.commands())
    host.configure(checks={"minCPUs": 99})
    host.agent.signal(signal.SIGHUP)
    wait_check(host, "cpu", "Fail")
    assert host.read("/root/runs") == "run\n"
    host.agent.stop()
    wait_for(lambda: "sleep 200" not in host.commands())
