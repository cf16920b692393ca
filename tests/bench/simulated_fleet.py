"""Many hosts that are only their objects: a FerruleHost, a full-size report, a Lease and a Node."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

from harness.api import GROUP_VERSION, condition
from measure import FastApi
from samples import node_of, report_of

NAMESPACES = [f"metal-{number}" for number in range(5)]
HEARTBEAT_SECONDS = 20
# So that hosts can keep silent between the measurements. While they beat, the rate is the real one.
LIMIT_SECONDS = 7200


class Fleet:
    def __init__(self, plane, size):
        self.api = FastApi(plane)
        self.hosts = [(NAMESPACES[n % len(NAMESPACES)], f"n{n:05}", str(uuid.uuid4())) for n in range(size)]
        for namespace in NAMESPACES:
            plane.api.new("Namespace", namespace)

    def onboard(self, pci):
        """Returns once a running controller has linked every host."""
        self._each(self._declare)
        self._wait_for_all("/apis/rbac.authorization.k8s.io/v1/rolebindings", bool)
        self._each(lambda *host: self._come_up(*host, pci))
        self._wait_for_all(
            "/api/v1/nodes", lambda node: condition(node, "FerruleHardwareHealthy").get("status") == "True"
        )

    def report_pci(self, pci):
        self._each(lambda namespace, name, _: self._report(namespace, name, {"inventory": {"pci": pci}}))

    def beat_one_round(self):
        """Every host beats once, spread over the interval."""
        start, step = time.monotonic(), HEARTBEAT_SECONDS / len(self.hosts)

        def beat_in_turn(position):
            time.sleep(max(0, start + position * step - time.monotonic()))
            self._beat(*self.hosts[position])

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(beat_in_turn, range(len(self.hosts))))

    def _each(self, action):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda host: action(*host), self.hosts))

    def _declare(self, namespace, name, _):
        user = f"ferrule:host:{uuid.uuid4().hex}{uuid.uuid4().hex[:16]}"
        host = {"apiVersion": GROUP_VERSION, "kind": "FerruleHost", "metadata": {"name": name}, "spec": {"user": user}}
        self.api.send("POST", f"/apis/{GROUP_VERSION}/namespaces/{namespace}/ferrulehosts", host)

    def _beat(self, namespace, name, boot_id):
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        spec = {"holderIdentity": boot_id, "renewTime": now, "leaseDurationSeconds": LIMIT_SECONDS}
        self.api.send(
            "PATCH", f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases/ferrule-host-{name}", {"spec": spec}
        )

    def _report(self, namespace, name, status):
        path = f"/apis/{GROUP_VERSION}/namespaces/{namespace}/ferrulereports/{name}/status"
        self.api.send("PATCH", path, {"status": status})

    def _come_up(self, namespace, name, boot_id, pci):
        self.api.send("POST", "/api/v1/nodes", node_of(name, boot_id))
        self._beat(namespace, name, boot_id)
        self._report(namespace, name, report_of(name, boot_id, pci))

    def _wait_for_all(self, path, accept):
        waiting = {name for _, name, _ in self.hosts}
        while waiting:
            for each in self.api.watch(path):
                if "metadata" in each and accept(each):
                    waiting.discard(each["metadata"].get("name", "").removeprefix("ferrule-host-"))
                if not waiting:
                    break
