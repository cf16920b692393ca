"""An enrolled host's later life: renewal, expiry, reimaging, revocation, cloning, and another cluster."""

import json
import time
from datetime import datetime, timedelta, timezone

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from harness.api import ApiError, field
from harness.control_plane import write_kubeconfig
from harness.enrollment import CSR, IDENTITY, api_of, stored_identity, user_of
from harness.host_files import KUBECONFIG
from harness.node import KUBELET_CERTIFICATE, kubelet_credential
from harness.preload import preload
from harness.wait import wait_for

pytestmark = pytest.mark.usefixtures("controller")


@pytest.fixture
def enrolled(new_token, enrolling_host):
    host = enrolling_host(new_token("image", "--auto-approve"))
    host.user = host.wait_status("connection.state", "Connected")["identity"]["user"]
    return host


def test_a_certificate_is_renewed_without_token_or_restart(api, control_plane, new_token, enrolling_host, ferrulectl):
    host = enrolling_host(new_token("image", "--auto-approve"), start=False)
    host.configure(enrollment={"certificateSeconds": 600})
    host.start_agent()
    user = host.wait_status("connection.state", "Connected")["identity"]["user"]
    ferrulectl("token", "delete", "image")
    dates = x509.load_pem_x509_certificate(stored_identity(host)["certificate"].encode())
    assert dates.not_valid_after - dates.not_valid_before == timedelta(minutes=15)  # the signer dates it 5 minutes back

    host.agent.stop()
    start = datetime.now(timezone.utc) - timedelta(seconds=116)  # two thirds of its life are over in 4 s
    first = replace_certificate(host, control_plane, start, start + timedelta(seconds=180))
    host.restart_agent()
    wait_for(lambda: stored_identity(host)["certificate"] != first, what="a new certificate")
    renewed_at = datetime.now(timezone.utc).strftime("%FT%TZ")
    wait_for(host.status, lambda status: status["connection"]["lastHeartbeat"] > renewed_at)
    assert user in {csr["spec"]["username"] for csr in api.list(CSR) if field(csr, "status.certificate")}
    assert host.agent.status is None


def test_a_clock_that_is_far_off_is_reported_and_wedges_nothing(api, new_token, enrolling_host, tmp_path):
    host = enrolling_host(new_token("--auto-approve"), start=False)
    host.configure(enrollment={"certificateSeconds": 600})
    host.symlink("/run/clock", str(86400 - int(time.time())))
    host.start_agent(env=preload("wrong_clock", tmp_path))
    assert "the clock here says 1970" in host.wait_status("connection.reason", "Unreachable")["connection"]["message"]

    # By this clock the server's certificate is good, and the host's own has long expired.
    host.symlink("/run/clock", str(400 * 86400))
    first = host.wait_status("connection.state", "Connected")["connection"]
    assert first["clockSkewSeconds"] == pytest.approx(400 * 86400, abs=60)
    later = wait_for(host.status, lambda status: status["connection"]["lastHeartbeat"] != first["lastHeartbeat"])
    assert (later["connection"]["state"], len(api.list(CSR))) == ("Connected", 1)


def replace_certificate(host, plane, start, end):
    """As if time had passed: the same certificate from the same authority, with other dates."""
    identity = stored_identity(host)
    key = serialization.load_pem_private_key(identity["key"].encode(), None)
    pair = plane.authority.client(user_of(key), ["ferrule:hosts"], start=start, end=end, key=key)
    host.write(IDENTITY, json.dumps(identity | {"certificate": pair.certificate}), 0o600)
    return pair.certificate


def expire_certificate(host, plane):
    end = datetime.now(timezone.utc) - timedelta(days=1)
    replace_certificate(host, plane, end - timedelta(days=1), end)


def test_a_host_that_slept_past_expiry_needs_a_live_token_and_no_approval(enrolled, control_plane, new_token):
    token = yaml.safe_load(enrolled.read(KUBECONFIG))
    enrolled.agent.stop()
    expire_certificate(enrolled, control_plane)
    token["users"][0]["user"]["token"] += "spoilt"
    enrolled.set_kubeconfig(token)
    enrolled.restart_agent()
    message = enrolled.wait_status("connection.reason", "TokenRejected")["connection"]["message"]
    assert message.startswith("The certificate has expired.")
    assert "ferrule_agent_api_requests_total{" not in enrolled.get("/metrics")[1]

    enrolled.set_kubeconfig(new_token())
    assert enrolled.wait_status("connection.state", "Connected")["identity"]["user"] == enrolled.user


def test_a_valid_certificate_needs_no_kubeconfig_and_outlives_a_new_host_name(enrolled, api):
    enrolled.path(KUBECONFIG).unlink()
    enrolled.set_hostname(f"{enrolled.name}.example.test")
    enrolled.reboot()
    api.wait_field("FerruleReport", enrolled.name, "status.bootID", enrolled.boot_id)
    assert len(api.list(CSR)) == len(api.list("FerruleHost")) == 1


def test_a_reimaged_host_waits_for_replace_and_the_old_key_is_then_worthless(enrolled, api, control_plane, ferrulectl):
    old_key = api_of(enrolled, control_plane)
    running = enrolled.ferrulectl("reset-identity", check=False)
    assert (running.returncode, "systemctl stop" in running.stderr) == (1, True)
    assert "not an agent's" in enrolled.ferrulectl("reset-identity", "--state-dir", "/etc/ferrule", check=False).stderr
    enrolled.agent.stop()
    assert json.loads(enrolled.ferrulectl("reset-identity", "--json").stdout) == {"stateDir": "/var/lib/ferrule"}
    assert list(enrolled.path("/var/lib/ferrule").iterdir()) == []

    enrolled.restart_agent()
    enrolled.wait_status("connection.reason", "AwaitingReplacement")
    assert "--replace" in ferrulectl("approve", enrolled.name, check=False).stderr
    ferrulectl("approve", "--all")
    assert old_key.get("FerruleHost", enrolled.name)["spec"]["user"] == enrolled.user

    ferrulectl("approve", "--replace", enrolled.name)
    assert enrolled.wait_status("connection.state", "Connected")["identity"]["user"] != enrolled.user
    for kind, name in [("FerruleHost", enrolled.name), ("Lease", f"ferrule-host-{enrolled.name}")]:
        with pytest.raises(ApiError, match="forbidden"):
            old_key.get(kind, name)


@pytest.mark.parametrize("how", ["clear", "delete"])
def test_a_revoked_host_has_no_access_until_a_person_approves_it_again(enrolled, api, control_plane, ferrulectl, how):
    if how == "clear":
        api.patch("FerruleHost", enrolled.name, {"spec": {"user": None}})
    else:
        api.delete("FerruleHost", enrolled.name)
    assert "no access" in enrolled.wait_status("connection.reason", "AwaitingApproval")["connection"]["message"]
    assert not field(api.get("FerruleHost", enrolled.name), "spec.user")
    with pytest.raises(ApiError, match="forbidden"):
        api_of(enrolled, control_plane).get("FerruleHost", enrolled.name)

    ferrulectl("approve", enrolled.name)
    assert enrolled.wait_status("connection.state", "Connected")["identity"]["user"] == enrolled.user


def test_a_new_uuid_is_drift_and_another_machine_is_a_clone(enrolled, api, enrolling_host):
    uuid = enrolled.inventory()["system"]["uuid"]
    enrolled.hardware.set_dmi(product_uuid=uuid[:-12] + "0123456789ab")
    enrolled.restart_agent()
    identity = enrolled.wait_status("connection.state", "Connected")["identity"]
    assert (identity["user"], f"the UUID was {uuid}" in identity["warning"]) == (enrolled.user, True)

    clone = enrolling_host(yaml.safe_load(enrolled.read(KUBECONFIG)), start=False)
    for file in enrolled.path("/var/lib/ferrule").glob("*.json"):
        clone.write(f"/var/lib/ferrule/{file.name}", file.read_text(), 0o600)
    clone.start_agent()
    status = clone.wait_status("connection.state", "Connected")
    assert (status["host"]["name"], "cloned" in status["identity"]["warning"]) == (clone.name, True)
    assert status["identity"]["user"] != enrolled.user
    assert len(list(clone.path("/var/lib/ferrule").glob("set-aside/*/identity.json"))) == 1


def test_a_new_mainboard_keeps_the_identity(enrolled):
    enrolled.power_off()
    enrolled.hardware.set_dmi(product_uuid="4c4c4544-0042-3510-8051-b4c04f565032", product_serial="NEWBOARD1")
    enrolled.power_on()
    assert enrolled.wait_status("connection.state", "Connected")["identity"]["user"] == enrolled.user
    assert not enrolled.exists("/var/lib/ferrule/set-aside")


def test_with_no_token_left_a_certificate_can_ask_a_person_for_its_host(enrolled, api, ferrulectl):
    ferrulectl("token", "delete", "image")
    api.delete("FerruleHost", enrolled.name)
    enrolled.wait_status("connection.reason", "AwaitingApproval")
    assert not api.list("FerruleHost")

    api.new("FerruleHost", enrolled.name, spec={"expect": {"serial": enrolled.inventory()["system"]["serial"]}})
    api.wait_field("FerruleHost", enrolled.name, "status.enrollment.withoutToken", True)
    ferrulectl("approve", "--all")
    assert not field(api.get("FerruleHost", enrolled.name), "spec.user")
    ferrulectl("approve", enrolled.name)
    assert enrolled.wait_status("connection.state", "Connected")["identity"]["user"] == enrolled.user


def test_placeholders_are_no_part_of_an_identity(api, new_token, enrolling_host):
    host = enrolling_host(new_token(), start=False)
    for uuid, serial in [
        ("ffffffff-ffff-ffff-ffff-ffffffffffff", "-"),
        ("00000000-0000-0000-0000-000000000000", "PCA_number.ACC"),
        ("03000200-0400-0500-0006-000700080009", " default STRING "),
        ("00000000-0000-0000-0807-060504030201", "To Be Filled By O.E.M."),
    ]:
        host.hardware.set_dmi(product_uuid=uuid, product_serial=serial, board_serial=serial)
        host.start_agent()
        assert "warning" not in host.wait_status("connection.reason", "AwaitingApproval")["identity"]
        assert list(stored_identity(host)["machine"]) == ["macs", "disks"]
        host.agent.stop()
    assert "serial" not in api.get("FerruleHost", host.name)["status"]["enrollment"]


def test_a_damaged_identity_is_kept_and_replaced(enrolled):
    enrolled.agent.stop()
    enrolled.write(IDENTITY, enrolled.read(IDENTITY)[:200], 0o600)
    enrolled.restart_agent()
    assert "damaged" in enrolled.wait_status("connection.reason", "AwaitingReplacement")["identity"]["warning"]
    assert enrolled.exists(f"{IDENTITY}.damaged")


def test_a_moved_host_keeps_its_key_and_needs_no_approval(
    enrolled, api, new_control_plane, new_controller, ferrulectl, tmp_path
):
    enrolled.write(KUBELET_CERTIFICATE, kubelet_credential(enrolled.name).certificate)
    enrolled.install("/etc/ferrule/hooks/release.d/10-mark", "touch /var/released")
    enrolled.wait_status("node.joined", True)
    assignment = {"id": "a1", "machine": "m", "cluster": "c", "providerID": "ferrule://x/y", "adopt": True}
    api.patch("FerruleHost", enrolled.name, {"spec": {"assignment": assignment}})
    enrolled.wait_status("assignment.state", "Succeeded")

    target = new_control_plane("default")
    target.api.new("Namespace", api.namespace)
    there = target.api.within(api.namespace)
    there.new("FerruleHost", enrolled.name, spec=api.get("FerruleHost", enrolled.name)["spec"])
    new_controller(plane=target)
    api.delete("FerruleHost", enrolled.name)
    enrolled.wait_status("connection.reason", "AwaitingApproval")

    admin = write_kubeconfig(tmp_path / "target.kubeconfig", target.admin_config(api.namespace))
    token = ferrulectl("token", "create", "--kubeconfig", admin).stdout
    status = json.loads(enrolled.ferrulectl("enroll", "--json", "--timeout", "2m", "-", input=token).stdout)
    assert (status["connection"]["state"], status["connection"]["server"]) == ("Connected", target.server)
    assert status["identity"]["user"] == enrolled.user
    there.wait_field("FerruleReport", enrolled.name, "status.assignment.state", "Succeeded")
    assert not enrolled.exists("/var/released")
    enrolled.agent.stop()
    assert "holds the assignment a1" in enrolled.ferrulectl("reset-identity", check=False).stderr
