"""The manifests of a release, made from the source tree as `./dev release` makes them."""

import sys
from pathlib import Path

from harness.api import Object
from harness.paths import SOURCE, VERSION
from harness.process import run


def write_manifests(folder: Path) -> Object:
    """Returns the provider's entry for clusterctl.yaml."""
    run(sys.executable, SOURCE / "tools/manifests.py", folder)
    url = folder / f"infrastructure-ferrule/v{VERSION}/infrastructure-components.yaml"
    return {"name": "ferrule", "type": "InfrastructureProvider", "url": str(url)}
