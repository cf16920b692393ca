"""Machines come and go while everything around them is killed, stalled and restarted. See docs/testing.md."""

import random
import time

from faults import ROUND
from fleet import Fleet
from harness.api import condition, field
from harness.wait import wait_for

SECONDS_TO_SETTLE = 300


def deal(dice):
    while True:
        yield from dice.sample(list(ROUND), counts=ROUND.values(), k=sum(ROUND.values()))


def storm(fleet, seed, seconds):
    dice = random.Random(seed)
    faults = deal(dice)
    start = due = time.monotonic()
    lasting = {}
    while (now := time.monotonic()) < start + seconds or lasting:
        for fault in [fault for fault, end in lasting.items() if end <= now]:
            next(fault, None)
            del lasting[fault]
        if due <= now < start + seconds:
            kind = next(faults)
            print(f"{time.strftime('%H:%M:%S')} {kind.__name__}")
            fault = kind(fleet, random.Random(dice.random()))
            if (duration := next(fault, None)) is not None:
                lasting[fault] = time.monotonic() + duration
                fleet.witness.counts[kind.__name__] += 1
            due = time.monotonic() + dice.uniform(0, 3)
            fleet.follow_advice()
        fleet.supervise()
        fleet.witness.check()
        time.sleep(0.05)


def settle(fleet, phase, machine_count):
    def look():
        fleet.supervise()
        fleet.witness.check()
        fleet.follow_advice()
        return {
            kind: {
                value["metadata"]["name"]: [field(value, "status.phase"), condition(value, "Ready").get("message")]
                for value in fleet.api.list(kind)
            }
            for kind in ("FerruleHost", "Machine", "FerruleMachine")
        }

    def is_settled(seen):
        phases = {kind: [state[0] for state in seen[kind].values()] for kind in seen}
        return (
            phases["FerruleHost"] == [phase] * len(fleet.hosts)
            and phases["Machine"] == ["Running"] * machine_count
            and len(phases["FerruleMachine"]) == machine_count
        )

    wait_for(look, is_settled, what=f"every host to be {phase}", timeout=SECONDS_TO_SETTLE)


def test_chaos(control_plane, api, approved_host, new_machine_controller, tmp_path, cleanup, pytestconfig):
    fleet = Fleet(control_plane, api, tmp_path / "journal", approved_host, new_machine_controller, cleanup)
    settle(fleet, "Available", 0)
    storm(fleet, pytestconfig.getoption("seed"), 60 * pytestconfig.getoption("minutes"))
    print(f"{time.strftime('%H:%M:%S')} the faults stop")
    assert fleet.witness.counts["bootstraps"] > 0

    for name in fleet.machines()[len(fleet.hosts) :]:
        fleet.delete_machine(name)
    for _ in range(len(fleet.hosts) - len(fleet.machines())):
        fleet.add_machine()
    settle(fleet, "Provisioned", len(fleet.hosts))
    for machine in api.list("Machine"):
        node = api.get("Node", field(machine, "status.nodeRef.name"))
        host = api.get("FerruleHost", node["metadata"]["name"])
        assert field(host, "spec.assignment.machine") == machine["metadata"]["name"]

    for name in fleet.machines():
        fleet.delete_machine(name)
    settle(fleet, "Available", 0)
    fleet.witness.check_audit_log()
    print(f"{time.strftime('%H:%M:%S')} settled:", dict(sorted(fleet.witness.counts.items())))
