"""Clusters and Machines on Ferrule hosts, for tests with upstream Cluster API and without."""

from __future__ import annotations

from typing import Any

import yaml

from harness.api import GROUP, PREFIX, Api, Object, encode
from harness.control_plane import ControlPlane

CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name"
ENDPOINT = {"host": "192.0.2.100", "port": 6443}


def reference(kind: str, name: str, group: str = GROUP) -> Object:
    return {"apiGroup": group, "kind": kind, "name": name}


def owned_by(owner: Object) -> list[Object]:
    identity = {key: owner["metadata"][key] for key in ("name", "uid")}
    return [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], **identity}]


def new_secret(api: Api, name: str, value: str, cluster: str = "prod") -> None:
    api.new("Secret", name, {"labels": {CLUSTER_LABEL: cluster}}, data={"value": encode(value)})


def new_cluster(api: Api, workload: ControlPlane, name: str = "prod", server: str | None = None, **spec: Any) -> Object:
    """A Cluster, its FerruleCluster with `spec`, and the Secret that leads to `workload`. Returns the Cluster."""
    new_secret(api, f"{name}-kubeconfig", yaml.safe_dump(workload.admin_config(server=server)), name)
    api.new("FerruleCluster", name, spec={"controlPlaneEndpoint": ENDPOINT, **spec})
    return api.new("Cluster", name, spec={"infrastructureRef": reference("FerruleCluster", name)})


def new_machine(
    api: Api, name: str, secret: str, metadata: Object | None = None, cluster: str = "prod", **spec: Any
) -> Object:
    """A Machine with `spec`, whose FerruleMachine has the same name."""
    basics = {"bootstrap": {"dataSecretName": secret}, "infrastructureRef": reference("FerruleMachine", name)}
    return api.new("Machine", name, metadata, spec={"clusterName": cluster, **basics, **spec})


def recorded(ferrule_machine: Object) -> str | None:
    """HOST/ID."""
    record: str | None = ferrule_machine["metadata"].get("annotations", {}).get(f"{PREFIX}assignment")
    return record


def say_deleting(api: Api, name: str, reason: str) -> None:
    deleting = {"type": "Deleting", "status": "True", "reason": reason, "message": ""}
    api.patch_status("Machine", name, {"conditions": [{**deleting, "lastTransitionTime": "2026-01-01T00:00:00Z"}]})


def delete_drained(api: Api, name: str) -> None:
    """Deletes a Machine and its FerruleMachine as Cluster API does it, from the end of the drain on."""
    api.delete("Machine", name)
    api.delete("FerruleMachine", name)
    say_deleting(api, name, "WaitingForInfrastructureDeletion")
