"""The real ferrule-controller, with no more rights than its shipped ServiceAccount has."""

from __future__ import annotations

from pathlib import Path

from harness.control_plane import ControlPlane, write_kubeconfig
from harness.paths import CONTROLLER
from harness.process import Argument, Process

NAMESPACE = "ferrule-system"
ACCOUNT = "ferrule-controller"
USER = f"system:serviceaccount:{NAMESPACE}:{ACCOUNT}"


class Controller:
    """Serves and links `namespace` alone; None gives it no such flags. `server` is a proxy's address."""

    user = USER
    process: Process

    def __init__(
        self,
        control_plane: ControlPlane,
        log: Path,
        namespace: str | None,
        *arguments: Argument,
        server: str | None = None,
        env: dict[str, str] | None = None,
        program: Path = CONTROLLER,
    ) -> None:
        config = control_plane.config({"token": control_plane.token(NAMESPACE, ACCOUNT)}, NAMESPACE, server)
        self.kubeconfig = write_kubeconfig(log.with_suffix(".kubeconfig"), config)
        scope = ["--namespace", namespace, "--link-namespaces", namespace] if namespace else []
        self.arguments: list[Argument] = [*scope, *arguments]
        self.program = program
        self._log = log
        self._env = env
        self.start()

    def start(self) -> None:
        self.process = Process([self.program, "--kubeconfig", self.kubeconfig, *self.arguments], self._log, self._env)

    def stop(self) -> None:
        self.process.stop()

    def kill(self) -> None:
        self.process.kill()

    def restart(self) -> None:
        self.stop()
        self.start()
