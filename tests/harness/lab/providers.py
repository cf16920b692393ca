"""A local repository of providers for clusterctl: upstream's three, and Ferrule as docs/cluster-api.md lays it out."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

import yaml

from harness import upstream
from harness.api import Object, encode
from harness.lab import parts
from harness.paths import VERSION
from harness.pki import Authority
from harness.process import run
from harness.release import write_manifests

PROVIDER = f"ferrule:v{VERSION}"

# Name, type, label, kustomization and program.
_UPSTREAM = [
    ("cluster-api", "CoreProvider", "cluster-api", ".", "manager"),
    ("kubeadm", "BootstrapProvider", "bootstrap-kubeadm", "bootstrap/kubeadm", "kubeadm-bootstrap-manager"),
    (
        "kubeadm",
        "ControlPlaneProvider",
        "control-plane-kubeadm",
        "controlplane/kubeadm",
        "kubeadm-control-plane-manager",
    ),
]


def cert_manager_crds() -> Iterator[Object]:
    """clusterctl takes these for an installed cert-manager, whose work `_issue_certificates` has done."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for kind in ("Issuer", "Certificate"):
        plural = f"{kind.lower()}s"
        yield {
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.cert-manager.io"},
            "spec": {
                "group": "cert-manager.io",
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
            },
        }


def _issue_certificates(objects: list[Object]) -> None:
    authority = Authority()
    for each in list(objects):
        spec = each.get("spec", {})
        if each["kind"] == "Certificate":
            pair = authority.server(*spec["dnsNames"])
            metadata = {"name": spec["secretName"], "namespace": each["metadata"]["namespace"]}
            data = {"tls.crt": encode(pair.certificate), "tls.key": encode(pair.key)}
            objects.append({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
        for webhook in filter(None, [*each.get("webhooks", []), spec.get("conversion", {}).get("webhook")]):
            webhook["clientConfig"]["caBundle"] = encode(authority.pair.certificate)


def _render(kustomization: Path, program: str) -> str:
    objects = list(yaml.load_all(run("kubectl", "kustomize", kustomization).stdout, yaml.CSafeLoader))
    _issue_certificates(objects)
    (deployment,) = (each for each in objects if each["kind"] == "Deployment")
    (manager,) = deployment["spec"]["template"]["spec"]["containers"]
    manager.update(image=f"{parts.REGISTRY}/{program}:1", imagePullPolicy="Never")
    # With many servers on few processors, these two would only cause restarts.
    manager["args"].remove("--leader-elect")
    del manager["livenessProbe"]
    manager["readinessProbe"].update(periodSeconds=2, timeoutSeconds=30)
    return yaml.dump_all(objects, Dumper=yaml.CSafeDumper, width=10**6)


def write_repository(folder: Path) -> Path:
    """Returns the clusterctl.yaml that names it."""
    version = run(upstream.folder() / "bin/clusterctl", "version", "-o", "short", env=upstream.OFFLINE).stdout.strip()
    providers = []
    for name, kind, label, source, program in _UPSTREAM:
        components = folder / label / version / "components.yaml"
        components.parent.mkdir(parents=True)
        components.write_text(_render(upstream.folder() / source / "config/default", program))
        shutil.copy(upstream.folder() / "metadata.yaml", components.parent)
        providers.append({"name": name, "type": kind, "url": str(components)})

    providers.append(write_manifests(folder))
    settings = folder / "clusterctl.yaml"
    settings.write_text(yaml.safe_dump({"providers": providers}))
    return settings
