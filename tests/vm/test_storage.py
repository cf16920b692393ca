"""Disks from a rollout to an erase, with the real kernel, udev, mkfs, LVM and mdadm. Each test starts where the last
one ended; the file runs after test_host.py, or on its own."""

import pytest

import cluster
from harness import machines
from harness.api import condition, field
from harness.wait import wait_for
from qemu import NAME, SLOW

pytestmark = pytest.mark.usefixtures("upstream")

HOST, OPERATION = "FerruleHost", "FerruleOperation"
MIB = 1 << 20
LABEL = "bluestore block device"
MARKER = "the-tenants-secret"

DEVICE = "{{ ferrule.disks.data.path }}"
FORMATS = {
    "diskSetup": {
        "partitions": [{"device": DEVICE, "layout": True, "tableType": "gpt"}],
        "filesystems": [{"device": DEVICE, "partition": "auto", "filesystem": "ext4", "label": "data"}],
    },
    "mounts": [["LABEL=data", "/srv/data"]],
}
AWAIT_GO = "touch /run/waiting; until rm /run/go 2>/dev/null; do sleep 1; done; rm /run/waiting"

# Two arrays on two disks, with a volume group on the mirror. The labels are where Ceph would write them.
STACK = f"""
for disk in {{0}} {{1}}; do printf 'label: gpt\\n,1300M\\n,\\n' | sfdisk --quiet --lock $disk; done; udevadm settle
mdadm --create /dev/md/mirror --quiet --run --assume-clean --level 1 --raid-devices 2 {{0}}-part1 {{1}}-part1
mdadm --create /dev/md/stripe --quiet --run --level 0 --raid-devices 2 {{0}}-part2 {{1}}-part2
vgcreate ceph /dev/md/mirror; lvcreate --size 100M --name db ceph; lvcreate --size 1100M --name osd ceph
mkfs.ext4 -q /dev/ceph/db
for osd in /dev/ceph/osd /dev/md/stripe; do
    for place in 0 1024; do echo {LABEL} | dd of=$osd bs=1M seek=$place conv=fsync status=none; done
done
"""


def wait_phase(api, *phases):
    return api.wait(HOST, NAME, lambda host: field(host, "status.phase") in phases, SLOW)


def wait_disk(api, serial, accept=bool):
    def read():
        disks = api.get("FerruleReport", NAME)["status"]["inventory"]["disks"]
        return {disk.get("serial"): disk for disk in disks if disk["path"].startswith("/dev/disk/")}[serial]

    return wait_for(read, accept, what=f"the disk {serial}", timeout=SLOW)


def wait_blank(api, serial):
    return wait_disk(api, serial, lambda disk: disk.get("contents") == "blank" and not disk["inUse"])


def add_machine(api, name, data="#!/bin/sh\ntrue", **disk):
    """It joins no cluster, so its release needs no reboot."""
    machines.new_secret(api, name, data, cluster.NAME)
    api.new("FerruleMachine", name, spec={"disks": [{"name": "data", "serial": "DATA", **disk}]})
    machines.new_machine(api, name, name, cluster=cluster.NAME)


def remove_machine(api, name):
    api.delete("Machine", name)
    api.wait_gone("Machine", name, SLOW)
    api.delete("Secret", name)
    wait_phase(api, "Available")


def wait_bootstrap(api):
    def has_ended(host):
        return field(host, "status.phase") == "Failed" or condition(host, "Bootstrapped").get("status") == "True"

    return condition(api.wait(HOST, NAME, has_ended, SLOW), "Bootstrapped")


def wait_operation(api, name):
    ended = api.wait(OPERATION, name, lambda it: field(it, "status.phase") in ("Succeeded", "Failed"), SLOW)
    return ended["status"]["hosts"][0]


def wipe(api, ferrulectl, *arguments):
    """Returns the operation's name."""
    return ferrulectl("wipe", NAME, *arguments, "--yes", "--no-wait").partition("operation/")[2].split()[0]


def test_a_deployment_rolls_twice_on_the_same_host_and_disk(guest, api, ferrulectl):
    if wait_phase(api, "Pending", "Available")["status"]["phase"] == "Pending":
        ferrulectl("approve", NAME)
    for target, serial in enumerate(("LEFT", "RIGHT", "FILLER"), 10):
        guest.plug(serial, 2000 * MIB, target=target)
        wait_blank(api, serial)
    guest.plug("DATA", 600 * MIB, target=20)
    first_seen = wait_blank(api, "DATA")
    guest.unplug("FILLER")  # with one disk fewer, no later boot gives out the kernel name that DATA has now

    def template_of(machine):
        """Not by a label, which Cluster API also gives to the Machine that it is about to replace."""
        config = api.get("KubeadmConfig", machine["spec"]["bootstrap"]["configRef"]["name"])
        return config["metadata"]["annotations"]["cluster.x-k8s.io/cloned-from-name"]

    def wait_generation(name):
        def is_running(found):
            host = api.get(HOST, NAME)
            assert host["status"]["phase"] not in ("Failed", "Quarantined"), host["status"]
            return [(template_of(each), field(each, "status.phase")) for each in found] == [
                (f"storage-{name}", "Running")
            ]

        wait_for(
            lambda: [it for it in api.list("Machine") if it["metadata"]["name"] != "web"], is_running, timeout=SLOW
        )
        (disk,) = api.get(HOST, NAME)["spec"]["assignment"]["disks"]
        assert (disk["name"], disk["serial"], disk["path"]) == ("data", "DATA", first_seen["path"])

    disks = [{"name": "data", "maxSize": "700Mi"}]
    cluster.deploy(api, "storage", "one", {"disks": disks}, FORMATS, "echo one >>/srv/data/generations")
    wait_generation("one")
    guest.sh("sync")
    guest.cut_power()
    guest.power_on()
    wait_disk(api, "DATA", lambda disk: disk["name"] != first_seen["name"])
    api.new("FerruleMachine", "web", spec={})
    machines.new_secret(api, "web", "#!/bin/sh\ntouch /var/web", cluster.NAME)
    machines.new_machine(api, "web", "web", cluster=cluster.NAME)
    for name in ("two", "three"):
        cluster.deploy(api, "storage", name, {"disks": disks}, FORMATS, f"echo {name} >>/srv/data/generations")
        wait_generation(name)

    assert guest.sh("mountpoint --quiet /srv/data; test ! -e /var/web; cat /srv/data/generations") == "one\ntwo\nthree"
    api.delete("Machine", "web")
    api.wait_gone("Machine", "web", SLOW)
    api.delete("MachineDeployment", "storage")
    wait_phase(api, "Available")
    assert guest.sh("grep /srv/data /etc/fstab /proc/mounts", check=False) == ""


def test_a_wipe_makes_the_kept_disk_blank_and_choosable(guest, api, ferrulectl):
    assert [disk["serial"] for disk in api.get(HOST, NAME)["spec"]["keptDisks"]] == ["DATA"]
    add_machine(api, "stranger", onRelease="Wipe")
    api.wait("FerruleMachine", "stranger", lambda it: "ferrulectl" in condition(it, "Ready").get("message", ""))

    assert wait_operation(api, wipe(api, ferrulectl, "DATA"))["phase"] == "Succeeded"

    assert wait_bootstrap(api)["status"] == "True"
    assert "keptDisks" not in api.get(HOST, NAME)["spec"]
    path = wait_blank(api, "DATA")["path"]
    assert guest.sh(f"wipefs {path}; lsblk --noheadings --output TYPE {path}") == "disk"
    guest.sh(f"mkfs.ext4 -q -F {path}; udevadm settle")
    remove_machine(api, "stranger")
    assert guest.sh(f"wipefs {path}") == ""
    wait_blank(api, "DATA")


@pytest.mark.parametrize(
    "keys",
    [
        "disk_setup: {/dev/vda: {table_type: gpt, layout: true, overwrite: true}}",
        "fs_setup: [{device: /dev/vda, partition: none, filesystem: ext4, overwrite: true, extra_opts: [-F, -F]}]",
    ],
    ids=["table", "file-system"],
)
def test_the_systems_disk_is_not_written_to_whatever_the_data_says(guest, api, keys):
    before = guest.sh("wipefs /dev/vda")
    add_machine(api, "careless", f"#cloud-config\n{keys}")
    assert "/dev/vda is not on any disk" in wait_bootstrap(api)["message"]
    assert guest.sh("wipefs /dev/vda") == before
    remove_machine(api, "careless")


def test_a_swapped_disk_is_neither_formatted_nor_erased(guest, api):
    def swap(old, new):
        guest.unplug(old)
        wait_for(lambda: old not in guest.sh("lsblk --output SERIAL"), timeout=SLOW)
        guest.plug(new, 600 * MIB, target=20)  # the WWN, and so the path, is the same
        return wait_disk(api, new)["path"]

    data = (
        f"## template: jinja\n#cloud-config\nbootcmd: ['echo {MARKER} | dd of={DEVICE} bs=1M seek=99', '{AWAIT_GO}']\n"
    )
    add_machine(api, "unlucky", f"{data}fs_setup: [{{device: '{DEVICE}', filesystem: ext4}}]", onRelease="Erase")
    wait_for(lambda: guest.sh("ls /run | grep -x waiting", check=False), what="bootcmd", timeout=SLOW)
    guest.sh(f"echo {MARKER} | dd of={swap('DATA', 'OTHER')} bs=1M seek=1 conv=fsync; touch /run/go")
    contents = guest.image("OTHER").read_bytes()

    assert "another serial number" in wait_bootstrap(api)["message"]
    api.delete("Machine", "unlucky")
    failure = condition(wait_phase(api, "Quarantined"), "Released")
    assert failure["reason"] == "WipeFailed" and "another serial number" in failure["message"]
    assert guest.image("OTHER").read_bytes() == contents
    assert guest.holds("DATA", MARKER)

    swap("OTHER", "DATA")
    guest.sh("systemctl restart ferrule-agent")
    api.wait_gone("Machine", "unlucky", SLOW)
    assert not guest.holds("DATA", MARKER)
    wait_phase(api, "Available")


def test_an_erase_shows_its_progress_and_is_repeated_after_a_power_cut(guest, api, ferrulectl):
    guest.sh(STACK.format(*(wait_disk(api, serial)["path"] for serial in ("LEFT", "RIGHT"))))  # for the boot to find
    for serial in ("DATA", "NVME123"):
        path = wait_disk(api, serial)["path"]
        fill = f"for place in 3 20 300 599; do echo {MARKER} | dd of={path} bs=1M seek=$place conv=fsync; done"
        guest.sh(f"mkswap {path}; {fill}")
        wait_disk(api, serial, lambda disk: disk.get("contents") == "swap")
    guest.throttle("DATA", 10 * MIB)

    name = wipe(api, ferrulectl, "DATA", "--erase", "--timeout", "2m")
    api.wait(OPERATION, name, lambda it: "42% of 600 MiB, about" in it["status"]["hosts"][0]["message"], SLOW)
    guest.cut_power()
    guest.power_on()

    assert wait_operation(api, name)["reason"] in ("Interrupted", "TimedOut")
    assert guest.holds("DATA", MARKER)
    assert guest.sh(f"udevadm settle; lsblk --noheadings --output FSTYPE {wait_disk(api, 'DATA')['path']}") == "swap"
    wait_phase(api, "Available")
    assert wait_operation(api, wipe(api, ferrulectl, "DATA", "NVME123", "--erase"))["phase"] == "Succeeded"
    assert guest.image("DATA").read_bytes() == bytes(600 * MIB)
    assert not guest.holds("nvme", MARKER)
    wait_blank(api, "NVME123")


def test_volumes_and_arrays_are_stopped_and_wiped_only_when_idle(guest, api):
    def order(name, *serials):
        api.new(OPERATION, name, spec={"hostNames": [NAME], "wipe": {"disks": serials}})
        return wait_operation(api, name).get("message", "")

    wait_for(lambda: guest.sh("ls /dev/ceph/osd /dev/md/*stripe 2>/dev/null | wc -l") == "2", timeout=SLOW)
    assert "which is not being wiped" in order("half", "LEFT")
    guest.sh("mount /dev/ceph/db /mnt")
    assert "ceph-db is mounted" in order("mounted", "LEFT", "RIGHT")
    guest.sh("umount /mnt; systemd-run --unit osd --property StandardInput=file:/dev/ceph/osd sleep infinity")
    assert "ceph-osd is open in the process" in order("open", "LEFT", "RIGHT")
    assert guest.sh("systemctl stop osd; lvs --noheadings --options lv_active ceph").split() == ["active"] * 2
    assert guest.holds("LEFT", LABEL) and guest.holds("RIGHT", LABEL)

    assert order("idle", "LEFT", "RIGHT") == ""

    for serial in ("LEFT", "RIGHT"):
        wait_blank(api, serial)
        assert not guest.holds(serial, LABEL) and not guest.holds(serial, "LABELONE")
    assert guest.sh("pvs; mdadm --examine --scan; ls /sys/block | grep -E '^(dm-|md)'", check=False) == ""
