"""A site that began standalone installs the real Cluster API, while the built-in controller is still running."""

from harness import kubeadm, machines, standalone
from harness import upstream as cluster_api
from harness.api import condition
from harness.assignment import install_release_hooks
from harness.wait import holds, wait_output

JOIN = "#!/bin/sh\nkubeadm join\n"


def identity(api, name):
    """What would differ if a Machine had been made again, or its host claimed again."""
    machine, infrastructure = api.get("Machine", name), api.get("FerruleMachine", name)
    host = api.get("FerruleHost", machine["status"]["nodeRef"]["name"])
    node = api.get("Node", host["metadata"]["name"])
    return {
        "machine": [machine["spec"], *(machine["metadata"][key] for key in ("uid", "finalizers", "ownerReferences"))],
        "status": [machine["status"][key] for key in ("phase", "lastUpdated", "nodeRef", "initialization")],
        "infrastructure": [infrastructure["metadata"][key] for key in ("uid", "generation", "ownerReferences")],
        "host": [host["metadata"]["generation"], host["spec"]],
        "node": [node["metadata"]["uid"], node["metadata"]["annotations"], node["spec"]],
    }


def test_cluster_api_takes_over_and_no_host_is_touched(
    new_control_plane, namespace, new_controller, new_upstream, new_host
):
    plane = new_control_plane("standalone")
    plane.api.new("Namespace", namespace)
    api = plane.api.within(namespace)
    standalone.wait_until_allowed(api)
    controller = new_controller("--machine-controller", plane=plane)

    hosts = [new_host(), new_host()]
    for host in hosts:
        api.new("FerruleHost", host.name, spec={"user": host.name})
        host.set_kubeconfig(plane.user_config(host.name, namespace=namespace))
        kubeadm.install(host, plane)
        install_release_hooks(host)
        host.start_agent("--name", host.name)
    first, second = hosts

    def add_machine(name, host, labels):
        api.new("FerruleMachine", name, spec={"hostName": host.name})
        machines.new_machine(api, name, "join", {"labels": labels})
        api.wait_condition("Machine", name, "Ready", "True")
        api.wait("Node", host.name, lambda node: node["metadata"]["annotations"]["cluster.x-k8s.io/machine"] == name)

    machines.new_cluster(api, plane)
    machines.new_secret(api, "join", JOIN)
    add_machine("before", first, {"cluster.x-k8s.io/control-plane": ""})
    api.wait_condition("Cluster", "prod", "ControlPlaneInitialized", "True")
    before = identity(api, "before")

    cluster_api.install(plane)
    assert (
        "cluster.x-k8s.io/provider"
        in api.get("CustomResourceDefinition", "machines.cluster.x-k8s.io")["metadata"]["labels"]
    )
    upstream = new_upstream("--leader-elect", plane=plane)
    wait_output(controller.process, "the built-in Machine controller is inactive")
    mark = plane.audit_mark()

    # Only upstream writes the condition Updating.
    api.wait(
        "Machine", "before", lambda seen: condition(seen, "Updating") and condition(seen, "Ready")["status"] == "True"
    )
    add_machine("after", second, {})
    holds(lambda: identity(api, "before"), lambda seen: seen == before, seconds=2)
    assert kubeadm.calls(first) == kubeadm.calls(second) == ["join"]
    written = {write["resource"].split("/")[0] for write in plane.writes(controller.user, mark)}
    assert "ferrulemachines" in written and not written & {"machines", "clusters"}

    # And back, on upstream's CRDs, once its Lease has run out.
    upstream.stop()
    api.delete("Machine", "after")
    api.wait_gone("Machine", "after")
    api.wait_field("FerruleHost", second.name, "status.phase", "Available")
    assert identity(api, "before") == before and kubeadm.calls(first) == ["join"]
