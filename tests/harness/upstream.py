"""Upstream Cluster API's core and kubeadm bootstrap controllers, outside a pod.

They run under upstream's own RBAC and behind its real admission webhooks. Their webhook servers cannot be bound
to one address, so they are only started in the private network.
"""

from __future__ import annotations

import functools
import json
import os
import secrets
import subprocess
from pathlib import Path
from typing import Any

import requests
import yaml

from harness.api import Object, encode
from harness.control_plane import GO_ENVIRONMENT, ControlPlane, flags, write_kubeconfig
from harness.isolation import free_port, in_private_network
from harness.process import Argument, Process, run
from harness.wait import wait_for

# Program, its kustomization, and the prefix of the names in it.
_PROVIDERS = {
    "manager": ("config/default", "capi"),
    "kubeadm-bootstrap-manager": ("bootstrap/kubeadm/config/default", "capi-kubeadm-bootstrap"),
}
_RBAC_KINDS = {"ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"}
_INSTALLED_KINDS = {"Namespace", "CustomResourceDefinition", *_RBAC_KINDS}

# Leader election learns its namespace from a pod's file alone. This provides it, on a /run of the process's own.
_AS_IN_A_POD = """folder=/var/run/secrets/kubernetes.io/serviceaccount
mount -t tmpfs none /run && mkdir -p $folder && printf %s "$0" >$folder/namespace && exec "$@"
"""

CORE_USER = "system:serviceaccount:capi-system:capi-manager"
OFFLINE = {"CLUSTERCTL_DISABLE_VERSIONCHECK": "true", "GOPROXY": "off"}


def folder() -> Path:
    """Upstream's binaries and manifests."""
    assert "FERRULE_CAPI_DIR" in os.environ, "upstream Cluster API is not at hand: run this through ./dev"
    return Path(os.environ["FERRULE_CAPI_DIR"])


@functools.cache
def _rendered(program: str) -> str:
    text = run("kubectl", "kustomize", folder() / _PROVIDERS[program][0]).stdout
    return json.dumps(list(yaml.load_all(text, yaml.CSafeLoader)))


def install(plane: ControlPlane) -> None:
    """What `clusterctl init` would install, less the Deployments, the webhooks and cert-manager."""
    objects = [each for program in _PROVIDERS for each in json.loads(_rendered(program))]
    objects = [each for each in objects if each["kind"] in _INSTALLED_KINDS]
    for each in objects:
        if each["kind"] == "CustomResourceDefinition":
            # Conversion needs a running controller, and only the stored version is used here.
            del each["spec"]["conversion"]
            each["spec"]["versions"] = [version for version in each["spec"]["versions"] if version["storage"]]
    manifest = plane.folder / "cluster-api.json"
    manifest.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    plane.install(manifest, folder() / "cmd/clusterctl/config/crd/bases/clusterctl.cluster.x-k8s.io_providers.yaml")
    plane.kubectl("label", "crd", "--overwrite", "-l", "cluster.x-k8s.io/provider", "clusterctl.cluster.x-k8s.io=")


def clusterctl(home: Path, *arguments: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
    """Keeps its settings in `home`. `options` are those of `run`."""
    __tracebackhide__ = True
    settings = {"HOME": str(home), "XDG_CONFIG_HOME": str(home), **OFFLINE}
    return run(folder() / "bin/clusterctl", *arguments, env={**settings, **options.pop("env", {})}, **options)


class Upstream:
    """Both controllers, serving one namespace of a control plane on which `install` has run.

    `arguments` go to the core controller. Logs are written to the folder `logs`.
    """

    def __init__(self, plane: ControlPlane, namespace: str, logs: Path, *arguments: Argument) -> None:
        self._plane = plane
        self._namespace = namespace
        self._arguments = {"manager": arguments}
        self._logs = logs
        self._id = secrets.token_hex(2)
        self._processes: list[Process] = []
        self._webhooks: list[Object] = []

    def start(self) -> None:
        assert in_private_network(), "upstream's webhook servers would listen on this machine's network"
        ports = {program: (free_port(), free_port()) for program in _PROVIDERS}
        for program, (webhook_port, health_port) in ports.items():
            self._spawn(program, webhook_port, health_port)
        for program, (webhook_port, health_port) in ports.items():
            wait_for(functools.partial(self._ready, health_port), what=f"upstream's {program}", timeout=120)
            self._add_webhooks(program, webhook_port)
        self._await_webhooks()

    def stop(self) -> None:
        while self._processes:
            self._processes.pop().kill()
        self._plane.start_api_server()
        while self._webhooks:
            webhook = self._webhooks.pop()
            self._plane.api.delete(webhook["kind"], webhook["metadata"]["name"])

    def _spawn(self, program: str, webhook_port: int, health_port: int) -> None:
        plane, prefix = self._plane, _PROVIDERS[program][1]
        log = self._logs / f"{prefix}-{self._id}.log"
        config = plane.config({"token": plane.token(f"{prefix}-system", f"{prefix}-manager")})
        options = flags(
            kubeconfig=write_kubeconfig(log.with_suffix(".kubeconfig"), config),
            namespace=self._namespace,
            feature_gates="ClusterTopology=true",
            webhook_port=webhook_port,
            webhook_cert_dir=plane.folder,
            webhook_cert_name="server.crt",
            webhook_key_name="server.key",
            health_addr=f"127.0.0.1:{health_port}",
            diagnostics_address=0,
            v=0,
        )
        command: list[Argument] = [folder() / "bin" / program, *options, *self._arguments.get(program, ())]
        if "--leader-elect" in command:
            command = [
                "unshare",
                "--mount",
                "--propagation=private",
                "sh",
                "-c",
                _AS_IN_A_POD,
                f"{prefix}-system",
                *command,
            ]
        self._processes.append(Process(command, log, GO_ENVIRONMENT))

    def _ready(self, port: int) -> bool:
        for process in self._processes:
            assert process.status is None, f"{process.name} has exited:\n{process.output()[-2000:]}"
        return requests.get(f"http://127.0.0.1:{port}/readyz", timeout=30).ok

    def _add_webhooks(self, program: str, port: int) -> None:
        for configuration in json.loads(_rendered(program)):
            if not configuration["kind"].endswith("WebhookConfiguration"):
                continue
            configuration["metadata"] = {"name": f"{configuration['metadata']['name']}-{self._id}"}
            for webhook in configuration["webhooks"]:
                url = f"https://127.0.0.1:{port}{webhook['clientConfig']['service']['path']}"
                webhook["clientConfig"] = {"url": url, "caBundle": encode(self._plane.authority.pair.certificate)}
                webhook["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": self._namespace}}
                webhook["timeoutSeconds"] = 30
            self._webhooks.append(self._plane.api.create(configuration))

    def _await_webhooks(self) -> None:
        """The API server learns of webhooks a moment after they are created. One of them sets this default."""
        api = self._plane.api.within(self._namespace)
        reference = {"apiGroup": "example.test", "kind": "Probe", "name": "probe"}
        spec = {"clusterName": "probe", "bootstrap": {"dataSecretName": "probe"}, "infrastructureRef": reference}
        probe = {"kind": "Machine", "metadata": {"name": "probe"}, "spec": spec}
        wait_for(lambda: api.create(probe, dryRun="All")["spec"]["deletion"], what="upstream's webhooks")
