"""manifests.py FOLDER: writes the files that clusterctl and `kubectl apply -f` take, for this version."""

import os
import shutil
import sys
from pathlib import Path

import yaml

from harness.paths import MANIFESTS, VERSION
from harness.process import run

IMAGE = os.environ.get("FERRULE_IMAGE", f"ferrule-controller:{VERSION}")
FOR_KUBECTL = {
    "ferrule.yaml": "default",
    "ferrule-standalone.yaml": "standalone",
    "ferrule-standalone-controller.yaml": "standalone/controller",
    "ferrule-in-place.yaml": "in-place",
}


def render(kustomization: str, image: str) -> str:
    text = run("kubectl", "kustomize", MANIFESTS / kustomization).stdout
    return text.replace("image: ferrule-controller\n", f"image: {image}\n")


def write_provider(folder: Path) -> None:
    """Laid out as a local repository, whose path tells clusterctl the provider and the version."""
    release = folder / f"infrastructure-ferrule/v{VERSION}"
    shutil.copytree(MANIFESTS / "clusterctl", release, ignore=shutil.ignore_patterns("kustomization.yaml"))
    # Without a registry in its name, the image cannot be pulled, so clusterctl is to ask for one.
    image = f"${{FERRULE_IMAGE:={IMAGE}}}" if "/" in IMAGE else "${FERRULE_IMAGE}"
    (release / "infrastructure-components.yaml").write_text(render("clusterctl", image))

    major, minor = map(int, VERSION.split(".")[:2])
    metadata = yaml.safe_load((release / "metadata.yaml").read_text())
    series = metadata["releaseSeries"]
    if not any((each["major"], each["minor"]) == (major, minor) for each in series):
        series.append({**series[-1], "major": major, "minor": minor})
    (release / "metadata.yaml").write_text(yaml.safe_dump(metadata, sort_keys=False))


def main() -> None:
    folder = Path(sys.argv[1])
    write_provider(folder)
    for name, kustomization in FOR_KUBECTL.items():
        (folder / name).write_text(render(kustomization, IMAGE))


if __name__ == "__main__":
    main()
