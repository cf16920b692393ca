"""A server of the lab: Debian's systemd in namespaces of its own. See boot.sh for what it sees."""

from __future__ import annotations

import contextlib
import ipaddress
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.host_files import HostFiles
from harness.lab import cgroups, parts
from harness.process import Argument, run
from harness.wait import wait_for

NETWORK = ipaddress.IPv4Network("198.51.100.0/24")
GATEWAY = NETWORK[1]
BRIDGE = "lab"

# What no namespace confines. Without CAP_SYS_RESOURCE, nothing can make itself safer from the OOM killer than we are.
_DROPPED = "-sys_time,-sys_module,-sys_rawio,-sys_boot,-sys_resource,-wake_alarm,-syslog,-audit_control"
_NAMESPACES = ["--mount", "--uts", "--ipc", "--pid", "--net"]


@dataclass(frozen=True)
class Rack:
    """What all servers share."""

    layers: Sequence[Path]  # of the root, the top one first
    shares: Mapping[str, Path]  # read-only, by their place on a server
    cgroups: Sequence[Path]


class Server(HostFiles):
    """`disk` has the folders upper, var, work and root. `number` picks the address.

    While it has power it boots again whenever systemd ends. Each boot has a new network namespace, so a reboot drops
    interfaces, routes and packet filter rules as a real one does.
    """

    def __init__(self, name: str, number: int, disk: Path, rack: Rack) -> None:
        self.name = name
        self.address = str(NETWORK[number])
        self.disk = disk
        self.boots = 0
        self._number = number
        self._rack = rack
        self._pid: int | None = None  # only while its root is the server's
        self._powered = False
        self._switch = threading.Lock()
        self._supervisor: threading.Thread | None = None

    # Power

    def power_on(self) -> None:
        self._powered = True
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()
        wait_for(lambda: self._pid, what=f"{self.name} to start")

    def power_off(self) -> None:
        """Cuts the power: every process is killed at once."""
        with self._switch, contextlib.suppress(ProcessLookupError):
            self._powered = False
            if self._pid:
                os.kill(self._pid, signal.SIGKILL)
        if self._supervisor:
            self._supervisor.join()

    def wait_booted(self) -> None:
        __tracebackhide__ = True
        wait_for(
            lambda: self.run("systemctl", "is-system-running", "--wait", check=False).stdout.strip(),
            lambda state: state in ("running", "degraded"),
            what=f"{self.name} to finish booting",
        )

    def _supervise(self) -> None:
        groups = [parent / self.name for parent in self._rack.cgroups]
        port = f"port{self._number}"
        while True:
            with self._switch:
                if not self._powered:
                    return
                init = self._boot(groups, port)
            init.communicate()
            self._pid = None
            run("ip", "link", "delete", port, check=False)  # the kernel does so too, but only after a while
            cgroups.remove(groups)

    def _boot(self, groups: Sequence[Path], port: str) -> subprocess.Popen[str]:
        layers = ":".join(map(str, self._rack.layers))
        shares = [f"{folder}:{place}" for place, folder in self._rack.shares.items()]
        script = [parts.HERE / "boot.sh", self.disk, layers, f"{self.address}/{NETWORK.prefixlen}", GATEWAY, *shares]
        console = self.disk / "console"
        with console.open("a") as errors:
            init = subprocess.Popen(
                ["unshare", *_NAMESPACES, "--fork", "--kill-child", *map(str, script)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                env={**os.environ, "DROPPED_CAPABILITIES": _DROPPED},
                start_new_session=True,
            )
        assert init.stdin and init.stdout
        pid = int(init.stdout.readline())
        for group in groups:
            cgroups.make(group)
            (group / "cgroup.procs").write_text(str(pid))
        peer = f"peer name eth0 address 02:00:00:00:00:{self._number:02x} netns {pid}"
        run("ip", "-batch", "-", input=f"link add {port} type veth {peer}\nlink set {port} master {BRIDGE} up\n")
        print(file=init.stdin, flush=True)
        assert init.stdout.readline(), f"{self.name} did not boot:\n{console.read_text()}"
        self.boots += 1
        self._pid = pid
        return init

    # Reaching it. While it is down these raise OSError, which `wait_for` takes as "not yet".

    @property
    def pid(self) -> int:
        pid = self._pid
        if not pid:
            raise ConnectionError(f"{self.name} is down")
        return pid

    @property
    def root(self) -> Path:
        return Path(f"/proc/{self.pid}/root")

    def run(self, *command: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs a command as root. `options` are those of `harness.process.run`."""
        __tracebackhide__ = True
        enter: list[Argument] = ["nsenter", "--target", self.pid, *_NAMESPACES, "--cgroup", "--root", "--wd"]
        environment = ["env", "--ignore-environment", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root"]
        return run(*enter, "/usr/bin/setpriv", f"--bounding-set={_DROPPED}", *environment, *command, **options)

    def shell(self, script: str, **options: Any) -> str:
        """Returns what the script printed."""
        __tracebackhide__ = True
        return self.run("sh", "-ec", script, **options).stdout
