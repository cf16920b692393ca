"""What one object, host or workload cluster sends costs bounded memory and time, and stops nobody else."""

import itertools
import json
import os
import resource
import time

import pytest
import yaml

from harness.api import encode
from harness.enrollment import CSR, api_of, file_request, request_pem, stored_key
from harness.node import register_node
from harness.simulated import SimulatedHost
from harness.wait import wait_for, wait_output

HOST = "FerruleHost"
MIB = 1 << 20
LIST_START = b'{"metadata":{"resourceVersion":"1"},"items":['


@pytest.fixture
def capped(new_controller):
    """A controller that the sanitizer ends past that many MiB, which include its own 60 or so."""

    def start(mebibytes, *arguments):
        cap = f"{os.environ['ASAN_OPTIONS']}:hard_rss_limit_mb={mebibytes}:quarantine_size_mb=1"
        return new_controller(*arguments, env={"ASAN_OPTIONS": cap})

    return start


def assign(control_plane, api, name, server=None):
    """A host in a cluster of its own, whose Nodes are looked for at that address."""
    config = yaml.safe_dump(control_plane.admin_config(server=server))
    api.new("Secret", f"{name}-kubeconfig", data={"value": encode(config)})
    assignment = {"id": "a1", "machine": "m1", "cluster": name, "providerID": f"ferrule://{api.namespace}/{name}"}
    api.new(HOST, name, spec={"user": name, "assignment": assignment})


def test_what_is_not_read_of_a_node_costs_nothing(capped, control_plane, api):
    host = "n01"
    capped(120)
    simulated = SimulatedHost(control_plane, api, host).report()
    info = {"bootID": simulated.boot_id}
    api.new("Node", host, status={"images": [{}] * 300000, "nodeInfo": info})
    api.wait_field(HOST, host, "status.phase", "Provisioned")
    api.wait_condition("Node", host, "FerruleHardwareHealthy", "True")


def test_a_field_past_the_limit_is_named_and_costs_that_object_alone(capped, control_plane, api):
    controller = capped(120)
    bad, good = (SimulatedHost(control_plane, api, name).report() for name in ("bad", "good"))
    status = {"volumesAttached": [{"name": "", "devicePath": ""}] * 40000, "nodeInfo": {"bootID": bad.boot_id}}
    api.new("Node", "bad", status=status)
    register_node(api, "good", good.boot_id)
    api.wait_field(HOST, "good", "status.phase", "Provisioned")
    assert "past the limits" in api.wait_condition(HOST, "bad", "NodeLinked", "False", "NodeNotWritable")["message"]
    assert controller.process.output().count('Node bad: "volumesAttached" is past the limits') == 1

    api.patch_status("Node", "bad", {"volumesAttached": None})
    api.wait_field(HOST, "bad", "status.phase", "Provisioned")


def test_the_death_of_a_host_that_is_past_the_limit_is_told(controller, control_plane, api):
    host = SimulatedHost(control_plane, api, "n01").report()
    api.wait_field(HOST, "n01", "status.phase", "Available")
    api.patch(HOST, "n01", {"metadata": {"labels": {f"l{number}": "" for number in range(25000)}}})
    wait_output(controller.process, "is past the limits")
    host.beat(seconds=1)
    api.wait_condition(HOST, "n01", "Connected", "False", "HeartbeatLost")
    assert len(api.get(HOST, "n01")["metadata"]["labels"]) >= 25000


def test_a_kubeconfig_that_is_refused_is_named_in_the_log(controller, control_plane, api):
    assign(control_plane, api, "prod", "http://127.0.0.1:1")
    wait_output(controller.process, f"warning: cluster {api.namespace}/prod: Secret prod-kubeconfig")


def large_nodes():
    for number in itertools.count():
        metadata = {"name": f"n{number}", "resourceVersion": "1", "annotations": {"a": f"{number} {'x' * MIB}"}}
        yield json.dumps({"metadata": metadata}).encode() + b","


def pages(exchange):
    exchange.answer(200, json.dumps({"metadata": {"resourceVersion": "1", "continue": "more"}, "items": []}))


def stream(start, pieces):
    return lambda exchange: exchange.send_pieces(itertools.chain([start], pieces()))


FLOODS = {
    "a list without end": (stream(LIST_START, large_nodes), "larger than the limit of 128 MiB", 320),
    "empty items": (stream(LIST_START, lambda: itertools.repeat(b"{}," * 10000)), "timed out", 120),
    "an unread field": (stream(LIST_START + b'{"x":[', lambda: itertools.repeat(b"{}," * MIB)), "timed out", 120),
    "a key without end": (stream(b'{"', lambda: itertools.repeat(b"x" * MIB)), "limit of 16 MiB", 160),
    "pages without end": (lambda exchange: time.sleep(0.1) or pages(exchange), "the list has no end", 120),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_workload_cluster_that_floods_stops_nobody_else(capped, new_http_proxy, control_plane, api, flood):
    action, complaint, cap = FLOODS[flood]
    proxy = new_http_proxy()
    proxy.spoil("/nodes", action, times=100000)
    capped(cap, "--request-timeout", "15s" if "limit" in complaint else "1s")
    assign(control_plane, api, "flooding", proxy.url)
    assign(control_plane, api, "sound")
    api.wait_condition(HOST, "sound", "NodeLinked", "False", "NoReport")
    assert complaint in api.wait_condition(HOST, "flooding", "NodeLinked", "Unknown", "ClusterUnreachable")["message"]


def test_a_flooding_watch_gets_a_part_of_the_time(capped, new_http_proxy, control_plane, api):
    event = b'{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"1"}}}\n'
    proxy = new_http_proxy()
    proxy.spoil("watch=true", stream(event, lambda: itertools.repeat(event * 10000)))
    proxy.spoil("/nodes", lambda exchange: exchange.send_pieces([LIST_START + b"]}"]))
    controller = capped(120)
    start, before = time.monotonic(), controller.process.cpu_seconds()
    assign(control_plane, api, "flooding", proxy.url)
    burst, rationed = 2, 3
    wait_for(controller.process.cpu_seconds, lambda seconds: seconds > before + burst + rationed, timeout=120)
    assert time.monotonic() - start > 3 * rationed  # four times, less what the controller does besides


def test_workload_clusters_are_not_limited_by_the_usual_number_of_descriptors(new_controller, control_plane, api):
    names = [f"c{number}" for number in range(60)]
    for name in names:
        assign(control_plane, api, name)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, hard))
    try:
        new_controller()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    for name in names:
        api.wait_condition(HOST, name, "NodeLinked", "False", "NoReport")


def test_a_host_cannot_pile_up_requests(controller, control_plane, api, new_token, enrolling_host):
    host = enrolling_host(new_token("auto", "--auto-approve"))
    host.wait_status("connection.state", "Connected")
    host.agent.stop()
    api.delete(HOST, host.name)
    wait_for(lambda: not api.find("Role", f"ferrule-host-{host.name}"))
    own, pem = api_of(host, control_plane), request_pem(stored_key(host))
    for number in range(30):
        file_request(own, f"n{number}", pem, returning="true")

    def answers():
        return [csr["status"]["conditions"][0]["reason"] for csr in api.list(CSR)]

    assert wait_for(answers).count("AwaitingApproval") <= 16
    assert "TooManyRequests" in answers()
