"""A MachineDeployment with a kept disk, and a rival that waits for its hosts."""

from harness import machines
from harness.api import condition, field
from harness.sysfs import GIB
from harness.wait import wait_for
from metal import CONTROL_PLANE, JOIN, SLOW

DEPLOYMENT_LABEL = "cluster.x-k8s.io/deployment-name"


def add_deployment(api, name, replicas, **wishes):
    machines.new_secret(api, name, f"#!/bin/sh\n{JOIN}\n")
    api.new("FerruleMachineTemplate", name, spec={"template": {"spec": wishes}})
    machine = {
        "clusterName": "prod",
        "bootstrap": {"dataSecretName": name},
        "infrastructureRef": machines.reference("FerruleMachineTemplate", name),
    }
    spec = {
        "clusterName": "prod",
        "replicas": replicas,
        "selector": {"matchLabels": {}},
        "template": {"spec": machine},
        "rollout": {"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}},
    }
    api.new("MachineDeployment", name, spec=spec)


def wait_running(api, deployment, count, without=()):
    def are_settled(found):
        return len(found) == count and all(
            field(each, "status.phase") == "Running" and each["metadata"]["name"] not in without for each in found
        )

    found = wait_for(lambda: api.list("Machine", f"{DEPLOYMENT_LABEL}={deployment}"), are_settled, timeout=SLOW)
    return [each["metadata"]["name"] for each in found]


def set_contents(metal, host, **udev):
    host.hardware.set_udev("sdb", "disk/by-id/wwn-data", **udev)
    host.reboot()
    wanted = udev.get("ID_FS_TYPE", "blank")
    metal.api.wait(
        "FerruleReport", host.name, lambda seen: field(seen, "status.inventory.disks")[-1].get("contents") == wanted
    )


def test_it_rolls_on_its_own_hosts_and_disks_while_another_waits(metal, api):
    first, *hosts = metal.add_hosts(3)
    for host in hosts:
        host.hardware.add_disk("sdb", 100 * GIB, serial=f"DATA-{host.name}")
        set_contents(metal, host)
    metal.add_cluster()
    metal.add_machine("first", host=first, metadata=CONTROL_PLANE)
    add_deployment(api, "ceph", 2, disks=[{"name": "osd"}])
    old = wait_running(api, "ceph", 2)
    for host in hosts:
        set_contents(metal, host, ID_FS_TYPE="ceph_bluestore")

    add_deployment(api, "web", 1)
    (rival,) = wait_for(lambda: api.list("FerruleMachine", f"{DEPLOYMENT_LABEL}=web"), what="the rival")
    rival = rival["metadata"]["name"]
    api.wait_condition("FerruleMachine", rival, "Ready", "False", "NoHostFits", SLOW)

    api.new("FerruleMachineTemplate", "newer", spec={"template": {"spec": {"disks": [{"name": "osd"}]}}})
    api.patch("MachineDeployment", "ceph", {"spec": {"template": {"spec": {"infrastructureRef": {"name": "newer"}}}}})
    wait_running(api, "ceph", 2, without=old)
    for host in hosts:
        (disk,) = metal.assignment(host)["disks"]
        assert (disk["name"], disk["serial"], disk["kept"]) == ("osd", f"DATA-{host.name}", True)
        assert metal.journal(host) == ["prepare", "release", "prepare"]
    assert condition(api.get("FerruleMachine", rival), "Ready")["reason"] == "NoHostFits"

    # A scale-down starts the countdown, and the end of the group does not wait for it.
    api.patch("MachineDeployment", "ceph", {"spec": {"replicas": 1}})
    (spare,) = wait_for(
        lambda: [each for each in api.list("FerruleHost") if field(each, "status.phase") == "Reserved"], timeout=SLOW
    )
    api.wait("FerruleHost", spare["metadata"]["name"], lambda seen: field(seen, "spec.reservation.until"))
    api.delete("MachineDeployment", "ceph")
    wait_running(api, "web", 1)
    for host in hosts:
        assert api.wait("FerruleHost", host.name, lambda seen: field(seen, "spec.keptDisks"), SLOW)
        api.wait("FerruleHost", host.name, lambda seen: not field(seen, "spec.reservation"), SLOW)
