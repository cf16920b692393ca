"""The Kubernetes client under faults and odd kubeconfigs, seen through the controller."""

import json
import re
import time
from datetime import datetime, timedelta, timezone

import pytest
import requests

from harness.control_plane import write_kubeconfig
from harness.controller import ACCOUNT, NAMESPACE, USER
from harness.http_proxy import Exchange, Tunnel
from harness.isolation import free_port
from harness.node import register_node
from harness.paths import CONTROLLER, FERRULECTL
from harness.pki import Authority
from harness.process import Process, run
from harness.simulated import SimulatedHost
from harness.wait import wait_for, wait_output

HOST = "FerruleHost"
HOST_LIST = r"GET \S+/ferrulehosts\?(limit=100|resourceVersion=\d+&timeout=)"
HOST_WATCH = r"GET \S+/ferrulehosts\?.*watch=true"
EXPIRED = {"kind": "Status", "code": 410, "message": "too old resource version"}


@pytest.fixture
def token(control_plane):
    return control_plane.token(NAMESPACE, ACCOUNT)


@pytest.fixture
def start(control_plane, namespace, tmp_path, cleanup, token):
    """A controller whose kubeconfig has these user and cluster settings."""

    def spawn(user=None, env=None, **cluster):
        config = control_plane.config(user or {"token": token})
        config["clusters"][0]["cluster"].update({key.replace("_", "-"): value for key, value in cluster.items()})
        path = write_kubeconfig(tmp_path / "kubeconfig", config)
        process = Process([CONTROLLER, "--kubeconfig", path, "--namespace", namespace], tmp_path / "own.log", env)
        cleanup.callback(process.stop)
        return process

    return spawn


def is_served(api, name):
    api.new(HOST, name)
    return api.wait_field(HOST, name, "status.phase", "Pending")


def test_a_list_is_read_in_pages_if_the_servers_cache_cannot_give_it(new_controller, new_http_proxy, api):
    for number in range(101):
        api.new(HOST, f"n{number:02}")
    proxy = new_http_proxy()
    proxy.spoil(r"ferrulehosts\?resourceVersion=0", lambda exchange: exchange.answer(504))
    new_controller(server=proxy.url)
    wait_for(lambda: all("status" in host for host in api.list(HOST)))
    assert proxy.times_of(r"ferrulehosts\?continue=")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda exchange: exchange.answer(200, json.dumps({"type": "ERROR", "object": EXPIRED}) + "\n"),
        lambda exchange: exchange.answer(200),
        lambda exchange: exchange.answer(410, json.dumps(EXPIRED)),
        lambda exchange: exchange.answer(200, "<html>\n"),
    ],
    ids=["410 inside a 200", "empty 200", "410", "not JSON"],
)
def test_a_stale_watch_leads_to_a_new_list_with_backoff(new_controller, new_http_proxy, api, spoil):
    proxy = new_http_proxy()
    proxy.spoil(HOST_WATCH, spoil, times=3)
    new_controller(server=proxy.url)
    watches = wait_for(lambda: proxy.times_of(HOST_WATCH), lambda times: len(times) >= 4)
    # Not a count: an API server whose cache is still filling has a list asked for again.
    for spoilt, following in zip(watches[:3], watches[1:]):
        assert any(spoilt < listed < following for listed in proxy.times_of(HOST_LIST))
    assert watches[3] - watches[2] >= 0.5
    is_served(api, "n01")


def test_a_new_list_shows_what_was_deleted_meanwhile(new_controller, new_http_proxy, control_plane, api):
    def delete_node_then_expire(exchange):
        api.wait_field(HOST, "n01", "status.phase", "Provisioned")
        api.delete("Node", "n01")
        exchange.answer(410, json.dumps(EXPIRED))

    register_node(api, "n01", "boot-1")
    proxy = new_http_proxy()
    proxy.spoil(r"/nodes\?.*watch=true", delete_node_then_expire)
    new_controller(server=proxy.url)
    SimulatedHost(control_plane, api, "n01").report(bootID="boot-1")
    api.wait_condition(HOST, "n01", "NodeLinked", "False", "NodeDeleted")


def test_a_watch_that_sends_headers_and_then_nothing_is_given_up(new_controller, new_http_proxy, api):
    proxy = new_http_proxy()
    fault = proxy.spoil(HOST_WATCH, Exchange.send_headers_then_nothing)
    new_controller("--request-timeout", "1", server=proxy.url)
    wait_for(lambda: fault.left == 0)
    is_served(api, "n01")


def test_a_silently_dead_connection_is_replaced(new_controller, proxy, api):
    new_controller("--request-timeout", "2s", server=proxy.url)
    is_served(api, "n01")
    connections = proxy.accepted
    proxy.drop()
    api.new(HOST, "n02")
    # Well before the watch's own deadline, which is 36 s at the least.
    api.wait_field(HOST, "n02", "status.phase", "Pending", timeout=30)
    assert proxy.accepted > connections


def test_all_watches_but_that_of_heartbeats_share_one_connection(new_controller, proxy, api):
    new_controller(server=proxy.url)
    is_served(api, "n01")
    assert proxy.accepted == 2


def test_requests_in_flight_are_bounded(new_controller, new_http_proxy, api):
    held, most, names = [], [], [f"n{number:02}" for number in range(40)]

    def answer_slowly(exchange):
        held.append(exchange)
        most.append(len(held))
        time.sleep(0.2)
        held.remove(exchange)
        exchange.forward()

    for name in names:
        api.new(HOST, name)
    proxy = new_http_proxy()
    proxy.spoil("^(PATCH|POST)", answer_slowly, times=1000)
    new_controller(server=proxy.url)
    for name in names:
        api.wait_field(HOST, name, "status.phase", "Pending")
    assert 1 < max(most) < len(names)


def test_a_429_is_sent_again_after_the_time_that_it_asks_for(new_controller, new_http_proxy, api):
    proxy = new_http_proxy()
    proxy.spoil(HOST_LIST, lambda exchange: exchange.answer(429, Retry_After="2"))
    controller = new_controller(server=proxy.url)
    is_served(api, "n01")
    first, second = proxy.times_of(HOST_LIST)[:2]
    assert second - first >= 2
    assert "warning" not in controller.process.output()


def test_a_write_whose_reply_is_lost_is_not_made_twice(new_controller, new_http_proxy, control_plane, api):
    proxy = new_http_proxy()
    fault = proxy.spoil(r"PATCH /api/v1/nodes/n01\?", Exchange.forward_and_lose_reply)
    new_controller(server=proxy.url)
    host = SimulatedHost(control_plane, api, "n01").report()
    mark = control_plane.audit_mark()
    register_node(api, "n01", host.boot_id)
    api.wait_field(HOST, "n01", "status.phase", "Provisioned")
    assert fault.left == 0
    writes = control_plane.writes(USER, mark)
    assert [write["code"] for write in writes if write["resource"] == "nodes"].count(200) == 1


def test_tls_server_name_is_sent_and_verified(start, new_http_proxy, control_plane, api):
    proxy = new_http_proxy(control_plane.authority.server("api.example.test"))
    without = start(server=proxy.url)
    wait_output(without, "certificate subject name")
    without.stop()
    assert not proxy.seen

    start(server=proxy.url, tls_server_name="api.example.test")
    is_served(api, "n01")
    assert "api.example.test" in proxy.server_names


def test_a_server_of_another_authority_is_refused(start, new_http_proxy):
    proxy = new_http_proxy(Authority().server("127.0.0.1"))
    wait_output(start(server=proxy.url), "SSL certificate problem")
    assert not proxy.seen


def test_a_certificate_from_the_future_is_retried_and_points_at_the_clock(start, new_http_proxy, control_plane):
    tomorrow = datetime.now(timezone.utc) + timedelta(days=1)
    proxy = new_http_proxy(control_plane.authority.server("127.0.0.1", start=tomorrow))
    controller = start(server=proxy.url)
    wait_output(controller, "not yet valid; the clock here says 20")
    proxy.server_names.clear()
    wait_for(lambda: proxy.server_names, what="another attempt")


def test_proxy_url_is_used_whatever_the_environment_says(start, control_plane, api, cleanup):
    tunnel = Tunnel(control_plane.port)
    cleanup.callback(tunnel.close)
    start(server="https://api.example.test:6443", proxy_url=tunnel.url, env={"NO_PROXY": "*", "no_proxy": "*"})
    is_served(api, "n01")
    assert set(tunnel.asked_for) == {"api.example.test:6443"}


def write_plugin(folder, status):
    """Counts its runs, and gives the token in the file beside it."""
    plugin = folder / "plugin"
    version = "client.authentication.k8s.io/v1"
    answer = f'{{"apiVersion": "{version}", "kind": "ExecCredential", "status": {{"token": "$(cat "$1")"{status}}}}}'
    plugin.write_text(f'#!/bin/sh\necho "$KUBERNETES_EXEC_INFO $TEAM" >>"$0.runs"\ncat <<END\n{answer}\nEND\n')
    plugin.chmod(0o755)
    return {
        "apiVersion": version,
        "command": "./plugin",
        "args": [str(folder / "token")],
        "env": [{"name": "TEAM", "value": "blue"}],
    }


def test_a_plugin_runs_again_when_its_token_expires(start, tmp_path, token, api):
    (tmp_path / "token").write_text(token)
    start({"exec": write_plugin(tmp_path, ', "expirationTimestamp": "$(date -u -d "2 seconds" +%FT%TZ)"')})
    names = (f"n{number}" for number in range(1000))
    runs = wait_for(
        lambda: is_served(api, next(names)) and (tmp_path / "plugin.runs").read_text().splitlines(),
        lambda lines: len(lines) >= 3,
    )
    assert re.fullmatch(r'\{.*"kind":"ExecCredential".*\} blue', runs[0])


@pytest.mark.parametrize("source", ["plugin", "file"])
def test_a_refused_token_is_fetched_again(start, tmp_path, token, api, source):
    (tmp_path / "token").write_text("revoked")
    controller = start({"exec": write_plugin(tmp_path, "")} if source == "plugin" else {"tokenFile": "token"})
    wait_output(controller, "does not accept the credential (401)")
    (tmp_path / "token").write_text(f"{token}\n" if source == "plugin" else f"\ufeff{token}\r\n")
    is_served(api, "n01")


def test_a_plugin_is_treated_as_kubectl_treats_it(control_plane, tmp_path, token):
    (tmp_path / "token").write_text(token)
    plugin = {**write_plugin(tmp_path, ""), "provideClusterInfo": True, "interactiveMode": "Never"}
    (tmp_path / "plugin").write_text((tmp_path / "plugin").read_text() + "echo Open the browser >&2\n")
    settings = {"audience": "metal", "port": 8, "text": "8", "list": [True, None]}

    def told_by_each(user):
        config = control_plane.config(user)
        config["clusters"][0]["cluster"]["extensions"] = [
            {"name": "client.authentication.k8s.io/exec", "extension": settings}
        ]
        path, runs = write_kubeconfig(tmp_path / "own", config), tmp_path / "plugin.runs"
        kubectl = ("kubectl", "--cache-dir", tmp_path / "cache", "get", "--raw", "/version")
        for command in (kubectl, (FERRULECTL, "hosts")):
            runs.write_text("")
            shown = "Open the browser" in run(*command, "--kubeconfig", path).stderr
            yield shown, [json.loads(info)["spec"] for info in runs.read_text().split(" blue\n")[:-1]]

    theirs, ours = told_by_each({"exec": plugin})
    assert ours == theirs
    assert (ours[0], ours[1][0]["cluster"]["config"]) == (True, settings)
    assert list(told_by_each({"exec": plugin, "token": token})) == [(False, [])] * 2


def test_the_flags_of_the_cluster_api_operator_work(new_controller, api):
    address = f"127.0.0.1:{free_port()}"
    ignored = ["--feature-gates=A=true", "--insecure-diagnostics=true", "--ferrulemachine-concurrency=5"]
    flags = ["--leader-elect=true", "--v=2", "--metrics-addr=127.0.0.1:1", f"--diagnostics-address={address}"]
    controller = new_controller(*flags, *ignored, "--machine-controller=false")
    is_served(api, "n01")
    metrics = requests.get(f"http://{address}/metrics", timeout=30).text
    assert 'reconciler="host"' in metrics
    assert 'reconciler="machine"' not in metrics
    assert "this controller leads" in controller.process.output()
    assert controller.process.output().count("has no effect on Ferrule") == len(ignored)


def test_a_failing_plugin_is_quoted(start):
    plugin = {"apiVersion": "v1", "command": "sh", "args": ["-c", "echo please log in >&2; exit 3"]}
    wait_output(start({"exec": plugin}), "the credential plugin sh failed: exit status 3: please log in")


def test_in_a_pod_the_service_account_is_used(host, control_plane, token, api):
    folder = "/run/secrets/kubernetes.io/serviceaccount"
    host.write(f"{folder}/ca.crt", control_plane.authority.pair.certificate)
    host.write(f"{folder}/token", token)
    host.write(f"{folder}/namespace", api.namespace)
    host.run("rm", "-rf", "/root/.kube")
    service = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(control_plane.port)}
    host.spawn(CONTROLLER, "--namespace", api.namespace, env=service)
    # Its own namespace is the one whose hosts it links.
    assert is_served(api, "n01")
    api.wait_condition(HOST, "n01", "NodeLinked", "False", "NoReport")


def test_bad_flags_and_kubeconfigs_get_one_line(tmp_path):
    path = tmp_path / "kubeconfig"
    path.write_text("clusters: []\ncurrent-context: prod\n")
    for arguments, status, message in [
        (["--kubeconfig", path], 1, f'{path}:2: there is no context named "prod"'),
        (["--namespace", "A/b"], 2, '--namespace: "A/b" cannot be a namespace\'s name (see --help)'),
        (["--request-timeout", "11m"], 2, '--request-timeout: "11m" is not a duration from 1s to 600s (see --help)'),
        (["--kubeconfig"], 2, "--kubeconfig needs a value (see --help)"),
        (["--nope"], 2, "unknown option --nope (see --help)"),
    ]:
        result = run(CONTROLLER, *arguments, check=False)
        assert (result.returncode, result.stderr) == (status, f"ferrule-controller: error: {message}\n")
    assert "--link-namespaces" in run(CONTROLLER, "--help").stdout
