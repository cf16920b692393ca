"""A stand-in for a server: the real agent in namespaces of its own, where it cannot change the machine.

The host shares its creator's network. See host-init.sh for what it sees of the file system.
"""

from __future__ import annotations

import http.client
import json
import socket
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.api import Object, field
from harness.host_files import HostFiles
from harness.isolation import children_beside, in_private_network
from harness.paths import AGENT, BUILD, FERRULECTL, SOURCE
from harness.process import Argument, Process, run
from harness.sysfs import Hardware
from harness.wait import wait_for

SOCKET = "/run/ferrule/status.sock"
STATE = "/var/lib/ferrule"

_ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "TMPDIR": "/tmp",
    "SYSTEMD_DEVICE_VERIFY_SYSFS": "0",  # lets libudev accept a /sys that is not sysfs
}
# What no namespace confines: the clock, kernel modules, and devices.
_DROPPED_CAPABILITIES = "-sys_time,-sys_module,-sys_rawio,-mknod"


class Host(HostFiles):
    """Boots at once, with no agent running yet.

    `folder`, on a tmpfs, holds its disk and made-up hardware. The `shared` folders are writable from inside at
    their own paths, and the first of them gets the agent's log. `hardware` replaces the made-up server.
    """

    agent: Process
    agent_program = AGENT

    def __init__(
        self,
        name: str,
        folder: Path,
        shared: Sequence[Path],
        *,
        hostname: str | None = None,
        machine_id: str | None = None,
        hardware: Hardware | None = None,
    ) -> None:
        self.name = name
        self.machine_id = machine_id or uuid.uuid4().hex
        self.hardware = hardware or Hardware(folder / "hardware")
        if not hardware:
            self.hardware.make_healthy_server()
        self._folder = folder
        self._shared = shared
        self._processes: list[Process] = []
        self._agent_command: tuple[Sequence[Argument], Mapping[str, str] | None] = ((), None)
        self._init: subprocess.Popen[str] | None = None

        self._boot()
        self.write("/etc/machine-id", f"{self.machine_id}\n")
        self.set_hostname(hostname or name)
        self.path("/etc/ferrule").mkdir()
        for program in (AGENT, FERRULECTL):
            self.symlink(f"/usr/local/bin/{program.name}", str(program))

    # Power

    def _boot(self) -> None:
        self.boot_id = str(uuid.uuid4())
        self.hardware.write("proc/sys/kernel/random", boot_id=self.boot_id)
        shares = [f"ro:{SOURCE}", f"ro:{BUILD}", *(f"rw:{folder}" for folder in self._shared)]
        namespaces = ["unshare", "--mount", "--uts", "--ipc", "--pid", "--cgroup", "--fork", "--kill-child"]
        script = [Path(__file__).with_name("host-init.sh"), self._folder / "disk", self.hardware.root]
        self._init = subprocess.Popen(
            [*namespaces, *map(str, script), *shares],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        assert self._init.stdout
        answer = self._init.stdout.readline()
        assert answer, f"host {self.name} did not boot"
        self.pid = int(answer)

    def power_off(self) -> None:
        """Cuts the power: every process on the host is killed. Its files cannot be reached until `power_on`."""
        init, self._init = self._init, None
        while self._processes:
            self._processes.pop().kill()
        if init:
            init.communicate(timeout=60)

    def power_on(self, *, agent: bool = True) -> None:
        """A new boot ID and an empty /run, on the same disk. The agent gets the arguments that it last had."""
        self._boot()
        self.set_hostname(self.hostname)
        if agent:
            self.start_agent(*self._agent_command[0], env=self._agent_command[1])

    def reboot(self, *, agent: bool = True) -> None:
        self.shut_down()
        self.power_on(agent=agent)

    def shut_down(self) -> None:
        """As `power_off`, but what the test started must first exit cleanly."""
        try:
            for process in self._processes:
                process.stop()
        finally:
            self.power_off()

    def set_hostname(self, hostname: str) -> None:
        self.hostname = hostname
        self.write("/etc/hostname", f"{hostname}\n")
        run("nsenter", "--target", self.pid, "--uts", "tee", "/proc/sys/kernel/hostname", input=hostname)

    @property
    def root(self) -> Path:
        assert self._init, f"host {self.name} is off"
        return Path(f"/proc/{self.pid}/root")

    @property
    def writable_layer(self) -> Path:
        """Every file that has been written in /etc, /home, /opt, /root, /usr and /var, and no other."""
        return self._folder / "disk/upper"

    # Programs

    def _inside(self, command: Sequence[Argument], env: Mapping[str, str] | None) -> list[Argument]:
        assert self._init, f"host {self.name} is off"
        enter: list[Argument] = ["nsenter", "--target", self.pid, "--mount", "--uts", "--ipc", "--cgroup"]
        variables = [f"{name}={value}" for name, value in {**_ENVIRONMENT, **(env or {})}.items()]
        dropped = _DROPPED_CAPABILITIES + ("" if in_private_network() else ",-net_admin")
        confine = ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"]
        return [*enter, *confine, "env", *variables, *command]

    def run(
        self, *command: Argument, env: Mapping[str, str] | None = None, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Runs a command on the host, as root. `options` are those of `harness.process.run`."""
        __tracebackhide__ = True
        inside = self._inside(command, env)
        with children_beside(self.pid):
            return run(*inside, **options)

    def ferrulectl(self, *arguments: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
        __tracebackhide__ = True
        return self.run(FERRULECTL, *arguments, **options)

    def spawn(self, *command: Argument, env: Mapping[str, str] | None = None) -> Process:
        """Starts a long-running command on the host."""
        inside = self._inside(command, env)
        with children_beside(self.pid):
            process = Process(inside, self._shared[0] / f"{self.name}-{Path(str(command[0])).name}.log")
        self._processes.append(process)
        return process

    def commands(self) -> list[str]:
        """The command lines of all that runs on the host."""
        return self.run("ps", "-e", "-o", "args=").stdout.splitlines()

    def start_agent(self, *arguments: Argument, env: Mapping[str, str] | None = None, wait: bool = True) -> None:
        """With `wait`, returns once the status socket answers."""
        self._agent_command = (arguments, env)
        self.agent = self.spawn(self.agent_program, *arguments, env=env)
        if wait:
            wait_for(self._agent_answers, what=f"the agent on {self.name}")

    def _agent_answers(self) -> bool:
        assert self.agent.status is None, f"the agent on {self.name} has exited:\n{self.agent.output()}"
        return self.get("/v1/status")[0] == 200

    def restart_agent(self) -> None:
        """Also starts an agent that was stopped or killed, with the arguments that it last had."""
        self.agent.stop()
        self.start_agent(*self._agent_command[0], env=self._agent_command[1])

    # The status socket

    def get(self, route: str, socket_path: str = SOCKET) -> tuple[int, str]:
        """The HTTP status and the body."""
        connection = http.client.HTTPConnection("localhost")
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.settimeout(30)
            connection.sock.connect(str(self.path(socket_path)))
            connection.request("GET", route)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def _get_json(self, route: str) -> Object:
        status, body = self.get(route)
        assert status == 200, f"{route} answered {status}: {body}"
        document: Object = json.loads(body)
        return document

    def status(self) -> Object:
        return self._get_json("/v1/status")

    def wait_status(self, path: str, wanted: object, **options: Any) -> Object:
        """Returns the whole status, once its field at `path` is `wanted`."""
        __tracebackhide__ = True
        what = f"{path} to be {wanted} on {self.name}"
        return wait_for(self.status, lambda status: field(status, path) == wanted, what=what, **options)

    def inventory(self) -> Object:
        return self._get_json("/v1/inventory")
