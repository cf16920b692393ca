"""The agent by itself: its socket, its signals, its configuration, and what it writes."""

import json
import signal
import socket
import stat
import sys

import pytest
import yaml

from harness.host import SOCKET
from harness.host_files import CONFIGURATION, KUBECONFIG
from harness.paths import AGENT
from harness.process import run
from harness.wait import wait_for

DEAD_CLUSTER = {
    "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}],
    "users": [{"name": "u", "user": {"token": "ready-made"}}],
    "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u", "namespace": "metal"}}],
    "current-context": "x",
}


def test_the_socket_serves_a_host_without_a_cluster(host):
    host.start_agent()
    status = host.status()
    assert (status["connection"]["state"], status["connection"]["reason"]) == ("NotConfigured", "NoKubeconfig")
    assert (status["ready"], status["bootID"], status["machineID"]) == (True, host.boot_id, host.machine_id)
    assert "inventory" not in status
    assert host.inventory()["cpu"]["cores"] == 8
    assert host.get("/readyz") == (200, "ok\n")
    assert set(host.get("/metrics")[1].splitlines()) >= {
        "ferrule_agent_ready 1",
        "ferrule_agent_connected 0",
        f'ferrule_agent_build_info{{version="{status["agentVersion"]}"}} 1',
        'ferrule_agent_check{check="hostname",result="Pass",ignored="false"} 1',
    }
    assert host.get("/v2/nothing")[0] == 404
    assert stat.S_IMODE(host.path(SOCKET).stat().st_mode) & 0o007 == 0

    assert "ferrulectl enroll" in host.ferrulectl("status").stdout
    assert json.loads(host.ferrulectl("--json", "status").stdout)["bootID"] == host.boot_id
    host.agent.stop()
    assert not host.exists(SOCKET)
    gone = host.ferrulectl("status", check=False)
    assert gone.returncode == 1
    assert f"no agent answers at {SOCKET}" in gone.stderr


def test_a_kubeconfig_is_picked_up_and_a_dead_server_is_named(host):
    host.start_agent()
    host.set_kubeconfig(DEAD_CLUSTER)
    status = host.wait_status("connection.reason", "Unreachable")
    assert "https://127.0.0.1:1" in status["connection"]["message"]
    assert status["host"] == {"name": host.name, "namespace": "metal"}
    assert host.get("/readyz")[0] == 200


def test_a_killed_agent_starts_again_and_a_second_one_is_refused(host):
    host.start_agent()
    host.agent.kill()
    host.restart_agent()
    assert "in use by a running agent" in host.run(AGENT, check=False).stderr
    assert "Address already in use" in host.run(AGENT, "--state-dir", "/tmp/other", check=False).stderr
    assert host.get("/readyz")[0] == 200


def test_the_socket_only_reads(host):
    host.start_agent()
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(host.path(SOCKET)))
        client.sendall(b"POST /v1/status HTTP/1.1\r\nHost: x\r\nContent-Length: 1000000000\r\n\r\n")
        assert client.recv(100).startswith(b"HTTP/1.1 405")


ACTIVATOR = """
import os, socket, sys
listener = socket.socket(socket.AF_UNIX)
listener.bind("/run/activated.sock")
listener.listen()
os.dup2(listener.fileno(), 3)
os.set_inheritable(3, True)
os.execve(sys.argv[1], sys.argv[1:], {**os.environ, "LISTEN_FDS": "1", "LISTEN_PID": str(os.getpid())})
"""


def test_socket_activation(host):
    agent = host.spawn(sys.executable, "-c", ACTIVATOR, AGENT)
    wait_for(lambda: host.get("/readyz", "/run/activated.sock")[0] == 200)
    assert not host.exists(SOCKET)
    agent.stop()
    assert host.exists("/run/activated.sock")


def test_systemd_is_told_of_readiness_life_reloads_and_the_end(host):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.settimeout(60)
        manager.bind(str(host.path("/run/notify")))

        def expect(start):
            wait_for(lambda: manager.recv(4096).decode(), lambda message: message.startswith(start), what=start)

        host.start_agent(env={"NOTIFY_SOCKET": "/run/notify", "WATCHDOG_USEC": "2000000"}, wait=False)
        expect("STATUS=Ready; NotConfigured")
        expect("READY=1")
        expect("WATCHDOG=1")
        host.agent.signal(signal.SIGHUP)
        expect("RELOADING=1")
        expect("READY=1")
        host.agent.stop()
        expect("STOPPING=1")


def test_a_reload_takes_good_files_and_keeps_going_after_bad_ones(host):
    host.configure(nodeName="first")
    host.set_kubeconfig(DEAD_CLUSTER)
    host.start_agent()
    host.write("/etc/ferrule/agent.d/10-a.yaml", "nodeName: second\n")
    host.write("/etc/ferrule/agent.d/20-b.yaml", "nodeName: third\n")
    host.write("/etc/ferrule/agent.d/30-c.yaml.orig", "not: read\n")
    host.agent.signal(signal.SIGHUP)
    host.wait_status("node.name", "third")

    host.write("/etc/ferrule/agent.d/20-b.yaml", "nodeName: fourth\nnodename: x\n")
    host.agent.signal(signal.SIGHUP)
    status = wait_for(host.status, lambda status: "configurationError" in status)
    assert status["configurationError"].startswith("/etc/ferrule/agent.d/20-b.yaml:2: unknown key")
    assert status["node"]["name"] == "third"

    host.path("/etc/ferrule/agent.d/20-b.yaml").unlink()
    host.agent.signal(signal.SIGHUP)
    assert "configurationError" not in host.wait_status("node.name", "second")

    host.write(KUBECONFIG, "clusters: [\n")
    status = wait_for(host.status, lambda status: "configurationError" in status)
    assert status["connection"]["server"] == "https://127.0.0.1:1"


GOOD_KUBECONFIG = yaml.safe_dump(DEAD_CLUSTER)
BAD_FILES = [
    (CONFIGURATION, "heartbeat:\n  intervalSeconds: soon\n", ':2: intervalSeconds must be a whole number, not "soon"'),
    (CONFIGURATION, "\nheartbeat: {intervalSeconds: 0}\n", ":2: intervalSeconds must be from 1 to 1200"),
    (CONFIGURATION, "# mine\r\nheartbeet: {}\r\n", ':2: unknown key "heartbeet"'),
    (CONFIGURATION, "nodeName: Not_A_Name\n", ":1: nodeName must be a DNS name"),
    (CONFIGURATION, "heartbeat:\n\tintervalSeconds: 1\n", ":2: found character that cannot start any token"),
    (CONFIGURATION, "- a list\n", ":1: this must be a mapping"),
    (KUBECONFIG, GOOD_KUBECONFIG.replace("https:", "http:"), ":3: server"),
    (KUBECONFIG, GOOD_KUBECONFIG.replace("current-context: x", "current-context: y"), ":11: there is no context"),
    (KUBECONFIG, "", ":1: no current-context"),
]


def test_a_bad_file_gets_one_line_with_file_line_and_cause(host):
    for path, text, complaint in BAD_FILES:
        host.write(path, text)
        for arguments in ([], ["--check-config"]):
            result = host.run(AGENT, *arguments, check=False)
            assert result.returncode == 1, text
            assert len(result.stderr.splitlines()) == 1, result.stderr
            assert f"{path}{complaint}" in result.stderr
        host.path(path).unlink()
    for flag in ("--config", "--kubeconfig"):
        assert "/etc/absent: No such file" in host.run(AGENT, flag, "/etc/absent", check=False).stderr
    assert host.run(AGENT, "--name", "Upper", check=False).returncode == 2


def test_what_an_editor_does_not_show_is_named(tmp_path):
    for text, cause in [("checks:\n  \tminCPUs: 1\n", "a tab"), ("name:\u00a0a\nnodeName: b\n", "a no-break space")]:
        (tmp_path / "agent.yaml").write_text(text, encoding="utf-8")
        assert cause in run(AGENT, "--check-config", "--config", tmp_path / "agent.yaml", check=False).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_work(host, encoding):
    host.write(CONFIGURATION, "nodeName: from-windows\r\n\r\nname: n1\r\n".encode(encoding))
    host.write(KUBECONFIG, GOOD_KUBECONFIG.replace("\n", "\r\n").encode(encoding))
    host.start_agent()
    status = host.wait_status("connection.reason", "Unreachable")
    assert (status["node"]["name"], status["host"]) == ("from-windows", {"name": "n1", "namespace": "metal"})


def test_a_credentials_folder_that_cannot_be_entered_holds_nothing(host):
    host.path("/run/credentials").mkdir(0)
    as_in_the_unit = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", "/tmp/agent", "--check-config"]
    host.run("install", AGENT, "/tmp/agent")
    assert "no cluster" in host.run(*as_in_the_unit, env={"CREDENTIALS_DIRECTORY": "/run/credentials"}).stdout


def test_state_of_a_newer_version_is_left_alone(host):
    host.write("/var/lib/ferrule/identity.json", '{"version": 2}')
    result = host.run(AGENT, check=False)
    assert result.returncode == 1
    assert "identity.json: not in version 1" in result.stderr
    assert host.read("/var/lib/ferrule/identity.json") == '{"version": 2}'


def test_the_report_is_written_only_when_it_differs(controller, approved_host, api, control_plane):
    mark = control_plane.audit_mark()
    host = approved_host(heartbeat=1)
    host.wait_status("connection.state", "Connected")
    assert api.get("FerruleReport", host.name)["status"]["inventory"] == host.inventory()
    lease = api.get("Lease", f"ferrule-host-{host.name}")["spec"]
    assert (lease["holderIdentity"], lease["leaseDurationSeconds"]) == (host.boot_id, 3)
    wait_for(lambda: control_plane.report_writes(host.name, mark))

    host.agent.stop()
    mark = control_plane.audit_mark()
    host.restart_agent()
    first_beat = host.wait_status("connection.state", "Connected")["connection"]["lastHeartbeat"]
    wait_for(host.status, lambda status: status["connection"]["lastHeartbeat"] != first_beat)
    assert control_plane.report_writes(host.name, mark) == []

    uid = api.get("FerruleReport", host.name)["metadata"]["uid"]
    api.delete("FerruleReport", host.name)
    api.wait("FerruleReport", host.name, lambda report: report["metadata"]["uid"] != uid and "status" in report)

    host.configure(heartbeat={"intervalSeconds": 100})
    host.agent.signal(signal.SIGHUP)
    api.wait_field("Lease", f"ferrule-host-{host.name}", "spec.leaseDurationSeconds", 300)


def test_a_credential_without_a_host_says_what_is_missing(controller, host, api, control_plane):
    host.set_kubeconfig(control_plane.user_config("someone", namespace=api.namespace))
    host.start_agent()
    assert "spec.user" in host.wait_status("connection.reason", "NotApproved")["connection"]["message"]
    api.new("FerruleHost", host.name, spec={"user": "someone"})
    assert host.ferrulectl("wait", "--for", "connected", "--timeout", "1m").stdout.endswith("is connected.\n")
