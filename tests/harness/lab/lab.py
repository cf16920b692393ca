"""The lab itself: a network, an image with the agent's package in it, and the servers that boot from it."""

from __future__ import annotations

import contextlib
import itertools
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness.isolation import in_private_network
from harness.lab import cgroups, parts
from harness.lab.server import BRIDGE, GATEWAY, NETWORK, Rack, Server
from harness.process import run

CONTAINERD = "var/lib/containerd"

_STORE_PLACE = "/opt/images"
_SHARED_IN_STORE = ("io.containerd.content.v1.content/blobs/sha256", "io.containerd.snapshotter.v1.overlayfs/snapshots")
# They want hardware, or would only take time.
_MASKED_UNITS = """getty.target console-getty.service dev-hugepages.mount e2scrub_reap.service lldpd.service
    systemd-logind.service systemd-modules-load.service systemd-binfmt.service systemd-pstore.service
    systemd-random-seed.service systemd-remount-fs.service systemd-udev-trigger.service systemd-udevd.service
    systemd-journald-audit.socket proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount
    sys-kernel-debug.mount sys-kernel-tracing.mount sys-kernel-config.mount sys-fs-fuse-connections.mount
    apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer fstrim.timer"""


def _make_network() -> None:
    assert in_private_network(), "the lab's bridge would be on this machine's network"
    Path("/proc/sys/net/ipv4/ip_forward").write_text("0")
    commands = f"link add {BRIDGE} address 02:00:00:00:00:01 type bridge\nlink set {BRIDGE} up\n"
    run("ip", "-batch", "-", input=f"{commands}address add {GATEWAY}/{NETWORK.prefixlen} dev {BRIDGE}\n")


def _make_image(folder: Path) -> Path:
    """Installs the DEB in a chroot, as a site would. Returns the layer that this adds to Debian."""
    upper, work, root = (folder / name for name in ("upper", "work", "root"))
    for each in (upper, work, root):
        each.mkdir(parents=True)
    layers = f"lowerdir={parts.DEBIAN}/,upperdir={upper},workdir={work}"
    run("mount", "--no-mtab", "-t", "overlay", "-o", layers, "image", root)
    run("cp", "--recursive", "--remove-destination", f"{parts.HERE}/server-files/.", root)
    for program in ("kubelet", "kubeadm"):
        (root / "usr/bin" / program).symlink_to(f"/opt/kubernetes/{parts.KUBERNETES_VERSION}/{program}")
    for package in (parts.COMMAND_DEB, parts.AGENT_DEB):
        shutil.copy(package, root / "tmp")
        run("chroot", root, "dpkg", "--install", f"/tmp/{package.name}")
    run("chroot", root, "systemctl", "enable", "kubelet.service")
    run("chroot", root, "systemctl", "mask", *_MASKED_UNITS.split())
    (root / "var/lib/dbus/machine-id").unlink(missing_ok=True)
    run("cp", "--archive", root / "var", folder / "var")
    run("umount", "--no-mtab", root)
    return upper


def _link_images(store: Path) -> None:
    """Gives a server databases of its own, and links to the layers and blobs that all servers share."""
    shared = [parts.IMAGE_STORE / "store" / name for name in _SHARED_IN_STORE]
    source = parts.IMAGE_STORE / "store"
    shutil.copytree(source, store, dirs_exist_ok=True, ignore=lambda folder, names: names * (Path(folder) in shared))
    for entry in (entry.relative_to(source) for folder in shared for entry in folder.iterdir()):
        (store / entry).symlink_to(Path(_STORE_PLACE, entry))


class Lab:
    """Made by `open_lab`."""

    def __init__(self, folder: Path, groups: list[Path], with_images: bool) -> None:
        self.folder = folder
        self.servers: list[Server] = []
        self._with_images = with_images
        self._numbers = itertools.count(10)
        shares = {f"/opt/kubernetes/{version}": programs for version, programs in parts.KUBERNETES.items()}
        if with_images:
            shares[_STORE_PLACE] = parts.IMAGE_STORE / "store"
        self._rack = Rack([_make_image(folder / "image"), parts.DEBIAN.resolve()], shares, groups)

    def new_server(self, name: str) -> Server:
        """Powers it on, and does not wait for its boot."""
        disk = self.folder / name
        for each in ("upper/etc", "work", "root"):
            (disk / each).mkdir(parents=True)
        run("cp", "--archive", self.folder / "image/var", disk)
        if self._with_images:
            _link_images(disk / CONTAINERD)
        (disk / "upper/etc/hostname").write_text(f"{name}\n")
        (disk / "upper/etc/machine-id").write_text(f"{secrets.token_hex(16)}\n")
        server = Server(name, next(self._numbers), disk, self._rack)
        self.servers.append(server)
        server.power_on()
        return server

    def discard(self, server: Server) -> None:
        server.power_off()
        self.servers.remove(server)
        shutil.rmtree(server.disk)


@contextlib.contextmanager
def open_lab(folder: Path, *, with_images: bool = True) -> Iterator[Lab]:
    """Needs `enter_private_network`, and a `folder` from `memory_folder`."""
    _make_network()
    with cgroups.kept_groups(folder) as groups:
        lab = Lab(folder, groups, with_images)
        try:
            yield lab
        finally:
            for server in lab.servers:
                server.power_off()
