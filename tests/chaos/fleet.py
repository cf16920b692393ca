"""The real processes under test, each behind a faulty network, and the users who keep them busy."""

import contextlib
import itertools

from harness import kubeadm, machines
from harness.api import NotFound, condition, field
from harness.assignment import install_release_hooks
from harness.proxy import Proxy
from witness import Witness

HOSTS = 4


class Fleet:
    def __init__(self, plane, api, journal, approved_host, new_machine_controller, cleanup):
        self.plane, self.api, self._journal = plane, api, journal
        self._numbers = itertools.count(1)
        self._struck = []
        self.proxies = [Proxy(plane.port) for _ in range(HOSTS + 3)]
        for proxy in self.proxies:
            cleanup.callback(proxy.close)
        servers = (proxy.url for proxy in self.proxies)

        journal.touch()
        flags = ("--leader-elect", "--request-timeout", 5)
        self.controllers = [new_machine_controller(*flags, server=next(servers)) for _ in range(2)]
        self.hosts = [
            self._prepare(approved_host(start=False, heartbeat=2, server=next(servers))) for _ in range(HOSTS)
        ]
        machines.new_cluster(api, plane, server=next(servers))
        self.witness = Witness(plane, api.namespace, journal, {host.machine_id: host.name for host in self.hosts})
        cleanup.callback(self.witness.stop)

    def _prepare(self, host):
        kubeadm.install(host, self.plane)
        install_release_hooks(host)
        hook = f"#!/bin/sh\necho reset {host.name} >>{self._journal}\n"
        host.write("/etc/ferrule/hooks/release.d/00-journal", hook, 0o755)
        host.configure(connection={"timeoutSeconds": 5})
        host.start_agent("--name", host.name)
        return host

    @contextlib.contextmanager
    def claim(self, target):
        """Keeps other faults off a process or a server. Yields False if one has it already."""
        free = target not in self._struck
        self._struck.append(target)
        yield free
        self._struck.remove(target)

    def supervise(self):
        """A leader that cannot renew its Lease exits, for the kubelet to start it again."""
        for controller in self.controllers:
            if controller not in self._struck and controller.process.status is not None:
                status = controller.process.wait()
                assert status == 1 and "lost the Lease" in controller.process.output(), controller.process.output()
                self.witness.counts["leaders that stood down"] += 1
                controller.start()

    def leader(self):
        leading = (each for each in self.controllers if "this controller leads" in each.process.output())
        return next(leading, self.controllers[0])

    def machines(self):
        """The names of those that are not being deleted."""
        names = (machine["metadata"]["name"] for machine in self.api.list("Machine"))
        return [name for name in names if name not in self.witness.ordered]

    def add_machine(self):
        name = f"m{next(self._numbers):03}"
        script = f'#!/bin/sh\necho "bootstrap $(hostname) {name}" >>{self._journal}\nexec kubeadm join\n'
        machines.new_secret(self.api, name, script)
        self.api.new("FerruleMachine", name)
        machines.new_machine(self.api, name, name)
        self.witness.counts["machines"] += 1

    def delete_machine(self, name):
        self.witness.ordered.add(name)
        deleted = self.api.request("DELETE", self.api.path("Machine", name))
        if not field(deleted, "metadata.finalizers"):
            # No controller had seen the Machine, so its FerruleMachine has no owner to take it along.
            self.witness.counts["machines deleted unseen"] += 1
            with contextlib.suppress(NotFound):
                self.api.delete("FerruleMachine", name)

    def follow_advice(self):
        """What the conditions ask of a person: replace a machine whose bootstrap failed, and delete a stale Node."""
        for host in self.api.list("FerruleHost"):
            machine = field(host, "spec.assignment.machine")
            if field(host, "status.phase") == "Failed" and machine not in (None, *self.witness.ordered):
                self.witness.counts["failed machines replaced"] += 1
                self.delete_machine(machine)
                self.add_machine()
            elif condition(host, "Bootstrapped").get("reason") == "NodeNameInUse":
                self._delete_stale_node(host["metadata"]["name"])

    def _delete_stale_node(self, name):
        node = field(self.api.find("FerruleReport", name), "status.node") or {}
        if node.get("name") == name and not node.get("joined"):
            with contextlib.suppress(NotFound):
                self.api.delete("Node", name)
                self.witness.counts["stale Nodes deleted"] += 1
