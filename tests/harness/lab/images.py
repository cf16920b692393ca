"""`python -m harness.lab.images FOLDER` makes FOLDER/store: containerd's state, with the images that all servers have.

Each is the servers' Debian and one program, under the name that kubeadm or a manifest asks for.
"""

from __future__ import annotations

import hashlib
import io
import json
import platform
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import upstream
from harness.api import Object
from harness.isolation import enter_private_network, memory_folder
from harness.lab import parts
from harness.lab.lab import CONTAINERD, open_lab
from harness.process import run

# kube-proxy would otherwise size the connection table, which all network namespaces share.
_KUBE_PROXY = b"""#!/bin/sh
sed 's/maxPerCore: null/maxPerCore: 0/' /var/lib/kube-proxy/config.conf >/run/config.conf
exec /kube-proxy "$@" --config=/run/config.conf
"""
_LEFT_OUT = ("dev/*", "var/cache", "var/lib/apt", "var/lib/dpkg", "usr/lib/cni", "usr/lib/udev", "usr/bin/containerd*")
CLUSTER_API_MANAGERS = ("manager", "kubeadm-bootstrap-manager", "kubeadm-control-plane-manager")


@dataclass(frozen=True)
class Image:
    name: str
    programs: Mapping[str, Path | bytes]
    entrypoint: Sequence[str] = ()


def _kubernetes_images(version: str, folder: Path) -> Iterator[Image]:
    listed = run(folder / "kubeadm", "config", "images", "list", "--kubernetes-version", version).stdout
    names = {name.rpartition("/")[2].partition(":")[0]: name for name in listed.split()}
    for program in ("kube-apiserver", "kube-controller-manager", "kube-scheduler"):
        yield Image(names[program], {f"usr/local/bin/{program}": folder / program})
    yield Image(names["kube-proxy"], {"kube-proxy": folder / "kube-proxy", "usr/local/bin/kube-proxy": _KUBE_PROXY})
    yield Image(names["etcd"], {"usr/local/bin/etcd": parts.PROGRAMS / "etcd"})
    yield Image(names["coredns"], {"coredns": parts.PROGRAMS / "coredns"}, ["/coredns"])
    yield Image(names["pause"], {}, ["sleep", "infinity"])


def _images() -> Iterator[Image]:
    for version, folder in parts.KUBERNETES.items():
        yield from _kubernetes_images(version, folder)
    for program in CLUSTER_API_MANAGERS:
        yield Image(f"{parts.REGISTRY}/{program}:1", {"manager": upstream.folder() / "bin" / program})
    yield Image(parts.KUBE_VIP_IMAGE, {"kube-vip": parts.PROGRAMS / "kube-vip"}, ["/kube-vip"])
    yield Image(parts.TOOLS_IMAGE, {})
    yield Image(f"{parts.REGISTRY}/pause:1", {}, ["sleep", "infinity"])


def _add_file(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode = len(content), 0o755
    archive.addfile(entry, io.BytesIO(content))


def _add_blob(archive: tarfile.TarFile, media_type: str, content: bytes | Object) -> Object:
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    digest = hashlib.sha256(data).hexdigest()
    _add_file(archive, f"blobs/sha256/{digest}", data)
    return {"mediaType": f"application/vnd.oci.image.{media_type}", "digest": f"sha256:{digest}", "size": len(data)}


def _add_image(archive: tarfile.TarFile, debian: Object, image: Image) -> Object:
    layers = [debian]
    if image.programs:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as layer:
            for path, program in image.programs.items():
                _add_file(layer, path, program if isinstance(program, bytes) else program.read_bytes())
        layers.append(_add_blob(archive, "layer.v1.tar", packed.getvalue()))
    configuration = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "os": "linux",
        # A higher GOGC trades memory for processor time.
        "config": {"Entrypoint": image.entrypoint, "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin", "GOGC=300"]},
        "rootfs": {"type": "layers", "diff_ids": [layer["digest"] for layer in layers]},
    }
    manifest = {"schemaVersion": 2, "config": _add_blob(archive, "config.v1+json", configuration), "layers": layers}
    return {**_add_blob(archive, "manifest.v1+json", manifest), "annotations": {"io.containerd.image.name": image.name}}


def _write_oci_archive(path: Path) -> None:
    debian = path.with_name("debian.tar")
    run("tar", "--create", "--file", debian, "-C", parts.DEBIAN, *(f"--exclude=./{name}" for name in _LEFT_OUT), ".")
    with tarfile.open(path, "w") as archive:
        base = _add_blob(archive, "layer.v1.tar", debian.read_bytes())
        index = {"schemaVersion": 2, "manifests": [_add_image(archive, base, image) for image in _images()]}
        _add_file(archive, "index.json", json.dumps(index).encode())
        _add_file(archive, "oci-layout", b'{"imageLayoutVersion": "1.0.0"}')


def _main(target: Path) -> None:
    enter_private_network()
    with (
        tempfile.TemporaryDirectory(prefix="ferrule-") as folder,
        memory_folder(Path(folder)) as memory,
        open_lab(memory, with_images=False) as lab,
    ):
        server = lab.new_server("importer")
        _write_oci_archive(server.disk / "var/tmp/images.tar")
        server.wait_booted()
        server.run("ctr", "--namespace=k8s.io", "images", "import", "/var/tmp/images.tar", timeout=600)
        server.run("systemctl", "stop", "containerd.service")
        run("cp", "--archive", server.disk / CONTAINERD, target / "store", timeout=600)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
