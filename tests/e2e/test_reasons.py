"""lib/api/reasons.def is the one table of reasons: the manual follows it, and it has no row to spare."""

import re

from harness.paths import AGENT, BUILD, CONTROLLER, FERRULECTL, SOURCE
from harness.process import run

TABLE = (SOURCE / "lib/api/reasons.def").read_text()
PAGE = (SOURCE / "docs/troubleshooting.md").read_text()


def test_the_troubleshooting_page_is_up_to_date():
    assert run(BUILD / "docs/fill-troubleshooting", input=PAGE).stdout == PAGE, "run ./dev generate"
    assert set(re.findall(r"<!-- reasons.def: (\w+) -->", PAGE)) == set(re.findall(r"^ROW\((\w+)", TABLE, re.M))


def test_every_reason_has_a_user():
    paths = [path for folder in ("agent", "cli", "controller", "lib") for path in (SOURCE / folder).rglob("*.c")]
    used = {name for path in paths for name in re.findall(r"\bREASON_(\w+)", path.read_text())}
    declared = set(re.findall(r"\bNAME\((\w+)\)", TABLE))
    assert declared and sorted(declared - used) == []


def test_only_ferrulectl_contains_the_prose():
    meaning = b"Two servers hold the host's key."
    assert [meaning in program.read_bytes() for program in (FERRULECTL, AGENT, CONTROLLER)] == [True, False, False]
