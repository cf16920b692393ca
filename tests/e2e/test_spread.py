"""Agents that start together, or lose the API server together, do not connect together."""

import threading
import time

from harness.http_proxy import HttpProxy
from harness.proxy import Proxy
from harness.wait import wait_for

HOSTS = 10
HEARTBEAT = 40  # long enough that a busy machine's own delays do not pass for a spread
WINDOW = HEARTBEAT / 4
AS_A_SERVICE = {"NOTIFY_SOCKET": "/run/nobody-listens"}
WATCH = r"GET \S+watch=true"


def assert_spread(delays):
    """Ten random times fall within a sixth of their window once in a million runs."""
    assert max(delays) - min(delays) > WINDOW / 6, delays
    assert max(delays) < 2 * HEARTBEAT, "a host would have been taken for lost"


def test_hosts_start_and_come_back_at_different_times(controller, approved_host, control_plane, cleanup):
    hosts, started = {}, {}
    for _ in range(HOSTS):
        proxy = Proxy(control_plane.port)
        cleanup.callback(proxy.close)
        hosts[proxy] = approved_host(start=False, heartbeat=HEARTBEAT, server=proxy.url)
        hosts[proxy].start_agent(env=AS_A_SERVICE)
        started[proxy] = time.monotonic()
    for host in hosts.values():
        host.wait_status("connection.state", "Connected")
        assert "so that hosts that start together do not connect together" in host.agent.output()
    assert_spread([proxy.times_after(0)[0] - started[proxy] for proxy in hosts])

    lost = time.monotonic()
    for proxy in hosts:
        proxy.cut()
    assert_spread(wait_for(lambda: [proxy.times_after(lost)[0] - lost for proxy in hosts]))
    for host in hosts.values():
        host.wait_status("connection.state", "Connected")


def test_enrolling_hosts_spread_out_when_the_server_ends_their_watches(
    new_token, enrolling_host, control_plane, tmp_path, cleanup
):
    shutdown = threading.Event()
    cleanup.callback(shutdown.set)
    token, proxies = new_token(), []
    for _ in range(HOSTS):
        proxy = HttpProxy(control_plane, tmp_path)
        cleanup.callback(proxy.close)
        proxy.spoil(WATCH, lambda exchange: exchange.send_headers_then_end(shutdown))
        proxies.append(proxy)
        token["clusters"][0]["cluster"]["server"] = proxy.url
        host = enrolling_host(token, start=False)
        host.configure(heartbeat={"intervalSeconds": HEARTBEAT})
        host.start_agent()
        assert "start together" not in host.agent.output()
    wait_for(lambda: all(proxy.times_of(WATCH) for proxy in proxies))

    ended = time.monotonic()
    shutdown.set()
    assert_spread(wait_for(lambda: [proxy.times_of(WATCH)[1] - ended for proxy in proxies]))
