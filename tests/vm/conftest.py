"""One guest, one control plane and one controller, shared by all the scenarios."""

import os
from pathlib import Path

import pytest

import cluster
import qemu
from harness import upstream as cluster_api
from harness.control_plane import ControlPlane, write_kubeconfig
from harness.controller import Controller
from harness.paths import FERRULECTL
from harness.process import run

NAMESPACE = "metal"


@pytest.fixture(scope="session")
def logs(tmp_path_factory):
    return tmp_path_factory.mktemp("vm")


@pytest.fixture
def tmp_path(logs):
    """Where the harness looks for logs to show on failure."""
    return logs


@pytest.fixture(scope="session")
def control_plane(worker_folder):
    plane = ControlPlane(worker_folder / "control-plane", [qemu.API_ADDRESS])
    try:
        plane.start("default")
        plane.api.new("Namespace", NAMESPACE)
        cluster_api.install(plane)
        yield plane
    finally:
        plane.stop()


@pytest.fixture(scope="session")
def api(control_plane):
    return control_plane.api.within(NAMESPACE)


@pytest.fixture(scope="session")
def ferrulectl(control_plane, logs):
    kubeconfig = write_kubeconfig(logs / "admin.kubeconfig", control_plane.admin_config(NAMESPACE))
    return lambda *arguments: run(FERRULECTL, *arguments, env={"KUBECONFIG": str(kubeconfig)}).stdout


@pytest.fixture(scope="session")
def controller(control_plane, logs):
    started = Controller(control_plane, logs / "controller.log", NAMESPACE)
    yield started
    started.stop()


@pytest.fixture(scope="session")
def booted_guest(control_plane, controller, ferrulectl, worker_folder, logs):
    guest = qemu.Guest(Path(os.environ["FERRULE_VM_IMAGE"]), worker_folder / "guest", logs, control_plane.port)
    token = ferrulectl("token", "create")
    guest.bake("/etc/ferrule/kubeconfig", token.replace(control_plane.server, cluster.GUEST_SERVER))
    try:
        guest.power_on()
        yield guest
    finally:
        guest.cut_power()


@pytest.fixture
def guest(booted_guest, logs):
    """Every scenario must also leave no unit failed."""
    yield booted_guest
    (logs / "journal.log").write_text(booted_guest.sh("journalctl --no-hostname --unit 'ferrule*'"))
    assert booted_guest.sh("systemctl --failed --no-legend") == ""


@pytest.fixture(scope="session")
def upstream(control_plane, controller, api, logs):
    """Cluster API, with a Cluster that Machines can join."""
    started = cluster_api.Upstream(control_plane, NAMESPACE, logs)
    try:
        started.start()
        cluster.allow_joins(control_plane)
        cluster.create_cluster(control_plane, api)
        yield started
    finally:
        started.stop()
