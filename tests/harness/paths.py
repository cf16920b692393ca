"""Where the source tree and the programs under test are, and their version."""

import os
import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FERRULE_BUILD", SOURCE / "build/debug")).resolve()
MANIFESTS = SOURCE / "packaging/kubernetes"
VERSION = re.findall(r"AC_INIT\(\[ferrule\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[0]

AGENT = BUILD / "ferrule-agent"
CONTROLLER = BUILD / "ferrule-controller"
FERRULECTL = BUILD / "ferrulectl"
