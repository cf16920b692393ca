"""A control plane of three, with no spare host. Each test starts where the one before it ended."""

import pytest

from harness.api import condition, field
from harness.lab.management import SLOW
from harness.lab.workload import CONTROL_PLANE_LABEL, Workload
from harness.wait import wait_for
from outages import LONGEST_HANDOVER_SECONDS, endpoint_of, outages

pytestmark = pytest.mark.long

CONTROL_PLANE = ("KubeadmControlPlane", "prod-control-plane")
RACK = "example.com/rack"


@pytest.fixture(scope="module")
def servers_and_cluster(fleet, management):
    with fleet(3) as (api, servers):
        cluster = Workload(management, api.namespace, "prod")
        cluster.create(3, 0)
        cluster.connect()
        cluster.wait_machines(3)
        yield servers, cluster


def names(machines):
    return [machine["metadata"]["name"] for machine in machines]


def wait_healthy(cluster, without):
    cluster.wait_machines(3, without=without, labels=CONTROL_PLANE_LABEL)
    cluster.objects.wait_condition(*CONTROL_PLANE, "EtcdClusterHealthy", "True", timeout=SLOW)


def holders(cluster, servers):
    return [server for server in servers if f" {cluster.endpoint}/" in server.shell("ip -4 address")]


def add_waiting_worker(cluster):
    cluster.scale_workers(1)
    (worker,) = wait_for(lambda: cluster.machines(f"!{CONTROL_PLANE_LABEL}"), what="a worker", timeout=SLOW)
    name = worker["spec"]["infrastructureRef"]["name"]
    cluster.objects.wait_condition("FerruleMachine", name, "Ready", "False", "NoHostFits", SLOW)
    return name


def test_it_rolls_while_its_endpoint_answers_and_a_worker_waits(servers_and_cluster):
    servers, cluster = servers_and_cluster
    old = names(cluster.machines())
    worker = add_waiting_worker(cluster)
    strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0}}
    with outages(endpoint_of(cluster)) as gaps:
        change = {"rollout": {"strategy": strategy}, "kubeadmConfigSpec": {"bootCommands": ["touch /run/rolled"]}}
        cluster.objects.patch(*CONTROL_PLANE, {"spec": change})
        wait_healthy(cluster, old)

    print(f"the endpoint's longest silence was {max(gaps):.1f} s")
    assert max(gaps) < LONGEST_HANDOVER_SECONDS
    assert [(server.boots, server.exists("/run/rolled")) for server in servers] == [(2, True)] * 3
    assert len(holders(cluster, servers)) == 1
    assert len(cluster.api.list("Node")) == 3
    assert not field(cluster.objects.get("FerruleMachine", worker), "status.hostRef")


def test_host_labels_reach_the_nodes(servers_and_cluster):
    servers, cluster = servers_and_cluster
    name = cluster.objects.get("Cluster", "prod")["spec"]["infrastructureRef"]["name"]
    cluster.objects.patch("FerruleCluster", name, {"spec": {"nodeLabels": [RACK]}})
    for server in servers:
        for rack in (server.name, None):
            cluster.objects.patch("FerruleHost", server.name, {"metadata": {"labels": {RACK: rack}}})
            cluster.api.wait("Node", server.name, lambda node, rack=rack: node["metadata"]["labels"].get(RACK) == rack)


def test_the_endpoints_host_loses_power_is_replaced_and_rejoins(servers_and_cluster):
    servers, cluster = servers_and_cluster
    api = cluster.objects
    (victim,) = holders(cluster, servers)
    lost = api.get("FerruleHost", victim.name)["spec"]["assignment"]["machine"]

    with outages(endpoint_of(cluster)) as gaps:
        victim.power_off()
        cluster.wait_dead_machine_gone("control-plane", victim.name, lost)
    assert any("did not wait for this disconnected host" in event["message"] for event in api.list("Event"))
    print(f"the endpoint's longest silence was {max(gaps):.1f} s")
    assert max(gaps) < 2 * LONGEST_HANDOVER_SECONDS  # etcd may have lost its leader too
    assert condition(api.get("FerruleHost", victim.name), "Released")["reason"] == "AwaitingHost"

    victim.power_on()
    wait_healthy(cluster, [lost])
    assert victim in cluster.servers(control_plane=True)
    assert len(holders(cluster, servers)) == 1
