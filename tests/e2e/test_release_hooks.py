"""The shipped release hooks, with stand-ins for the distributions' programs."""

import pytest

from harness.assignment import install_release_hooks

HOOKS = "/usr/lib/ferrule/hooks/release.d"


@pytest.fixture
def run_hook(host):
    install_release_hooks(host)
    return lambda name: host.run(f"{HOOKS}/{name}", check=False)


def stand_in(host, name, script=""):
    host.install(f"/usr/local/bin/{name}", f'echo "{name} $*" >>/var/calls\n{script}')


def test_each_hook_does_not_apply_without_its_distribution(host, run_hook):
    host.write("/var/lib/kubelet/config.yaml", "")
    assert [run_hook(name).returncode for name in ("50-kubeadm", "50-k3s-rke2", "50-k0s")] == [77, 77, 77]
    assert host.exists("/var/lib/kubelet/config.yaml")


def test_the_kubeadm_hook_names_the_runtime_and_checks_the_result(host, run_hook):
    stand_in(host, "kubeadm")
    assert run_hook("50-kubeadm").returncode == 0
    host.write(
        "/var/lib/kubelet/kubeadm-flags.env", 'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///a.sock"'
    )
    host.write("/etc/kubernetes/kubelet.conf", "")
    result = run_hook("50-kubeadm")
    assert (result.returncode, result.stderr) == (1, "kubeadm reset has left /etc/kubernetes/kubelet.conf\n")
    assert host.read("/var/calls") == "kubeadm reset --force\nkubeadm reset --force --cri-socket=unix:///a.sock\n"


@pytest.mark.parametrize("name", ["k3s", "rke2"])
def test_the_rancher_hook_removes_state_but_not_the_image_or_a_volume(host, run_hook, name):
    state = f"/var/lib/rancher/{name}"
    removed = [f"{state}/agent/client-kubelet.crt", f"{state}/server/db/state.db", "/etc/rancher/node/password"]
    kept = [
        f"{state}/agent/images/all.tar",
        f"{state}/storage/pvc/data",
        f"/etc/rancher/{name}/registries.yaml",
        "/opt/volume/data",
    ]
    for path in removed + kept:
        host.write(path, "")
    stand_in(host, f"{name}-killall.sh")
    stand_in(host, "systemctl", f'[ "$1" != cat ] || [ "$2" = {name}-agent.service ]')
    host.run("sh", "-c", "mkdir -p /var/lib/kubelet/pods/v && mount --bind /opt/volume /var/lib/kubelet/pods/v")

    stand_in(host, "umount", "exit 32")
    result = run_hook("50-k3s-rke2")
    assert result.returncode == 1
    assert "still mounted under /var/lib/kubelet" in result.stderr
    host.path("/usr/local/bin/umount").unlink()
    assert [run_hook("50-k3s-rke2").returncode for _ in range(2)] == [0, 0]
    assert [path for path in [*removed, "/var/lib/kubelet", *kept] if host.exists(path)] == kept
    assert f"systemctl disable --now {name}-agent.service\n{name}-killall.sh" in host.read("/var/calls")


def test_the_k0s_hook_resets_a_stopped_k0s(host, run_hook):
    stand_in(host, "k0s", '[ "$1" != stop ]')
    assert run_hook("50-k0s").returncode == 0
    assert host.read("/var/calls") == "k0s stop\nk0s reset\n"
