"""The guest: an emulated server with SMBIOS, two NUMA nodes, three kinds of disk, two NICs, a BMC and a TPM.

It reaches the API server at API_ADDRESS and nothing else. Commands go through qemu-guest-agent on a serial port.
"""

import base64
import json
import secrets
import shlex
import socket
from pathlib import Path

from harness.api import encode
from harness.process import Process, run
from harness.wait import wait_for

NAME = "host1"
UUID = "11223344-5566-7788-99aa-bbccddeeff00"
API_ADDRESS, API_PORT = "10.0.2.100", 6443
MANAGEMENT_MAC, DATA_MAC = "52:54:00:aa:00:01", "52:54:00:aa:00:02"
DISK_BYTES = 1 << 30

# Under software emulation on a busy machine, a boot or a join takes minutes.
SLOW = 900

_MACHINE = f"""
    -machine q35 -accel tcg,thread=multi -cpu Nehalem -smp 2,sockets=2 -m 4G -nodefaults -display none
    -object memory-backend-ram,id=m0,size=2G -numa node,nodeid=0,cpus=0,memdev=m0
    -object memory-backend-ram,id=m1,size=2G -numa node,nodeid=1,cpus=1,memdev=m1
    -uuid {UUID} -smbios type=1,manufacturer=Example,product=R1,serial=SYS123
    -smbios type=2,manufacturer=Example,serial=BRD123 -smbios type=3,serial=CHS123
    -smbios type=17,loc_pfx=DIMM,manufacturer=Example,serial=MEM123,part=PN1,speed=3200

    -kernel {{image}}/vmlinuz -initrd {{image}}/initrd.img
    -append "root=/dev/vda rw console=ttyS0 quiet mitigations=off"
    -drive file=root.img,if=virtio,format=raw,cache=writeback
    -drive file=nvme.img,if=none,id=nvme,format=raw -device nvme,drive=nvme,serial=NVME123
    -drive file=sata.img,if=none,id=sata,format=raw
    -device ide-hd,drive=sata,bus=ide.0,serial=SATA123,wwn=0x5000c50000000001,rotation_rate=7200
    -device virtio-scsi-pci,id=hba -blockdev file,filename=scsi.img,node-name=scsi
    -device scsi-hd,id=scsi-disk,drive=scsi,bus=hba.0,serial=SCSI123,wwn=0x5000c50000000002,rotation_rate=1
    -blockdev file,filename=spare.img,node-name=spare

    -netdev "user,id=n0,restrict=on,ipv6=off,guestfwd=tcp:{API_ADDRESS}:{API_PORT}-cmd:socat - TCP:127.0.0.1:{{port}}"
    -device e1000e,id=management,netdev=n0,mac={MANAGEMENT_MAC},romfile=
    -netdev user,id=n1,restrict=on,ipv6=off,net=10.0.3.0/24
    -device virtio-net-pci,id=data,netdev=n1,mac={DATA_MAC},romfile=

    -device ipmi-bmc-sim,id=bmc,mfg_id=0x1234,product_id=0x56 -device isa-ipmi-kcs,bmc=bmc
    -chardev socket,id=tpm,path=tpm.sock -tpmdev emulator,id=tpm0,chardev=tpm -device tpm-tis,tpmdev=tpm0
    -device virtio-rng-pci -device virtio-serial-pci
    -chardev socket,id=agent,path=agent.sock,server=on,wait=off
    -device virtserialport,chardev=agent,name=org.qemu.guest_agent.0
    -qmp unix:monitor.sock,server=on,wait=off -serial stdio
"""


class _Channel:
    """A connection to QEMU's monitor or to the guest agent, which speak the same protocol."""

    def __init__(self, path: Path, timeout: float) -> None:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(timeout)
            connection.connect(str(path))
            self.stream = connection.makefile("rwb")

    def call(self, command: str, **arguments):
        # Replies to an earlier client may still be on their way, hence the ID.
        request_id = secrets.token_hex(4)
        self.stream.write(json.dumps({"execute": command, "arguments": arguments, "id": request_id}).encode() + b"\n")
        self.stream.flush()
        for line in self.stream:
            if request_id.encode() in line:
                reply = json.loads(line)
                assert "return" in reply, f"{command}: {reply}"
                return reply["return"]
        raise ConnectionError("QEMU has gone")


class Guest:
    """`folder` gets the disks, and `logs` the console."""

    def __init__(self, image: Path, folder: Path, logs: Path, api_port: int) -> None:
        self._arguments = [word.format(image=image, port=api_port) for word in shlex.split(_MACHINE)]
        self._folder = folder
        self._logs = logs
        self._processes = []
        self._plugged = {}
        (folder / "tpm").mkdir(parents=True)
        run("cp", "--sparse=always", image / "root.img", folder)
        run("truncate", "--size", DISK_BYTES, "nvme.img", "sata.img", "scsi.img", "spare.img", cwd=folder)

    def bake(self, path: str, content: str) -> None:
        """Adds a file that only root can read to the image, before it boots."""
        source = self._folder / "baked"
        source.touch(0o600)
        source.write_text(content)
        run("debugfs", "-w", "-R", f"write {source} {path}", self._folder / "root.img")

    def power_on(self) -> None:
        here = ["env", "--chdir", self._folder]
        tpm = ["swtpm", "socket", "--tpm2", "--tpmstate", "dir=tpm", "--ctrl", "type=unixio,path=tpm.sock"]
        (self._folder / "tpm.sock").unlink(missing_ok=True)
        self._processes.append(Process([*here, *tpm], self._logs / "swtpm.log"))
        wait_for((self._folder / "tpm.sock").exists, what="the TPM emulator")
        qemu = ["qemu-system-x86_64", *self._arguments]
        for node, device in self._plugged.values():
            qemu += ["-blockdev", json.dumps(node), "-device", json.dumps(device)]
        self._processes.append(Process([*here, *qemu], self._logs / "console.log"))

    def cut_power(self) -> None:
        """Whatever the guest has not flushed to its disk is lost."""
        while self._processes:
            self._processes.pop().kill()

    def monitor(self, command: str, **arguments):
        channel = _Channel(self._folder / "monitor.sock", 60)
        with channel.stream:
            channel.call("qmp_capabilities")
            return channel.call(command, **arguments)

    def image(self, serial: str) -> Path:
        return self._folder / f"{serial}.img"

    def holds(self, serial: str, text: str) -> bool:
        """Whether the text is anywhere on the disk."""
        return run("grep", "--quiet", "--fixed-strings", text, self.image(serial), check=False).returncode == 0

    def plug(self, serial: str, size: int, *, target: int) -> None:
        """A SCSI disk, with what it held when it was unplugged. Its WWN comes from `target`."""
        run("truncate", "--size", size, self.image(serial))
        node = {"driver": "file", "filename": self.image(serial).name, "node-name": f"{serial}-file"}
        device = {"driver": "scsi-hd", "id": serial, "serial": serial, "drive": node["node-name"], "bus": "hba.0"}
        device |= {"scsi-id": target, "wwn": 0x5000C50000000100 + target}
        self.monitor("blockdev-add", **node)
        self.monitor("device_add", **device)
        self._plugged[serial] = node, device

    def unplug(self, serial: str) -> None:
        node, _ = self._plugged.pop(serial)
        self.monitor("device_del", id=serial)
        wait_for(lambda: all(each.get("qdev") != serial for each in self.monitor("query-block")), what="the disk to go")
        self.monitor("blockdev-del", **{"node-name": node["node-name"]})

    def throttle(self, serial: str, read_bytes_per_second: int) -> None:
        """Until the power is cut."""
        unlimited = dict.fromkeys(("bps", "bps_wr", "iops", "iops_rd", "iops_wr"), 0)
        self.monitor("block_set_io_throttle", id=serial, bps_rd=read_bytes_per_second, **unlimited)

    def _ask_agent(self, command: str, timeout: float = 120, **arguments):
        assert self._processes[-1].status is None, f"QEMU has exited:\n{self._processes[-1].output()[-2000:]}"
        channel = _Channel(self._folder / "agent.sock", timeout)
        with channel.stream:
            return channel.call(command, **arguments)

    def sh(self, script: str, *, check: bool = True) -> str:
        """Runs a script as root, waiting out a boot first, and returns its output with its errors."""
        wait_for(lambda: self._ask_agent("guest-ping", timeout=5) == {}, what="the guest to boot", timeout=SLOW)
        # On standard input, because the agent logs its command lines to the journal that the tests search.
        data = {"input-data": encode(f"{{\n{script}\n}} </dev/null 2>&1"), "capture-output": True}
        pid = self._ask_agent("guest-exec", path="/bin/bash", arg=["-e"] if check else [], **data)["pid"]
        result = wait_for(
            lambda: self._ask_agent("guest-exec-status", pid=pid), lambda it: it["exited"], what=script, timeout=SLOW
        )
        output = base64.b64decode(result.get("out-data", "")).decode(errors="replace").strip()
        assert not check or result.get("exitcode") == 0, f"{script} failed:\n{output}"
        return output

    def write(self, path: str, content: str, mode: str = "644") -> None:
        self.sh(f"printf %s {shlex.quote(content)} | install -D -m {mode} /dev/stdin {path}; sync")

    def boot_id(self) -> str:
        return self.sh("cat /proc/sys/kernel/random/boot_id")
