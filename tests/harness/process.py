"""Child processes: logged, stopped by their ID, and checked for sanitizer reports."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Union

Argument = Union[str, Path, int]

# No program of ours exits with this, so a report is not mistaken for an expected failure.
SANITIZER_STATUS = 86
_CRASHES = (SANITIZER_STATUS, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL, -signal.SIGSEGV)
_REPORT = re.compile(r"ERROR: \w+Sanitizer|:\d+:\d+: runtime error: ")

_running: set[Process] = set()


def sanitizer_environment(reports: Path) -> dict[str, str]:
    """Sends reports to files in `reports`, so that those of detached children are seen too."""
    common = f"exitcode={SANITIZER_STATUS}:log_path={reports}/report"
    return {"ASAN_OPTIONS": common, "UBSAN_OPTIONS": f"{common}:halt_on_error=1:print_stacktrace=1"}


def run(
    *command: Argument,
    check: bool = True,
    input: str | None = None,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: float = 120,
) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, with `env` added to ours. A crash fails even without `check`."""
    __tracebackhide__ = True
    words = [str(word) for word in command]
    result = subprocess.run(
        words,
        input=input or "",
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=timeout,
    )
    if result.returncode in _CRASHES or _REPORT.search(result.stderr) or (check and result.returncode != 0):
        raise AssertionError(f"{' '.join(words)} ended with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def raise_if_crashed() -> None:
    """Lets a wait end at once when the process that it waits on has crashed."""
    for process in list(_running):
        if process.status in _CRASHES:
            _running.discard(process)
            raise AssertionError(f"{process.name} crashed with {process.status}:\n{process.output()[-4000:]}")


class Process:
    """A long-running child. Its output is appended to `log`, so that one file covers its restarts."""

    def __init__(self, command: Sequence[Argument], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.name = log.stem
        self.log = log
        words = [str(word) for word in command]
        # A killed test run must leave nothing behind. The signal follows the parent thread, not the process.
        if threading.current_thread() is threading.main_thread():
            words = ["setpriv", "--pdeathsig", "KILL", "--", *words]
        with log.open("ab") as output:
            self._log_start = output.tell()
            self._child = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**os.environ, **(env or {})},
                start_new_session=True,
            )
        self.pid = self._child.pid
        _running.add(self)

    @property
    def status(self) -> int | None:
        """The exit status, minus the signal's number, or None while it runs."""
        return self._child.poll()

    def output(self) -> str:
        """What this run has printed."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def cpu_seconds(self) -> float:
        return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1e9

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def wait(self, timeout: float = 60) -> int:
        """Waits for an exit that the test expects, and returns its status."""
        try:
            status = self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            state = run("ps", "-L", "-o", "pid,stat,pcpu,wchan:20,comm", "--sid", self.pid, check=False).stdout
            self.kill()
            raise AssertionError(f"{self.name} did not exit within {timeout:g} s:\n{state}") from None
        _running.discard(self)
        output = self.output()
        assert status not in _CRASHES and not _REPORT.search(output), f"{self.name} crashed:\n{output[-4000:]}"
        return status

    def kill(self) -> None:
        self._child.kill()
        self.wait()

    def stop(self) -> None:
        """Asks for a clean exit. Does nothing after `wait` or `kill`; an exit that nobody expected fails."""
        if self not in _running:
            return
        # In this order: a SIGCONT that came during the leak check would cancel the stop that the check waits for.
        self.signal(signal.SIGCONT)
        self.signal(signal.SIGTERM)
        status = self.wait()
        assert status == 0, f"{self.name} ended with {status}:\n{self.output()[-4000:]}"
