"""Readiness checks on a host, and hardware faults all the way to the Node."""

import json

import pytest

from harness import smbios
from harness.checks import checks_of, wait_check
from harness.node import register_node
from harness.sysfs import GIB, announce
from harness.wait import wait_for

BASELINE = "/var/lib/ferrule/hardware-baseline.json"


def check(host, *arguments):
    result = host.ferrulectl("check", "--json", *arguments, check=False)
    document = json.loads(result.stdout)
    assert result.returncode == (0 if document["ready"] else 1)
    return checks_of(document), document["ready"]


def fit_modules(host, *locators):
    smbios.install(host.hardware, *(smbios.memory_module(locator, 32 * GIB) for locator in locators))


def test_a_healthy_host_is_ready_without_an_agent(host):
    checks, ready = check(host)
    assert ready
    names = "hostname boot units network clock cpu memory disk-space state-folder swap cgroups kernel runtime leftovers"
    assert list(checks) == ["inspection", "settings", *names.split(), "memory-errors", "firmware", "hardware-drift"]
    # The clock is this machine's, and only an agent takes a baseline.
    assert {name for name in checks if checks[name]["result"] != "Pass"} - {"clock"} == {"hardware-drift"}
    assert not host.exists("/var/lib/ferrule")


def test_each_fault_of_a_host_is_found_and_explained(host):
    host.set_hostname("localhost.localdomain")
    host.hardware.write("proc", swaps="Filename Type Size Used Priority\n/swapfile\tfile\t1024\t0\t-2")
    host.hardware.write("sys/fs/cgroup", **{"cgroup.controllers": "cpuset cpu pids"})
    host.hardware.write("sys/devices/system/edac/mc/mc0", ce_count=0, ue_count=1)
    host.write("/etc/kubernetes/pki/ca.crt", "")
    release = host.run("uname", "-r").stdout.strip()
    host.write(f"/lib/modules/{release}/modules.dep", "kernel/drivers/vfio-pci.ko.xz: kernel/drivers/vfio.ko.xz\n")
    settings = {"minCPUs": 9, "minMemory": "64Gi", "minFreeDisk": "1Pi", "kernelModules": ["vfio_pci", "rbd"]}
    settings["sysctls"] = {"net.ipv4.ip_forward": "0"}
    settings["firmware"] = [{"product": "Server *", "minVersion": "1.2"}, {"product": "Other", "minVersion": "9"}]
    host.configure(checks=settings, inventory={"ignoreInterfaces": ["eth0"]})

    checks, ready = check(host)
    assert not ready
    wanted = {
        "hostname": ("Fail", "the host name is still the default, localhost.localdomain"),
        "network": ("Fail", "the host has no address but link-local ones"),
        "cpu": ("Fail", "8 of the 9 required CPUs are online"),
        "memory": ("Fail", "32 GiB of memory is usable, and 64Gi is required"),
        "disk-space": ("Fail", "/var/lib has less than 1 PiB free"),
        "swap": ("Warn", "swap is on (/swapfile), and by default a kubelet then refuses to start"),
        "cgroups": ("Fail", "cgroup controllers are missing: memory"),
        "kernel": ("Warn", "the module rbd is not installed; net.ipv4.ip_forward is 1, not 0"),
        "leftovers": ("Fail", "a cluster has left /etc/kubernetes/pki/ca.crt"),
        "memory-errors": ("Fail", "memory has had uncorrectable errors since boot"),
        "firmware": ("Fail", "BIOS is at 1.0.0, below 1.2"),
    }
    assert {name: (checks[name]["result"], checks[name]["message"]) for name in wanted} == wanted
    printed = host.ferrulectl("check", check=False).stdout
    assert all(checks[name]["remedy"] in printed for name in wanted)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("checks:\n  severity:\n    swap: Maybe\n", "agent.yaml:3: severity must be Fail, Warn or Off"),
        ("checks:\n  minMemory: 4 GB\n", "agent.yaml:2: minMemory must be a quantity"),
        ("checks:\n  firmware:\n    - product: X\n", "agent.yaml:3: firmware needs a minVersion"),
        ("hooks:\n  inspectTimeoutSeconds: 0\n", "agent.yaml:2: inspectTimeoutSeconds must be from 1"),
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(host, text, complaint):
    host.write("/etc/ferrule/agent.yaml", text)
    result = host.ferrulectl("check", check=False)
    assert result.returncode == 1
    assert complaint in result.stderr


def test_a_lost_part_reaches_host_and_node_until_it_is_accepted(controller, approved_host, api, ferrulectl):
    host = approved_host(start=False, heartbeat=1)
    fit_modules(host, "DIMM_A1", "DIMM_A3")
    host.start_agent("--name", host.name)
    register_node(api, host.name, host.boot_id)

    def wait_healthy(status):
        api.wait_condition("Node", host.name, "FerruleHardwareHealthy", status)
        return api.wait_condition("FerruleHost", host.name, "HardwareHealthy", status)

    wait_healthy("True")
    fit_modules(host, "DIMM_A1")
    host.reboot()
    register_node(api, host.name, host.boot_id)
    assert "DIMM_A3, 32 GiB, is missing" in json.dumps(wait_healthy("False"))
    assert f"ferrulectl accept {host.name}" in wait_check(host, "hardware-drift", "Fail")["remedy"]

    api.patch("FerruleHost", host.name, {"spec": {"ignoreChecks": ["hardware-drift"]}})
    wait_healthy("True")
    assert wait_for(host.status, lambda status: status["ready"] and checks_of(status)["hardware-drift"]["ignored"])
    api.patch("FerruleHost", host.name, {"spec": {"ignoreChecks": None}})
    wait_healthy("False")

    accepted = json.loads(ferrulectl("accept", "--json", f"host/{host.name}").stdout)
    assert "DIMM_A3, 32 GiB, is missing" in accepted.pop("message")
    assert accepted == {
        "namespace": api.namespace,
        "host": host.name,
        "acceptedHardware": host.status()["hardwareHash"],
    }
    wait_healthy("True")

    # The acceptance stays in the spec, and covers no later loss.
    disk = str((host.hardware.root / "sys/block/sda").resolve().relative_to(host.hardware.root))
    host.hardware.remove(disk)
    announce("remove", disk, "block")
    assert "disk sda, 960 GiB" in json.dumps(wait_healthy("False"))

    assert "no approved host absent" in ferrulectl("accept", "absent", check=False).stderr
    assert ferrulectl("accept", check=False).returncode == 2


def test_a_host_on_its_own_keeps_a_baseline(host, new_host):
    host.start_agent()
    wait_check(host, "hardware-drift", "Pass")
    announce("add", host.hardware.add_disk("sdb", GIB, serial="NEW"), "block")
    wait_check(host, "hardware-drift", "Warn", "disk sdb, 1 GiB, NEW, is new")
    assert host.status()["ready"]
    host.ferrulectl("accept", "--local")
    wait_check(host, "hardware-drift", "Pass")

    clone = new_host()
    clone.write(BASELINE, host.read(BASELINE))
    clone.start_agent()
    assert checks_of(clone.status())["hardware-drift"]["result"] == "Pass"

    for damaged in ("{", '{"version": 2}'):
        host.write(BASELINE, damaged)
        wait_check(host, "hardware-drift", "Unknown", "not in version 1" if "2" in damaged else BASELINE)
        assert host.read(BASELINE) == damaged
    host.path(BASELINE).unlink()
    wait_check(host, "hardware-drift", "Pass")


def test_a_systemd_that_cannot_be_reached_costs_only_unknown_checks(host):
    host.path("/run/systemd/system").mkdir(parents=True)
    host.configure(checks={"requiredUnits": ["containerd.service"]})
    host.install("/etc/ferrule/hooks/inspect.d/any", "")
    host.start_agent(env={"INVOCATION_ID": "1"})
    for name in ("boot", "units", "hook-any"):
        wait_check(host, name, "Unknown", "cannot reach systemd on D-Bus")
    assert host.status()["ready"]
