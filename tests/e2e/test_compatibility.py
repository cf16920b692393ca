"""Today's programs on what each release has stored, and beside peers that know more or less than they do."""

import json
import re
import uuid

import pytest

from harness import machines
from harness.api import GROUP, PREFIX, Api, ApiError, condition, encode, field
from harness.assignment import RECORDS
from harness.checks import checks_of
from harness.enrollment import CSR, file_request, new_key, request_pem, user_of
from harness.host import STATE
from harness.paths import AGENT, SOURCE
from harness.sysfs import Hardware
from harness.wait import wait_for

RELEASES = sorted(SOURCE.glob("tests/compatibility/[0-9]*"))
NAME = "rack1-n01"
HARDWARE = uuid.UUID("c9f2972e-70b9-41ea-a002-a077ad36af3d")
UNKNOWN = "fromALaterRelease"
FILE_A_REQUEST = {"group": "certificates.k8s.io", "resource": "certificatesigningrequests", "verb": "create"}
# Owners come before what they own.
OWNERS = ["Cluster", "FerruleHost", "Machine"]
# Where a later release's CRDs have a field more.
EXTENDED = {
    "FerruleHost": ["spec", "spec.assignment"],
    "FerruleReport": ["status", "status.assignment"],
    "FerruleMachine": ["spec"],
}


def with_unknown_fields(value):
    if isinstance(value, dict):
        return {UNKNOWN: "new", **{key: with_unknown_fields(inner) for key, inner in value.items()}}
    return [with_unknown_fields(inner) for inner in value] if isinstance(value, list) else value


def extend_crds(api, cleanup):
    for kind, paths in EXTENDED.items():
        crd = ("CustomResourceDefinition", f"{kind.lower()}s.{GROUP}")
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


class Samples:
    """One release's, with the words such as @KEY@ filled in for this test's control plane."""

    def __init__(self, release, plane, api, new_host, scratch):
        self._release, self._new_host, self._scratch = release, new_host, scratch
        key = new_key()
        pair = plane.authority.client(user_of(key), ["ferrule:hosts"], key=key)
        self.user = user_of(key)
        self._words = {
            "NAMESPACE": api.namespace,
            "SERVER": plane.server,
            "AUTHORITY": plane.authority.pair.certificate,
            "USER": self.user,
            "KEY": pair.key,
            "CERTIFICATE": pair.certificate,
            "REQUEST": encode(request_pem(key)),
            "OTHER_REQUEST": encode(request_pem(new_key())),
        }

    def load(self, pattern):
        (file,) = self._release.glob(pattern)
        return json.loads(re.sub(r"@([A-Z_]+)@", lambda word: json.dumps(self._words[word[1]])[1:-1], file.read_text()))

    def objects(self, sample):
        """By their files' names, in an order in which they can be restored."""
        names = sorted(file.stem for file in (self._release / sample / "objects").iterdir())
        names.sort(key=lambda name: OWNERS.index(name) if name in OWNERS else len(OWNERS))
        return {name: self.load(f"{sample}/objects/{name}.json") for name in names}

    def host(self, sample, later=False):
        """The server that the samples were taken on, with the sample's state and no agent yet."""
        hardware = Hardware(self._scratch / "hardware")
        hardware.make_healthy_server(HARDWARE)
        host = self._new_host(NAME, hardware=hardware)
        folder = self._release / sample / "state"
        for file in filter(lambda file: file.is_file(), folder.rglob("*")):
            content = file.read_text()
            if content.startswith("{"):
                value = self.load(str(file.relative_to(self._release)))
                content = json.dumps(with_unknown_fields(value) if later else value)
            host.write(f"{STATE}/{file.relative_to(folder)}", content, 0o600)
        return host


def date_the_journal_now(host):
    """A journal of 0.1.0 has no digests: what is younger than it counts as an administrator's."""
    host.run("find", RECORDS, "-name", "undo.json", "-exec", "touch", "{}", "+")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def samples(request, machine_crds, control_plane, api, new_host, scratch):
    machines.new_secret(api, "prod-kubeconfig", json.dumps(control_plane.admin_config()))
    return Samples(request.param, control_plane, api, new_host, scratch)


def test_the_samples_have_every_label_and_annotation_and_none_is_renamed():
    def names(pattern, files):
        return {name for file in files for name in re.findall(pattern, file.read_text())}

    sources = [file for folder in ("agent", "cli", "controller", "lib") for file in (SOURCE / folder).rglob("*.[ch]")]
    stored = list(SOURCE.glob("tests/compatibility/*/*/objects/*"))
    known = names(r'FERRULE_PREFIX "([a-z-]+)"', sources)
    assert "assignment" in known
    assert names(rf'"{PREFIX}([a-z-]+?)(?:-progress)?"', stored) == known


@pytest.mark.parametrize("later", [False, True], ids=["as it is", "with unknown fields"])
def test_a_provisioned_host_carries_on_and_is_released(samples, api, new_controller, cleanup, later):
    objects = samples.objects("provisioned")
    if later:
        extend_crds(api, cleanup)
        for kind, paths in EXTENDED.items():
            for path in paths:
                field(objects[kind], path)[UNKNOWN] = "new"
    for value in objects.values():
        restore(api, value)

    def companions():
        return [api.get(kind, f"ferrule-host-{NAME}")["metadata"]["uid"] for kind in ("Lease", "Role", "RoleBinding")]

    stored, said, restored = objects["FerruleHost"], objects["FerruleReport"]["status"], companions()
    machine = objects["FerruleMachine"]["metadata"]["name"]
    host = samples.host("provisioned", later)
    host.write("/etc/motd", "after")
    host.write("/etc/site/added", "")
    date_the_journal_now(host)
    host.install("/etc/ferrule/hooks/inspect.d/10-site", "exec sleep 600")
    controller = new_controller()
    host.start_agent()

    report = api.wait_field("FerruleReport", NAME, "status.bootID", host.boot_id)["status"]
    assert report["assignment"] == {key: value for key, value in said["assignment"].items() if key != UNKNOWN}
    assert checks_of(report)["hardware-drift"]["result"] == "Pass"
    assert checks_of(report)["fans"] == checks_of(said)["fans"]
    assert all(report["inventory"][part] == said["inventory"][part] for part in ("bmc", "firmware"))
    assert not field(host.status(), "identity.warning")

    now = api.wait("FerruleHost", NAME, lambda seen: condition(seen, "NodeLinked")["reason"] == "KubeletBehind")
    assert now["spec"] == stored["spec"]
    kept = ("phase", "nodeRef", "providerID", "lastUpdated", "lastFailure")
    assert [now["status"][key] for key in kept] == [stored["status"][key] for key in kept]
    assert companions() == restored
    held = api.wait("FerruleMachine", machine, lambda seen: condition(seen, "NodeLinked")["reason"] == "KubeletBehind")
    assert (held["spec"], condition(held, "Ready")["status"]) == (objects["FerruleMachine"]["spec"], "True")

    machines.delete_drained(api, machine)
    api.wait_field("FerruleHost", NAME, "status.phase", "Available")
    assert (host.read("/etc/motd"), host.exists("/etc/site"), api.find("Node", NAME)) == ("before\n", False, None)

    released = {"id": stored["status"]["lastFailure"]["assignmentID"], "machine": "m", "cluster": "prod"}
    api.patch("FerruleHost", NAME, {"spec": {"assignment": {**released, "providerID": "ferrule://old"}}})
    api.wait_field("FerruleReport", NAME, "status.assignment.reason", "AlreadyReleased")
    assert "expected" not in controller.process.output()


def test_an_enrollment_is_taken_up_where_it_stood(samples, control_plane, api, new_controller):
    objects = samples.objects("enrolling")
    account = objects["ServiceAccount"]
    for value in (account, objects["ClusterRoleBinding"]):
        restore(api, value)
    token = control_plane.config(
        {"token": control_plane.token(api.namespace, account["metadata"]["name"])}, api.namespace
    )
    review = {"kind": "SelfSubjectAccessReview", "spec": {"resourceAttributes": FILE_A_REQUEST}}
    wait_for(lambda: Api(token).create(review)["status"]["allowed"], what="the token's rights")
    for name in (CSR, f"{CSR}.returning"):
        Api(token).create(objects[name])
    host = samples.host("enrolling")
    host.set_kubeconfig(token)
    new_controller()
    host.start_agent()

    assert host.wait_status("connection.state", "Connected")["identity"]["user"] == samples.user
    assert len(api.list(CSR)) == 2
    made = api.get("FerruleHost", NAME)
    assert made["spec"] == {"user": samples.user, "maintenance": True}
    assert (
        made["metadata"]["labels"].items() >= {"rack": "r1", "example.com/row": "", PREFIX + "token": "rack1"}.items()
    )

    revoked = api.wait("FerruleHost", "rack1-n02", lambda seen: seen["status"]["enrollment"])
    claim = {"vendor": "Example", "product": "Server 1", "serial": "7XK2Q53"}
    assert revoked["status"]["enrollment"].items() >= claim.items()
    assert revoked["status"]["enrollment"]["macs"] == ["3c:fd:fe:00:00:01", "3c:fd:fe:00:00:02"]
    assert not field(revoked, "spec.user")


def test_a_job_that_the_earlier_agent_left_is_run(samples, api):
    (stored,) = samples.objects("bootstrapping").values()
    restore(api, stored)
    host = samples.host("bootstrapping")
    host.install("/opt/hooks/prepare.d/10-note", 'echo "$CHANNEL" "$(jq -r .inventory.os.hostname)" >>/var/ran')
    host.run(AGENT, "--runner", RECORDS)
    assert host.read("/var/ran") == f"stable {NAME}\n{NAME} eth0 960197124096 east\n"
    assert json.loads(host.read(f"{RECORDS}/{stored['spec']['assignment']['id']}.json"))["stage"] == "Succeeded"


def test_a_failed_bootstrap_stays_failed_and_is_undone(samples, api, controller, ferrulectl, new_token):
    (stored,) = samples.objects("failed").values()
    restore(api, stored)
    assert api.wait_field("FerruleHost", NAME, "status.phase", "Failed")["spec"] == stored["spec"]

    host = samples.host("failed")
    host.run("sh", "-c", "groupadd added && useradd --create-home ops && mkdir /etc/new && touch /etc/new/file")
    date_the_journal_now(host)
    host.install("/usr/local/bin/systemctl", 'echo "$2" >>/var/restarted')
    host.start_agent()
    record = samples.load("failed/state/assignments/*.json")
    api.wait_field(
        "FerruleReport", NAME, "status.assignment", {"id": record["id"], "state": "Failed", **record["outcome"]}
    )

    ferrulectl("release", NAME)
    api.wait_field("FerruleHost", NAME, "status.phase", "Maintenance")
    assert host.run("stat", "-c", "%a %u %g %s", "/etc/old").stdout == "640 1 2 4\n"
    assert not host.exists("/etc/new") and not host.exists("/home/ops")
    assert host.run("getent", "group", "added", "ops", check=False).stdout == "ops:x:1500:\n"
    assert "daemon:!old:" in host.read("/etc/shadow") and "\nops:" not in host.read("/etc/shadow")
    assert host.read("/var/restarted") == "chrony.service\n"

    # Its spec.expect has been used up.
    host.agent.stop()
    api.patch("FerruleHost", NAME, {"spec": {"user": None}})
    expect = stored["spec"]["expect"]
    request = file_request(Api(new_token()), NAME, serial=expect["serial"], macs=expect["mac"])
    api.wait(CSR, request, lambda seen: condition(seen, "FerruleWaiting")["reason"] == "AwaitingApproval")


def test_the_crds_take_the_other_objects_whole(samples, api):
    for value in samples.objects("others").values():
        restore(api, value)
        kept = api.get(value["kind"], value["metadata"]["name"])
        assert kept["spec"].items() >= value["spec"].items() and kept.get("status") == value.get("status")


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


def test_an_operation_carries_on_under_its_id(control_plane, api, new_host, new_controller, scratch):
    samples = Samples(SOURCE / "tests/compatibility/unreleased", control_plane, api, new_host, scratch)
    objects = samples.objects("operating")
    for value in objects.values():
        restore(api, value)
    new_controller()

    (order,) = api.wait("FerruleHost", NAME, lambda host: field(host, "status.work"))["status"]["work"]
    assert objects["FerruleOperation"]["metadata"]["annotations"][f"{PREFIX}results"] == f"{order['id']}/S-"
    assert "hold" not in order and order["hook"] == objects["FerruleOperation"]["spec"]["hook"]
    status = api.wait_field("FerruleOperation", "patch", "status.phase", "Running")["status"]
    assert (status["total"], status["succeeded"]) == (2, 1)
    assert api.get("Node", NAME)["spec"]["unschedulable"]


def test_a_restored_host_is_still_held_for_its_group(control_plane, api, new_host, new_controller, scratch):
    samples = Samples(SOURCE / "tests/compatibility/unreleased", control_plane, api, new_host, scratch)
    objects = samples.objects("reusing")
    for value in objects.values():
        restore(api, value)
    new_controller()
    assert api.wait_field("FerruleHost", NAME, "status.phase", "Releasing")["spec"] == objects["FerruleHost"]["spec"]


def test_a_stored_withdrawal_is_answered(control_plane, api, new_host, new_controller, new_token, scratch):
    samples = Samples(SOURCE / "tests/compatibility/unreleased", control_plane, api, new_host, scratch)
    (request,) = samples.objects("withdrawing").values()
    Api(new_token()).create(request)
    new_controller()
    api.wait_condition(CSR, request["metadata"]["name"], "Denied", "True", "Withdrawn")
