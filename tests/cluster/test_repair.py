"""Three control planes and two workers are rebooted and repaired. Each test starts where the one before it ended."""

import time

import pytest

from harness.api import PREFIX, field
from harness.lab.management import SLOW
from harness.lab.workload import Workload
from harness.wait import wait_for
from outages import LONGEST_HANDOVER_SECONDS, endpoint_of, outages
from service import deploy_guarded_service, service_answers

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def servers_and_cluster(fleet, management):
    with fleet(5) as (api, servers):
        cluster = Workload(management, api.namespace, "prod")
        cluster.create(3, 2)
        cluster.connect()
        cluster.wait_machines(5)
        yield servers, cluster


def test_all_hosts_reboot_once_while_the_cluster_keeps_answering(servers_and_cluster, management):
    servers, cluster = servers_and_cluster
    api = cluster.objects
    deploy_guarded_service(cluster.api)
    cordoned = cluster.servers(control_plane=False)[0].name
    cluster.kubectl("cordon", cordoned)
    wait_for(lambda: service_answers(servers), timeout=SLOW)

    with outages(endpoint_of(cluster)) as endpoint_gaps, outages(lambda: service_answers(servers)) as service_gaps:
        management.ferrulectl("reboot", "-n", api.namespace, "--all", "--no-wait")
        wait_for(lambda: sum(server.boots for server in servers) >= len(servers) + 2, timeout=SLOW)
        management.server.run("pkill", "-KILL", "-x", "ferrule-control")
        (operation,) = api.list("FerruleOperation")
        name = operation["metadata"]["name"]
        management.ferrulectl("wait", "-n", api.namespace, f"operation/{name}", "--timeout=20m", timeout=2 * SLOW)

    print(f"the longest silences: {max(endpoint_gaps):.1f} s of the endpoint, {max(service_gaps):.1f} s of the Service")
    assert max(endpoint_gaps) < LONGEST_HANDOVER_SECONDS
    assert max(service_gaps) < 10  # one round of tries over hosts without a Pod takes up to 2 s
    assert [server.boots for server in servers] == [2] * len(servers)
    nodes = cluster.api.list("Node")
    assert [node["metadata"]["name"] for node in nodes if node["spec"].get("unschedulable")] == [cordoned]
    assert not any(f"{PREFIX}cordoned" in node["metadata"]["annotations"] for node in nodes)
    cluster.kubectl("uncordon", cordoned)


def machine_of(api, server):
    return field(api.get("FerruleHost", server.name), "spec.assignment.machine")


def test_a_dead_kubelets_journal_is_read_and_a_reboot_cures_it(servers_and_cluster, management):
    _, cluster = servers_and_cluster
    api = cluster.objects
    worker = cluster.servers(control_plane=False)[0]
    machine, boots = machine_of(api, worker), worker.boots
    worker.run("systemctl", "stop", "kubelet.service")

    start = time.monotonic()
    journal = management.ferrulectl("logs", "-n", api.namespace, worker.name, "-u", "kubelet").stdout
    seconds = time.monotonic() - start
    print(f"the journal took {seconds:.2f} s")
    assert "Stopped kubelet" in journal.splitlines()[-1] + journal.splitlines()[-2] and seconds < 3
    wait_for(lambda: not [each for each in api.list("Secret") if each["metadata"]["name"].startswith("ferrule-logs-")])

    with cluster.hastened_health_check("workers"):
        api.wait("FerruleRemediation", machine, timeout=SLOW)
        api.wait_gone("FerruleRemediation", machine, SLOW)
    cluster.wait_machines(5)
    assert (machine_of(api, worker), worker.boots) == (machine, boots + 1)


def test_the_machine_of_a_dead_host_is_replaced(servers_and_cluster):
    _, cluster = servers_and_cluster
    api = cluster.objects
    worker = cluster.servers(control_plane=False)[0]
    machine = machine_of(api, worker)
    worker.power_off()
    cluster.wait_dead_machine_gone("workers", worker.name, machine)
    worker.power_on()
    cluster.wait_machines(5, without=[machine])
