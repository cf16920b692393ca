"""The faults. Each is a generator: it strikes, yields how many seconds it lasts, and then mends what it broke.

One that finds nothing to strike does not yield, and is not counted.
"""

import contextlib
import signal

from harness.api import NotFound


def add_machine(fleet, dice):
    if len(fleet.machines()) <= len(fleet.hosts):
        fleet.add_machine()
        yield 0


def delete_machine(fleet, dice):
    if names := fleet.machines():
        fleet.delete_machine(dice.choice(names))
        yield 0


def kill_agent(fleet, dice):
    host = dice.choice(fleet.hosts)
    with fleet.claim(host) as free:
        if free:
            host.agent.kill()
            yield dice.uniform(0, 8)
            host.restart_agent()


def cut_power(fleet, dice):
    host = dice.choice(fleet.hosts)
    with fleet.claim(host) as free:
        if free:
            host.power_off()
            yield dice.uniform(0, 8)
            host.power_on()


def claim_anothers_node(fleet, dice):
    host, other = dice.sample(fleet.hosts, 2)
    with fleet.claim(host) as free:
        if free:
            host.configure(nodeName=other.name)
            host.restart_agent()
            yield dice.uniform(2, 8)
            host.configure(nodeName=None)
            host.restart_agent()


def kill_controller(fleet, dice):
    controller = dice.choice(fleet.controllers)
    with fleet.claim(controller) as free:
        if free:
            controller.kill()
            controller.start()
            yield 0


def replace_leader(fleet, dice):
    leader = fleet.leader()
    with fleet.claim(leader) as free:
        if free:
            leader.process.signal(signal.SIGTERM)
            assert leader.process.wait() in (0, 1, -signal.SIGTERM)
            yield dice.uniform(0, 4)
            leader.start()


def freeze_leader(fleet, dice):
    """For longer than its Lease, so that it wakes up beside its successor."""
    leader = fleet.leader()
    with fleet.claim(leader) as free:
        if free:
            leader.process.signal(signal.SIGSTOP)
            yield dice.uniform(18, 24)
            leader.process.signal(signal.SIGCONT)


def kill_api_server(fleet, dice):
    fleet.plane.restart_api_server()
    yield 0


def compact_etcd(fleet, dice):
    fleet.plane.compact_etcd()
    yield 0


def stall_connections(fleet, dice):
    proxy = dice.choice(fleet.proxies)
    proxy.stall()
    yield dice.uniform(1, 12)
    proxy.heal()


def lose_replies(fleet, dice):
    dice.choice(fleet.proxies).drop(replies_only=dice.random() < 0.7)
    yield 0


def cut_connections(fleet, dice):
    dice.choice(fleet.proxies).cut()
    yield 0


def lose_status(fleet, dice):
    kind = dice.choice(["FerruleHost", "FerruleReport", "FerruleMachine"])
    names = fleet.machines() if kind == "FerruleMachine" else [host.name for host in fleet.hosts]
    with contextlib.suppress(NotFound, IndexError):
        fleet.api.patch_status(kind, dice.choice(names), None)
        yield 0


# Each round has every fault this many times, in a new order.
ROUND = {
    add_machine: 14,
    delete_machine: 10,
    kill_agent: 4,
    cut_power: 2,
    claim_anothers_node: 1,
    kill_controller: 1,
    replace_leader: 2,
    freeze_leader: 1,
    kill_api_server: 1,
    compact_etcd: 2,
    stall_connections: 4,
    lose_replies: 3,
    cut_connections: 3,
    lose_status: 4,
}
