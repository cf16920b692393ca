"""Claims under contention and crashes, with upstream running."""

import itertools
import random
import time

from harness.api import condition, field
from harness.machines import recorded
from harness.node import register_node
from harness.wait import wait_for
from metal import SLOW, Metal


def test_twenty_machines_race_for_ten_hosts_while_the_controller_is_killed(metal, api, controller):
    hosts = metal.add_hosts(10, with_kubeadm=False)
    metal.add_cluster()
    seed = random.randrange(1 << 32)
    print(f"seed {seed}")
    chance = random.Random(seed)
    kills = itertools.count()
    hosts_of_machine = {}

    def claims():
        found = {each["metadata"]["name"]: field(each, "spec.assignment.machine") for each in api.list("FerruleHost")}
        for host, machine in found.items():
            if machine:
                assert hosts_of_machine.setdefault(machine, host) == host, f"{machine} has had two hosts"
        return found

    def kill_until(done):
        """Each life of the controller ends after a random few of its writes, so the kills fall between them."""
        deadline = time.monotonic() + 2 * SLOW
        while not done(claims()):
            assert time.monotonic() < deadline, f"not done: {claims()}"
            mark, writes, patience = metal.plane.audit_mark(), chance.randint(1, 30), time.monotonic() + 4
            while len(metal.plane.writes(controller.user, mark)) < writes and time.monotonic() < patience:
                time.sleep(0.01)
            controller.kill()
            next(kills)
            controller.start()

    def bootstraps(host):
        return [word for word in metal.journal(host) if word.startswith("m")]

    controller.stop()
    names = [f"m{number:02}" for number in range(20)]
    for name in names:
        metal.add_machine(name, "true")
    for name in names:
        api.wait("FerruleMachine", name, lambda seen: seen["metadata"]["ownerReferences"], SLOW)
    controller.start()
    kill_until(lambda found: all(found.values()) and all(bootstraps(host) for host in hosts))

    winners = set(claims().values())
    assert len(winners) == 10
    for name in winners:
        api.delete("Machine", name)
    losers = set(names) - winners
    kill_until(lambda found: set(found.values()) == losers and all(len(bootstraps(host)) > 1 for host in hosts))
    for name in winners:
        api.wait_gone("Machine", name, SLOW)
    for host in hosts:
        api.wait_condition("FerruleHost", host.name, "Bootstrapped", "True")

    assert next(kills) >= 5
    assert sorted(word for host in hosts for word in bootstraps(host)) == names
    for host in hosts:
        earlier, later = bootstraps(host)
        assert metal.journal(host) == ["prepare", earlier, "release", "prepare", later]
        assert recorded(api.get("FerruleMachine", later)) == f"{host.name}/{metal.assignment(host)['id']}"


def test_a_host_is_not_claimed_while_it_cleans_up_or_has_leftovers(metal, api, tmp_path):
    (host,) = metal.add_hosts(1)
    host.install("/etc/ferrule/hooks/release.d/90-slow", f"until [ -e {tmp_path}/go ]; do sleep 0.1; done")
    dirty = metal.add_host()
    dirty.write("/etc/kubernetes/kubelet.conf", "apiVersion: v1\nkind: Config\n")
    dirty.restart_agent()
    api.wait("FerruleHost", dirty.name, lambda seen: "kubelet.conf" in condition(seen, "Ready")["message"])
    metal.add_cluster()
    metal.add_machine("old")
    metal.wait_running("old")

    metal.add_machine("new")
    api.delete("Machine", "old")
    metal.wait_note(host, "release")
    wait_for(lambda: "not yet cleaned up" in metal.wait_reason("new", "NoHostFits"))
    assert metal.assignment(host)["machine"] == "old"

    (tmp_path / "go").touch()
    assert metal.wait_running("new")["status"]["nodeRef"]["name"] == host.name
    assert metal.journal(dirty) == []


def test_a_node_is_found_by_the_name_and_provider_id_that_its_kubelet_uses(metal, api):
    renamed, foreign, misspelt = metal.add_hosts(3)
    metal.add_cluster()

    def join_as(name, host, provider_id=None):
        flags = f"[{{name: provider-id, value: '{provider_id}'}}]" if provider_id else "[]"
        host.write("/etc/join.yaml", f"nodeRegistration: {{name: {name}, kubeletExtraArgs: {flags}}}")
        return "kubeadm join --config /etc/join.yaml"

    wrong_id = f"ferrule:///{api.namespace}/{misspelt.name}"
    metal.add_machine("renamed", join_as("worker-a.example.test", renamed), renamed)
    metal.add_machine("foreign", join_as(foreign.name, foreign, "k3s://n01"), foreign)
    metal.add_machine("misspelt", join_as(misspelt.name, misspelt, wrong_id), misspelt)

    assert metal.wait_running("renamed")["status"]["nodeRef"]["name"] == "worker-a.example.test"
    assert metal.wait_running("foreign")["spec"]["providerID"] == "k3s://n01"
    message = metal.wait_reason("misspelt", "ProviderIDMismatch")
    assert wrong_id not in message
    assert f"ferrule://{api.namespace}/{misspelt.name}" in message


def test_a_stale_node_holds_bootstrap_back_until_it_is_deleted(metal, api):
    (host,) = metal.add_hosts(1)
    metal.add_cluster()
    register_node(api, host.name, "an-old-boot", spec={"providerID": f"ferrule://{api.namespace}/another"})
    metal.add_machine("m1")
    assert f"a Node {host.name} already" in metal.wait_reason("m1", "NodeNameInUse")
    assert metal.journal(host) == []

    api.delete("Node", host.name)
    assert metal.wait_running("m1")["spec"]["providerID"] == f"ferrule://{api.namespace}/{host.name}"


def test_adoption_survives_a_lost_reply_and_runs_nothing(
    control_plane, api, upstream, new_controller, approved_host, proxy, tmp_path
):
    new_controller("--request-timeout", "3")
    metal = Metal(control_plane, api, approved_host, tmp_path)
    first, second = metal.add_hosts(2)
    for host in (first, second):
        host.run("kubeadm", "join")
    metal.wait_phase("Provisioned", first, second)
    metal.add_cluster(server=proxy.url)
    metal.add_machine("first", host=first, adopt=True)
    assert metal.wait_running("first")["status"]["nodeRef"]["name"] == first.name

    proxy.drop(replies_only=True)
    metal.add_machine("second", host=second, adopt=True)
    provider_id = f"ferrule://{api.namespace}/{second.name}"
    api.wait_field("Machine", "second", "spec.providerID", provider_id, SLOW)
    assert api.get("Node", second.name)["spec"]["providerID"] == provider_id
    assert metal.journal(first) == metal.journal(second) == []
