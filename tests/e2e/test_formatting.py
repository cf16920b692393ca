"""disk_setup, fs_setup and mounts, with the real util-linux and mkfs on loop devices."""

import hashlib

import pytest

from harness.assignment import Assigner, note
from harness.loop_disks import MIB, LoopDisks
from harness.process import run

HEADER = "## template: jinja\n#cloud-config\n"
DATA = "{{ ferrule.disks.data.path }}"
SITE_LINE = "/dev/sda1 / ext4 defaults 0 1\n"

# As KubeadmConfig's templates write it.
TWO_PARTITIONS = f"""{HEADER}
disk_setup:
  {DATA}:
    table_type: gpt
    layout:
      - [40, 83]
      - 60
    overwrite: true
fs_setup:
  - label: etcd_disk
    filesystem: ext4
    device: {DATA}
    partition: 1
    overwrite: true
    extra_opts:
      - -E
      - lazy_itable_init=1,lazy_journal_init=1
  - label:
    filesystem: ext4
    device: {DATA}.2
mounts:
  - - LABEL=etcd_disk
    - /var/lib/etcd
  - - {DATA}-part2
    - /opt/local volumes
    - ext4
    - noatime
runcmd:
  - test -z "$(ls -A /var/lib/etcd)" && mkdir /var/lib/etcd/member && echo x >>'/opt/local volumes/file'
"""


def whole_disk(keys="", rest=""):
    return f"{HEADER}fs_setup: [{{device: '{DATA}', filesystem: ext4, label: data, {keys}}}]\n{rest}"


@pytest.fixture
def assigner(approved_host, api):
    assigner = Assigner(api, approved_host(start=False))
    assigner.host.write("/etc/fstab", SITE_LINE, 0o640)
    return assigner


@pytest.fixture
def disks(assigner, tmp_path):
    disks = LoopDisks(assigner.host, tmp_path)
    yield disks
    disks.close()


def digest(disk):
    with open(disk.device, "rb") as device:
        return hashlib.sha1(device.read()).hexdigest()


def mounted(host, folder):
    return host.run("findmnt", "--noheadings", "--output=SOURCE", "--mountpoint", folder, check=False).stdout.strip()


def succeed(assigner, data, *chosen):
    __tracebackhide__ = True
    report = assigner.bootstrap(data, disks=list(chosen))
    assert report["reason"] == "Bootstrapped", (report, assigner.host.read("/var/lib/ferrule/assignments/log"))


def refusal(assigner, data, *chosen):
    __tracebackhide__ = True
    report = assigner.bootstrap(data, disks=list(chosen))
    assert report["state"] == "Failed", report
    assigner.release()
    return report["message"]


def test_data_outlives_a_rollout_and_a_change_of_kernel_names(assigner, disks):
    host, disk = assigner.host, disks.add("sdb")
    assigner.hook("release.d/50-like-kubeadm", "rm -rf /var/lib/etcd/*")
    disks.boot()
    succeed(assigner, TWO_PARTITIONS, disks.choose(disk))
    made = [disk.probe(number) for number in range(3)]
    assert (made[0]["PTTYPE"], made[1]["LABEL"], made[1]["PART_ENTRY_SIZE"]) == ("gpt", "etcd_disk", str(25 * 2048))
    assert host.read("/etc/fstab").splitlines()[2] == (
        f"{disk.path}-part2 /opt/local\\040volumes ext4 "
        f"noatime,nofail,x-systemd.before=local-fs.target,comment=ferrule-{assigner.id} 0 2"
    )

    disks.plug(disk, "sdq", disk.serial)
    disks.boot()
    host.run("mount", "--all", "--test-opts=nofail")
    assert mounted(host, "/var/lib/etcd") == "/dev/sdq1"
    host.write("/etc/fstab", host.read("/etc/fstab").replace("noatime", "relatime") + "# later\n", 0o640)
    assigner.release()
    assert (host.read("/etc/fstab"), host.path("/etc/fstab").stat().st_mode & 0o777) == (SITE_LINE + "# later\n", 0o640)
    assert not host.exists("/var/lib/etcd") and not host.exists("/opt/local volumes")

    succeed(assigner, TWO_PARTITIONS, disks.choose(disk, kept=True))
    assert host.read("/opt/local volumes/file") == "x\nx\n"
    assert [disk.probe(number) for number in range(3)] == made


def test_no_signature_is_destroyed_without_overwrite(assigner, disks):
    disk = disks.add("sdb", 16 * MIB)
    run("mkfs.ext2", "-q", "-L", "photos", disk.device)
    disks.boot()
    before, chosen = digest(disk), disks.choose(disk)
    for data in (
        whole_disk("partition: none, extra_opts: [-F]"),
        f"{HEADER}disk_setup: {{'{DATA}': {{layout: true}}}}",
    ):
        assert 'sdb holds ext2, labelled "photos", which is not what' in refusal(assigner, data, chosen)
    missing = whole_disk("overwrite: true").replace("ext4", "nosuchfs")
    assert "mkfs.nosuchfs is not installed" in refusal(assigner, missing, chosen)
    assert digest(disk) == before

    succeed(assigner, f"{HEADER}disk_setup: {{'{DATA}': {{layout: true, overwrite: true}}}}", chosen)
    assert (disk.probe()["PTTYPE"], disk.probe().get("TYPE"), disk.probe(1)["PART_ENTRY_TYPE"]) == ("dos", None, "0x83")
    assigner.release()
    succeed(assigner, whole_disk("partition: none, overwrite: true"), chosen)
    assert (disk.probe()["LABEL"], disk.probe().get("PTTYPE")) == ("data", None)


def test_only_the_machines_unused_disks_are_written_to(assigner, disks):
    host, own, other = assigner.host, disks.add("sdb", 16 * MIB), disks.add("sdc", 16 * MIB)
    for disk in (own, other):
        run("mkfs.ext2", "-q", "-L", disk.name, disk.device)
    disks.boot()
    chosen, before = disks.choose(own), digest(other)
    host.symlink("/opt/link", "/dev/sdc")
    host.symlink("/toplevel", "/dev/sdc")
    force = whole_disk("overwrite: true")
    for data in (force.replace(DATA, "/opt/link"), f"{HEADER}mounts: [[LABEL=sdc, /opt/theirs]]"):
        assert "is not on any disk that the FerruleMachine's spec.disks chose" in refusal(assigner, data, chosen)
    in_use = f"{force}bootcmd: ['mkdir /opt/m; mount -r /dev/sdb /opt/m']"
    assert "sdb is mounted" in refusal(assigner, in_use, chosen)
    host.run("umount", "/opt/m")

    # After the last check before the data runs.
    assigner.start(f"{force}bootcmd: ['{note('started')}; until [ -e /run/go ]; do sleep 0.05; done']", disks=[chosen])
    assigner.wait_note("started")
    disks.plug(own, "sdb", "SWAPPED")
    host.write("/run/go", "")
    assert "another serial number" in assigner.wait("Failed")["message"]
    assigner.release()
    assert own.probe()["LABEL"] == "sdb"

    disks.plug(own, "sdb", own.serial)
    assert "mkfs.ext4 exited" in refusal(
        assigner, whole_disk("overwrite: true, extra_opts: [-J, device=toplevel]"), chosen
    )
    assert digest(other) == before


def test_a_label_that_two_disks_carry_never_mounts_the_wrong_one(assigner, disks):
    first, second = disks.add("sdb", 16 * MIB), disks.add("sdc", 16 * MIB)
    for disk in (first, second):
        run("mkfs.ext4", "-q", "-L", "a b,é", disk.device)
    disks.boot()
    data = f"{HEADER}mounts: [['LABEL=a b,é', /opt/data]]"
    assert "both sdb and sdc are" in refusal(assigner, data, disks.choose(first), disks.choose(second, "more"))
    succeed(assigner, data, disks.choose(second))
    assert mounted(assigner.host, "/opt/data") == "/dev/sdc"


def test_a_busy_mount_gets_a_reboot_and_what_it_hid_is_taken_back(assigner, disks):
    host, disk = assigner.host, disks.add("sdb", 16 * MIB)
    disks.boot()
    rest = f"""
mounts: [['{DATA}', /opt/data], [tmpfs, /opt/data/scratch, tmpfs, size=1m]]
write_files: [{{path: /opt/data/hidden}}, {{path: /opt/data/token, defer: true}}]
runcmd: [touch /opt/data/precious]
"""
    succeed(assigner, whole_disk(rest=rest), disks.choose(disk))
    user = host.spawn("sh", "-c", f"cd /opt/data && {note('using')} && exec sleep infinity")
    assigner.wait_note("using")
    assigner.order_release()
    assigner.wait_note("reboot")
    assert host.read("/etc/fstab") == SITE_LINE
    user.kill()
    disks.boot()
    assert "message" not in assigner.wait("Released")
    assert not host.exists("/opt/data")
    listing = run("debugfs", "-R", "ls", disk.device).stdout
    assert "precious" in listing and "token" not in listing


def test_a_mount_cannot_hide_the_system_or_the_sites_mount(assigner, disks):
    host = assigner.host
    disks.add("sdb", 16 * MIB)
    disks.boot()
    host.symlink("/opt/link", "/var/lib")
    host.write("/etc/fstab", SITE_LINE + "server:/share /opt/share nfs noauto 0 0")
    assert "would hide the system's" in refusal(assigner, f"{HEADER}mounts: [[tmpfs, /opt/link, tmpfs]]")
    assert "has a line for /opt/share" in refusal(assigner, f"{HEADER}mounts: [[tmpfs, /opt/share, tmpfs]]")
