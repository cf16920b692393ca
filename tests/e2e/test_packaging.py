"""The version, from configure.ac to the programs and manifests. tests/package and tests/interop put them to use."""

import yaml

from harness.paths import AGENT, CONTROLLER, FERRULECTL, VERSION
from harness.process import run
from harness.release import write_manifests


def test_the_programs_print_it():
    for program in (AGENT, CONTROLLER, FERRULECTL):
        assert run(program, "--version").stdout == f"{program.name} {VERSION}\n"


def test_the_manifests_have_it(tmp_path):
    write_manifests(tmp_path)
    major, minor = map(int, VERSION.split(".")[:2])
    metadata = yaml.safe_load((tmp_path / f"infrastructure-ferrule/v{VERSION}/metadata.yaml").read_text())
    for series in ((0, 1), (major, minor)):
        assert {"major": series[0], "minor": series[1], "contract": "v1beta2"} in metadata["releaseSeries"]
    assert f"image: ferrule-controller:{VERSION}\n" in (tmp_path / "ferrule.yaml").read_text()
