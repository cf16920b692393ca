"""Real agents on confined hosts, and the Cluster API objects that put them to use."""

import yaml

from harness import kubeadm, machines
from harness.api import field
from harness.assignment import SENTINEL, install_release_hooks
from harness.paths import VERSION
from harness.wait import wait_for

JOIN = f"kubeadm join && mkdir -p /run/cluster-api && echo success >{SENTINEL}"
PROVIDER = ["--infrastructure", f"ferrule:v{VERSION}"]
CONTROL_PLANE = {"labels": {"cluster.x-k8s.io/control-plane": ""}}
# Upstream looks at an object once a second at most, so a chain of its objects is slow on a busy machine.
SLOW = 180


class Metal:
    """The management cluster is also the workload cluster. Each host notes in a journal what was run on it."""

    def __init__(self, plane, api, approved_host, folder):
        self.plane, self.api = plane, api
        self._approved_host = approved_host
        self._folder = folder

    def note(self, word):
        """A shell command. The journals are outside the hosts, so they can be read while one is off."""
        return f'echo {word} >>"{self._folder}/journal-$(cat /etc/machine-id)"'

    def journal(self, host):
        path = self._folder / f"journal-{host.machine_id}"
        return path.read_text().split() if path.exists() else []

    def add_host(self, *, with_kubeadm=True, settings=None, **options):
        host = self._approved_host(start=False, **options)
        host.configure(**(settings or {}))
        if with_kubeadm:
            kubeadm.install(host, self.plane)
        install_release_hooks(host)
        host.install("/etc/ferrule/hooks/prepare.d/00-note", self.note("prepare"))
        host.install("/etc/ferrule/hooks/release.d/00-note", self.note("release"))
        host.install("/usr/local/sbin/reboot", self.note("reboot"))
        host.start_agent("--name", host.name)
        return host

    def add_hosts(self, count, **options):
        hosts = [self.add_host(**options) for _ in range(count)]
        self.wait_phase("Available", *hosts)
        return hosts

    def wait_phase(self, phase, *hosts):
        for host in hosts:
            self.api.wait_field("FerruleHost", host.name, "status.phase", phase, SLOW)

    def add_cluster(self, name="prod", **options):
        machines.new_cluster(self.api, self.plane, name, **options)
        self.api.wait_field("Cluster", name, "status.phase", "Provisioned")

    def add_machine(self, name, script=JOIN, host=None, *, cluster="prod", metadata=None, data=None, **spec):
        """A Machine whose bootstrap data is a shell script, or else `data`."""
        machines.new_secret(self.api, name, data or f"#!/bin/sh\n{self.note(name)}\n{script}\n", cluster)
        self.api.new("FerruleMachine", name, spec={**({"hostName": host.name} if host else {}), **spec})
        machines.new_machine(self.api, name, "" if spec.get("adopt") else name, metadata, cluster)

    def add_kubeadm_machine(self, name, config, metadata=None, **spec):
        """A Machine whose bootstrap data upstream's kubeadm provider makes from `config`."""
        self.api.new("KubeadmConfig", name, spec=config)
        self.api.new("FerruleMachine", name, spec=spec)
        bootstrap = {"configRef": machines.reference("KubeadmConfig", name, "bootstrap.cluster.x-k8s.io")}
        machines.new_machine(self.api, name, "", metadata, bootstrap=bootstrap, version="v1.34.3")

    def wait_running(self, name):
        return self.api.wait_field("Machine", name, "status.phase", "Running", SLOW)

    def wait_reason(self, name, reason):
        """Returns the message that a user sees on the Machine."""
        return self.api.wait_condition("Machine", name, "InfrastructureReady", "False", reason, SLOW)["message"]

    def wait_note(self, host, word):
        wait_for(lambda: self.journal(host), lambda words: word in words, what=f"{word} on {host.name}", timeout=SLOW)

    def assignment(self, host):
        return field(self.api.get("FerruleHost", host.name), "spec.assignment")


def documents(text):
    return [each for each in yaml.safe_load_all(text) if each]
