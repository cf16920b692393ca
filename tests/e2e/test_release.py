"""The agent's side of a release."""

from harness.api import field
from harness.assignment import RECORDS, install_release_hooks, note
from harness.wait import holds

ADD_A_FILE = "#cloud-config\nwrite_files: [{path: /etc/added}]\n"


def test_a_release_stops_a_bootstrap_that_is_running(assigner):
    install_release_hooks(assigner.host)
    assigner.hook("release.d/10-note", f"! pgrep -x sleep && {note('reset')}")
    assigner.start(ADD_A_FILE + f"runcmd: ['{note('first')}', sleep 300, '{note('second')}']")
    assigner.wait_note("first")
    assigner.release()
    assert assigner.notes() == ["first", "reset"]
    assert not assigner.host.exists("/etc/added")


def test_a_release_lets_a_prepare_hook_finish(assigner):
    assigner.hook(
        "prepare.d/10-flash", f"{note('flashing')}; until [ -e /run/go ]; do sleep 0.05; done; {note('done')}"
    )
    assigner.start(f"#!/bin/sh\n{note('ran')}")
    assigner.wait_note("flashing")
    assigner.order_release()
    assigner.wait("Releasing", reason="StoppingBootstrap")
    assigner.host.write("/run/go", "")
    assigner.wait("Released")
    assert assigner.notes() == ["flashing", "done"]


def test_a_hook_that_hangs_quarantines_the_host_until_a_retry_works(assigner):
    host = assigner.host
    host.configure(hooks={"releaseTimeoutSeconds": 1})
    host.restart_agent()
    install_release_hooks(host)
    assigner.host.install("/usr/bin/kubeadm", f"[ \"$1\" = reset ] || exit 0; {note('reset')}; trap '' TERM; sleep 300")
    assigner.bootstrap(ADD_A_FILE)
    assigner.order_release()

    report = assigner.wait("ReleaseFailed", reason="ReleaseHookFailed")
    assert report["step"] == "release.d/50-kubeadm"
    assert "did not end within 1 s" in report["message"]
    assigner.wait_note("reset", 2)
    assert host.status()["assignment"]["state"] == "ReleaseFailed"
    assert host.exists("/etc/added")

    assigner.host.install("/usr/bin/kubeadm", "true")
    assigner.wait("Released")
    assert not host.exists("/etc/added")
    assert [path.name for path in host.path(RECORDS).glob(f"{assigner.id}*")] == [f"{assigner.id}.released"]


def test_a_release_with_reboot_ends_only_in_the_new_boot(assigner):
    host = assigner.host
    host.write("/var/lib/calico/nodename", host.name)
    assigner.hook("release.d/60-cni", f"rm -rf /var/lib/calico; {note('reset')}")
    assigner.bootstrap(ADD_A_FILE)
    assigner.host.install("/usr/local/sbin/reboot", "exit 1")
    assigner.order_release("Reboot")
    assert "reboot it by hand" in assigner.wait("ReleaseFailed", reason="RebootFailed")["message"]

    assigner.host.install("/usr/local/sbin/reboot", note("reboot"))
    host.restart_agent()
    assigner.wait_note("reboot")
    assigner.wait("Releasing", reason="Rebooting")
    host.reboot()
    assigner.wait("Released")
    assert assigner.notes() == ["reset", "reboot"]
    assert not host.exists("/var/lib/calico")


def test_a_withdrawn_assignment_resets_nothing_until_it_is_released(assigner):
    host = assigner.host
    assigner.hook("release.d/10-note", note("reset"))
    assigner.bootstrap(ADD_A_FILE)
    first = assigner.id
    host.agent.stop()
    assigner.order_release()
    assigner.patch(None)
    host.restart_agent()
    assert "ferrulectl release" in assigner.wait("Succeeded", reason="AssignmentWithdrawn")["message"]

    assigner.start(f"#!/bin/sh\n{note('ran')}")
    assert first in assigner.wait("Waiting", reason="AnotherAssignmentHeld")["message"]
    assigner.release()
    holds(lambda: host.exists("/etc/added") and not assigner.notes(), seconds=0.3)

    assigner.assign(id=first, release={"cleanup": "Reset"})
    assigner.wait("Released")
    assert assigner.notes() == ["reset"]
    assert not host.exists("/etc/added")


def test_the_report_of_a_release_already_shows_leftovers(assigner, api):
    assigner.bootstrap("#!/bin/sh\nmkdir -p /etc/kubernetes && touch /etc/kubernetes/kubelet.conf")
    assert api.get("FerruleReport", assigner.host.name)["status"]["ready"]
    assigner.order_release()
    status = api.wait_field("FerruleReport", assigner.host.name, "status.assignment.state", "Released")["status"]
    assert not status["ready"]
    assert [check["name"] for check in status["checks"] if check["result"] == "Fail"] == ["leftovers"]


def test_the_operators_command_releases_a_withdrawn_assignment(assigner, ferrulectl):
    assigner.bootstrap(ADD_A_FILE)
    assigner.host.agent.stop()
    ferrulectl("release", assigner.host.name, "--force")
    assigner.host.restart_agent()
    assigner.wait("Succeeded", reason="AssignmentWithdrawn")
    assert assigner.host.exists("/etc/added")
    ferrulectl("release", assigner.host.name)
    assigner.wait("Released")
    assert not assigner.host.exists("/etc/added")


def test_a_connected_host_that_is_given_up_on_can_still_undo_its_bootstrap(assigner, api, ferrulectl):
    name = assigner.host.name
    assigner.bootstrap(ADD_A_FILE)
    versions = api.watch("FerruleHost")
    next(versions)
    ferrulectl("release", name, "--force")
    orders = (field(version, "spec.assignment.release") for version in versions)
    assert next(filter(None, orders)) == {"cleanup": "GiveUp"}
    assigner.wait("Succeeded", reason="AssignmentWithdrawn")

    # The same order, left standing as by a command that was killed between its two writes.
    assigner.assign(id=assigner.id)
    assigner.wait("Succeeded", reason="Bootstrapped")
    assigner.order_release("GiveUp")
    assigner.wait("Succeeded", reason="AssignmentWithdrawn")
    assert "has not finished" in ferrulectl("release", name, check=False).stderr
    assert ferrulectl("release", name, "--cleanup", "GiveUp", check=False).returncode == 2
    ferrulectl("release", name, "--force")

    assert assigner.host.exists("/etc/added")
    ferrulectl("release", name)
    assigner.wait("Released")
    assert not assigner.host.exists("/etc/added")


def test_a_damaged_journal_is_named(assigner):
    assigner.bootstrap(ADD_A_FILE)
    journal = f"{RECORDS}/{assigner.id}.work/undo.json"
    assigner.host.write(journal, '{"version": 1, "chan')
    assigner.order_release()
    assert journal in assigner.wait("ReleaseFailed", reason="UndoFailed")["message"]
    assigner.host.path(journal).unlink()
    assigner.wait("Released")


def test_a_write_that_failed_does_not_block_the_release(assigner):
    assigner.host.write("/opt/fixed/present", "old")
    assigner.host.run("mount", "--bind", "-o", "ro", "/opt/fixed", "/opt/fixed")
    for name in ("present", "absent"):
        report = assigner.bootstrap(
            f"#cloud-config\nwrite_files: [{{path: /opt/fixed/{name}}}]\nruncmd: ['{note('ran')}']"
        )
        assert (report["step"], report["message"]) == (
            "write_files[0]",
            f"cannot write /opt/fixed/{name}: Read-only file system",
        )
        assigner.release()
    assert assigner.notes() == []
