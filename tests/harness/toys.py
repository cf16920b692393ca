"""A toy infrastructure and bootstrap provider, played by the test, for driving any Machine controller."""

from __future__ import annotations

import contextlib
import itertools
import json
import secrets
import time
from typing import Any, Callable

import yaml

from harness.api import GROUP, Api, NotFound, Object, condition, field
from harness.control_plane import ControlPlane
from harness.machines import reference
from harness.node import register_node
from harness.wait import holds

CAPI = "cluster.x-k8s.io/"
BOOTSTRAP = "bootstrap.cluster.x-k8s.io"
CONTRACT = {CAPI + "v1beta2": "v1"}
PROVISIONED = {"initialization": {"provisioned": True}}
HOLD = "example.test/hold"


def crd(kind: str, group: str = GROUP, labels: dict[str, str] = CONTRACT) -> Object:
    """It takes any fields, and status is an ordinary one."""
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "labels": labels},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def install(plane: ControlPlane) -> None:
    crds = [crd("ToyMachine"), crd("ToyCluster"), crd("ToyConfig", BOOTSTRAP), crd("UnlabelledMachine", labels={})]
    manifest = plane.folder / "toys.json"
    manifest.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": crds}))
    plane.install(manifest)


class Site:
    """One Cluster, whose workload cluster is the same API server. Its objects' names start with its own.

    With `upstream`, a Machine that is slow to follow is touched: Cluster API polls for some things and misses others.
    The built-in controller never gets that help.
    """

    def __init__(self, plane: ControlPlane, api: Api, *, upstream: bool = False) -> None:
        self.plane = plane
        self.api = api
        self.upstream = upstream
        self.name = f"c{secrets.token_hex(3)}"
        self.secret = f"{self.name}-data"
        api.new("Secret", self.secret, stringData={"value": "#!/bin/sh\n"})

    def add_kubeconfig(self, *, labelled: bool = True, server: str | None = None) -> None:
        labels = {CAPI + "cluster-name": self.name} if labelled else {}
        value = yaml.safe_dump(self.plane.admin_config(server=server))
        self.api.new("Secret", f"{self.name}-kubeconfig", {"labels": labels}, stringData={"value": value})

    def add_cluster(self, *, provisioned: bool = True) -> None:
        spec = {"controlPlaneEndpoint": {"host": "api.example.test", "port": 6443}}
        self.api.new("ToyCluster", self.name, spec=spec, status=PROVISIONED if provisioned else {})
        self.api.new("Cluster", self.name, spec={"infrastructureRef": reference("ToyCluster", self.name)})

    def open(self, *, control_plane: bool = True, server: str | None = None) -> Site:
        """Makes the Cluster ready for workers, by default with one control-plane Machine."""
        self.add_kubeconfig(server=server)
        self.add_cluster()
        self.api.wait_field("Cluster", self.name, "status.phase", "Provisioned")
        if control_plane:
            self.control_plane = self.toy("cp").run(labels={CAPI + "control-plane": ""})
            self.api.wait_condition("Cluster", self.name, "ControlPlaneInitialized", "True")
        return self

    def toy(self, name: str) -> Toy:
        return Toy(self, f"{self.name}-{name}")


class Toy:
    """A Machine, with its ToyMachine, ToyConfig and Node, all of one name. Nothing exists until it is added."""

    def __init__(self, site: Site, name: str) -> None:
        self.site = site
        self.api = site.api
        self.name = name
        self.provider_id = f"toy://{name}"
        self._wanted: Object = {"phase": None, "initialized": [], "provider_id": None, "node": None, "ready": None}
        self._last: Object = {}
        self._numbers = itertools.count(1000)

    def manifest(self, *, config: bool = False, spec: Object | None = None, **metadata: Any) -> Object:
        by_config: Object = {"configRef": reference("ToyConfig", self.name, BOOTSTRAP)}
        basis = {
            "clusterName": self.site.name,
            "bootstrap": by_config if config else {"dataSecretName": self.site.secret},
            "infrastructureRef": reference("ToyMachine", self.name),
        }
        return {"kind": "Machine", "metadata": {"name": self.name, **metadata}, "spec": {**basis, **(spec or {})}}

    def add_machine(self, **options: Any) -> None:
        self.api.create(self.manifest(**options))

    def add_infrastructure(self, *, provisioned: bool = True, **metadata: Any) -> None:
        fields: Object = {"spec": {"providerID": self.provider_id}, "status": PROVISIONED} if provisioned else {}
        self.api.new("ToyMachine", self.name, metadata, **fields)

    def provision(self, **status: Any) -> None:
        self.patch("ToyMachine", spec={"providerID": self.provider_id}, status={**PROVISIONED, **status})

    def finish_config(self) -> None:
        status = {"initialization": {"dataSecretCreated": True}, "dataSecretName": self.site.secret}
        self.patch("ToyConfig", status=status)

    def add_node(self, suffix: str = "", **spec: Any) -> str:
        register_node(self.api, self.name + suffix, "boot-1", spec={"providerID": self.provider_id, **spec})
        return self.name + suffix

    def run(self, **options: Any) -> Toy:
        """Takes the short way to Running."""
        self.add_infrastructure()
        self.add_node()
        self.add_machine(**options)
        self.wait(lambda machine: field(machine, "status.phase") == "Running")
        return self

    def get(self, kind: str = "Machine") -> Object:
        return self.api.get(kind, self.name)

    def patch(self, kind: str = "Machine", **fields: Any) -> Object:
        return self.api.patch(kind, self.name, fields)

    def annotate(self, key: str, value: str | None) -> None:
        self.patch(metadata={"annotations": {key: value}})

    def delete(self, kind: str = "Machine") -> None:
        self.api.delete(kind, self.name)

    def wait_gone(self, kind: str = "Machine") -> None:
        self.api.wait_gone(kind, self.name)

    def wait_condition(self, condition_type: str, status: str, reason: str, *words: str) -> str:
        """Waits until the message has all the words too, and returns it."""
        __tracebackhide__ = True

        def matches(machine: Object) -> bool:
            found = condition(machine, condition_type)
            return (found["status"], found["reason"]) == (status, reason) and all(w in found["message"] for w in words)

        return str(condition(self.wait(matches), condition_type)["message"])

    def wait(self, accept: Callable[[Object], object]) -> Object:
        __tracebackhide__ = True
        touched = time.monotonic()

        def check(machine: Object) -> object:
            nonlocal touched
            if self.site.upstream and time.monotonic() - touched > 1:
                touched = time.monotonic()
                with contextlib.suppress(NotFound):
                    self.annotate("example.test/touched", str(touched))
            return accept(machine)

        return self.api.wait("Machine", self.name, check)

    def _wait_for_a_fresh_look(self) -> None:
        """Where nothing is expected to change, this shows that the controller has looked, and not just been slow."""
        if not self.api.find("Cluster", self.site.name):
            holds(self.get, lambda machine: not field(machine, "status.phase"), seconds=1)
            return
        edited = self.patch(spec={"deletion": {"nodeVolumeDetachTimeoutSeconds": next(self._numbers)}})

        def has_looked(machine: Object) -> bool:
            paused = condition(machine, "Paused")
            witness = paused if paused["status"] == "True" else condition(machine, "Ready")
            return bool(witness["observedGeneration"] >= edited["metadata"]["generation"])

        self.wait(has_looked)

    def expect(self, *conditions: str, upstream: Object | None = None, **changes: Any) -> Object:
        """One step of a scenario. `changes` are to phase, initialized, provider_id, node and ready; the rest of them
        must be as after the step before. `conditions` read "Type=Status" or "Type=Status/Reason". `upstream` is where
        Cluster API deliberately differs, for this step alone.
        """
        __tracebackhide__ = True
        self._wanted.update(changes)
        wanted = {**self._wanted, **(upstream if upstream and self.site.upstream else {})}
        if wanted == _outline(self._last):
            self._wait_for_a_fresh_look()

        def matches(machine: Object) -> bool:
            return _outline(machine) == wanted and set(conditions) <= _condition_texts(machine)

        machine = self.wait(matches)
        if field(self._last, "status.phase") != wanted["phase"]:
            assert machine["status"]["lastUpdated"] >= (field(self._last, "status.lastUpdated") or "")
        elif not self.site.upstream:  # which stamps the time again while its cache lacks its own change of phase
            assert field(machine, "status.lastUpdated") == field(self._last, "status.lastUpdated")
        self._last = machine
        return machine

    def expect_provisioned(self, *conditions: str, **changes: Any) -> Object:
        __tracebackhide__ = True
        initialized = sorted({*self._wanted["initialized"], "infrastructureProvisioned"})
        usual = {"phase": "Provisioned", "initialized": initialized, "provider_id": self.provider_id}
        return self.expect(*conditions, **{**usual, "ready": "Unknown", **changes})

    def expect_running(self, *conditions: str, **changes: Any) -> Object:
        __tracebackhide__ = True
        return self.expect_provisioned(
            *conditions, **{"phase": "Running", "node": self.name, "ready": "True", **changes}
        )

    def wait_node(self, accept: Callable[[Object], object], suffix: str = "") -> Object:
        __tracebackhide__ = True
        return self.api.wait("Node", self.name + suffix, accept)


def _outline(machine: Object) -> Object:
    return {
        "phase": field(machine, "status.phase"),
        "initialized": sorted(step for step, done in (field(machine, "status.initialization") or {}).items() if done),
        "provider_id": field(machine, "spec.providerID"),
        "node": field(machine, "status.nodeRef.name"),
        "ready": condition(machine, "Ready").get("status"),
    }


def _condition_texts(machine: Object) -> set[str]:
    return {
        f"{each['type']}={each['status']}{ending}"
        for each in field(machine, "status.conditions") or []
        for ending in ("", f"/{each['reason']}")
    }
