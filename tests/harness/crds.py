"""The schemas of Ferrule's kinds, as packaging/kubernetes/crds has them."""

from __future__ import annotations

import yaml

from harness.api import Object
from harness.paths import MANIFESTS


def schemas() -> dict[str, Object]:
    """By the name of the kind."""
    documents = [yaml.safe_load(path.read_text()) for path in sorted((MANIFESTS / "crds").glob("ferrule*.yaml"))]
    specs = [crd["spec"] for document in documents for crd in document.get("items", [document])]
    return {spec["names"]["kind"]: spec["versions"][0]["schema"]["openAPIV3Schema"] for spec in specs}


def properties(schema: Object) -> dict[str, Object]:
    """The fields of an object, or of each item of a list."""
    found: dict[str, Object] = schema.get("items", schema).get("properties", {})
    return found


def schema_at(kind: str, path: str) -> Object:
    """schema_at("FerruleHost", "spec.assignment")"""
    schema = schemas()[kind]
    for name in path.split("."):
        schema = properties(schema)[name]
    return schema
