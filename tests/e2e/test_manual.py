"""The manual has every setting, flag and field; its examples are valid; and its links lead somewhere."""

import re
import sys

import pytest

from harness.manual import PAGES, example_objects, needs_upstream, refusal, yaml_examples
from harness.paths import AGENT, BUILD, CONTROLLER, FERRULECTL, SOURCE
from harness.process import run

DOCS = SOURCE / "docs"


def c_sources(*folders):
    return "\n".join(path.read_text() for folder in folders for path in (SOURCE / folder).rglob("*.[ch]"))


def without_code_blocks(text):
    return re.sub(r"^ *```.*?^ *```$", "", text, flags=re.M | re.S)


def quoted_words(text):
    """Every word that the text sets as `code`."""
    return {
        word for span in re.findall(r"`([^`]+)`", without_code_blocks(text)) for word in re.findall(r"[\w-]+", span)
    }


def test_every_setting_is_in_the_configuration_reference():
    field = r'\bFIELD\w*\((?:AgentConfig|\w+Settings|FirmwareRule|type), [\w.]+, "(\w+)"'
    settings = set(re.findall(field, c_sources("agent", "lib/api")))
    assert {"nodeName", "minVersion", "reportOutput", "inspectTimeoutSeconds"} <= settings
    assert sorted(settings - quoted_words((DOCS / "reference/configuration.md").read_text())) == []


@pytest.mark.parametrize(
    ("page", "tool"), [("objects", "field_tables"), ("inventory", "field_tables"), ("cli", "command_reference")]
)
def test_the_generated_reference_is_current(page, tool):
    text = (DOCS / f"reference/{page}.md").read_text()
    assert text == run(sys.executable, SOURCE / f"tools/{tool}.py", input=text).stdout, "run ./dev generate"


def test_the_command_line_reference_has_every_flag():
    commands = re.findall(r"^  ([a-z-]+(?: [a-z]+)?)  ", run(FERRULECTL, "--help").stdout, re.M)
    assert {"inspect", "token create"} <= set(commands)
    words = quoted_words((DOCS / "reference/cli.md").read_text())
    for command in ([AGENT], [CONTROLLER], *([FERRULECTL, *each.split()] for each in commands)):
        assert set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(*command, "--help").stdout, re.M)) <= words


def test_the_manual_stays_short():
    generated = r"^<!-- (?:fields|reasons.def): .*\n(?:\|.*\n)*|^<!-- help: (?s:.*?)<!-- end -->"
    texts = [re.sub(generated, "", page.read_text(), flags=re.M) for page in DOCS.rglob("*.md")]
    assert len(" ".join(texts).split()) <= 26000


def test_the_api_server_takes_every_example_object(machine_crds, api):
    """tests/interop tries those of Cluster API's other kinds."""
    examples = [(where, value) for where, value in example_objects() if not needs_upstream(value)]
    assert {"FerruleHost", "FerruleCluster", "FerruleMachine", "Machine"} <= {value["kind"] for _, value in examples}
    assert [(where, problem) for where, value in examples if (problem := refusal(api, value))] == []
    assert "unknown field" in refusal(api, {**examples[0][1], "spce": {}})


def test_every_example_configuration_loads(host):
    examples = [text for _, text in yaml_examples() if text.startswith("# /etc/ferrule/agent")]
    assert examples
    for text in examples:
        host.write("/etc/ferrule/agent.yaml", text)
        host.run(AGENT, "--check-config")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_code_blocks(page.read_text())):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize(
    ("page", "phrase"),
    [
        ("ferrulectl.1", "-A, --all-namespaces The hosts of every namespace."),
        ("ferrule-agent.8", "SYNOPSIS ferrule-agent [OPTION...] DESCRIPTION"),
        ("ferrule-controller.8", "Serve /metrics on HOST:PORT"),
        ("ferrule-agent.yaml.5", "nodeName"),
    ],
)
def test_the_man_pages_render(page, phrase):
    result = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "docs/man" / page)
    assert result.stderr == ""
    assert phrase in " ".join(result.stdout.split())
    assert "`" not in result.stdout
