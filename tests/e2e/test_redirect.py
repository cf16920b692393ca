"""Redirects, between real API servers. Where the agent alone is of interest, the test gives the orders."""

import itertools

import pytest
import yaml

from harness.api import GROUP, encode, field
from harness.control_plane import write_kubeconfig
from harness.enrollment import stored_identity
from harness.host import STATE
from harness.host_files import KUBECONFIG
from harness.isolation import free_port
from harness.orders import Orders
from harness.pki import Authority
from harness.wait import holds, wait_for

NEXT = f"{STATE}/next-identity.json"
ASSIGNMENT = {"id": "a1", "machine": "m", "cluster": "c", "providerID": "ferrule://x/y", "adopt": True}
_numbers = itertools.count()


def new_secret(api, kubeconfig):
    name = f"redirect-{next(_numbers)}"
    api.new("Secret", name, type=f"{GROUP}/ferrule-redirect", data={"kubeconfig": encode(yaml.safe_dump(kubeconfig))})
    return name


def redirect(api, host, kubeconfig):
    name = new_secret(api, kubeconfig)
    api.new("FerruleOperation", name, spec={"hostNames": [host.name], "redirect": {"secretName": name}})
    api.wait_field("FerruleOperation", name, "status.phase", "Succeeded")


def give_order(api, host, kubeconfig):
    """With no controller. Returns the Orders and the ID."""
    name = new_secret(api, kubeconfig)
    orders = Orders(api, host.name)
    orders.give(name, "redirect", secretName=name)
    orders.wait(name, "Waiting", "WaitingForSecret")
    rule = {"apiGroups": [""], "resources": ["secrets"], "resourceNames": [name], "verbs": ["get"]}
    api.new("Role", name, rules=[rule])
    user = api.get("FerruleHost", host.name)["spec"]["user"]
    api.new("RoleBinding", name, roleRef={"kind": "Role", "name": name}, subjects=[{"kind": "User", "name": user}])
    return orders, name


def with_cluster(kubeconfig, **fields):
    (entry,) = kubeconfig["clusters"]
    return {**kubeconfig, "clusters": [{**entry, "cluster": {**entry["cluster"], **fields}}]}


def wait_at(host, server, namespace):
    def has_arrived(status):
        place = (field(status, "connection.server"), field(status, "host.namespace"))
        return (
            place == (server, namespace) and "redirect" not in status and status["connection"]["state"] == "Connected"
        )

    wait_for(host.status, has_arrived, what=f"the agent to be at {server}, in {namespace}")
    assert not host.exists(NEXT)


@pytest.fixture
def token(new_token):
    return new_token("first", "--auto-approve")


@pytest.fixture
def enrolled(token, enrolling_host, controller):
    host = enrolling_host(token)
    host.wait_status("connection.state", "Connected")
    return host


def test_a_new_address_stands_until_the_file_changes(enrolled, api, token, proxy, control_plane):
    certificate, file = stored_identity(enrolled)["certificate"], enrolled.read(KUBECONFIG)
    redirect(api, enrolled, with_cluster(token, server=proxy.url))
    wait_at(enrolled, proxy.url, api.namespace)
    assert stored_identity(enrolled)["certificate"] == certificate

    enrolled.restart_agent()
    wait_at(enrolled, proxy.url, api.namespace)
    assert enrolled.read(KUBECONFIG) == file
    enrolled.ferrulectl("enroll", "-", input=file)
    wait_at(enrolled, control_plane.server, api.namespace)

    enrolled.write(KUBECONFIG, file, 0o600)
    enrolled.restart_agent()
    wait_at(enrolled, control_plane.server, api.namespace)


def test_a_wrong_address_strands_nobody_and_can_be_replaced_or_cancelled(enrolled, api, token, control_plane):
    first, second = (f"https://127.0.0.1:{free_port()}" for _ in range(2))
    redirect(api, enrolled, with_cluster(token, server=first))
    enrolled.restart_agent()
    enrolled.wait_status("redirect.reason", "Unreachable")
    enrolled.wait_status("connection.state", "Connected")
    pending = api.wait_field("FerruleReport", enrolled.name, "status.redirect.reason", "Unreachable")["status"][
        "redirect"
    ]
    assert (pending["server"], pending["namespace"]) == (first, api.namespace)
    assert f"Pending, {first}" in enrolled.ferrulectl("status").stdout

    redirect(api, enrolled, with_cluster(token, server=second))
    enrolled.wait_status("redirect.server", second)
    redirect(api, enrolled, token)
    wait_at(enrolled, control_plane.server, api.namespace)

    redirect(api, enrolled, with_cluster(token, server=first))
    enrolled.ferrulectl("enroll", "-", input=enrolled.read(KUBECONFIG))
    wait_at(enrolled, control_plane.server, api.namespace)


def test_a_secret_may_name_no_program_and_no_file(assigner, api, control_plane):
    host, good = assigner.host, control_plane.admin_config()
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": ["/var/ran"]}
    (user,) = good["users"]
    for kubeconfig, cause in [
        ({**good, "users": [{**user, "user": {"exec": plugin}}]}, "no file and no program"),
        ({**good, "users": [{**user, "user": {"tokenFile": "/etc/hostname"}}]}, "no file and no program"),
        (with_cluster(good, server="http://127.0.0.1:1"), "https"),
        ("no kubeconfig", "Secret redirect-"),
    ]:
        orders, name = give_order(api, host, kubeconfig)
        assert cause in orders.wait(name, "Failed", "InvalidKubeconfig")["message"]
    assert not host.exists("/var/ran") and not host.exists(NEXT)


def test_another_namespace_takes_the_host_once_it_approves_the_key(
    enrolled, api, control_plane, new_controller, new_token, ferrulectl
):
    there = control_plane.api.within(f"{api.namespace}-b")
    control_plane.api.new("Namespace", there.namespace)
    user = api.get("FerruleHost", enrolled.name)["spec"]["user"]
    new_controller(namespace=there.namespace)
    redirect(api, enrolled, new_token("-n", there.namespace))
    status = enrolled.wait_status("redirect.reason", "AwaitingApproval")
    assert (status["host"]["namespace"], status["connection"]["state"]) == (api.namespace, "Connected")

    ferrulectl("approve", "-n", there.namespace, enrolled.name)
    wait_at(enrolled, control_plane.server, there.namespace)
    assert there.get("FerruleHost", enrolled.name)["spec"]["user"] == user


def test_a_move_needs_the_assignment_at_its_target_and_runs_nothing_again(
    enrolled, api, new_control_plane, new_controller, new_token, tmp_path
):
    enrolled.install("/etc/ferrule/hooks/release.d/10-mark", "touch /var/released")
    api.patch("FerruleHost", enrolled.name, {"spec": {"assignment": ASSIGNMENT}})
    enrolled.wait_status("assignment.state", "Succeeded")
    record = enrolled.read(f"{STATE}/assignments/a1.json")
    spec = api.get("FerruleHost", enrolled.name)["spec"]

    target = new_control_plane("default")
    target.api.new("Namespace", api.namespace)
    there = target.api.within(api.namespace)
    there.new("FerruleHost", enrolled.name, spec={"user": spec["user"]})
    new_controller(plane=target)
    admin = write_kubeconfig(tmp_path / "target.kubeconfig", target.admin_config(api.namespace))
    redirect(api, enrolled, new_token("--kubeconfig", admin))
    enrolled.wait_status("redirect.reason", "AssignmentDiffers")
    assert not field(there.get("Lease", f"ferrule-host-{enrolled.name}"), "spec.renewTime")

    api.patch(
        "FerruleHost", enrolled.name, {"metadata": {"annotations": {"clusterctl.cluster.x-k8s.io/delete-for-move": ""}}}
    )
    api.delete("FerruleHost", enrolled.name)
    enrolled.wait_status("connection.reason", "HostMoved")
    enrolled.restart_agent()
    enrolled.wait_status("redirect.reason", "AssignmentDiffers")
    holds(lambda: not api.find("FerruleHost", enrolled.name), seconds=2)

    there.patch("FerruleHost", enrolled.name, {"spec": spec})
    wait_at(enrolled, target.server, api.namespace)
    there.wait_field("FerruleReport", enrolled.name, "status.assignment.state", "Succeeded")
    assert enrolled.read(f"{STATE}/assignments/a1.json") == record and not enrolled.exists("/var/released")


def test_a_rotation_of_the_authority(new_control_plane, new_controller, new_token, enrolling_host, tmp_path):
    plane = new_control_plane("default")
    api = plane.api.within("default")
    admin = write_kubeconfig(tmp_path / "plane.kubeconfig", plane.admin_config())
    token = new_token("--kubeconfig", admin, "--auto-approve")
    controller = new_controller(plane=plane, namespace="default")
    host = enrolling_host(token)
    host.wait_status("connection.state", "Connected")
    old, new = plane.authority.pair.certificate, Authority()

    def trusting(*certificates):
        return with_cluster(token, **{"certificate-authority-data": encode("".join(certificates))})

    # The certificate would still be accepted, and may be of the authority that is to go.
    certificate = stored_identity(host)["certificate"]
    redirect(api, host, trusting(old, new.pair.certificate))
    wait_at(host, plane.server, "default")
    assert stored_identity(host)["certificate"] != certificate

    redirect(api, host, trusting(new.pair.certificate))
    host.wait_status("redirect.reason", "Unreachable")
    controller.stop()
    plane.replace_authority(new)
    new_controller(plane=plane, namespace="default")
    wait_at(host, plane.server, "default")
    assert stored_identity(host)["cluster"]["certificateAuthority"] == new.pair.certificate


def test_a_ready_made_credential_must_be_able_to_write(assigner, control_plane, proxy):
    api, host = assigner.api, assigner.host
    rule = {"apiGroups": [GROUP], "resources": ["ferrulehosts"], "verbs": ["get", "list", "watch"]}
    api.new("Role", "reader", rules=[rule])
    api.new(
        "RoleBinding", "reader", roleRef={"kind": "Role", "name": "reader"}, subjects=[{"kind": "User", "name": "r"}]
    )
    give_order(api, host, control_plane.user_config("r", namespace=api.namespace))
    assert "leases" in host.wait_status("redirect.reason", "NotApproved")["redirect"]["message"]

    own = control_plane.user_config(f"host:{host.name}", namespace=api.namespace, server=proxy.url)
    orders, name = give_order(api, host, own)
    orders.wait(name, "Succeeded")
    host.wait_status("redirect.reason", "HostBusy")
    orders.withdraw()
    wait_at(host, proxy.url, api.namespace)
