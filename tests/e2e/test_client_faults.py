"""The real client, in the controller and an agent, under faults drawn from a seed. FERRULE_SEEDS=N runs more."""

import json
import os
import random
import time

import pytest

from harness.api import field
from harness.http_proxy import Exchange
from harness.wait import wait_for

HOST = "FerruleHost"
SEEDS = range(int(os.environ.get("FERRULE_SEEDS", "1")))
CHANGES = 30
EXPIRED = json.dumps({"type": "ERROR", "object": {"code": 410, "message": "too old"}})

SPOILED_ANSWERS = [
    Exchange.forward_and_lose_reply,
    Exchange.forward_half,
    Exchange.send_headers_then_nothing,
    lambda exchange: exchange.server.closing.wait(),
    lambda exchange: exchange.answer(200),
    lambda exchange: exchange.answer(200, "<html>"),
    lambda exchange: exchange.answer(410, EXPIRED),
    lambda exchange: exchange.answer(429, Retry_After="1"),
    lambda exchange: exchange.answer(500, "{"),
    lambda exchange: exchange.answer(502, "Bad Gateway"),
    lambda exchange: exchange.answer(504),
]


def change_and_see_it_settle(api, host, dice, disturb, heal):
    """Each change comes with a disturbance. Once those end, nothing may have been missed."""
    wanted = {}
    for number in range(CHANGES):
        disturb()
        name = f"other{dice.randrange(5)}"
        if name in wanted and dice.random() < 0.3:
            api.delete(HOST, name)
            del wanted[name]
        else:
            wanted[name] = f"user{number}"
            api.apply({"kind": HOST, "metadata": {"name": name}, "spec": {"user": wanted[name]}})
        api.patch(HOST, host.name, {"spec": {"maintenance": number % 2 == 1}})
        time.sleep(dice.random() / 2)
    heal()

    def grants():
        found = {each["metadata"]["name"]: each["subjects"][0]["name"] for each in api.list("RoleBinding")}
        return {name.removeprefix("ferrule-host-"): user for name, user in found.items() if "other" in name}

    wait_for(grants, lambda found: found == wanted, what=f"the grants {wanted}", timeout=120)
    wait_for(
        lambda: all(field(it, "status.observedGeneration") == it["metadata"]["generation"] for it in api.list(HOST))
    )
    host.wait_status("host.phase", "Maintenance", timeout=120)
    host.wait_status("connection.state", "Connected")
    assert not [event for event in api.list("Event") if event["reason"] == "HeartbeatLost"]


def start_both(new_controller, new_host, control_plane, api, server):
    """The agent has a token, which an HTTP proxy can pass on."""
    new_controller("--request-timeout", "2s", server=server)
    host = new_host()
    api.new("ServiceAccount", "host")
    api.new(HOST, host.name, spec={"user": f"system:serviceaccount:{api.namespace}:host"})
    host.set_kubeconfig(
        control_plane.config({"token": control_plane.token(api.namespace, "host")}, api.namespace, server)
    )
    host.configure(connection={"timeoutSeconds": 2})
    host.start_agent()
    return host


@pytest.mark.parametrize("seed", SEEDS)
def test_spoiled_answers(new_controller, new_host, new_http_proxy, control_plane, api, seed):
    dice, answers, proxy = random.Random(seed), random.Random(seed), new_http_proxy()

    def spoil_some(exchange):
        action = answers.choice(SPOILED_ANSWERS) if answers.random() < 0.2 else Exchange.forward
        is_watch = "watch=true" in exchange.path
        # No client can tell a watch that hangs from a quiet one before its time is up, which has a test of its own.
        (Exchange.forward_half if is_watch and action in SPOILED_ANSWERS[:3] else action)(exchange)

    fault = proxy.spoil("", spoil_some, times=100000)
    host = start_both(new_controller, new_host, control_plane, api, proxy.url)
    change_and_see_it_settle(api, host, dice, lambda: None, lambda: setattr(fault, "left", 0))


@pytest.mark.parametrize("seed", SEEDS)
def test_broken_connections(new_controller, new_host, proxy, control_plane, api, seed):
    dice = random.Random(seed)
    faults = [proxy.cut, proxy.drop, proxy.stall, lambda: proxy.cut(refuse=True), lambda: proxy.drop(replies_only=True)]
    host = start_both(new_controller, new_host, control_plane, api, proxy.url)
    api.wait_field(HOST, host.name, "status.phase", "Available")
    change_and_see_it_settle(api, host, dice, lambda: dice.choice(faults + [proxy.heal] * 10)(), proxy.heal)
