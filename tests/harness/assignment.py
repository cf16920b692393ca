"""Plays the controller for one host, as the administrator, so that the agent's side can be tested alone."""

from __future__ import annotations

import secrets
from typing import Any

from harness.api import GROUP, Api, Object, encode, field
from harness.host import STATE, Host
from harness.paths import SOURCE
from harness.wait import wait_for

SENTINEL = "/run/cluster-api/bootstrap-success.complete"
RECORDS = f"{STATE}/assignments"
SECRET = "bootstrap-data"

_JOURNAL = "/var/test-journal"


def note(word: str) -> str:
    """A shell command that leaves a word for `Assigner.notes`."""
    return f"echo {word} >>{_JOURNAL}"


def install_release_hooks(host: Host) -> None:
    """Puts the shipped release hooks where a package would."""
    for hook in (SOURCE / "firmware-hooks/release.d").iterdir():
        host.write(f"/usr/lib/ferrule/hooks/release.d/{hook.name}", hook.read_bytes(), 0o755)


class Assigner:
    """For a host from `approved_host(start=False)`. Its `reboot` command only leaves the note "reboot"."""

    def __init__(self, api: Api, host: Host) -> None:
        self.api = api
        self.host = host
        self.id = ""
        self._name = f"ferrule-host-{host.name}"
        self.host.install("/usr/local/sbin/reboot", note("reboot"))
        self.create_companions()

    def create_companions(self) -> None:
        self.api.new("FerruleReport", self.host.name)
        self.api.new("Lease", self._name)
        self.allow_secret(True)
        subjects = [{"kind": "User", "name": f"host:{self.host.name}"}]
        self.api.new("RoleBinding", self._name, roleRef={"kind": "Role", "name": self._name}, subjects=subjects)

    def allow_secret(self, allowed: bool, verb: str = "get") -> None:
        def rule(group: str, resources: list[str], name: str, *verbs: str) -> Object:
            return {"apiGroups": [group], "resources": resources, "resourceNames": [name], "verbs": verbs}

        rules = [
            rule(GROUP, ["ferrulehosts"], self.host.name, "get", "list", "watch"),
            rule(GROUP, ["ferrulereports"], self.host.name, "get", "list", "watch"),
            rule(GROUP, ["ferrulereports/status"], self.host.name, "get", "patch", "update"),
            rule("coordination.k8s.io", ["leases"], self._name, "get", "patch", "update"),
            *([rule("", ["secrets"], SECRET, verb)] if allowed else []),
        ]
        self.api.apply({"kind": "Role", "metadata": {"name": self._name}, "rules": rules})

    # The host

    def hook(self, name: str, script: str) -> None:
        """hook("release.d/10-name", "exit 1")"""
        self.host.install(f"/etc/ferrule/hooks/{name}", script)

    def notes(self) -> list[str]:
        return self.host.read(_JOURNAL).split() if self.host.exists(_JOURNAL) else []

    def wait_note(self, word: str, count: int = 1) -> None:
        __tracebackhide__ = True
        wait_for(self.notes, lambda words: words.count(word) >= count, what=f"the note {word}")

    # Orders

    def set_data(self, data: str | bytes) -> None:
        self.api.apply({"kind": "Secret", "metadata": {"name": SECRET}, "data": {"value": encode(data)}})

    def patch(self, assignment: Object | None) -> None:
        self.api.patch("FerruleHost", self.host.name, {"spec": {"assignment": assignment}})

    def assign(self, **fields: Any) -> None:
        """A new assignment, which orders nothing unless `fields` do."""
        self.id = fields.pop("id", secrets.token_hex(16))
        provider_id = f"ferrule://{self.api.namespace}/{self.host.name}"
        self.patch({"id": self.id, "machine": "m1", "cluster": "c1", "providerID": provider_id, **fields})

    def start(self, data: str | bytes, timeout: int = 120, **fields: Any) -> None:
        self.set_data(data)
        self.assign(bootstrap={"secretName": SECRET, "timeoutSeconds": timeout}, **fields)

    def bootstrap(self, data: str | bytes, **options: Any) -> Object:
        """Returns the agent's last word on it."""
        __tracebackhide__ = True
        self.start(data, **options)
        return self.wait("Succeeded", "Failed")

    def order_release(self, cleanup: str = "Reset", **order: Any) -> None:
        self.patch({"release": {"cleanup": cleanup, **order}})

    def release(self, cleanup: str = "Reset") -> None:
        """The whole of a release that goes well."""
        __tracebackhide__ = True
        self.order_release(cleanup)
        report = self.wait("Released", "ReleaseFailed")
        assert report["state"] == "Released", report
        self.patch(None)

    # The agent's word

    def report(self) -> Object:
        return field(self.api.get("FerruleReport", self.host.name), "status.assignment") or {}

    def wait(self, *states: str, reason: str = "") -> Object:
        """Waits until the report is about this assignment, and in one of the states."""
        __tracebackhide__ = True

        def matches(report: Object) -> bool:
            return report["id"] == self.id and report["state"] in states and reason in ("", report.get("reason"))

        return wait_for(self.report, matches, what=f"the assignment to be {' or '.join(states)} {reason}")
