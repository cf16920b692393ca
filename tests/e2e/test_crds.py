"""What the CRDs promise of every field, present and future. tests/unit/test_crds.c holds them to the field tables."""

import pytest

from harness.api import ApiError
from harness.crds import schema_at

HOST = "FerruleHost"
ASSIGNMENT = schema_at(HOST, "spec.assignment")


@pytest.mark.parametrize(("kind", "own_fields"), [("FerruleCluster", []), ("FerruleMachine", ["providerID"])])
def test_a_template_takes_what_its_kind_does(kind, own_fields):
    def rules_at_creation(spec):
        return [rule for rule in spec.pop("x-kubernetes-validations", []) if "oldSelf" not in rule["rule"]]

    spec, copy = schema_at(kind, "spec"), schema_at(f"{kind}Template", "spec.template.spec")
    for name in own_fields:
        del spec["properties"][name]
    assert rules_at_creation(copy) == rules_at_creation(spec)
    assert {**copy, "description": ""} == {**spec, "description": ""}


def two_values(schema):
    """Of a field that holds no others."""
    if "additionalProperties" in schema:
        return [{"a": "a"}, {"a": "b"}]
    if schema.get("format") == "date-time":
        return ["2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"]
    return schema.get("enum") or {"string": ["a", "b"], "integer": [1, 2], "boolean": [True, False]}[schema["type"]]


def sample(schema):
    """A value with every field set."""
    if "properties" in schema:
        return {name: sample(field) for name, field in schema["properties"].items()}
    return [sample(schema["items"])] if schema["type"] == "array" else two_values(schema)[0]


def edits(schema, path=""):
    """(what is done, before, after), for each way in which one field of the sample, however deep, can differ."""
    whole = sample(schema)
    if "properties" in schema:
        for name, field in schema["properties"].items():
            if name not in schema.get("required", []):
                without = {key: value for key, value in whole.items() if key != name}
                yield f"add {path}.{name}", without, whole
                yield f"remove {path}.{name}", whole, without
            for what, before, after in edits(field, f"{path}.{name}"):
                yield what, {**whole, name: before}, {**whole, name: after}
    elif schema["type"] == "array":
        yield f"add {path}[]", [], whole
        yield f"remove {path}[]", whole, []
        for what, before, after in edits(schema["items"], f"{path}[]"):
            yield what, [before], [after]
    else:
        yield f"change {path}", whole, two_values(schema)[1]


def test_no_field_of_an_assignment_can_change_but_for_its_two_orders(api):
    def is_allowed(name, before, after):
        # Both are valid in a new host, so it is the change that is refused.
        api.create({"kind": HOST, "metadata": {"name": name}, "spec": {"assignment": after}}, dryRun="All")
        api.new(HOST, name, spec={"assignment": before})
        try:
            api.patch(HOST, name, [{"op": "replace", "path": "/spec/assignment", "value": after}])
        except ApiError as error:
            assert error.code == 422, error
            return False
        return True

    allowed = [what for number, (what, *pair) in enumerate(edits(ASSIGNMENT)) if is_allowed(f"n{number}", *pair)]
    assert sorted(allowed) == ["add .release", "remove .bootstrap"]


def test_only_suspend_can_change_in_an_operation(api):
    spec = {"hostNames": ["a"], "hook": {"name": "a"}}
    others = {
        "hostSelector": {"hostNames": None, "hostSelector": {}},
        "wipe": {"hook": None, "wipe": {"disks": ["a"]}},
        "upgrade": {"hook": None, "upgrade": {"version": "v1.35.0"}},
        "redirect": {"hook": None, "redirect": {"secretName": "a"}},
    }
    others |= {kind: {"hook": None, kind: {}} for kind in ("reboot", "reset", "logs")}
    others |= {"hostNames": {"hostNames": ["b"]}, "hook": {"hook": {"name": "b"}}}
    api.new("FerruleOperation", "op", spec=spec)
    allowed = []
    for name, schema in schema_at("FerruleOperation", "spec")["properties"].items():
        change = others.get(name) or {name: two_values(schema)[1]}
        try:
            api.patch("FerruleOperation", "op", {"spec": change}, dryRun="All")
            allowed.append(name)
        except ApiError as error:
            assert "only suspend can change" in str(error)
    assert allowed == ["suspend"]
