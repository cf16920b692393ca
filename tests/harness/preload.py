"""Libraries of this folder that a test preloads into the agent."""

from __future__ import annotations

import os
from pathlib import Path

from harness.process import run


def preload(name: str, folder: Path) -> dict[str, str]:
    """Builds NAME.c in a folder that the host can see, and returns the agent's environment."""
    library = folder / f"{name}.so"
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, Path(__file__).with_name(f"{name}.c"))
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": f"{os.environ['ASAN_OPTIONS']}:verify_asan_link_order=0"}
