"""The controller's side of operations. The test plays the agents, the kubelets and Cluster API."""

import json
import uuid

import pytest

from harness.api import PREFIX, ApiError, condition, field
from harness.node import register_node
from harness.simulated import SimulatedHost
from harness.wait import holds, wait_for

OPERATION = "FerruleOperation"
KINDS = ["bootstrap", "adopt", "reboot", "hook", "reset", "wipe", "logs", "redirect"]
CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}
SKIP_REMEDIATION = "cluster.x-k8s.io/skip-remediation"


class Fleet:
    def __init__(self, plane, api):
        self.plane, self.api = plane, api

    def add(self, name, node=None, capabilities=KINDS):
        """With `node`, which are its labels, the host is a Node of this cluster."""
        host = SimulatedHost(self.plane, self.api, name).report(joined=node is not None, capabilities=capabilities)
        if node is not None:
            register_node(self.api, name, host.boot_id, labels=node)
        self.api.wait_field("FerruleHost", name, "status.phase", "Available" if node is None else "Provisioned")
        self.api.wait_condition("FerruleHost", name, "Connected", "True")
        return host

    def order(self, name="op", **spec):
        work = {} if set(KINDS) & set(spec) else {"reboot": {}}
        hosts = {} if "hostNames" in spec else {"hostSelector": {}}
        self.api.new(OPERATION, name, spec={**work, **hosts, **spec})

    def orders(self, host):
        return field(self.api.get("FerruleHost", host.name), "status.work") or []

    def answer(self, host, state, reason, *, held, **status):
        (order,) = wait_for(lambda: self.orders(host), lambda orders: orders and orders[0].get("hold", False) == held)
        result = {"id": order["id"], "state": state, "reason": reason, "message": f"it says {reason}"}
        host.api.patch_status("FerruleReport", host.name, {"work": [result], "bootID": host.boot_id, **status})
        return order

    def start(self, host):
        self.answer(host, "Waiting", "Held", held=True)
        return self.answer(host, "Running", "Rebooting", held=False)

    def come_back(self, host, **status):
        host.boot_id = str(uuid.uuid4())
        self.answer(host, "Succeeded", "Succeeded", held=False, **status)

    def wait_host(self, host, phase, reason, name="op"):
        def entry():
            entries = field(self.api.get(OPERATION, name), "status.hosts") or []
            return next((each for each in entries if each["name"] == host.name), {})

        return wait_for(entry, lambda seen: (seen.get("phase"), seen.get("reason")) == (phase, reason))

    def wait_end(self, phase, name="op"):
        return self.api.wait_field(OPERATION, name, "status.phase", phase)

    def is_cordoned(self, host):
        return bool(field(self.api.get("Node", host.name), "spec.unschedulable"))

    def add_pod(self, host, name, container="containerd://000000000001", **metadata):
        self.api.wait("ServiceAccount", "default")
        spec = {"nodeName": host.name, "containers": [{"name": "app", "image": "app"}]}
        self.api.new("Pod", name, metadata, spec={**spec, "automountServiceAccountToken": False})
        self.run_pod(name, container)

    def run_pod(self, name, container):
        status = {
            "name": "app",
            "image": "app",
            "imageID": "",
            "restartCount": 0,
            "ready": True,
            "containerID": container,
        }
        ready = [{"type": "Ready", "status": "True"}]
        self.api.patch_status("Pod", name, {"phase": "Running", "conditions": ready, "containerStatuses": [status]})

    def leftovers(self):
        objects = self.api.list("FerruleHost") + self.api.list("Node")
        keys = [key for each in objects for key in each["metadata"].get("annotations", {})]
        return [key for key in keys if "operation" in key or "cordoned" in key] + [
            work for each in objects if (work := field(each, "status.work"))
        ]


@pytest.fixture
def fleet(controller, control_plane, api, cleanup):
    cleanup.callback(api.request, "DELETE", api.path("Pod") + "?gracePeriodSeconds=0")
    return Fleet(control_plane, api)


def test_hosts_go_one_by_one_and_only_our_own_cordon_is_lifted(fleet, api, controller):
    first, second = fleet.add("a", {}), fleet.add("b", {})
    api.patch("Node", "b", {"spec": {"unschedulable": True}})
    fleet.add_pod(first, "guarded", labels={"app": "x"})
    api.new("PodDisruptionBudget", "x", spec={"minAvailable": 1, "selector": {"matchLabels": {"app": "x"}}})
    api.wait_field("PodDisruptionBudget", "x", "status.currentHealthy", 1)
    fleet.order()

    fleet.answer(first, "Waiting", "Held", held=True)
    wait_for(lambda: "guarded cannot be evicted" in fleet.wait_host(first, "Running", "DrainingNode")["message"])
    assert fleet.is_cordoned(first) and fleet.orders(first)[0]["hold"]
    api.delete("Pod", "guarded", gracePeriodSeconds=0)
    assert fleet.answer(first, "Running", "Rebooting", held=False)["timeoutSeconds"] == 3600

    controller.kill()
    api.patch_status(OPERATION, "op", None)
    api.patch_status("FerruleHost", "a", {"work": None})
    controller.start()
    fleet.come_back(first)
    fleet.wait_host(first, "Running", "WaitingForNode")
    assert fleet.is_cordoned(first) and fleet.orders(second) == []
    register_node(api, "a", first.boot_id)

    fleet.start(second)
    assert not fleet.is_cordoned(first)
    fleet.come_back(second)
    register_node(api, "b", second.boot_id)
    status = fleet.wait_end("Succeeded")["status"]
    assert (status["total"], status["succeeded"], status["failed"]) == (2, 2, 0)
    assert fleet.is_cordoned(second) and fleet.leftovers() == []


def test_applying_it_again_does_nothing_and_a_copy_runs_afresh(fleet, api):
    host = fleet.add("a", {})
    fleet.order()
    first_id = fleet.start(host)["id"]
    fleet.answer(host, "Succeeded", "Succeeded", held=False)
    done = fleet.wait_end("Succeeded")
    version = api.get("Node", "a")["metadata"]["resourceVersion"]

    api.delete(OPERATION, "op")
    fleet.order()
    fleet.wait_end("Succeeded")
    assert api.get("Node", "a")["metadata"]["resourceVersion"] == version

    api.new(OPERATION, "copy", {"annotations": done["metadata"]["annotations"]}, spec=done["spec"])
    assert fleet.start(host)["id"] != first_id


def test_work_that_outlived_its_turn_goes_on_only_after_a_drain(fleet, api):
    host = fleet.add("a", {})
    fleet.add_pod(host, "app")
    fleet.order()
    fleet.answer(host, "Running", "Running", held=True)
    fleet.wait_host(host, "Running", "DrainingNode")
    assert fleet.orders(host)[0]["hold"]
    api.delete("Pod", "app", gracePeriodSeconds=0)
    fleet.answer(host, "Running", "Rebooting", held=False)


def test_a_failure_stops_the_rest_for_good(fleet, api, controller):
    first, second = fleet.add("a", {}), fleet.add("b")
    fleet.order(hook={"name": "nothing", "parameters": {"a": "$(b)"}})
    order = fleet.answer(first, "Failed", "UnsupportedWork", held=True)
    assert order["hook"] == {"name": "nothing", "parameters": {"a": "$(b)"}}
    message = condition(fleet.wait_end("Failed"), "Succeeded")["message"]
    assert message == "1 of 2 hosts failed, with 1 not started. a (UnsupportedWork): it says UnsupportedWork"

    controller.stop()
    api.patch_status(OPERATION, "op", None)
    controller.start()
    fleet.wait_end("Failed")
    assert fleet.orders(second) == [] and fleet.leftovers() == []


def test_silent_hosts_and_old_agents_go_last_and_are_named(fleet, api):
    silent, old, good = fleet.add("a"), fleet.add("b", capabilities=["bootstrap"]), fleet.add("c")
    watched = fleet.add("d", capabilities=["profiles"])
    silent.beat(seconds=1)
    api.wait_condition("FerruleHost", "a", "Connected", "False")
    fleet.order(timeoutSeconds=6)
    fleet.start(good)
    fleet.come_back(good)
    assert fleet.wait_end("Failed")["status"]["succeeded"] == 1
    fleet.wait_host(silent, "Failed", "HostSilent")
    assert "too old" in fleet.wait_host(old, "Failed", "MissingCapability")["message"]
    assert "provisioning: false" in fleet.wait_host(watched, "Failed", "MissingCapability")["message"]


@pytest.mark.parametrize(
    ("spec", "reason", "named"),
    [
        ({"hostSelector": {"matchLabels": {"rack": "z"}}}, "NoHostsSelected", "rack=z"),
        ({"hostNames": ["a", "typo"]}, "HostNotFound", "typo"),
    ],
)
def test_a_wrong_choice_of_hosts_runs_nothing(fleet, spec, reason, named):
    fleet.add("a")
    fleet.order(**spec)
    failure = condition(fleet.wait_end("Failed"), "Succeeded")
    assert failure["reason"] == reason and named in failure["message"]
    assert fleet.leftovers() == []


def test_one_control_plane_host_is_down_at_a_time_across_operations(fleet, api):
    first, second, third = (fleet.add(name, CONTROL_PLANE) for name in "abc")
    fleet.add_pod(first, "etcd-a", annotations={"kubernetes.io/config.mirror": "x"})
    fleet.order("one", hostNames=["a"])
    fleet.start(first)
    fleet.order("two", hostNames=["b"], maxUnavailable=3)
    assert "operation one" in fleet.wait_host(second, "Pending", "WaitingForControlPlane", "two")["message"]

    fleet.come_back(first)
    register_node(api, "a", first.boot_id)
    wait_for(lambda: "static Pods" in fleet.wait_host(first, "Running", "WaitingForNode", "one")["message"])
    register_node(api, "c", third.boot_id, ready=False)
    fleet.run_pod("etcd-a", "containerd://000000000002")
    fleet.wait_end("Succeeded", "one")
    wait_for(lambda: "Node c is not" in fleet.wait_host(second, "Pending", "WaitingForControlPlane", "two")["message"])
    register_node(api, "c", third.boot_id)
    fleet.start(second)


def test_a_new_failing_check_holds_the_host_until_its_time_is_up(fleet):
    host = fleet.add("a", {})
    old, new = ({"name": name, "result": "Fail", "message": "it fails"} for name in ("swap", "fans"))
    host.report(joined=True, checks=[old])
    fleet.order(timeoutSeconds=6)
    fleet.start(host)
    fleet.answer(host, "Succeeded", "Succeeded", held=False, checks=[old, new])
    assert "ChecksWorse): The check fans" in fleet.wait_host(host, "Failed", "TimedOut")["message"]
    fleet.wait_end("Failed")
    assert not fleet.is_cordoned(host) and fleet.leftovers() == []


def test_suspension_ends_a_drain_and_deletion_lets_running_work_end(fleet, api):
    host = fleet.add("a", {})
    fleet.add_pod(host, "slow")
    fleet.order()
    fleet.answer(host, "Waiting", "Held", held=True)
    fleet.wait_host(host, "Running", "DrainingNode")
    api.patch(OPERATION, "op", {"spec": {"suspend": True}})
    fleet.wait_end("Suspended")
    assert not fleet.is_cordoned(host) and fleet.leftovers() == []

    api.delete("Pod", "slow", gracePeriodSeconds=0)
    api.patch(OPERATION, "op", {"spec": {"suspend": False}})
    fleet.answer(host, "Running", "Running", held=False)
    api.delete(OPERATION, "op")
    fleet.order("next")
    wait_for(lambda: "deleted operation op" in fleet.wait_host(host, "Pending", "HostBusy", "next")["message"])
    assert fleet.is_cordoned(host) and fleet.orders(host)
    api.delete(OPERATION, "next")
    fleet.answer(host, "Succeeded", "Succeeded", held=False)
    wait_for(lambda: fleet.leftovers() == [])


def test_editing_a_host_orders_nothing(fleet, api):
    host = fleet.add("a")
    progress = '{"id": "x", "kind": "reboot", "stage": "Working", "deadline": "2100-01-01T00:00:00Z"}'
    annotations = {f"{PREFIX}operation": "op", f"{PREFIX}operation-progress": progress}
    api.patch(
        "FerruleHost",
        "a",
        {"metadata": {"annotations": annotations}, "status": {"work": [{"id": "y", "kind": "reboot"}]}},
    )
    assert wait_for(lambda: fleet.orders(host)) == [{"id": "x", "kind": "reboot", "hold": True}]


def test_a_machine_is_not_remediated_and_a_host_not_claimed_meanwhile(provider, api):
    fleet = Fleet(provider.plane, api)
    host = provider.add_host("a")
    host.report(capabilities=KINDS)
    fleet.order("free")
    fleet.start(host)
    provider.add_machine("m")
    assert "in an operation" in provider.ready("m", "False", "NoHostFits")
    fleet.come_back(host)
    provider.say(host, "Succeeded")
    register_node(api, "a", host.boot_id)
    api.wait_field("FerruleMachine", "m", "status.initialization.provisioned", True)

    def is_spared():
        return SKIP_REMEDIATION in api.get("Machine", "m")["metadata"].get("annotations", {})

    fleet.order("reset", reset={})
    fleet.wait_host(host, "Failed", "HostNotFree", "reset")
    fleet.order("wipe", hostNames=["a"], wipe={"disks": ["x"]})
    fleet.wait_host(host, "Failed", "HostNotFree", "wipe")
    fleet.order()
    fleet.start(host)
    wait_for(is_spared)
    assert fleet.is_cordoned(host)
    fleet.answer(host, "Succeeded", "Succeeded", held=False)
    wait_for(lambda: not is_spared())


def test_an_erase_that_is_under_way_outlasts_the_time_limit(fleet, api):
    host = fleet.add("a", {})
    fleet.order(hostNames=["a"], wipe={"disks": ["x"], "method": "Erase"}, timeoutSeconds=10)
    fleet.answer(host, "Waiting", "Held", held=True)
    assert fleet.answer(host, "Running", "Wiping", held=False)["wipe"] == {"disks": ["x"], "method": "Erase"}

    def deadline():
        return json.loads(api.get("FerruleHost", "a")["metadata"]["annotations"][f"{PREFIX}operation-progress"])[
            "deadline"
        ]

    first = deadline()
    wait_for(deadline, lambda later: later > first)
    assert fleet.wait_host(host, "Running", "Wiping") and not fleet.is_cordoned(host)
    fleet.answer(host, "Succeeded", "Succeeded", held=False)
    fleet.wait_end("Succeeded")


def test_a_host_may_use_a_secret_only_for_the_moment(fleet, api):
    host = fleet.add("a")

    def may(action):
        try:
            return bool(action())
        except ApiError:
            return False

    fleet.order("logs", logs={"kernel": True})
    name = fleet.answer(host, "Running", "Running", held=False)["secretName"]
    wait_for(lambda: may(lambda: host.api.patch("Secret", name, {"metadata": {"finalizers": ["example.com/stay"]}})))
    fleet.answer(host, "Succeeded", "Succeeded", held=False)
    assert fleet.wait_host(host, "Succeeded", "Succeeded", "logs")["secretName"] == name
    wait_for(lambda: not may(lambda: host.api.patch("Secret", name, {})))
    api.delete(OPERATION, "logs")
    api.wait_gone("Secret", name)

    api.new("Secret", "other")
    fleet.order(redirect={"secretName": "other"})
    fleet.wait_host(host, "Pending", "SecretNotUsable")
    assert not may(lambda: host.api.get("Secret", "other"))


def test_maintenance_drains_only_when_asked(fleet, api):
    host = fleet.add("a", {})
    fleet.add_pod(host, "app")
    api.patch("FerruleHost", "a", {"spec": {"maintenance": True}})
    holds(lambda: not fleet.is_cordoned(host), seconds=0.5)
    api.patch("FerruleHost", "a", {"metadata": {"annotations": {f"{PREFIX}drain": ""}}})
    api.wait("Pod", "app", lambda pod: field(pod, "metadata.deletionTimestamp"))
    api.delete("Pod", "app", gracePeriodSeconds=0)
    api.wait_field("FerruleHost", "a", "status.drain.done", True)

    fleet.order()
    fleet.start(host)
    fleet.answer(host, "Succeeded", "Succeeded", held=False)
    fleet.wait_end("Succeeded")
    assert fleet.is_cordoned(host)
    api.patch("FerruleHost", "a", {"spec": {"maintenance": False}})
    api.wait_field("FerruleHost", "a", "status.drain", None)
    assert not fleet.is_cordoned(host)


def test_a_cordon_is_lifted_after_its_host_is_deleted(fleet, api):
    host = fleet.add("a", {})
    fleet.order()
    fleet.start(host)
    api.delete("FerruleHost", "a")
    wait_for(lambda: not fleet.is_cordoned(host))


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"reboot": {}, "reset": {}}, "exactly one of reboot"),
        ({"wipe": {"disks": ["x"]}, "hostNames": ["a", "b"]}, "wipe is for one host"),
        ({"hook": {"name": "../x"}}, "spec.hook.name"),
        ({"hook": {"name": "x", "parameters": {"a b": "c"}}}, "parameter's name"),
        ({"logs": {"units": ["--file=/etc/shadow"]}}, "spec.logs.units"),
    ],
)
def test_the_api_server_refuses_what_is_not_plain(api, spec, complaint):
    with pytest.raises(ApiError, match=complaint):
        api.new(OPERATION, "op", spec={"hostNames": ["a"], **spec})
