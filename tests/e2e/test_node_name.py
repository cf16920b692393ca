"""Which Node a host says that it is."""

import json
import signal

from harness.api import encode
from harness.node import KUBELET_CERTIFICATE, kubelet_credential, register_node
from harness.wait import wait_output


def expect_node(host, name, source, joined):
    # Sooner than the agent's own look each minute, so that only inotify can have told it.
    host.wait_status("node", {"name": name, "source": source, "joined": joined}, timeout=20)


def test_better_evidence_takes_over_as_it_appears(new_host):
    host = new_host(hostname="N01")
    host.start_agent()
    expect_node(host, "n01", "Hostname", False)

    flags = 'KUBELET_KUBEADM_ARGS="--node-ip=192.0.2.10 --hostname-override=worker-a.example.test"\r\n'
    host.write("/var/lib/kubelet/kubeadm-flags.env", flags)
    expect_node(host, "worker-a.example.test", "KubeletFlag", False)

    host.write("/var/lib/kubelet/pki/kubelet-client-2025.pem", kubelet_credential("worker-b").certificate)
    host.symlink(KUBELET_CERTIFICATE, "kubelet-client-2025.pem")
    expect_node(host, "worker-b", "KubeletCertificate", True)

    host.configure(nodeName="worker-c")
    host.agent.signal(signal.SIGHUP)
    expect_node(host, "worker-c", "Configuration", True)


def test_each_distributions_certificate_is_found_and_missed(host, control_plane):
    host.start_agent()
    pair = kubelet_credential("joined")
    inline = {"client-certificate-data": encode(pair.certificate), "client-key-data": encode(pair.key)}
    for path, text, folder in [
        (KUBELET_CERTIFICATE, pair.key + pair.certificate, "/var/lib/kubelet"),
        ("/var/lib/rancher/k3s/agent/client-kubelet.crt", pair.certificate, "/var/lib/rancher"),
        ("/var/lib/rancher/rke2/agent/client-kubelet.crt", pair.certificate, "/var/lib/rancher"),
        ("/var/lib/k0s/kubelet/pki/kubelet-client-current.pem", pair.certificate, "/var/lib/k0s"),
        ("/etc/kubernetes/kubelet.conf", json.dumps(control_plane.config(inline)), "/etc/kubernetes"),
    ]:
        host.write(path, text)
        expect_node(host, "joined", "KubeletCertificate", True)
        host.run("rm", "-r", folder)
        expect_node(host, host.name, "Hostname", False)


def test_a_default_host_name_is_not_ready_until_it_changes(new_host):
    host = new_host(hostname="localhost.localdomain")
    host.start_agent()
    code, text = host.get("/readyz")
    assert (code, "hostname: " in text) == (503, True)
    assert host.ferrulectl("check", check=False).returncode == 1
    late = host.ferrulectl("wait", "--timeout", "0", check=False)
    assert (late.returncode, "localhost.localdomain" in late.stderr) == (1, True)

    waiter = host.spawn("ferrulectl", "wait")
    wait_output(waiter, "Waiting: hostname")
    host.set_hostname("n01")
    assert waiter.wait() == 0
    host.ferrulectl("check")
    expect_node(host, "n01", "Hostname", False)


def test_a_host_name_that_flips_changes_neither_host_nor_node(controller, approved_host, api):
    host = approved_host(start=False)
    host.write(KUBELET_CERTIFICATE, kubelet_credential(host.name).certificate)
    host.start_agent()
    host.wait_status("connection.state", "Connected")

    host.set_hostname(f"{host.name}.example.test")
    host.reboot()
    for name in (host.hostname, host.name):
        register_node(api, name, host.boot_id)
    api.wait_field("FerruleHost", host.name, "status.nodeRef.name", host.name)
    report = api.wait_field("FerruleReport", host.name, "status.bootID", host.boot_id)["status"]
    [check] = [check for check in report["checks"] if check["name"] == "hostname"]
    assert (check["result"], host.hostname in check["message"]) == ("Warn", True)
