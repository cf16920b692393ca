"""The shipped release hooks, with stand-ins for the distributions' programs."""

import time

import pytest

from harness.assignment import install_release_hooks

HOOKS = "/usr/lib/ferrule/hooks/release.d"


@pytest.fixture
def run_hook(host):
    install_release_hooks(host)
    return lambda name, **env: host.run(f"{HOOKS}/{name}", check=False, env=env)


def stand_in(host, name, script=""):
    host.install(f"/usr/local/bin/{name}", f'echo "{name} $*" >>/var/calls\n{script}')


def test_each_hook_does_not_apply_without_its_distribution(host, run_hook):
    host.write("/var/lib/kubelet/config.yaml", "")
    assert {run_hook(hook.name).returncode for hook in host.path(HOOKS).iterdir()} == {77}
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


def test_the_kubeadm_hook_names_the_runtime_again_after_the_reset_has_deleted_its_files(host, run_hook):
    host.install("/opt/bin/kubeadm", 'echo "$3" >>/var/calls; rm -rf /var/lib/kubelet')
    host.write("/var/lib/kubelet/instance-config.yaml", "containerRuntimeEndpoint: unix:///run/crio/crio.sock\n")
    assert [run_hook("50-kubeadm").returncode for _ in range(2)] == [0, 0]
    assert host.read("/var/calls") == "--cri-socket=unix:///run/crio/crio.sock\n" * 2

    run_hook("50-kubeadm", FERRULE_BOOTSTRAP_TIME=str(int(time.time()) + 60))
    assert host.read("/var/calls").endswith("sock\n\n"), "that was an earlier cluster's"


def test_copies_of_the_admin_kubeconfig_go_and_other_kubeconfigs_stay(host, run_hook):
    def kubeconfig(*authorities):
        return "".join(f"- cluster:\n    certificate-authority-data: {each}\n    server: x\n" for each in authorities)

    host.write("/etc/kubernetes/admin.conf", kubeconfig("ours"))
    homes = {"copy": kubeconfig("ours"), "other": kubeconfig("theirs"), "merged": kubeconfig("ours", "theirs")}
    homes["windows"] = kubeconfig("ours").replace("\n", "\r\n")
    for user, content in homes.items():
        host.write(f"/home/{user}/.kube/config", content)
    assert run_hook("40-kubeconfig-copies").returncode == 0
    assert [user for user in homes if host.exists(f"/home/{user}/.kube/config")] == ["other", "merged"]


@pytest.mark.parametrize("is_the_images", [False, True])
def test_the_rancher_hook_takes_back_only_the_clusters_mask_and_environment(host, run_hook, is_the_images):
    for program in ("k3s", "rke2", "systemctl"):
        stand_in(host, program)
    host.write("/etc/systemd/system/k3s-agent.service.env", "K3S_TOKEN=secret")
    host.symlink("/etc/systemd/system/rke2-agent.service", "/dev/null")
    bootstrap_time = int(time.time()) + (60 if is_the_images else -60)
    assert run_hook("50-k3s-rke2", FERRULE_BOOTSTRAP_TIME=str(bootstrap_time)).returncode == 0
    assert host.exists("/etc/systemd/system/k3s-agent.service.env") == is_the_images
    assert ("systemctl unmask rke2-agent.service" not in host.read("/var/calls")) == is_the_images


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
    stand_in(host, f"{name}-killall.sh", "exit 127")  # as without iptables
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


def test_the_k0s_hook_gives_each_try_the_flags_of_the_installation(host, run_hook):
    unit = "/etc/systemd/system/k0sworker.service"
    host.install("/opt/k0s/k0s", f'[ "$1" = stop ] || {{ printf "%s\\n" "$@" >/var/reset; rm -f {unit}; }}')
    flags = [
        "--cri-socket=remote:unix:///run/a.sock",
        "--data-dir=/srv/k0s data",
        "--kubelet-root-dir=/var/lib/kubelet",
    ]
    escaped = " ".join(flag.replace(" ", "\\x20") for flag in flags)
    host.write(unit, f"[Service]\nExecStart=/opt/k0s/k0s worker {escaped} --token-file=/etc/k0s.token\n")
    for _ in range(2):
        assert run_hook("50-k0s").returncode == 0
        assert host.read("/var/reset").splitlines() == ["reset", *flags]
        host.path("/var/reset").unlink()
