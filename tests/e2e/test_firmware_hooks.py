"""The shipped hooks, with stand-ins that print what the real tools do."""

import json

import pytest

from harness.paths import SOURCE

HOOKS = SOURCE / "firmware-hooks"
INVENTORY = {
    "disks": [
        {"name": "nvme0n1", "transport": "nvme", "serial": "N0"},
        {"name": "nvme0n2", "transport": "nvme", "serial": "N0"},
        {"name": "nvme1n1", "transport": "nvme", "serial": "N1"},
        {"name": "sda", "transport": "sata", "serial": "A"},
        {"name": "sdb", "transport": "sas", "serial": "B"},
        {"name": "sdc", "transport": "fc"},
    ],
    "nics": [{"name": "eno1", "model": "Ethernet X710", "driver": "i40e"}, {"name": "ens3", "driver": "virtio_net"}],
}
FWUPD_FLAGS = "--no-unreported-check --no-metadata-check"
BIOS = {"Name": "System Firmware", "DeviceId": "a45d", "Vendor": "Example", "Version": "2.19.1"}
BIOS["Flags"] = ["internal", "updatable", "needs-reboot"]


@pytest.fixture
def tools(host):
    """A host whose PATH has only what the hooks need. tools(NAME, {ARGUMENTS: (OUTPUT, STATUS)}) adds a stand-in."""
    for program in ("jq", "cat"):
        host.symlink(f"/opt/tools/{program}", f"/usr/bin/{program}")

    def add(name, answers):
        cases = ""
        for arguments, (output, status) in answers.items():
            text = output if isinstance(output, str) else json.dumps(output, indent=2)
            cases += f"'{arguments}') cat <<'END'\n{text}\nEND\nexit {status};;\n"
        script = f'#!/bin/sh\necho "$*" >>/root/calls\ncase "$*" in\n{cases}esac\nexit 99\n'
        host.write(f"/opt/tools/{name}", script, 0o755)

    return add


def run_hook(host, name, inventory=INVENTORY, **environment):
    document = json.dumps({"inventory": inventory})
    return host.run(HOOKS / name, input=document, env={"PATH": "/opt/tools", **environment}, check=False)


def findings(host, name):
    result = run_hook(host, f"inspect.d/{name}")
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def verdicts(host, name):
    return [(check["result"], check["message"]) for check in findings(host, name)["checks"]]


def test_without_its_tool_or_device_a_hook_does_not_apply(host, tools):
    names = sorted(
        str(path.relative_to(HOOKS))
        for path in HOOKS.glob("*.d/*")
        if path.parent.name not in ("release.d", "kubernetes.d")
    )
    assert [run_hook(host, name, FERRULE_FWUPD_APPLY="true").returncode for name in names] == [77] * 9
    for tool in ("ipmitool", "nvme", "smartctl", "ethtool", "lldpcli"):
        tools(tool, {})
    assert [run_hook(host, name, {}).returncode for name in names] == [77] * 9
    assert not host.exists("/root/calls")


def fwupd_answers(updates):
    return {
        f"get-devices --json {FWUPD_FLAGS}": ({"Devices": [BIOS, {"Name": "No version", "DeviceId": "b1"}]}, 0),
        f"get-updates --json {FWUPD_FLAGS}": ({"Devices": updates}, 0) if updates else ("", 2),
        f"update --assume-yes --no-reboot-check {FWUPD_FLAGS}": ("Successfully installed firmware", 0),
    }


def test_fwupd(host, tools):
    tools("fwupdmgr", fwupd_answers([]))
    assert verdicts(host, "10-fwupd") == [("Pass", "fwupd has no updates")]
    assert run_hook(host, "prepare.d/10-fwupd", FERRULE_FWUPD_APPLY="true").returncode == 0

    update = {**BIOS, "Releases": [{"Version": "2.21.0"}, {"Version": "2.20.0"}]}
    tools("fwupdmgr", fwupd_answers([update]))
    found = findings(host, "10-fwupd")
    component = {"name": "System Firmware", "version": "2.19.1", "vendor": "Example", "device": "a45d"}
    assert found["components"] == [{**component, "availableVersion": "2.21.0"}]
    assert found["checks"][0]["message"] == "fwupd has updates: System Firmware 2.21.0"

    assert run_hook(host, "prepare.d/10-fwupd").returncode == 77
    assert "--assume-yes" not in host.read("/root/calls")
    assert run_hook(host, "prepare.d/10-fwupd", FERRULE_FWUPD_APPLY="true").returncode == 75
    assert run_hook(host, "operation.d/update-firmware").returncode == 75
    refused = host.run(
        HOOKS / "operation.d/update-firmware",
        input='{"parameters": {"device": "a45d"}}',
        env={"PATH": "/opt/tools"},
        check=False,
    )
    assert (refused.returncode, refused.stderr) == (1, "update-firmware takes no parameters\n")
    tools("fwupdmgr", fwupd_answers([{**update, "Flags": ["updatable"]}]))
    assert run_hook(host, "prepare.d/10-fwupd", FERRULE_FWUPD_APPLY="true").returncode == 0
    assert host.read("/root/calls").count("--assume-yes") == 3

    tools("fwupdmgr", {})
    assert run_hook(host, "inspect.d/10-fwupd").returncode == 1
    assert run_hook(host, "prepare.d/10-fwupd", FERRULE_FWUPD_APPLY="true").returncode == 1


def ipmi_answers(supply, fan):
    controller = (
        "Device ID                 : 32\nFirmware Revision         : 5.10\nManufacturer Name         : DELL Inc"
    )
    lan = "IP Address Source       : Static Address\nIP Address              : 192.0.2.200\n"
    lan += "MAC Address             : 4c:d9:8f:00:00:01\nDefault Gateway IP      : 192.0.2.1"
    return {
        "mc info": (f"{controller}\nAux Firmware Rev Info     :\n    0x00", 0),
        "lan print": (lan, 0),
        "sdr type Power Supply": (
            f"Status | 85h | ok  | 10.1 | Presence detected\nStatus | 86h | ok  | 10.2 | {supply}",
            0,
        ),
        "sdr type Fan": (f"Fan1A            | 38h | {fan}\nFan2A            | 39h | ns  |  7.1 | No Reading", 0),
    }


def test_ipmi(host, tools):
    host.write("/dev/ipmi0", "")
    tools("ipmitool", ipmi_answers("Presence detected", "ok  |  7.1 | 5880 RPM"))
    found = findings(host, "20-ipmi")
    assert found["bmc"] == {
        "vendor": "DELL Inc",
        "firmware": "5.10",
        "address": "192.0.2.200",
        "mac": "4c:d9:8f:00:00:01",
    }
    assert [(check["name"], check["result"]) for check in found["checks"]] == [
        ("power-supplies", "Pass"),
        ("fans", "Pass"),
    ]

    tools("ipmitool", ipmi_answers("Presence detected, Failure detected", "lcr |  7.1 | 120 RPM"))
    assert verdicts(host, "20-ipmi") == [
        ("Fail", "Status (10.2) has failed"),
        ("Warn", "Fan1A (7.1) is past its critical threshold"),
    ]
    answers = ipmi_answers("Presence detected, Failure detected, Power Supply AC lost", "lnc |  7.1 | 700 RPM")
    tools("ipmitool", {**answers, "lan print": ("", 1)})
    assert [result for result, _ in verdicts(host, "20-ipmi")] == ["Warn", "Warn"]


@pytest.mark.parametrize(
    ("sensor", "result"),
    [
        ("lnr | 7.1 | 0 RPM", "Warn"),
        ("ok  | 7.1 | Transition to Off Line", "Warn"),
        ("ok  | 7.1 | Predictive Failure Asserted", "Warn"),
        ("ok  | 7.1 | Predictive Failure Deasserted", "Pass"),
        ("ok  | 7.1 | Non-Redundant: Insufficient Resources", "Warn"),
        ("ok  | 7.1 | Transition to Non-recoverable", "Fail"),
    ],
)
def test_only_a_fan_that_is_said_to_be_broken_fails(host, tools, sensor, result):
    host.write("/dev/ipmi0", "")
    tools("ipmitool", ipmi_answers("Presence detected", sensor))
    assert verdicts(host, "20-ipmi")[1][0] == result


@pytest.mark.parametrize(
    ("log", "verdict"),
    [
        ({"critical_warning": 0, "percent_used": 3}, ("Pass", "no NVMe drive has a warning")),
        ({"critical_warning": 0, "percent_used": 104}, ("Warn", "nvme1n1 (N1) is past its rated endurance")),
        ({"critical_warning": 4, "percent_used": 101}, ("Warn", "nvme1n1 (N1) is past its rated endurance")),
        ({"critical_warning": 4, "percent_used": 20}, ("Fail", "nvme1n1 (N1) is no longer reliable")),
        ({"critical_warning": {"value": 2}}, ("Warn", "nvme1n1 (N1) is outside its temperature range")),
        ({"critical_warning": 9}, ("Fail", "nvme1n1 (N1) has too few spare blocks; nvme1n1 (N1) has become read-only")),
        ("NVMe status: Invalid Log Page", ("Unknown", "nvme1n1 (N1) did not give its health log")),
    ],
)
def test_nvme(host, tools, log, verdict):
    logs = {"nvme0n1": {"critical_warning": 0, "temperature": 311, "avail_spare": 100}, "nvme1n1": log}
    tools("nvme", {f"smart-log /dev/{name} --output-format=json": (logs[name], 0) for name in logs})
    assert verdicts(host, "30-nvme") == [verdict]


def test_nvme_cli_3(host, tools):
    answers = {
        f"log smart /dev/{name} --output-format=json": ({"critical_warning": 0}, 0) for name in ("nvme0n1", "nvme1n1")
    }
    tools("nvme", {"version": ("nvme version 3.1 (git 3.1)", 0), **answers})
    assert verdicts(host, "30-nvme") == [("Pass", "no NVMe drive has a warning")]


def test_a_blocked_firmware_update_asks_for_no_reboot(host, tools):
    blocked = {**BIOS, "Flags": ["updatable-hidden", "needs-reboot"], "Releases": [{"Version": "2.21.0"}]}
    tools("fwupdmgr", fwupd_answers([blocked, {**blocked, "Flags": ["needs-reboot"], "Problems": ["lid-is-closed"]}]))
    assert run_hook(host, "operation.d/update-firmware").returncode == 0
    assert "--assume-yes" not in host.read("/root/calls")


def test_smart(host, tools):
    def verdict_with(status, **report):
        asleep = {"smartctl": {"exit_status": 0, "messages": [{"string": "Device is in STANDBY mode, exit(0)"}]}}
        answers = {"sat --nocheck=standby,0 /dev/sda": (asleep, 0)}
        answers["scsi --nocheck=standby,0 /dev/sdb"] = ({"smartctl": {"exit_status": status}, **report}, status)
        tools("smartctl", {f"--json --health --device={rest}": answer for rest, answer in answers.items()})
        return verdicts(host, "40-smart")[0]

    assert verdict_with(64, smart_status={"passed": True}) == ("Pass", "SMART predicts no failure")
    assert verdict_with(8, smart_status={"passed": False}) == ("Fail", "SMART predicts the failure of sdb (B)")
    warm = {"passed": False, "scsi": {"asc": 11, "ie_string": "too warm"}}
    assert verdict_with(8, smart_status=warm) == ("Warn", "sdb (B): too warm")
    assert verdict_with(2) == ("Unknown", "no SMART verdict from sdb (B)")


def test_nic_firmware_reaches_the_inventory_and_the_firmware_check(host, tools):
    answer = "driver: i40e\nversion: 6.1.0\nfirmware-version: {}\nexpansion-rom-version: \nbus-info: 0000:3b:00.0"
    firmware = {"eno1": "8.50 0x8000b6c7 1.3082.0", "ens3": "", "eth0": "7.10 0x800075e6 19.5.12"}
    tools("ethtool", {f"--driver {name}": (answer.format(version), 0) for name, version in firmware.items()})
    assert findings(host, "50-ethtool") == {
        "components": [{"name": "Ethernet X710", "version": firmware["eno1"], "device": "eno1"}]
    }

    host.write("/etc/ferrule/hooks/inspect.d/50-ethtool", (HOOKS / "inspect.d/50-ethtool").read_text(), 0o755)
    rules = [{"component": "*XXV710*", "minVersion": "8.50"}]
    host.configure(hooks={"environment": {"PATH": "/opt/tools"}}, checks={"firmware": rules})
    assert "is at 7.10 0x800075e6 19.5.12, below 8.50" in host.ferrulectl("check", check=False).stdout
