"""What the two demos share: how they print, and how they end."""

from __future__ import annotations

import contextlib
import signal
import textwrap
import time


class Narrator:
    def __init__(self) -> None:
        self._started = time.monotonic()

    def step(self, text: str) -> None:
        print(f"\n[{time.monotonic() - self._started:4.1f} s] {text}", flush=True)

    def show(self, command: str, output: str) -> None:
        print(textwrap.indent(f"$ {command}\n{output.rstrip()}", "    "), flush=True)

    def wait_for_ctrl_c(self, command: str) -> None:
        self.step("Everything stays up until you press Ctrl-C. In another terminal:")
        print(f"    {command}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            signal.pause()


def interrupt_on_signals() -> None:
    """So that `finally` runs however the demo is asked to end."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
