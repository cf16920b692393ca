"""The controller keeps seeing through the faults of what is around it, and says so when it cannot."""

import socket
import threading
import time

import pytest
import requests

from harness.api import ApiError, condition, field
from harness.control_plane import write_kubeconfig
from harness.controller import ACCOUNT, NAMESPACE, USER
from harness.host_files import KUBECONFIG
from harness.http_proxy import Exchange
from harness.isolation import free_port
from harness.paths import CONTROLLER
from harness.proxy import Proxy
from harness.simulated import SimulatedHost
from harness.wait import holds, wait_for, wait_output

HOST = "FerruleHost"


@pytest.fixture
def health():
    return f"127.0.0.1:{free_port()}"


def readiness(address):
    reply = requests.get(f"http://{address}/readyz", timeout=30)
    return reply.status_code, reply.text


def wait_ready(address):
    wait_for(lambda: readiness(address), lambda answer: answer[0] == 200)


def is_served(api, name, timeout=60):
    api.new(HOST, name)
    return api.wait_field(HOST, name, "status.phase", "Pending", timeout)


def fall_silent(control_plane, api, name, seconds):
    host = SimulatedHost(control_plane, api, name).report()
    api.wait_condition(HOST, name, "Connected", "True")
    host.beat(seconds=seconds)


@pytest.fixture
def slow_webhook(api, cleanup):
    """Holds up every write to the status of a host with the label slow."""
    silent = cleanup.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1000))
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["ferrulehosts/status"]}
    hook = {
        "name": "slow.example.test",
        "clientConfig": {"url": f"https://127.0.0.1:{silent.getsockname()[1]}"},
        "rules": [rule],
        "objectSelector": {"matchLabels": {"slow": api.namespace}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 30,
    }
    api.new("ValidatingWebhookConfiguration", api.namespace, webhooks=[hook])
    cleanup.callback(api.delete, "ValidatingWebhookConfiguration", api.namespace)
    api.new(HOST, "slow", {"labels": {"slow": api.namespace}})

    def is_in_force():
        try:
            return not api.patch(HOST, "slow", {"status": {}}, "status", timeout="200ms")
        except ApiError:
            return True

    wait_for(is_in_force)


def test_a_slow_webhook_costs_only_its_own_requests(slow_webhook, new_controller, control_plane, api, proxy, health):
    for number in range(24):
        api.new(HOST, f"slow{number}", {"labels": {"slow": api.namespace}})
    controller = new_controller("--request-timeout", "4s", "--health-addr", health, server=proxy.url)
    wait_ready(health)
    connections = proxy.accepted
    fall_silent(control_plane, api, "dead", seconds=6)
    api.wait_condition(HOST, "dead", "Connected", "False", "HeartbeatLost")
    wait_output(controller.process, "FerruleHost slow7: ")
    assert proxy.accepted == connections
    assert "all watches are live again" not in controller.process.output()


def test_a_request_that_hangs_in_a_proxy_ends_no_watch(new_controller, new_http_proxy, api):
    proxy = new_http_proxy()
    proxy.spoil(r"PATCH \S+/ferrulehosts/n01/status", lambda exchange: exchange.server.closing.wait())
    controller = new_controller("--request-timeout", "3s", server=proxy.url)
    is_served(api, "n01")
    assert "no answer from" in controller.process.output()
    assert len(proxy.times_of(r"/ferrulehosts\?.*watch=true")) == 1


def test_a_dead_host_is_told_though_its_lease_may_only_be_watched(new_controller, new_http_proxy, control_plane, api):
    proxy = new_http_proxy()
    proxy.spoil(r"GET \S+/leases/ferrule-host-dead", lambda exchange: exchange.answer(403), times=1000)
    new_controller(server=proxy.url)
    fall_silent(control_plane, api, "dead", seconds=1)
    api.wait_condition(HOST, "dead", "Connected", "False", "HeartbeatLost")
    assert proxy.times_of(r"GET \S+/leases/ferrule-host-dead")


@pytest.mark.parametrize("outage", [0, 0.3])
def test_silence_is_judged_through_reconnections(new_controller, control_plane, api, proxy, cleanup, outage):
    new_controller(server=proxy.url)
    alive, done = SimulatedHost(control_plane, api, "alive").report(), threading.Event()
    fall_silent(control_plane, api, "dead", seconds=5)
    mark = control_plane.audit_mark()

    def cut_again_and_again():
        while not done.wait(3):
            alive.beat(seconds=10)
            proxy.cut(refuse=outage > 0)
            done.wait(outage)
            proxy.heal()

    cutter = threading.Thread(target=cut_again_and_again)
    cutter.start()
    cleanup.callback(cutter.join)
    cleanup.callback(done.set)
    api.wait_condition(HOST, "dead", "Connected", "False", "HeartbeatLost")
    assert not [write for write in control_plane.writes(USER, mark) if write["name"] == "alive"]


def test_a_watch_that_hangs_shows_in_readiness_and_is_replaced(new_controller, new_http_proxy, api, health):
    proxy, released = new_http_proxy(), threading.Event()
    api.new(HOST, "n01")
    proxy.spoil(r"/ferrulehosts\?.*watch=true", Exchange.send_headers_then_nothing)
    proxy.spoil(r"/ferrulehosts\?resourceVersion=[1-9]", lambda exchange: released.wait(30) and exchange.forward())
    new_controller("--request-timeout", "3s", "--health-addr", health, server=proxy.url)
    wait_for(lambda: readiness(health), lambda answer: "has not shown a change" in answer[1], timeout=40)
    assert readiness(health)[0] == 503
    released.set()
    is_served(api, "n02")
    wait_ready(health)


def test_it_is_not_ready_while_it_may_list_and_not_watch(new_controller, new_http_proxy, health):
    proxy = new_http_proxy()
    fault = proxy.spoil(r"/leases\?.*watch=true", lambda exchange: time.sleep(0.3) or exchange.answer(403), times=3)
    new_controller("--health-addr", health, server=proxy.url)
    wait_for(lambda: fault.left < 3)
    while readiness(health)[0] != 200:
        time.sleep(0.02)
    assert fault.left == 0


def test_after_a_restore_behind_a_balancer_everybody_lists_again(
    new_control_plane, new_controller, new_host, scratch, cleanup
):
    first = new_control_plane("default")
    balancer = Proxy(first.port)
    cleanup.callback(balancer.close)
    new_controller(plane=first, namespace="default", server=balancer.url)
    host = new_host()
    first.api.new(HOST, host.name, spec={"user": "host"})
    host.set_kubeconfig(first.user_config("host", server=balancer.url))
    host.configure(heartbeat={"intervalSeconds": 1})
    host.start_agent()
    first.api.wait_field(HOST, host.name, "status.phase", "Available")

    restored = first.copy(scratch / "restored")
    cleanup.callback(restored.stop)
    for number in range(300):
        first.api.patch("Namespace", "default", {"metadata": {"labels": {"n": str(number)}}})
    first.api.patch(HOST, host.name, {"spec": {"maintenance": True}})
    host.wait_status("host.phase", "Maintenance")

    balancer.redirect(restored.port)
    host.wait_status("host.phase", "Available", timeout=20)
    is_served(restored.api, "n02", timeout=20)


def test_the_second_address_is_used_when_the_first_drops_packets(host, control_plane, api, cleanup):
    working = Proxy(control_plane.port, "127.0.0.2")
    cleanup.callback(working.close)
    # A listener whose queue is full drops what else comes.
    cleanup.enter_context(socket.create_server(("127.0.0.1", working.port), backlog=0))
    cleanup.enter_context(socket.create_connection(("127.0.0.1", working.port)))
    host.write("/etc/host.conf", "multi on\n")
    host.write("/etc/hosts", "127.0.0.1 api.example.test\n127.0.0.2 api.example.test\n")
    token = {"token": control_plane.token(NAMESPACE, ACCOUNT)}
    host.set_kubeconfig(control_plane.config(token, server=f"https://api.example.test:{working.port}"))
    host.spawn(CONTROLLER, "--kubeconfig", KUBECONFIG, "--namespace", api.namespace, "--request-timeout", "4s")
    is_served(api, "n01", timeout=20)


def test_a_name_that_does_not_resolve_blocks_nothing(host, control_plane, tmp_path, cleanup, health):
    resolver = cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    resolver.bind(("127.0.0.53", 53))
    host.write("/etc/resolv.conf", "nameserver 127.0.0.53\noptions timeout:30\n")
    config = write_kubeconfig(tmp_path / "own", control_plane.admin_config(server="https://api.example.test"))
    controller = host.spawn(CONTROLLER, "--kubeconfig", config, "--request-timeout", "1s", "--health-addr", health)
    wait_for(lambda: readiness(health), lambda answer: "cannot reach" in answer[1], timeout=15)
    holds(lambda: requests.get(f"http://{health}/healthz", timeout=5).ok, seconds=1)
    controller.kill()


def test_hosts_and_the_leader_have_their_own_priority_levels(controller, control_plane, api):
    host = control_plane.user_config("host", ["ferrule:hosts"], api.namespace)
    own = control_plane.config({"token": control_plane.token(NAMESPACE, ACCOUNT)}, NAMESPACE)
    levels = {each["metadata"]["uid"]: each["metadata"]["name"] for each in api.list("PriorityLevelConfiguration")}
    for config, method, path, level in [
        (host, "PATCH", api.path("Lease", "any"), "ferrule-heartbeats"),
        (host, "PATCH", api.path("FerruleReport", "any", "status"), "ferrule-hosts"),
        (host, "GET", "/version", "ferrule-hosts"),
        (own, "GET", api.path("Lease", "any", namespace=NAMESPACE), "leader-election"),
    ]:
        assert levels[type(api)(config).headers(method, path)["X-Kubernetes-PF-PriorityLevel-UID"]] == level


def test_an_object_that_jansson_would_refuse_stalls_nothing(new_controller, machine_crds, api):
    selector = {"matchLabels": {"a\0b": "c"}}
    api.new("FerruleHostProfile", "odd", spec={"hostSelector": selector})
    new_controller()
    host = is_served(api, "n01")
    assert not field(host, "status.profiles")
    api.wait("FerruleHostProfile", "odd", lambda profile: condition(profile, "Applied") or profile["status"])
