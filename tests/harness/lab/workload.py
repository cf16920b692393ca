"""A workload cluster, made from the shipped templates as docs/cluster-api.md says."""

from __future__ import annotations

import contextlib
import itertools
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any, Callable

import yaml

from harness.api import Api, Object, condition, field
from harness.lab import parts, providers
from harness.lab.management import NETWORK_PLUGIN, SLOW, Management
from harness.lab.server import NETWORK, Server
from harness.machines import CLUSTER_LABEL
from harness.manual import example_objects
from harness.process import Argument, run
from harness.wait import wait_for

CONTROL_PLANE_LABEL = "cluster.x-k8s.io/control-plane"

_endpoints = (str(NETWORK[number]) for number in itertools.count(200))
# It ends up with a Secret in its memory, in its writable layer and in its log, as real workloads do.
_PROBE = """cp /secret/password /root; cat /secret/password; echo
until curl --silent --fail --max-time 3 --cacert /var/run/secrets/kubernetes.io/serviceaccount/ca.crt \\
    https://kubernetes.default.svc.cluster.local/version; do sleep 1; done
exec sleep infinity"""


def template_variables() -> dict[str, str]:
    """With an endpoint that no cluster has had."""
    return {"HOST_CIDR": str(NETWORK), "CONTROL_PLANE_ADDRESS": next(_endpoints)}


def add_network_plugin(api: Api) -> None:
    """To every cluster of the namespace, with the manual's own ClusterResourceSet."""
    (resource_set,) = (value for _, value in example_objects() if value["kind"] == "ClusterResourceSet")
    del resource_set["metadata"]["namespace"]
    api.apply({"kind": "ConfigMap", "metadata": {"name": "network-plugin"}, "data": {"a": NETWORK_PLUGIN.read_text()}})
    api.apply(resource_set)


class Workload:
    """`objects` is the management cluster's API in the cluster's namespace, and `api` the cluster's own."""

    api: Api

    def __init__(self, management: Management, namespace: str, name: str, **variables: str) -> None:
        self.name = name
        self.objects = management.api.within(namespace)
        self.variables = {**template_variables(), **variables}
        self.endpoint = self.variables["CONTROL_PLANE_ADDRESS"]
        self.kubeconfig = management.folder / f"{namespace}-{name}.kubeconfig"
        self._management = management

    def create(self, control_planes: int, workers: int, *flags: str, version: str = parts.KUBERNETES_VERSION) -> None:
        """Does not wait."""
        add_network_plugin(self.objects)
        command = ["generate", "cluster", self.name, f"--infrastructure={providers.PROVIDER}", *flags]
        command += [f"--target-namespace={self.objects.namespace}", f"--kubernetes-version={version}"]
        command += [f"--control-plane-machine-count={control_planes}", f"--worker-machine-count={workers}"]
        manifest = self._management.clusterctl(*command, env=self.variables).stdout
        self._management.kubectl("apply", "-f", "-", input=manifest)

    def connect(self) -> None:
        """Waits for the first control plane."""
        self._wait(lambda: self._cluster_is("ControlPlaneInitialized"), "the first control plane")
        command = ["get", "kubeconfig", "-n", self.objects.namespace, self.name]
        self.kubeconfig.write_text(self._management.clusterctl(*command).stdout)
        self.config: Object = yaml.safe_load(self.kubeconfig.read_text())
        self.api = Api(self.config)
        wait_for(lambda: self.api.request("GET", "/version"), what="the endpoint")

    def wait_machines(self, count: int, *, without: Sequence[str] = (), labels: str = "") -> list[Object]:
        """Until there are that many, each Running with a Ready Node, and none has one of the names `without`."""
        __tracebackhide__ = True

        def is_settled(machine: Object) -> bool:
            running = field(machine, "status.phase") == "Running" and machine["metadata"]["name"] not in without
            return running and condition(machine, "NodeReady").get("status") == "True"

        self._wait(lambda: [is_settled(each) for each in self.machines(labels)] == [True] * count, f"{count} Machines")
        return self.machines(labels)

    def delete(self) -> None:
        self.objects.delete("Cluster", self.name)
        self.objects.wait_gone("Cluster", self.name, SLOW)

    def machines(self, labels: str = "") -> list[Object]:
        return self.objects.list("Machine", ",".join(filter(None, [f"{CLUSTER_LABEL}={self.name}", labels])))

    def servers(self, *, control_plane: bool) -> list[Server]:
        labels = CONTROL_PLANE_LABEL if control_plane else f"!{CONTROL_PLANE_LABEL}"
        names = [field(machine, "status.nodeRef.name") for machine in self.machines(labels)]
        return [server for server in self._management.lab.servers if server.name in names]

    def scale_workers(self, replicas: int) -> None:
        self.objects.patch("MachineDeployment", f"{self.name}-workers", {"spec": {"replicas": replicas}})

    @contextlib.contextmanager
    def hastened_health_check(self, group: str) -> Iterator[None]:
        """The template's would wait five minutes. This one can be quicker than the loss of a heartbeat."""
        check = ("MachineHealthCheck", f"{self.name}-{group}")
        shipped = self.objects.get(*check)["spec"]["checks"]
        checks = {"unhealthyNodeConditions": [{"type": "Ready", "status": "Unknown", "timeoutSeconds": 10}]}
        self.objects.patch(*check, {"spec": {"checks": checks}})
        yield
        self.objects.patch(*check, {"spec": {"checks": shipped}})

    def wait_dead_machine_gone(self, group: str, host: str, machine: str) -> None:
        self.objects.wait_condition("FerruleHost", host, "Connected", "False", timeout=SLOW)
        with self.hastened_health_check(group):
            self.objects.wait_gone("Machine", machine, SLOW)

    def run_probe(self, name: str, node: str, password: str) -> Object:
        """Returns the Pod, once it has looked up the API's name and has had an answer from there."""
        self.api.wait("ServiceAccount", "default", timeout=SLOW)
        self.api.new("Secret", name, stringData={"password": password})
        container = {"name": "probe", "image": parts.TOOLS_IMAGE, "command": ["sh", "-c", _PROBE]}
        spec = {
            "nodeName": node,
            "terminationGracePeriodSeconds": 1,
            "containers": [{**container, "volumeMounts": [{"name": "secret", "mountPath": "/secret"}]}],
            "volumes": [{"name": "secret", "secret": {"secretName": name}}],
        }
        self.api.new("Pod", name, spec=spec)
        pod = self.api.wait_field("Pod", name, "status.phase", "Running", SLOW)
        log = self.api.path("Pod", name, "log")
        wait_for(lambda: self.api.request("GET", log), lambda text: "gitVersion" in text, what=log, timeout=SLOW)
        return pod

    def kubectl(self, *arguments: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
        __tracebackhide__ = True
        cache = self._management.folder
        return run("kubectl", "--kubeconfig", self.kubeconfig, "--cache-dir", cache, *arguments, **options)

    def _cluster_is(self, condition_type: str) -> bool:
        return condition(self.objects.get("Cluster", self.name), condition_type).get("status") == "True"

    def _wait(self, is_done: Callable[[], bool], what: str) -> None:
        """Gives up at once on a bootstrap that has failed."""
        __tracebackhide__ = True

        def probe() -> bool:
            for host in self.objects.list("FerruleHost"):
                assert field(host, "status.phase") != "Failed", condition(host, "Bootstrapped")["message"]
            return is_done()

        wait_for(probe, what=f"{what} of the cluster {self.name}", timeout=SLOW)
