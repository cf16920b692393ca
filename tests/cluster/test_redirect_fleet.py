"""A host follows its management cluster by the steps of docs/move.md, with no command on the host. The cluster
is this module's own, since its CA changes. Each test starts where the one before it ended."""

import pytest
import yaml

from harness.api import encode, field
from harness.lab.management import SLOW, Management
from harness.lab.server import NETWORK
from harness.pki import Authority
from harness.wait import wait_for

pytestmark = pytest.mark.long

PKI = "/etc/kubernetes/pki"
NEW_ADDRESS = NETWORK[250]


@pytest.fixture(scope="module")
def cluster_and_host(lab):
    cluster, server = Management(lab, "rotating"), lab.new_server("follower")
    cluster.start()
    cluster.install_ferrule_alone()
    cluster.api.new("Namespace", "team-a")
    cluster.enroll("team-a", [server])
    yield cluster, server
    assert server.boots == 1
    lab.discard(server)
    lab.discard(cluster.server)


def redirect(cluster, server, namespace, to_namespace=None, /, **fields):
    token = yaml.safe_load(cluster.ferrulectl("token", "create", "-n", to_namespace or namespace).stdout)
    token["clusters"][0]["cluster"] |= fields
    path = cluster.folder / "next.kubeconfig"
    path.write_text(yaml.safe_dump(token))
    cluster.ferrulectl("redirect", "-n", namespace, server.name, "--to", path, timeout=SLOW)


def switches(cluster, server, namespace):
    """By the agent's journal, which also shows that it can be reached."""
    journal = cluster.ferrulectl("logs", "-n", namespace, server.name, "-u", "ferrule-agent", check=False).stdout
    return [line for line in journal.splitlines() if "switched to" in line]


def wait_switches(cluster, server, namespace, count):
    return wait_for(lambda: switches(cluster, server, namespace), lambda lines: len(lines) == count, timeout=SLOW)


def test_a_wrong_address_strands_nobody_and_the_right_one_is_taken(cluster_and_host):
    cluster, server = cluster_and_host
    api = cluster.api.within("team-a")
    redirect(cluster, server, "team-a", server=f"https://{cluster.server.address}:1")
    api.wait_field("FerruleReport", server.name, "status.redirect.reason", "Unreachable")
    assert field(api.get("FerruleHost", server.name), "status.phase") == "Available"

    cluster.server.run("ip", "address", "add", f"{NEW_ADDRESS}/32", "dev", "eth0")
    redirect(cluster, server, "team-a", server=f"https://{NEW_ADDRESS}:6443", **{"tls-server-name": "kubernetes"})
    assert str(NEW_ADDRESS) in wait_switches(cluster, server, "team-a", 1)[0]


def test_the_host_is_handed_to_another_namespace(cluster_and_host):
    cluster, server = cluster_and_host
    cluster.api.new("Namespace", "team-b")
    redirect(cluster, server, "team-a", "team-b")
    cluster.api.within("team-b").wait("FerruleHost", server.name)
    cluster.ferrulectl("approve", "-n", "team-b", server.name)
    cluster.ferrulectl("wait", "-n", "team-b", f"host/{server.name}", "--for", "connected", timeout=SLOW)
    cluster.api.within("team-a").delete("FerruleHost", server.name)
    wait_switches(cluster, server, "team-b", 2)


def test_the_clusters_ca_is_rotated(cluster_and_host):
    cluster, server = cluster_and_host
    master, new = cluster.server, Authority().pair
    both = new.certificate + master.read(f"{PKI}/ca.crt")
    master.write(f"{PKI}/ca.crt", both)
    master.write(f"{PKI}/new-ca.crt", new.certificate)
    master.write(f"{PKI}/new-ca.key", new.key, 0o600)
    signer = master.shell("pgrep -x kube-controller")
    manifest = "/etc/kubernetes/manifests/kube-controller-manager.yaml"
    master.shell(
        rf"sed -E 's,(--cluster-signing-.*/)ca\.,\1new-ca.,' {manifest} >/root/manifest; mv /root/manifest {manifest}"
    )
    wait_for(lambda: master.run("pgrep", "-x", "kube-controller", check=False).stdout not in ("", signer), timeout=SLOW)

    redirect(cluster, server, "team-b", **{"certificate-authority-data": encode(both)})
    wait_switches(cluster, server, "team-b", 3)

    master.shell(f"""cd {PKI}; cp new-ca.crt ca.crt; cp new-ca.key ca.key
        rm apiserver.* apiserver-kubelet-client.* ../*.conf /var/lib/kubelet/pki/kubelet-client*
        kubeadm init phase certs all --config=/root/kubeadm.yaml
        kubeadm init phase kubeconfig all --config=/root/kubeadm.yaml""")
    cluster.fetch_kubeconfig()
    master.power_off()
    master.power_on()
    wait_switches(cluster, server, "team-b", 3)
