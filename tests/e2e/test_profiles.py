"""FerruleHostProfiles, from the API server to the real agent."""

import json
import signal

import pytest

from harness.api import Api, ApiError, condition, field
from harness.assignment import note
from harness.checks import checks_of, wait_check
from harness.host import STATE
from harness.machines import new_secret
from harness.provider_site import ProviderSite
from harness.simulated import SimulatedHost
from harness.wait import holds, wait_for, wait_output

KIND = "FerruleHostProfile"
SCRIPTS = f"{STATE}/profile-hooks"


def printing(check, message, result="Pass"):
    return f"echo '{json.dumps({'checks': [{'name': check, 'result': result, 'message': message}]})}'"


def hook(name, body, stage="inspect"):
    return {"stage": stage, "name": name, "script": f"#!/bin/sh\n{body}\n"}


def apply(api, name, labels=None, **spec):
    """Returns once the controller has seen it, with its version."""
    selector = {"matchLabels": labels} if labels else {}
    made = api.apply({"kind": KIND, "metadata": {"name": name}, "spec": {"hostSelector": selector, **spec}})
    return api.wait_field(KIND, name, "status.observedGeneration", made["metadata"]["generation"])["status"]["version"]


def wait_applied(api, host, status="True", reason="ProfilesApplied"):
    return api.wait_condition("FerruleHost", host.name, "ProfilesApplied", status, reason)["message"]


def wait_result(host, **wanted):
    return wait_for(lambda: next(iter(host.status()["profiles"])), lambda result: wanted.items() <= result.items())


def warnings(api, name):
    return [each["reason"] for each in api.list("Event", fields=f"involvedObject.name={name},type=Warning")]


def test_a_profile_comes_changes_and_goes(controller, approved_host, api, control_plane):
    host, other = approved_host(labels={"rack": "a"}), approved_host(labels={"rack": "b"})
    assert not condition(api.wait_field("FerruleHost", host.name, "status.phase", "Available"), "ProfilesApplied")
    assert not host.exists(f"{STATE}/profiles.json")

    apply(api, "site", {"rack": "a"}, hooks=[hook("60-site", printing("site", "one"))])
    wait_applied(api, host)
    assert checks_of(host.status())["site"]["message"] == "one"
    assert api.wait_condition(KIND, "site", "Applied", "True")
    assert [api.get(KIND, "site")["status"][key] for key in ("selected", "applied", "refused")] == [1, 1, 0]
    assert "NotReady" not in warnings(api, host.name)

    assert not condition(api.get("FerruleHost", other.name), "ProfilesApplied")
    with pytest.raises(ApiError, match="403"):
        Api(control_plane.user_config(f"host:{other.name}", namespace=api.namespace)).get(KIND, "site")

    hooks = [hook("60-site", printing("site", "two"))]
    apply(api, "site", {"rack": "a"}, hooks=hooks, settings={"checks": {"minCPUs": 9999}})
    wait_check(host, "site", "Pass", "two")
    assert "9999" in api.wait_condition("FerruleHost", host.name, "ChecksPassed", "False")["message"]
    wait_for(lambda: len(list(host.path(SCRIPTS).iterdir())) == 1, what="the old script to go")

    api.patch("FerruleHost", host.name, {"metadata": {"labels": {"rack": "b"}}})
    api.wait("FerruleHost", host.name, lambda seen: not condition(seen, "ProfilesApplied"))
    assert host.status()["ready"] and "site" not in checks_of(host.status())
    assert "ferrulehostprofiles" not in str(api.get("Role", f"ferrule-host-{host.name}")["rules"])
    api.wait_condition(KIND, "site", "Applied", "False", "NoHostsSelected")

    apply(api, "site", hooks=hooks)
    wait_check(other, "site", "Pass")
    api.delete(KIND, "site")
    wait_for(lambda: "site" not in checks_of(other.status()) and not list(other.path(SCRIPTS).iterdir()))


def test_profiles_lie_between_what_is_shipped_and_the_hosts_own_files(controller, approved_host, api):
    host = approved_host(start=False)
    for name in ("replaced", "masked"):
        host.install(f"/usr/lib/ferrule/hooks/inspect.d/{name}", printing(name, "shipped"))
    host.install("/etc/ferrule/hooks/inspect.d/own", printing("own", "own"))
    host.configure(hooks={"environment": {"C": "own"}})
    host.start_agent("--name", host.name)
    host.configure(mistake="that no reload has seen")

    def layer(name, variables, *more):
        hooks = [hook(each, printing(each, name)) for each in ("replaced", "own")]
        apply(api, name, hooks=[*hooks, *more], settings={"hooks": {"environment": dict.fromkeys(variables, name)}})

    layer("b", "BC", {"stage": "inspect", "name": "masked", "script": ""})
    layer("a", "ABC", hook("variables", printing("variables", "'$A-$B-$C'")))
    wait_check(host, "variables", "Pass", "a-b-own")
    wait_applied(api, host)

    host.write("/etc/ferrule/agent.yaml", "hooks: {environment: {C: own}}")
    for status in (host.status(), json.loads(host.ferrulectl("check", "--local", "--json").stdout)):
        checks = checks_of(status)
        assert [checks[name]["message"] for name in ("replaced", "own", "variables")] == ["b", "own", "a-b-own"]
        assert "masked" not in checks


def test_an_invalid_profile_changes_nothing_and_says_why(controller, approved_host, api, ferrulectl):
    host = approved_host()
    good = apply(api, "site", hooks=[hook("60-site", printing("site", "good"))])
    wait_applied(api, host)
    new = hook("60-site", printing("site", "new"))
    for words, spec in {
        'spec.settings: unknown key "minCPU"': {"settings": {"checks": {"minCPU": 1}}, "hooks": [new]},
        "inspect.d/70-dos has Windows line ends (CRLF)": {
            "hooks": [new, {"stage": "inspect", "name": "70-dos", "script": "#!/bin/sh\r\n"}]
        },
    }.items():
        wait_result(host, version=good, refusedVersion=apply(api, "site", **spec))
        wait_for(lambda: wait_applied(api, host, "False", "ProfileRefused"), lambda text, words=words: words in text)
        assert checks_of(host.status())["site"]["message"] == "good"

    status = api.wait_field(KIND, "site", "status.refused", 1)
    assert host.name in condition(status, "Applied")["message"]
    wait_for(lambda: all("ProfileRefused" in warnings(api, name) for name in ("site", host.name)))
    assert api.get("FerruleHost", host.name)["status"]["phase"] == "NotReady"
    assert "CRLF" in ferrulectl("explain", f"host/{host.name}", check=False).stdout

    apply(api, "site", hooks=[new])
    api.wait_field("FerruleHost", host.name, "status.phase", "Available")
    assert checks_of(host.status())["site"]["message"] == "new"


@pytest.mark.parametrize(
    "change", [{"name": "../up"}, {"name": "a b"}, {"stage": "boot"}, {"script": "#!/bin/sh\nrm /tmp/\0x"}]
)
def test_the_api_server_refuses_a_hook_that_is_not_plain(api, change):
    api.new(KIND, "plain", spec={"hostSelector": {}, "hooks": [hook("a", "true")]})
    with pytest.raises(ApiError, match=f"422.*{next(iter(change))}"):
        api.new(KIND, "odd", spec={"hostSelector": {}, "hooks": [{**hook("a", "true"), **change}]})


def test_profiles_hold_without_a_status_and_without_a_cluster(controller, approved_host, api):
    host = approved_host()
    apply(api, "site", hooks=[hook("60-site", printing("site", "'$WORD'"))])
    wait_applied(api, host)
    controller.stop()
    api.patch_status("FerruleHost", host.name, None)
    host.wait_status("phase", None)
    holds(lambda: "site" in checks_of(host.status()) and host.status()["profiles"], seconds=1)

    for script in host.path(SCRIPTS).glob("*/60-site"):
        script.unlink()
    host.restart_agent()
    wait_check(host, "hook-60-site", "Unknown")
    controller.start()
    wait_for(lambda: list(host.path(SCRIPTS).glob("*/60-site")), what="the lost script to be fetched again")

    host.path("/etc/ferrule/kubeconfig").unlink()
    host.configure(hooks={"environment": {"WORD": "offline"}})
    host.reboot()
    wait_check(host, "site", "Pass", "offline")


def test_a_host_without_provisioning_runs_no_code_from_a_profile(controller, approved_host, api):
    host = approved_host()
    version = apply(api, "site", hooks=[hook("60-site", printing("site", "here"))])
    wait_applied(api, host)

    def reload(provisioning):
        host.configure(provisioning=provisioning)
        host.agent.signal(signal.SIGHUP)

    reload(False)
    assert "provisioning: false" in wait_applied(api, host, "False", "ProfileRefused")
    assert "version" not in wait_result(host, refusedVersion=version)
    wait_for(lambda: "site" not in checks_of(host.status()))

    refused = apply(api, "site", settings={"hooks": {"environment": {"BASH_ENV": "/tmp/x"}}})
    assert "hooks.environment" in wait_result(host, refusedVersion=refused)["message"]
    reload(True)
    wait_result(host, version=refused)

    reload(False)
    wait_result(host, version=apply(api, "site", settings={"heartbeat": {"intervalSeconds": 7}}))
    api.wait_field("Lease", f"ferrule-host-{host.name}", "spec.leaseDurationSeconds", 21)


def test_a_claim_waits_for_the_checks_and_the_runner_keeps_its_hooks(
    machine_crds, controller, approved_host, api, control_plane
):
    def gate(name):
        return f"{note(name)}; until [ -e /run/{name} ]; do sleep 0.1; done"

    def wait_notes(*words):
        wait_for(lambda: host.read("/var/test-journal").split(), lambda seen: seen[-len(words) :] == [*words])

    site, host = ProviderSite(control_plane, api), approved_host()
    api.wait_field("FerruleHost", host.name, "status.phase", "Available")
    prepare = [hook("10-first", gate("first"), "prepare"), hook("20-second", note("second"), "prepare")]
    apply(api, "site", hooks=[hook("slow", gate("inspected")), *prepare])
    new_secret(api, "data", f"#!/bin/sh\n{note('data')}\n")
    site.add_machine("m1")
    wait_notes("inspected")
    assert "the profile site is not applied" in site.ready("m1", "False", "NoHostFits")

    host.write("/run/inspected", "")
    wait_notes("first")
    api.delete(KIND, "site")
    wait_output(host.agent, "this host has 0")
    api.wait("FerruleHost", host.name, lambda seen: not condition(seen, "ProfilesApplied"))
    host.write("/run/first", "")
    wait_notes("first", "second", "data")


def test_a_profile_brings_a_hook_for_operations(controller, approved_host, api):
    host = approved_host()
    apply(api, "site", hooks=[hook("rotate", note("rotated"), "operation")])
    api.wait_condition(KIND, "site", "Applied", "True")
    api.new("FerruleOperation", "rotate", spec={"hostNames": [host.name], "hook": {"name": "rotate"}})
    api.wait_field("FerruleOperation", "rotate", "status.phase", "Succeeded")
    assert host.read("/var/test-journal") == "rotated\n"


def test_an_old_agent_and_too_many_profiles_are_named(controller, control_plane, api):
    host = SimulatedHost(control_plane, api, "old").report(capabilities=["bootstrap"], agentVersion="0.1.0")
    api.wait_field("FerruleHost", "old", "status.phase", "Available")
    apply(api, "p00")
    assert "0.1.0" in wait_applied(api, host, "False", "MissingCapability")
    assert "old" in api.wait_condition(KIND, "p00", "Applied", "False", "MissingCapability")["message"]
    assert field(api.get("FerruleHost", "old"), "status.phase") == "NotReady"

    for number in range(32, 0, -1):
        api.new(KIND, f"p{number:02}", spec={"hostSelector": {}})
    assert "p32 and those after it" in wait_applied(api, host, "False", "TooManyProfiles")
    listed = field(api.get("FerruleHost", "old"), "status.profiles")
    assert [each["name"] for each in listed] == [f"p{number:02}" for number in range(32)]
