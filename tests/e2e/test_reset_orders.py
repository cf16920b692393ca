"""What may reset a running Node, and what must not."""

import json

import pytest

from harness import kubeadm, machines
from harness.api import condition, field
from harness.assignment import install_release_hooks
from harness.sysfs import GIB
from harness.wait import holds, wait_for

SKIP_REMEDIATION = "cluster.x-k8s.io/skip-remediation"
WORKERS = {"cluster.x-k8s.io/deployment-name": "workers"}


@pytest.fixture
def server(provider, approved_host, control_plane, api):
    """A free host with a real agent."""
    host = approved_host(start=False, heartbeat=1)
    kubeadm.install(host, control_plane)
    install_release_hooks(host)
    host.start_agent("--name", host.name)
    machines.new_secret(api, "data", "#!/bin/sh\nkubeadm join")
    return host


def delete_and_create_again(api, host):
    api.delete("FerruleHost", host.name)
    api.wait_gone("FerruleReport", host.name)
    api.new("FerruleHost", host.name)


def approve(api, host):
    api.patch("FerruleHost", host.name, {"spec": {"user": f"host:{host.name}"}})


def test_the_release_waits_for_the_machines_drain(provider, api):
    host = provider.add_host("n1")
    provider.provision(host, "m1")
    api.delete("FerruleMachine", "m1")
    assert "kubectl delete" in provider.ready("m1", "False", "WaitingForMachineDeletion")

    api.delete("Machine", "m1")
    for stage in ("WaitingForPreDrainHook", "DrainingNode", "WaitingForVolumeDetach", "WaitingForPreTerminateHook"):
        machines.say_deleting(api, "m1", stage)
        holds(lambda: "release" not in provider.assignment(host), seconds=0.2)
    machines.say_deleting(api, "m1", "WaitingForInfrastructureDeletion")
    api.wait_field("FerruleHost", "n1", "spec.assignment.release", {"cleanup": "Reset"})


def test_a_machine_that_is_removed_by_force_resets_nothing(provider, api):
    host = provider.add_host("n1")
    provider.provision(host, "m1")
    api.patch("Machine", "m1", {"metadata": {"finalizers": None}})
    api.delete("Machine", "m1")
    api.wait_gone("FerruleMachine", "m1")
    assert "release" not in provider.assignment(host)


def test_release_refuses_while_a_machine_has_outlived_its_ferrule_machine(provider, api, ferrulectl):
    host = provider.add_host("n1")
    provider_id = provider.provision(host, "m1")["spec"]["providerID"]
    api.patch("Machine", "m1", {"spec": {"providerID": provider_id}})
    api.delete("FerruleMachine", "m1")
    api.patch("FerruleMachine", "m1", {"metadata": {"finalizers": None}})
    assert "runs the Node of Machine m1" in ferrulectl("release", "n1", check=False).stderr
    assert "release" not in provider.assignment(host)

    api.delete("Machine", "m1")
    machines.say_deleting(api, "m1", "WaitingForInfrastructureDeletion")
    ferrulectl("release", "n1")
    assert provider.assignment(host)["release"] == {"cleanup": "Reset"}


def test_maintenance_spares_the_machine_for_as_long_as_it_lasts(provider, api):
    provider.provision(provider.add_host("n1"), "m1")
    for maintenance in (True, False):
        api.patch("FerruleHost", "n1", {"spec": {"maintenance": maintenance}})
        api.wait(
            "Machine",
            "m1",
            lambda seen, wanted=maintenance: (SKIP_REMEDIATION in seen["metadata"].get("annotations", {})) == wanted,
        )


def test_a_machine_gets_its_host_back_after_the_object_was_deleted(provider, server, api, controller, ferrulectl):
    provider.add_machine("m1")
    api.wait_condition("FerruleMachine", "m1", "Ready", "True")
    before = api.wait("FerruleMachine", "m1", lambda seen: "bootstrap" not in seen["status"]["resolved"])
    delete_and_create_again(api, server)
    provider.ready("m1", "False", "WaitingForHost")

    # A pause holds the machine back, so that the host is seen without its assignment.
    api.patch("Cluster", "prod", {"spec": {"paused": True}})
    api.wait_condition("FerruleMachine", "m1", "Paused", "True")
    approve(api, server)
    api.wait_condition("FerruleHost", server.name, "ChecksPassed", "False", "NotCleanedUp")
    assert "held by FerruleMachine m1" in ferrulectl("release", server.name, check=False).stderr

    api.patch("Cluster", "prod", {"spec": {"paused": False}})
    api.wait_condition("FerruleMachine", "m1", "Ready", "True")
    api.wait_condition("FerruleHost", server.name, "Ready", "True")
    assert provider.assignment(server) == before["status"]["resolved"]
    assert kubeadm.calls(server) == ["join"]


def test_an_adopted_node_is_left_running_whoever_releases_it(provider, server, api, ferrulectl):
    server.run("kubeadm", "join")
    provider.add_machine("m1", hostName=server.name, adopt=True)
    api.wait_condition("FerruleMachine", "m1", "Ready", "True")
    delete_and_create_again(api, server)
    provider.delete_machine("m1")
    api.wait_gone("FerruleMachine", "m1")
    approve(api, server)
    api.wait_condition("FerruleHost", server.name, "ChecksPassed", "False", "NotCleanedUp")

    assert json.loads(ferrulectl("release", server.name, "--json").stdout)["cleanup"] == "None"
    wait_for(lambda: not provider.assignment(server))
    assert kubeadm.calls(server) == ["join"]


def test_an_agent_that_does_not_say_how_it_got_its_node_gets_no_default(provider, ferrulectl):
    host = provider.add_host("n1")
    host.report(joined=True, assignment={"id": "a1", "state": "Succeeded"})
    assert "give --cleanup" in ferrulectl("release", "n1", check=False).stderr
    assert provider.assignment(host) is None


def test_a_group_that_keeps_failing_backs_off_and_leaves_the_gpu_server_alone(provider, api):
    small = provider.add_host("small")
    provider.add_host("gpu", 16 * GIB, parts={"gpus": [{"pciAddress": "0000:01:00.0", "vendorID": "10de"}]})
    for name in ("m1", "m2"):
        provider.add_machine(name, WORKERS)
        provider.say(small, "Failed", False, reason="BootstrapFailed")
        provider.ready(name, "False", "BootstrapFailed")
        provider.delete_machine(name)
        api.wait("FerruleHost", "small", lambda seen: seen["spec"]["assignment"]["release"])
        provider.say(small, "Released", joined=False)
        api.wait_field("FerruleHost", "small", "status.phase", "Available")

    provider.add_machine("m3", WORKERS)
    assert "failed 2 times for prod/workers, last on host small" in provider.ready("m3", "False", "BackingOff")
    provider.add_machine("other", hostName="gpu")
    assert condition(api.wait_field("FerruleMachine", "other", "status.hostRef.name", "gpu"), "HostAssigned")

    earlier = {"lastFailure": {"time": "2020-01-01T00:00:00Z"}}
    assert field(api.patch_status("FerruleHost", "small", earlier), "status.lastFailure.count") == 2
    api.patch("FerruleMachine", "m3", {"metadata": {"labels": {"look": "again"}}})
    api.wait_field("FerruleMachine", "m3", "status.hostRef.name", "small")
