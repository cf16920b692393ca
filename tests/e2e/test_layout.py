"""The rules of the source's layout, which no compiler checks."""

import re
from collections import Counter, defaultdict
from graphlib import TopologicalSorter
from pathlib import PurePath

import pytest

from harness.paths import SOURCE

SOURCES = {
    path.relative_to(SOURCE): path.read_text()
    for folder in ("agent", "cli", "controller", "lib")
    for path in (SOURCE / folder).rglob("*.[ch]")
}
INCLUDES = [
    (path, PurePath(name)) for path, text in SOURCES.items() for name in re.findall(r'#include "(.*/.*)"', text)
]


@pytest.mark.parametrize("unit", [lambda path: path.with_suffix(""), lambda path: path.parent], ids=["file", "folder"])
def test_includes_form_no_circle(unit):
    needs = defaultdict(set)
    for path, included in INCLUDES:
        if unit(path) != unit(included):
            needs[unit(path)].add(unit(included))
    assert len(list(TopologicalSorter(needs).static_order())) > 10


def test_programs_share_only_lib_and_ferrulectl_a_part_of_the_agent():
    crossings = {
        (path.parts[0], included.parts[0]) for path, included in INCLUDES if path.parts[0] != included.parts[0]
    }
    assert crossings == {("agent", "lib"), ("cli", "agent"), ("cli", "lib"), ("controller", "lib")}


def test_no_two_types_have_one_name():
    definition = r"^(?:typedef )?(?:struct|enum) (\w+) \{"
    names = Counter(name for text in SOURCES.values() for name in re.findall(definition, text, re.M))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
