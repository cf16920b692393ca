"""Hooks, bootstrap and release under real systemd, with scripts as the bootstrap data."""

import secrets

import pytest

from harness import machines
from harness.api import condition, field
from harness.lab.management import SLOW
from harness.wait import wait_for

HOOKS = "/etc/ferrule/hooks"
DAEMON = "[Service]\nExecStart=/usr/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"


class ScriptedHost:
    """One server, and Machines for it in a Cluster that has no control plane."""

    def __init__(self, api, server):
        self.api = api
        self.server = server

    def bootstrap(self, script):
        self.machine = f"machine-{secrets.token_hex(2)}"
        machines.new_secret(self.api, self.machine, f"#!/bin/sh -e\n{script}\n")
        self.api.new("FerruleMachine", self.machine, spec={})
        machines.new_machine(self.api, self.machine, self.machine)
        self.api.wait_condition("FerruleHost", self.server.name, "Bootstrapped", "True")

    def release(self):
        """Returns once the host is free or Quarantined."""
        self.api.delete("Machine", self.machine)
        return self.wait("Available", "NotReady", "Quarantined")

    def wait(self, *phases):
        return self.api.wait("FerruleHost", self.server.name, lambda host: host["status"]["phase"] in phases, SLOW)

    def wait_check(self, name, result):
        def read():
            checks = self.api.get("FerruleReport", self.server.name)["status"]["checks"]
            return {check["name"]: check for check in checks}[name]

        return wait_for(read, lambda check: check["result"] == result, what=f"the check {name}")

    def states(self, *units):
        shown = (self.server.shell(f"systemctl show --value -p ActiveState,UnitFileState {unit}") for unit in units)
        return [" ".join(state.split()) for state in shown]

    def reload_agent(self):
        self.server.run("systemctl", "reload", "ferrule-agent.service")


@pytest.fixture
def host(fleet, management):
    with fleet(1) as (api, (server,)):
        machines.new_secret(api, "prod-kubeconfig", management.kubeconfig.read_text())
        api.new("FerruleCluster", "prod", spec={"controlPlaneEndpoint": machines.ENDPOINT})
        api.new("Cluster", "prod", spec={"infrastructureRef": machines.reference("FerruleCluster", "prod")})
        yield ScriptedHost(api, server)


def test_hooks_and_data_run_in_transient_units_outside_the_sandbox(host):
    server = host.server
    note_unit = "ps -o unit= $$ >/etc/unit-of-${FERRULE_STAGE:-data}"
    result = '{"checks": [{"name": "site", "result": "Warn", "message": "seen"}]}'
    server.install(f"{HOOKS}/inspect.d/60-site", f"{note_unit}; echo '{result}'")
    server.install(f"{HOOKS}/release.d/60-site", note_unit)
    server.install(
        f"{HOOKS}/prepare.d/60-site", f"{note_unit}; [ -e /etc/flashed ] || {{ touch /etc/flashed; exit 75; }}"
    )
    host.reload_agent()
    host.wait_check("site", "Warn")
    host.bootstrap(note_unit)
    assert server.boots == 2
    host.release()
    host.wait("Available")

    assert server.boots == 2
    assert server.read("/etc/unit-of-inspect") == "ferrule-inspect-60-site.service\n"
    assert server.read("/etc/unit-of-prepare").startswith("ferrule-bootstrap-")
    assert server.read("/etc/unit-of-data") == server.read("/etc/unit-of-prepare")
    assert server.read("/etc/unit-of-release").startswith("ferrule-release-")
    agent = server.shell("systemctl show --value -p MainPID ferrule-agent.service").strip()
    status = server.read(f"/proc/{agent}/status")
    assert "CapEff:\t0000000000000000" in status and "Seccomp:\t2" in status
    in_sandbox = server.run("nsenter", "--target", agent, "--mount", "touch", "/etc/unit-of-agent", check=False)
    assert "Read-only file system" in in_sandbox.stderr


def test_a_release_stops_what_the_data_started_and_nothing_else(host):
    server = host.server
    for name in ("image", "optional", "unwanted", "later"):
        server.write(f"/usr/lib/systemd/system/{name}.service", DAEMON)
    server.shell("systemctl daemon-reload; systemctl enable --now image.service")
    host.bootstrap(f"""printf '{DAEMON}' >/etc/systemd/system/own.service
        systemctl enable --now own.service
        systemctl start optional.service
        systemctl mask unwanted.service
        systemctl restart image.service
        systemd-run --unit transient sleep infinity
        setsid env -i sh -c 'trap "" TERM; exec sleep 1234' &""")
    server.shell("systemctl enable --now later.service")

    assert field(host.release(), "status.phase") == "Available"

    assert host.states("own", "optional", "unwanted") == ["inactive disabled"] * 3
    assert host.states("transient", "image", "later") == ["inactive", "active enabled", "active enabled"]
    assert server.shell("pgrep --count --exact sleep") == "2\n"
    assert server.boots == 1


def test_a_service_that_came_with_a_package_runs_again_for_the_next_data(host):
    server = host.server
    server.write("/root/package/lib/systemd/system/packaged.service", DAEMON)
    server.write("/root/package/DEBIAN/control", "Package: packaged\nVersion: 1\nArchitecture: all\n")
    server.install(
        "/root/package/DEBIAN/postinst", "deb-systemd-helper enable packaged.service; systemctl start packaged.service"
    )
    server.shell("dpkg-deb --build /root/package")
    for _ in range(2):
        host.bootstrap("dpkg --status packaged || dpkg --install /root/package.deb")
        assert host.states("packaged") == ["active enabled"]
        host.release()
        assert host.states("packaged") == ["inactive disabled"]


def test_a_kubelet_that_outlasts_a_reboot_keeps_the_host_quarantined(host):
    server = host.server
    host.bootstrap("mkdir -p /var/snap/microk8s/current/credentials; cp /usr/bin/sleep /usr/local/bin/kubelite")
    server.write("/etc/systemd/system/kubelite.service", DAEMON.replace("/usr/bin/sleep", "/usr/local/bin/kubelite"))
    server.shell("systemctl enable --now kubelite.service")

    released = condition(host.release(), "Released")
    assert released["reason"] == "ClusterStillRunning" and "a running kubelite" in released["message"]
    assert server.boots == 2

    server.shell("systemctl disable --now kubelite.service")
    assert "/var/snap/microk8s" in condition(host.wait("NotReady"), "ChecksPassed")["message"]


def test_a_busy_mount_is_freed_by_a_reboot(host):
    volume = "/var/lib/kubelet/pods/1/volumes/kubernetes.io~secret/token"
    host.bootstrap(f"mount --mkdir -t tmpfs secret {volume}")
    host.server.shell(f"systemd-run --working-directory {volume} sleep infinity")
    assert field(host.release(), "status.phase") != "Quarantined"
    host.wait("Available")
    assert host.server.boots == 2
    assert not host.server.exists(volume)


def test_a_host_whose_container_runtime_is_down_is_not_available(host):
    host.server.run("systemctl", "stop", "containerd.service")
    host.reload_agent()
    assert "containerd.service is not running" in condition(host.wait("NotReady"), "ChecksPassed")["message"]
    host.server.run("systemctl", "start", "containerd.service")
    host.wait("Available")


def test_an_rke2_server_can_become_an_agent(host):
    """With the commands of RKE2's provider, and daemons in place of RKE2."""
    server = host.server
    server.install("/usr/local/bin/rke2", "true")
    for role in ("server", "agent"):
        server.write(f"/usr/local/lib/systemd/system/rke2-{role}.service", DAEMON)
    for role, other in (("server", "agent"), ("agent", "server")):
        unit = f"rke2-{role}.service"
        host.bootstrap(f"systemctl mask rke2-{other}.service || true; systemctl enable {unit}; systemctl start {unit}")
        host.release()
        assert host.states("rke2-server", "rke2-agent") == ["inactive disabled"] * 2
