"""Waiting for a condition, with a failure message that shows what was seen instead."""

from __future__ import annotations

import json
import time
from typing import Callable, TypeVar

from harness.process import Process, raise_if_crashed

T = TypeVar("T")

# Only a failing test waits this long, so it can be generous to a busy machine.
TIMEOUT = 60.0


def _show(value: object) -> str:
    return json.dumps(value, indent=1, default=repr)[:8000]


def wait_for(
    probe: Callable[[], T], accept: Callable[[T], object] = bool, *, what: str = "", timeout: float = TIMEOUT
) -> T:
    """Returns the first result of `probe` that `accept` finds true.

    A missing key, object, file or listener means "not yet", so both may index freely.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    longest_pause = 0.25 if timeout <= 2 * TIMEOUT else 1  # asking must not slow down what takes long already
    pause = 0.02
    while True:
        seen: object = None
        problem = ""
        try:
            seen = value = probe()
            if accept(value):
                return value
        except (LookupError, OSError) as error:
            problem = f" ({error!r})"
        raise_if_crashed()
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what or 'a condition'}{problem}; last saw {_show(seen)}")
        time.sleep(pause)
        pause = min(pause * 1.3, longest_pause)


def wait_output(process: Process, text: str) -> None:
    __tracebackhide__ = True
    wait_for(process.output, lambda output: text in output, what=f"{process.name} to print {text!r}")


def holds(probe: Callable[[], T], accept: Callable[[T], object] = bool, *, seconds: float, what: str = "") -> None:
    """Fails as soon as `accept` stops being true. For showing that something does not happen."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while True:
        value = probe()
        if not accept(value):
            raise AssertionError(f"{what or 'a condition'} stopped holding; saw {_show(value)}")
        if time.monotonic() > deadline:
            return
        time.sleep(0.1)
