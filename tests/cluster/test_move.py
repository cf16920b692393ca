"""`clusterctl move` into the workload cluster itself, with no command on any host."""

import pytest

from harness.api import field
from harness.assignment import RECORDS
from harness.lab.management import SLOW, import_controller_image
from harness.lab.workload import Workload

pytestmark = pytest.mark.long


def traces_of_work(server):
    records = sorted(server.path(RECORDS).glob("*.json"))
    return server.boots, [(record.name, record.stat().st_mtime_ns) for record in records]


def test_a_cluster_comes_to_manage_itself_and_its_spare_host(fleet, management):
    with fleet(3) as (api, servers):
        namespace, names = api.namespace, [server.name for server in servers]
        cluster = Workload(management, namespace, "prod")
        cluster.create(1, 1)
        cluster.connect()
        machines = [machine["metadata"]["name"] for machine in cluster.wait_machines(2)]
        nodes = cluster.servers(control_plane=True) + cluster.servers(control_plane=False)
        for node in nodes:
            api.wait_field("FerruleHost", node.name, "status.phase", "Provisioned", SLOW)
            import_controller_image(node)
        management.install_providers(cluster.kubeconfig)
        before = [traces_of_work(server) for server in servers]

        cluster.api.new("Namespace", namespace)
        there, at_target = cluster.api.within(namespace), ["-n", namespace, "--kubeconfig", cluster.kubeconfig]
        token = management.folder / f"{namespace}-next.kubeconfig"
        token.write_text(management.ferrulectl("token", "create", *at_target).stdout)
        management.ferrulectl("redirect", "-n", namespace, *names, "--to", token, timeout=SLOW)
        for name in names:
            api.wait_field("FerruleReport", name, "status.redirect.reason", "AwaitingApproval", SLOW)

        management.clusterctl("move", "-n", namespace, "--to-kubeconfig", cluster.kubeconfig, timeout=SLOW)
        for server in servers:
            there.wait_condition("FerruleHost", server.name, "Ready", "True", timeout=SLOW)
            there.wait_field(
                "FerruleHost", server.name, "status.phase", "Provisioned" if server in nodes else "Available", SLOW
            )
            assert not field(there.get("FerruleReport", server.name), "status.redirect")
        for machine in machines:
            there.wait_field("Machine", machine, "status.phase", "Running", SLOW)
        assert [traces_of_work(server) for server in servers] == before
        assert api.list("FerruleHost") == []

        journal = management.ferrulectl("logs", *at_target, names[0], "-u", "ferrule-agent.service").stdout
        assert f"switched to https://{cluster.endpoint}" in journal
