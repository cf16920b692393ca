"""A real agent reports its host, and the controller links it to its Node."""

import pytest

from harness.api import PREFIX, condition, field
from harness.node import KUBELET_CERTIFICATE, kubelet_credential, register_node
from harness.wait import holds, wait_for, wait_output

HOST = "FerruleHost"


def wait_linked(api, name, node=None):
    host = api.wait_field(HOST, name, "status.nodeRef.name", node or name)
    assert field(host, "status.phase") == "Provisioned"
    assert field(host, "status.initialization.provisioned") is True
    assert condition(host, "NodeLinked")["status"] == "True"
    return host


@pytest.fixture
def linked(controller, approved_host, api):
    host = approved_host(heartbeat=1)
    register_node(api, host.name, host.boot_id)
    wait_linked(api, host.name)
    api.wait_condition(HOST, host.name, "Ready", "True")
    return host


def test_the_node_may_come_first(linked, api):
    node = api.get("Node", linked.name)
    assert node["metadata"]["annotations"][PREFIX + "host"] == f"{api.namespace}/{linked.name}"
    assert "providerID" not in node["spec"]


def test_the_agent_may_come_first(controller, approved_host, api):
    host = approved_host()
    free = api.wait_field(HOST, host.name, "status.phase", "Available")
    assert field(free, "status.initialization.provisioned") is False
    assert condition(free, "NodeLinked")["reason"] == "NodeNotFound"
    register_node(api, host.name, host.boot_id)
    wait_linked(api, host.name)


def test_a_node_of_an_old_boot_is_not_linked(controller, approved_host, api):
    host = approved_host(start=False)
    register_node(api, host.name, "an-earlier-boot", machineID=host.machine_id)
    host.start_agent()
    message = api.wait_condition(HOST, host.name, "NodeLinked", "False", "BootIDMismatch")["message"]
    assert "an-earlier-boot" not in message
    assert host.boot_id in message
    assert "nodeRef" not in api.get(HOST, host.name)["status"]
    assert PREFIX + "host" not in api.get("Node", host.name)["metadata"].get("annotations", {})

    register_node(api, host.name, host.boot_id)
    wait_linked(api, host.name)


def test_clones_with_one_machine_id_and_uuid_get_their_own_nodes(controller, approved_host, api):
    machine_id, uuid = "0123456789abcdef" * 2, "5f1c2a90-1111-4222-8333-444455556666"
    clones = [approved_host(start=False, machine_id=machine_id) for _ in range(2)]
    for host in clones:
        host.hardware.set_dmi(product_uuid=uuid)
        host.start_agent()
        register_node(api, host.name, host.boot_id, machineID=machine_id, systemUUID=uuid)
    for host in clones:
        wait_linked(api, host.name)
        report = api.get("FerruleReport", host.name)["status"]
        assert (report["machineID"], report["inventory"]["system"]["uuid"]) == (machine_id, uuid)


def test_neither_machine_id_nor_addresses_have_a_say(controller, approved_host, api):
    host = approved_host(start=False)
    register_node(api, host.name, host.boot_id, machineID="b" * 32)
    api.patch_status("Node", host.name, {"addresses": [{"type": "InternalIP", "address": "198.51.100.10"}]})
    host.start_agent()
    wait_linked(api, host.name)


def test_a_host_that_is_told_anothers_node_name_gets_nothing(linked, approved_host, api):
    other = approved_host(start=False)
    other.configure(nodeName=linked.name)
    other.start_agent()
    api.wait_condition(HOST, other.name, "NodeLinked", "False", "NodeTaken")
    assert "nodeRef" not in api.get(HOST, other.name)["status"]
    wait_linked(api, linked.name)


def test_a_host_outside_the_link_namespaces_gets_nothing(new_controller, approved_host, api):
    new_controller("--namespace", api.namespace, namespace=None)
    host = approved_host(start=False)
    register_node(api, host.name, host.boot_id)
    host.start_agent()
    status = api.wait_field(HOST, host.name, "status.phase", "Available")
    assert condition(status, "NodeLinked")["reason"] == "NamespaceNotLinked"
    assert PREFIX + "host" not in api.get("Node", host.name)["metadata"].get("annotations", {})


def test_the_link_survives_a_reboot_a_restart_and_loss_of_status(linked, controller, api):
    since = field(api.get(HOST, linked.name), "status.lastUpdated")
    linked.reboot()
    behind = api.wait_condition(HOST, linked.name, "NodeLinked", "True", "KubeletBehind")
    assert linked.boot_id in behind["message"]
    assert field(wait_linked(api, linked.name), "status.lastUpdated") == since

    # With the boot IDs still different, only the Node's annotation can bring the link back.
    controller.kill()
    assert "status" not in api.patch_status(HOST, linked.name, None)
    controller.start()
    wait_linked(api, linked.name)

    register_node(api, linked.name, linked.boot_id)
    api.wait_condition(HOST, linked.name, "NodeLinked", "True", "Linked")


def test_a_changed_host_name_does_not_move_the_link(linked, api):
    long_name = f"{linked.name}.example.test"
    linked.set_hostname(long_name)
    linked.reboot()
    register_node(api, long_name, linked.boot_id)
    assert long_name in api.wait_condition(HOST, linked.name, "NodeLinked", "True", "NodeNameChanged")["message"]
    wait_linked(api, linked.name)

    api.delete("Node", linked.name)
    wait_linked(api, linked.name, long_name)


def test_a_deleted_node_shows_and_provisioned_lasts_until_the_host_leaves(linked, api):
    linked.write(KUBELET_CERTIFICATE, kubelet_credential(linked.name).certificate)
    api.wait_field("FerruleReport", linked.name, "status.node.joined", True)

    api.delete("Node", linked.name)
    api.wait_condition(HOST, linked.name, "NodeLinked", "False", "NodeDeleted")
    host = api.get(HOST, linked.name)
    assert (field(host, "status.phase"), field(host, "status.initialization.provisioned")) == ("InUse", True)

    linked.path(KUBELET_CERTIFICATE).unlink()
    host = api.wait_field(HOST, linked.name, "status.initialization.provisioned", False)
    assert "nodeRef" not in host["status"]


def test_a_killed_agent_turns_connected_false_and_comes_back(linked, api):
    since = field(api.get(HOST, linked.name), "status.lastUpdated")
    linked.agent.kill()
    api.wait_condition(HOST, linked.name, "Connected", "False", "HeartbeatLost")
    host = wait_linked(api, linked.name)
    assert condition(host, "HardwareHealthy")["status"] == "Unknown"
    api.wait_condition("Node", linked.name, "FerruleHardwareHealthy", "Unknown")

    linked.restart_agent()
    host = api.wait(HOST, linked.name, lambda value: condition(value, "Ready")["status"] == "True")
    assert field(host, "status.lastUpdated") == since


def wait_for_beats(api, name, count):
    seen = set()

    def look():
        seen.add(field(api.get("Lease", f"ferrule-host-{name}"), "spec.renewTime"))
        return len(seen) > count

    wait_for(look, what=f"{count} heartbeats of {name}")


def test_a_quiet_fleet_writes_only_heartbeats_even_across_restarts(controller, approved_host, control_plane, api):
    hosts = [approved_host(start=False) for _ in range(2)]
    for host in hosts:
        host.configure(heartbeat={"intervalSeconds": 2})
        host.start_agent()
    register_node(api, hosts[0].name, hosts[0].boot_id)
    api.wait_condition("Node", hosts[0].name, "FerruleHardwareHealthy", "True")
    for host in hosts:
        api.wait_condition(HOST, host.name, "Ready", "True")
    wait_for_beats(api, hosts[1].name, 1)

    mark = control_plane.audit_mark()
    controller.restart()
    wait_for_beats(api, hosts[1].name, 4)
    ours = {controller.user, *(f"host:{host.name}" for host in hosts)}
    writes = [write for write in control_plane.writes(since=mark) if write["user"] in ours]
    assert {(write["user"], write["resource"]) for write in writes} == {
        (f"host:{host.name}", "leases") for host in hosts
    }


def test_a_restarted_api_server_causes_no_false_alarm(controller, approved_host, control_plane, api):
    host = approved_host(heartbeat=2)
    before = api.wait_field(HOST, host.name, "status.phase", "Available")

    # The outage lasts longer than a heartbeat may be missed.
    control_plane.stop_api_server()
    holds(lambda: controller.process.status is None and host.get("/v1/status")[0] == 200, seconds=6)
    control_plane.start_api_server()

    wait_output(controller.process, "all watches are live again")
    wait_for_beats(api, host.name, 4)
    after = api.get(HOST, host.name)
    assert condition(after, "Connected") == condition(before, "Connected")
    assert field(after, "status.lastUpdated") == field(before, "status.lastUpdated")

    register_node(api, host.name, host.boot_id)
    wait_linked(api, host.name)
