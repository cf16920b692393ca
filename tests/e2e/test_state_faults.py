"""The state folder on a disk that is full, read-only or has cut a file short."""

import json

import pytest

from harness.api import field
from harness.assignment import RECORDS, Assigner, note
from harness.checks import checks_of
from harness.host import STATE
from harness.wait import wait_for

DATA = f"#cloud-config\nwrite_files: [{{path: /etc/added}}]\nruncmd: ['{note('ran')}']"


def give_own_disk(host, folder=STATE):
    host.run("sh", "-c", f"mkdir -p {folder} && mount -t tmpfs -o size=512k,mode=700 disk {folder}")


def spoil(host, fault, folder=STATE):
    if fault == "full":
        host.run("cp", "/dev/zero", f"{folder}/filler", check=False)
    else:
        host.run("mount", "-o", "remount,ro", folder)


def mend(host, folder=STATE):
    host.run("sh", "-c", f"mount -o remount,rw {folder} && rm -f {folder}/filler")


def wait_reported(api, host, name, result):
    report = api.wait("FerruleReport", host.name, lambda seen: checks_of(seen["status"])[name]["result"] == result)
    return {**checks_of(report["status"])[name], "ready": report["status"]["ready"]}


@pytest.fixture
def assigner(approved_host, api):
    host = approved_host(start=False)
    host.configure(checks={"intervalSeconds": 1})
    return Assigner(api, host)


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_bad_disk_is_reported_and_holds_back_all_that_it_cannot_record(assigner, api, fault):
    host = assigner.host
    give_own_disk(host)
    spoil(host, fault)
    host.start_agent()
    check = wait_reported(api, host, "state-folder", "Fail")
    assert (check["message"], check["ready"]) == (f"{STATE} is on a {fault} file system", False)

    assigner.start(DATA)
    assigner.wait("Waiting", reason="StateNotWritable")
    assert assigner.notes() == []
    mend(host)
    host.restart_agent()
    assigner.wait("Succeeded")

    spoil(host, fault)
    assert wait_reported(api, host, "state-folder", "Warn")["ready"]
    host.restart_agent()
    api.patch_status("FerruleReport", host.name, None)
    assigner.wait("Succeeded")
    assigner.order_release()
    assigner.wait("ReleaseFailed", reason="StateNotWritable")
    assert host.exists("/etc/added")

    mend(host)
    assigner.wait("Released")
    wait_reported(api, host, "state-folder", "Pass")
    assert assigner.notes() == ["ran"]
    assert not host.exists("/etc/added")


def test_a_state_folder_that_cannot_be_made_is_reported(assigner, api):
    give_own_disk(assigner.host, "/var/disk")
    spoil(assigner.host, "read-only", "/var/disk")
    assigner.host.start_agent("--state-dir", "/var/disk/ferrule")
    assert "read-only" in wait_reported(api, assigner.host, "state-folder", "Fail")["message"]


def assert_speaks_to_nobody(host, reason, cause):
    connection = host.status()["connection"]
    assert (connection["state"], connection["reason"]) == ("Disconnected", reason)
    assert cause in connection["message"]
    assert cause in host.ferrulectl("status", check=False).stdout
    assert "ferrule_agent_api_requests_total{" not in host.get("/metrics")[1]


def test_cloned_state_that_cannot_be_set_aside_is_named_and_not_used(assigner):
    host = assigner.host
    give_own_disk(host)
    host.write(f"{STATE}/identity.json", json.dumps({"version": 1, "name": "other", "machine": {"serial": "OTHER"}}))
    spoil(host, "read-only")
    host.start_agent()
    assert_speaks_to_nobody(host, "StateNotWritable", "Read-only")

    mend(host)
    host.restart_agent()
    status = host.wait_status("connection.state", "Connected")
    assert (status["host"]["name"], "set-aside" in status["identity"]["warning"]) == (host.name, True)


def test_an_identity_that_cannot_be_read_is_named_and_not_replaced(assigner):
    assigner.host.path(f"{STATE}/identity.json").mkdir(parents=True)
    assigner.host.start_agent()
    assert_speaks_to_nobody(assigner.host, "StateUnreadable", "identity.json")


@pytest.mark.parametrize("kept", [0, 0.5])
def test_every_file_cut_short_is_named_and_nothing_runs_again(assigner, api, kept):
    host = assigner.host
    give_own_disk(host)
    assigner.hook("inspect.d/10-found", """echo '{"components": [{"name": "raid", "version": "1"}]}'""")
    host.start_agent()
    assigner.bootstrap(DATA)
    wait_for(lambda: host.exists(f"{STATE}/hook-findings.json"))
    host.agent.stop()

    files = sorted(file for file in host.path(STATE).rglob("*") if file.is_file() and file.stat().st_size > 0)
    assert {"identity.json", "hardware-baseline.json", "undo.json"} < {file.name for file in files}
    for file in files:
        file.write_bytes(file.read_bytes()[: int(file.stat().st_size * kept)])
    if kept:  # as after a crash that left the file system to be mounted read-only
        spoil(host, "read-only")
    host.restart_agent()

    assert f"{RECORDS}/{assigner.id}.json" in assigner.wait("Failed", reason="RecordDamaged")["message"]
    assert "hardware-baseline.json" in wait_reported(api, host, "hardware-drift", "Unknown")["message"]
    assert "identity.json" in field(host.status(), "identity.warning")
    assert "hook-findings.json" in host.agent.output()
    api.wait("FerruleReport", host.name, lambda seen: field(seen, "status.inventory.firmware.components"))
    assert assigner.notes() == ["ran"]
