"""Which disks a machine gets, from udev's data to the moment before bootstrap."""

import pytest

from harness import machines
from harness.assignment import Assigner, note
from harness.checks import wait_check
from harness.sysfs import GIB, announce
from harness.wait import wait_for


def add_disk(host, name, size=100 * GIB, links=None, port="", **udev):
    folder = host.hardware.add_disk(name, size, serial=name.upper(), port=port)
    host.hardware.set_udev(name, *([f"disk/by-id/wwn-{name}"] if links is None else links), **udev)
    return folder


def start(host):
    """udev's data must be there at boot."""
    host.reboot(agent=False)
    host.start_agent("--name", host.name)
    return {disk["name"]: disk for disk in host.inventory()["disks"]}


def test_only_a_blank_local_disk_is_taken_unasked(provider, approved_host, api):
    host = approved_host(start=False)
    add_disk(host, "sdb", 10 * GIB, ID_FS_TYPE="ext4", ID_FS_LABEL="photos")
    add_disk(host, "sdc", 11 * GIB, ID_PART_TABLE_TYPE="gpt")
    add_disk(host, "sdd", 12 * GIB, port=host.hardware.add_pci(0x0C0330, 0x8086, 1, "xhci_hcd") + "/usb1/1-1/host5")
    add_disk(host, "sde", 13 * GIB, port="sys/devices/platform/host6/session1")
    host.hardware.write(add_disk(host, "sdf", 14 * GIB), ro=1)
    add_disk(host, "sdg", 2000 * GIB)
    disks = start(host)
    assert (disks["sdb"]["contents"], disks["sdb"]["label"], disks["sdf"]["readOnly"]) == ("ext4", "photos", True)
    assert [disks[name]["transport"] for name in ("sdd", "sde")] == ["usb", "iscsi"]
    assert "contents" not in disks["sda"]

    provider.add_machine("two", disks=[{}, {}])
    wait_for(lambda: "holds data must be wiped first" in provider.ready("two", "False", "NoHostFits"))
    machines.new_secret(api, "data", "## template: jinja\n#!/bin/sh\necho {{ ferrule.disks.data.path }} >/var/chosen")
    provider.add_machine("one", disks=[{"name": "data"}])
    api.wait_condition("FerruleMachine", "one", "Bootstrapped", "True")
    assert host.read("/var/chosen") == "/dev/disk/by-id/wwn-sdg\n"
    (resolved,) = provider.assignment(host)["disks"]
    assert (resolved["serial"], resolved["wwn"]) == ("SDG", disks["sdg"]["wwn"])


@pytest.mark.parametrize("transport", ["fc", "sas"])
def test_a_volume_that_two_hosts_see_must_be_named_with_its_host(provider, api, transport):
    lun = {"name": "sdb", "path": "/dev/sdb", "sizeBytes": GIB, "wwn": "naa.6", "contents": "blank"}
    for name in ("n1", "n2"):
        provider.add_host(name, parts={"disks": [{**lun, "transport": transport}]})
    provider.add_machine("any", disks=[{"transport": [transport]}])
    provider.add_machine("pattern", hostName="n1", disks=[{"transport": [transport], "wwn": "*"}])
    for name in ("any", "pattern"):
        assert "several hosts see" in provider.ready(name, "False", "NoHostFits")
    provider.add_machine("named", hostName="n2", disks=[{"transport": [transport], "wwn": "naa.6"}])
    api.wait_field("FerruleMachine", "named", "status.hostRef.name", "n2")


def test_a_link_that_two_disks_claim_is_nobodys_path(host):
    host.hardware.set_udev("sda", "disk/by-id/wwn-0x0", "disk/by-id/ata-system")
    add_disk(host, "sdb", links=["disk/by-id/wwn-0x0", "disk/by-id/ata-spare"])
    assert [disk["path"] for disk in start(host).values()] == [
        "/dev/disk/by-id/ata-system",
        "/dev/disk/by-id/ata-spare",
    ]


def test_a_part_of_something_larger_is_in_use(host):
    signatures = ["jbd", "xfs_external_log", "isw_raid_member", "ddf_raid_member", "stratis", "vdo", "bcachefs", "ext4"]
    for letter, signature in zip("bcdefghi", signatures):
        add_disk(host, f"sd{letter}", ID_FS_TYPE=signature)
    in_use = [disk["contents"] for disk in start(host).values() if disk["inUse"]]
    assert in_use == signatures[:-1]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"serial": "ANOTHER"}, "another serial number"),
        ({"sizeBytes": GIB}, "another serial number, WWN or size"),
        ({"path": "/dev/disk/by-id/wwn-gone"}, "no longer leads to exactly one disk"),
        ({"contents": "blank"}, "its contents were blank, and are xfs"),
    ],
)
def test_a_disk_that_is_not_the_one_that_was_chosen_stops_the_bootstrap(approved_host, api, change, complaint):
    assigner = Assigner(api, approved_host(start=False))
    assigner.hook("prepare.d/10-note", note("prepared"))
    add_disk(assigner.host, "sdb", ID_FS_TYPE="xfs")
    disk = start(assigner.host)["sdb"]
    chosen = {key: disk[key] for key in ("name", "path", "sizeBytes", "serial", "wwn", "contents")}

    report = assigner.bootstrap(f"#!/bin/sh\n{note('formatted')}", disks=[{**chosen, **change}])
    assert (report["reason"], assigner.notes()) == ("DiskChanged", [])
    assert complaint in report["message"]


@pytest.mark.parametrize("is_swap", [False, True])
def test_a_kept_disk_may_hold_anything_that_the_system_does_not_use(approved_host, api, is_swap):
    assigner = Assigner(api, approved_host(start=False))
    add_disk(assigner.host, "sdb", ID_FS_TYPE="LVM2_member")
    volume = assigner.host.hardware.add_block("sys/devices/virtual/block/dm-0", GIB)
    assigner.host.hardware.link("sys/block/sdb/holders/dm-0", volume)
    if is_swap:
        assigner.host.hardware.write("proc", swaps="Filename Type Size Used Priority\n/dev/dm-0 partition 1 0 -2")
    disk = start(assigner.host)["sdb"]
    chosen = {**{key: disk[key] for key in ("name", "path", "serial")}, "contents": "xfs", "kept": True}

    report = assigner.bootstrap(f"#!/bin/sh\n{note('ran')}", disks=[chosen])
    assert (report.get("reason") == "DiskChanged", assigner.notes()) == (is_swap, [] if is_swap else ["ran"])


def test_a_blank_disk_that_is_pulled_only_warns(host):
    spare, full = add_disk(host, "sdb"), add_disk(host, "sdc", ID_FS_TYPE="ext4")
    start(host)
    wait_check(host, "hardware-drift", "Pass")
    for folder, result, words in (
        (spare, "Warn", "SDB, which was blank and unused"),
        (full, "Fail", "SDC, is missing"),
    ):
        host.hardware.remove(folder)
        announce("remove", folder, "block")
        wait_check(host, "hardware-drift", result, words)
