"""The work of the kind `hook`, on the agent's side alone."""

import json

import pytest

from harness.assignment import note
from harness.host import STATE
from harness.orders import Orders
from harness.wait import holds

HOOKS = "/etc/ferrule/hooks/operation.d"
AWAIT_GO = "until [ -e /run/go ]; do sleep 0.1; done"


@pytest.fixture
def orders(assigner):
    return Orders(assigner.api, assigner.host.name)


def test_a_hook_runs_once_when_the_hold_goes_and_reads_its_parameters(assigner, orders):
    assigner.hook("operation.d/site", f"cat >/var/input; {note('$FERRULE_STAGE')}")
    assigner.hook("operation.d/other", note("other"))
    hook = {"name": "site", "parameters": {"text": "$(reboot); `reboot` '\"\n"}}
    orders.give("a", "hook", hook=hook, hold=True)
    orders.wait("a", "Waiting", "Held")
    holds(lambda: assigner.notes() == [], seconds=0.3)

    orders.give("a", "hook", hook=hook)
    orders.wait("a", "Succeeded", "Succeeded")
    given = json.loads(assigner.host.read("/var/input"))
    assert given["parameters"] == hook["parameters"] and "inventory" in given

    orders.give("b", "hook", hook={"name": "site"})
    orders.wait("b", "Succeeded")
    assert json.loads(assigner.host.read("/var/input"))["parameters"] == {}
    orders.give("a", "hook", hook=hook, hold=True)
    orders.wait("a", "Succeeded")
    assert assigner.notes() == ["operation", "operation"]


def test_what_cannot_run_fails_while_held(assigner, orders):
    host = assigner.host
    assigner.hook("operation.d/good", note("ran"))
    host.install("/usr/lib/ferrule/hooks/operation.d/masked", note("ran"))
    host.write(f"{HOOKS}/masked", "")
    host.write(f"{HOOKS}/open", f"#!/bin/sh\n{note('ran')}", 0o777)
    for name, cause in [("unknown", "missing or masked"), ("masked", "missing or masked"), ("open", "cannot be run")]:
        orders.give(name, "hook", hook={"name": name}, hold=True)
        message = orders.wait(name, "Failed", "HookNotUsable")["message"]
        assert cause in message and message.endswith("hooks: good, open")

    orders.give("parameter", "hook", hook={"name": "good", "parameters": {"a;b": ""}})
    assert '"a;b"' in orders.wait("parameter", "Failed", "InvalidOrder")["message"]
    orders.give("nameless", "hook")
    orders.wait("nameless", "Failed", "InvalidOrder")
    assert assigner.notes() == []


def test_exit_status_75_reboots_and_the_hook_is_not_run_again(assigner, orders):
    assigner.hook("operation.d/site", f'{note("ran")}; rm "$0"; exit 75')
    orders.give("a", "hook", hook={"name": "site"})
    orders.wait("a", "Running", "Rebooting")
    assigner.wait_note("reboot")
    assigner.host.reboot()
    orders.wait("a", "Succeeded", "Succeeded")
    assert assigner.notes() == ["ran", "reboot"]


def test_a_status_has_the_step_and_the_exit_status_and_no_output(assigner, orders):
    assigner.host.configure(bootstrap={"reportOutput": True})
    assigner.host.restart_agent()
    assigner.hook("operation.d/fails", "echo swordfish; echo swordfish >&2; exit 3")
    orders.give("a", "hook", hook={"name": "fails"})
    result = orders.wait("a", "Failed", "HookFailed")
    assert (result["step"], result["exitStatus"]) == ("operation.d/fails", 3)
    assert "swordfish" not in json.dumps(result)
    assert assigner.host.read(f"{STATE}/operations/log").count("swordfish") == 2

    assigner.hook("operation.d/elsewhere", "exit 77")
    orders.give("b", "hook", hook={"name": "elsewhere"})
    assert "does not apply" in orders.wait("b", "Succeeded", "HookDoesNotApply")["message"]

    assigner.hook("operation.d/hangs", "exec sleep 1000")
    orders.give("c", "hook", hook={"name": "hangs"}, timeoutSeconds=1)
    assert "within 1 s" in orders.wait("c", "Failed", "HookFailed")["message"]


def test_a_hook_outlives_the_agent_and_its_order_and_the_next_order_waits(assigner, orders):
    assigner.hook("operation.d/slow", f"{note('begun')}; {AWAIT_GO}; {note('ended')}; exit 75")
    assigner.hook("operation.d/next", note("next"))
    orders.give("a", "hook", hook={"name": "slow"})
    assigner.wait_note("begun")
    assigner.host.restart_agent()
    assigner.host.wait_status("connection.state", "Connected")
    assert orders.wait("a", "Running", "Running")["step"] == "operation.d/slow"

    orders.give("b", "hook", hook={"name": "next"})
    assert "an earlier operation" in orders.wait("b", "Waiting", "HostBusy")["message"]
    assigner.host.write("/run/go", "")
    orders.wait("b", "Succeeded")
    assert assigner.notes() == ["begun", "ended", "next"]
