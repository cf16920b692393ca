"""`ferrulectl inspect` on made-up and recorded machines."""

import json

import pytest

from harness import smbios
from harness.recordings import find_recordings, unpack
from harness.sysfs import GIB, Hardware

RECORDINGS = find_recordings()
PLACEHOLDERS = {"To Be Filled By O.E.M.", "To be filled by O.E.M.", "Default string", "0123456789", "1234567890"}
PLACEHOLDERS |= {"123456789", "03000200-0400-0500-0006-000700080009"}
UUID = "5f1c2a90-1111-4222-8333-444455556666"


def inspect(host):
    return json.loads(host.ferrulectl("inspect", "--json").stdout)


def by_name(items):
    return {item["name"]: item for item in items}


def pick(item, *keys):
    return tuple(item.get(key) for key in keys)


@pytest.fixture
def bare(scratch):
    """Hardware with nothing in it yet, for what must be there before a host boots."""
    hardware = Hardware(scratch / "bare")
    hardware.write("sys")
    hardware.write("run/udev/data")
    hardware.write("proc", cpuinfo="", meminfo="", swaps="")
    return hardware


def assert_matches(expected, found, where):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_matches(value, (found or {}).get(key), f"{where}.{key}")
    elif isinstance(expected, list):
        keys = list(expected[0]) if expected else ["name"]
        assert sorted(pick(item, *keys) for item in found or []) == sorted(pick(item, *keys) for item in expected), (
            where
        )
    elif isinstance(expected, str):
        assert found == (None if expected in PLACEHOLDERS else " ".join(expected.split())), where
    else:
        assert found == expected, where


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recorded_machine(name, new_host, scratch):
    expected = json.loads(RECORDINGS[name].with_name(f"{name}.expected.json").read_text())
    found = inspect(new_host(hardware=unpack(RECORDINGS[name], scratch / "recording")))
    found |= {"numaNodes": len(found.get("numa", [])), "pciDevices": len(found.get("pci", []))}
    assert_matches({key: value for key, value in expected.items() if key not in ("oracle", "notes")}, found, name)


test_a_recorded_machine.__test__ = bool(RECORDINGS)  # the project ships none, and with none it would be a skip


def test_the_platform(host):
    hardware = host.hardware
    hardware.set_dmi(sys_vendor="To Be Filled By O.E.M.", product_serial=" ", product_uuid=UUID.upper())
    hardware.set_dmi(board_serial="Default string", chassis_type=23, product_name="Server \x1b[2J  1 ")
    modules = [smbios.memory_module("A1", 32 * GIB), smbios.memory_module("A2", 0)]
    smbios.install(hardware, smbios.system("Table Vendor", "Other", "T123", UUID), *modules, smbios.ipmi())
    hardware.write("sys/class/tpm/tpm0", tpm_version_major=2)
    hardware.write("sys/firmware/efi/efivars")
    variable = hardware.root / "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
    variable.write_bytes(bytes([6, 0, 0, 0, 1]))
    hardware.write("sys/kernel/mm/hugepages/hugepages-2048kB", nr_hugepages=520, surplus_hugepages=8)
    hardware.write("sys/kernel/mm/hugepages/hugepages-1048576kB", nr_hugepages=0)
    for controller in ("mc0", "mc1"):
        hardware.write(f"sys/devices/system/edac/mc/{controller}", ce_count=3, ue_count=0)
    hardware.write("sys/devices/system/cpu/cpu7", online=0)
    host.write("/etc/os-release", "ID=example\nVERSION_ID=\"12\"\nPRETTY_NAME='Example 12'\n")

    found = inspect(host)
    system = {"vendor": "Table Vendor", "product": "Server ?[2J 1", "serial": "T123", "uuid": UUID}
    assert found["system"] == {**system, "chassis": {"type": "Rack Mount"}}
    assert pick(found["firmware"], "date", "bootMode", "secureBoot") == ("2025-01-01", "UEFI", True)
    assert pick(found, "tpm", "bmc") == ({"version": "2.0"}, {"interface": "KCS"})
    assert pick(found["cpu"], "architecture", "vendor", "sockets", "cores", "threads") == ("amd64", "Intel", 1, 7, 7)
    module = {"locator": "A1", "sizeBytes": 32 * GIB, "type": "DDR4", "speedMTs": 2933}
    assert found["memory"] == {
        "totalBytes": 32 * GIB,
        "installedBytes": 32 * GIB,
        "slots": 2,
        "modules": [{**module, "vendor": "Example", "serial": "S-A1"}],
        "hugePages": [{"sizeBytes": 2 << 20, "count": 512}],
        "errors": {"correctable": 6, "uncorrectable": 0},
    }
    assert pick(found["os"], "hostname", "id", "version", "name") == (host.name, "example", "12", "Example 12")

    hardware.set_dmi(sys_vendor="QEMU")
    assert "virtualization" not in inspect(host)["system"]
    hardware.write("proc", cpuinfo="vendor_id : GenuineIntel\nflags : lm hypervisor")
    assert inspect(host)["system"]["virtualization"] == "kvm"


def test_a_board_with_a_device_tree(bare, new_host):
    bare.write("sys/firmware/devicetree/base", model="Example Board 4\0", **{"serial-number": "10000000abcdef01\0"})
    bare.write("proc", cpuinfo="CPU implementer : 0x41\nCPU architecture: 8\nCPU part : 0xd08")
    found = inspect(new_host(hardware=bare))
    assert found["system"] == {"product": "Example Board 4", "serial": "10000000abcdef01"}
    assert found["cpu"] == {"architecture": "arm64", "vendor": "ARM", "model": "Cortex-A72"}
    assert "firmware" not in found


def test_absurd_values_are_left_out(host):
    hardware = host.hardware
    hardware.write("proc", meminfo="MemTotal: 99999999999999999999 kB")
    hardware.write("sys/class/net/eth0", speed=-1, mtu="many", address="zz:00", carrier=7)
    hardware.write("sys/class/net/eth0/device", numa_node=-1, vendor="0x123456")
    hardware.write("sys/block/sda/queue", rotational="", logical_block_size=0)
    (hardware.root / "sys/block/sda/device/model").write_bytes(b"\xff\xfe" + b"m" * 5000)
    hardware.write(hardware.add_disk("sdb", GIB, serial="B"), size=2**63 - 1)
    hardware.remove(hardware.add_disk("sdc", GIB, serial="C"))
    found = inspect(host)
    assert "memory" not in found
    assert set(found["nics"][0]) == {"name", "type", "driver", "pciAddress"}
    (disk,) = found["disks"]
    assert pick(disk, "name", "model", "rotational", "sectorBytes") == ("sda", "??" + "m" * 126, None, None)


def test_nvme_namespaces_find_their_controller_by_links(bare, new_host):
    function = bare.add_pci(0x010802, 0x144D, 0xA824, "nvme", numa_node=1)
    subsystem = "sys/devices/virtual/nvme-subsystem/nvme-subsys0"
    bare.write(subsystem, model="Example NVMe    ", serial="S1    ", firmware_rev="2B2Q")
    bare.link(f"{subsystem}/nvme3", f"{function}/nvme/nvme3")
    for number in (1, 2):
        bare.add_block(f"{subsystem}/nvme0n{number}", GIB, device=subsystem, wwid=f"eui.0{number}")
        bare.add_block(f"{function}/nvme/nvme3/nvme0c3n{number}", GIB, device=f"{function}/nvme/nvme3", hidden=1)
    orphaned = "sys/devices/virtual/nvme-subsystem/nvme-subsys1"
    bare.add_block(f"{orphaned}/nvme1n1", GIB, device=orphaned)
    bare.set_udev("nvme0n1", "disk/by-id/nvme-Example_NVMe_S1", "disk/by-id/nvme-eui.01")

    disks = inspect(new_host(hardware=bare))["disks"]
    assert [pick(disk, "name", "wwn", "path") for disk in disks] == [
        ("nvme0n1", "eui.01", "/dev/disk/by-id/nvme-eui.01"),
        ("nvme0n2", "eui.02", "/dev/nvme0n2"),
    ]
    keys = ("transport", "model", "serial", "firmware", "pciAddress", "numaNode")
    assert {pick(disk, *keys) for disk in disks} == {("nvme", "Example NVMe", "S1", "2B2Q", "0000:00:01.0", 1)}


def test_each_kind_of_scsi_disk(bare, new_host):
    fibre = bare.add_pci(0x0C0400, 0x1077, 0x2261, "qla2xxx")
    mapping = bare.add_block("sys/devices/virtual/block/dm-0", GIB)
    bare.write(f"{mapping}/dm", uuid="mpath-3600a")
    for name in ("sda", "sdb"):
        path = bare.add_disk(name, GIB, serial="LUN1", port=f"{fibre}/host1/rport-1:0-0", vendor="ARRAY")
        bare.link(f"{path}/holders/dm-0", mapping)
    bare.set_udev("dm-0", "mapper/mpatha", "disk/by-id/wwn-0x600a", "disk/by-id/dm-uuid-mpath-3600a")
    for number, name in enumerate(("sdc", "sdd")):
        bare.add_disk(name, GIB, serial="LUN2", port=f"sys/devices/platform/host2/session{number}", vendor="LIO")
    sas = f"{bare.add_pci(0x010700, 0x1000, 0x0097, 'mpt3sas')}/host3/port-3:0/end_device-3:0"
    bare.add_disk("sde", GIB, serial="E", port=sas, vendor="SEAGATE", rotational=True)
    bare.add_disk(
        "sdf", GIB, serial="F", port=f"{bare.add_pci(0x010400, 0x1000, 0x5D, 'megaraid_sas')}/host4", vendor="DELL"
    )
    bare.write(bare.add_disk("sdg", GIB, serial="G", port="sys/devices/usb1/1-1/host5", vendor="Stick"), removable=1)
    bare.add_disk("sdh", GIB, serial="H")
    bare.set_udev(
        "sdh", "disk/by-id/ata-$(reboot)", "disk/by-path/pci-ata-1", ID_BUS="ata", ID_MODEL="Example_Disk_9_X"
    )
    bare.add_disk("sdi", 0, serial="EMPTY")
    bare.add_disk("sdj", GIB, serial="IGNORED")
    bare.set_udev("sdj", FERRULE_IGNORE="1")
    bare.write(f"{bare.add_disk('sdk', GIB, serial='DEAD')}/device", state="offline")
    virtio_scsi, virtio_block = (f"{bare.add_pci(0x010000, 0x1AF4, kind, 'virtio-pci')}/virtio0" for kind in (4, 1))
    bare.add_disk("sdl", GIB, serial="L", port=f"{virtio_scsi}/host6", vendor="QEMU")
    bare.add_block(f"{virtio_block}/block/vda", GIB, device=virtio_block)
    bare.add_block("sys/devices/rbd/0/block/rbd0", GIB, device="sys/devices/rbd/0")
    bare.add_disk("sr0", GIB, serial="DVD")
    bare.add_block("sys/devices/virtual/block/loop0", GIB)
    bare.add_block("sys/devices/ndbus0/namespace0.0/block/pmem0", 4 * GIB, device="sys/devices/ndbus0/namespace0.0")

    found = inspect(new_host(hardware=bare))
    assert [pick(disk, "name", "transport", "paths", "path", "inUse") for disk in found["disks"]] == [
        ("sde", "sas", None, "/dev/sde", False),
        ("sdf", "raid", None, "/dev/sdf", False),
        ("sdg", "usb", None, "/dev/sdg", False),
        ("sdh", "sata", None, "/dev/disk/by-path/pci-ata-1", False),
        ("sdl", "scsi", None, "/dev/sdl", False),
        ("vda", "virtio", None, "/dev/vda", False),
        ("dm-0", "fc", 2, "/dev/disk/by-id/dm-uuid-mpath-3600a", False),
        ("sdc", "iscsi", 2, "/dev/sdc", False),
    ]
    assert pick(found["disks"][3], "vendor", "model", "serial") == (None, "Example Disk 9 X", "H")
    assert found["memory"] == {"persistentBytes": 4 * GIB}


def test_what_puts_a_disk_in_use(bare, new_host):
    names = ("mounted", "swap", "held", "btrfs", "zfs", "free", "stacked")
    folders = {name: bare.add_disk(name, GIB, serial=name) for name in names}
    for number, (name, folder) in enumerate(folders.items()):
        bare.write(f"{folder}/{name}1", dev=f"99:{number}", partition=1)
    bare.write("proc", swaps="Filename Type Size Used Priority\n/dev/swap1\tpartition\t1024\t0\t-2")
    bare.link(f"{folders['held']}/held1/holders/md0", bare.add_block("sys/devices/virtual/block/md0", GIB))
    array = bare.add_block("sys/devices/virtual/block/md1", GIB)
    bare.link(f"{folders['stacked']}/holders/md1", array)
    bare.link(f"{array}/holders/dm-0", bare.add_block("sys/devices/virtual/block/dm-0", GIB, dev="253:0"))
    bare.link("sys/fs/btrfs/0123/devices/btrfs", folders["btrfs"])
    bare.set_udev("zfs", ID_FS_TYPE="zfs_member")
    bare.set_udev("free", ID_FS_TYPE="ext4")
    host = new_host(hardware=bare)
    # No test may mount a disk, so the program gets a mount table of our own in place of the kernel's.
    script = "mount --no-mtab --bind /root/mountinfo /proc/$$/mountinfo && exec ferrulectl inspect --json"
    mounts = "30 1 99:0 / /data rw - ext4 /dev/root rw\n31 1 253:0 / /var rw - xfs /dev/dm-0 rw\n"
    for root, dormant in (("tmpfs", {"held", "zfs"}), ("zfs", {"held"})):
        host.write("/root/mountinfo", f"29 1 0:30 / / rw - {root} root rw\n{mounts}")
        disks = json.loads(host.run("sh", "-c", script).stdout)["disks"]
        assert {disk["name"]: disk["inUse"] for disk in disks} == {name: name != "free" for name in names}
        assert {disk["name"] for disk in disks if disk.get("dormant")} == dormant


def test_only_physical_ports_are_nics(host):
    hardware = host.hardware
    port = hardware.add_nic("ens1", "3c:fd:fe:00:00:01")
    function = port.removesuffix("/net/ens1")
    hardware.write(function, sriov_totalvfs=128, sriov_numvfs=64)
    for number in range(64):
        virtual = hardware.add_pci(0x020000, 0x8086, 0x154C, "iavf")
        hardware.link(f"{virtual}/physfn", function)
        hardware.add_interface(f"ens1v{number}", f"02:00:00:00:00:{number // 2:02x}", device=virtual)
    hardware.add_interface("ens1r0", "02:00:00:00:01:00", device=function, phys_port_name="pf0vf0")
    for number, driver in enumerate(("cdc_ether", "rndis_host")):
        hardware.link(f"sys/devices/usb1/1-{number}/driver", f"sys/bus/usb/drivers/{driver}")
        hardware.add_interface(f"eth{number + 1}", "be:3a:f2:b6:05:9f", device=f"sys/devices/usb1/1-{number}")
    hardware.add_interface("ovn-k8s-gw0", "0a:58:a9:fe:00:01")
    bonded = hardware.add_nic("ens2", "3c:fd:fe:00:00:01")
    hardware.write(bonded, addr_assign_type=3)
    hardware.write(f"{bonded}/bonding_slave", perm_hwaddr="3C:FD:FE:00:00:02")
    hardware.link(f"{bonded}/master", hardware.add_interface("bond0", "3c:fd:fe:00:00:01"))
    hardware.write(hardware.add_nic("ens3", "06:11:22:33:44:55"), addr_assign_type=1, carrier=0)
    infiniband = ":".join(f"{byte:02x}" for byte in range(1, 21))
    hardware.write(hardware.add_nic("ib0", infiniband), type=32)
    hardware.write(hardware.add_nic("ib0.8001", infiniband), type=32, parent="ib0")
    hardware.write(hardware.add_nic("fc0", "20:00:00:25:b5:00:00:0f"), type=787)
    hardware.add_nic("mgmt0", "3c:fd:fe:00:00:09")
    host.configure(inventory={"ignoreInterfaces": ["mgmt*"]})

    nics = by_name(inspect(host)["nics"])
    assert list(nics) == ["ens1", "ens2", "ens3", "eth0", "fc0", "ib0"]
    assert pick(nics["ens1"], "sriov", "speedMbps", "driver", "mtu") == (
        {"vfs": 64, "maxVFs": 128},
        25000,
        "i40e",
        1500,
    )
    assert pick(nics["ens2"], "mac", "bond") == ("3c:fd:fe:00:00:02", "bond0")
    assert pick(nics["ens3"], "mac", "carrier", "speedMbps") == (None, False, None)
    assert pick(nics["ib0"], "mac", "type") == (infiniband, "infiniband")
    assert nics["fc0"]["mac"] == "20:00:00:25:b5:00:00:0f"


def test_a_bmcs_display_is_no_gpu(host):
    host.hardware.add_pci(0x030000, 0x1A03, 0x2000, "ast")
    host.hardware.add_pci(0x030000, 0x102B, 0x0536, "mgag200")
    host.hardware.add_pci(0x030200, 0x10DE, 0x15F8, "nvidia", numa_node=1)
    host.hardware.add_pci(0x120000, 0x1DA3, 0xFFF0, "habanalabs")
    tesla, accelerator = inspect(host)["gpus"]
    assert pick(tesla, "type", "vendor", "numaNode") == ("gpu", "NVIDIA Corporation", 1)
    assert "Tesla P100" in tesla["model"]
    assert pick(accelerator, "type", "model") == ("accelerator", "1da3:fff0")


def test_a_big_server_fits_one_screen(host):
    hardware = host.hardware
    smbios.install(hardware, *(smbios.memory_module(f"DIMM_{slot}", 32 * GIB) for slot in range(24)))
    for node in (0, 1):
        cpus = ",".join(str(cpu) for cpu in range(node, 104, 2))
        hardware.write(f"sys/devices/system/node/node{node}", cpulist=cpus, meminfo=f"Node MemTotal: {384 << 20} kB")
        port = f"{hardware.add_pci(0x010700, 0x1000, 0x97, 'mpt3sas', numa_node=node)}/host1/end_device-1:0"
        for number in range(12):
            name = f"sd{'bc'[node]}{chr(ord('a') + number)}"
            hardware.add_disk(name, 4096 * GIB, serial=name, port=port, vendor="SEAGATE", rotational=True)
        for _ in range(4):
            hardware.add_pci(0x030200, 0x10DE, 0x15F8, "nvidia", numa_node=node)
    lines = host.ferrulectl("inspect").stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 120, "\n".join(lines)
    words = [" ".join(line.split()) for line in lines]
    assert "24 x 32 GiB DDR4 at 2933 MT/s" in words
    second = words.index("NUMA node 1 384 GiB, CPUs 1,3,5,7,9,11,13,15,17,...,103")
    assert words[second + 1] == "Disks 12 x 4 TiB SAS HDD, Example Disk (sdca, sdcb, ... sdcl)"
    assert words[second + 2].startswith("GPUs 4 x GP100GL")
