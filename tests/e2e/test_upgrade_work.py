"""The agent and the shipped hooks in an upgrade. tests/cluster/test_upgrade.py has the real kubeadm and kubelet."""

import pytest

from harness.assignment import note
from harness.installing import bootstrap, prepare_host, program_text, versions
from harness.mirror import PROGRAMS, Mirror
from harness.orders import Orders

OLD, NEW = "v1.33.4", "v1.34.3"
MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
PREFLIGHT = f"kubeadm-{NEW}:upgrade:node:phase:preflight"
UPGRADE = f"kubeadm-{NEW}:upgrade:node"


class Node:
    """Its kubelet is healthy while the mirror has the file healthz, which each restart decides anew."""

    def __init__(self, assigner, mirror):
        self.assigner, self.host, self.url = assigner, assigner.host, f"{mirror.url}/release"
        self.orders = Orders(assigner.api, self.host.name)
        prepare_host(assigner)
        assert bootstrap(assigner, OLD, url=self.url)["state"] == "Succeeded"
        self.host.write("/etc/kubernetes/kubelet.conf", "joined")
        self.host.write(MANIFEST, "old")
        self.host.write("/var/lib/kubelet/config.yaml", f"healthzPort: {mirror.server_port}\n")
        health = mirror.folder / "healthz"
        restart = f'rm -f {health}; [ -e "/opt/broken-$(kubelet version | cut -d" " -f2)" ] || touch {health}'
        self.host.install("/usr/local/sbin/systemctl", f'[ "$1" = restart ] || exit 0; {note("restart")}; {restart}')
        self.host.write("/var/test-journal", "")

    def order(self, version=NEW, name="u1", hold=False, **upgrade):
        self.orders.give(
            name, "upgrade", hold=hold, upgrade={"version": version, **upgrade}, kubernetes={"url": self.url}
        )


@pytest.fixture
def node(assigner, tmp_path):
    with Mirror(tmp_path / "mirror") as mirror:
        for version in (OLD, NEW):
            for name in PROGRAMS:
                mirror.add_program(version, name, program_text(name, version))
        yield Node(assigner, mirror)


def test_all_is_fetched_before_the_drain_and_nothing_runs_twice(node, assigner):
    options = {"patchesDirectory": "/etc/patches", "ignorePreflightErrors": ["Swap", "Mem"]}
    node.order(hold=True, **options)
    node.orders.wait("u1", "Waiting", "Held")
    assert versions(assigner) == [NEW, OLD, OLD]

    node.url = "http://127.0.0.1:1"
    node.order(**options)
    node.orders.wait("u1", "Succeeded")
    node.host.reboot()
    node.orders.wait("u1", "Succeeded")
    ignored = "--ignore-preflight-errors=Swap,Mem"
    assert assigner.notes() == [
        f"{PREFLIGHT}:{ignored}",
        f"{UPGRADE}:{ignored}:--patches=/etc/patches:--skip-phases=addon",
        "restart",
    ]
    assert versions(assigner) == [NEW] * 3 and not list(node.host.path("/etc/kubernetes/tmp").iterdir())


def test_what_cannot_be_done_fails_while_it_is_held(node, assigner):
    for number, (version, cause) in enumerate(
        [("v1.35.0", "cannot go from"), ("v1.33.3", "cannot go from"), ("v1.34.99", "/release/v1.34.99/")]
    ):
        node.order(version, f"u{number}", hold=True)
        assert cause in node.orders.wait(f"u{number}", "Failed", "UpgradeFailed")["message"]
    assert (versions(assigner), assigner.notes()) == ([OLD] * 3, [])


def test_it_is_taken_up_again_after_a_power_cut_at_any_step(node, assigner):
    host = node.host
    hang = f'[ -e "/opt/cut-$step" ] || {{ touch "/opt/cut-$step"; $harm; {note("hangs")}; exec sleep infinity; }}'
    host.install("/opt/on-kubeadm", f'step=$3 harm=; [ "$3" = phase ] || harm="rm {MANIFEST}"; {hang}')
    host.run("mv", "/usr/local/sbin/systemctl", "/opt/systemctl")
    host.install(
        "/usr/local/sbin/systemctl",
        f'step=$1-$(kubelet version); [ "$1" = restart ] && {{ {hang}; }}\n/opt/systemctl "$@"',
    )
    host.write(f"/opt/cut-restart-kubelet {OLD}", "")
    node.order()
    for cuts in (1, 2, 3):
        assigner.wait_note("hangs", cuts)
        host.power_off()
        host.power_on()
    node.orders.wait("u1", "Succeeded")
    assert (versions(assigner), host.read(MANIFEST)) == ([NEW] * 3, "old")


def test_a_failure_leaves_the_old_kubelet_running_and_another_try_works(node, assigner):
    host = node.host
    host.configure(hooks={"environment": {"FERRULE_KUBELET_START_SECONDS": "1"}})
    host.restart_agent()
    host.install("/opt/on-kubeadm", '[ "$3" = phase ] || { echo "error: etcd is not healthy"; exit 1; }')
    node.order()
    assert "etcd is not healthy" in node.orders.wait("u1", "Failed", "UpgradeFailed")["message"]
    assert versions(assigner)[1] == OLD and "restart" not in assigner.notes()

    host.install("/opt/on-kubeadm", '[ "$3" = phase ] || echo "# new" >>/var/lib/kubelet/config.yaml')
    host.write(f"/opt/broken-{NEW}", "")
    node.order(name="u2")
    assert "the one before it runs again" in node.orders.wait("u2", "Failed", "UpgradeFailed")["message"]
    assert versions(assigner)[1] == OLD and "# new" not in host.read("/var/lib/kubelet/config.yaml")

    host.path(f"/opt/broken-{NEW}").unlink()
    node.order(name="u3")
    node.orders.wait("u3", "Succeeded")
    assert versions(assigner) == [NEW] * 3
