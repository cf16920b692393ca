"""One lab and one management cluster for the whole run. Each test, or module, has servers of its own."""

import contextlib
import secrets

import pytest

from harness.lab.lab import open_lab
from harness.lab.management import Management
from harness.process import run


def diagnosis(management):
    kinds = "ferrulehosts,ferrulemachines,machines,clusters"
    yield "objects", management.kubectl("get", "-A", kinds, check=False).stdout
    yield "events", management.kubectl("events", "-A", check=False).stdout[-6000:]
    for server in management.lab.servers[1:]:
        log = server.disk / "var/lib/ferrule/assignments/log"
        journal = run("journalctl", "-D", server.disk / "var/log/journal", "-n", "25", "-u", "ferrule-*", check=False)
        yield server.name, journal.stdout + (log.read_text(errors="replace")[-4000:] if log.exists() else "")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.failed and "management" in item.funcargs:
        report.sections.extend(diagnosis(item.funcargs["management"]))


@pytest.fixture(scope="session")
def lab(worker_folder):
    with open_lab(worker_folder) as opened:
        yield opened


@pytest.fixture(scope="session")
def management(lab):
    cluster = Management(lab)
    cluster.start()
    cluster.install_providers()
    return cluster


@pytest.fixture(scope="session")
def fleet(lab, management):
    """`with fleet(2) as (api, servers)`: that many Available hosts, in a new namespace or in the one named."""

    @contextlib.contextmanager
    def enrolled(count, namespace=None, *, image=lambda server: None):
        if not namespace:
            namespace = f"metal-{secrets.token_hex(2)}"
            management.api.new("Namespace", namespace)
        servers = [lab.new_server(f"n{number}-{secrets.token_hex(2)}") for number in range(1, count + 1)]
        try:
            for server in servers:
                server.wait_booted()
                image(server)
            management.enroll(namespace, servers)
            yield management.api.within(namespace), servers
        finally:
            # Or Cluster API would spend the later tests' processor time on looking for these servers.
            for cluster in management.api.within(namespace).list("Cluster"):
                management.api.within(namespace).patch(
                    "Cluster", cluster["metadata"]["name"], {"spec": {"paused": True}}
                )
            for server in servers:
                lab.discard(server)

    return enrolled
