"""Hosts with no kubelet and no runtime become a cluster, and are upgraded by editing its version alone."""

import contextlib

import pytest

from harness.api import condition, field
from harness.lab import bare, parts
from harness.lab.management import SLOW
from harness.lab.workload import Workload
from harness.wait import wait_for
from outages import LONGEST_HANDOVER_SECONDS, endpoint_of, outages
from service import deploy_guarded_service, service_answers

pytestmark = pytest.mark.long

OLD, NEW = parts.EARLIER_VERSION, parts.KUBERNETES_VERSION
CONTROL_PLANE, WORKERS = ("KubeadmControlPlane", "prod-control-plane"), ("MachineDeployment", "prod-workers")
NO_SURGE = {"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0}}}
VOLUME = "/srv/volume/file"


@pytest.fixture(scope="module")
def bare_cluster(lab, fleet, management):
    @contextlib.contextmanager
    def make(control_planes, workers, spares=0):
        def strip(server):
            bare.strip_kubernetes(server)
            bare.strip_runtime(server, mirror)

        with fleet(control_planes + workers + spares, image=strip) as (api, servers):
            cluster = Workload(management, api.namespace, "prod", KUBERNETES_MIRROR=f"{mirror.url}/release")
            cluster.create(control_planes, workers, version=OLD)
            cluster.connect()
            cluster.wait_machines(control_planes + workers)
            assert kubelets(cluster) == [OLD] * (control_planes + workers)
            yield servers, cluster

    with bare.open_mirror(lab.folder / "mirror") as mirror:
        yield make


def kubelets(cluster):
    nodes = wait_for(lambda: cluster.api.list("Node"))  # the kept connection ends with the API server that it went to
    return [node["status"]["nodeInfo"]["kubeletVersion"] for node in nodes]


def identities(cluster):
    nodes = cluster.api.list("Node")
    objects = [*cluster.machines(), *nodes]
    return [each["metadata"]["uid"] for each in objects] + [field(node, "status.nodeInfo.bootID") for node in nodes]


def change_workers(cluster, **template):
    cluster.objects.patch(*WORKERS, {"spec": {"template": {"spec": template}}})


def wait_up_to_date(cluster, owner, count):
    def is_upgraded(machine):
        return machine["spec"]["version"] == NEW and condition(machine, "UpToDate").get("status") == "True"

    def is_done(seen):
        for operation in cluster.objects.list("FerruleOperation"):
            assert field(operation, "status.phase") != "Failed", operation["status"]
        # For a moment, a MachineDeployment's status has the new generation and the old counts.
        if not all(is_upgraded(each) for each in cluster.machines() if each["metadata"]["name"].startswith(owner[1])):
            return False
        status = seen["status"]
        counts = [status.get(key) for key in ("replicas", "upToDateReplicas", "readyReplicas")]
        return status["observedGeneration"] == seen["metadata"]["generation"] and counts == [count] * 3

    wait_for(lambda: cluster.objects.get(*owner), is_done, what=f"the {owner[0]}", timeout=2 * SLOW)


def server_in_kubeadm(servers):
    """A worker's kubeadm takes no time, so this finds a control plane's."""

    def find():
        return [each for each in servers if each.run("pgrep", "-f", "upgrade node --skip", check=False).stdout]

    return wait_for(find, what="kubeadm upgrade node", timeout=SLOW)[0]


def test_five_hosts_are_upgraded_in_place_through_a_crash_and_a_power_cut(bare_cluster, management):
    with bare_cluster(3, 2) as (servers, cluster), management.updates_in_place():
        api = cluster.objects
        deploy_guarded_service(cluster.api)
        worker = cluster.servers(control_plane=False)[0]
        worker.write(VOLUME, "precious")
        cluster.run_probe("probe", worker.name, "password")
        before, boot_ids = identities(cluster), {each.name: each.shell("cat /run/lab/boot_id") for each in servers}
        wait_for(lambda: service_answers(servers), timeout=SLOW)

        with outages(endpoint_of(cluster)) as endpoint_gaps, outages(lambda: service_answers(servers)) as service_gaps:
            api.patch(*CONTROL_PLANE, {"spec": {"version": NEW, "rollout": NO_SURGE}})
            first = server_in_kubeadm(servers)
            management.server.run("pkill", "-KILL", "-x", "ferrule-control")
            unlucky = server_in_kubeadm([each for each in servers if each is not first])
            unlucky.power_off()
            unlucky.power_on()
            wait_up_to_date(cluster, CONTROL_PLANE, 3)
            change_workers(cluster, version=NEW)
            wait_up_to_date(cluster, WORKERS, 2)

        print(f"the endpoint was silent for {max(endpoint_gaps):.1f} s, and the Service for {max(service_gaps):.1f} s")
        assert kubelets(cluster) == [NEW] * 5 and cluster.api.request("GET", "/version")["gitVersion"] == NEW
        assert set(before) - set(identities(cluster)) == {boot_ids[unlucky.name].strip()}
        assert [server.boots for server in servers] == [1 + (server is unlucky) for server in servers]
        assert worker.read(VOLUME) == "precious"
        assert not any(node["spec"].get("unschedulable") for node in cluster.api.list("Node"))
        assert [condition(each, "UpToDate")["status"] for each in cluster.machines()] == ["True"] * 5
        assert len(api.list("FerruleOperation")) == 5
        assert max(endpoint_gaps) < 2 * LONGEST_HANDOVER_SECONDS  # kube-vip lasts until its own API server has gone
        assert max(service_gaps) < 10


def test_anything_else_is_replaced_and_gets_the_version_too(bare_cluster, management):
    with bare_cluster(1, 1, spares=1) as (_, cluster):
        api = cluster.objects
        old = [machine["metadata"]["name"] for machine in cluster.machines()]
        api.patch(*CONTROL_PLANE, {"spec": {"version": NEW}})
        manuals_wait = ["wait", *CONTROL_PLANE, "--for", f"jsonpath={{.status.version}}={NEW}", f"--timeout={SLOW}s"]
        management.kubectl("-n", api.namespace, *manuals_wait, timeout=2 * SLOW)
        wait_up_to_date(cluster, CONTROL_PLANE, 1)
        change_workers(cluster, version=NEW)
        old = [machine["metadata"]["name"] for machine in cluster.wait_machines(2, without=old)]
        assert kubelets(cluster) == [NEW] * 2

        with management.updates_in_place():
            spec = api.get("KubeadmConfigTemplate", WORKERS[1])["spec"]
            spec["template"]["spec"]["preKubeadmCommands"] = ["touch /run/changed"]
            api.new("KubeadmConfigTemplate", "changed", spec=spec)
            change_workers(cluster, bootstrap={"configRef": {"name": "changed"}})
            cluster.wait_machines(2, without=[name for name in old if name.startswith(WORKERS[1])])
        assert cluster.servers(control_plane=False)[0].exists("/run/changed") and api.list("FerruleOperation") == []
