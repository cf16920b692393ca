"""The provider against a real API server. The tests play both Cluster API and the agents."""

import pytest
import yaml

from harness.api import GROUP, ApiError, condition
from harness.machines import new_machine, recorded
from harness.node import register_node
from harness.paths import MANIFESTS
from harness.provider_site import ZONE, ProviderSite
from harness.sysfs import GIB
from harness.wait import holds, wait_for


def test_a_machine_claims_a_host_and_gives_it_back(provider, api, controller, control_plane):
    provider.add_host("big", 64 * GIB, {ZONE: "a"})
    provider.add_host("elsewhere", 16 * GIB, {ZONE: "b"})
    host = provider.add_host("small", 32 * GIB, {ZONE: "a"})
    wishes = {"ports": [{"network": "cluster"}], "disks": [{"minSize": "500Gi"}], "machine": {"failureDomain": "a"}}
    provider.provision(host, "m1", **wishes)

    machine = api.wait("FerruleMachine", "m1", lambda seen: "bootstrap" not in seen["status"]["resolved"])
    status, assignment = machine["status"], provider.assignment(host)
    assert recorded(machine) == f"small/{assignment['id']}"
    assert status["resolved"] == assignment
    assert assignment["ports"] == [
        {"name": "cluster", "interface": "ens1", "address": "192.0.2.10", "prefixLength": 24}
    ]
    assert assignment["disks"] == [
        {"name": "disk0", "path": "/dev/disk/by-id/wwn-1", "sizeBytes": 960 * GIB, "contents": "blank"}
    ]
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

    provider.add_machine("m2", hostName="small")
    provider.delete_machine("m1")
    api.wait_field("FerruleHost", "small", "spec.assignment.release", {"cleanup": "Reset"})
    provider.ready("m1", "False", "Deleting")
    wait_for(lambda: "not yet cleaned up" in provider.ready("m2", "False", "NoHostFits"))
    provider.say(host, "Released", joined=False)
    api.wait_gone("FerruleMachine", "m1")
    api.wait_gone("Node", "small")
    api.wait_field("FerruleHost", "small", "spec.assignment.machine", "m2")


def test_a_waiting_machine_says_why_and_takes_the_first_host_that_fits(provider, api):
    api.new("FerruleMachine", "unowned")
    provider.ready("unowned", "False", "WaitingForMachine")
    provider.add_machine("typo", ports=[{"network": "storage"}])
    assert "has no network storage" in provider.ready("typo", "False", "InvalidSpec")

    provider.add_host("n1", 32 * GIB, {"rack": "a"})
    provider.add_host("n2", 256 * GIB)
    provider.add_machine("m1", hostSelector={"matchLabels": {"rack": "a"}}, hardware={"minMemory": "256Gi"})
    assert provider.ready("m1", "False", "NoHostFits").startswith(
        "0 of 2 hosts fit: labels do not match rack=a (1); less than 256 GiB of memory (1)."
    )
    provider.add_host("n3")
    wait_for(lambda: provider.ready("m1", "False", "NoHostFits").startswith("0 of 3 hosts fit"))
    api.patch("FerruleHost", "n2", {"metadata": {"labels": {"rack": "a"}}})
    api.wait_field("FerruleMachine", "m1", "status.hostRef.name", "n2")


def test_a_selector_follows_labels_as_they_change(provider, api):
    for name, rack in [("n1", "a"), ("n2", "b"), ("n3", "c")]:
        provider.add_host(name, labels={"rack": rack, "row": "1"})
    provider.add_machine("m1", hostSelector={"matchLabels": {"rack": "b", "row": "1"}})
    api.wait_field("FerruleMachine", "m1", "status.hostRef.name", "n2")

    api.delete("FerruleHost", "n1")
    api.patch("FerruleHost", "n3", {"metadata": {"labels": {"rack": "a"}}})
    provider.add_machine("m2", hostSelector={"matchLabels": {"rack": "c"}})
    assert "labels do not match rack=c" in provider.ready("m2", "False", "NoHostFits")
    provider.add_machine("m3", hostSelector={"matchLabels": {"rack": "a"}})
    api.wait_field("FerruleMachine", "m3", "status.hostRef.name", "n3")


def test_machines_that_come_together_get_a_host_each(provider, api, controller):
    for number in range(4):
        provider.add_host(f"n{number}")
    controller.stop()
    for number in range(6):
        provider.add_machine(f"m{number}")
    controller.start()

    def reasons():
        return sorted(condition(each, "HostAssigned")["reason"] for each in api.list("FerruleMachine"))

    wait_for(reasons, lambda seen: seen == 4 * ["HostAssigned"] + 2 * ["NoHostFits"])
    claims = {host["spec"]["assignment"]["machine"]: host["metadata"]["name"] for host in api.list("FerruleHost")}
    records = {each["metadata"]["name"]: recorded(each) for each in api.list("FerruleMachine") if recorded(each)}
    assert claims == {name: record.split("/")[0] for name, record in records.items()}


def test_a_failed_bootstrap_is_shown_and_its_host_comes_after_its_equals(provider, api):
    first, second = provider.add_host("n1"), provider.add_host("n2")
    provider.add_machine("m1")
    provider.say(first, "Failed", False, reason="CommandFailed", step="runcmd", exitStatus=7, output="no route")
    message = provider.ready("m1", "False", "CommandFailed")
    assert all(part in message for part in ("Host n1", "runcmd", "Exit status: 7", "no route"))

    provider.delete_machine("m1")
    api.wait("FerruleHost", "n1", lambda seen: seen["spec"]["assignment"]["release"])
    provider.say(first, "Released", joined=False)
    api.wait_field("FerruleHost", "n1", "status.phase", "Available")
    provider.add_machine("m2")
    api.wait_field("FerruleMachine", "m2", "status.hostRef.name", second.name)


def test_adoption_takes_over_a_node_and_its_provider_id(provider, api):
    host = provider.add_host("n1", joined=True)
    register_node(api, "n1", host.boot_id, spec={"providerID": "k3s://n1"})
    provider.add_machine("m1", hostName="n1", adopt=True)
    api.wait_field("FerruleMachine", "m1", "spec.providerID", "k3s://n1")
    assert "bootstrap" not in provider.assignment(host)

    provider.delete_machine("m1")
    api.wait_field("FerruleHost", "n1", "spec.assignment.release", {"cleanup": "None"})
    provider.say(host, "Released")
    api.wait_gone("FerruleMachine", "m1")
    assert api.find("Node", "n1")


def test_a_stalled_cluster_holds_up_no_other_and_a_new_kubeconfig_mends_it(provider, api, control_plane, proxy):
    stuck, other = provider.add_host("n1"), provider.add_host("n2")
    proxy.stall()
    provider.add_cluster("stalled", server=proxy.url)
    provider.add_machine("m1", hostName="n1", machine={"cluster": "stalled"})
    provider.say(stuck, "Succeeded")
    register_node(api, "n1", stuck.boot_id)

    provider.provision(other, "m2", hostName="n2")
    assert "nodeRef" not in api.get("FerruleMachine", "m1")["status"]
    api.patch("Secret", "stalled-kubeconfig", {"stringData": {"value": yaml.safe_dump(control_plane.admin_config())}})
    api.wait_field("FerruleMachine", "m1", "status.nodeRef.name", "n1")


def test_a_pause_holds_back_even_deletion(provider, api):
    host = provider.add_host("n1")
    provider.provision(host, "m1", labels={"cluster.x-k8s.io/control-plane": ""})
    api.patch("Cluster", "prod", {"spec": {"paused": True}})
    provider.delete_machine("m1")
    api.wait_condition("FerruleCluster", "prod", "Paused", "True")
    api.wait(
        "FerruleMachine", "m1", lambda seen: seen["status"]["observedGeneration"] == seen["metadata"]["generation"]
    )
    assert condition(api.get("FerruleMachine", "m1"), "Paused")["status"] == "True"
    assert "release" not in provider.assignment(host)

    api.patch("Cluster", "prod", {"spec": {"paused": False}})
    api.wait_field("FerruleHost", "n1", "spec.assignment.release", {"cleanup": "Reboot"})


@pytest.mark.parametrize("cause", ["move", "missing cluster"])
def test_a_deletion_that_is_no_order_leaves_an_orphan_for_ferrulectl(provider, api, ferrulectl, cause):
    host = provider.add_host("n1")
    provider.provision(host, "m1")
    refusal = ferrulectl("release", "n1", "--force", check=False)
    assert refusal.returncode == 1
    assert f"kubectl delete -n {api.namespace} machine m1" in refusal.stderr

    if cause == "move":
        annotations = {"clusterctl.cluster.x-k8s.io/delete-for-move": ""}
        api.patch("FerruleMachine", "m1", {"metadata": {"annotations": annotations}})
    else:
        api.delete("Cluster", "prod")
    provider.delete_machine("m1")
    api.wait_gone("FerruleMachine", "m1")
    api.wait_condition("FerruleHost", "n1", "MachinePresent", "False")
    assert "release" not in provider.assignment(host)

    assert "with cleanup Reset" in ferrulectl("release", "n1").stdout
    assert '"AlreadyOrdered"' in ferrulectl("release", "n1", "--json").stdout
    provider.say(host, "Released", joined=False)
    api.wait_field("FerruleHost", "n1", "status.phase", "Available")


def test_a_silent_host_lets_its_machine_go_and_can_be_given_up_on(provider, api, ferrulectl):
    host = provider.add_host("n1")
    provider.provision(host, "m1", releaseTimeoutSeconds=1)
    old = provider.assignment(host)["id"]
    provider.delete_machine("m1")
    api.wait_gone("FerruleMachine", "m1")
    api.wait_field("FerruleHost", "n1", "status.phase", "Releasing")

    assert ferrulectl("wait", "host/n1", "--for=free", "--timeout=1s", check=False).returncode == 1
    assert ferrulectl("release", "n1", "--cleanup", "wipe", check=False).returncode == 2
    assert "cannot be changed" in ferrulectl("release", "n1", "--cleanup", "None", check=False).stderr
    assert "NOT cleaned up" in ferrulectl("release", "n1", "--force").stdout
    assert ferrulectl("wait", "host/n1", "--for=free", "--timeout=30s").stdout.endswith("host/n1 is free.\n")
    assert provider.assignment(host) is None
    api.delete("Node", "n1")
    provider.add_machine("m2")
    wait_for(lambda: "not cleaned up" in provider.ready("m2", "False", "NoHostFits"))

    ferrulectl("release", "n1", "--cleanup", "Reboot")
    assert (provider.assignment(host)["id"], provider.assignment(host)["release"]["cleanup"]) == (old, "Reboot")
    provider.say(host, "Released", joined=False)
    api.wait_field("FerruleHost", "n1", "spec.assignment.machine", "m2")


@pytest.mark.parametrize("is_rebooting", [False, True])
def test_deletion_waits_for_a_silent_host_only_if_it_has_begun_its_cleanup(provider, api, is_rebooting):
    host = provider.add_host("n1")
    provider.provision(host, "m1")
    provider.delete_machine("m1")
    api.wait_field("FerruleHost", "n1", "status.phase", "Releasing")
    if is_rebooting:
        provider.say(host, "Releasing")
    host.beat(seconds=1)
    api.wait_condition("FerruleHost", "n1", "Connected", "False", "HeartbeatLost")
    if is_rebooting:
        api.wait_condition("FerruleMachine", "m1", "Released", "False", "AwaitingHost")
        assert api.get("FerruleMachine", "m1")["metadata"]["finalizers"]
    else:
        api.wait_gone("FerruleMachine", "m1")
    assert provider.assignment(host)["release"]


def test_a_machine_never_gets_a_second_host(provider, api):
    provider.add_host("n1")
    provider.add_machine("m1")
    api.wait_field("FerruleMachine", "m1", "status.hostRef.name", "n1")
    spare = provider.add_host("n2")
    api.delete("FerruleHost", "n1")
    provider.ready("m1", "False", "HostNotFound")
    api.new("FerruleHost", "n1", spec={"user": "another"})
    provider.ready("m1", "False", "HostLost")
    assert provider.assignment(spare) is None
    provider.delete_machine("m1")
    api.wait_gone("FerruleMachine", "m1")


def test_clusters_and_templates_follow_the_hosts(provider, api):
    api.wait_field("FerruleCluster", "prod", "status.initialization.provisioned", True)
    api.new("FerruleCluster", "theirs", {"annotations": {"cluster.x-k8s.io/managed-by": "other"}})
    api.new("FerruleMachineTemplate", "workers", spec={"template": {"spec": {"hardware": {"minMemory": "48Gi"}}}})
    for name, memory, zone in (("n1", 32, "b"), ("n2", 64, "a"), ("n3", 128, "a")):
        provider.add_host(name, memory * GIB, {ZONE: zone})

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
    provider = ProviderSite(plane, api)
    host = provider.add_host("n1")
    provider.provision(host, "m1")

    api.delete("CustomResourceDefinition", f"ferrulemachines.{GROUP}")
    api.wait_gone("CustomResourceDefinition", f"ferrulemachines.{GROUP}")
    assert "release" not in provider.assignment(host)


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
        ({"disks": [{"contents": "blank"}]}, "contents"),
        ({"disks": [{"transport": ["NVMe"]}]}, "transport"),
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


def test_a_node_that_awaits_a_cloud_controller_gets_its_provider_id(provider, api):
    host = provider.add_host("n01")
    provider.add_machine("m1")
    provider.say(host, "Succeeded")
    taint = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "value": "true", "effect": "NoSchedule"}
    register_node(api, "n01", host.boot_id, spec={"taints": [taint]})
    provider.ready("m1", "False", "AwaitingCloudProvider")
    api.patch("Node", "n01", {"spec": {"providerID": "hrobot://7", "taints": None}})
    api.wait_field("FerruleMachine", "m1", "spec.providerID", "hrobot://7")


def test_failure_domains_are_those_of_hosts_that_can_serve(provider, api):
    api.new("FerruleHost", "pending", {"labels": {ZONE: "pending"}})
    hosts = {name: provider.add_host(name, labels={ZONE: name}) for name in ("free", "held", "worker")}
    api.patch("FerruleHost", "held", {"spec": {"maintenance": True}})
    provider.provision(hosts["worker"], "m1", hostName="worker")
    domains = [{"name": "free", "controlPlane": True}, {"name": "worker", "controlPlane": False}]
    api.wait_field("FerruleCluster", "prod", "status.failureDomains", domains)


def test_a_host_joins_again_only_once_its_old_machine_can_no_longer_delete_the_node(provider, api):
    host = provider.add_host("n1")
    new_machine(api, "old", "data")
    api.patch("Machine", "old", {"metadata": {"finalizers": ["machine.cluster.x-k8s.io"]}})
    api.patch_status("Machine", "old", {"nodeRef": {"name": host.name}})
    api.delete("Machine", "old")
    provider.add_machine("new")
    waiting = api.wait_condition("FerruleHost", "n1", "Bootstrapped", "False", "DeletingOldNode")
    assert "Machine old" in waiting["message"]
    assert "secrets" not in str(api.get("Role", "ferrule-host-n1")["rules"])
    api.patch("Machine", "old", {"metadata": {"finalizers": None}})
    api.wait_condition("FerruleHost", "n1", "Bootstrapped", "False", "AwaitingAgent")
