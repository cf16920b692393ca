"""The manual's pages, and the YAML examples in them."""

from __future__ import annotations

import re
from collections.abc import Iterator

import yaml

from harness.api import Api, ApiError, Object
from harness.paths import SOURCE

PAGES = sorted([*SOURCE.glob("*.md"), *(SOURCE / "docs").rglob("*.md")])

_BLOCK = r"^ *```ya?ml\n(?P<text>.*?)^ *```$"
_HERE_DOCUMENT = r"kubectl [^\n]*<< ?'?(?P<end>\w+)'?\n(?P<text>.*?)^ *(?P=end)$"
_FILE_KINDS = ("Config", "Kustomization")


def yaml_examples() -> Iterator[tuple[str, str]]:
    """(PAGE:LINE, text) of each YAML block, and of each here-document that goes to kubectl."""
    for page in PAGES:
        whole = page.read_text()
        for pattern in (_BLOCK, _HERE_DOCUMENT):
            for match in re.finditer(pattern, whole, re.M | re.S):
                line = whole.count("\n", 0, match.start()) + 1
                yield f"{page.relative_to(SOURCE)}:{line}", match["text"]


def example_objects() -> Iterator[tuple[str, Object]]:
    for where, text in yaml_examples():
        for value in yaml.safe_load_all(text):
            if isinstance(value, dict) and "kind" in value and value["kind"] not in _FILE_KINDS:
                yield where, value


def needs_upstream(value: Object) -> bool:
    """Whether only Cluster API's own CRDs have its kind."""
    is_ours = value["kind"] in ("Machine", "Cluster") or value["kind"].startswith("Ferrule")
    return not is_ours and "cluster.x-k8s.io/" in value["apiVersion"]


def refusal(api: Api, value: Object) -> str | None:
    """What the API server has against creating the object, in a dry run with strict validation."""
    try:
        metadata = {**value["metadata"], "namespace": api.namespace}
        api.create({**value, "apiVersion": value["apiVersion"], "metadata": metadata}, dryRun="All")
    except ApiError as error:
        return None if "already exists" in error.message else error.message
    return None
