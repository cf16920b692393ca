"""Copies a Markdown page from standard input, with its field tables made anew from the CRDs.

A table follows a line such as `<!-- fields: FerruleHost spec -->`, and ends at the next empty line. It leaves out what
is inside a field that has a table of its own.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from harness import crds
from harness.api import Object

TABLE = re.compile(r"^(?P<marker><!-- fields: (?P<kind>\w+) (?P<path>[\w.]+) -->\n)(?:\|.*\n)*", re.M)

# Kubernetes' conventions, another page and the template's kind describe what is in these.
DESCRIBED_ELSEWHERE = {"status.conditions", "status.inventory", "spec.template.spec"}


def type_of(schema: Object) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if schema.get("x-kubernetes-int-or-string"):
        return "quantity"
    if schema.get("format") == "date-time":
        return "time"
    if "additionalProperties" in schema:
        return "map"
    if schema["type"] == "array":
        items = type_of(schema["items"])
        limit = f"up to {schema['maxItems']} " if "maxItems" in schema else ""
        return f"{limit}of {items}" if "enum" in schema["items"] else f"{limit}{items}s"
    return str(schema["type"])


def markdown(text: str) -> str:
    """Descriptions are plain text for `kubectl explain`, but for their `code`."""
    return re.sub(r"(`[^`|]*`)|[*|<]", lambda match: match[1] or f"\\{match[0]}", text)


def rows(schema: Object, path: str, closed: set[str], prefix: str = "") -> Iterator[str]:
    for name, field in crds.properties(schema).items():
        yield f"| `{prefix}{name}` | {type_of(field)} | {markdown(field['description'])} |\n"
        if f"{path}.{name}" not in closed:
            yield from rows(field, f"{path}.{name}", closed, f"{prefix}{name}{'[]' if 'items' in field else ''}.")


def fill(page: str) -> str:
    tables = {(match["kind"], match["path"]) for match in TABLE.finditer(page)}
    for kind, schema in crds.schemas().items():
        for part in crds.properties(schema).keys() & {"spec", "status"}:
            if page.startswith("# Objects") and (kind, part) not in tables:
                sys.exit(f"the page lacks the line <!-- fields: {kind} {part} -->")

    def table(match: re.Match[str]) -> str:
        kind, path = match["kind"], match["path"]
        closed = DESCRIBED_ELSEWHERE | {other for of, other in tables if of == kind}
        head = f"| `{path}` | Type | Meaning |\n|---|---|---|\n"
        return match["marker"] + head + "".join(rows(crds.schema_at(kind, path), path, closed))

    return TABLE.sub(table, page)


if __name__ == "__main__":
    sys.stdout.write(fill(sys.stdin.read()))
