"""Today's programs on what each release has stored, and beside peers that know more or less than they do."""

import json
import uuid

import pytest

from harness import machines
from harness.api import GROUP_VERSION, ApiError, condition, field
from harness.checks import checks_of
from harness.enrollment import new_key, user_of
from harness.paths import SOURCE
from harness.sysfs import Hardware
from harness.wait import wait_for

SAMPLES = sorted(folder.parent for folder in (SOURCE / "tests/compatibility").glob("*/objects"))
STATE = "/var/lib/ferrule"
UNKNOWN = "fromALaterRelease"
# Owners come before what they own.
KINDS = [
    *("Cluster", "FerruleCluster", "FerruleClusterTemplate", "FerruleMachineTemplate"),
    *("FerruleHost", "FerruleReport", "Machine", "FerruleMachine", "Node"),
]
# Where a later release's CRDs have a field more.
EXTENDED = {
    "FerruleHost": ["spec", "spec.assignment"],
    "FerruleReport": ["status", "status.assignment"],
    "FerruleMachine": ["spec"],
}


def load(file, words):
    text = file.read_text()
    for word, value in words.items():
        text = text.replace(f"@{word}@", json.dumps(value)[1:-1])
    return json.loads(text)


def with_unknown_fields(value):
    if isinstance(value, dict):
        return {UNKNOWN: "new", **{key: with_unknown_fields(inner) for key, inner in value.items()}}
    return [with_unknown_fields(inner) for inner in value] if isinstance(value, list) else value


def extend_crds(api, cleanup):
    for kind, paths in EXTENDED.items():
        crd = ("CustomResourceDefinition", f"{kind.lower()}s.{GROUP_VERSION.split('/')[0]}")
        for path in paths:
            pointer = "/properties/".join(["/spec/versions/0/schema/openAPIV3Schema", *path.split("."), UNKNOWN])
            api.patch(*crd, [{"op": "add", "path": pointer, "value": {"type": "string"}}])
            cleanup.callback(api.patch, *crd, [{"op": "remove", "path": pointer}])


def once_served(write):
    """A changed CRD takes a moment to be served."""

    def attempt():
        try:
            return write()
        except ApiError as error:
            if UNKNOWN not in error.message:
                raise
            return None

    return wait_for(attempt, what="the CRD's new field")


def restore(api, value):
    """The CRD must take the object whole: an unknown or invalid field is an error here."""
    kind, name = value["kind"], value["metadata"]["name"]
    for owner in value["metadata"].get("ownerReferences", []):
        owner["uid"] = api.get(owner["kind"], owner["name"])["metadata"]["uid"]
    once_served(lambda: api.create(value))
    if "status" in value:
        once_served(lambda: api.patch_status(kind, name, value["status"]))


def restore_state(host, folder, words, later):
    for file in filter(lambda file: file.is_file(), folder.rglob("*")):
        content = file.read_text()
        if file.suffix == ".json":
            content = json.dumps(with_unknown_fields(load(file, words)) if later else load(file, words))
        host.write(f"{STATE}/{file.relative_to(folder)}", content, 0o600)


@pytest.mark.parametrize("later", [False, True], ids=["as it is", "with unknown fields"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda folder: folder.name)
def test_a_stored_host_carries_on_and_is_released(
    machine_crds, control_plane, api, new_host, new_controller, scratch, cleanup, sample, later
):
    key = new_key()
    pair = control_plane.authority.client(user_of(key), ["ferrule:hosts"], key=key)
    words = {"NAMESPACE": api.namespace, "USER": user_of(key), "KEY": pair.key, "CERTIFICATE": pair.certificate}
    words |= {"SERVER": control_plane.server, "AUTHORITY": control_plane.authority.pair.certificate}
    objects = {kind: load(sample / f"objects/{kind}.json", words) for kind in KINDS}
    if later:
        extend_crds(api, cleanup)
        for kind, paths in EXTENDED.items():
            for path in paths:
                field(objects[kind], path)[UNKNOWN] = "new"
    for value in objects.values():
        restore(api, value)
    machines.new_secret(api, "prod-kubeconfig", json.dumps(control_plane.admin_config()))

    stored, said = objects["FerruleHost"], objects["FerruleReport"]["status"]
    name, machine = stored["metadata"]["name"], objects["FerruleMachine"]["metadata"]["name"]
    hardware = Hardware(scratch / "hardware")
    hardware.make_healthy_server(uuid.UUID(said["inventory"]["system"]["uuid"]))
    host = new_host(name, hardware=hardware)
    restore_state(host, sample / "state", words, later)
    host.write("/etc/motd", "after")
    host.write("/etc/site/added", "")
    host.install("/etc/ferrule/hooks/inspect.d/10-site", "exec sleep 600")
    controller = new_controller()
    host.start_agent()

    report = api.wait_field("FerruleReport", name, "status.bootID", host.boot_id)["status"]
    assert report["assignment"] == {key: value for key, value in said["assignment"].items() if key != UNKNOWN}
    assert checks_of(report)["hardware-drift"]["result"] == "Pass"
    assert checks_of(report)["fans"] == checks_of(said)["fans"]
    assert all(report["inventory"][part] == said["inventory"][part] for part in ("bmc", "firmware"))
    assert not field(host.status(), "identity.warning")

    now = api.wait("FerruleHost", name, lambda seen: condition(seen, "NodeLinked")["reason"] == "KubeletBehind")
    assert now["spec"] == stored["spec"]
    kept = ("phase", "nodeRef", "providerID", "lastUpdated", "lastFailure")
    assert [now["status"][key] for key in kept] == [stored["status"][key] for key in kept]
    held = api.wait("FerruleMachine", machine, lambda seen: condition(seen, "NodeLinked")["reason"] == "KubeletBehind")
    assert (held["spec"], condition(held, "Ready")["status"]) == (objects["FerruleMachine"]["spec"], "True")

    api.delete("FerruleMachine", machine)
    api.wait_field("FerruleHost", name, "status.phase", "Available")
    assert (host.read("/etc/motd"), host.exists("/etc/site"), api.find("Node", name)) == ("before\n", False, None)

    released = {"id": stored["status"]["lastFailure"]["assignmentID"], "machine": "m", "cluster": "prod"}
    api.patch("FerruleHost", name, {"spec": {"assignment": {**released, "providerID": "ferrule://old"}}})
    api.wait_field("FerruleReport", name, "status.assignment.reason", "AlreadyReleased")
    assert "expected" not in controller.process.output()


def test_a_host_gets_no_assignment_that_it_lacks_the_capability_for(
    machine_crds, control_plane, api, controller, approved_host
):
    host = approved_host(start=False)
    host.configure(provisioning=False)
    host.start_agent("--name", host.name)
    api.wait_field("FerruleHost", host.name, "status.phase", "Available")
    machines.new_cluster(api, control_plane)
    api.patch_status("Cluster", "prod", {"initialization": {"infrastructureProvisioned": True}})
    owner = machines.new_machine(api, "m1", "data")
    api.new("FerruleMachine", "m1", {"ownerReferences": machines.owned_by(owner)})

    assert (
        "lacks the capability" in api.wait_condition("FerruleMachine", "m1", "Ready", "False", "NoHostFits")["message"]
    )
    assert not field(api.get("FerruleHost", host.name), "spec.assignment")
    host.configure(provisioning=True)
    host.restart_agent()
    api.wait_field("FerruleHost", host.name, "spec.assignment.machine", "m1")
