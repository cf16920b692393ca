"""The files of a test host, reached from outside."""

from __future__ import annotations

import abc
from pathlib import Path
from typing import Any

import yaml

from harness.api import Object
from harness.isolation import resolve_under

KUBECONFIG = "/etc/ferrule/kubeconfig"
CONFIGURATION = "/etc/ferrule/agent.yaml"


class HostFiles(abc.ABC):
    @property
    @abc.abstractmethod
    def root(self) -> Path:
        """Where the host's / can be reached."""

    def path(self, path: str) -> Path:
        """Where a file of the host can be reached from outside. Pass the whole path: links in it are resolved here."""
        return resolve_under(self.root, path)

    def read(self, path: str) -> str:
        return self.path(path).read_text()

    def exists(self, path: str) -> bool:
        return self.path(path).exists()

    def write(self, path: str, content: str | bytes, mode: int = 0o644) -> None:
        """Replaces the file in one step, and makes its folders."""
        target = self.path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".{target.name}.new")
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
        temporary.chmod(mode)
        temporary.replace(target)

    def install(self, path: str, script: str, mode: int = 0o755) -> None:
        """A shell script, without its #! line."""
        self.write(path, f"#!/bin/sh\n{script}\n", mode)

    def symlink(self, path: str, target: str) -> None:
        folder, _, name = path.rpartition("/")
        self.path(folder).mkdir(parents=True, exist_ok=True)
        (self.path(folder) / name).unlink(missing_ok=True)
        (self.path(folder) / name).symlink_to(target)

    def configure(self, **settings: Any) -> None:
        """Sets top-level keys of agent.yaml: host.configure(heartbeat={"intervalSeconds": 1})."""
        present = yaml.safe_load(self.read(CONFIGURATION)) if self.exists(CONFIGURATION) else {}
        self.write(CONFIGURATION, yaml.safe_dump({**present, **settings}))

    def set_kubeconfig(self, config: Object) -> None:
        self.write(KUBECONFIG, yaml.safe_dump(config), 0o600)
