"""The work of the kind `logs`, on the agent's side alone."""

import base64
import time

import pytest

from harness.assignment import RECORDS, SECRET, note
from harness.host import STATE
from harness.orders import Orders

LIMIT = 512 * 1024
JOURNALCTL = "/usr/local/bin/journalctl"


@pytest.fixture
def orders(assigner):
    assigner.set_data("")
    assigner.allow_secret(True, "patch")
    return Orders(assigner.api, assigner.host.name)


def delivered(orders):
    return base64.b64decode(orders.api.get("Secret", SECRET)["data"]["logs"] or "").decode()


def fetch(orders, order_id, **logs):
    orders.give(order_id, "logs", secretName=SECRET, logs=logs)
    orders.wait(order_id, "Succeeded")
    return delivered(orders)


def test_the_real_journalctl_takes_what_the_agent_asks(assigner, orders):
    assigner.host.install(JOURNALCTL, 'echo "$*"; exec /usr/bin/journalctl --directory=/tmp "$@"')
    asked = fetch(orders, "a", units=["kubelet", "a@b.service"], sinceSeconds=3600)
    assert asked.endswith(" --unit=kubelet --unit=a@b.service --since=-3600s\n")
    assert fetch(orders, "b", kernel=True).endswith(" _TRANSPORT=kernel\n")
    assert fetch(orders, "c").endswith(" --reverse --output=short-iso\n")


def test_an_endless_journal_gives_its_newest_whole_entries_in_order(assigner, orders):
    assigner.host.install(JOURNALCTL, "exec seq --format='entry %.0f\n   and its second line' 900000000 -1 0")
    logs = fetch(orders, "a")
    entries = [f"entry {900000000 - age}\n   and its second line\n" for age in range(logs.count("entry"))]
    assert logs == "".join(reversed(entries))
    assert LIMIT * 0.95 < len(logs) <= LIMIT


def test_success_waits_for_the_secret_and_follows_its_opening_at_once(assigner, orders):
    assigner.host.install(JOURNALCTL, "echo newer; echo older")
    assigner.api.delete("Secret", SECRET)
    orders.give("a", "logs", secretName=SECRET)
    orders.wait("a", "Running", "WaitingForSecret")
    start = time.monotonic()
    assigner.set_data("")
    orders.wait("a", "Succeeded")
    assert time.monotonic() - start < 3
    assert delivered(orders) == "older\nnewer\n"


def test_logs_are_read_beside_a_hook_and_from_a_read_only_state_folder(assigner, orders):
    assigner.hook("operation.d/slow", f"echo halfway; {note('begun')}; exec sleep 1000")
    orders.give("a", "hook", hook={"name": "slow"})
    assigner.wait_note("begun")
    lines = "".join(f"line {number}\n" for number in range(100_000))
    assigner.host.write(f"{RECORDS}/log", lines)
    assigner.host.run("mount", "--bind", "-o", "ro", STATE, STATE)

    logs = fetch(orders, "b", bootstrap=True)
    assert lines.endswith("\n" + logs) and LIMIT - 20 < len(logs) <= LIMIT
    assert fetch(orders, "c", operation=True).endswith("halfway\n")
    assert orders.result("a")["state"] == "Running"


def test_what_cannot_be_read_says_why(assigner, orders):
    assigner.host.install(JOURNALCTL, "echo No journal files >&2; exit 1")
    orders.give("a", "logs", secretName=SECRET)
    assert "status 1: No journal files" in orders.wait("a", "Failed", "LogsUnreadable")["message"]
    orders.give("b", "logs", secretName=SECRET, logs={"bootstrap": True})
    assert "no log of a bootstrap" in orders.wait("b", "Failed", "LogsUnreadable")["message"]
    orders.give("c", "logs", secretName="../pods")
    orders.wait("c", "Failed", "InvalidOrder")

    assigner.host.configure(provisioning=False)
    assigner.host.restart_agent()
    orders.give("d", "logs", secretName=SECRET)
    orders.wait("d", "Failed", "ProvisioningDisabled")
