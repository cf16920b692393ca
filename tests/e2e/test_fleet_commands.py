"""ferrulectl hosts and adopt, and hosts that are kept in Git."""

import json
import re

import pytest
import yaml

from harness.api import GROUP_VERSION, field
from harness.machines import new_cluster, new_machine, new_secret
from harness.node import register_node
from harness.paths import FERRULECTL
from harness.process import Process
from harness.simulated import SimulatedHost
from harness.sysfs import GIB
from harness.wait import wait_for

HOST = "FerruleHost"


def rows(text):
    """The table as dictionaries, cut at its heading's columns, so that a cell out of line fails the test."""
    heading, *lines = text.split("\n\n")[0].splitlines()
    starts = [match.start() for match in re.finditer(r"\S+", heading)]
    spans = list(zip(heading.split(), starts, [*starts[1:], None]))
    return [{name: line[start:end].rstrip() for name, start, end in spans} for line in lines]


def add_host(api, name, phase, labels=None, **summary):
    api.new(HOST, name, {"labels": labels or {}})
    api.patch_status(HOST, name, {"phase": phase, "summary": summary})


def test_hosts_are_listed_in_columns_with_totals(api, ferrulectl):
    assert ferrulectl("hosts").stderr == f"No hosts found in the namespace {api.namespace}.\n"
    big = {"cores": 64, "memory": "512 GiB", "memoryBytes": 512 * GIB}
    add_host(api, "n10", "Available", {"own": api.namespace}, product="Größe 1\x1b[2J\x9b", gpus=8, serial="S1", **big)
    add_host(api, "n2", "Available", product="R640", **big)
    add_host(api, "n3", "Pending")

    listing = ferrulectl("hosts").stdout
    assert [(row["NAME"], row["PHASE"], row["PRODUCT"], row["GPUS"]) for row in rows(listing)] == [
        ("n2", "Available", "R640", "0"),
        ("n3", "Pending", "-", "-"),
        ("n10", "Available", "Größe 1?[2J?", "8"),
    ]
    assert listing.endswith("\n3 hosts: 1 Pending, 2 Available; 128 cores, 1 TiB, 8 GPUs\n")

    [row] = rows(ferrulectl("-n", "default", "hosts", "-Aowide", "-l", f"own={api.namespace}").stdout)
    assert (row["NAMESPACE"], row["SERIAL"]) == (api.namespace, "S1")
    assert ferrulectl("hosts", "-o", "name").stdout.split() == ["ferrulehost/n2", "ferrulehost/n3", "ferrulehost/n10"]

    text = ferrulectl("--json", "hosts").stdout
    document = json.loads(text)
    assert text.isascii() and text == ferrulectl("hosts", "-o", "json").stdout
    assert document["items"][2]["status"]["summary"] == api.get(HOST, "n10")["status"]["summary"]
    assert (document["totals"]["memoryBytes"], document["totals"]["phases"]["Available"]) == (1024 * GIB, 2)

    for arguments, status, cause in [
        (["nope"], 1, "there is no host nope"),
        (["-l", "a b c"], 1, "unable to parse"),
        (["-o", "yaml"], 2, "wide, name or json"),
        (["n2", "-A"], 2, "neither"),
    ]:
        result = ferrulectl("hosts", *arguments, check=False)
        assert (result.returncode, result.stdout) == (status, "") and cause in result.stderr


def test_a_watch_prints_what_changes(api, kubeconfig, tmp_path, cleanup):
    add_host(api, "a-long-name", "Provisioning")
    command = [FERRULECTL, "hosts", "--watch", "--kubeconfig", kubeconfig]
    table, events = Process(command, tmp_path / "table.log"), Process([*command, "--json"], tmp_path / "events.log")
    for watcher in (table, events):
        cleanup.callback(watcher.kill)
        wait_for(watcher.output)

    api.patch(HOST, "a-long-name", {"metadata": {"labels": {"not": "shown"}}})
    api.patch_status(HOST, "a-long-name", {"phase": "Failed"})
    api.delete(HOST, "a-long-name")
    wait_for(lambda: "Deleted" in table.output() and events.output().count("\n") == 4)
    phases = [row["PHASE"] for row in rows(table.output())]
    assert phases == ["Provisioning", "Failed", "Deleted"]
    types = [json.loads(line)["type"] for line in events.output().splitlines()]
    assert types == ["ADDED", "MODIFIED", "MODIFIED", "DELETED"]


def test_one_host_is_shown_as_it_shows_itself(controller, approved_host, api, ferrulectl):
    host = approved_host()
    register_node(api, host.name, host.boot_id)
    api.wait_field(HOST, host.name, "status.phase", "Provisioned")

    page = ferrulectl("hosts", host.name).stdout
    assert re.search(rf"^Node +{host.name}$", page, re.M)
    assert host.ferrulectl("inspect").stdout in page
    document = json.loads(ferrulectl("hosts", host.name, "--json").stdout)
    assert document["report"]["inventory"] == json.loads(host.ferrulectl("inspect", "--json").stdout)
    assert all(check["name"] in page for check in document["report"]["checks"])


def test_adopted_nodes_become_machines_that_can_be_deleted_harmlessly(
    machine_controller, control_plane, api, ferrulectl, kubeconfig
):
    assert "no free host that is linked" in ferrulectl("adopt", "--cluster", "prod", check=False).stderr
    api.new(HOST, "spare")
    for name, labels in [("cp", {"node-role.kubernetes.io/control-plane": ""}), ("007", {})]:
        host = SimulatedHost(control_plane, api, name).report(joined=True, capabilities=["adopt"])
        register_node(api, name, host.boot_id, labels=labels)
        api.wait_field(HOST, name, "status.phase", "Provisioned")

    plain = ferrulectl("adopt", "--cluster", "prod")
    assert "leaving out spare" in plain.stderr and "create secret generic prod-kubeconfig" in plain.stderr
    assert "control-plane" not in plain.stdout + plain.stderr
    listed = json.loads(ferrulectl("adopt", "--cluster", "prod", "--json").stdout)["items"]
    assert listed == list(yaml.safe_load_all(plain.stdout))

    new_secret(api, "prod-kubeconfig", kubeconfig.read_text())
    result = ferrulectl("adopt", "--cluster", "prod", "--control-plane")
    assert "deletes a Machine's Node" in result.stderr and "secret" not in result.stderr
    control_plane.kubectl("apply", "-f", "-", input=result.stdout)
    for name in ("cp", "007"):
        ferrulectl("wait", f"machine/{name}", "--timeout", "60s")
    [machine] = api.list("Machine", "cluster.x-k8s.io/control-plane")
    assert field(machine, "status.nodeRef.name") == "cp"

    uid = api.get("Node", "007")["metadata"]["uid"]
    api.delete("Machine", "007")
    held = api.wait(HOST, "007", lambda value: field(value, "spec.assignment.release"))["spec"]["assignment"]
    assert held["release"]["cleanup"] == "None"
    host.report(joined=True, assignment={"id": held["id"], "state": "Released"})
    api.wait_gone("Machine", "007")
    node = api.get("Node", "007")
    assert node["metadata"]["uid"] == uid and not field(node, "spec.unschedulable")


@pytest.mark.parametrize("way", [[], ["--server-side", "--force-conflicts"]], ids=["client-side", "server-side"])
def test_applying_a_host_again_keeps_its_approval_and_assignment(
    machine_controller, control_plane, api, new_token, enrolling_host, way
):
    def apply(rack, **spec):
        metadata = {"name": host.name, "namespace": api.namespace, "labels": {"rack": rack}}
        manifest = {"apiVersion": GROUP_VERSION, "kind": HOST, "metadata": metadata, **spec}
        control_plane.kubectl("apply", *way, "-f", "-", input=json.dumps(manifest))
        return api.get(HOST, host.name)

    host = enrolling_host(new_token(), start=False)
    declared = {"expect": {"serial": json.loads(host.ferrulectl("inspect", "--json").stdout)["system"]["serial"]}}
    apply("1", spec=declared)
    host.start_agent()
    new_cluster(api, control_plane)
    new_secret(api, "data", "#!/bin/sh\n")
    api.new("FerruleMachine", "m", spec={})
    new_machine(api, "m", "data")
    before = api.wait(HOST, host.name, lambda value: "bootstrap" not in value["spec"]["assignment"])
    written = {key: before["spec"][key] for key in ("user", "assignment")}
    owners = {
        (key, entry["manager"])
        for entry in api.get(HOST, host.name)["metadata"]["managedFields"]
        for key in entry["fieldsV1"].get("f:spec", {})
    }
    assert {key for key, manager in owners if manager == "ferrule-controller"} == {"f:user", "f:assignment"}

    assert apply("1", spec=declared)["spec"] == {**declared, **written}
    changed = apply("2", spec={"ignoreChecks": ["swap"]})
    assert changed["spec"] == {"ignoreChecks": ["swap"], **written}
    assert changed["metadata"]["labels"] == {**before["metadata"]["labels"], "rack": "2"}
    assert apply("2", spec={})["spec"] == written
    # Client-side apply takes a missing spec as the order to remove all of it, which the CRD refuses.
    if way:
        assert apply("2")["spec"] == written
    else:
        with pytest.raises(AssertionError, match="an assignment can be removed only once it has release"):
            apply("2")
