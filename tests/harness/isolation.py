"""Linux namespaces that keep a test run away from the machine's network and disks. All of it needs root."""

from __future__ import annotations

import contextlib
import ctypes
import os
import random
import socket
from collections.abc import Iterator
from pathlib import Path

from harness.process import run

_CLONE_NEWNS = 0x00020000
_CLONE_NEWPID = 0x20000000
_CLONE_NEWNET = 0x40000000

# The private network's one interface. Its other end leads nowhere.
INTERFACE = "eth0"
INTERFACE_INDEX = 100
ADDRESS = "192.0.2.10"

_libc = ctypes.CDLL(None, use_errno=True)
_ports = iter(random.sample(range(20000, 32000), 12000))


def _call(name: str, *arguments: int) -> None:
    if getattr(_libc, name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name} failed: the harness needs root, with namespaces allowed")


def enter_private_network() -> None:
    """Moves this thread, and all that it starts, to a network from which nothing can leave."""
    _call("unshare", _CLONE_NEWNET)
    commands = f"""link set lo up
        link add {INTERFACE} index {INTERFACE_INDEX} type veth peer name nowhere
        link set nowhere addrgenmode none up
        link set {INTERFACE} addrgenmode none up
        address add {ADDRESS}/24 dev {INTERFACE}
        route add default via 192.0.2.1
    """
    run("ip", "-batch", "-", input=commands)
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == "KUBECONFIG"]:
        del os.environ[name]


def in_private_network() -> bool:
    return "nowhere" in (name for _, name in socket.if_nameindex())


@contextlib.contextmanager
def memory_folder(folder: Path) -> Iterator[Path]:
    """A tmpfs that only this process and its children see. Its size makes free space the same on any machine."""
    _call("unshare", _CLONE_NEWNS)
    run("mount", "--make-rprivate", "/")
    folder.mkdir(exist_ok=True)
    run("mount", "--no-mtab", "-t", "tmpfs", "-o", "size=200G,mode=755", "ferrule", folder)
    try:
        yield folder
    finally:
        run("umount", "--no-mtab", "--lazy", folder)


@contextlib.contextmanager
def children_beside(pid: int) -> Iterator[None]:
    """Starts children in the PID namespace of `pid`. Unlike with nsenter's fork, we can signal them directly."""
    with open("/proc/self/ns/pid") as ours, open(f"/proc/{pid}/ns/pid") as theirs:
        _call("setns", theirs.fileno(), _CLONE_NEWPID)
        try:
            yield
        finally:
            _call("setns", ours.fileno(), _CLONE_NEWPID)


def resolve_under(root: Path, path: str) -> Path:
    """Follows symbolic links as if `root` were /, so that an absolute one cannot lead to the machine's files."""
    done: list[str] = []
    todo = path.split("/")
    for _ in range(1000):
        if not todo:
            return root.joinpath(*done)
        part = todo.pop(0)
        if part == "..":
            del done[-1:]
        elif part not in ("", "."):
            here = root.joinpath(*done, part)
            if here.is_symlink():
                target = os.readlink(here)
                todo[:0] = target.split("/")
                done = [] if target.startswith("/") else done
            else:
                done.append(part)
    raise ValueError(f"{path} has a loop of symbolic links")


def free_port() -> int:
    """A loopback port below the ephemeral range, so that no client takes it while its server restarts."""
    for port in _ports:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise RuntimeError("no free port is left")
