"""Input past a stated limit is refused by name, within a cap on memory and on CPU time."""

import base64
import gzip
import json
import os

import pytest

from harness.checks import checks_of
from harness.paths import AGENT, FERRULECTL
from harness.process import run

MIB = 1 << 20
CLOUD = "#cloud-config\n"
GZIP_BOMB = gzip.compress(bytes(16 * MIB)) * 128  # 2 GiB in 2 MiB

# The cap has room for the sanitizers' own memory, and the quarantine would count what has been freed.
CAP = "hard_rss_limit_mb=160:quarantine_size_mb=1"
WITHIN_CPU_TIME = ["prlimit", "--cpu=5"]


def alias_bomb():
    levels = (f"a{level}: &a{level} [{f'*a{level - 1},' * 9}]\n" for level in range(1, 20))
    return "a0: &a0 x\n" + "".join(levels)


YAML = {
    "size": (lambda: "#" * 5 * MIB, "larger than the limit of 4194304 bytes"),
    "brackets": (lambda: "a: " + "[" * 3 * MIB, "nested deeper than the limit of 32"),
    "blocks": (lambda: "- " * MIB, "nested deeper than the limit of 32"),
    "values": (lambda: f"a: [{'x,' * MIB}]", "more than the limit of 100000 values"),
    "aliases": (alias_bomb, "more than the limit of 100000 values"),
    "long aliases": (lambda: f"a: &a {'x' * MIB}\nb: [{'*a,' * 9999}]", "expands to more than the limit of 4194304"),
    "directives": (lambda: "".join(f"%TAG !{n}! x\n" for n in range(200000)) + "---\n", "%TAG directives are not"),
    "long tags": (lambda: f"%TAG !a! {'x' * 2 * MIB}\n---\na: [{'!a!b c,' * 90000}]", "%TAG directives are not"),
}

BOOTSTRAP = {
    "gzip": (lambda: GZIP_BOMB, "unpacks to more than 4194304 bytes"),
    "gzipped file": (
        lambda: CLOUD
        + f"write_files: [{{path: /a, encoding: gz+b64, content: {base64.b64encode(GZIP_BOMB).decode()}}}]",
        "the files hold more than the limit of 33554432 bytes",
    ),
    "variables": (lambda: "## template: jinja\n#!/bin/sh\n" + "{{instance_id}}" * 250000, "limit of 4194304 bytes"),
    "entries": (lambda: CLOUD + f"runcmd: [{'a,' * 1001}]", "more than the limit of 1000 entries"),
    "users in a string": (lambda: CLOUD + "users: " + "a," * 2000000, "more than the limit of 100000 values"),
    "groups in strings": (
        lambda: CLOUD + "users:\n" + f"- {{name: a, groups: '{'a,' * 1900}'}}\n" * 1000,
        "more than the limit of 100000 values",
    ),
    "path": (lambda: CLOUD + f"write_files: [{{path: {'/a' * 2000000}}}]", "longer than the limit of 4095 bytes"),
}


@pytest.fixture
def capped(sanitizer_reports):
    return {"ASAN_OPTIONS": f"{os.environ['ASAN_OPTIONS']}:{CAP}"}


@pytest.fixture
def refusal(capped, scratch):
    """refusal(content, program, flag) is what the program says of a file with that content."""

    def ask(content, *command):
        path = scratch / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        result = run(*WITHIN_CPU_TIME, *command, path, env=capped, check=False)
        assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result
        assert str(path) in result.stderr
        return result.stderr

    return ask


@pytest.mark.parametrize("case", YAML)
def test_yaml_of_each_kind(refusal, case):
    make, complaint = YAML[case]
    assert complaint in refusal(make(), AGENT, "--check-config", "--config")
    assert complaint in refusal(make(), AGENT, "--check-config", "--config", "/dev/null", "--kubeconfig")
    assert complaint in refusal(CLOUD + make(), FERRULECTL, "bootstrap", "--dry-run")


@pytest.mark.parametrize("case", BOOTSTRAP)
def test_bootstrap_data(refusal, case):
    make, complaint = BOOTSTRAP[case]
    assert complaint in refusal(make(), FERRULECTL, "bootstrap", "--dry-run")


def test_hook_output(host, capped):
    hooks = {
        "endless": ("yes", "more than the limit of 256 KiB"),
        "deep": ("yes [ | head -n 100000", "maximum parsing depth"),
        "checks": ("""echo '{"checks": ['; yes '{},' | head -n 60000; echo '{}]}'""", "the limit of 32 checks"),
    }
    for name, (script, _) in hooks.items():
        host.write(f"/etc/ferrule/hooks/inspect.d/{name}", f"#!/bin/sh\n{script}\n", 0o755)
    result = host.run(*WITHIN_CPU_TIME, FERRULECTL, "check", "--json", env=capped, check=False)
    checks = checks_of(json.loads(result.stdout))
    for name, (_, complaint) in hooks.items():
        assert complaint in checks[f"hook-{name}"]["message"]
