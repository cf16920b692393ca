"""Wipe and Erase on loop devices, with the real util-linux and LVM. tests/vm has active volumes and arrays."""

import json
import os
import shlex
import struct

import pytest

from harness.api import field
from harness.assignment import Assigner
from harness.loop_disks import MIB, LoopDisks
from harness.orders import Orders
from harness.paths import FERRULECTL
from harness.process import run
from harness.sysfs import GIB, announce
from harness.wait import wait_for

LABEL = b"bluestore block device\n"
MARKER = b"a tenant's secret"


class ProbedDisks(LoopDisks):
    """udev's database follows what blkid finds, too."""

    def settle(self):
        super().settle()
        for disk in self.disks:
            found = disk.probe()
            keys = {"TYPE": "ID_FS_TYPE", "UUID": "ID_FS_UUID", "LABEL": "ID_FS_LABEL", "PTTYPE": "ID_PART_TABLE_TYPE"}
            properties = {name: found[key] for key, name in keys.items() if key in found}
            self.host.hardware.set_udev(disk.name, disk.path.removeprefix("/dev/"), **properties)
            announce("change", disk.folder, "block")


@pytest.fixture
def disks(approved_host, tmp_path):
    disks = ProbedDisks(approved_host(start=False), tmp_path)
    yield disks
    disks.close()


@pytest.fixture
def assigner(disks, api):
    return Assigner(api, disks.host)


@pytest.fixture
def wipe(assigner, api):
    """Orders it as the controller would, and returns the result."""
    orders = Orders(api, assigner.host.name)

    def order(*serials, method="Wipe"):
        order_id = os.urandom(4).hex()
        orders.give(order_id, "wipe", wipe={"disks": serials, "method": method})
        return wait_for(lambda: orders.result(order_id), lambda it: it.get("state") in ("Succeeded", "Failed"))

    return order


def put(disk, offset, data):
    with open(disk.device, "r+b") as device:
        os.pwrite(device.fileno(), data, offset)
        os.fsync(device.fileno())


def holds(disk, offset, data):
    with disk.image.open("rb") as image:
        return os.pread(image.fileno(), len(data), offset) == data


def lvm(folder, devices, command):
    """It sees only those devices, and needs no device-mapper."""
    name, *arguments = command.split()
    settings = "global{activation=0} devices{obtain_device_list_from_udev=0} backup{backup=0 archive=0}"
    options = ["--devices", ",".join(devices), "--config", settings, "--nolocking"]
    return run("lvm", name, *options, *arguments, env={"LVM_SYSTEM_DIR": str(folder)}).stdout


def test_bluestore_is_gone_from_disks_partitions_and_logical_volumes(disks, wipe, tmp_path):
    raw, parted = disks.add("sdb", 1001 * GIB), disks.add("sdc", 30 * GIB)
    places = [(raw, count * GIB) for count in (0, 1, 10, 100, 1000)]
    run("sfdisk", parted.device, input="label: gpt\nstart=100MiB,size=2GiB\nstart=3GiB\n")
    disks.settle()
    places += [(parted, 100 * MIB), (parted, 100 * MIB + GIB)]
    member = f"{parted.device}p2"
    lvm(tmp_path, [member], f"vgcreate --setautoactivation n ceph {member}")
    # Two segments, of which the second comes first on the disk and has the label at 10 GiB.
    lvm(tmp_path, [member], f"lvcreate --zero n --extents 1200 --name osd ceph {member}:4000-5199")
    lvm(tmp_path, [member], f"lvextend --extents +2000 ceph/osd {member}:100-2099")
    extents = [4000, 4000 + 256, 100 + 2560 - 1200]
    places += [(parted, 3 * GIB + MIB + extent * 4 * MIB) for extent in extents]
    for disk, offset in places:
        put(disk, offset, LABEL)
    put(raw, 500 * MIB, MARKER)
    disks.boot()
    assert [raw.probe()["TYPE"], parted.probe(1)["TYPE"], parted.probe(2)["TYPE"]] == [
        *["ceph_bluestore"] * 2,
        "LVM2_member",
    ]

    assert wipe("SDB", "SDC")["state"] == "Succeeded"

    assert [place for place in places if holds(*place, LABEL)] == []
    assert (raw.probe(), parted.probe()) == ({}, {})
    assert run("blkid", "--probe", "--offset", 3 * GIB, parted.device, check=False).returncode == 2
    assert not os.path.exists(member)
    assert holds(raw, 500 * MIB, MARKER), "a wipe is no erase"
    wait_for(lambda: [disk.get("contents") for disk in disks.host.inventory()["disks"][1:]] == ["blank"] * 2)


def test_a_volume_group_goes_only_as_a_whole(disks, wipe, tmp_path):
    members = [disks.add(name, 2 * GIB) for name in ("sdb", "sdc")]
    devices = [member.device for member in members]
    lvm(tmp_path, devices, f"vgcreate --setautoactivation n data {' '.join(devices)}")
    lvm(tmp_path, devices, "lvcreate --zero n --stripes 2 --size 3G --name striped data")
    put(members[0], MIB + GIB // 2, LABEL)
    disks.boot()

    assert "its volume group also has sdc" in wipe("SDB")["message"]
    assert members[0].probe()["TYPE"] == "LVM2_member"
    assert wipe("SDB", "SDC")["state"] == "Succeeded"
    assert lvm(tmp_path, devices, "pvs") == "" and not holds(members[0], MIB + GIB // 2, LABEL)


def test_nothing_is_written_while_one_of_the_disks_is_in_use(disks, wipe):
    idle, used = disks.add("sdb"), disks.add("sdc")
    for disk in (idle, used):
        run("mkfs.ext4", "-q", disk.device)
    disks.boot()
    host = disks.host

    def refusal(*serials):
        result = wipe("SDB", *serials, method="Erase")
        assert result["state"] == "Failed" and (idle.probe()["TYPE"], used.probe()["TYPE"]) == ("ext4", "ext4")
        return result["message"]

    assert "no disk has the serial number or WWN NONE" in refusal("NONE")
    host.run("mount", "--mkdir", "/dev/sdc", "/run/data")
    assert "sdc is mounted" in refusal("SDC")
    host.run("umount", "/run/data")
    with open(os.open(used.device, os.O_RDONLY | os.O_EXCL), "rb"):
        assert "has claimed sdc" in refusal("SDC")
    host.write("/etc/fstab", f"{used.path} /efi ext4 noauto 0 0\n")
    assert "sdc is in /etc/fstab, for /efi" in refusal("SDC")
    host.write("/etc/fstab", "")
    host.run("sh", "-c", "sleep infinity </dev/sdc >/dev/null 2>&1 &")
    assert "(sleep)" in refusal("SDC")


def test_a_node_that_leads_to_another_device_is_not_written_to(disks, wipe):
    ordered, other = disks.add("sdb"), disks.add("sdc")
    put(other, 0, MARKER)
    disks.boot()
    disks.host.install("/usr/local/sbin/udevadm", "ln -f /dev/sdc /dev/sdb")
    assert "/dev/sdb is another device than the kernel's sdb" in wipe(ordered.serial)["message"]
    assert holds(other, 0, MARKER)


def test_a_release_erases_wipes_and_keeps_and_spares_a_swapped_disk(disks, assigner):
    erased, wiped, kept, spared = (disks.add(name, 300 * MIB) for name in ("sdb", "sdc", "sdd", "sdf"))
    disks.boot()
    ways = {"Erase": erased, "Wipe": wiped, "Keep": kept}
    chosen = [disks.choose(disk, way.lower(), onRelease=way) for way, disk in ways.items()]
    chosen.append(disks.choose(spared, "spared", onRelease="Erase"))
    assert assigner.bootstrap("#!/bin/sh\ntrue", disks=chosen)["state"] == "Succeeded"
    for disk in (*ways.values(), spared):
        run("mkswap", disk.device)
        for offset in (20 * MIB, 150 * MIB, disk.size - len(MARKER)):
            put(disk, offset, MARKER)

    disks.plug(wiped, "sdc", "ANOTHER")
    assigner.order_release(sparedDisks=["spared"])
    failure = assigner.wait("ReleaseFailed", reason="WipeFailed")
    assert "nothing was written: the disk wipe" in failure["message"] and "another serial" in failure["message"]
    assert [disk.probe()["TYPE"] for disk in ways.values()] == ["swap"] * 3

    disks.plug(wiped, "sde", "SDC")
    disks.boot()
    assigner.wait("Released")
    assert [disk.probe().get("TYPE") for disk in (*ways.values(), spared)] == [None, None, "swap", "swap"]
    assert erased.image.read_bytes() == bytes(erased.size) and holds(wiped, 150 * MIB, MARKER)


def md_superblock(data_offset, size):
    """Of a mirror, as in linux/raid/md_p.h. mdadm writes one only with the kernel's driver."""
    block = bytearray(256)
    struct.pack_into("<II", block, 0, 0xA92B4EFC, 1)
    struct.pack_into("<IIQII", block, 72, 1, 0, size // 512, 0, 2)
    struct.pack_into("<QQQ", block, 128, data_offset // 512, size // 512, 8)
    total = sum(struct.unpack("<64I", block))
    struct.pack_into("<I", block, 216, (total & 0xFFFFFFFF) + (total >> 32))
    return block


def test_the_command_shows_asks_and_wipes(controller, disks, api, ferrulectl, kubeconfig):
    photos, mirror, mounted = disks.add("sdb"), disks.add("sdc", 2 * GIB), disks.add("sdd")
    for disk in (photos, mounted):
        run("mkfs.ext4", "-q", "-L", "photos", disk.device)
    put(mirror, 4096, md_superblock(129 * MIB, GIB + 500 * MIB))
    put(mirror, 129 * MIB + GIB, LABEL)
    host = disks.host
    host.hardware.write("sys/block/sda", ro=1)
    host.reboot(agent=False)
    disks.settle()
    host.run("mount", "--mkdir", "/dev/sdd", "/run/data")
    host.start_agent("--name", host.name)
    api.wait_field("FerruleHost", host.name, "status.phase", "Available")

    def refusal(*arguments):
        return ferrulectl("wipe", host.name, *arguments, check=False).stderr

    assert "which disks in one way" in refusal()
    assert 'no disk "sdx"' in refusal("sdx")
    assert "/dev/sdd cannot be wiped: it is in use" in refusal("/dev/sdd")
    assert "add --yes" in refusal("sdb")
    dry = json.loads(ferrulectl("wipe", host.name, photos.path, "SDB", "--erase", "--dry-run", "--json").stdout)
    assert dry["spec"] == {"hostNames": [host.name], "wipe": {"disks": ["SDB"], "method": "Erase"}}
    assert ferrulectl("__complete", "wipe", host.name, "sd").stdout.split() == ["sda", "sdb", "sdc", "sdd", ":4"]

    def answer(text):
        command = shlex.join([str(FERRULECTL), "wipe", host.name, "--all-disks", "--kubeconfig", str(kubeconfig)])
        return run("script", "--quiet", "--return", "--command", command, "/dev/null", input=text, check=False)

    declined = answer("\n")
    assert (declined.returncode, api.list("FerruleOperation")) == (1, [])
    for words in ("leaving out sdd: it is in use", 'ext4 "photos"', "linux_raid_member", "on 2 disks of"):
        assert words in declined.stdout
    assert "has succeeded on 1 host" in answer("y\n").stdout
    assert (photos.probe(), mirror.probe(), mounted.probe()["TYPE"]) == ({}, {}, "ext4")
    assert not holds(mirror, 129 * MIB + GIB, LABEL)
    assert field(api.list("FerruleOperation")[0], "spec.wipe.disks") == ["SDB", "SDC"]
