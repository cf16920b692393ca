"""A host's life, from the first boot of an image with the DEB in it. Each test starts where the last one ended."""

import json

import pytest

import cluster
from harness.api import condition, field
from harness.checks import checks_of
from harness.wait import holds, wait_for
from qemu import DATA_MAC, DISK_BYTES, MANAGEMENT_MAC, NAME, SLOW, UUID

REBOOT_HOOK = """#!/bin/sh
cat /proc/sys/kernel/random/boot_id >>/var/log/prepared
[ "$(wc -l </var/log/prepared)" -gt 1 ] || exit 75
"""


def wait_phase(api, phase):
    return api.wait_field("FerruleHost", NAME, "status.phase", phase, SLOW)


def wait_inventory(api, accept):
    return wait_for(lambda: api.get("FerruleReport", NAME)["status"]["inventory"], accept, timeout=180)


def wait_running(api, machine):
    wait_for(
        lambda: api.get("FerruleHost", NAME)["status"],
        lambda it: it["phase"] in ("Provisioned", "Failed"),
        timeout=SLOW,
    )
    host = api.get("FerruleHost", NAME)
    assert host["status"]["phase"] == "Provisioned", host["status"]
    running = api.wait_field("Machine", machine, "status.phase", "Running", SLOW)
    assert running["status"]["nodeRef"] == {"name": NAME}
    assert api.get("Node", NAME)["spec"]["providerID"] == f"ferrule://{api.namespace}/{NAME}"
    api.wait_condition("Machine", machine, "Ready", "True", timeout=SLOW)


def release(api, guest, machine):
    api.delete("Machine", machine)
    api.wait_gone("Machine", machine, SLOW)
    wait_phase(api, "Available")
    assert api.find("Node", NAME) is None
    assert guest.sh("find /etc/kubernetes /var/lib/kubelet ! -type d; pgrep -x kubelet", check=False) == ""


def bootstraps(guest):
    return guest.sh("cat /var/log/bootstraps").split()


def our_warnings(guest):
    return guest.sh("journalctl --quiet --priority warning --unit 'ferrule*'; journalctl -q -p warning -g ferrule || :")


def drift(api):
    return checks_of(api.get("FerruleReport", NAME)["status"])["hardware-drift"]["result"]


def serials(inventory, **traits):
    return {disk.get("serial") for disk in inventory["disks"] if disk.items() >= traits.items()}


def test_the_host_appears_by_itself_and_knows_its_hardware(guest, api, ferrulectl):
    pending = wait_phase(api, "Pending")
    assert pending["status"]["enrollment"]["serial"] == "SYS123"

    ferrulectl("approve", NAME)

    wait_phase(api, "Available")
    # The baseline must wait for the devices whose drivers load after systemd has called the boot finished.
    assert wait_for(lambda: drift(api), lambda result: result != "Unknown", timeout=SLOW) == "Pass"
    inventory = api.get("FerruleReport", NAME)["status"]["inventory"]
    assert inventory["system"].items() >= {"vendor": "Example", "product": "R1", "uuid": UUID}.items()
    (dimm,) = inventory["memory"]["modules"]
    assert dimm.items() >= {"locator": "DIMM 0", "sizeBytes": 4 << 30, "serial": "MEM123"}.items()
    assert [node["id"] for node in inventory["numa"]] == [0, 1]
    disks = {disk.get("serial"): disk for disk in inventory["disks"]}
    assert disks.keys() == {None, "NVME123", "SATA123", "SCSI123"}
    for serial, rotational in (("NVME123", False), ("SATA123", True), ("SCSI123", False)):
        assert disks[serial].items() >= {"sizeBytes": DISK_BYTES, "rotational": rotational}.items()
        assert disks[serial]["path"].startswith("/dev/disk/by-id/")
        assert disks[serial]["contents"] == "blank"
    assert disks[None]["contents"] == "ext4"
    assert "5000c50000000002" in disks["SCSI123"]["wwn"]
    assert [serial for serial, disk in disks.items() if disk.get("inUse")] == [None]
    assert {nic["mac"]: nic["driver"] for nic in inventory["nics"]} == {
        MANAGEMENT_MAC: "e1000e",
        DATA_MAC: "virtio_net",
    }
    assert inventory["tpm"]["version"].startswith("2")
    assert inventory["bmc"]

    assert guest.sh("systemctl is-system-running --wait") == "running"
    assert our_warnings(guest) == ""


def test_the_sandbox_hides_nothing_from_the_agent(guest):
    def results(checks):
        return {check["name"]: check["result"] for check in checks}

    outside = json.loads(guest.sh("ferrulectl inspect --local --json"))
    inside = json.loads(guest.sh("curl -sS --unix-socket /run/ferrule/status.sock http://localhost/v1/inventory"))
    for part in ("system", "cpu", "numa", "memory", "disks", "nics", "pci", "tpm"):
        assert inside[part] == outside[part]
    outside = json.loads(guest.sh("ferrulectl check --local --json"))
    inside = json.loads(guest.sh("ferrulectl status --json"))
    assert results(inside["checks"]) == results(outside["checks"])


def test_the_socket_answers_root_and_the_group_only(guest):
    def ask(*identity):
        curl = "curl -s -o /dev/null -w '%{http_code}' --unix-socket /run/ferrule/status.sock http://localhost/readyz"
        return guest.sh(f"setpriv {' '.join(identity)} {curl}", check=False)

    assert ask() == "200"
    assert ask("--reuid=nobody", "--regid=nogroup", "--groups=ferrule") == "200"
    assert ask("--reuid=nobody", "--regid=nogroup", "--clear-groups") == "000"


def test_the_units_hold_nothing_up_and_the_agent_reloads(guest):
    assert "ferrule" not in guest.sh("systemctl show --property After multi-user.target")
    guest.sh("timeout 120 systemctl start ferrule-ready.target")

    pid = guest.sh("systemctl show --property MainPID ferrule-agent")
    guest.sh("systemctl reload ferrule-agent; ferrulectl status")
    assert guest.sh("systemctl show --property MainPID ferrule-agent") == pid


def test_a_new_disk_and_a_lost_carrier_show(guest, api):
    guest.monitor("device_add", driver="scsi-hd", drive="spare", bus="hba.0", serial="HOT123")
    wait_inventory(api, lambda inventory: "HOT123" in serials(inventory))

    def carrier(inventory):
        return next(nic["carrier"] for nic in inventory["nics"] if nic["mac"] == DATA_MAC)

    guest.monitor("set_link", name="data", up=False)
    wait_inventory(api, lambda inventory: carrier(inventory) is False)
    guest.monitor("set_link", name="data", up=True)
    wait_inventory(api, carrier)


@pytest.mark.usefixtures("upstream")
class TestMachines:
    def test_a_real_join_survives_a_restart_of_the_agent(self, guest, api):
        cluster.create_machine(api, "first")
        wait_for(lambda: guest.sh("pgrep -x kubeadm", check=False), what="kubeadm to start", timeout=SLOW)

        guest.sh("systemctl restart ferrule-agent; pgrep -x kubeadm")

        wait_running(api, "first")
        assert api.get("Node", NAME)["status"]["nodeInfo"]["bootID"] == guest.boot_id()
        assert field(api.get("FerruleReport", NAME), "status.node.source") == "KubeletCertificate"
        assert bootstraps(guest) == ["first"]
        assert our_warnings(guest) == ""

    def test_a_reinstall_and_a_reboot_run_nothing_again(self, guest, api):
        pid = guest.sh("systemctl show --property MainPID ferrule-agent")
        guest.sh("dpkg --install /root/ferrule-agent.deb; ferrulectl status")
        assert guest.sh("systemctl show --property MainPID ferrule-agent") != pid
        old_boot_id = guest.boot_id()

        guest.sh("systemd-run --on-active=2 systemctl reboot")

        def both_have_rebooted():
            assert field(api.get("FerruleHost", NAME), "status.nodeRef.name") == NAME
            assert drift(api) != "Fail"
            node = api.get("Node", NAME)["status"]["nodeInfo"]["bootID"]
            return api.get("FerruleReport", NAME)["status"]["bootID"] == node != old_boot_id

        wait_for(both_have_rebooted, timeout=SLOW)
        api.wait_condition("FerruleHost", NAME, "NodeLinked", "True")
        wait_running(api, "first")
        assert bootstraps(guest) == ["first"]

    def test_an_unplugged_disk_that_held_data_shows_on_the_node(self, guest, api, ferrulectl):
        api.wait_condition("Node", NAME, "FerruleHardwareHealthy", "True", timeout=SLOW)
        guest.sh("mkfs.ext4 -q /dev/disk/by-id/wwn-0x5000c50000000002")
        wait_inventory(api, lambda inventory: serials(inventory, contents="ext4") >= {"SCSI123"})

        guest.monitor("device_del", id="scsi-disk")

        assert "SCSI123" in api.wait_condition("Node", NAME, "FerruleHardwareHealthy", "False", timeout=180)["message"]
        checks = api.get("FerruleReport", NAME)["status"]["checks"]
        assert [check["name"] for check in checks if check["result"] == "Fail"] == ["hardware-drift"]
        ferrulectl("accept", NAME)
        api.wait_condition("Node", NAME, "FerruleHardwareHealthy", "True")

    def test_deleting_the_machine_resets_the_host(self, guest, api):
        boot_id = guest.boot_id()
        release(api, guest, "first")
        assert guest.boot_id() != boot_id, "the kubelet's packet filter rules take a reboot"

    def test_a_prepare_hook_reboots_the_host_before_a_second_join(self, guest, api):
        guest.write("/etc/ferrule/hooks/prepare.d/10-reboot-once", REBOOT_HOOK, "755")
        old_boot_id = guest.boot_id()

        cluster.create_machine(api, "second", cleanup="Reboot")

        wait_running(api, "second")
        assert guest.sh("cat /var/log/prepared").split() == [old_boot_id, guest.boot_id()]
        assert guest.boot_id() != old_boot_id
        assert bootstraps(guest) == ["first", "second"]

    def test_cleanup_reboot_frees_the_host_from_its_next_boot(self, guest, api):
        old_boot_id = guest.boot_id()
        release(api, guest, "second")
        assert api.get("FerruleReport", NAME)["status"]["bootID"] == guest.boot_id() != old_boot_id

    def test_a_power_cut_fails_the_bootstrap_and_runs_nothing_again(self, guest, api):
        user = api.get("FerruleHost", NAME)["spec"]["user"]
        cluster.create_machine(api, "third", before_join=["touch /run/started; sleep infinity"])
        wait_for(lambda: guest.sh("ls /run | grep -x started", check=False), what="bootstrap to start", timeout=SLOW)

        guest.cut_power()
        guest.power_on()

        host = wait_phase(api, "Failed")
        assert "Interrupted" in condition(host, "Bootstrapped")["reason"]
        assert host["spec"]["user"] == user and "enrollment" not in host["status"]
        holds(lambda: bootstraps(guest), lambda names: names == ["first", "second", "third"], seconds=10)
        release(api, guest, "third")
