"""What the controller keeps for a host, and what it makes of claims that a real agent would not make."""

import secrets
from datetime import datetime, timezone

import pytest

from harness.api import PREFIX, ApiError, condition, field
from harness.node import register_node
from harness.simulated import SimulatedHost
from harness.wait import wait_for, wait_output

HOST = "FerruleHost"


@pytest.fixture
def simulated(control_plane, api):
    return lambda **spec: SimulatedHost(control_plane, api, f"s-{secrets.token_hex(3)}", **spec)


def dependents(name):
    others = [(kind, f"ferrule-host-{name}") for kind in ("Lease", "Role", "RoleBinding")]
    return [("FerruleReport", name), *others]


def test_a_host_without_a_user_is_pending_and_has_nothing(controller, api):
    api.new(HOST, "declared")
    host = api.wait_field(HOST, "declared", "status.phase", "Pending")
    assert condition(host, "Ready")["reason"] == "NotEnrolled"
    assert field(host, "status.initialization.provisioned") is False
    assert not any(api.find(*each) for each in dependents("declared"))


def test_dependents_are_rebuilt_and_go_with_the_user(controller, simulated, api):
    host = simulated()
    for kind, name in dependents(host.name):
        uid = api.get(kind, name)["metadata"]["uid"]
        api.delete(kind, name)
        api.wait(kind, name, lambda value, uid=uid: value["metadata"]["uid"] != uid)

    role = f"ferrule-host-{host.name}"
    rules = api.get("Role", role)["rules"]
    api.patch("Role", role, {"rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}]})
    api.wait_field("Role", role, "rules", rules)

    api.patch(HOST, host.name, {"spec": {"user": ""}})
    for each in dependents(host.name):
        api.wait_gone(*each)


def test_a_new_user_inherits_neither_report_nor_rights(controller, simulated, api):
    host = simulated().report()
    api.wait_field(HOST, host.name, "status.phase", "Available")
    api.patch(HOST, host.name, {"spec": {"user": "someone-else"}})
    api.wait_field(HOST, host.name, "status.phase", "Pending")
    api.wait("RoleBinding", f"ferrule-host-{host.name}", lambda value: value["subjects"][0]["name"] == "someone-else")
    assert not field(api.get("FerruleReport", host.name), "status.bootID")


@pytest.mark.parametrize("kind", ["Lease", "Role"])
def test_anothers_object_is_never_taken_over(controller, api, kind):
    foreign = api.new(kind, "ferrule-host-n01")
    api.new(HOST, "n01", spec={"user": "n01"})
    approved = api.wait_condition(HOST, "n01", "Approved", "False", "NameTaken")
    assert f"{kind} ferrule-host-n01" in approved["message"]
    assert api.get(kind, "ferrule-host-n01") == foreign
    assert not api.find("RoleBinding", "ferrule-host-n01")

    api.delete(kind, "ferrule-host-n01")
    api.wait_condition(HOST, "n01", "Approved", "True")


def test_labels_are_made_valid_and_the_summary_keeps_the_text(controller, simulated, api, control_plane):
    product = "Server " + "x" * 63
    inventory = {
        "system": {"vendor": "Example Corp., Ltd.", "product": product},
        "firmware": {"version": "---"},
        "cpu": {"architecture": "arm64", "cores": 64},
        "memory": {"totalBytes": 250 << 30, "installedBytes": 256 << 30},
    }
    host = simulated().report(inventory=inventory)
    labelled = api.wait(HOST, host.name, lambda value: value["metadata"]["labels"])
    assert labelled["metadata"]["labels"] == {
        PREFIX + "architecture": "arm64",
        PREFIX + "vendor": "Example-Corp-Ltd",
        PREFIX + "product": "Server-" + "x" * 56,
    }
    assert field(labelled, "status.summary.vendor") == "Example Corp., Ltd."

    api.wait_field(HOST, host.name, "status.phase", "Available")
    table = control_plane.kubectl("get", "ferrulehosts", "-n", api.namespace).stdout.splitlines()
    assert " ".join(table[0].split()) == "NAME PHASE READY REASON NODE MACHINE PRODUCT CORES MEMORY AGE"
    assert table[1].split()[:-1] == [host.name, "Available", "True", "Ready", *product.split(), "64", "256", "GiB"]


def test_phases_of_a_free_host(controller, simulated, api):
    swap = {"name": "swap", "result": "Fail", "message": "Swap is on.", "remedy": "Run swapoff -a."}
    host = simulated().report(ready=False, checks=[swap])
    ready = api.wait_condition(HOST, host.name, "Ready", "False", "CheckFailed")
    assert ready["message"] == "swap: Swap is on. Run swapoff -a."
    assert field(api.get(HOST, host.name), "status.phase") == "NotReady"

    api.patch(HOST, host.name, {"spec": {"ignoreChecks": ["swap"]}})
    api.wait_field(HOST, host.name, "status.phase", "Available")
    api.patch(HOST, host.name, {"spec": {"maintenance": True}})
    api.wait_field(HOST, host.name, "status.phase", "Maintenance")
    host.report(joined=True)
    api.wait_field(HOST, host.name, "status.phase", "InUse")
    wait_for(
        lambda: {event["reason"] for event in api.list("Event", fields=f"involvedObject.name={host.name}")},
        lambda reasons: reasons >= {"NotReady", "Available", "Maintenance", "InUse"},
    )


def test_a_host_that_claims_anothers_node_gets_nothing(controller, simulated, api):
    owner = simulated().report()
    register_node(api, owner.name, owner.boot_id)
    api.wait_field(HOST, owner.name, "status.nodeRef.name", owner.name)

    thief = simulated()
    thief.boot_id = owner.boot_id
    thief.report(owner.name, joined=True)
    linked = api.wait_condition(HOST, thief.name, "NodeLinked", "False", "NodeTaken")
    assert f"{api.namespace}/{owner.name}" not in linked["message"]
    assert "nodeRef" not in api.get(HOST, thief.name)["status"]
    assert api.get("Node", owner.name)["metadata"]["annotations"][PREFIX + "host"] == f"{api.namespace}/{owner.name}"


@pytest.mark.parametrize("provider_id", ["ferrule://{namespace}/h2", "ferrule:///{namespace}/{name}"])
def test_a_node_with_another_hosts_provider_id_is_not_linked(controller, simulated, api, provider_id):
    host = simulated().report()
    theirs = provider_id.format(namespace=api.namespace, name=host.name)
    register_node(api, host.name, host.boot_id, spec={"providerID": theirs})
    message = api.wait_condition(HOST, host.name, "NodeLinked", "False", "ProviderIDMismatch")["message"]
    assert theirs not in message
    assert f"ferrule://{api.namespace}/{host.name}" in message


def test_a_reimaged_host_does_not_keep_its_old_node(controller, simulated, api):
    host = simulated().report()
    register_node(api, host.name, host.boot_id)
    api.wait_field(HOST, host.name, "status.phase", "Provisioned")
    api.patch(HOST, host.name, {"spec": {"user": "new-key"}})
    api.wait("FerruleReport", host.name, lambda value: "status" not in value)
    node = {"name": host.name, "source": "Hostname", "joined": False}
    api.patch_status("FerruleReport", host.name, {"ready": True, "bootID": "reimaged", "node": node})
    api.wait_condition(HOST, host.name, "NodeLinked", "False", "BootIDMismatch")
    api.wait_field(HOST, host.name, "status.initialization.provisioned", False)


def test_a_heartbeat_counts_by_when_it_arrives(controller, simulated, api):
    host = simulated().report()
    host.beat(seconds=1, at=datetime(2100, 1, 1, tzinfo=timezone.utc))
    api.wait_condition(HOST, host.name, "Connected", "False", "HeartbeatLost")
    host.beat(at=datetime(1970, 1, 2, tzinfo=timezone.utc))
    api.wait_condition(HOST, host.name, "Connected", "True")


def test_two_boot_ids_in_turn_are_two_servers(controller, simulated, api):
    host = simulated().report()
    host.beat("the-clone")
    api.wait_field(HOST, host.name, "status.phase", "Available")
    host.beat()
    message = api.wait_condition(HOST, host.name, "Connected", "False", "DuplicateIdentity")["message"]
    assert "the-clone" in message
    assert host.boot_id in message
    assert field(api.get(HOST, host.name), "status.phase") == "NotReady"


def test_the_watch_filter_leaves_other_hosts_alone(new_controller, api):
    api.new(HOST, "a-theirs")
    api.new(HOST, "b-ours", {"labels": {"cluster.x-k8s.io/watch-filter": "blue"}})
    controller = new_controller("--watch-filter", "blue")
    api.wait_field(HOST, "b-ours", "status.phase", "Pending")
    controller.stop()
    assert "status" not in api.get(HOST, "a-theirs")


def test_an_assignment_changes_in_two_ways_only(api):
    ports = [{"name": "data", "interface": "eth0"}]
    assignment = {"id": "a1", "machine": "m", "cluster": "c", "providerID": "ferrule://x/y", "ports": ports}
    bootstrap = {"secretName": "data", "timeoutSeconds": 60}
    api.new(HOST, "n01", spec={"assignment": {**assignment, "bootstrap": bootstrap}})

    def change(value):
        api.patch(HOST, "n01", {"spec": {"assignment": value}})

    def refused(value, why):
        with pytest.raises(ApiError, match=why):
            change(value)

    for edit in (
        {"id": "a2"},
        {"version": "v1.35.0"},
        {"ports": None},
        {"adopt": True},
        {"claimTime": "2020-01-01T00:00:00Z"},
    ):
        refused(edit, "cannot be changed")
    refused({"bootstrap": {"secretName": "other"}}, "can only be removed")
    refused(None, "only once it has release")
    with pytest.raises(ApiError, match="only once it has release"):
        api.patch(HOST, "n01", {"spec": None})

    change({"bootstrap": None})
    refused({"bootstrap": bootstrap}, "can only be removed")
    change({"release": {"cleanup": "Reset"}})
    refused({"release": None}, "taken back")
    refused({"release": {"cleanup": "None"}}, "taken back")
    change(None)
    assert api.get(HOST, "n01")["spec"] == {}


def test_one_of_two_controllers_leads_and_hands_over(new_controller, api):
    leases = api.within("ferrule-system")
    first = new_controller("--leader-elect")
    wait_output(first.process, "this controller leads")
    holder = leases.get("Lease", "ferrule-controller")["spec"]["holderIdentity"]
    second = new_controller("--leader-elect")
    wait_output(second.process, f"standing by while {holder} leads")

    api.new(HOST, "n01")
    api.wait_field(HOST, "n01", "status.phase", "Pending")
    first.stop()
    assert "host " not in second.process.output()
    assert field(leases.get("Lease", "ferrule-controller"), "spec.holderIdentity") != holder
    api.new(HOST, "n02")
    api.wait_field(HOST, "n02", "status.phase", "Pending")

    leases.patch("Lease", "ferrule-controller", {"spec": {"holderIdentity": "usurper"}})
    assert second.process.wait() == 1
    assert "lost the Lease" in second.process.output()
