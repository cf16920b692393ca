"""A host under test and its Machine, driven and judged from outside: by objects, files and commands."""

import fcntl
import re

import history
from harness import kubeadm, machines
from harness.assignment import SENTINEL
from harness.wait import wait_for

NOTES = "/var/test-notes"
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"

DATA = f"""#cloud-config
write_files:
  - {{path: /etc/cluster/added, content: "the cluster's\\n"}}
  - {{path: /etc/replaced, content: "the cluster's\\n", permissions: "0600"}}
  - {{path: /etc/appended, content: "the cluster's\\n", append: true}}
users:
  - {{name: newcomer, groups: newcomers, sudo: "ALL=(ALL) NOPASSWD:ALL", ssh_authorized_keys: [{KEY} newcomer]}}
  - {{name: resident, ssh_authorized_keys: [{KEY} cluster]}}
runcmd:
  - step data && kubeadm join && mkdir -p /run/cluster-api && touch {SENTINEL}
"""

# What DATA changes, and a release must put back.
TOUCHED = [
    "/etc/appended",
    "/etc/cluster",
    "/etc/cluster/added",
    "/etc/group",
    "/etc/passwd",
    "/etc/replaced",
    "/etc/shadow",
    "/etc/sudoers.d/90-ferrule-users",
    "/home/newcomer",
    "/home/resident/.ssh/authorized_keys",
]

# `step NAME` leaves a note, and then waits or fails if the test has said so.
STEP = f"""echo "$1" >>{NOTES}
flock "/var/test-hold-$1" true
[ ! -e "/var/test-fail-$1" ] || exit 7"""


class Subject:
    """Its Machine and FerruleMachine have the host's name. Its steps are prepare, data, release and reboot."""

    def __init__(self, host, plane, api, ferrulectl):
        self.host, self.name, self.api, self.ferrulectl = host, host.name, api, ferrulectl
        self._holders = {}
        kubeadm.install(host, plane)
        host.install("/usr/local/bin/step", STEP)
        host.install("/etc/ferrule/hooks/prepare.d/20-step", "step prepare")
        host.install("/etc/ferrule/hooks/release.d/20-step", "step release")
        host.install("/usr/local/sbin/reboot", "step reboot")
        host.write("/etc/replaced", "the site's\n", 0o640)
        host.write("/etc/appended", "the site's\n")
        host.run("useradd", "--create-home", "--password", "$6$site$hash", "resident")
        host.write("/home/resident/.ssh/authorized_keys", f"{KEY} site\n", 0o600)
        host.run("chown", "-R", "resident:", "/home/resident")
        self._pristine = self._files()

    # Steps on the host

    def notes(self):
        return self.host.read(NOTES).split() if self.host.exists(NOTES) else []

    def wait_step(self, step):
        wait_for(self.notes, lambda notes: step in notes, what=f"{self.name} to reach the step {step}")

    def hold(self, step):
        self._holders[step] = self.host.path(f"/var/test-hold-{step}").open("w")
        fcntl.flock(self._holders[step], fcntl.LOCK_EX)

    def resume(self, step):
        self._holders.pop(step).close()

    def is_in_step(self, step):
        return f"flock /var/test-hold-{step} true" in self.host.commands()

    def fail(self, step):
        self.host.write(f"/var/test-fail-{step}", "")

    def fix(self, step):
        self.host.path(f"/var/test-fail-{step}").unlink()

    # What an operator does

    def wait_phase(self, phase):
        return self.api.wait_field("FerruleHost", self.name, "status.phase", phase)

    def approve(self):
        self.api.wait("FerruleHost", self.name, lambda host: host["status"]["enrollment"])
        self.ferrulectl("approve", self.name)
        self.wait_phase("Available")

    def create_machine(self, **spec):
        machines.new_secret(self.api, self.name, DATA)
        self.api.new("FerruleMachine", self.name, spec={"hostName": self.name, **spec})
        machines.new_machine(self.api, self.name, self.name)

    def wait_running(self):
        self.wait_phase("Provisioned")
        self.api.wait_field("Machine", self.name, "status.phase", "Running")

    def delete_machine(self):
        """First checks that the host has something to undo, and that the Machine has never lost ground."""
        files = self._files()
        assert [path for path in TOUCHED if files[path] == self._pristine[path]] == [], self.name
        for kind in ("Machine", "FerruleMachine"):
            self._assert_steady(kind, "spec.providerID", "status.nodeRef.name", "status.initialization.provisioned")
        phases = history.values(history.versions(self.api, "Machine", self.name), "status.phase")
        assert phases == sorted(phases, key=["Pending", "Provisioning", "Provisioned", "Running"].index), self.name
        self.api.delete("Machine", self.name)

    def wait_released(self):
        self.api.wait_gone("Machine", self.name)
        host = self.wait_phase("Available")
        self.api.wait_gone("Node", self.name)
        assert self._files() == self._pristine, self.name
        assert not self.host.exists("/etc/kubernetes/kubelet.conf"), self.name
        return host

    def release(self):
        self.delete_machine()
        self.wait_released()

    # What has happened

    def _files(self):
        def state(path):
            status = path.stat()
            return oct(status.st_mode), status.st_uid, status.st_gid, path.is_file() and path.read_text()

        return {path: self.host.exists(path) and state(self.host.path(path)) for path in TOUCHED}

    def _assert_steady(self, kind, *paths):
        objects = history.versions(self.api, kind, self.name)
        for path in paths:
            seen = history.values(objects, path)
            assert len(seen) <= 1, f"{path} of {kind} {self.name} was {seen}"

    def assert_history(self, phases, notes):
        """Its phases since it was first Available, and its steps, match these patterns. It had one key and one Node."""
        objects = history.versions(self.api, "FerruleHost", self.name)
        seen = history.values(objects, "status.phase")
        assert re.fullmatch(phases, " ".join(seen[seen.index("Available") :])), self.name
        assert re.fullmatch(notes, " ".join(self.notes())), self.name
        assert kubeadm.calls(self.host).count("join") <= 1, self.name
        assert len(history.values(objects, "spec.user")) == 1, self.name
        for path in ("status.providerID", "status.nodeRef.name", "status.initialization.provisioned"):
            seen = history.values(objects, path)
            assert not any(seen[1:]), f"{path} of FerruleHost {self.name} was {seen}"
