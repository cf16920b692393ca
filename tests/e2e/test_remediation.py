"""FerruleRemediations against a real API server. The tests play the health check, the Machine's owner and the agent."""

import uuid

import pytest

from harness.api import PREFIX, condition, field
from harness.machines import owned_by
from harness.node import register_node
from harness.provider_site import ProviderSite
from harness.wait import wait_for

KIND = "FerruleRemediation"
CAPABILITIES = ["bootstrap", "adopt", "reboot"]


class Patient:
    """The provisioned Machine m1 on the host n01, which its health check has found unhealthy."""

    def __init__(self, site):
        self.api = api = site.api
        self.host = site.add_host("n01")
        site.provision(self.host, "m1")
        self.host.report(joined=True, capabilities=CAPABILITIES)
        owner = {**owned_by(api.new("ConfigMap", "set"))[0], "controller": True}
        api.patch("Machine", "m1", {"metadata": {"ownerReferences": [owner]}})
        register_node(api, "n01", self.host.boot_id, ready=False)
        self.set_health("False")

    def set_health(self, status):
        health = {"type": "HealthCheckSucceeded", "status": status, "reason": "Checked", "message": ""}
        self.api.patch_status(
            "Machine", "m1", {"conditions": [{**health, "lastTransitionTime": "2026-01-01T00:00:00Z"}]}
        )

    def remediate(self, annotations=None, **spec):
        metadata = {"ownerReferences": owned_by(self.api.get("Machine", "m1")), "annotations": annotations or {}}
        self.api.new(KIND, "m1", metadata, spec=spec)

    def wait_reason(self, reason, status="Unknown"):
        return self.api.wait_condition(KIND, "m1", "Succeeded", status, reason)["message"]

    def wait_try(self, number):
        return self.api.wait_field(KIND, "m1", "status.tries", number)["status"]["operationName"]

    def reboot_when_ordered(self):
        """Returns the ID of the work."""

        def answer():
            (order,) = field(self.api.get("FerruleHost", "n01"), "status.work") or [{}]
            self.host.report(joined=True, work=[{"id": order["id"], "state": "Waiting", "reason": "Held"}])
            return None if order.get("hold") else order["id"]

        work = wait_for(answer, what="an order to reboot")
        self.host.boot_id = str(uuid.uuid4())
        self.host.report(joined=True, work=[{"id": work, "state": "Succeeded", "reason": "Succeeded"}])
        register_node(self.api, "n01", self.host.boot_id)
        return work

    def owner_request(self):
        return condition(self.api.get("Machine", "m1"), "OwnerRemediated")


@pytest.fixture
def patient(machine_crds, control_plane, api, controller):
    return Patient(ProviderSite(control_plane, api))


def test_each_try_is_an_operation_of_its_own_and_then_the_owner_is_asked(patient, api, controller):
    patient.remediate(retryLimit=2, timeoutSeconds=12)
    first = patient.wait_try(1)
    operation = api.get("FerruleOperation", first)
    assert {"hostNames": ["n01"], "reboot": {}, "drain": False, "timeoutSeconds": 12}.items() <= operation[
        "spec"
    ].items()
    assert operation["metadata"]["ownerReferences"][0]["uid"] == api.get(KIND, "m1")["metadata"]["uid"]
    patient.reboot_when_ordered()
    patient.wait_reason("AwaitingHealthCheck")

    controller.kill()
    api.patch_status(KIND, "m1", None)
    controller.start()
    second = patient.wait_try(2)
    assert not patient.owner_request()
    assert "after 2 reboots of host n01" in patient.wait_reason("Replacing", "False")
    assert patient.owner_request()["status"] == "False"
    assert {each["metadata"]["name"] for each in api.list("FerruleOperation")} == {first, second}
    assert api.get(KIND, "m1")["metadata"]["annotations"][f"{PREFIX}remediation-id"][:12] in second
    assert "out-of-service" not in str(field(api.get("Node", "n01"), "spec.taints"))
    wait_for(lambda: api.list("Event", fields="involvedObject.kind=Machine,reason=Replacing"))


def test_a_dead_host_is_replaced_but_not_in_maintenance_or_a_pause(patient, api):
    patient.host.beat(seconds=1)
    api.wait_condition("FerruleHost", "n01", "Connected", "False")
    api.patch("Cluster", "prod", {"spec": {"paused": True}})
    api.patch("FerruleHost", "n01", {"spec": {"maintenance": True}})
    patient.remediate(timeoutSeconds=1)
    patient.wait_reason("Paused")
    api.patch("Cluster", "prod", {"spec": {"paused": False}})
    patient.wait_reason("InMaintenance")
    assert not patient.owner_request()

    api.patch("FerruleHost", "n01", {"spec": {"maintenance": False}})
    assert "not connected" in patient.wait_reason("Replacing", "False")
    assert patient.owner_request()["reason"] == "WaitingForRemediation"
    assert api.list("FerruleOperation") == []

    api.patch("FerruleHost", "n01", {"spec": {"maintenance": True}})
    patient.wait_reason("InMaintenance")
    assert not patient.owner_request()
    assert condition(api.get("Machine", "m1"), "HealthCheckSucceeded")["reason"] == "Checked"


def test_a_remediation_that_the_health_check_leaves_behind_goes(patient, api):
    patient.set_health("True")
    patient.remediate(timeoutSeconds=1)
    api.wait_gone(KIND, "m1")
    assert api.list("FerruleOperation") == [] and not patient.owner_request()
