"""A host's way from a token to a certificate, and each way of approving it."""

import json
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from harness.api import GROUP_VERSION, PREFIX, field
from harness.control_plane import write_kubeconfig
from harness.enrollment import CSR, IDENTITY, stored_identity
from harness.host_files import KUBECONFIG
from harness.paths import AGENT
from harness.wait import holds, wait_for

pytestmark = pytest.mark.usefixtures("controller")


def test_first_boot_waits_for_approval_and_then_reports(api, new_token, enrolling_host, ferrulectl):
    host = enrolling_host(new_token("rack1", "--label", "rack=r1"))
    status = host.wait_status("connection.reason", "AwaitingApproval")
    assert f"ferrulectl approve -n {api.namespace} {host.name}" in status["connection"]["message"]

    pending = api.wait_field("FerruleHost", host.name, "status.phase", "Pending")
    key, system = pending["status"]["enrollment"], host.inventory()["system"]
    api.wait_condition("FerruleHost", host.name, "Approved", "False", "AwaitingApproval")
    assert pending["metadata"]["labels"] == {"rack": "r1", PREFIX + "token": "rack1"}
    assert (key["vendor"], key["product"], key["serial"]) == ("Example", "Server 1", system["serial"])
    assert key["user"] == status["identity"]["user"]
    assert key["fingerprint"] in host.ferrulectl("status").stdout

    assert key["fingerprint"] in ferrulectl("approve", host.name).stdout
    api.wait_field("FerruleReport", host.name, "status.bootID", host.boot_id)
    assert "enrollment" not in api.wait_field("FerruleHost", host.name, "status.phase", "Available")["status"]
    assert "approved already" in ferrulectl("approve", host.name).stdout

    assert stat.S_IMODE(host.path(IDENTITY).stat().st_mode) == 0o600
    secret_line = stored_identity(host)["key"].splitlines()[2]
    assert secret_line not in host.agent.output() + json.dumps(host.status())


def test_a_new_host_is_never_pending_without_its_key_and_can_be_approved_at_once(
    api, new_token, enrolling_host, ferrulectl, controller
):
    host = enrolling_host(new_token())
    versions = api.watch("FerruleHost", host.name)
    assert field(next(version for version in versions if field(version, "status.phase")), "status.enrollment")

    # The same two writes, far enough apart for anything that would not wait for the second.
    api.new("FerruleHost", "slow", {"labels": {PREFIX + "token": "rack1"}})
    with ThreadPoolExecutor() as pool:
        approval = pool.submit(ferrulectl, "approve", "slow")
        holds(lambda: not approval.done() and "status" not in api.get("FerruleHost", "slow"), seconds=1)
        controller.kill()  # it would take back a key that no request is behind
        api.patch_status("FerruleHost", "slow", {"enrollment": {"user": "ferrule:host:slow"}})
        assert "Approved slow" in approval.result().stdout


def test_approval_by_label_by_hand_and_of_all(api, new_token, enrolling_host, ferrulectl):
    labelled = enrolling_host(new_token("--label", "rack=r1"))
    token = new_token()
    by_hand, other = enrolling_host(token), enrolling_host(token)
    for host in (labelled, by_hand, other):
        host.wait_status("connection.reason", "AwaitingApproval")

    def approve(*arguments):
        return [each["host"] for each in json.loads(ferrulectl("approve", "--json", *arguments).stdout)["approved"]]

    def seconds_to_report(host):
        approved_at = time.monotonic()
        api.wait_field("FerruleReport", host.name, "status.bootID", host.boot_id)
        return time.monotonic() - approved_at

    assert approve("-l", "rack=r1") == [labelled.name]
    delays = [seconds_to_report(labelled)]
    user = api.get("FerruleHost", by_hand.name)["status"]["enrollment"]["user"]
    api.patch("FerruleHost", by_hand.name, {"spec": {"user": user}})
    delays.append(seconds_to_report(by_hand))
    assert approve("--all") == [other.name]
    delays.append(seconds_to_report(other))
    print("seconds from approval to the first report:", delays)
    assert sorted(delays)[1] < 2  # the median, since other tests share the processors

    assert (
        ferrulectl("approve", *ferrulectl("hosts", "-o", "name").stdout.split()).stdout.count("approved already") == 3
    )
    assert ferrulectl("approve", check=False).returncode == 2
    missing = ferrulectl("approve", "absent", check=False)
    assert (missing.returncode, "not found" in missing.stderr) == (1, True)


def test_a_key_that_waits_goes_to_a_host_that_is_declared_later(api, new_token, enrolling_host):
    host = enrolling_host(new_token())
    host.wait_status("connection.reason", "AwaitingApproval")
    api.new("FerruleHost", "rack1-n01", spec={"expect": {"serial": host.inventory()["system"]["serial"]}})
    assert host.wait_status("connection.state", "Connected")["host"]["name"] == "rack1-n01"


def test_a_declared_host_takes_the_first_key_that_matches(api, new_token, enrolling_host, ferrulectl):
    token = new_token()
    right, wrong = (
        enrolling_host(token, start=False, hostname="localhost"),
        enrolling_host(token, "rack1-n01", start=False),
    )
    inventory = json.loads(right.ferrulectl("inspect", "--json").stdout)
    expect = {
        "serial": inventory["system"]["serial"].lower(),
        "mac": inventory["nics"][0]["mac"].upper().replace(":", "-"),
    }
    api.new("FerruleHost", "rack1-n01", spec={"expect": expect})

    wrong.start_agent()
    assert "spec.expect" in wrong.wait_status("connection.reason", "AwaitingApproval")["connection"]["message"]
    assert "skipped rack1-n01" in ferrulectl("approve", "--all").stderr

    right.start_agent()
    status = right.wait_status("connection.state", "Connected")
    assert status["host"]["name"] == "rack1-n01"
    assert api.get("FerruleHost", "rack1-n01")["spec"]["user"] == status["identity"]["user"]

    wrong.agent.stop()
    api.delete_all(CSR)
    api.patch("FerruleHost", "rack1-n01", {"spec": {"user": None}})
    right.restart_agent()
    right.wait_status("connection.reason", "AwaitingApproval")
    assert "user" not in api.get("FerruleHost", "rack1-n01")["spec"]


def test_an_approving_token_starts_hosts_in_maintenance_and_git_does_not_undo_it(
    api, control_plane, new_token, enrolling_host
):
    token = new_token("--auto-approve")
    api.new("FerruleHost", "declared")
    host, declared = enrolling_host(token), enrolling_host(token, "declared")
    user = api.wait_field("FerruleHost", host.name, "status.phase", "Maintenance")["spec"]["user"]
    declared.wait_status("connection.reason", "AwaitingApproval")

    manifest = {
        "apiVersion": GROUP_VERSION,
        "kind": "FerruleHost",
        "metadata": {"name": host.name, "namespace": api.namespace},
    }
    for flags, spec in [([], {"maintenance": False}), ([], {}), (["--server-side"], {"ignoreChecks": ["swap"]})]:
        control_plane.kubectl("apply", *flags, "-f", "-", input=yaml.safe_dump({**manifest, "spec": spec}))
        assert api.get("FerruleHost", host.name)["spec"]["user"] == user


def test_two_hosts_with_one_uuid_are_two_hosts(api, new_token, enrolling_host):
    token = new_token("--auto-approve")
    hosts = [enrolling_host(token, start=False, machine_id="0123456789abcdef" * 2) for _ in range(2)]
    for host in hosts:
        host.hardware.set_dmi(product_uuid="5f1c2a90-1111-4222-8333-444455556666", product_serial="Default string")
        host.start_agent()
        api.wait_field("FerruleReport", host.name, "status.bootID", host.boot_id)
    assert len({host["spec"]["user"] for host in api.list("FerruleHost")}) == 2


def test_the_first_of_two_hosts_with_one_name_keeps_it(api, new_token, enrolling_host, ferrulectl):
    token = new_token()
    first = enrolling_host(token, hostname="ubuntu")
    user = first.wait_status("connection.reason", "AwaitingApproval")["identity"]["user"]
    second = enrolling_host(token, hostname="ubuntu")
    assert "NameTaken" in second.wait_status("connection.reason", "RequestDenied")["connection"]["message"]
    wait_for(lambda: ferrulectl("hosts").stdout, lambda table: "DuplicateHostname" in table)
    ferrulectl("approve", "ubuntu")
    assert first.wait_status("connection.state", "Connected")["identity"]["user"] == user
    for command in ("hosts", "explain"):
        assert second.inventory()["system"]["serial"] in ferrulectl(command, "ubuntu", check=False).stdout

    second.set_hostname("second")
    api.wait("FerruleHost", "second", lambda host: host["status"]["enrollment"])
    assert api.wait("FerruleHost", "ubuntu", lambda host: "duplicate" not in host["status"])["spec"]["user"] == user


def test_a_host_without_a_name_waits_for_one(api, new_token, enrolling_host):
    host = enrolling_host(new_token(), hostname="localhost.localdomain")
    assert "hostnamectl" in host.wait_status("connection.reason", "RequestDenied")["connection"]["message"]
    host.set_hostname("N01")
    host.wait_status("connection.reason", "AwaitingApproval")
    assert [each["metadata"]["name"] for each in api.list("FerruleHost")] == ["n01"]


def test_no_kill_denial_or_collection_wedges_a_host(api, controller, new_token, enrolling_host, ferrulectl):
    controller.kill()
    host = enrolling_host(new_token())
    user = host.wait_status("connection.reason", "AwaitingController")["identity"]["user"]

    def request():
        return stored_identity(host)["request"]["name"]

    def kill_and_start():
        host.agent.kill()
        host.restart_agent()

    # Between the record of a request and its filing.
    host.agent.kill()
    api.delete(CSR, request())
    controller.start()
    host.restart_agent()
    host.wait_status("connection.reason", "AwaitingApproval")
    kill_and_start()
    host.wait_status("connection.reason", "AwaitingApproval")
    assert [csr["metadata"]["name"] for csr in api.list(CSR)] == [request()]

    collected = request()
    api.delete(CSR, collected)
    denied = wait_for(request, lambda name: name != collected)
    api.wait(CSR, denied, lambda csr: csr["status"]["conditions"])
    denial = {"type": "Denied", "status": "True", "reason": "ByHand"}
    api.patch(CSR, denied, {"status": {"conditions": [denial]}}, "approval")
    assert "ByHand" in host.wait_status("connection.reason", "RequestDenied")["connection"]["message"]
    host.wait_status("connection.reason", "AwaitingApproval")

    # Between the certificate's issue and its storing, and then with it.
    host.agent.kill()
    ferrulectl("approve", host.name)
    api.wait(CSR, request(), lambda csr: csr["status"]["certificate"])
    requests = len(api.list(CSR))
    for _ in range(2):
        kill_and_start()
        assert host.wait_status("connection.state", "Connected")["identity"]["user"] == user
    assert len(api.list(CSR)) == requests


def test_tokens_are_listed_and_deleted(api, control_plane, new_token, enrolling_host, ferrulectl):
    host = enrolling_host(new_token("first", "--ttl", "2h", "--label", "a=b", "--label", "example.test/c="))
    [token] = json.loads(ferrulectl("token", "list", "--json").stdout)["items"]
    assert (token["name"], token["autoApprove"], token["labels"]) == ("first", False, {"a": "b", "example.test/c": ""})
    assert ferrulectl("token", "list").stdout.splitlines()[1].split()[::2] == ["first", "no"]
    assert "already exists" in ferrulectl("token", "create", "first", check=False).stderr
    for mistake in (["--ttl", "5m"], ["--ttl", "soon"], ["--label", "a b=c"], ["--server", "http://x"], ["Name"]):
        assert ferrulectl("token", "create", *mistake, check=False).returncode == 2
    assert "shortened the token's life to 30d" in ferrulectl("token", "create", "long", "--ttl", "365d").stderr

    host.wait_status("connection.reason", "AwaitingApproval")
    assert ferrulectl("token", "delete", "first", "No Name", check=False).returncode == 2
    deleted = json.loads(ferrulectl("token", "delete", "--json", "first", "long").stdout)["deleted"]
    assert deleted == [{"name": name, "namespace": api.namespace} for name in ("first", "long")]
    api.wait("FerruleHost", host.name, lambda found: "enrollment" not in found["status"])
    assert "no enrollment token" in ferrulectl("token", "list").stdout
    assert not [each for each in api.list("ClusterRoleBinding") if api.namespace in each["metadata"]["name"]]
    assert ferrulectl("token", "delete", "first", check=False).returncode == 1


def test_a_token_comes_by_enroll_by_flag_or_as_a_credential(new_token, new_host, tmp_path):
    token = new_token()
    path = write_kubeconfig(tmp_path / "ferrule.kubeconfig", token)
    by_enroll, by_flag, by_credential = new_host(), new_host(), new_host()
    by_flag.start_agent("--kubeconfig", path)
    by_credential.start_agent(env={"CREDENTIALS_DIRECTORY": str(tmp_path)})
    by_enroll.start_agent()

    refused = by_enroll.ferrulectl("enroll", "-", input="clusters: [\n", check=False)
    assert (refused.returncode, "standard input:2: " in refused.stderr) == (1, True)
    assert not by_enroll.exists(KUBECONFIG)
    assert "ferrulectl approve" in by_enroll.ferrulectl("enroll", path).stdout
    assert stat.S_IMODE(by_enroll.path(KUBECONFIG).stat().st_mode) == 0o600
    for host in (by_flag, by_credential):
        host.wait_status("connection.reason", "AwaitingApproval")


def test_a_hundred_agents_enroll_at_once(api, new_token, host, ferrulectl):
    host.write(KUBECONFIG, yaml.safe_dump(new_token()))
    host.run("install", AGENT, "/tmp/agent")
    # Not as root, whose 128 inotify instances the other tests need.
    agent = ["setpriv", "--reuid=65534", "/tmp/agent", "--hooks-dir", "/tmp/none"]
    names = [f"crowd-{number}" for number in range(100)]
    for name in names:
        host.spawn(*agent, "--name", name, "--state-dir", f"/tmp/{name}", "--socket", f"/tmp/{name}.sock")

    def count(kind, path):
        time.sleep(0.5)  # these lists are large
        return sum(bool(field(each, path)) for each in api.list(kind))

    wait_for(lambda: count("FerruleHost", "status.enrollment"), lambda found: found == len(names), timeout=300)
    assert len(json.loads(ferrulectl("approve", "--all", "--json").stdout)["approved"]) == len(names)
    wait_for(lambda: count("FerruleReport", "status.bootID"), lambda found: found == len(names), timeout=300)
    assert len({each["spec"]["user"] for each in api.list("FerruleHost")}) == len(names)


def test_a_pending_host_that_enrolls_elsewhere_leaves_no_ghost(api, new_token, enrolling_host):
    host = enrolling_host(new_token())
    host.wait_status("connection.reason", "AwaitingApproval")
    other = api.within(f"{api.namespace}-b")
    api.new("Namespace", other.namespace)
    host.set_kubeconfig(new_token("-n", other.namespace))
    api.wait_gone("FerruleHost", host.name)
    wait_for(
        lambda: [csr["status"]["conditions"][0]["reason"] for csr in api.list(CSR) if csr["status"]]
        == ["Withdrawn"] * 2
    )
    assert not api.find("FerruleHost", host.name)


def test_a_pending_host_that_is_deleted_comes_back_only_if_it_still_asks(api, new_token, enrolling_host):
    host = enrolling_host(new_token())
    host.wait_status("connection.reason", "AwaitingApproval")
    host.agent.stop()
    api.delete("FerruleHost", host.name)
    wait_for(lambda: api.list(CSR)[0]["status"]["conditions"][0]["type"] == "Denied")
    assert not api.find("FerruleHost", host.name)
    host.start_agent()
    api.wait_field("FerruleHost", host.name, "status.phase", "Pending")


def test_a_host_that_was_moved_does_not_come_back_where_it_was(api, new_token, enrolling_host):
    host = enrolling_host(new_token("auto", "--auto-approve"))
    host.wait_status("connection.state", "Connected")
    mark = {"clusterctl.cluster.x-k8s.io/delete-for-move": ""}
    api.patch("FerruleHost", host.name, {"metadata": {"annotations": mark}})
    api.delete("FerruleHost", host.name)
    host.wait_status("connection.reason", "HostMoved")
    host.agent.stop()
    host.start_agent()
    host.wait_status("connection.reason", "HostMoved")
    assert len(api.list(CSR)) == 1

    host.agent.signal(signal.SIGHUP)
    api.wait_field("FerruleHost", host.name, "status.phase", "Pending")


def test_a_token_for_ranchers_proxy_comes_with_a_warning(ferrulectl):
    said = ferrulectl("token", "create", "--server", "https://rancher.example.test/k8s/clusters/c-1").stderr
    assert "passes on no client certificate" in said
