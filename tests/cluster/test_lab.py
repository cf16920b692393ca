"""The lab itself: what its servers cannot do to this machine, and that nothing of it stays."""

import os
import signal
import sys
from pathlib import Path

import pytest

from harness.lab import parts
from harness.process import Process
from harness.wait import wait_for, wait_output

# Each only opens, or writes the value that is there, so that a guard that failed would still change nothing.
ATTEMPTS = """
for file in /proc/sys/vm/swappiness /proc/sys/kernel/pid_max /proc/sysrq-trigger /sys/kernel/profiling; do
    if [ -e $file ] && (: >>$file) 2>/dev/null; then echo "$file can be written"; fi
done
mknod /run/disk b 7 0; mknod /run/kmsg c 1 11
mount -o remount,dev /run 2>/dev/null || true
for node in /run/disk /run/kmsg; do (: <$node) 2>&1 | grep -q 'not permitted' || echo "$node can be opened"; done
rm /run/disk /run/kmsg
echo tried
"""
OWNER = """
import signal, sys
from pathlib import Path
from harness.isolation import enter_private_network, memory_folder
from harness.lab.lab import open_lab

signal.signal(signal.SIGINT, signal.default_int_handler)
enter_private_network()
with memory_folder(Path(sys.argv[1])) as folder, open_lab(folder) as lab:
    server = lab.new_server("doomed")
    server.wait_booted()
    print("booted", server.pid, flush=True)
    signal.pause()
"""


@pytest.fixture
def server(lab):
    booted = lab.new_server("confined")
    booted.wait_booted()
    yield booted
    lab.discard(booted)


def test_neither_a_unit_nor_a_privileged_container_reaches_the_machine(server):
    assert server.run("systemd-run", "--quiet", "--pipe", "sh", input=ATTEMPTS).stdout == "tried\n"
    container = ["ctr", "-n", "k8s.io", "run", "--rm", "--privileged", "--runc-binary=confined-runc", parts.TOOLS_IMAGE]
    assert server.run(*container, "attempts", "sh", "-c", ATTEMPTS).stdout == "tried\n"


def test_a_reboot_and_a_power_cut_keep_the_disk_and_nothing_else(server):
    def boot_id():
        return server.read("/proc/sys/kernel/random/boot_id")

    def reboot():
        boots = server.boots
        server.run("systemctl", "reboot", check=False)
        wait_for(lambda: server.boots > boots)

    def cut_power():
        server.power_off()
        server.power_on()

    server.write("/etc/kept", "kept")
    for restart in (reboot, cut_power):
        before = boot_id()
        server.shell("ip link add cni0 type bridge; nft add table inet lost; touch /run/lost")
        restart()
        server.wait_booted()
        assert boot_id() != before
        assert server.shell("cat /etc/kept; ip link show type bridge; nft list tables; find /run/lost || :") == "kept"


def cgroups():
    """Unlike Path.rglob, os.walk passes over a unit's cgroup that goes meanwhile."""
    return {top for top, _, _ in os.walk("/sys/fs/cgroup") if Path(top).match("ferrule-lab-*")}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_an_interrupted_lab_leaves_nothing(number, tmp_path):
    earlier = cgroups()
    owner = Process([sys.executable, "-c", OWNER, tmp_path / "lab"], tmp_path / "owner.log")
    wait_output(owner, "booted")
    init = owner.output().split()[-1]
    namespaces = {os.readlink(f"/proc/{pid}/ns/{kind}") for pid in (owner.pid, init) for kind in ("mnt", "net")}
    assert cgroups() > earlier

    owner.signal(number)
    owner.wait()

    def users_of_namespaces():
        links = (link for kind in ("mnt", "net") for link in Path("/proc").glob(f"[0-9]*/ns/{kind}"))
        return [link for link in links if link.exists() and os.readlink(link) in namespaces]

    wait_for(users_of_namespaces, lambda users: not users, what="the lab's processes to end")
    wait_for(cgroups, lambda groups: groups == earlier, what="its cgroups to go")
    assert list((tmp_path / "lab").iterdir()) == []
