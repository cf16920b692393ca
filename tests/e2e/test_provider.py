"""The provider against a real API server. The tests play both Cluster API and the agents."""

import pytest
import yaml

from harness import machines
from harness.api import GROUP, ApiError, condition, field
from harness.machines import CLUSTER_LABEL, owned_by, recorded
from harness.node import register_node
from harness.paths import MANIFESTS
from harness.simulated import SimulatedHost
from harness.sysfs import GIB
from harness.wait import holds, wait_for

ZONE = "topology.kubernetes.io/zone"
NETWORKS = [{"name": "cluster", "cidr": "192.0.2.0/24"}]


class Site:
    """Provisioned Clusters, whose Nodes are in the management cluster itself."""

    def __init__(self, plane, api):
        self.plane, self.api = plane, api
        self.add_cluster("prod", networks=NETWORKS, failureDomainLabel=ZONE)

    def add_cluster(self, name, **options):
        cluster = machines.new_cluster(self.api, self.plane, name, **options)
        self.api.patch("FerruleCluster", name, {"metadata": {"ownerReferences": owned_by(cluster)}})
        self.api.patch_status("Cluster", name, {"initialization": {"infrastructureProvisioned": True}})

    def add_host(self, name, memory=32 * GIB, labels=None, **report):
        host = SimulatedHost(self.plane, self.api, name)
        if labels:
            self.api.patch("FerruleHost", name, {"metadata": {"labels": labels}})
        inventory = {
            "os": {"hostname": name},
            "cpu": {"architecture": "amd64", "cores": 8, "threads": 16},
            "memory": {"totalBytes": memory},
            "disks": [{"name": "sdb", "path": "/dev/disk/by-id/wwn-1", "sizeBytes": 960 * GIB}],
        }
        addresses = [
            {"address": "192.0.2.100", "prefixLength": 32, "interface": "ens1"},
            {"address": "192.0.2.10", "prefixLength": 24, "interface": "ens1"},
        ]
        host.report(inventory=inventory, addresses=addresses, capabilities=["bootstrap", "adopt"], **report)
        self.api.wait("FerruleHost", name, lambda seen: seen["status"]["phase"] in ("Available", "InUse"))
        return host

    def add_machine(self, name, labels=None, machine=None, **spec):
        owner = machines.new_machine(self.api, name, "data", **(machine or {}))
        metadata = {
            "labels": {CLUSTER_LABEL: owner["spec"]["clusterName"], **(labels or {})},
            "ownerReferences": owned_by(owner),
        }
        self.api.new("FerruleMachine", name, metadata, spec=spec)

    def assignment(self, host):
        return field(self.api.get("FerruleHost", host.name), "spec.assignment")

    def say(self, host, state, joined=True, **details):
        assignment = wait_for(lambda: self.assignment(host), what=f"the claim of {host.name}")
        host.report(joined=joined, assignment={"id": assignment["id"], "state": state, **details})

    def provision(self, host, name, **spec):
        self.add_machine(name, **spec)
        self.say(host, "Succeeded")
        register_node(self.api, host.name, host.boot_id)
        return self.api.wait_field("FerruleMachine", name, "status.initialization.provisioned", True)

    def ready(self, name, status, reason):
        return self.api.wait_condition("FerruleMachine", name, "Ready", status, reason)["message"]


@pytest.fixture
def site(machine_crds, control_plane, api, controller):
    return Site(control_plane, api)


def test_a_machine_claims_a_host_and_gives_it_back(site, api, controller, control_plane):
    site.add_host("big", 64 * GIB, {ZONE: "a"})
    site.add_host("elsewhere", 16 * GIB, {ZONE: "b"})
    host = site.add_host("small", 32 * GIB, {ZONE: "a"})
    wishes = {"ports": [{"network": "cluster"}], "disks": [{"minSize": "500Gi"}], "machine": {"failureDomain": "a"}}
    site.provision(host, "m1", **wishes)

    machine = api.wait("FerruleMachine", "m1", lambda seen: "bootstrap" not in seen["status"]["resolved"])
    status, assignment = machine["status"], site.assignment(host)
    assert recorded(machine) == f"small/{assignment['id']}"
    assert status["resolved"] == assignment
    assert assignment["ports"] == [
        {"name": "cluster", "interface": "ens1", "address": "192.0.2.10", "prefixLength": 24}
    ]
    assert assignment["disks"] == [{"name": "disk0", "path": "/dev/disk/by-id/wwn-1", "sizeBytes": 960 * GIB}]
    provider_id = f"ferrule://{api.namespace}/small"
    assert machine["spec"]["providerID"] == api.get("Node", "small")["spec"]["providerID"] == provider_id
    assert (status["nodeRef"], status["failureDomain"]) == ({"name": "small"}, "a")
    assert [each["address"] for each in status["addresses"]] == ["small", "192.0.2.10"]
    assert condition(machine, "Ready")["status"] == "True"

    # Later edits move nothing, and lost status is rebuilt without a write to the host.
    api.patch("FerruleCluster", "prod", {"spec": {"networks": [{"name": "cluster", "cidr": "10.0.0.0/8"}]}})
    api.patch("FerruleMachine", "m1", {"spec": {"hostSelector": {"matchLabels": {"rack": "none"}}}})
    mark = control_plane.audit_mark()
    api.patch_status("FerruleMachine", "m1", None)
    assert api.wait_field("FerruleMachine", "m1", "status.resolved", assignment)["status"]["nodeRef"]["name"] == "small"
    assert "ferrulehosts" not in [write["resource"] for write in control_plane.writes(controller.user, mark)]

    site.add_machine("m2", hostName="small")
    api.delete("FerruleMachine", "m1")
    api.wait_field("FerruleHost", "small", "spec.assignment.release", {"cleanup": "Reset"})
    site.ready("m1", "False", "Deleting")
    wait_for(lambda: "not yet cleaned up" in site.ready("m2", "False", "NoHostFits"))
    site.say(host, "Released", joined=False)
    api.wait_gone("FerruleMachine", "m1")
    api.wait_gone("Node", "small")
    api.wait_field("FerruleHost", "small", "spec.assignment.machine", "m2")


def test_a_waiting_machine_says_why_and_takes_the_first_host_that_fits(site, api):
    api.new("FerruleMachine", "unowned")
    site.ready("unowned", "False", "WaitingForMachine")
    site.add_machine("typo", ports=[{"network": "storage"}])
    assert "has no network storage" in site.ready("typo", "False", "InvalidSpec")

    site.add_host("n1", 32 * GIB, {"rack": "a"})
    site.add_host("n2", 256 * GIB)
    site.add_machine("m1", hostSelector={"matchLabels": {"rack": "a"}}, hardware={"minMemory": "256Gi"})
    assert site.ready("m1", "False", "NoHostFits").startswith(
        "0 of 2 hosts fit: labels do not match rack=a (1); less than 256 GiB of memory (1)."
    )
    site.add_host("n3")
    wait_for(lambda: site.ready("m1", "False", "NoHostFits").startswith("0 of 3 hosts fit"))
    api.patch("FerruleHost", "n2", {"metadata": {"labels": {"rack": "a"}}})
    api.wait_field("FerruleMachine", "m1", "status.hostRef.name", "n2")


def test_a_selector_follows_labels_as_they_change(site, api):
    for name, rack in [("n1", "a"), ("n2", "b"), ("n3", "c")]:
        site.add_host(name, labels={"rack": rack, "row": "1"})
    site.add_machine("m1", hostSelector={"matchLabels": {"rack": "b", "row": "1"}})
    api.wait_field("FerruleMachine", "m1", "status.hostRef.name", "n2")

    api.delete("FerruleHost", "n1")
    api.patch("FerruleHost", "n3", {"metadata": {"labels": {"rack": "a"}}})
    site.add_machine("m2", hostSelector={"matchLabels": {"rack": "c"}})
    assert "labels do not match rack=c" in site.ready("m2", "False", "NoHostFits")
    site.add_machine("m3", hostSelector={"matchLabels": {"rack": "a"}})
    api.wait_field("FerruleMachine", "m3", "status.hostRef.name", "n3")


def test_machines_that_come_together_get_a_host_each(site, api, controller):
    for number in range(4):
        site.add_host(f"n{number}")
    controller.stop()
    for number in range(6):
        site.add_machine(f"m{number}")
    controller.start()

    def reasons():
        return sorted(condition(each, "HostAssigned")["reason"] for each in api.list("FerruleMachine"))

    wait_for(reasons, lambda seen: seen == 4 * ["HostAssigned"] + 2 * ["NoHostFits"])
    claims = {host["spec"]["assignment"]["machine"]: host["metadata"]["name"] for host in api.list("FerruleHost")}
    records = {each["metadata"]["name"]: recorded(each) for each in api.list("FerruleMachine") if recorded(each)}
    assert claims == {name: record.split("/")[0] for name, record in records.items()}


def test_a_failed_bootstrap_is_shown_and_its_host_comes_last(site, api):
    first, second = site.add_host("n1"), site.add_host("n2", 64 * GIB)
    site.add_machine("m1")
    site.say(first, "Failed", False, reason="CommandFailed", step="runcmd", exitStatus=7, output="no route")
    message = site.ready("m1", "False", "CommandFailed")
    assert all(part in message for part in ("Host n1", "runcmd", "Exit status: 7", "no route"))

    api.delete("FerruleMachine", "m1")
    api.wait("FerruleHost", "n1", lambda seen: seen["spec"]["assignment"]["release"])
    site.say(first, "Released", joined=False)
    api.wait_field("FerruleHost", "n1", "status.phase", "Available")
    site.add_machine("m2")
    api.wait_field("FerruleMachine", "m2", "status.hostRef.name", second.name)


def test_adoption_takes_over_a_node_and_its_provider_id(site, api):
    host = site.add_host("n1", joined=True)
    register_node(api, "n1", host.boot_id, spec={"providerID": "k3s://n1"})
    site.add_machine("m1", hostName="n1", adopt=True)
    api.wait_field("FerruleMachine", "m1", "spec.providerID", "k3s://n1")
    assert "bootstrap" not in site.assignment(host)

    api.delete("FerruleMachine", "m1")
    api.wait_field("FerruleHost", "n1", "spec.assignment.release", {"cleanup": "None"})
    site.say(host, "Released")
    api.wait_gone("FerruleMachine", "m1")
    assert api.find("Node", "n1")


def test_a_stalled_cluster_holds_up_no_other_and_a_new_kubeconfig_mends_it(site, api, control_plane, proxy):
    stuck, other = site.add_host("n1"), site.add_host("n2")
    proxy.stall()
    site.add_cluster("stalled", server=proxy.url)
    site.add_machine("m1", hostName="n1", machine={"cluster": "stalled"})
    site.say(stuck, "Succeeded")
    register_node(api, "n1", stuck.boot_id)

    site.provision(other, "m2", hostName="n2")
    assert "nodeRef" not in api.get("FerruleMachine", "m1")["status"]
    api.patch("Secret", "stalled-kubeconfig", {"stringData": {"value": yaml.safe_dump(control_plane.admin_config())}})
    api.wait_field("FerruleMachine", "m1", "status.nodeRef.name", "n1")


def test_a_pause_holds_back_even_deletion(site, api):
    host = site.add_host("n1")
    site.provision(host, "m1", labels={"cluster.x-k8s.io/control-plane": ""})
    api.patch("Cluster", "prod", {"spec": {"paused": True}})
    api.delete("FerruleMachine", "m1")
    api.wait_condition("FerruleCluster", "prod", "Paused", "True")
    api.wait(
        "FerruleMachine", "m1", lambda seen: seen["status"]["observedGeneration"] == seen["metadata"]["generation"]
    )
    assert condition(api.get("FerruleMachine", "m1"), "Paused")["status"] == "True"
    assert "release" not in site.assignment(host)

    api.patch("Cluster", "prod", {"spec": {"paused": False}})
    api.wait_field("FerruleHost", "n1", "spec.assignment.release", {"cleanup": "Reboot"})


@pytest.mark.parametrize("cause", ["move", "missing cluster"])
def test_a_deletion_that_is_no_order_leaves_an_orphan_for_ferrulectl(site, api, ferrulectl, cause):
    host = site.add_host("n1")
    site.provision(host, "m1")
    refusal = ferrulectl("release", "n1", "--force", check=False)
    assert refusal.returncode == 1
    assert f"kubectl delete -n {api.namespace} machine m1" in refusal.stderr

    if cause == "move":
        annotations = {"clusterctl.cluster.x-k8s.io/delete-for-move": ""}
        api.patch("FerruleMachine", "m1", {"metadata": {"annotations": annotations}})
    else:
        api.delete("Cluster", "prod")
    api.delete("FerruleMachine", "m1")
    api.wait_gone("FerruleMachine", "m1")
    api.wait_condition("FerruleHost", "n1", "MachinePresent", "False")
    assert "release" not in site.assignment(host)

    assert "with cleanup Reset" in ferrulectl("release", "n1").stdout
    assert '"AlreadyOrdered"' in ferrulectl("release", "n1", "--json").stdout
    site.say(host, "Released", joined=False)
    api.wait_field("FerruleHost", "n1", "status.phase", "Available")


def test_a_silent_host_lets_its_machine_go_and_can_be_given_up_on(site, api, ferrulectl):
    host = site.add_host("n1")
    site.provision(host, "m1", releaseTimeoutSeconds=1)
    old = site.assignment(host)["id"]
    api.delete("FerruleMachine", "m1")
    api.wait_gone("FerruleMachine", "m1")
    api.wait_field("FerruleHost", "n1", "status.phase", "Releasing")

    assert ferrulectl("release", "n1", "--cleanup", "wipe", check=False).returncode == 2
    assert "cannot be changed" in ferrulectl("release", "n1", "--cleanup", "None", check=False).stderr
    assert "NOT cleaned up" in ferrulectl("release", "n1", "--force").stdout
    assert site.assignment(host) is None
    api.delete("Node", "n1")
    site.add_machine("m2")
    wait_for(lambda: "ferrulectl release" in site.ready("m2", "False", "NoHostFits"))

    ferrulectl("release", "n1", "--cleanup", "Reboot")
    assert (site.assignment(host)["id"], site.assignment(host)["release"]["cleanup"]) == (old, "Reboot")
    site.say(host, "Released", joined=False)
    api.wait_field("FerruleHost", "n1", "spec.assignment.machine", "m2")


def test_a_machine_never_gets_a_second_host(site, api):
    site.add_host("n1")
    site.add_machine("m1")
    api.wait_field("FerruleMachine", "m1", "status.hostRef.name", "n1")
    spare = site.add_host("n2")
    api.delete("FerruleHost", "n1")
    site.ready("m1", "False", "HostNotFound")
    api.new("FerruleHost", "n1")
    site.ready("m1", "False", "HostLost")
    assert site.assignment(spare) is None
    api.delete("FerruleMachine", "m1")
    api.wait_gone("FerruleMachine", "m1")


def test_clusters_and_templates_follow_the_hosts(site, api):
    api.wait_field("FerruleCluster", "prod", "status.initialization.provisioned", True)
    api.new("FerruleCluster", "theirs", {"annotations": {"cluster.x-k8s.io/managed-by": "other"}})
    api.new("FerruleMachineTemplate", "workers", spec={"template": {"spec": {"hardware": {"minMemory": "48Gi"}}}})
    for name, memory, zone in (("n1", 32, "b"), ("n2", 64, "a"), ("n3", 128, "a")):
        site.add_host(name, memory * GIB, {ZONE: zone})

    domains = [{"name": "a", "controlPlane": True}, {"name": "b", "controlPlane": True}]
    api.wait_field("FerruleCluster", "prod", "status.failureDomains", domains)
    node_info = {"architecture": "amd64", "operatingSystem": "linux"}
    status = {"capacity": {"cpu": "16", "memory": "65536Mi"}, "nodeInfo": node_info}
    api.wait_field("FerruleMachineTemplate", "workers", "status", status)
    assert "status" not in api.get("FerruleCluster", "theirs")


def test_the_watch_filter_leaves_other_objects_alone(machine_crds, api, new_controller):
    api.new("FerruleMachine", "theirs")
    api.new("FerruleMachine", "ours", {"labels": {"cluster.x-k8s.io/watch-filter": "blue"}})
    new_controller("--watch-filter", "blue")
    api.wait_condition("FerruleMachine", "ours", "Ready", "False")
    holds(lambda: "status" not in api.get("FerruleMachine", "theirs"), seconds=0.3)


def test_cluster_api_may_come_later_and_its_removal_resets_nothing(new_control_plane, new_controller):
    plane = new_control_plane("default")
    api = plane.api
    new_controller(plane=plane, namespace=None)
    api.new("FerruleMachine", "early")
    api.wait_condition("FerruleMachine", "early", "Ready", "False", "WaitingForMachine")

    plane.install(MANIFESTS / "standalone/crds")
    site = Site(plane, api)
    host = site.add_host("n1")
    site.provision(host, "m1")

    api.delete("CustomResourceDefinition", f"ferrulemachines.{GROUP}")
    api.wait_gone("CustomResourceDefinition", f"ferrulemachines.{GROUP}")
    assert "release" not in site.assignment(host)


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"hostName": "n1", "hostSelector": {}}, "not both"),
        ({"adopt": True}, "adopt needs hostName"),
        ({"hostSelector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}, "need values"),
        ({"ports": [{"name": "a"}, {}, {"name": "a"}]}, "used twice"),
        ({"disks": [{"name": "a"}, {"name": "a"}]}, "used twice"),
        ({"hardware": {"minMemory": "256GB"}}, "minMemory"),
        ({"disks": [{"minSize": -1}]}, "minSize"),
        ({"cleanup": "Wipe"}, "cleanup"),
    ],
)
def test_a_bad_spec_is_refused_in_machines_and_templates(api, spec, complaint):
    with pytest.raises(ApiError, match=complaint):
        api.new("FerruleMachine", "bad", spec=spec)
    with pytest.raises(ApiError, match=complaint):
        api.new("FerruleMachineTemplate", "bad", spec={"template": {"spec": spec}})


def test_what_must_not_change_is_refused(api):
    api.new("FerruleMachine", "m1", spec={"providerID": "a://b"})
    for spec in ({"providerID": "a://c"}, {"providerID": None}, None, {"hostName": "n1", "adopt": True}):
        with pytest.raises(ApiError, match="cannot be changed"):
            api.patch("FerruleMachine", "m1", {"spec": spec})
    with pytest.raises(ApiError, match="cidr"):
        api.new("FerruleCluster", "bad", spec={"networks": [{"name": "a", "cidr": "192.0.2.0"}]})
