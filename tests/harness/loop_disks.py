"""Real block devices for a test host: loop devices over the test's own image files, with a stand-in for udevd."""

from __future__ import annotations

import os
import socket
import stat
import threading
from dataclasses import dataclass
from pathlib import Path

from harness.api import Object
from harness.host import Host
from harness.process import run

MIB = 1 << 20


@dataclass
class LoopDisk:
    name: str  # the kernel's, on the host
    serial: str
    size: int
    image: Path
    device: str  # on this machine
    folder: str = ""  # in the host's sysfs

    @property
    def path(self) -> str:
        return f"/dev/disk/by-id/wwn-{self.serial}"

    def probe(self, partition: int = 0) -> dict[str, str]:
        """What blkid finds, such as TYPE and UUID."""
        node = f"{self.device}p{partition}" if partition else self.device
        lines = run("blkid", "--probe", "--output=export", node, check=False).stdout.splitlines()
        return dict(line.split("=", 1) for line in lines if not line.startswith("DEVNAME"))


class LoopDisks:
    """Disks are added before the host's agent starts. `udevadm settle` on the host shows their partitions there."""

    def __init__(self, host: Host, folder: Path) -> None:
        self.host = host
        self.disks: list[LoopDisk] = []
        self._folder = folder
        self._server = socket.create_server(("127.0.0.1", 0))
        request = f"read -r _ </dev/tcp/127.0.0.1/{self._server.getsockname()[1]}"
        host.write("/usr/local/sbin/udevadm", f'#!/bin/bash\n[ "$1" != settle ] || {request}\n', 0o755)
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def add(self, name: str, size: int = 64 * MIB) -> LoopDisk:
        image = self._folder / f"{name}.img"
        with image.open("wb") as file:
            file.truncate(size)
        device = run("losetup", "--find", "--show", "--partscan", image).stdout.strip()
        disk = LoopDisk(name, name.upper(), size, image, device)
        self.disks.append(disk)
        self.plug(disk, name, disk.serial)
        return disk

    def plug(self, disk: LoopDisk, name: str, serial: str) -> None:
        """Shows the image under that kernel name and serial number, at the path that it always has."""
        hardware = self.host.hardware
        if disk.folder:
            hardware.remove(disk.folder)
            for link in ("block", "class/block"):
                for old in (hardware.root / "sys" / link).glob(f"{disk.name}*"):
                    old.unlink()
        disk.name, disk.folder = name, hardware.add_disk(name, disk.size, serial=serial)
        number = os.stat(disk.device).st_rdev
        uevent = f"MAJOR={os.major(number)}\nMINOR={os.minor(number)}\nDEVNAME={name}\nDEVTYPE=disk"
        hardware.write(disk.folder, dev=f"{os.major(number)}:{os.minor(number)}", uevent=uevent)
        hardware.set_udev(name, disk.path.removeprefix("/dev/"))

    def boot(self) -> None:
        self.host.reboot(agent=False)
        self.settle()
        self.host.start_agent("--name", self.host.name)

    def choose(self, disk: LoopDisk, name: str = "data", **fields: object) -> Object:
        """The disk as an assignment has it."""
        (seen,) = [each for each in self.host.inventory()["disks"] if each["name"] == disk.name]
        return {"name": name, **{key: seen[key] for key in ("path", "sizeBytes", "serial", "wwn")}, **fields}

    def settle(self) -> None:
        self.host.path("/dev/disk/by-id").mkdir(parents=True, exist_ok=True)
        for disk in self.disks:
            run("partx", "--update", disk.device, check=False)  # not every kernel reads partition tables itself
            self._show(disk.device, disk.name, disk.path)
            for old in (self.host.hardware.root / disk.folder).glob(f"{disk.name}*"):
                self.host.hardware.remove(f"{disk.folder}/{old.name}")
            for part in Path("/sys/block", Path(disk.device).name).glob("loop*p*"):
                files = {file: (part / file).read_text().strip() for file in ("dev", "partition", "start", "size")}
                name = disk.name + files["partition"]
                self.host.hardware.device(f"{disk.folder}/{name}", "class/block", "DEVTYPE=partition", **files)
                self._show(f"/dev/{part.name}", name, f"{disk.path}-part{files['partition']}")

    def _show(self, device: str, name: str, link: str) -> None:
        for path in (f"/dev/{name}", link):
            (self.host.root / path.lstrip("/")).unlink(missing_ok=True)
        os.mknod(self.host.root / "dev" / name, stat.S_IFBLK | 0o600, os.stat(device).st_rdev)
        (self.host.root / link.lstrip("/")).symlink_to(f"../../{name}")

    def _serve(self) -> None:
        while True:
            try:
                connection, _ = self._server.accept()
            except OSError:
                return
            with connection:
                self.settle()
                connection.sendall(b"\n")

    def close(self) -> None:
        """A device that the host still has mounted goes with the host."""
        self._server.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._server.close()
        for disk in self.disks:
            run("losetup", "--detach", disk.device)
            disk.image.unlink()
