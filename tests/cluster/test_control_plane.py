"""A control plane of three, with no spare host. Each test starts where the one before it ended."""

import pytest

from harness.api import condition
from harness.lab.management import SLOW
from harness.lab.workload import Workload
from outages import LONGEST_HANDOVER_SECONDS, endpoint_of, outages

pytestmark = pytest.mark.long

CONTROL_PLANE = ("KubeadmControlPlane", "prod-control-plane")


@pytest.fixture(scope="module")
def servers_and_cluster(fleet, management):
    with fleet(3) as (api, servers):
        cluster = Workload(management, api.namespace, "prod")
        cluster.create(3, 0)
        cluster.install_network_plugin()
        cluster.wait_machines(3)
        yield servers, cluster


def names(machines):
    return [machine["metadata"]["name"] for machine in machines]


def wait_healthy(cluster, without):
    cluster.wait_machines(3, without=without)
    cluster.objects.wait_condition(*CONTROL_PLANE, "EtcdClusterHealthy", "True", timeout=SLOW)


def holders(cluster, servers):
    return [server for server in servers if f" {cluster.endpoint}/" in server.shell("ip -4 address")]


def test_it_rolls_while_its_endpoint_answers(servers_and_cluster):
    servers, cluster = servers_and_cluster
    old = names(cluster.machines())
    strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0}}
    with outages(endpoint_of(cluster)) as gaps:
        change = {"rollout": {"strategy": strategy}, "kubeadmConfigSpec": {"bootCommands": ["touch /run/rolled"]}}
        cluster.objects.patch(*CONTROL_PLANE, {"spec": change})
        wait_healthy(cluster, old)

    print(f"the endpoint's longest silence was {max(gaps):.1f} s")
    assert max(gaps) < LONGEST_HANDOVER_SECONDS
    assert [(server.boots, server.exists("/run/rolled")) for server in servers] == [(2, True)] * 3
    assert len(holders(cluster, servers)) == 1


def test_the_endpoints_host_loses_power_is_replaced_and_rejoins(servers_and_cluster):
    servers, cluster = servers_and_cluster
    api = cluster.objects
    unhealthy = [{"type": "Ready", "status": "Unknown", "timeoutSeconds": 10}]
    selector = {"matchLabels": {"cluster.x-k8s.io/control-plane": ""}}
    spec = {"clusterName": "prod", "selector": selector, "checks": {"unhealthyNodeConditions": unhealthy}}
    api.new("MachineHealthCheck", "prod", spec=spec)
    (victim,) = holders(cluster, servers)
    lost = api.get("FerruleHost", victim.name)["spec"]["assignment"]["machine"]
    api.patch("FerruleMachine", lost, {"spec": {"releaseTimeoutSeconds": 10}})

    with outages(endpoint_of(cluster)) as gaps:
        victim.power_off()
        api.wait_gone("Machine", lost, SLOW)
    print(f"the endpoint's longest silence was {max(gaps):.1f} s")
    assert max(gaps) < 2 * LONGEST_HANDOVER_SECONDS  # etcd may have lost its leader too
    assert condition(api.get("FerruleHost", victim.name), "Released")["reason"] == "AwaitingHost"

    victim.power_on()
    wait_healthy(cluster, [lost])
    assert victim in cluster.servers(control_plane=True)
    assert len(holders(cluster, servers)) == 1
