"""The runtime extension, and the upgrades that it reports on. The test plays Cluster API, the agent and the kubelet."""

import base64
import contextlib
import socket

import pytest
import requests

from harness.api import GROUP_VERSION, condition, field
from harness.controller import NAMESPACE
from harness.isolation import free_port
from harness.node import register_node
from harness.provider_site import ProviderSite
from harness.wait import wait_for

SECRET = ("Secret", "ferrule-extension")
OLD, NEW = "v1.34.3", "v1.35.0"
MIRROR = {"url": "https://mirror.example.test/release"}


class Extension:
    def __init__(self, new_controller, own, folder, *flags):
        self.port, self._own, self._trusted = free_port(), own, folder / "ca.crt"
        address = f"--extension-addr=127.0.0.1:{self.port}"
        self.controller = new_controller(address, "--extension-host=127.0.0.1", *flags)

    def trust(self):
        data = self._own.wait(*SECRET, lambda secret: secret["data"]["ca.crt"])["data"]
        self._trusted.write_bytes(base64.b64decode(data["ca.crt"]))
        return wait_for(lambda: self.post("discovery", json={}).json())

    def post(self, path, **options):
        url = f"https://127.0.0.1:{self.port}/hooks.runtime.cluster.x-k8s.io/v1alpha1/{path}?timeout=10s"
        return requests.post(url, verify=self._trusted, timeout=30, **options)

    def update(self, machine, kind="FerruleMachine"):
        desired = {"machine": machine, "infrastructureMachine": {"apiVersion": GROUP_VERSION, "kind": kind}}
        return self.post("updatemachine/update-machine", json={"desired": desired}).json()

    def is_closed(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0


@pytest.fixture
def own(control_plane):
    own = control_plane.api.within(NAMESPACE)
    own.new(*SECRET)
    yield own
    own.delete_all("Secret")


@pytest.fixture
def extension(machine_crds, new_controller, own, tmp_path):
    extension = Extension(new_controller, own, tmp_path)
    extension.trust()
    return extension


def test_every_copy_serves_across_a_renewal_and_only_while_it_is_turned_on(new_controller, own, tmp_path):
    copies = [Extension(new_controller, own, tmp_path, "--leader-elect") for _ in range(2)]
    assert [len(copy.trust()["handlers"]) for copy in copies] == [3, 3]

    before = own.get(*SECRET)["data"]
    own.patch(*SECRET, {"data": {"tls.key": None}})
    own.wait(*SECRET, lambda secret: secret["data"]["tls.crt"] == before["next.crt"])
    for copy in copies:
        wait_for(lambda copy=copy: copy.controller.process.output().count("serving updates in place") == 2)
        assert copy.post("discovery", json={}).ok  # with what was trusted before

    own.delete(*SECRET)
    wait_for(lambda: all(copy.is_closed() for copy in copies))


def test_it_bounds_what_it_reads_and_repeats_none_of_it(extension):
    assert extension.post("discovery", data="").status_code == 400
    for body in ('{"token": hush}', "[" * 100_000):
        refusal = extension.post("discovery", data=body)
        assert (refusal.status_code, refusal.text) == (400, "the body is not a JSON object\n")
    assert extension.post("discovery", headers={"Content-Length": str(4 << 20)}, data=iter([])).status_code in (
        400,
        413,
    )
    with contextlib.suppress(requests.ConnectionError, requests.exceptions.SSLError):
        extension.post("discovery", data=(b" " * 65536 for _ in range(100_000)))
        pytest.fail("an endless body was read")
    assert extension.post("discovery", json={"token": "hush" * 700_000}).ok
    assert extension.update({}, "DockerMachine") == {"status": "Success", "retryAfterSeconds": 0}
    assert extension.update({"metadata": {"name": 1}})["retryAfterSeconds"] > 0
    assert "hush" not in extension.controller.process.output()


def set_kubelet(api, version):
    api.patch_status("Node", "n1", {"nodeInfo": {"kubeletVersion": version}})
    info = api.get("Node", "n1")["status"]["nodeInfo"]
    api.patch_status("Machine", "m1", {"nodeInfo": info})


def answer(api, host, state, reason, *, held):
    def orders():
        return field(api.get("FerruleHost", "n1"), "status.work")

    (order,) = wait_for(orders, lambda seen: seen and seen[0].get("hold", False) == held)
    result = {"id": order["id"], "state": state, "reason": reason, "message": f"it says {reason}"}
    host.api.patch_status("FerruleReport", "n1", {"work": [result]})
    return order


def test_the_stored_objects_order_an_upgrade_and_the_hook_reports_on_it(extension, control_plane, api, ferrulectl):
    site = ProviderSite(control_plane, api)
    host = site.add_host("n1")
    site.provision(host, "m1", machine={"version": OLD}, kubernetes=MIRROR)
    host.api.patch_status("FerruleReport", "n1", {"capabilities": ["bootstrap", "upgrade"]})
    set_kubelet(api, OLD)

    def says(words):
        return wait_for(lambda: extension.update(machine), lambda reply: words in reply["message"])

    machine = api.patch("Machine", "m1", {"spec": {"version": NEW}})
    says("is being ordered")
    api.wait_condition("FerruleHost", "n1", "KubeletVersionMatches", "False")
    assert "VersionMismatch" in ferrulectl("hosts").stdout and api.list("FerruleOperation") == []

    api.patch(
        "Machine", "m1", {"metadata": {"annotations": {"runtime.cluster.x-k8s.io/pending-hooks": "UpdateMachine"}}}
    )
    order = answer(api, host, "Failed", "UpgradeFailed", held=True)
    assert (order["upgrade"], order["kubernetes"]) == ({"version": NEW}, MIRROR)
    failure = says("has failed: it says UpgradeFailed")
    assert failure["retryAfterSeconds"] > 0 and not field(api.get("Node", "n1"), "spec.unschedulable")

    api.wait("FerruleMachine", "m1", lambda seen: any("upgrade-try" in key for key in seen["metadata"]["annotations"]))
    api.wait("FerruleHost", "n1", lambda seen: not field(seen, "status.work"))
    api.delete("FerruleOperation", failure["message"].split()[-1])
    assert answer(api, host, "Waiting", "Held", held=True)["id"] != order["id"]
    answer(api, host, "Succeeded", "Succeeded", held=False)
    says(f"still has the kubelet {OLD}")
    assert api.get("Node", "n1")["spec"]["unschedulable"]
    set_kubelet(api, NEW)
    wait_for(lambda: extension.update(machine), lambda reply: reply["retryAfterSeconds"] == 0)
    assert not field(api.get("Node", "n1"), "spec.unschedulable")

    api.new(
        "FerruleOperation", "rash", spec={"hostNames": ["n1"], "upgrade": {"version": "v1.36.0"}, "timeoutSeconds": 10}
    )
    api.wait("FerruleOperation", "rash", lambda seen: seen["status"]["hosts"][0]["reason"] == "VersionNotWanted")


def test_a_new_machine_with_another_kubelet_is_not_provisioned(provider, api):
    host = provider.add_host("n1")
    provider.add_machine("m1", machine={"version": NEW})
    provider.say(host, "Succeeded")
    register_node(api, host.name, host.boot_id)
    assert f"The kubelet is {OLD}, and the Machine asks for {NEW}." in provider.ready("m1", "False", "VersionMismatch")
    assert "providerID" not in api.get("FerruleMachine", "m1")["spec"]
    set_kubelet(api, NEW)
    provider.ready("m1", "True", "Ready")


def test_editing_a_host_is_not_enough_to_give_it_a_mirror(provider, api):
    host = provider.add_host("n1")
    provider.add_machine("m1")
    claimed = api.wait_condition("FerruleHost", "n1", "Bootstrapped", "False", "AwaitingAgent") and provider.assignment(
        host
    )
    claimed["bootstrap"]["kubernetes"] = MIRROR
    provider.api.patch("Cluster", "prod", {"spec": {"paused": True}})
    api.wait_condition("FerruleMachine", "m1", "Paused", "True")
    api.delete("FerruleHost", "n1")
    api.new("FerruleHost", "n1", spec={"user": host.user, "assignment": claimed})
    api.wait("FerruleHost", "n1", lambda seen: condition(seen, "Bootstrapped").get("reason") == "DataWithheld")
