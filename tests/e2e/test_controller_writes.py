"""What becomes of the controller's other writes when the API server refuses one."""

import contextlib
import secrets

import pytest

from harness.api import GROUP, PREFIX, ApiError, condition, field
from harness.controller import Controller
from harness.node import register_node
from harness.simulated import SimulatedHost
from harness.wait import wait_for, wait_output

HOST = "FerruleHost"
ASSIGNMENT = {"id": "a1", "machine": "m", "cluster": "prod", "providerID": "ferrule://x/y"}
BOOTSTRAP = {"secretName": "data", "timeoutSeconds": 600}


def dry_run(api, kind, name, patch, subresource=""):
    return lambda: api.patch(kind, name, patch, subresource, dryRun="All")


def refusal(write):
    try:
        write()
    except ApiError as error:
        return error.message
    return ""


@pytest.fixture
def host(controller, control_plane, api):
    return SimulatedHost(control_plane, api, f"s-{secrets.token_hex(3)}")


@contextlib.contextmanager
def refusing_updates(api, group, kind, target):
    """An admission policy refuses the updates of one object that the controller makes, and all dry runs."""
    name = f"refuse-{api.namespace}"
    rule = {"apiGroups": [group], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": [f"{kind.lower()}s"]}
    allowed = f"!request.dryRun && request.userInfo.username != '{Controller.user}'"
    constraints = {"resourceRules": [{**rule, "resourceNames": [target]}]}
    policy = {"matchConstraints": constraints, "validations": [{"expression": allowed}]}
    probe = dry_run(api, kind, target, {"metadata": {"labels": {"probe": "yes"}}})
    api.new("ValidatingAdmissionPolicy", name, spec=policy)
    api.new("ValidatingAdmissionPolicyBinding", name, spec={"policyName": name, "validationActions": ["Deny"]})
    try:
        wait_for(lambda: name in refusal(probe), what="the policy to apply")
        yield
    finally:
        api.delete("ValidatingAdmissionPolicyBinding", name)
        api.delete("ValidatingAdmissionPolicy", name)
        wait_for(lambda: not refusal(probe), what="the policy to go")


@contextlib.contextmanager
def crd_without(api, plural, status_field, probe):
    """The CRD lacks a field of `status`, which `probe` writes."""
    crd = ("CustomResourceDefinition", f"{plural}.{GROUP}")
    pointer = f"/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/{status_field}"
    schema = api.get(*crd)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    api.patch(*crd, [{"op": "remove", "path": pointer}])
    try:
        wait_for(lambda: "unknown field" in refusal(probe), what="the older CRD to be served")
        yield
    finally:
        value = schema["properties"]["status"]["properties"][status_field]
        api.patch(*crd, [{"op": "add", "path": pointer, "value": value}])
        wait_for(lambda: not refusal(probe), what="the present CRD to be served")


def test_a_refused_role_holds_back_neither_the_link_nor_the_labels(host, api):
    role = f"ferrule-host-{host.name}"
    rules = api.get("Role", role)["rules"]
    host.report()
    api.wait_field(HOST, host.name, "status.phase", "Available")
    with refusing_updates(api, "rbac.authorization.k8s.io", "Role", role):
        api.patch("Role", role, {"rules": [*rules, {"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]})
        api.wait_condition(HOST, host.name, "Approved", "False", "AccessNotGranted")
        register_node(api, host.name, host.boot_id)
        host.report(inventory={"cpu": {"architecture": "arm64"}})
        api.wait_field(HOST, host.name, "status.nodeRef.name", host.name)
        assert api.get("Node", host.name)["metadata"]["annotations"][PREFIX + "host"] == f"{api.namespace}/{host.name}"
        api.wait(HOST, host.name, lambda value: value["metadata"]["labels"][PREFIX + "architecture"] == "arm64")
    api.wait_field("Role", role, "rules", rules)
    api.wait_condition(HOST, host.name, "Approved", "True")


def test_a_link_that_is_refused_is_never_announced(host, api):
    register_node(api, host.name, host.boot_id)
    with refusing_updates(api, "", "Node", host.name):
        changes = api.watch(HOST, host.name)
        next(changes)
        host.report(inventory={"cpu": {"architecture": "arm64"}})
        api.wait_condition(HOST, host.name, "NodeLinked", "False", "NodeNotWritable")
        for change in changes:
            linked = condition(change, "NodeLinked")
            assert linked.get("status") != "True"
            if linked.get("reason") == "NodeNotWritable":
                break
        api.wait(HOST, host.name, lambda value: value["metadata"]["labels"][PREFIX + "architecture"] == "arm64")
    api.wait_field(HOST, host.name, "status.nodeRef.name", host.name)


def test_with_an_older_crd_the_log_says_what_to_do_and_no_result_is_lost(host, controller, api):
    probe = dry_run(api, HOST, host.name, {"status": {"assignmentID": "probe"}}, "status")
    with crd_without(api, "ferrulehosts", "assignmentID", probe):
        host.report(assignment={"id": "a1", "state": "Failed", "reason": "CommandFailed"})
        api.wait_condition(HOST, host.name, "Connected", "True")
        api.patch(HOST, host.name, {"spec": {"assignment": {**ASSIGNMENT, "bootstrap": BOOTSTRAP}}})
        wait_output(controller.process, '(unknown field "status.assignmentID"): apply the CRDs')
        assert field(api.get(HOST, host.name), "spec.assignment.bootstrap") == BOOTSTRAP

    status = api.wait(HOST, host.name, lambda value: "bootstrap" not in value["spec"]["assignment"])["status"]
    assert (status["assignmentID"], status["phase"], status["lastFailure"]["count"]) == ("a1", "Failed", 1)
    assert controller.process.output().count("apply the CRDs") == 1

    api.patch(HOST, host.name, {"spec": {"assignment": {"release": {"cleanup": "GiveUp"}}}})
    api.wait(HOST, host.name, lambda value: "assignmentID" not in value["status"])


def test_an_agent_keeps_reporting_to_an_older_crd(controller, approved_host, api):
    api.new("FerruleReport", "probe")
    probe = dry_run(api, "FerruleReport", "probe", {"status": {"ready": True, "agentVersion": "1"}}, "status")
    with crd_without(api, "ferrulereports", "agentVersion", probe):
        agent = approved_host()
        assert (
            "agentVersion" not in api.wait_field("FerruleReport", agent.name, "status.bootID", agent.boot_id)["status"]
        )
