"""Emptying a Node before its Machine goes. There is no kubelet, so the tests start and remove the pods."""

import re

import pytest

from harness.api import PREFIX, field
from harness.toys import CAPI

NO_DRAIN = "machine.cluster.x-k8s.io/exclude-node-draining"
NO_VOLUME_WAIT = "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach"


@pytest.fixture
def toy(site, api):
    """A worker in a cluster whose control plane is not made of Machines."""
    api.wait("ServiceAccount", "default")
    return site.open(control_plane=False).toy("w").run()


def add_pod(toy, name, spec=None, **metadata):
    basis = {"nodeName": toy.name, "containers": [{"name": "app", "image": "app"}]}
    toy.api.new("Pod", name, metadata, spec={**basis, **(spec or {})})
    toy.api.patch_status("Pod", name, {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]})


def add_daemon_pod(toy, name, spec=None):
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app"}]}}
    made = toy.api.new("DaemonSet", name, spec={"selector": {"matchLabels": labels}, "template": template})
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": name, "uid": made["metadata"]["uid"]}
    add_pod(toy, name, spec, ownerReferences=[{**owner, "controller": True}])


def add_guarded_pod(toy):
    add_pod(toy, "database", labels={"app": "database"})
    toy.api.new(
        "PodDisruptionBudget", "quorum", spec={"minAvailable": 1, "selector": {"matchLabels": {"app": "database"}}}
    )
    toy.api.wait_field("PodDisruptionBudget", "quorum", "status.currentHealthy", 1)


def evicted(api):
    return {pod["metadata"]["name"] for pod in api.list("Pod") if field(pod, "metadata.deletionTimestamp")}


def attach_volume(toy, name, cleanup):
    """Returns its name as a PersistentVolume and VolumeAttachment, and in a Node's status."""
    api, volume = toy.api, f"{toy.name}-{name}"
    spec = {
        "capacity": {"storage": "1Gi"},
        "accessModes": ["ReadWriteOnce"],
        "csi": {"driver": "disks.example.test", "volumeHandle": volume},
        "claimRef": {"namespace": api.namespace, "name": name},
    }
    api.new("PersistentVolume", volume, spec=spec)
    attachment = {"attacher": "disks.example.test", "nodeName": toy.name, "source": {"persistentVolumeName": volume}}
    api.new("VolumeAttachment", volume, spec=attachment)
    cleanup.callback(api.delete, "VolumeAttachment", volume)
    api.patch_status("VolumeAttachment", volume, {"attached": True})
    return volume, {"name": f"kubernetes.io/csi/disks.example.test^{volume}", "devicePath": ""}


def test_a_disruption_budget_blocks_the_drain_until_it_has_room(toy, api, machine_controller):
    add_guarded_pod(toy)
    add_pod(toy, "web")
    add_pod(toy, "elsewhere", {"nodeName": "another"})
    add_daemon_pod(toy, "daemon")
    add_pod(toy, "static", annotations={"kubernetes.io/config.mirror": "x"})
    add_pod(toy, "pinned", labels={CAPI + "drain": "skip"})
    add_pod(toy, "job", labels={CAPI + "drain": "wait-completed"})

    toy.delete()
    words = ("database cannot be evicted", "budget", "web is stopping", "job is left to complete")
    toy.wait_condition("Deleting", "True", "DrainingNode", *words)
    assert toy.get("Node")["spec"]["unschedulable"]
    assert evicted(api) == {"web"}

    machine_controller.restart()
    api.delete("Pod", "web", gracePeriodSeconds=0)
    api.patch_status("Pod", "job", {"phase": "Succeeded"})
    toy.wait_condition("Deleting", "True", "DrainingNode", f"pods: {api.namespace}/database cannot be evicted")
    assert not field(toy.get("ToyMachine"), "metadata.deletionTimestamp")

    api.patch("PodDisruptionBudget", "quorum", {"spec": {"minAvailable": 0}})
    toy.wait_condition("Deleting", "True", "DrainingNode", "database is stopping")
    assert evicted(api) == {"database"}
    api.delete("Pod", "database", gracePeriodSeconds=0)
    toy.wait_gone()
    assert not api.find("Node", toy.name) and not api.find("ToyMachine", toy.name)
    assert {pod["metadata"]["name"] for pod in api.list("Pod")} == {"daemon", "elsewhere", "job", "pinned", "static"}
    assert not evicted(api)


def test_a_blocked_drain_ends_at_its_timeout(toy, api):
    add_guarded_pod(toy)
    toy.patch(spec={"deletion": {"nodeDrainTimeoutSeconds": 2}})
    toy.delete()
    toy.wait_gone()
    assert api.get("Pod", "database") and not evicted(api)
    assert not api.find("Node", toy.name)


def test_an_unreachable_node_is_not_waited_for(toy, api, cleanup):
    add_pod(toy, "web", {"terminationGracePeriodSeconds": 3600})
    attach_volume(toy, "data", cleanup)
    api.patch_status("Node", toy.name, {"conditions": [{"type": "Ready", "status": "Unknown"}]})
    toy.wait_condition("NodeReady", "Unknown", "NodeReadyUnknown")
    toy.delete()
    toy.wait_gone()
    assert api.get("Pod", "web")["metadata"]["deletionGracePeriodSeconds"] == 1


def test_volumes_are_awaited_but_not_those_of_pods_that_stay(toy, api, cleanup):
    data, data_in_status = attach_volume(toy, "data", cleanup)
    _, logs_in_status = attach_volume(toy, "logs", cleanup)
    add_daemon_pod(toy, "daemon", {"volumes": [{"name": "logs", "persistentVolumeClaim": {"claimName": "logs"}}]})
    api.patch_status("Node", toy.name, {"volumesAttached": [data_in_status, logs_in_status]})
    toy.delete()
    assert toy.wait_condition("Deleting", "True", "WaitingForVolumeDetach").endswith(f"detached: {data}")

    api.patch_status("Node", toy.name, {"volumesAttached": [logs_in_status]})
    for _ in range(2):
        toy.expect_running("Deleting=True/WaitingForVolumeDetach", phase="Deleting", ready="False")
    api.patch_status("VolumeAttachment", data, {"attached": False})
    toy.wait_gone()


@pytest.mark.parametrize(
    ("annotations", "node_stays"), [([NO_DRAIN, NO_VOLUME_WAIT], False), ([PREFIX + "keep-node"], True)]
)
def test_opting_out(toy, api, cleanup, annotations, node_stays):
    add_pod(toy, "web")
    attach_volume(toy, "data", cleanup)
    toy.patch(metadata={"annotations": dict.fromkeys(annotations, "")})
    toy.delete()
    toy.wait_gone()
    assert not evicted(api)
    assert bool(api.find("Node", toy.name)) == node_stays


def test_deleting_the_namespace_leaves_the_node_alone(toy, api):
    # The Machine is marked before its Cluster, as can happen when the namespace is emptied.
    api.delete("Namespace", api.namespace)
    toy.delete()
    toy.wait_gone()
    assert not toy.get("Node")["spec"].get("unschedulable")


def watches_of_volumes(api):
    gauge = r'^apiserver_longrunning_requests{.*resource="persistentvolumes".*verb="WATCH".* (\d+)$'
    return sum(map(int, re.findall(gauge, api.request("GET", "/metrics"), re.M)))


def test_machines_that_drain_together_share_one_watch_of_volumes(site, api, cleanup):
    cluster = site.open(control_plane=False)
    toys = [cluster.toy(f"w{number}").run() for number in range(3)]
    volumes = [attach_volume(toy, "data", cleanup)[0] for toy in toys]
    before = watches_of_volumes(api)
    for toy in toys:
        toy.delete()
    for toy, volume in zip(toys, volumes):
        toy.wait_condition("Deleting", "True", "WaitingForVolumeDetach", volume)
    assert watches_of_volumes(api) == before + 1
