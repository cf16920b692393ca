"""The lab's cgroups, one in each hierarchy.

Namespaces and their mounts go with their last process, but cgroups must be removed. So a keeper process makes them,
and waits for its standard input to close, as it does however the lab's owner ends. It then kills what is in them.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.lab.devices import allow_only_harmless_devices
from harness.paths import SOURCE
from harness.process import run
from harness.wait import wait_for

PREFIX = "ferrule-lab-"

_TOP = Path("/sys/fs/cgroup")
_KUBELET_NEEDS = {"cpu", "cpuset", "memory", "pids"}


def _is_version_2() -> bool:
    return (_TOP / "cgroup.controllers").exists()


def _own_groups() -> dict[str, Path]:
    """By the hierarchy's controllers, as /proc/self/cgroup names them: "" is version 2."""
    listed = run("findmnt", "--json", "--list", "-t", "cgroup,cgroup2", "-o", "TARGET,FSTYPE,FSROOT,FS-OPTIONS")
    groups: dict[str, Path] = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        for mount in json.loads(listed.stdout)["filesystems"]:
            options = mount["fs-options"].split(",") if mount["fstype"] == "cgroup" else [""]
            if controllers.split(",")[0] in options:
                groups.setdefault(controllers, Path(mount["target"], os.path.relpath(path, mount["fsroot"])))
    return groups


def make(group: Path) -> None:
    group.mkdir()
    if not _is_version_2() and (group / "cpuset.cpus").exists():  # there, a new group has no processor
        for name in ("cpuset.cpus", "cpuset.mems"):
            (group / name).write_text((group.parent / name).read_text())


def _remove_empty(group: Path) -> None:
    for folder, _, _ in os.walk(group, topdown=False):
        os.rmdir(folder)


def remove(groups: Sequence[Path]) -> None:
    """Kills whatever is still in them."""

    def attempt() -> bool:
        for members in (members for group in groups for members in group.rglob("cgroup.procs")):
            for pid in members.read_text().split():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
        for group in groups:
            _remove_empty(group)
        return True

    wait_for(attempt, what=f"the cgroup {groups[0].name} to empty")


def _pass_controllers_on(group: Path) -> None:
    available = (group / "cgroup.controllers").read_text().split()
    if missing := _KUBELET_NEEDS.difference(available):
        sys.exit(f"the cgroup {group} lacks the controllers {', '.join(sorted(missing))}, which a kubelet needs")
    (group / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in available))


def _take_over_scope(scope: Path) -> None:
    """A cgroup that passes controllers on may hold no process itself."""
    make(scope / "keeper")
    (scope / "keeper/cgroup.procs").write_text("0")
    _pass_controllers_on(scope)


def _remove_abandoned(parent: Path) -> None:
    """Those of a keeper that was killed too."""
    for group in parent.glob(f"{PREFIX}*"):
        if not Path("/proc", group.name.removeprefix(PREFIX)).exists():
            with contextlib.suppress(OSError):
                _remove_empty(group)


def _keep(in_own_scope: bool) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    parents = _own_groups()
    if in_own_scope:
        _take_over_scope(parents[""])
    groups = {name: parent / f"{PREFIX}{os.getpid()}" for name, parent in parents.items()}
    try:
        for group in groups.values():
            _remove_abandoned(group.parent)
            make(group)
        if _is_version_2():
            _pass_controllers_on(groups[""])
        allow_only_harmless_devices(groups[""])
        print(json.dumps([str(group) for group in groups.values()]), flush=True)
        sys.stdin.read()
    finally:
        remove(list(groups.values()))


@contextlib.contextmanager
def kept_groups(folder: Path) -> Iterator[list[Path]]:
    """`folder` is a place for a mount, in a mount namespace of the caller's own."""
    if run("findmnt", "-t", "cgroup2", check=False).returncode != 0:  # the device filter needs that hierarchy
        run("mount", "--no-mtab", "--mkdir", "-t", "cgroup2", "cgroup2", folder / "cgroup2")
    command = [sys.executable, "-B", "-m", __name__]
    if _is_version_2() and Path("/run/systemd/system").exists():
        command = ["systemd-run", "--quiet", "--collect", "--scope", "-p", "Delegate=yes", *command, "--in-own-scope"]
    environment = {**os.environ, "PYTHONPATH": str(SOURCE / "tests")}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True) as keeper:
        assert keeper.stdout
        answer = keeper.stdout.readline()
        assert answer, "the lab's cgroups could not be made"
        yield [Path(group) for group in json.loads(answer)]
    assert keeper.returncode == 0, "the lab's cgroups could not be removed"


if __name__ == "__main__":
    _keep("--in-own-scope" in sys.argv)
