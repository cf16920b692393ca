"""A host that has been taken over tries all that its credential can write."""

import json
import time

import pytest

from harness import machines
from harness.api import PREFIX, ApiError, encode, field
from harness.node import register_node
from harness.simulated import SimulatedHost
from harness.wait import holds, wait_for

LEASE = "ferrule-host-n1"
LOG = "ferrule-log-n1"
TAMPERINGS = {
    "no labels": {"labels": None},
    "no annotations": {"annotations": None},
    "no owner": {"ownerReferences": None},
    "a finalizer": {"finalizers": ["example.test/stay"]},
    "all of it": {"labels": None, "annotations": None, "ownerReferences": None, "finalizers": ["example.test/stay"]},
    "bulk": {"labels": {f"example.test/{number}": "x" for number in range(5000)}, "annotations": {"a": "x" * 200_000}},
}
tamperings = pytest.mark.parametrize("metadata", TAMPERINGS.values(), ids=TAMPERINGS.keys())


def may(action, *arguments):
    try:
        action(*arguments)
    except ApiError as error:
        if error.code == 403:
            return False
        assert error.code == 404
    return True


def is_as_made(value):
    metadata = value["metadata"]
    counts = [len(metadata.get(key, [])) for key in ("labels", "annotations", "ownerReferences", "finalizers")]
    return counts == [1, 1, 1, 0]


@pytest.fixture
def claimed(provider, api):
    host = provider.add_host("n1")
    machines.new_secret(api, "data", "#!/bin/sh")
    provider.add_machine("m1")
    wait_for(lambda: may(host.api.get, "Secret", "data"))
    return host


@tamperings
def test_its_lease_prolongs_no_right(provider, claimed, api, metadata):
    claimed.api.patch("Lease", LEASE, {"metadata": metadata})
    provider.say(claimed, "Succeeded")
    wait_for(lambda: not may(claimed.api.get, "Secret", "data"))
    api.wait("Lease", LEASE, is_as_made)
    api.wait_condition("FerruleHost", "n1", "Approved", "True")


@tamperings
@pytest.mark.parametrize("change", ["another user", "deleted"])
def test_nothing_it_writes_keeps_its_successor_out(provider, claimed, api, control_plane, controller, metadata, change):
    provider.say(claimed, "Failed", False)
    wait_for(lambda: api.find("Secret", LOG) and may(claimed.api.patch, "Secret", LOG, {}))
    controller.stop()
    claimed.api.patch("Lease", LEASE, {"metadata": metadata})
    claimed.api.patch("Secret", LOG, {"metadata": metadata, "data": {"bootstrap": encode("forged")}})
    if change == "deleted":
        controller.start()
        api.wait("Lease", LEASE, is_as_made)
        claimed.api.patch("Lease", LEASE, {"metadata": {"finalizers": ["example.test/stay"]}})
        api.delete("FerruleHost", "n1")
        api.wait_gone("Lease", LEASE)
        api.new("FerruleHost", "n1", spec={"user": "successor"})
    else:
        api.patch("FerruleHost", "n1", {"spec": {"user": "successor"}})
        controller.start()

    api.wait("RoleBinding", LEASE, lambda seen: seen["subjects"][0]["name"] == "successor")
    assert is_as_made(api.get("Lease", LEASE))
    assert not field(api.find("Secret", LOG), "data")
    wait_for(lambda: not may(claimed.api.get, "Lease", LEASE))


def test_it_writes_its_log_only_after_a_failure_and_no_other_secret(provider, claimed, api):
    assert not may(claimed.api.patch, "Secret", LOG, {})
    provider.say(claimed, "Failed", False)
    wait_for(lambda: api.find("Secret", LOG) and may(claimed.api.patch, "Secret", LOG, {}))
    assert not may(claimed.api.patch, "Secret", "data", {})
    claimed.api.patch("Secret", LOG, {"metadata": {"labels": {machines.CLUSTER_LABEL: "prod"}}})
    api.wait("Secret", LOG, is_as_made)

    provider.delete_machine("m1")
    api.wait("FerruleHost", "n1", lambda seen: seen["spec"]["assignment"]["release"])
    provider.say(claimed, "Released", False)
    wait_for(lambda: not may(claimed.api.patch, "Secret", LOG, {}))
    assert api.find("Secret", LOG)


def test_anothers_secret_with_the_name_of_its_log_stays_closed(provider, claimed, api):
    foreign = api.new("Secret", LOG, data={"password": encode("theirs")})
    provider.say(claimed, "Failed", False)
    api.wait_field("FerruleHost", "n1", "status.phase", "Failed")
    wait_for(lambda: not may(claimed.api.get, "Secret", "data"))
    holds(lambda: not may(claimed.api.patch, "Secret", LOG, {}), seconds=0.5)
    assert api.get("Secret", LOG) == foreign


def test_its_report_takes_no_metadata_and_a_huge_heartbeat_blocks_nothing(provider, claimed, api):
    claimed.api.patch("FerruleReport", "n1", {"metadata": TAMPERINGS["all of it"]}, "status")
    assert is_as_made(api.get("FerruleReport", "n1"))
    for holder in ("a", "b", "a"):
        claimed.beat(holder * 1_000_000)
    assert len(api.wait_condition("FerruleHost", "n1", "Connected", "False", "DuplicateIdentity")["message"]) < 2000


def test_it_is_told_nothing_of_anothers_node(provider, api, control_plane):
    register_node(api, "victim", "foreign-boot", spec={"providerID": "foreign://id"})
    free = SimulatedHost(control_plane, api, "free", maintenance=True).report("victim")
    assigned = provider.add_host("n1").report("victim")
    provider.add_machine("m1")
    api.wait_condition("FerruleHost", "free", "NodeLinked", "False", "BootIDMismatch")
    api.wait_condition("FerruleHost", "n1", "Bootstrapped", "False", "NodeNameInUse")
    for host in (free, assigned):
        assert "foreign" not in json.dumps(host.api.get("FerruleHost", host.name))


def test_a_boot_id_that_it_knows_gets_it_no_node_that_is_older_than_its_claim(provider, api):
    victim = register_node(api, "victim", "known-boot")
    host = provider.add_host("n1")
    wait_for(lambda: time.strftime("%FT%TZ", time.gmtime()) > victim["metadata"]["creationTimestamp"])
    provider.add_machine("m1")
    assignment = wait_for(lambda: provider.assignment(host))
    host.boot_id = "known-boot"
    host.report("victim", joined=True, assignment={"id": assignment["id"], "state": "Succeeded"})
    api.wait_condition("FerruleHost", "n1", "NodeLinked", "False", "NodeOlderThanAssignment")
    assert "annotations" not in api.get("Node", "victim")["metadata"]

    provider.delete_machine("m1")
    api.wait("FerruleHost", "n1", lambda seen: seen["spec"]["assignment"]["release"])
    host.report("victim", assignment={"id": assignment["id"], "state": "Released"})
    api.wait_gone("FerruleMachine", "m1")
    node = api.get("Node", "victim")
    assert PREFIX + "assignment" not in node["metadata"].get("annotations", {})
    assert "providerID" not in node["spec"]
