"""What resets a host and what must not: deletions, pauses and clusterctl move, with upstream running."""

from harness import kubeadm
from harness import upstream as cluster_api
from harness.api import condition, field
from harness.machines import CLUSTER_LABEL
from harness.node import register_node
from harness.wait import holds
from metal import CONTROL_PLANE, PROVIDER, SLOW


def install_components(plane, clusterctl):
    """The CRDs as `clusterctl init` installs them, with the label by which `move` finds them."""
    variables = {"FERRULE_IMAGE": "registry.example.test/ferrule-controller:own"}
    components = clusterctl("generate", "provider", *PROVIDER, env=variables).stdout
    plane.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", input=components)


def test_clusterctl_move_runs_nothing_on_any_host(
    metal, api, control_plane, clusterctl, new_control_plane, new_upstream, new_controller
):
    first, worker, spare = hosts = metal.add_hosts(3)
    metal.add_cluster()
    metal.add_kubeadm_machine("first", {"preKubeadmCommands": ["true"]}, CONTROL_PLANE, hostName=first.name)
    metal.add_kubeadm_machine("worker", {"preKubeadmCommands": ["true"]}, hostName=worker.name)

    target = new_control_plane("default")
    cluster_api.install(target)
    for plane in (control_plane, target):
        install_components(plane, clusterctl)
    target.api.new("Namespace", api.namespace)
    new_upstream(plane=target)
    new_controller(plane=target)
    there = target.api.within(api.namespace)

    before = {name: metal.wait_running(name) for name in ("first", "worker")}
    for host in (first, worker):
        api.wait("FerruleHost", host.name, lambda seen: "bootstrap" not in seen["spec"]["assignment"])
    assignments = [metal.assignment(host) for host in hosts]

    def commands():
        return [(metal.journal(host), kubeadm.calls(host)) for host in hosts]

    ran = [(["prepare"], ["init"]), (["prepare"], ["join"]), ([], [])]
    assert commands() == ran
    source_and_target = ["--kubeconfig", control_plane.admin_kubeconfig, "--to-kubeconfig", target.admin_kubeconfig]
    clusterctl("move", "-n", api.namespace, *source_and_target, timeout=SLOW)
    assert api.list("FerruleHost") == api.list("FerruleMachine") == []

    # The machines run again before any agent has heard of the new cluster.
    for name, old in before.items():
        moved = there.wait_field("Machine", name, "status.phase", "Running", SLOW)
        assert moved["metadata"]["uid"] != old["metadata"]["uid"]
        assert (moved["spec"]["providerID"], moved["status"]["nodeRef"]) == (
            old["spec"]["providerID"],
            old["status"]["nodeRef"],
        )
    for host in hosts:
        host.set_kubeconfig(target.user_config(f"host:{host.name}", namespace=api.namespace))
        host.restart_agent()
    for host in hosts:
        there.wait_condition("FerruleHost", host.name, "Ready", "True")
    assert [field(there.get("FerruleHost", host.name), "spec.assignment") for host in hosts] == assignments
    assert there.get("FerruleHost", spare.name)["status"]["phase"] == "Available"
    assert commands() == ran

    # And the new cluster's orders are obeyed.
    there.delete("Machine", "worker")
    there.wait_field("FerruleHost", worker.name, "status.phase", "Available", SLOW)
    assert kubeadm.calls(worker) == ["join", "reset"]


def test_a_pause_a_deleted_host_and_a_deleted_namespace_run_nothing(metal, api):
    paused, deleted, swept, spare = hosts = metal.add_hosts(4)
    metal.add_cluster()
    metal.add_cluster("held")
    metal.add_machine("paused", host=paused, cluster="held")
    metal.add_machine("deleted", host=deleted)
    metal.add_machine("swept", host=swept)
    for name in ("paused", "deleted", "swept"):
        metal.wait_running(name)

    def nothing_more_ran():
        return [metal.journal(host) for host in hosts] == [
            ["prepare", "paused"],
            ["prepare", "deleted"],
            ["prepare", "swept"],
            [],
        ]

    api.patch("Cluster", "held", {"spec": {"paused": True}})
    api.delete("Machine", "paused")
    api.delete("FerruleMachine", "paused")
    metal.add_machine("late", host=spare, cluster="held")
    api.delete("FerruleHost", deleted.name)
    metal.wait_reason("deleted", "HostNotFound")
    api.wait_condition("FerruleMachine", "paused", "Paused", "True")
    holds(nothing_more_ran, seconds=1)
    assert "release" not in metal.assignment(paused)
    assert metal.assignment(spare) is None

    # This keeps the host in the namespace, where it would see an order, for as long as the machine is there.
    api.patch("FerruleHost", swept.name, {"metadata": {"finalizers": ["example.test/hold"]}})
    api.delete("Namespace", api.namespace)
    api.wait_gone("FerruleMachine", "swept", SLOW)
    assert "release" not in metal.assignment(swept)
    api.patch("FerruleHost", swept.name, {"metadata": {"finalizers": None}})
    holds(nothing_more_ran, seconds=1)
    assert all(kubeadm.calls(host) == ["join"] for host in hosts[:3])


def test_a_cluster_whose_api_server_has_gone_is_deleted(metal, api, proxy):
    hosts = metal.add_hosts(2)
    metal.add_cluster(server=proxy.url)
    metal.add_machine("first", metadata=CONTROL_PLANE, cleanup="Reset")
    metal.add_machine("worker")
    metal.wait_running("first")
    metal.wait_running("worker")

    proxy.cut(refuse=True)
    api.delete("Cluster", "prod")
    api.wait_gone("Cluster", "prod", SLOW)
    metal.wait_phase("Available", *hosts)
    assert [kubeadm.calls(host) for host in hosts] == 2 * [["join", "reset"]]


def test_a_machine_whose_host_is_off_goes_and_the_host_cleans_up_first(metal, api):
    (host,) = metal.add_hosts(1)
    metal.add_cluster()
    metal.add_machine("old", releaseTimeoutSeconds=2)
    metal.wait_running("old")
    host.power_off()
    metal.add_machine("new")
    api.delete("Machine", "old")
    api.wait_gone("Machine", "old", SLOW)
    api.delete("Secret", "old")
    metal.wait_phase("Releasing", host)
    metal.wait_reason("new", "NoHostFits")

    host.power_on()
    metal.wait_running("new")
    assert metal.journal(host) == ["prepare", "old", "release", "prepare", "new"]
    assert kubeadm.calls(host) == ["join", "reset", "join"]


def test_a_cleanup_that_hangs_quarantines_the_host(metal, api):
    host = metal.add_host(settings={"hooks": {"releaseTimeoutSeconds": 1}})
    metal.add_cluster()
    metal.add_machine("m1")
    metal.wait_running("m1")
    host.install("/usr/bin/kubeadm", "trap '' TERM\nsleep 600")
    api.delete("Machine", "m1")
    metal.wait_phase("Quarantined", host)
    api.wait("FerruleMachine", "m1", lambda seen: "Cleanup failed" in condition(seen, "Ready")["message"])

    api.patch("FerruleMachine", "m1", {"spec": {"releaseTimeoutSeconds": 0}})
    api.wait_gone("Machine", "m1", SLOW)
    assert metal.assignment(host)["release"]


def test_deleting_both_objects_at_once_passes_no_hook(metal, api):
    first, worker = metal.add_hosts(2)
    hook = {"pre-drain.delete.hook.machine.cluster.x-k8s.io/test": ""}
    metal.add_cluster()
    metal.add_machine("first", host=first, metadata=CONTROL_PLANE)
    metal.add_machine("worker", host=worker, metadata={"annotations": hook})
    metal.wait_running("first")
    metal.wait_running("worker")

    api.delete("FerruleMachine", "worker")
    api.delete("Machine", "worker")
    api.wait_condition("Machine", "worker", "Deleting", "True", "WaitingForPreDrainHook")
    api.wait_condition("FerruleMachine", "worker", "Ready", "False", "WaitingForMachineDeletion")
    assert "release" not in metal.assignment(worker)

    api.patch("Machine", "worker", {"metadata": {"annotations": dict.fromkeys(hook)}})
    api.wait_field("Node", worker.name, "spec.unschedulable", True)
    api.wait_gone("Machine", "worker", SLOW)
    assert kubeadm.calls(worker) == ["join", "reset"]


def test_a_health_check_passes_over_a_host_in_maintenance(metal, api):
    serviced, broken = hosts = metal.add_hosts(2)
    metal.add_cluster()
    metal.add_machine("serviced", host=serviced, metadata=CONTROL_PLANE)
    metal.add_machine("broken", host=broken)
    metal.wait_running("serviced")
    metal.wait_running("broken")
    api.patch("FerruleHost", serviced.name, {"spec": {"maintenance": True}})
    api.wait("Machine", "serviced", lambda seen: "cluster.x-k8s.io/skip-remediation" in seen["metadata"]["annotations"])

    checks = {"unhealthyNodeConditions": [{"type": "Ready", "status": "False", "timeoutSeconds": 0}]}
    selector = {"matchLabels": {CLUSTER_LABEL: "prod"}}
    api.new("MachineHealthCheck", "all", spec={"clusterName": "prod", "selector": selector, "checks": checks})
    for host in hosts:
        register_node(api, host.name, host.boot_id, ready=False)
    api.wait_condition("Machine", "broken", "HealthCheckSucceeded", "False", timeout=SLOW)
    assert not condition(api.get("Machine", "serviced"), "HealthCheckSucceeded")

    api.patch("FerruleHost", serviced.name, {"spec": {"maintenance": False}})
    api.wait_condition("Machine", "serviced", "HealthCheckSucceeded", "False", timeout=SLOW)
