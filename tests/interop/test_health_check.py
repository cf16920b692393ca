"""External remediation, with upstream's MachineHealthCheck and MachineSet, and real agents."""

from harness import machines
from harness.api import GROUP_VERSION, field
from harness.machines import CLUSTER_LABEL
from harness.node import register_node
from harness.wait import wait_for
from metal import CONTROL_PLANE, JOIN, SLOW


def test_a_reboot_cures_a_dead_kubelet_and_a_dead_host_is_replaced(metal, api):
    first, *workers = metal.add_hosts(3, heartbeat=3)
    metal.add_cluster()
    metal.add_machine("cp", host=first, metadata=CONTROL_PLANE)
    metal.wait_running("cp")

    labels = {CLUSTER_LABEL: "prod", "pool": "workers"}
    machines.new_secret(api, "workers", f"#!/bin/sh\n{JOIN}\n")
    api.new("FerruleMachineTemplate", "workers", spec={"template": {"spec": {"releaseTimeoutSeconds": 0}}})
    spec = {
        "clusterName": "prod",
        "bootstrap": {"dataSecretName": "workers"},
        "infrastructureRef": machines.reference("FerruleMachineTemplate", "workers"),
        "deletion": {"nodeDrainTimeoutSeconds": 1},
    }
    scope = {"clusterName": "prod", "selector": {"matchLabels": labels}}
    api.new(
        "MachineSet",
        "workers",
        spec={**scope, "replicas": 1, "template": {"metadata": {"labels": labels}, "spec": spec}},
    )
    name = wait_for(lambda: api.list("Machine", "pool=workers")[0]["metadata"]["name"], timeout=SLOW)
    node = field(metal.wait_running(name), "status.nodeRef.name")
    host, spare = sorted(workers, key=lambda each: each.name != node)

    api.new("FerruleRemediationTemplate", "reboot", spec={"template": {}})
    template = {"apiVersion": GROUP_VERSION, "kind": "FerruleRemediationTemplate", "name": "reboot"}
    checks = {"unhealthyNodeConditions": [{"type": "Ready", "status": "False", "timeoutSeconds": 0}]}
    api.new("MachineHealthCheck", "workers", spec={**scope, "checks": checks, "remediation": {"templateRef": template}})
    api.wait_field("MachineHealthCheck", "workers", "status.currentHealthy", 1, SLOW)

    register_node(api, node, host.boot_id, ready=False)
    metal.wait_note(host, "reboot")
    host.shut_down()
    api.wait_condition("FerruleHost", host.name, "Connected", "False")
    api.wait_condition("FerruleRemediation", name, "Succeeded", "Unknown", "Rebooting")
    host.power_on()
    register_node(api, node, host.boot_id)
    api.wait_gone("FerruleRemediation", name, SLOW)
    assert not field(api.get("Machine", name), "metadata.deletionTimestamp")
    assert metal.journal(host).count("reboot") == 1

    host.power_off()
    api.wait_condition("FerruleHost", host.name, "Connected", "False")
    register_node(api, node, host.boot_id, ready=False)
    api.wait_gone("Machine", name, SLOW)
    metal.wait_phase("Provisioned", spare)
