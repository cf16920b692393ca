"""An agent that cannot read its host says so, stays connected, and calls nothing broken."""

import resource
import socket
from pathlib import Path

import pytest

from harness.api import condition
from harness.checks import checks_of, wait_check
from harness.host import SOCKET
from harness.preload import preload
from harness.sysfs import GIB, announce
from harness.wait import holds, wait_for


@pytest.fixture
def connected(controller, approved_host, api, tmp_path):
    host = approved_host(start=False, heartbeat=1)
    host.configure(checks={"intervalSeconds": 1}, inventory={"rescanSeconds": 1})
    host.start_agent("--name", host.name, env=preload("faulty_calls", tmp_path))
    api.wait_field("FerruleHost", host.name, "status.phase", "Available")
    return host


def wait_for_heartbeats(api, host):
    seen = set()
    wait_for(lambda: seen.add(api.get("Lease", f"ferrule-host-{host.name}")["spec"]["renewTime"]) or len(seen) > 2)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("statvfs", "measuring the free space"),
        ("sysfs", "reading the disks in sysfs"),
        ("fsync", "hardware-baseline.json"),
    ],
)
def test_a_call_that_hangs_stops_neither_heartbeats_nor_the_socket(connected, api, call, words):
    connected.write(f"/run/hang-{call}", "")
    connected.path("/var/lib/ferrule/hardware-baseline.json").unlink()
    announce("add", connected.hardware.add_disk("sdb", GIB, serial="NEW"), "block")
    wait_check(connected, "inspection", "Unknown", words)
    wait_for_heartbeats(api, connected)
    api.wait_condition("FerruleHost", connected.name, "HardwareHealthy", "True")

    connected.path(f"/run/hang-{call}").unlink()
    wait_check(connected, "inspection", "Pass")
    wait_for(lambda: len(connected.inventory()["disks"]) == 2)


def test_without_descriptors_the_hardware_is_unknown_and_the_agent_rests(connected, api, cleanup):
    def report():
        return api.get("FerruleReport", connected.name)["status"]

    def cpu_seconds():
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9

    pid, before = connected.agent.pid, report()["inventory"]
    limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    in_use = {int(entry.name) for entry in Path(f"/proc/{pid}/fd").iterdir()}
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (min(set(range(999)) - in_use), limits[1]))
    try:
        cleanup.enter_context(socket.socket(socket.AF_UNIX)).connect(str(connected.path(SOCKET)))
        checks = checks_of(wait_for(report, lambda seen: checks_of(seen)["inspection"]["result"] != "Pass"))
        assert "Too many open files" in checks["inspection"]["message"]
        assert checks["hardware-drift"]["result"] == "Unknown"
        assert report()["inventory"] == before

        start = cpu_seconds()
        holds(
            lambda: condition(api.get("FerruleHost", connected.name), "HardwareHealthy")["status"] != "False", seconds=2
        )
        assert cpu_seconds() - start < 0.3
    finally:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)
    wait_check(connected, "hardware-drift", "Pass")
