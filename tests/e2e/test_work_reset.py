"""The work of the kind `reset`, on the agent's side alone."""

import pytest

from harness.assignment import note
from harness.orders import Orders
from harness.wait import wait_for

SITE_NETWORK = "/etc/cni/net.d/10-site.conf"
POD_LOG = "/var/log/pods/default_web_1/web/0.log"


@pytest.fixture
def orders(assigner):
    return Orders(assigner.api, assigner.host.name)


def join_by_hand(host):
    """File times are coarse, so this waits for the next tick."""
    host.write(SITE_NETWORK, "{}")

    def now():
        host.write("/var/tick", "")
        return host.path("/var/tick").stat().st_mtime_ns

    for path in ("/var/lib/kubelet/pki/kubelet.key", "/etc/cni/net.d/10-calico.conflist", POD_LOG):
        before = now()
        wait_for(now, before.__lt__)
        host.write(path, "of the cluster")


def test_a_reset_removes_what_came_after_the_joining_and_reboots(assigner, orders):
    host = assigner.host
    join_by_hand(host)
    assigner.hook("release.d/10-note", f"rm -r /var/lib/kubelet; {note('since-$FERRULE_BOOTSTRAP_TIME')}")
    orders.give("a", "reset")
    assigner.wait_note("reboot")
    orders.wait("a", "Running", "Rebooting")
    host.reboot()
    orders.wait("a", "Succeeded")
    assert assigner.notes() == ["since-0", "reboot"]
    assert host.exists(SITE_NETWORK)
    assert not host.exists("/etc/cni/net.d/10-calico.conflist") and not host.exists(POD_LOG)


def test_a_host_that_never_joined_loses_nothing(assigner, orders):
    files = {"/etc/kubernetes/manifests/kube-vip.yaml": "kind: Pod", SITE_NETWORK: "{}"}
    for path, text in files.items():
        assigner.host.write(path, text)
    assigner.hook("release.d/10-as-kubeadm", f"rm /etc/kubernetes/manifests/*; {note('reset')}")
    orders.give("a", "reset")
    orders.wait("a", "Succeeded")
    assert {path: assigner.host.read(path) for path in files} == files
    assert assigner.notes() == ["reset"]


def test_a_held_assignment_refuses_a_reset(assigner, orders):
    assigner.hook("release.d/10-note", note("reset"))
    assigner.bootstrap("#!/bin/sh\n")
    assigner.patch({"release": {"cleanup": "GiveUp"}})
    assigner.patch(None)
    assigner.wait("Succeeded", reason="AssignmentWithdrawn")
    orders.give("a", "reset", hold=True)
    assert assigner.id in orders.wait("a", "Failed", "HostNotFree")["message"]
    assert assigner.notes() == []


def test_a_reset_that_fails_or_may_not_reboot_says_so(assigner, orders):
    assigner.host.configure(bootstrap={"rebootIfNeeded": False})
    assigner.host.restart_agent()
    assigner.hook("release.d/10-site", "exit 4")
    orders.give("a", "reset")
    result = orders.wait("a", "Failed", "ReleaseHookFailed")
    assert (result["step"], result["exitStatus"]) == ("release.d/10-site", 4)

    assigner.hook("release.d/10-site", "exit 0")
    assigner.host.write(POD_LOG, "")
    orders.give("b", "reset")
    orders.wait("b", "Failed", "RebootRequired")
    assert assigner.notes() == []
