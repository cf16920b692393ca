"""The agent's inventory as the hardware and the network change."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from harness.checks import wait_check
from harness.isolation import ADDRESS
from harness.process import run
from harness.sysfs import GIB, announce
from harness.wait import holds, wait_for


@pytest.fixture
def add_link(cleanup):
    """A real interface in the worker's network. The made-up /sys says what kind a host takes it for."""

    def add(name, *addresses):
        run("ip", "link", "add", name, "up", "type", "veth", "peer", "name", f"{name}-p")
        cleanup.callback(run, "ip", "link", "delete", name)
        run("ip", "-batch", "-", input="".join(f"address add {address} dev {name}\n" for address in addresses))

    return add


def addresses_of(inventory):
    return [(address["address"], address["interface"]) for address in inventory["addresses"]]


def reported(api, host):
    return api.get("FerruleReport", host.name)["status"]["inventory"]


def test_only_the_hosts_own_addresses_are_listed(host, add_link):
    hardware = host.hardware
    add_link("bond0", "198.51.100.10/24", "198.51.100.99/24", "198.51.100.100/32", "169.254.0.5/16")
    add_link("bond0.7", "203.0.113.10/25", "2001:db8::10/64 nodad", "2001:db8::100/128 nodad", "203.0.113.200/25")
    add_link("cni0", "10.244.0.1/24")
    add_link("flannel.1", "10.244.1.1/24")
    add_link("usb0", "10.9.9.2/24")
    folders = {name: hardware.add_interface(name, "02:00:00:00:00:01") for name in ("bond0", "bond0.7", "cni0", "pod0")}
    folders["flannel.1"] = hardware.add_interface("flannel.1", "02:00:00:00:00:02", uevent="DEVTYPE=vxlan")
    folders["ens1"] = hardware.add_nic("ens1", "3c:fd:fe:00:00:01")
    for upper, lower in (("bond0", "ens1"), ("bond0.7", "bond0"), ("cni0", "pod0"), ("flannel.1", "ens1")):
        hardware.link(f"{folders[upper]}/lower_{lower}", folders[lower])
    hardware.link("sys/devices/usb1/1-1/driver", "sys/bus/usb/drivers/cdc_ether")
    hardware.add_interface("usb0", "be:3a:f2:b6:05:9f", device="sys/devices/usb1/1-1")
    host.configure(inventory={"ignoreAddresses": ["203.0.113.2??"]})
    host.start_agent()

    own = [(ADDRESS, "eth0"), ("198.51.100.10", "bond0"), ("203.0.113.10", "bond0.7"), ("2001:db8::10", "bond0.7")]
    assert addresses_of(host.inventory()) == own
    assert addresses_of(host.status()) == own
    run("ip", "address", "delete", "203.0.113.10/25", "dev", "bond0.7")
    wait_for(host.inventory, lambda inventory: addresses_of(inventory) == [*own[:2], own[3]])


def test_changes_reach_the_api_at_once_and_noise_does_not(controller, approved_host, api, control_plane, add_link):
    add_link("ens1", "198.51.100.10/24")
    host = approved_host(start=False)
    port = host.hardware.add_nic("ens1", "3c:fd:fe:00:00:01")
    host.hardware.write("sys/devices/system/edac/mc/mc0", ce_count=1, ue_count=0)
    host.configure(checks={"intervalSeconds": 1})
    host.start_agent("--name", host.name)
    api.wait_field("FerruleHost", host.name, "status.phase", "Available")
    assert reported(api, host) == host.inventory() == json.loads(host.ferrulectl("inspect", "--json").stdout)

    # The next rescan is a quarter of an hour away, so only the events can bring these about.
    announce("add", host.hardware.add_disk("sdb", GIB, serial="NEW"), "block")
    wait_for(lambda: reported(api, host)["disks"][1]["serial"] == "NEW")
    host.hardware.write(port, carrier=0)
    run("ip", "link", "set", "ens1", "down")
    wait_for(lambda: reported(api, host)["nics"][0]["carrier"] is False)
    wait_check(host, "network", "Warn", "no link on ens1")
    wait_for(lambda: api.get("FerruleReport", host.name)["status"]["checks"] == host.status()["checks"])

    mark, cpu_before = control_plane.audit_mark(), host.agent.cpu_seconds()
    host.hardware.write("sys/devices/system/edac/mc/mc0", ce_count=2)
    pods = [f"link add pod{number} group 7 up type veth peer name peer{number}\n" for number in range(500)]
    pods += [f"address add 10.244.{number // 250}.{number % 250 + 1}/32 dev pod{number}\n" for number in range(500)]
    run("ip", "-batch", "-", input="".join([*pods, "link delete group 7\n"]))
    holds(lambda: not control_plane.report_writes(host.name, mark), seconds=1.5, what="the report staying as it is")
    assert host.agent.cpu_seconds() - cpu_before < 1.5  # under the sanitizers; tests/bench has the real figure


def test_lost_events_bring_a_full_rescan(host):
    host.start_agent()
    host.agent.signal(signal.SIGSTOP)
    wait_for(lambda: Path(f"/proc/{host.agent.pid}/stat").read_text().split()[2] == "T")
    host.hardware.add_disk("sdb", GIB, serial="UNANNOUNCED")

    def flood_and_see_drops():
        for _ in range(1000):
            announce("add", f"sys/devices/virtual/misc/{'x' * 800}", "misc")
        sockets = [line.split() for line in Path("/proc/thread-self/net/netlink").read_text().splitlines()[1:]]
        return any(fields[1] == "15" and int(fields[8]) > 0 for fields in sockets)

    wait_for(flood_and_see_drops, what="the agent's socket to overflow")
    host.agent.signal(signal.SIGCONT)
    wait_for(lambda: host.inventory()["disks"][1]["serial"] == "UNANNOUNCED")


def test_a_storm_of_events_cannot_put_a_rescan_off(host):
    host.start_agent()
    folder = host.hardware.add_disk("sdb", GIB, serial="NEW")
    deadline = time.monotonic() + 60
    while len(host.inventory()["disks"]) == 1:
        assert time.monotonic() < deadline
        announce("change", folder, "block")


def test_the_periodic_rescan_finds_the_rest(host):
    host.configure(inventory={"rescanSeconds": 1}, checks={"intervalSeconds": 1})
    host.install("/usr/bin/kubelet", "echo Kubernetes v1.34.3")
    host.start_agent()
    assert host.inventory()["os"]["kubelet"] == {"name": "kubelet", "version": "v1.34.3"}
    host.hardware.set_dmi(bios_version="2.0.0")
    host.install("/usr/bin/kubelet", "echo Kubernetes v1.35.0")
    host.install("/usr/local/bin/containerd", "echo containerd containerd.io 1.7.28 b98a3aa")
    wait_for(lambda: host.inventory()["firmware"]["version"] == "2.0.0")
    wait_for(lambda: host.inventory()["os"]["kubelet"]["version"] == "v1.35.0")
    wait_for(lambda: host.inventory()["os"]["containerRuntime"] == {"name": "containerd", "version": "1.7.28"})


def test_a_program_that_is_slow_to_answer_at_start_up_leaves_no_zombie(host):
    host.install("/usr/bin/kubelet", "mkdir /run/asked && sleep 100\necho Kubernetes v1.34.3")
    host.start_agent()
    wait_for(lambda: host.inventory()["os"]["kubelet"]["version"] == "v1.34.3")
    children = Path(f"/proc/{host.agent.pid}/task/{host.agent.pid}/children")
    wait_for(children.read_text, lambda pids: pids == "", what="the agent to reap its children")


def test_15000_luns_make_a_small_report(controller, approved_host, api):
    host = approved_host(start=False)
    port = f"{host.hardware.add_pci(0x0C0400, 0x1077, 0x2261, 'qla2xxx')}/host1/rport-1:0-0"
    model = host.hardware.root / host.hardware.add_disk("lun", GIB, serial="L", port=port, vendor="ARRAY")
    (model / "device/wwid").unlink()
    for number in range(14999):  # they share one folder, which is much quicker to make
        os.symlink(f"../{model.relative_to(host.hardware.root / 'sys')}", f"{host.hardware.root}/sys/block/lun{number}")
    host.start_agent("--name", host.name)

    inventory = wait_for(lambda: reported(api, host))
    assert len(json.dumps(api.get("FerruleReport", host.name), separators=(",", ":"))) < 256 * 1024
    assert (len(inventory["disks"]), inventory["disks"][0]["name"], inventory["truncated"]) == (256, "sda", ["disks"])
    assert (inventory["totals"]["disks"], inventory["totals"]["diskBytes"]) == (15001, (15000 + 960) * GIB)
    assert "disks (15001 in all)" in host.ferrulectl("inspect").stdout


def test_a_leased_single_address_is_listed_and_a_tunnels_on_request(host, add_link):
    add_link("ens1", "198.51.100.7/32 valid_lft 600 preferred_lft 600", "198.51.100.8/32")
    host.hardware.add_nic("ens1", "3c:fd:fe:00:00:01")
    for name in ("wg0", "wg-pods"):
        host.hardware.add_interface(name, "", uevent="DEVTYPE=wireguard")
    host.configure(inventory={"includeInterfaces": ["wg0"]})
    host.start_agent()
    add_link("wg-pods", "203.0.113.2/24")
    add_link("wg0", "203.0.113.1/32")
    own = [(ADDRESS, "eth0"), ("198.51.100.7", "ens1"), ("203.0.113.1", "wg0")]
    wait_for(lambda: addresses_of(host.inventory()), lambda found: found == own)


def test_the_list_of_pci_functions_can_be_trimmed(host):
    for pci_class in (0x060400, 0x088000, 0x110100, 0x010400):
        host.hardware.add_pci(pci_class, 0x8086, 0x2020, "example")
    whole = json.loads(host.ferrulectl("inspect", "--json").stdout)
    host.configure(inventory={"pci": "Devices"})
    host.start_agent()
    trimmed = host.inventory()
    assert trimmed["pci"] == [each for each in whole["pci"] if each["class"][:2] in ("01", "02")]
    assert (trimmed["totals"], trimmed["truncated"]) == (whole["totals"], ["pci"])
