"""What a release removes, what it keeps, and when it reboots. tests/cluster does the same with real clusters."""

import json

import pytest

from harness.assignment import RECORDS, note
from harness.checks import checks_of
from harness.process import run
from harness.wait import wait_for

CNI = "/etc/cni/net.d"
SITE_NETWORK = json.dumps({"name": "site", "plugins": [{"type": "bridge"}]})
CLUSTER_FILES = [
    f"{CNI}/10-calico.conflist",
    f"{CNI}/calico-kubeconfig",
    f"{CNI}/multus.d/multus.kubeconfig",
    "/var/lib/cni/networks/pods/10.244.1.2",
    "/var/lib/calico/nodename",
    "/var/log/pods/default_app_1/app/0.log",
    "/var/log/containers/app_default_app-1.log",
]


def script(*lines):
    return "\n".join(["#!/bin/sh -e", *lines])


def reboot_when_asked(assigner, count=1):
    message = assigner.wait("Releasing", reason="Rebooting")["message"]
    assigner.wait_note("reboot", count)
    assigner.host.reboot()
    return message


def write_all(host, paths):
    for path in paths:
        host.write(path, f"token of {path}")


def existing(host, paths):
    return [path for path in paths if host.exists(path)]


def test_the_clusters_files_go_and_the_sites_stay(assigner):
    host = assigner.host
    before = [f"{CNI}/99-loopback.conf", "/var/lib/cni/networks/site/lock", "/var/log/containers/site.log"]
    since = [f"{CNI}/87-podman-bridge.conflist", f"{CNI}/11-packaged.conflist", "/var/lib/rook/mon-a/keyring"]
    write_all(host, before)
    host.install("/usr/local/bin/dpkg-query", "case $2 in *packaged*) ;; *) exit 1 ;; esac")
    assigner.bootstrap(script("true"))
    write_all(host, CLUSTER_FILES + since + ["/opt/volume/data"])
    host.run("mount", "--mkdir", "--bind", "/opt/volume", "/var/lib/calico/mounted")
    host.symlink("/var/log/pods/linked", "/opt/volume")

    assigner.release()

    assert existing(host, before + CLUSTER_FILES + since) == before + since
    assert host.exists("/opt/volume/data") and not host.exists(f"{CNI}/multus.d")
    assert assigner.notes() == []
    leftovers = checks_of(host.status())["leftovers"]
    assert leftovers["result"] == "Warn"
    assert leftovers["message"].endswith(f"network of {since[0]}; a cluster's data is kept in /var/lib/rook")


def test_the_sites_files_outlast_a_reset_that_empties_their_folders(assigner):
    host = assigner.host
    manifest, retired, login = "/etc/kubernetes/manifests/site.yaml", f"{CNI}/old.conf", "/var/lib/kubelet/config.json"
    write_all(host, [manifest, retired, login])
    assigner.hook("release.d/50-reset", "rm -rf /etc/kubernetes/manifests/* /var/lib/kubelet")
    assigner.bootstrap(script("true"))
    host.write(login, "renewed", 0o600)
    host.path(retired).unlink()
    host.write("/etc/kubernetes/manifests/by-hand.yaml", "kind: Pod")
    host.write("/var/lib/kubelet/seccomp/by-hand.yaml", "another")
    host.write("/etc/kubernetes/manifests/with-a-secret.yaml", "password: x")

    assigner.release()

    assert (host.read(manifest), host.read(login)) == (f"token of {manifest}", "renewed")
    assert host.path(login).stat().st_mode & 0o777 == 0o600
    assert not host.exists(retired)
    copies = {(file.stem, file.read_text()) for file in host.path(f"{RECORDS}/removed").iterdir()}
    assert copies == {("by-hand.yaml", "kind: Pod"), ("by-hand.yaml", "another")}


def test_the_sites_cni_configuration_comes_back_from_a_plugin_but_not_from_an_administrator(assigner):
    host = assigner.host
    for name in ("renamed", "chained", "edited"):
        host.write(f"{CNI}/{name}.conflist", SITE_NETWORK.replace("site", name))
    assigner.bootstrap(script("true"))
    host.path(f"{CNI}/renamed.conflist").rename(host.path(f"{CNI}/renamed.conflist.cilium_bak"))
    host.install("/opt/cni/bin/istio-cni", "")
    host.write(f"{CNI}/chained.conflist", json.dumps({"plugins": [{"type": "bridge"}, {"type": "istio-cni"}]}))
    edited = json.dumps({"plugins": [{"type": "bridge", "mtu": 9000}]})
    host.write(f"{CNI}/edited.conflist", edited)

    assigner.release()

    assert {file.name: file.read_text() for file in host.path(CNI).iterdir()} == {
        "renamed.conflist": SITE_NETWORK.replace("site", "renamed"),
        "chained.conflist": SITE_NETWORK.replace("site", "chained"),
        "edited.conflist": edited,
    }


@pytest.mark.parametrize(
    ("change", "undo", "aspect"),
    [
        ("ip link add any-cni type bridge", "ip link delete any-cni", "interfaces"),
        ("ip address add 192.0.2.100/32 dev eth0", "ip address delete 192.0.2.100/32 dev eth0", "addresses"),
        ("ip route add 10.244.2.0/24 via 192.0.2.11", "ip route delete 10.244.2.0/24", "routes"),
        ("ip rule add priority 9 lookup 2004", "ip rule delete priority 9", "routing rules"),
        ("iptables-nft -A FORWARD -j ACCEPT", "iptables-nft -F", "nftables rules"),
        ("iptables-legacy -A FORWARD -j ACCEPT", "iptables-legacy -F", "iptables rules"),
        ("ip6tables-legacy -A FORWARD -j ACCEPT", "ip6tables-legacy -F", "iptables rules"),
    ],
    ids=lambda value: value.split(" -")[0].replace(" ", "-")[:16],
)
def test_any_change_to_the_network_takes_a_reboot_unless_a_hook_takes_it_back(assigner, cleanup, change, undo, aspect):
    cleanup.callback(run, *undo.split(), check=False)  # test hosts share their network, and keep it over a reboot
    assigner.hook("release.d/60-site", f"{note('hook')}; [ ! -e /etc/undo ] || {undo}")
    assigner.bootstrap(script(change))
    assigner.order_release()
    assert reboot_when_asked(assigner).endswith(f"its {aspect} are not as before bootstrap")
    assigner.wait("Released")
    assert assigner.notes() == ["hook", "reboot"]

    assigner.patch(None)
    run(*undo.split())
    assigner.bootstrap(script(change, "touch /etc/undo"))
    assigner.release()
    assert assigner.notes() == ["hook", "reboot", "hook"]


def test_a_host_that_may_not_reboot_by_itself_waits_for_one(assigner, cleanup):
    cleanup.callback(run, "ip", "link", "delete", "any-cni")
    assigner.host.configure(bootstrap={"rebootIfNeeded": False})
    assigner.host.restart_agent()
    assigner.bootstrap(script("ip link add any-cni type bridge"))
    assigner.order_release()
    assert "its interfaces are not as before" in assigner.wait("ReleaseFailed", reason="RebootRequired")["message"]
    assigner.host.reboot()
    assigner.wait("Released")
    assert assigner.notes() == []


def test_daemons_that_the_data_started_are_ended_and_others_are_not(assigner):
    host = assigner.host
    assigner.bootstrap(script("setsid sleep 301 &", "setsid sh -c 'trap \"\" TERM; exec sleep 302' &"))
    other = host.spawn("sleep", "303")
    assigner.release()
    assert [command for command in host.commands() if command.startswith("sleep")] == ["sleep 303"]
    other.kill()


def test_a_kubelet_that_no_hook_stops_keeps_the_host_from_being_free(assigner):
    host = assigner.host
    host.run("cp", "/usr/bin/sleep", "/usr/local/bin/kubelite")
    assigner.bootstrap(script("true"))
    kubelet = host.spawn("kubelite", "300")
    assigner.order_release()
    assert "a running kubelite" in assigner.wait("Releasing", reason="Rebooting")["message"]
    assigner.wait_note("reboot")
    kubelet.kill()
    host.reboot(agent=False)
    kubelet = host.spawn("kubelite", "300")
    host.restart_agent()

    assert "a running kubelite" in assigner.wait("ReleaseFailed", reason="ClusterStillRunning")["message"]
    kubelet.kill()
    assigner.wait("Released")
    assert assigner.notes() == ["reboot"]


def test_a_free_host_on_which_a_kubelet_runs_is_not_ready(host):
    host.run("cp", "/usr/bin/sleep", "/usr/local/bin/kubelite")
    host.configure(checks={"intervalSeconds": 1})
    kubelet = host.spawn("kubelite", "300")
    host.start_agent()
    status = wait_for(host.status, lambda status: not status["ready"])
    assert checks_of(status)["leftovers"]["message"] == "a cluster has left a running kubelite"
    kubelet.kill()
    host.wait_status("ready", True)


def test_an_ordered_reboot_is_tried_once_for_a_hook_that_fails(assigner):
    assigner.hook("release.d/50-busy", f"{note('hook')}; [ -e /etc/unmounted ]")
    assigner.bootstrap(script("true"))
    assigner.order_release("Reboot")
    assert "could not be reset yet" in reboot_when_asked(assigner)
    assigner.wait("ReleaseFailed", reason="ReleaseHookFailed")
    assigner.wait_note("hook", 3)
    assert assigner.notes().count("reboot") == 1

    assigner.host.write("/etc/unmounted", "")
    assert "has been reset" in reboot_when_asked(assigner, 2)
    assigner.wait("Released")


@pytest.mark.parametrize("history", ["adopted", "bootstrapped by 0.1.0"])
def test_without_a_snapshot_files_are_judged_by_their_age_and_the_host_reboots(assigner, history):
    host = assigner.host
    host.write(f"{CNI}/99-site.conflist", SITE_NETWORK)
    if history == "adopted":
        assigner.assign(adopt=True)
        assigner.wait("Succeeded")
        host.path("/var/lib/kubelet/pki").mkdir(parents=True)
        since = host.path("/var/lib/kubelet/pki")
    else:
        assigner.bootstrap(script("true"))
        since = host.path(f"{RECORDS}/{assigner.id}.work")
        (since / "snapshot.json").unlink()

    def a_tick_has_passed():
        host.write("/var/tick", "")
        return host.path("/var/tick").stat().st_mtime_ns > since.stat().st_mtime_ns

    wait_for(a_tick_has_passed)
    write_all(host, CLUSTER_FILES)
    assigner.order_release()
    assert reboot_when_asked(assigner).endswith("Pods have run here")
    assigner.wait("Released")
    assert existing(host, [f"{CNI}/99-site.conflist", *CLUSTER_FILES]) == [f"{CNI}/99-site.conflist"]
