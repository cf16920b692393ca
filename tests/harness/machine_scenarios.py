"""What a Machine controller does, step by step. tests/e2e runs these against the built-in one, and tests/interop
against Cluster API's. Each `upstream=` is a deliberate difference, and is listed in docs/standalone.md."""

from __future__ import annotations

from typing import Callable

import pytest

from harness.api import GROUP, ApiError, Object, field
from harness.machines import reference
from harness.toys import BOOTSTRAP, CAPI, HOLD, PROVISIONED, Site

Scenario = Callable[[Site], None]
SCENARIOS: list[Scenario] = []

DATA_MADE = ["bootstrapDataSecretCreated"]
BOTH_DONE = [*DATA_MADE, "infrastructureProvisioned"]
PRE_DRAIN = "pre-drain.delete.hook.machine.cluster.x-k8s.io/test"
PRE_TERMINATE = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/test"


def scenario(function: Scenario) -> Scenario:
    SCENARIOS.append(function)
    return function


def owners(value: Object) -> list[Object]:
    """Without UIDs, and without flags that are false."""
    found = value["metadata"].get("ownerReferences", [])
    return [{key: item for key, item in owner.items() if item and key != "uid"} for owner in found]


@scenario
def from_nothing_to_running(site: Site) -> None:
    toy = site.open().toy("w")
    synced = {"node-role.kubernetes.io/worker": "", "rack.node.cluster.x-k8s.io/row": "7"}
    toy.add_infrastructure(provisioned=False)
    site.api.new("ToyConfig", toy.name)
    toy.add_machine(
        config=True,
        labels={**synced, "mynode.cluster.x-k8s.io/private": "x"},
        annotations={"node.cluster.x-k8s.io/note": "hello", "private": "x"},
    )
    machine = toy.expect(
        "BootstrapConfigReady=False/NotReady",
        "InfrastructureReady=False/NotReady",
        "NodeReady=Unknown/InspectionFailed",
        "Available=False/NotReady",
        "Paused=False/NotPaused",
        "Deleting=False/NotDeleting",
        phase="Pending",
        ready="False",
    )
    assert machine["metadata"]["finalizers"] == ["machine.cluster.x-k8s.io"]
    assert owners(machine) == [{"apiVersion": CAPI + "v1beta2", "kind": "Cluster", "name": site.name}]
    owner = {"apiVersion": CAPI + "v1beta2", "kind": "Machine", "name": toy.name}
    for kind in ("ToyMachine", "ToyConfig"):
        assert owners(toy.get(kind)) == [{**owner, "controller": True, "blockOwnerDeletion": True}]
    for kind in ("Machine", "ToyMachine", "ToyConfig"):
        assert toy.get(kind)["metadata"]["labels"][CAPI + "cluster-name"] == site.name

    toy.finish_config()
    machine = toy.expect("BootstrapConfigReady=True/Ready", phase="Provisioning", initialized=DATA_MADE)
    assert machine["spec"]["bootstrap"]["dataSecretName"] == site.secret

    addresses = [{"type": "InternalIP", "address": "192.0.2.7"}]
    toy.provision(addresses=addresses, failureDomain="east")
    status = toy.expect_provisioned("InfrastructureReady=True/Ready")["status"]
    assert (status["addresses"], status["failureDomain"]) == (addresses, "east")

    waits = ["node.cluster.x-k8s.io/uninitialized", "node.cloudprovider.kubernetes.io/uninitialized"]
    toy.add_node(taints=[{"key": key, "effect": "NoSchedule"} for key in waits])
    machine = toy.expect_running("Available=True/Available", "NodeHealthy=True/NodeHealthy", "NodeReady=True/NodeReady")
    assert machine["status"]["nodeInfo"]["bootID"] == "boot-1"
    assert machine["status"]["observedGeneration"] == machine["metadata"]["generation"]
    node = toy.wait_node(lambda node: node["metadata"]["labels"] == synced)
    assert {taint["key"] for taint in node["spec"]["taints"]} == {waits[1], "node.kubernetes.io/not-ready"}
    assert node["metadata"]["annotations"] == {
        CAPI + "cluster-name": site.name,
        CAPI + "cluster-namespace": site.api.namespace,
        CAPI + "machine": toy.name,
        CAPI + "labels-from-machine": ",".join(sorted(synced)),
        CAPI + "annotations-from-machine": "node.cluster.x-k8s.io/note",
        "node.cluster.x-k8s.io/note": "hello",
    }

    toy.patch(metadata={"labels": {"rack.node.cluster.x-k8s.io/row": None}})
    toy.wait_node(lambda node: list(node["metadata"]["labels"]) == ["node-role.kubernetes.io/worker"])

    broken = {"type": "Ready", "status": "False", "reason": "Broken", "message": "the fan has stopped"}
    toy.patch("ToyMachine", status={"initialization": {"provisioned": False}, "conditions": [broken]})
    toy.expect("InfrastructureReady=False/Broken", "Available=False/NotReady", ready="False")


@scenario
def the_cluster_comes_piece_by_piece(site: Site) -> None:
    first, second = site.toy("first"), site.toy("second")
    first.add_infrastructure()
    first.add_node()
    first.add_machine()
    assert "finalizers" not in first.expect()["metadata"]

    site.add_cluster(provisioned=False)
    first.expect_provisioned("NodeReady=Unknown/InspectionFailed")
    assert site.api.wait_field("Cluster", site.name, "status.phase", "Provisioning")
    infrastructure = site.api.get("ToyCluster", site.name)
    assert owners(infrastructure) == [{"apiVersion": CAPI + "v1beta2", "kind": "Cluster", "name": site.name}]
    assert infrastructure["metadata"]["labels"] == {CAPI + "cluster-name": site.name}

    site.add_kubeconfig(labelled=False)
    domains = [{"name": "east", "controlPlane": True}]
    site.api.patch("ToyCluster", site.name, {"status": {**PROVISIONED, "failureDomains": domains}})
    cluster = site.api.wait_field("Cluster", site.name, "status.phase", "Provisioned")
    assert cluster["spec"]["controlPlaneEndpoint"] == {"host": "api.example.test", "port": 6443}
    assert cluster["status"]["failureDomains"] == domains
    first.expect_running(upstream={"phase": "Provisioned", "node": None, "ready": "Unknown"})

    site.api.patch("Secret", f"{site.name}-kubeconfig", {"metadata": {"labels": {CAPI + "cluster-name": site.name}}})
    first.expect(upstream={"ready": "Unknown"})

    second.add_infrastructure()
    second.add_machine()
    second.expect_provisioned()
    second.add_node()
    second.expect_running(upstream={"ready": "Unknown"})

    site.toy("cp").run(labels={CAPI + "control-plane": ""})
    site.api.wait_condition("Cluster", site.name, "ControlPlaneInitialized", "True")
    assert site.api.get("Cluster", site.name)["status"]["initialization"] == {"infrastructureProvisioned": True}
    first.expect()
    second.expect()


@scenario
def the_first_node_comes_after_its_provider_id(site: Site) -> None:
    toy = site.open(control_plane=False).toy("cp")
    toy.add_infrastructure()
    toy.add_machine(labels={CAPI + "control-plane": ""})
    toy.expect_provisioned()
    toy.add_node()
    toy.expect_running()


@scenario
def admission(site: Site) -> None:
    toy = site.open(control_plane=False).toy("w")
    usual = toy.manifest()["spec"]
    infrastructure, config = usual["infrastructureRef"], reference("ToyConfig", "x", BOOTSTRAP)

    def admit(**spec: object) -> Object:
        manifest = toy.manifest()
        manifest["spec"] = {key: value for key, value in {**usual, **spec}.items() if value is not None}
        admitted: Object = site.api.create(manifest, dryRun="All", fieldValidation="Ignore")["spec"]
        return admitted

    assert admit() == {**usual, "deletion": {"nodeDeletionTimeoutSeconds": 10}}
    assert admit(infrastructureRef={**infrastructure, "namespace": "other"})["infrastructureRef"] == infrastructure
    for bootstrap in ({"dataSecretName": ""}, {"dataSecretName": "x", "configRef": config}):
        assert admit(bootstrap=bootstrap)["bootstrap"] == bootstrap

    refused: list[tuple[str, Object]] = [
        ("spec.bootstrap", {"bootstrap": None}),
        ("spec.bootstrap.*dataSecretName", {"bootstrap": {}}),
        ("spec.infrastructureRef", {"infrastructureRef": None}),
        ("spec.infrastructureRef.apiGroup", {"infrastructureRef": {"kind": "ToyMachine", "name": "x"}}),
        ("spec.infrastructureRef.apiGroup", {"infrastructureRef": {**infrastructure, "apiGroup": GROUP + "/v1"}}),
        ("spec.version", {"version": "v1.34"}),
    ]
    for named, spec in refused:
        with pytest.raises(ApiError, match=f"422.*{named}"):
            admit(**spec)

    toy.add_machine(spec={"version": "1.34.3"})
    toy.wait(lambda machine: machine["spec"]["version"] == "v1.34.3")
    toy.patch(spec={"infrastructureRef": {"name": "another"}, "providerID": "toy://another"})
    with pytest.raises(ApiError, match=r"422.*spec\.clusterName"):
        toy.patch(spec={"clusterName": "another"})


@scenario
def the_infrastructure_comes_late_and_goes_early(site: Site) -> None:
    toy = site.open().toy("w")
    toy.add_machine()
    toy.expect(
        "InfrastructureReady=False/ObjectDoesNotExist",
        "BootstrapConfigReady=True/DataSecretProvided",
        phase="Pending",
        ready="False",
    )
    toy.add_infrastructure()
    toy.expect_provisioned()
    toy.add_node()
    toy.expect_running()
    toy.delete("ToyMachine")
    toy.expect("InfrastructureReady=False/ObjectDeleted", "NodeReady=True", ready="False")


@scenario
def bootstrap_holds_back_no_phase(site: Site) -> None:
    toy = site.open().toy("w")
    toy.add_infrastructure(provisioned=False)
    toy.add_machine(config=True)
    toy.expect("BootstrapConfigReady=False/ObjectDoesNotExist", phase="Pending", ready="False")
    site.api.new("ToyConfig", toy.name)
    toy.expect("BootstrapConfigReady=False/NotReady")
    toy.provision()
    toy.expect_provisioned(ready="False")
    toy.add_node()
    toy.expect_running(ready="False")
    toy.finish_config()
    toy.expect("BootstrapConfigReady=True/Ready", initialized=BOTH_DONE, ready="True")


@scenario
def a_provider_id_counts_only_once_provisioned(site: Site) -> None:
    toy = site.open().toy("w")
    site.api.new("ToyMachine", toy.name, spec={"providerID": toy.provider_id})
    toy.add_node()
    toy.add_machine(spec={"bootstrap": {"dataSecretName": "absent"}})
    toy.expect("InfrastructureReady=False/NotReady", phase="Pending", ready="False")
    toy.patch("ToyMachine", status={"ready": True})
    toy.expect()
    toy.provision()
    toy.expect_running("BootstrapConfigReady=True/DataSecretProvided")


@scenario
def provisioned_counts_only_with_a_provider_id(site: Site) -> None:
    toy = site.open().toy("w")
    toy.add_infrastructure(provisioned=False)
    site.api.new("ToyConfig", toy.name)
    toy.finish_config()
    toy.add_machine(config=True)
    toy.expect(phase="Provisioning", initialized=DATA_MADE, ready="False")
    toy.patch("ToyMachine", status=PROVISIONED)
    toy.expect("InfrastructureReady=False/NotReady")
    toy.provision()
    toy.expect_provisioned()


@scenario
def the_kind_is_unusable(site: Site) -> None:
    site.open()
    for kind in ("UnlabelledMachine", "AbsentMachine"):
        toy = site.toy(kind.lower())
        toy.add_machine(spec={"infrastructureRef": reference(kind, toy.name)})
        toy.expect("InfrastructureReady=Unknown", phase="Pending", ready="Unknown")


@scenario
def only_the_exact_provider_id_matches(site: Site) -> None:
    toy = site.open().toy("w")
    toy.add_infrastructure()
    toy.add_machine()
    toy.expect_provisioned("NodeReady=Unknown/InspectionFailed")
    for number, near in enumerate([f"toy:///{toy.name}", toy.provider_id.upper(), toy.provider_id + "/"]):
        toy.add_node(f"-near-{number}", providerID=near)
    toy.expect()
    toy.expect_running(node=toy.add_node("-by-another-name"))


@scenario
def two_nodes_match(site: Site) -> None:
    toy = site.open().toy("w")
    first, second = toy.add_node("-a"), toy.add_node("-b")
    toy.add_infrastructure()
    toy.add_machine()
    toy.expect_provisioned("NodeReady=Unknown")
    site.api.delete("Node", first)
    toy.expect_running(node=second)
    toy.add_node("-c")
    toy.expect("NodeReady=Unknown", ready="Unknown")


@scenario
def the_node_is_replaced(site: Site) -> None:
    toy = site.open().toy("w").run()
    toy.expect_running()
    toy.delete("Node")
    toy.expect("NodeReady=False/NodeDeleted", "NodeHealthy=False/NodeDeleted", ready="False")
    toy.add_node("-new")
    toy.expect(ready="True")
    toy.wait_node(lambda node: node["metadata"]["annotations"][CAPI + "machine"] == toy.name, "-new")


@scenario
def the_machine_is_paused(site: Site) -> None:
    toy = site.open().toy("w")
    toy.add_infrastructure()
    toy.add_node()
    toy.add_machine(annotations={CAPI + "paused": "false"})
    toy.expect("Paused=True/Paused")
    assert owners(toy.get("ToyMachine")) == []
    toy.annotate(CAPI + "paused", None)
    toy.expect_running("Paused=False/NotPaused")
    toy.annotate(CAPI + "paused", "")
    toy.expect("Paused=True/Paused")
    toy.delete()
    toy.expect("Deleting=False")
    assert not field(toy.get("ToyMachine"), "metadata.deletionTimestamp")
    toy.annotate(CAPI + "paused", None)
    toy.wait_gone()


@scenario
def the_cluster_is_paused(site: Site) -> None:
    toy = site.open().toy("w")
    toy.add_infrastructure()
    toy.add_machine()
    toy.expect_provisioned()
    site.api.patch("Cluster", site.name, {"spec": {"paused": True}})
    site.api.wait_condition("Cluster", site.name, "Paused", "True")
    toy.expect()
    toy.add_node()
    toy.expect("Paused=True/Paused")
    site.api.patch("Cluster", site.name, {"spec": {"paused": False}})
    toy.expect_running("Paused=False/NotPaused")


@scenario
def deletion_goes_in_order(site: Site) -> None:
    toy = site.open().toy("w")
    toy.add_infrastructure(finalizers=[HOLD])
    site.api.new("ToyConfig", toy.name, {"finalizers": [HOLD]})
    toy.finish_config()
    toy.add_node()
    toy.add_machine(config=True, annotations={PRE_DRAIN: "test", PRE_TERMINATE: "test"})
    toy.expect_running(initialized=BOTH_DONE)

    def state(kind: str) -> str:
        value = site.api.find(kind, toy.name)
        if not value:
            return "gone"
        if field(value, "metadata.deletionTimestamp"):
            return "deleting"
        return "cordoned" if field(value, "spec.unschedulable") else "intact"

    def expect_stage(reason: str, *states: str) -> None:
        toy.expect(f"Deleting=True/{reason}", phase="Deleting", ready="False")
        toy.wait(lambda _: (state("Node"), state("ToyMachine"), state("ToyConfig")) == states)

    toy.delete()
    expect_stage("WaitingForPreDrainHook", "intact", "intact", "intact")
    toy.annotate(PRE_DRAIN, None)
    expect_stage("WaitingForPreTerminateHook", "cordoned", "intact", "intact")
    toy.annotate(PRE_TERMINATE, None)
    expect_stage("WaitingForInfrastructureDeletion", "cordoned", "deleting", "intact")
    toy.patch("ToyMachine", metadata={"finalizers": None})
    expect_stage("WaitingForBootstrapDeletion", "cordoned", "gone", "deleting")
    toy.patch("ToyConfig", metadata={"finalizers": None})
    toy.wait_gone()
    assert (state("Node"), state("ToyConfig")) == ("gone", "gone")


@scenario
def nodes_stay_once_the_control_plane_has_gone(site: Site) -> None:
    worker = site.open().toy("w").run(annotations={PRE_DRAIN: "test"})
    for toy in (site.control_plane, worker):
        toy.delete()
        toy.wait_gone()
        assert not site.api.find("ToyMachine", toy.name)
        assert not toy.get("Node")["spec"].get("unschedulable")


@scenario
def a_cluster_deletes_its_machines_first(site: Site) -> None:
    toy = site.open().toy("w").run()
    toy.patch("ToyMachine", metadata={"finalizers": [HOLD]})
    site.api.delete("Cluster", site.name)
    toy.expect_running("Deleting=True/WaitingForInfrastructureDeletion", phase="Deleting", ready="False")
    site.api.wait_field("Cluster", site.name, "status.phase", "Deleting")
    assert not field(site.api.get("ToyCluster", site.name), "metadata.deletionTimestamp")
    toy.patch("ToyMachine", metadata={"finalizers": None})
    site.api.wait_gone("Cluster", site.name)
    assert not site.api.find("Machine", toy.name) and not site.api.find("ToyCluster", site.name)
    assert site.api.find("Node", toy.name)
