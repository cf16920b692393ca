"""Clusters, machines and hosts for the provider, with the test playing Cluster API."""

from __future__ import annotations

from typing import Any

import pytest

from harness import machines
from harness.api import Api, Object, field
from harness.control_plane import ControlPlane
from harness.controller import Controller
from harness.host import Host
from harness.machines import CLUSTER_LABEL, owned_by
from harness.node import register_node
from harness.simulated import SimulatedHost
from harness.sysfs import GIB
from harness.wait import wait_for

ZONE = "topology.kubernetes.io/zone"
BLANK_DISK = {"name": "sdb", "path": "/dev/disk/by-id/wwn-1", "sizeBytes": 960 * GIB, "contents": "blank"}


class ProviderSite:
    """Provisioned Clusters, whose Nodes are in the management cluster itself. Bootstrap data is the Secret "data"."""

    def __init__(self, plane: ControlPlane, api: Api) -> None:
        self.plane, self.api = plane, api
        self.add_cluster("prod", networks=[{"name": "cluster", "cidr": "192.0.2.0/24"}], failureDomainLabel=ZONE)

    def add_cluster(self, name: str, **options: Any) -> None:
        cluster = machines.new_cluster(self.api, self.plane, name, **options)
        self.api.patch("FerruleCluster", name, {"metadata": {"ownerReferences": owned_by(cluster)}})
        self.api.patch_status("Cluster", name, {"initialization": {"infrastructureProvisioned": True}})

    def add_host(
        self,
        name: str,
        memory: int = 32 * GIB,
        labels: Object | None = None,
        parts: Object | None = None,
        **report: Any,
    ) -> SimulatedHost:
        """`parts` is laid over its inventory."""
        host = SimulatedHost(self.plane, self.api, name)
        if labels:
            self.api.patch("FerruleHost", name, {"metadata": {"labels": labels}})
        inventory = {
            "os": {"hostname": name},
            "cpu": {"architecture": "amd64", "cores": 8, "threads": 16},
            "memory": {"totalBytes": memory},
            "disks": [BLANK_DISK],
            **(parts or {}),
        }
        addresses = [
            {"address": "192.0.2.100", "prefixLength": 32, "interface": "ens1"},
            {"address": "192.0.2.10", "prefixLength": 24, "interface": "ens1"},
        ]
        host.report(inventory=inventory, addresses=addresses, capabilities=["bootstrap", "adopt"], **report)
        self.api.wait("FerruleHost", name, lambda seen: seen["status"]["phase"] in ("Available", "InUse"))
        return host

    def add_machine(self, name: str, labels: Object | None = None, machine: Object | None = None, **spec: Any) -> None:
        metadata = {"finalizers": ["machine.cluster.x-k8s.io"], "labels": labels or {}}
        owner = machines.new_machine(self.api, name, "data", metadata, **(machine or {}))
        labels = {CLUSTER_LABEL: owner["spec"]["clusterName"], **(labels or {})}
        self.api.new("FerruleMachine", name, {"labels": labels, "ownerReferences": owned_by(owner)}, spec=spec)

    def delete_machine(self, name: str) -> None:
        machines.delete_drained(self.api, name)

    def assignment(self, host: SimulatedHost | Host) -> Any:
        return field(self.api.get("FerruleHost", host.name), "spec.assignment")

    def say(self, host: SimulatedHost, state: str, joined: bool = True, **details: Any) -> None:
        assignment = wait_for(lambda: self.assignment(host), what=f"the claim of {host.name}")
        host.report(joined=joined, assignment={"id": assignment["id"], "state": state, **details})

    def provision(self, host: SimulatedHost, name: str, **spec: Any) -> Object:
        self.add_machine(name, **spec)
        self.say(host, "Succeeded")
        register_node(self.api, host.name, host.boot_id)
        return self.api.wait_field("FerruleMachine", name, "status.initialization.provisioned", True)

    def ready(self, name: str, status: str, reason: str) -> str:
        message: str = self.api.wait_condition("FerruleMachine", name, "Ready", status, reason)["message"]
        return message


@pytest.fixture
def provider(machine_crds: None, control_plane: ControlPlane, api: Api, controller: Controller) -> ProviderSite:
    return ProviderSite(control_plane, api)
