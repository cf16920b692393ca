"""Free hosts are patched, rebooted, read and configured with no command on any of them."""

import hashlib
import time

import pytest

from harness.api import condition, field
from harness.lab import parts
from harness.lab.management import SLOW
from harness.process import run
from harness.wait import wait_for

NEXT_VERSION = "99.0"


@pytest.fixture(scope="module")
def hosts(fleet):
    with fleet(3) as enrolled:
        yield enrolled


def make_repository(folder):
    """The files of an APT repository that has the agent again, in a later version."""
    run("dpkg-deb", "--raw-extract", parts.AGENT_DEB, folder / "package")
    control = folder / "package/DEBIAN/control"
    fields = [
        f"Version: {NEXT_VERSION}" if line.startswith("Version:") else line for line in control.read_text().splitlines()
    ]
    control.write_text("\n".join([*fields, ""]))
    run("dpkg-deb", "--build", "--root-owner-group", "-Zgzip", folder / "package", folder / "agent.deb")
    package = (folder / "agent.deb").read_bytes()
    fields += ["Filename: ./agent.deb", f"Size: {len(package)}", f"SHA256: {hashlib.sha256(package).hexdigest()}", ""]
    return {"agent.deb": package, "Packages": "\n".join(fields)}


def test_the_agent_replaces_itself_host_by_host_up_to_the_first_failure(hosts, management, tmp_path):
    api, servers = hosts
    repository = make_repository(tmp_path)
    for server in servers:
        server.shell("rm -f /etc/apt/sources.list.d/*")
        server.write("/etc/apt/sources.list", "deb [trusted=yes] file:/srv/repository ./\n")
        for name, content in repository.items():
            server.write(f"/srv/repository/{name}", content)
    servers[1].write("/srv/repository/agent.deb", "damaged")

    def agents():
        version, process = (
            "dpkg-query -W -f '${Version}' ferrule-agent",
            "systemctl show --value -p MainPID ferrule-agent",
        )
        return [(server.shell(version), server.shell(process)) for server in servers]

    before = agents()
    command = ["run", "-n", api.namespace, "update-packages", "--all", "--param", "packages=ferrule-agent"]
    result = management.ferrulectl(*command, check=False, timeout=SLOW)
    assert result.returncode == 1, result.stdout + result.stderr
    (operation,) = api.list("FerruleOperation")
    phases = {host["name"]: host["phase"] for host in operation["status"]["hosts"]}
    assert [phases[server.name] for server in servers] == ["Succeeded", "Failed", "Pending"], result.stdout
    after = agents()
    assert after[0][0] == NEXT_VERSION and after[0][1] != before[0][1]
    assert after[1:] == before[1:]
    assert "agent.deb" in management.ferrulectl("logs", "-n", api.namespace, servers[1].name, "--operation").stdout


def test_a_free_host_reboots_and_shows_its_journal(hosts, management):
    api, (server, *_) = hosts
    management.ferrulectl("reboot", "-n", api.namespace, server.name, timeout=SLOW)
    assert server.boots == 2
    journal = management.ferrulectl("logs", "-n", api.namespace, server.name, "-u", "ferrule-agent", "--since", "1h")
    assert "rebooting, for" in journal.stdout


def test_a_profile_adds_a_check_and_a_hook_and_an_invalid_one_changes_nothing(hosts):
    api, servers = hosts

    def results(server):
        return {
            check["name"]: check["result"] for check in field(api.get("FerruleReport", server.name), "status.checks")
        }

    def all_show_it():
        return all({"site": "Warn", "units": "Fail"}.items() <= results(server).items() for server in servers)

    script = """#!/bin/sh\necho '{"checks": [{"name": "site", "result": "Warn", "message": "seen"}]}'\n"""
    spec = {
        "hostSelector": {},
        "settings": {"checks": {"requiredUnits": ["absent.service"]}},
        "hooks": [{"stage": "inspect", "name": "60-site", "script": script}],
    }
    start = time.monotonic()
    api.new("FerruleHostProfile", "site", spec=spec)
    wait_for(all_show_it)
    print(f"the profile showed on all hosts after {time.monotonic() - start:.1f} s")

    api.patch(
        "FerruleHostProfile", "site", {"spec": {"settings": {"checks": {"requiredUnits": None, "minCPUs": "many"}}}}
    )
    for server in servers:
        host = api.wait(
            "FerruleHost", server.name, lambda host: "minCPUs" in condition(host, "ProfilesApplied")["message"]
        )
        assert condition(host, "ProfilesApplied")["status"] == "False"
    assert all_show_it()
