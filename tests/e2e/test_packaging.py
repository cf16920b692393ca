"""What packaging/ repeats of other files. tests/package and tests/interop put it to use."""

import re

import pytest
import yaml

from harness.paths import AGENT, CONTROLLER, FERRULECTL, MANIFESTS, SOURCE, VERSION
from harness.process import run

CLUSTERCTL = MANIFESTS / "clusterctl"


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("packaging/debian/changelog", r"^ferrule \((.*)-"),
        ("packaging/rpm/ferrule.spec", r"^Version: +(.*)"),
        ("packaging/rpm/ferrule.spec", r"^%changelog\n.* - (.*)-"),
        ("packaging/kubernetes/default/deployment.yaml", r"image: ferrule-controller:(.*)"),
        ("docs/cluster-api.md", r"^ *version=(\d.*)"),
    ],
)
def test_the_version_is_that_of_configure_ac(path, pattern):
    assert re.search(pattern, (SOURCE / path).read_text(), re.M)[1] == VERSION


def test_the_programs_print_it():
    for program in (AGENT, CONTROLLER, FERRULECTL):
        assert run(program, "--version").stdout == f"{program.name} {VERSION}\n"


def test_clusterctl_knows_its_series():
    major, minor = map(int, VERSION.split(".")[:2])
    series = yaml.safe_load((CLUSTERCTL / "metadata.yaml").read_text())["releaseSeries"]
    assert {"major": major, "minor": minor, "contract": "v1beta2"} in series


def test_the_components_are_current():
    fresh = list(yaml.load_all(run("kubectl", "kustomize", CLUSTERCTL).stdout, yaml.CSafeLoader))
    shipped = list(yaml.load_all((CLUSTERCTL / "infrastructure-components.yaml").read_text(), yaml.CSafeLoader))
    is_current = fresh == shipped
    assert is_current, "run ./dev generate"
