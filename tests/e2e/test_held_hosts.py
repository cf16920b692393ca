"""Hosts and disks that are held for a group, and what a cluster takes from its hosts' labels."""

import json

import pytest

from harness.api import ApiError, condition, field
from harness.provider_site import BLANK_DISK, ZONE

HOST = "FerruleHost"
CEPH = {"cluster.x-k8s.io/deployment-name": "ceph"}
CONTROL_PLANE = {"cluster.x-k8s.io/control-plane-name": "cp", "cluster.x-k8s.io/control-plane": ""}
DISK = {**BLANK_DISK, "serial": "S1"}
OSD = {**DISK, "contents": "ceph_bluestore", "inUse": True, "dormant": True}
PAST = "2020-01-01T00:00:00Z"


def delete(provider, host, name):
    provider.delete_machine(name)
    return provider.api.wait(HOST, host.name, lambda seen: field(seen, "spec.assignment.release"))["spec"]


def wait_spec(api, path, is_set):
    return api.wait(HOST, "n1", lambda seen: bool(field(seen, f"spec.{path}")) == is_set)["spec"]


def test_a_successor_waits_for_its_host_and_gets_its_disk(provider, api, control_plane, ferrulectl):
    host = provider.add_host("n1", parts={"disks": [DISK]})
    provider.provision(host, "old", labels=CEPH, disks=[{"name": "osd"}])
    host.report(joined=True, inventory={"disks": [OSD]})
    provider.add_machine("web", disks=[{"contents": "Any"}])
    provider.ready("web", "False", "NoHostFits")
    held = delete(provider, host, "old")
    assert held["keptDisks"] == [{"name": "osd", "group": "prod/ceph", "path": DISK["path"], "serial": "S1"}]
    assert held["reservation"]["group"] == "prod/ceph"

    declared = {"apiVersion": api.get(HOST, "n1")["apiVersion"], "kind": HOST, "spec": {"user": host.user}}
    declared["metadata"] = {"name": "n1", "namespace": api.namespace}
    for flags in ([], ["--server-side"]):
        control_plane.kubectl("apply", *flags, "-f", "-", input=json.dumps(declared))
    with pytest.raises(ApiError, match="forbidden"):
        host.api.patch(HOST, "n1", {"spec": {"reservation": None, "keptDisks": None}})

    provider.add_host("spare", parts={"disks": [{**DISK, "sizeBytes": 1}]})
    api.wait_field("FerruleMachine", "web", "status.hostRef.name", "spare")
    provider.add_host("spare2")
    provider.add_machine("new", labels=CEPH, disks=[{"name": "osd"}])
    assert "Host n1 is reserved for prod/ceph" in provider.ready("new", "False", "WaitingForReservedHost")
    provider.say(host, "Released", joined=False)
    spec = api.wait_field(HOST, "n1", "spec.assignment.machine", "new")["spec"]
    assert [(disk["name"], disk["serial"], disk["kept"]) for disk in spec["assignment"]["disks"]] == [
        ("osd", "S1", True)
    ]
    assert "reservation" not in spec

    delete(provider, host, "new")
    provider.say(host, "Released", joined=False)
    api.wait_field(HOST, "n1", "status.phase", "Reserved")
    assert "(prod/ceph)" in ferrulectl("hosts").stdout
    for command in (["hosts", "n1"], ["explain", "host/n1"]):
        assert "S1, as osd of prod/ceph" in ferrulectl(*command).stdout
    provider.add_machine("rival", hostName="n1", disks=[{"contents": "Any"}])
    assert "reserved for another group" in provider.ready("rival", "False", "NoHostFits")

    assert "no longer reserved" in ferrulectl("release", "n1").stdout
    advice = f'as the disk "osd" of prod/ceph; to destroy that, run: ferrulectl wipe -n {api.namespace} n1 S1'
    api.wait("FerruleMachine", "rival", lambda seen: advice in condition(seen, "Ready")["message"])
    host.report(inventory={"disks": [DISK]})
    assert "keptDisks" not in api.wait_field(HOST, "n1", "spec.assignment.machine", "rival")["spec"]


def test_what_is_held_outlasts_a_move_and_ends_with_its_use(provider, api):
    host = provider.add_host("n1", parts={"disks": [DISK]})
    provider.provision(host, "old", labels=CONTROL_PLANE, disks=[{}])
    host.report(joined=True, inventory={"disks": [OSD]})
    assert delete(provider, host, "old")["reservation"]["controlPlane"]
    provider.say(host, "Released", joined=False)
    api.wait_field(HOST, "n1", "status.phase", "Reserved")
    wait_spec(api, "reservation.until", True)

    cluster = api.patch("Cluster", "prod", {"spec": {"paused": True}})
    wait_spec(api, "reservation.until", False)
    api.delete("Cluster", "prod")
    assert api.wait(HOST, "n1", lambda seen: "until" in seen["spec"]["keptDisks"][0])["spec"]["reservation"]["until"]
    api.new("Cluster", "prod", {"finalizers": ["example.com/test"]}, spec={**cluster["spec"], "paused": False})
    api.wait(HOST, "n1", lambda seen: "until" not in seen["spec"]["keptDisks"][0])

    api.patch(HOST, "n1", {"spec": {"reservation": {"until": PAST}}})
    assert api.wait_field(HOST, "n1", "status.phase", "Available")["spec"]["keptDisks"]
    api.delete("Cluster", "prod")
    wait_spec(api, "keptDisks", False)


def test_an_edit_after_the_claim_can_spare_a_disk_and_destroys_none(provider, api):
    claimed = {"regretted": "Wipe", "dropped": "Erase", "doomed": "Keep", "scratch": "Wipe"}
    edited = {"regretted": "Keep", "doomed": "Erase", "scratch": "Wipe"}

    def intents(ways):
        return [{"name": name, "serial": name, "onRelease": way} for name, way in ways.items()]

    disks = [{**DISK, "name": name, "path": f"/dev/disk/by-id/{name}", "serial": name} for name in claimed]
    host = provider.add_host("n1", parts={"disks": disks})
    host.report(capabilities=["bootstrap", "wipe"])
    provider.provision(host, "m1", labels=CEPH, disks=intents(claimed))
    api.patch("FerruleMachine", "m1", {"spec": {"disks": intents(edited)}})
    spec = delete(provider, host, "m1")
    assert spec["assignment"]["release"]["sparedDisks"] == ["regretted", "dropped"]
    assert [disk["serial"] for disk in spec["keptDisks"]] == ["regretted", "dropped", "doomed"]


def test_a_release_by_hand_keeps_the_disks_too(provider, api, ferrulectl):
    host = provider.add_host("n1", parts={"disks": [OSD]})
    disks = [{"name": "osd", "serial": "S1"}, {"name": "scratch", "serial": "S2", "onRelease": "Wipe"}]
    assignment = {"id": "a1", "machine": "gone", "cluster": "prod", "group": "prod/ceph", "providerID": "a://b"}
    api.patch(HOST, host.name, {"spec": {"assignment": {**assignment, "disks": disks}}})
    ferrulectl("release", "n1")
    assert api.get(HOST, "n1")["spec"]["keptDisks"] == [{"name": "osd", "group": "prod/ceph", "serial": "S1"}]


def test_chosen_labels_are_kept_on_the_node_and_no_other_is_touched(provider, api):
    def wait_labels(**labels):
        api.wait("Node", "n1", lambda node: node["metadata"].get("labels", {}) == labels)

    def set_labels(kind, **labels):
        api.patch(kind, "n1", {"metadata": {"labels": labels}})

    api.patch("FerruleCluster", "prod", {"spec": {"nodeLabels": ["rack", "row", "tier"]}})
    host = provider.add_host("n1", labels={"rack": "a", "row": "1", "owner": "x"})
    provider.provision(host, "m1")
    theirs = {key: value for key, value in field(api.get("Node", "n1"), "metadata.labels").items() if "/" in key}
    wait_labels(**theirs, rack="a", row="1")

    set_labels("Node", tier="theirs", rack=None)
    wait_labels(**theirs, rack="a", row="1", tier="theirs")
    set_labels(HOST, rack="b", row=None, tier="ours")
    wait_labels(**theirs, rack="b", tier="theirs")
    api.wait(HOST, "n1", lambda seen: condition(seen, "NodeLinked")["message"].endswith("as they are: tier"))
    api.patch("FerruleCluster", "prod", {"spec": {"nodeLabels": None}})
    wait_labels(**theirs, tier="theirs")
    assert provider.assignment(host)["labels"].items() >= {"rack": "a", "row": "1", "owner": "x"}.items()


def test_a_control_plane_stays_in_its_failure_domains(provider, api):
    api.patch("FerruleCluster", "prod", {"spec": {"controlPlaneFailureDomains": ["b"]}})
    provider.add_host("n1", labels={ZONE: "a"})
    provider.add_machine("cp", labels=CONTROL_PLANE)
    assert "controlPlaneFailureDomains (1)" in provider.ready("cp", "False", "NoHostFits")
    provider.add_host("n2", labels={ZONE: "b"})
    api.wait_field("FerruleMachine", "cp", "status.hostRef.name", "n2")
    domains = [{"name": "a", "controlPlane": False}, {"name": "b", "controlPlane": True}]
    api.wait_field("FerruleCluster", "prod", "status.failureDomains", domains)
