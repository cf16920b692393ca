"""What `./dev cluster` has built for the lab: see tools/cluster.sh."""

import os
from pathlib import Path

from harness.paths import SOURCE

_FOLDER = Path(os.environ.get("FERRULE_LAB", SOURCE / "build/lab"))

HERE = Path(__file__).parent
DEBIAN = _FOLDER / "debian/root"
PROGRAMS = _FOLDER / "programs"
IMAGE_STORE = _FOLDER / "images"
RUNTIME_DEBS = _FOLDER / "runtime"
AGENT_DEB = _FOLDER / "package/ferrule-agent.deb"
COMMAND_DEB = _FOLDER / "package/ferrulectl.deb"
CONTROLLER_IMAGE = _FOLDER / "controller/image.tar"

# The folder of each version's programs, the oldest first. Servers start with the newest.
KUBERNETES = {folder.name: folder for folder in sorted(_FOLDER.glob("kubernetes/v*"))}
assert KUBERNETES, f"{_FOLDER} is not ready: use ./dev cluster"
EARLIER_VERSION, *_, KUBERNETES_VERSION = KUBERNETES

# No registry has this name. Every image is in the servers' store from the start.
REGISTRY = "registry.lab.test"
TOOLS_IMAGE = f"{REGISTRY}/tools:1"
KUBE_VIP_IMAGE = "ghcr.io/kube-vip/kube-vip:v1.0.0"  # the templates' default, and the version in tests/upstream/go.mod
