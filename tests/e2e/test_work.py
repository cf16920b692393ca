"""Work that is ordered apart from an assignment, on the agent's side alone."""

import re
from pathlib import Path

import pytest

from harness.api import field
from harness.assignment import note
from harness.host import STATE
from harness.wait import holds, wait_for


def order(assigner, order_id, kind="reboot", **more):
    assigner.api.patch_status("FerruleHost", assigner.host.name, {"work": [{"id": order_id, "kind": kind, **more}]})


def wait_result(assigner, order_id, state, reason):
    def read():
        return field(assigner.api.get("FerruleReport", assigner.host.name), "status.work") or [{}]

    wanted = {"id": order_id, "state": state, "reason": reason}
    return wait_for(read, lambda results: wanted.items() <= results[0].items())[0]


def test_a_free_host_reboots_once_for_each_id(assigner):
    for count, order_id in enumerate(["first", "second"], 1):
        order(assigner, order_id)
        wait_result(assigner, order_id, "Running", "Rebooting")
        assigner.wait_note("reboot", count)
        assigner.host.reboot()
        wait_result(assigner, order_id, "Succeeded", "Succeeded")

    order(assigner, "first")  # as after a restore
    wait_result(assigner, "first", "Succeeded", "Succeeded")
    assert assigner.notes() == ["reboot", "reboot"]
    assert "reboot" in assigner.host.status()["capabilities"]


def test_a_held_order_does_not_reboot_for_work_that_has_asked(assigner):
    assigner.hook("operation.d/slow", "until [ -e /run/go ]; do sleep 0.1; done; exit 75")
    order(assigner, "a", "hook", hook={"name": "slow"})
    wait_result(assigner, "a", "Running", "Running")
    order(assigner, "a", "hook", hook={"name": "slow"}, hold=True)
    assigner.host.write("/run/go", "")
    assert "reboot" in wait_result(assigner, "a", "Waiting", "Held")["message"]
    assert assigner.notes() == []

    order(assigner, "a", "hook", hook={"name": "slow"})
    assigner.wait_note("reboot")


def test_an_order_and_an_assignment_take_turns(assigner):
    assigner.hook("release.d/10-note", note("reset"))
    assigner.start(f"#!/bin/sh\nuntil [ -e /run/go ]; do sleep 0.1; done\n{note('ran')}")
    assigner.wait("Running")
    order(assigner, "a")
    assert "bootstrap" in wait_result(assigner, "a", "Waiting", "HostBusy")["message"]

    assigner.host.write("/run/go", "")
    assigner.wait_note("reboot")
    assigner.order_release()
    assigner.wait("Releasing", reason="HostBusy")
    assigner.host.reboot()
    assigner.wait("Released")
    assert assigner.notes() == ["ran", "reboot", "reset"]


@pytest.mark.parametrize("kind", ["shred", "bootstrap", "release"])
def test_no_other_kind_can_be_ordered(assigner, kind):
    assigner.hook("release.d/10-note", note("reset"))
    assigner.bootstrap("#!/bin/sh\n")
    order(assigner, assigner.id, kind)
    wait_result(assigner, assigner.id, "Failed", "UnsupportedWork")
    assert assigner.notes() == []


def test_a_damaged_record_and_provisioning_false_refuse_an_order(assigner):
    assigner.host.write(f"{STATE}/operations/a.json", "{")
    order(assigner, "a")
    wait_result(assigner, "a", "Failed", "RecordDamaged")

    assigner.host.configure(provisioning=False)
    assigner.host.restart_agent()
    order(assigner, "b")
    wait_result(assigner, "b", "Failed", "ProvisioningDisabled")
    assert assigner.notes() == []


def test_a_reboot_that_fails_is_reported_and_tried_again(assigner):
    assigner.host.install("/usr/local/sbin/reboot", f"{note('reboot')}; exit 1")
    order(assigner, "a")
    wait_result(assigner, "a", "Running", "RebootFailed")
    assigner.wait_note("reboot", 2)


def test_the_agent_sleeps_while_a_runner_works_and_sees_its_end(assigner):
    assigner.start("#!/bin/sh\nexec sleep 1000")
    assigner.wait("Running")
    assigner.host.restart_agent()
    assigner.host.wait_status("connection.state", "Connected")

    def reads():
        return int(re.search(r"syscr: (\d+)", Path(f"/proc/{assigner.host.agent.pid}/io").read_text())[1])

    def is_quiet():
        before = reads()
        try:
            holds(lambda: reads() - before < 10, seconds=1)
        except AssertionError:
            return False
        return True

    wait_for(is_quiet, what="a second without polling")
    assigner.host.run("pkill", "-KILL", "-f", "--", "--runner")
    assigner.wait("Failed", reason="BootstrapInterrupted")
