"""The management cluster: kubeadm on one lab server, with Cluster API and Ferrule as Pods from `clusterctl init`."""

from __future__ import annotations

import contextlib
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from harness import upstream
from harness.api import Api, ApiError, Object
from harness.host_files import KUBECONFIG
from harness.lab import parts, providers
from harness.lab.lab import Lab
from harness.lab.server import Server
from harness.paths import FERRULECTL, VERSION
from harness.process import Argument, run
from harness.wait import wait_for

# Only a failing test waits this long.
SLOW = 600

_CONTROLLER_IMAGE = f"{parts.REGISTRY}/ferrule-controller"
_NO_ELECTION = {"extraArgs": [{"name": "leader-elect", "value": "false"}]}
_KUBEADM_CONFIGURATION = {
    "apiVersion": "kubeadm.k8s.io/v1beta4",
    "kind": "ClusterConfiguration",
    "kubernetesVersion": parts.KUBERNETES_VERSION,
    "networking": {"podSubnet": "10.200.0.0/16", "serviceSubnet": "10.201.0.0/16"},
    "controllerManager": _NO_ELECTION,
    "scheduler": _NO_ELECTION,
}
_WEBHOOK_PROBES: dict[str, Object] = {
    "MachineDrainRule": {"drain": {"behavior": "Skip"}},
    "KubeadmConfigTemplate": {"template": {"spec": {"verbosity": 1}}},
    "KubeadmControlPlaneTemplate": {"template": {"spec": {"kubeadmConfigSpec": {"verbosity": 1}}}},
}
NETWORK_PLUGIN = parts.HERE / "network-plugin.yaml"
PROVIDER_VARIABLES = {
    "CLUSTER_TOPOLOGY": "true",
    "EXP_IN_PLACE_UPDATES": "true",
    "EXP_MACHINE_TAINT_PROPAGATION": "true",  # for upstream's spec of rollouts
    "EXP_RUNTIME_SDK": "true",
    "FERRULE_IMAGE": f"{_CONTROLLER_IMAGE}:{VERSION}",
}


def pretend_cert_manager(api: Api) -> None:
    for crd in providers.cert_manager_crds():
        api.create(crd)
        api.wait_condition(crd["kind"], crd["metadata"]["name"], "Established", "True")


def import_controller_image(server: Server) -> None:
    shutil.copy(parts.CONTROLLER_IMAGE, server.path("/var/tmp/controller.tar"))
    server.run("ctr", "-n", "k8s.io", "images", "import", "--base-name", _CONTROLLER_IMAGE, "/var/tmp/controller.tar")
    server.run("ctr", "-n", "k8s.io", "images", "tag", f"{_CONTROLLER_IMAGE}:latest", f"{_CONTROLLER_IMAGE}:{VERSION}")


def _await_webhook(api: Api, kind: str, spec: Object) -> None:
    """A Pod is ready a moment before its Service leads to it."""

    def is_admitted() -> bool:
        with contextlib.suppress(ApiError):
            return bool(api.create({"kind": kind, "metadata": {"name": "probe"}, "spec": spec}, dryRun="All"))
        return False

    wait_for(is_admitted, what=f"the webhook for a {kind}")


class Management:
    def __init__(self, lab: Lab, name: str = "management") -> None:
        self.lab = lab
        self.folder = lab.folder / f"operator-of-{name}"
        self.kubeconfig = self.folder / "management.kubeconfig"
        self.server = lab.new_server(name)
        self.clusterctl_settings = providers.write_repository(self.folder)

    def start(self) -> None:
        server = self.server
        server.wait_booted()
        import_controller_image(server)
        server.write("/root/kubeadm.yaml", yaml.safe_dump(_KUBEADM_CONFIGURATION))
        server.run("kubeadm", "init", "--config=/root/kubeadm.yaml", "--skip-phases=addon/coredns", timeout=SLOW)
        self.fetch_kubeconfig()
        self.kubectl("apply", "-f", NETWORK_PLUGIN)

    def fetch_kubeconfig(self) -> None:
        self.kubeconfig.write_text(self.server.read("/etc/kubernetes/admin.conf"))
        self.api = Api(yaml.safe_load(self.kubeconfig.read_text()))

    def install_ferrule_alone(self) -> None:
        """For a fleet without Cluster API."""
        manifest = (self.folder / "ferrule.yaml").read_text()
        self.kubectl(
            "apply", "-f", "-", input=manifest.replace("image: ferrule-controller", f"image: {_CONTROLLER_IMAGE}")
        )
        self.kubectl("rollout", "status", "-n", "ferrule-system", "deployment/ferrule-controller", timeout=SLOW)

    def install_providers(self, kubeconfig: Path | None = None) -> None:
        """Here, or in the cluster of `kubeconfig`, whose Nodes need `import_controller_image`."""
        kubeconfig = kubeconfig or self.kubeconfig
        api = Api(yaml.safe_load(kubeconfig.read_text()))
        pretend_cert_manager(api)
        variables = {**PROVIDER_VARIABLES, "KUBECONFIG": str(kubeconfig)}
        self.clusterctl("init", "--infrastructure=ferrule", "--wait-providers", env=variables, timeout=SLOW)
        for kind, spec in _WEBHOOK_PROBES.items():
            _await_webhook(api, kind, spec)

    @contextlib.contextmanager
    def updates_in_place(self) -> Iterator[None]:
        """Turned on and off as docs/upgrades.md says. Cluster API finds the extension by its Service's name."""
        self.server.run("kubeadm", "init", "phase", "addon", "coredns", "--config=/root/kubeadm.yaml")
        self.kubectl("apply", "-f", self.folder / "ferrule-in-place.yaml")
        try:
            self.api.wait_condition("ExtensionConfig", "ferrule", "Discovered", "True", timeout=SLOW)
            yield
        finally:
            self.kubectl("delete", "extensionconfig", "ferrule")
            self.kubectl("delete", "--ignore-not-found", "-f", self.folder / "ferrule-in-place.yaml")

    # The operator's commands. `options` are those of `harness.process.run`.

    def kubectl(self, *arguments: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
        __tracebackhide__ = True
        return run("kubectl", "--kubeconfig", self.kubeconfig, "--cache-dir", self.folder, *arguments, **options)

    def ferrulectl(self, *arguments: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
        __tracebackhide__ = True
        return run(FERRULECTL, *arguments, env={"KUBECONFIG": str(self.kubeconfig)}, **options)

    def clusterctl(self, *arguments: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
        __tracebackhide__ = True
        options["env"] = {"KUBECONFIG": str(self.kubeconfig), **options.get("env", {})}
        return upstream.clusterctl(self.folder, *arguments, "--config", self.clusterctl_settings, **options)

    # Hosts

    def enroll(self, namespace: str, servers: Sequence[Server]) -> None:
        """As docs/enroll.md says. Returns once they are Available."""
        api = self.api.within(namespace)
        token = self.ferrulectl("token", "create", "-n", namespace).stdout
        for server in servers:
            server.write(KUBECONFIG, token, 0o600)
        for server in servers:
            api.wait("FerruleHost", server.name)
            self.ferrulectl("approve", "-n", namespace, server.name)
        for server in servers:
            api.wait_field("FerruleHost", server.name, "status.phase", "Available", SLOW)
