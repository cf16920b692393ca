"""Copies a Markdown page from standard input, with what lies between its "help" comments made anew from --help."""

from __future__ import annotations

import re
import sys

from harness.paths import BUILD
from harness.process import run

PART = re.compile(r"^(?P<start><!-- help: (?P<program>[\w-]+) (?P<what>\w+) -->\n).*?(?=^<!-- end -->$)", re.M | re.S)
OPTION = re.compile(r"^ +((?:-\w, )?--[\w-]+(?: [A-Z][A-Z_=,]+| N)?) +(.*)$", re.M)


def help_of(program: str, *words: str) -> str:
    return run(BUILD / program, *words, "--help").stdout


def options(text: str, left_out: dict[str, str]) -> str:
    rows = [
        f"| `{names.replace(', ', '`, `')}` | {meaning[0].upper()}{meaning[1:]}. |\n"
        for names, meaning in OPTION.findall(text)
        if names not in left_out
    ]
    return "| Option | Meaning |\n|---|---|\n" + "".join(rows) + "\n" if rows else ""


def commands(program: str) -> str:
    overview = help_of(program)
    common = dict(OPTION.findall(overview))
    sections = []
    for command in re.findall(r"^  ([a-z-]+(?: [a-z]+)?)  ", overview, re.M):
        text = help_of(program, *command.split())
        usage, description = text.partition("Options:\n")[0].split("\n\n", 1)
        heading = usage.removeprefix(f"Usage: {program} ").replace(" [OPTION...]", "")
        sections.append(f"#### {heading}\n\n{description}{options(text, common)}")
    return "".join(sections)


def fill(match: re.Match[str]) -> str:
    program = match["program"]
    return f"{match['start']}\n{commands(program) if match['what'] == 'commands' else options(help_of(program), {})}"


if __name__ == "__main__":
    sys.stdout.write(PART.sub(fill, sys.stdin.read()))
