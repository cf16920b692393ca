"""A mirror of Kubernetes' downloads and of package repositories: a folder, and a web server for it."""

from __future__ import annotations

import functools
import hashlib
import platform
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness.process import run

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
PROGRAMS = ("kubeadm", "kubelet", "kubectl")


class _Handler(SimpleHTTPRequestHandler):
    server: Mirror

    def log_message(self, *_: Any) -> None:
        pass

    def translate_path(self, path: str) -> str:
        """It is a proxy too, that has everything itself."""
        self.server.asked_for.append(path)
        return super().translate_path(urlsplit(path).path)


class Mirror(ThreadingHTTPServer):
    def __init__(self, folder: Path, address: str = "127.0.0.1") -> None:
        folder.mkdir(parents=True)
        super().__init__((address, 0), functools.partial(_Handler, directory=str(folder)))
        self.folder = folder
        self.url = f"http://{address}:{self.server_port}"
        self.asked_for: list[str] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def add_program(self, version: str, name: str, program: Path | str) -> Path:
        """Below `url`/release, as on dl.k8s.io. `program` is a file to link to, or the text."""
        path = self.folder / f"release/{version}/bin/linux/{ARCHITECTURE}/{name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(program, Path):
            path.symlink_to(program)
        else:
            path.write_text(program)
        path.with_suffix(".sha256").write_text(hashlib.sha256(path.read_bytes()).hexdigest())
        return path


def index_debs(folder: Path) -> None:
    """Makes a flat APT repository of the packages there."""
    entries = []
    for package in sorted(folder.glob("*.deb")):
        content = package.read_bytes()
        place = f"Filename: ./{package.name}\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n"
        entries.append(run("dpkg-deb", "--field", package).stdout + place)
    (folder / "Packages").write_text("\n".join(entries))
