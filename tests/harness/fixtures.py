"""The pytest fixtures. Each starts only when a test asks for it, and checks and stops what it started."""

from __future__ import annotations

import contextlib
import itertools
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, Callable

import pytest

from harness.api import Api
from harness.assignment import Assigner
from harness.control_plane import ControlPlane, write_kubeconfig
from harness.controller import Controller
from harness.host import Host
from harness.http_proxy import HttpProxy
from harness.isolation import enter_private_network, memory_folder
from harness.paths import FERRULECTL, MANIFESTS
from harness.pki import KeyPair
from harness.process import Argument, Process, run, sanitizer_environment
from harness.proxy import Proxy

_LOG_LINES_SHOWN = 30


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Adds the end of every *.log in the test's folder to a failure."""
    report = (yield).get_result()
    folder = getattr(item, "funcargs", {}).get("tmp_path") if report.failed else None
    for log in sorted(folder.glob("*.log"))[:12] if folder else []:
        lines = log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
        report.sections.append((str(log), "\n".join(line[:400] for line in lines)))


@pytest.fixture(scope="session", autouse=True)
def worker_folder() -> Iterator[Path]:
    """Gives this pytest worker a network of its own, and a folder in memory."""
    enter_private_network()
    with tempfile.TemporaryDirectory(prefix="ferrule-") as folder, memory_folder(Path(folder)):
        yield Path(folder)


@pytest.fixture
def scratch(worker_folder: Path) -> Iterator[Path]:
    """Like tmp_path, but in memory, and removed after the test."""
    folder = Path(tempfile.mkdtemp(dir=worker_folder))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def sanitizer_reports(scratch: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """Fails the test if any process that it started, however indirectly, wrote a report."""
    folder = scratch / "sanitizer"
    folder.mkdir()
    folder.chmod(0o1777)
    for name, value in sanitizer_environment(folder).items():
        monkeypatch.setenv(name, value)
    yield folder
    # A process that is killed during its leak check leaves a note, which is not a finding.
    reports = [text for text in (file.read_text() for file in folder.iterdir()) if "SUMMARY: " in text]
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture
def cleanup(sanitizer_reports: Path, tmp_path: Path) -> Iterator[contextlib.ExitStack]:
    """Runs after the test, last in first out, and before the sanitizers' reports are read."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def control_plane(worker_folder: Path) -> Iterator[ControlPlane]:
    """This worker's control plane, with packaging/kubernetes/default installed. Its tests use it in turn."""
    plane = ControlPlane(worker_folder / "control-plane", ["api.example.test"])
    try:
        plane.start("default")
        yield plane
    finally:
        plane.stop()


@pytest.fixture
def new_control_plane(scratch: Path, cleanup: contextlib.ExitStack) -> Callable[..., ControlPlane]:
    """new_control_plane("default") starts another, with those kustomizations. It costs several seconds."""

    def start(*kustomizations: str) -> ControlPlane:
        plane = ControlPlane(Path(tempfile.mkdtemp(dir=scratch)))
        cleanup.callback(plane.stop)
        plane.start(*kustomizations)
        return plane

    return start


@pytest.fixture
def namespace(control_plane: ControlPlane, cleanup: contextlib.ExitStack) -> str:
    """A fresh namespace. Nodes, CSRs and the leader's Lease are outside it, so they are deleted after the test."""
    name = f"test-{secrets.token_hex(3)}"
    control_plane.api.new("Namespace", name)
    cleanup.callback(control_plane.api.delete_all, "Node")
    cleanup.callback(control_plane.api.delete_all, "CertificateSigningRequest")
    cleanup.callback(control_plane.api.within("ferrule-system").delete_all, "Lease")
    cleanup.callback(control_plane.start_api_server)
    return name


@pytest.fixture
def api(control_plane: ControlPlane, namespace: str) -> Api:
    """The administrator, in the test's namespace."""
    return control_plane.api.within(namespace)


@pytest.fixture
def kubeconfig(control_plane: ControlPlane, namespace: str, tmp_path: Path) -> Path:
    """The administrator's kubeconfig for the test's namespace. Hosts can read it too."""
    return write_kubeconfig(tmp_path / "admin.kubeconfig", control_plane.admin_config(namespace))


@pytest.fixture
def ferrulectl(kubeconfig: Path) -> Callable[..., subprocess.CompletedProcess[str]]:
    """An operator's ferrulectl, for the fleet commands. Host commands go through `Host.ferrulectl`."""

    def call(*arguments: Argument, env: dict[str, str] | None = None, **options: Any) -> Any:
        __tracebackhide__ = True
        return run(FERRULECTL, *arguments, env={"KUBECONFIG": str(kubeconfig), **(env or {})}, **options)

    return call


@pytest.fixture
def start_ferrulectl(kubeconfig: Path, tmp_path: Path, cleanup: contextlib.ExitStack) -> Callable[..., Process]:
    """The same in the background, where it obeys SIGINT even if the test run ignores it."""

    def start(*arguments: Argument) -> Process:
        command: list[Argument] = ["env", "--default-signal=INT", FERRULECTL, "--kubeconfig", kubeconfig, *arguments]
        started = Process(command, tmp_path / "ferrulectl.log")
        cleanup.callback(started.kill)
        return started

    return start


@pytest.fixture
def new_controller(
    control_plane: ControlPlane, namespace: str, tmp_path: Path, cleanup: contextlib.ExitStack
) -> Callable[..., Controller]:
    """new_controller("--leader-elect", server=proxy.url). `namespace=None` drops the default scope."""
    numbers = itertools.count(1)

    def start(
        *arguments: Argument, namespace: str | None = namespace, plane: ControlPlane = control_plane, **options: Any
    ) -> Controller:
        started = Controller(plane, tmp_path / f"controller-{next(numbers)}.log", namespace, *arguments, **options)
        cleanup.callback(started.stop)
        return started

    return start


@pytest.fixture
def controller(new_controller: Callable[..., Controller]) -> Controller:
    return new_controller()


@pytest.fixture
def new_host(
    scratch: Path, tmp_path: Path, sanitizer_reports: Path, cleanup: contextlib.ExitStack
) -> Callable[..., Host]:
    """new_host() boots a Host with a unique name, no cluster and no agent yet. It shares tmp_path."""
    numbers = itertools.count(1)
    suffix = secrets.token_hex(2)

    def boot(name: str = "", **options: Any) -> Host:
        name = name or f"n{next(numbers):02}-{suffix}"
        booted = Host(name, Path(tempfile.mkdtemp(dir=scratch)), [tmp_path, sanitizer_reports], **options)
        cleanup.callback(booted.shut_down)
        return booted

    return boot


@pytest.fixture
def host(new_host: Callable[..., Host]) -> Host:
    return new_host()


@pytest.fixture
def approved_host(new_host: Callable[..., Host], control_plane: ControlPlane, api: Api) -> Callable[..., Host]:
    """approved_host() is new_host() with a FerruleHost, an existing kubeconfig for user `host:NAME`, and an agent."""

    def add(
        name: str = "",
        *,
        start: bool = True,
        heartbeat: int | None = None,
        server: str | None = None,
        spec: dict[str, Any] | None = None,
        labels: dict[str, str] | None = None,
        **options: Any,
    ) -> Host:
        added = new_host(name, **options)
        user = f"host:{added.name}"
        api.new("FerruleHost", added.name, {"labels": labels or {}}, spec={"user": user, **(spec or {})})
        added.set_kubeconfig(control_plane.user_config(user, namespace=api.namespace, server=server))
        if heartbeat:
            added.configure(heartbeat={"intervalSeconds": heartbeat})
        if start:
            added.start_agent("--name", added.name)
        return added

    return add


@pytest.fixture
def assigner(approved_host: Callable[..., Host], api: Api) -> Assigner:
    """A running host, `assigner.host`, for which the test plays the controller."""
    made = Assigner(api, approved_host(start=False))
    made.host.start_agent("--name", made.host.name)
    return made


@pytest.fixture
def proxy(control_plane: ControlPlane, cleanup: contextlib.ExitStack) -> Proxy:
    """A faulty network in front of the API server."""
    started = Proxy(control_plane.port)
    cleanup.callback(started.close)
    return started


@pytest.fixture
def new_http_proxy(
    control_plane: ControlPlane, tmp_path: Path, cleanup: contextlib.ExitStack
) -> Callable[..., HttpProxy]:
    def start(certificate: KeyPair | None = None) -> HttpProxy:
        started = HttpProxy(control_plane, tmp_path, certificate)
        cleanup.callback(started.close)
        return started

    return start


@pytest.fixture(scope="session")
def machine_crds(control_plane: ControlPlane) -> None:
    """Adds Ferrule's own Machine and Cluster CRDs to this worker's control plane, for good."""
    control_plane.install(MANIFESTS / "standalone/crds")
