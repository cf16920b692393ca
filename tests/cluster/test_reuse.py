"""The manual's first cluster, and then its hosts' later lives. Each test starts where the one before it ended."""

import ipaddress

import pytest

from harness.api import condition, field
from harness.lab import parts
from harness.lab.management import SLOW
from harness.lab.workload import CONTROL_PLANE_LABEL, Workload
from harness.wait import wait_for
from traces import credentials_of, files_with, pod_processes, wait_free

# `kubeadm reset` empties the last two folders.
SITE_FILES = {
    "/etc/cni/net.d/README": "Not a configuration.\n",
    "/etc/kubernetes/manifests/.site": "The kubelet skips hidden files.\n",
    "/var/lib/kubelet/seccomp/site.json": "{}\n",
}
INSTALL_KUBERNETES = 'cd "/opt/kubernetes/$FERRULE_KUBERNETES_VERSION" && ln -sf "$PWD/kubeadm" "$PWD/kubelet" /usr/bin'


def site_image(server):
    for path, content in SITE_FILES.items():
        server.write(path, content)
    server.install("/etc/ferrule/hooks/prepare.d/50-kubernetes", INSTALL_KUBERNETES)


@pytest.fixture(scope="module")
def hosts(fleet):
    with fleet(2, image=site_image) as enrolled:
        yield enrolled


@pytest.fixture(scope="module")
def first(management, hosts):
    return Workload(management, hosts[0].namespace, "first")


@pytest.fixture(scope="module")
def credentials():
    return set()


def check_worker_runs_a_pod(workload, name):
    (worker,) = workload.servers(control_plane=False)
    pod = workload.run_probe(name, worker.name, f"password-of-{name}")
    node_range = ipaddress.ip_network(workload.api.get("Node", worker.name)["spec"]["podCIDR"])
    assert ipaddress.ip_address(pod["status"]["podIP"]) in node_range
    return worker, node_range


def check_machines_have_their_nodes(workload, servers, version):
    for machine in workload.wait_machines(len(servers)):
        node = workload.api.get("Node", machine["status"]["nodeRef"]["name"])
        provider_id = f"ferrule://{workload.objects.namespace}/{node['metadata']['name']}"
        assert machine["spec"]["providerID"] == node["spec"]["providerID"] == provider_id
        assert node["status"]["nodeInfo"]["kubeletVersion"] == version
    assert {node["metadata"]["name"] for node in workload.api.list("Node")} == {server.name for server in servers}


def check_kube_vip_has_left_the_super_admin(workload):
    (server,) = workload.servers(control_plane=True)
    mounted = "cmp /proc/$(pgrep -x kube-vip)/root/etc/kubernetes/admin.conf /etc/kubernetes/admin.conf"
    assert server.run("sh", "-c", mounted, check=False).returncode == 0
    bootstrapped = condition(workload.objects.get("FerruleHost", server.name), "Bootstrapped")
    assert bootstrapped["message"] == "Bootstrap succeeded."


def check_is_clean(server, credentials):
    assert files_with(server, credentials) == []
    assert server.shell("ip -brief link | cut -d ' ' -f 1 | cut -d @ -f 1").split() == ["lo", "eth0"]
    assert len(server.shell("ip -4 -oneline address show dev eth0").splitlines()) == 1
    assert len(server.shell("ip route").splitlines()) == 2
    assert server.shell("nft list ruleset; ctr -n k8s.io containers list --quiet") == ""
    folders = "/etc/cni /etc/kubernetes /var/lib/cni /var/lib/etcd /var/lib/kubelet /var/log/pods /var/log/containers"
    files = server.shell(f"find {folders} ! -type d 2>/dev/null || :").split()
    assert {path: server.read(path) for path in files} == SITE_FILES


def test_the_shipped_template_makes_a_cluster_that_runs_a_pod(first, hosts, credentials):
    first.create(1, 1)
    first.connect()
    check_machines_have_their_nodes(first, hosts[1], parts.KUBERNETES_VERSION)
    check_kube_vip_has_left_the_super_admin(first)
    worker, _ = check_worker_runs_a_pod(first, "one")

    # The search must be able to find each kind of credential, or finding none later would show nothing.
    credentials.update(credentials_of(first))
    found = "\n".join(files_with(worker, credentials))
    for place in (
        "/etc/cni/net.d/lab-kubeconfig",
        "/etc/kubernetes/kubelet.conf",
        "/var/log/pods",
        "/var/lib/containerd",
    ):
        assert place in found


def test_a_worker_that_is_scaled_away_and_back_runs_pods_in_its_new_range(first, credentials):
    (worker,) = first.servers(control_plane=False)
    earlier_range = first.api.get("Node", worker.name)["spec"]["podCIDR"]
    worker.write("/var/lib/rook/rook-ceph/mon-a/data", "wanted")
    first.scale_workers(0)
    first.wait_machines(1)
    wait_free(first.objects, worker)

    check_is_clean(worker, credentials)
    assert worker.boots == 2
    assert worker.read("/var/lib/rook/rook-ceph/mon-a/data") == "wanted"
    checks = first.objects.get("FerruleReport", worker.name)["status"]["checks"]
    (leftovers,) = (check for check in checks if check["name"] == "leftovers")
    assert leftovers["result"] == "Warn" and "/var/lib/rook" in leftovers["message"]

    first.scale_workers(1)
    first.wait_machines(2)
    assert str(check_worker_runs_a_pod(first, "two")[1]) != earlier_range
    credentials.update(credentials_of(first))


def test_a_host_whose_runtime_is_dead_is_not_free_until_its_containers_are_gone(management, first, credentials):
    (worker,) = first.servers(control_plane=False)
    (machine,) = first.machines(f"!{CONTROL_PLANE_LABEL}")
    no_drain = {"machine.cluster.x-k8s.io/exclude-node-draining": ""}
    first.objects.patch("Machine", machine["metadata"]["name"], {"metadata": {"annotations": no_drain}})
    worker.run("systemctl", "mask", "--now", "containerd.service")
    assert "sleep" in pod_processes(worker)

    first.scale_workers(0)
    phases = (field(host, "status.phase") for host in first.objects.watch("FerruleHost", worker.name))
    assert next(phase for phase in phases if phase not in ("Provisioned", "Releasing")) == "Quarantined"
    logs = ("logs", "-n", first.objects.namespace, worker.name, "--release")
    wait_for(lambda: "the container runtime at" in management.ferrulectl(*logs, check=False).stdout)
    assert pod_processes(worker) == []

    worker.shell("systemctl unmask containerd.service; systemctl start containerd.service")
    wait_free(first.objects, worker)
    check_is_clean(worker, credentials)
    first.wait_machines(1)


def test_a_deleted_cluster_leaves_no_credential(first, hosts, credentials):
    (control_plane,) = first.servers(control_plane=True)
    control_plane.shell("install -D /etc/kubernetes/admin.conf /root/.kube/config")
    first.delete()
    for server in hosts[1]:
        wait_free(first.objects, server)
        check_is_clean(server, credentials)


def test_the_cluster_class_makes_another_with_its_own_version_and_pod_range(management, hosts):
    api, servers = hosts
    second = Workload(management, api.namespace, "second", POD_CIDR="10.50.0.0/16")
    second.create(1, 1, "--flavor=topology", version=parts.EARLIER_VERSION)
    second.connect()
    check_machines_have_their_nodes(second, servers, parts.EARLIER_VERSION)
    check_kube_vip_has_left_the_super_admin(second)
    assert check_worker_runs_a_pod(second, "three")[1].subnet_of(ipaddress.ip_network("10.50.0.0/16"))

    def dns_addresses():
        return [pod["status"]["podIP"] for pod in second.api.within("kube-system").list("Pod", "k8s-app=kube-dns")]

    assert all(address.startswith("10.50.") for address in wait_for(dns_addresses, timeout=SLOW))
