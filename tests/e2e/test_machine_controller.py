"""What the built-in Machine controller does beyond the shared scenarios."""

import json
import secrets
import time

import pytest
import yaml

from harness import toys
from harness.api import ApiError, condition, field
from harness.machines import reference
from harness.paths import MANIFESTS
from harness.toys import CAPI, PROVISIONED, Site
from harness.wait import holds, wait_for, wait_output

LEASE = "controller-leader-election-capi"


def add_crd(api, cleanup, *arguments, **options):
    name = api.create(toys.crd(*arguments, **options))["metadata"]["name"]
    cleanup.callback(api.delete, "CustomResourceDefinition", name)
    return name


def test_a_kind_is_followed_as_it_is_installed_piece_by_piece(site, api, cleanup):
    group = f"{site.name}.example.test"
    kind = f"Late{secrets.token_hex(2)}Machine"
    toy = site.open(control_plane=False).toy("w")
    toy.add_machine(spec={"infrastructureRef": reference(kind, toy.name, group)})
    toy.wait_condition("InfrastructureReady", "Unknown", "KindUnknown", "spec.infrastructureRef", kind, "install")

    crd = add_crd(api, cleanup, kind, group, labels={})
    toy.wait_condition("InfrastructureReady", "Unknown", "ContractLabelMissing", crd, CAPI + "v1beta2=")

    api.patch("CustomResourceDefinition", crd, {"metadata": {"labels": toys.CONTRACT}})
    toy.wait_condition("InfrastructureReady", "Unknown", "KindUnreadable", "forbidden", "aggregate-to-manager")

    rule = {"apiGroups": [group], "resources": ["*"], "verbs": ["get", "list", "watch"]}
    api.new("ClusterRole", group, {"labels": {CAPI + "aggregate-to-manager": "true"}}, rules=[rule])
    cleanup.callback(api.delete, "ClusterRole", group)
    toy.wait_condition("InfrastructureReady", "False", "ObjectDoesNotExist", "create it")

    api.new(kind, toy.name, spec={"providerID": toy.provider_id}, status=PROVISIONED)
    toy.wait_condition("InfrastructureReady", "False", "ObjectNotAdopted", "forbidden")
    assert "providerID" not in toy.get()["spec"]

    api.patch("ClusterRole", group, {"rules": [{**rule, "verbs": ["*"]}]})
    toy.expect_provisioned()


def test_a_provider_with_the_older_contract_works(site, api, cleanup):
    add_crd(api, cleanup, "OlderMachine", labels={CAPI + "v1beta1": "v1alpha4_v1"})
    toy = site.open(control_plane=False).toy("w")
    api.new("OlderMachine", toy.name, spec={"providerID": toy.provider_id}, status={"ready": True})
    toy.add_machine(spec={"infrastructureRef": reference("OlderMachine", toy.name)})
    toy.expect_provisioned()


def test_a_missing_cluster_and_secret_are_named(site, api):
    toy = site.toy("w")
    toy.add_infrastructure(provisioned=False)
    toy.add_machine(spec={"bootstrap": {"dataSecretName": "late"}})
    toy.wait_condition("Available", "False", "ClusterDoesNotExist", "spec.clusterName", site.name, "create it")
    site.open(control_plane=False)
    toy.wait_condition("BootstrapConfigReady", "False", "DataSecretDoesNotExist", "spec.bootstrap.dataSecretName")
    api.new("Secret", "late")
    toy.wait_condition("BootstrapConfigReady", "True", "DataSecretProvided")


def test_a_machine_with_a_mistyped_kind_can_be_deleted(site):
    toy = site.open(control_plane=False).toy("w")
    toy.add_infrastructure()
    toy.add_machine(spec={"infrastructureRef": reference("Toymachine", toy.name)})
    toy.wait_condition("InfrastructureReady", "Unknown", "KindUnknown", "Toymachine")
    toy.delete()
    toy.wait_gone()
    assert "ownerReferences" not in toy.get("ToyMachine")["metadata"]


def test_of_machines_that_race_for_one_object_one_wins_and_the_rest_touch_nothing(site, api, machine_controller):
    shared = site.open(control_plane=False).toy("shared")
    shared.add_infrastructure()
    shared.add_node()
    machine_controller.stop()
    racers = [site.toy(str(number)) for number in range(4)]
    for toy in racers:
        toy.add_machine(spec={"infrastructureRef": reference("ToyMachine", shared.name)})
    machine_controller.start()

    (owner,) = wait_for(lambda: shared.get("ToyMachine")["metadata"]["ownerReferences"])
    api.wait_field("Machine", owner["name"], "status.nodeRef.name", shared.name)
    for loser in (toy for toy in racers if toy.name != owner["name"]):
        loser.wait_condition("InfrastructureReady", "False", "ObjectOwnedByAnother", f"Machine {owner['name']}")
        assert "providerID" not in loser.get()["spec"]
        loser.delete()
        loser.wait_gone()
    assert shared.get("ToyMachine")["metadata"]["ownerReferences"] == [owner]
    assert not shared.get("Node")["spec"].get("unschedulable")


def test_a_node_serves_one_machine_at_a_time(site, api):
    first = site.open(control_plane=False).toy("first").run()
    first.wait_node(lambda node: node["metadata"]["annotations"][CAPI + "machine"] == first.name)
    second = site.toy("second")
    second.provider_id = first.provider_id
    second.add_infrastructure()
    second.add_machine()
    second.wait_condition("NodeReady", "Unknown", "DuplicateProviderID", first.name)
    second.delete()
    second.wait_gone()
    assert not first.get("Node")["spec"].get("unschedulable")

    first.add_node("-twin")
    first.wait_condition("NodeReady", "Unknown", "DuplicateProviderID", f"{first.name}, {first.name}-twin")


def test_readiness_gates_and_min_ready_seconds(site, api):
    gates = [{"conditionType": "Burnt", "polarity": "Negative"}]
    toy = site.open(control_plane=False).toy("w").run(spec={"readinessGates": gates, "minReadySeconds": 3})
    toy.wait_condition("Ready", "Unknown", "ReadyUnknown", "Burnt")
    gate = {"type": "Burnt", "status": "False", "reason": "Cool", "message": ""}
    gate["lastTransitionTime"] = "2020-01-01T00:00:00Z"
    api.patch("Machine", toy.name, [{"op": "add", "path": "/status/conditions/-", "value": gate}], "status")
    toy.wait_condition("Available", "True", "Available")
    machine = toy.get()
    assert condition(machine, "Burnt") == gate
    assert condition(machine, "Available")["lastTransitionTime"] > condition(machine, "Ready")["lastTransitionTime"]


def test_a_machine_costs_five_writes_and_a_restart_none(site, toy_plane, machine_controller):
    site.open()
    site.control_plane.wait_node(lambda node: node["metadata"]["annotations"])

    # The workload cluster is written to as the kubeconfig Secret's user, so Node patches are counted by their kind.
    def writes(since):
        asked = toy_plane.writes(since=since)
        ours = [
            w for w in asked if w["user"] == machine_controller.user or (w["resource"], w["verb"]) == ("nodes", "patch")
        ]
        return [(write["resource"], write["code"]) for write in ours]

    mark = toy_plane.audit_mark()
    toy = site.toy("w")
    toy.add_infrastructure()
    toy.add_machine()
    toy.expect_provisioned()
    toy.add_node()
    toy.expect_running()
    expected = [
        (resource, 200) for resource in ("toymachines", "machines", "machines/status", "machines/status", "nodes")
    ]
    wait_for(lambda: writes(mark), lambda seen: seen == expected, timeout=10)

    machine_controller.restart()
    wait_output(machine_controller.process, "is in charge")
    holds(lambda: writes(mark), lambda seen: seen == expected, seconds=2)


def test_it_stands_aside_while_cluster_api_holds_its_lease(site, api, toy_plane, machine_controller, cleanup):
    site.open(control_plane=False)
    api.new("Lease", LEASE, spec={"holderIdentity": "capi", "leaseDurationSeconds": 3600})
    cleanup.callback(api.delete, "Lease", LEASE)
    wait_output(machine_controller.process, f"{api.namespace}/{LEASE}, so the built-in")
    mark = toy_plane.audit_mark()
    toy = site.toy("w")
    toy.add_infrastructure()
    toy.add_machine()
    holds(lambda: toy_plane.writes(machine_controller.user, mark), lambda seen: not seen, seconds=1)
    machine_controller.restart()
    wait_output(machine_controller.process, "the built-in Machine controller is inactive")
    holds(lambda: toy_plane.writes(machine_controller.user, mark), lambda seen: not seen, seconds=1)

    # The holder's clock is far ahead, which must not keep its Lease alive.
    renewed = time.monotonic()
    api.patch("Lease", LEASE, {"spec": {"leaseDurationSeconds": 2, "renewTime": "2100-01-01T00:00:00.000000Z"}})
    toy.expect_provisioned()
    assert time.monotonic() - renewed >= 2


def test_a_workload_cluster_that_is_down_is_reported_and_slows_no_other(site, toy_plane, api, proxy):
    distant = Site(toy_plane, api).open(control_plane=False, server=proxy.url)
    running = distant.toy("running").run(spec={"deletion": {"nodeDeletionTimeoutSeconds": 1}})
    proxy.cut(refuse=True)
    late = distant.toy("late")
    late.add_infrastructure()
    late.add_machine()
    late.wait_condition("NodeReady", "Unknown", "ConnectionDown")
    running.expect_running()
    site.open(control_plane=False).toy("near").run()

    running.delete()
    running.wait_condition("Deleting", "True", "DrainingNode", "cannot be reached")
    running.patch(spec={"deletion": {"nodeDrainTimeoutSeconds": 1, "nodeVolumeDetachTimeoutSeconds": 1}})
    running.wait_gone()
    assert running.get("Node")
    wait_for(lambda: api.list("Event", fields="reason=NodeLeftBehind"))

    proxy.heal()
    late.add_node()
    late.expect_running()


def test_the_watch_filter_is_obeyed(new_machine_controller, toy_plane, api):
    new_machine_controller("--watch-filter", "mine")
    site = Site(toy_plane, api)
    ignored, handled = site.toy("ignored"), site.toy("handled")
    ignored.add_machine()
    handled.add_machine(labels={CAPI + "watch-filter": "mine"})
    handled.wait_condition("Available", "False", "ClusterDoesNotExist")
    assert "status" not in ignored.get()


def test_the_standalone_manifests_are_whole(toy_plane, api):
    folder = MANIFESTS / "standalone"
    options = ("--server-side", "--force-conflicts", "--dry-run=server", "--output=json")
    applied = json.loads(toy_plane.kubectl("apply", *options, "-k", folder).stdout)["items"]
    named = {(each["kind"], each["metadata"]["name"]): each for each in applied}
    (container,) = field(named["Deployment", "ferrule-controller"], "spec.template.spec.containers")
    assert "--machine-controller" in container["args"]
    assert ("CustomResourceDefinition", "machines.cluster.x-k8s.io") in named
    for each in yaml.safe_load_all((folder / "controller/rbac.yaml").read_text()):
        assert (each["kind"], each["metadata"]["name"]) in named

    with pytest.raises(ApiError, match="set infrastructureRef"):
        api.new("Cluster", "empty", spec={"paused": True})


def test_a_kind_is_found_whatever_its_plural_and_a_closed_schema_takes_its_owner(site, api, cleanup):
    crd = toys.crd("Mouse")
    crd["metadata"]["name"], crd["spec"]["names"]["plural"] = f"mice.{crd['spec']['group']}", "mice"
    free_form = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    spec = {"type": "object", "properties": {"providerID": {"type": "string"}}}
    schema = {"type": "object", "properties": {"spec": spec, "status": free_form}}
    crd["spec"]["versions"][0]["schema"] = {"openAPIV3Schema": schema}
    api.create(crd)
    cleanup.callback(api.delete, "CustomResourceDefinition", crd["metadata"]["name"])
    api.wait_condition("CustomResourceDefinition", crd["metadata"]["name"], "Established", "True")

    toy = site.open(control_plane=False).toy("w")
    api.new("Mouse", toy.name, spec={"providerID": toy.provider_id}, status=PROVISIONED)
    toy.add_machine(spec={"infrastructureRef": reference("Mouse", toy.name)})
    toy.expect_provisioned()
