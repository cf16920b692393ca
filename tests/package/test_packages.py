"""The DEBs and RPMs: what installing, upgrading and removing them does to a host."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.paths import SOURCE, VERSION
from harness.process import run
from harness.wait import wait_for

ENABLED = "/etc/systemd/system/multi-user.target.wants/ferrule-{}.service"
KUBELET_CONF = "/etc/kubernetes/kubelet.conf"
OLD_PACKAGES = Path(os.environ["FERRULE_OLD_PACKAGES"])
NAMES = ("ferrulectl", "ferrule-agent", "ferrule-controller")


@dataclass
class Format:
    pattern: str
    install: list
    upgrade: list
    remove: list
    contents: list

    def files(self, built, *names):
        return [built(self.pattern.format(name)) for name in names or NAMES]


# Triggers would spend seconds on the index of man pages. Apt, too, lets dpkg deconfigure a package that another breaks.
DPKG = ["dpkg", "--no-triggers", "--auto-deconfigure"]
# The machine's libraries are not in RPM's database, hence --nodeps.
RPM = ["rpm", "--force-debian", "--nodeps"]
FORMATS = {
    "deb": Format("deb/{}_*.deb", [*DPKG, "-i"], [*DPKG, "-i"], [*DPKG, "-r"], ["dpkg-deb", "-c"]),
    "rpm": Format("rpm/RPMS/*/{}-[0-9]*.rpm", [*RPM, "-i"], [*RPM, "-U"], [*RPM, "-e"], ["rpm", "-qlp"]),
}


@pytest.fixture(params=FORMATS)
def package(request):
    return FORMATS[request.param]


def test_installing_in_an_image_starts_nothing_and_makes_no_identity(package, built, host):
    host.write("/etc/machine-id", "")

    host.run(*package.install, *package.files(built))

    assert "ferrule" not in host.run("sh", "-c", "cat /proc/[0-9]*/comm").stdout
    assert host.run("find", "/etc/ferrule", "/var/lib/ferrule", "-type", "f", check=False).stdout == ""
    assert host.read("/etc/machine-id") == ""
    assert host.exists(ENABLED.format("agent"))
    assert host.run("getent", "group", "ferrule").stdout.startswith("ferrule:")


def test_the_installed_units_are_valid_and_sandboxed(built, host):
    host.run(*DPKG, "-i", *FORMATS["deb"].files(built))

    assert not host.exists(ENABLED.format("controller"))
    units = [unit.name for unit in (SOURCE / "systemd").glob("ferrule-*")]
    assert "ferrule" not in host.run("systemd-analyze", "verify", "--man=no", *units).stderr
    for unit in units:
        if unit.endswith(".service"):
            host.run("systemd-analyze", "security", "--offline=true", "--threshold=40", unit)


def test_an_upgrade_from_the_last_release_and_a_removal_keep_configuration_state_and_the_node(package, built, host):
    host.run(*package.install, *OLD_PACKAGES.glob(package.pattern.format("ferrule-agent")))
    host.configure(nodeName="kept")
    host.write(KUBELET_CONF, "a Node runs here")
    host.write("/var/lib/ferrule/marker", "state")

    host.run(*package.upgrade, *package.files(built, "ferrulectl", "ferrule-agent"))

    assert host.exists(ENABLED.format("agent"))
    running = host.spawn("/usr/bin/ferrule-agent")
    assert wait_for(host.status)["node"]["name"] == "kept"
    running.stop()

    host.run(*package.remove, "ferrule-agent")

    assert not host.exists("/usr/bin/ferrule-agent")
    assert host.run("kubectl-ferrule", "--version").stdout == f"ferrulectl {VERSION}\n"
    assert not host.exists("/usr/lib/ferrule")
    assert not host.exists(ENABLED.format("agent"))
    for kept in ("/etc/ferrule/agent.yaml", "/var/lib/ferrule/marker", KUBELET_CONF):
        assert host.exists(kept)


def test_apt_brings_ferrulectl_along_when_it_upgrades_the_agent(built, host):
    host.run(*DPKG, "-i", *OLD_PACKAGES.glob("deb/ferrule-agent_*.deb"))
    host.run("mkdir", "/var/repository")
    host.run("cp", *FORMATS["deb"].files(built), "/var/repository")
    host.run("sh", "-ec", "rm -f /etc/apt/sources.list.d/*; cd /var/repository; apt-ftparchive packages . >Packages")
    host.write("/etc/apt/sources.list", "deb [trusted=yes] file:/var/repository ./\n")

    host.run("sh", "-ec", "apt-get update; apt-get install -y --only-upgrade ferrule-agent")

    assert host.run("dpkg", "--search", "/usr/bin/ferrulectl").stdout == "ferrulectl: /usr/bin/ferrulectl\n"
    assert host.run("ferrule-agent", "--version").stdout == f"ferrule-agent {VERSION}\n"


def test_a_purge_removes_the_agents_files_and_no_others(built, host):
    host.run(*DPKG, "-i", *FORMATS["deb"].files(built))
    ours = ["/var/lib/ferrule/marker", "/etc/ferrule/kubeconfig", "/etc/ferrule/agent.d/site.yaml"]
    others = [KUBELET_CONF, "/etc/ferrule/controller.kubeconfig"]
    for path in ours + others:
        host.write(path, "text")

    host.run(*DPKG, "--purge", "ferrule-agent")

    assert [path for path in ours + others if host.exists(path)] == others


def test_each_package_has_its_own_files(package, built):
    contents = [run(*package.contents, file).stdout for file in package.files(built)]
    command = ["bin/ferrulectl", "bin/kubectl-ferrule", "man1/ferrulectl.1", "completions/ferrulectl", "/_ferrulectl"]
    agent = ["bin/ferrule-agent", "ferrule-agent.socket", "udev/rules.d/", "hooks/inspect.d/", "hooks/release.d/"]
    controller = ["bin/ferrule-controller", "ferrule-controller.service", "man8/ferrule-controller.8", "dashboard.json"]
    for name, parts in zip(NAMES, (command, agent, controller)):
        for part in parts:
            assert [owner for owner, text in zip(NAMES, contents) if part in text] == [name], part


def test_no_macro_is_left_in_a_scriptlet(built):
    scripts = run("rpm", "-qp", "--scripts", built(FORMATS["rpm"].pattern.format("ferrule-agent"))).stdout
    assert "systemctl" in scripts and not re.search(r"%\{?\w", scripts)


def test_lintian_finds_no_error(built):
    run("lintian", "--allow-root", "--fail-on", "error", built("deb/*.changes"), timeout=600)


def test_rpmlint_finds_no_error(built):
    packages = FORMATS["rpm"].files(built)
    settings = ["--rpmlintrc", SOURCE / "packaging/rpm/ferrule.rpmlintrc"]
    assert " 0 errors" in run("rpmlint", *settings, built("rpm/SRPMS/*.rpm"), *packages, timeout=600).stdout


@pytest.mark.parametrize("source", ["tarball", "clone"])
def test_make_install_gives_a_working_agent(source, built, host):
    if source == "tarball":
        fetch = f"tar -xzf {built('ferrule-*.tar.gz')} --strip-components=1"
    else:
        # What a clone would have, taken from the work tree, whose .git may be elsewhere or another user's.
        host.write("/tmp/files", run("git", "-c", "safe.directory=*", "ls-files", "-z", cwd=SOURCE).stdout)
        fetch = f"tar -C {SOURCE} --null -T /tmp/files -c | tar -x && autoreconf --install"
    build = "./configure CFLAGS=-O0 && make -j$(nproc) && make install"

    host.run("sh", "-ec", f"mkdir /tmp/source; cd /tmp/source; {fetch} && {build}; rm -r /tmp/source", timeout=900)

    host.run("systemd-sysusers")
    host.run("getent", "group", "ferrule")
    host.run("systemctl", "enable", "ferrule-agent")
    host.run("systemd-analyze", "verify", "--man=no", "ferrule-agent.service")
    host.spawn("ferrule-agent")
    assert wait_for(host.status)["node"]["name"] == host.name
    assert json.loads(host.run("ferrulectl", "inspect", "--json").stdout)["system"]["vendor"] == "Example"
