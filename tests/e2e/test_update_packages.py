"""operation.d/update-packages: with the real apt and a repository of made-up packages, and with a stand-in for dnf."""

import fcntl
import hashlib
import json

import pytest

from harness.paths import SOURCE
from harness.wait import wait_for

HOOK = SOURCE / "firmware-hooks/operation.d/update-packages"
REPOSITORY = "/var/repository"
NAMES = ["editor", "shell", "kubelet", "kubernetes-cni"]


def build(host, name, version, script="true"):
    """Returns the package's entry for an index."""
    tree, file = f"/tmp/{name}-{version}", f"{name}_{version}.deb"
    control = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: a <a@b.test>\nDescription: x\n"
    host.write(f"{tree}/DEBIAN/control", control)
    host.write(f"{tree}/DEBIAN/conffiles", f"/etc/{name}.conf\n")
    host.install(f"{tree}/DEBIAN/postinst", script)
    host.write(f"{tree}/etc/{name}.conf", f"as of {version}\n")
    host.run("dpkg-deb", "-Znone", "--build", tree, f"{REPOSITORY}/{file}")
    content = host.path(f"{REPOSITORY}/{file}").read_bytes()
    return f"{control}Filename: ./{file}\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n\n"


@pytest.fixture
def debian(host):
    """Has version 1 of each of NAMES, and no other package. Its one repository has version 2."""
    host.run("rm", "-rf", "/etc/apt", "/etc/dpkg", "/var/lib/dpkg", "/var/lib/apt", "/var/cache/apt")
    host.run("mkdir", "-p", REPOSITORY, "/var/lib/dpkg/updates", "/var/cache/apt/archives/partial")
    host.write("/var/lib/dpkg/status", "")
    host.write("/etc/apt/sources.list", f"deb [trusted=yes] copy:{REPOSITORY} ./\n")
    host.write("/etc/apt/apt.conf.d/test", 'APT::Sandbox::User "root"; Dpkg::Use-Pty "false";\n')
    for name in NAMES:
        build(host, name, 1)
    host.run("dpkg", "--install", *(f"{REPOSITORY}/{name}_1.deb" for name in NAMES))
    scripts = {"shell": "touch /run/reboot-required"}
    host.write(f"{REPOSITORY}/Packages", "".join(build(host, name, 2, scripts.get(name, "true")) for name in NAMES))
    return host


def update(host, env=None, **parameters):
    return host.run(HOOK, input=json.dumps({"parameters": parameters}), env=env, check=False)


def updated(host):
    listed = host.run("dpkg-query", "--show", "--showformat=${Package}=${Version} ").stdout.split()
    return [entry[:-2] for entry in listed if entry.endswith("=2")]


def test_apt_updates_what_is_named_and_then_all_but_kubernetes(debian):
    debian.write("/etc/editor.conf", "the site's\n")
    result = update(debian, packages=" editor, ")
    assert (result.returncode, updated(debian)) == (0, ["editor"]), result.stderr
    assert debian.read("/etc/editor.conf") == "the site's\n"

    debian.write("/etc/apt/preferences", "Package: shell\nPin: version 1\nPin-Priority: 1001\n")
    debian.write("/etc/apt/preferences.d/kubelet", "Package: kubelet\nPin: version 2\nPin-Priority: 1001\n")
    assert (update(debian).returncode, updated(debian)) == (0, ["editor"])
    debian.run("rm", "/etc/apt/preferences")
    assert (update(debian).returncode, updated(debian)) == (75, ["editor", "shell"])
    assert debian.run("apt-mark", "showhold").stdout == ""


def test_bad_parameters_and_a_failed_refresh_change_nothing(debian):
    for parameters, cause in [
        ({"packages": "editor kubelet"}, "kubelet belongs to Kubernetes"),
        ({"packages": "editor,absent"}, "absent is not installed"),
        ({"packages": "editor-"}, "editor- is not installed"),
        ({"packages": "--purge"}, "not the name of a package"),
        ({"packages": "*"}, "not the name of a package"),
        ({"packages": ""}, "is empty"),
        ({"package": "editor"}, "not: package"),
    ]:
        result = update(debian, **parameters)
        assert result.returncode == 1 and cause in result.stderr

    # Left to itself, apt only warns of a server that does not answer. No test listens on this port.
    debian.write("/etc/apt/sources.list.d/down.list", "deb [trusted=yes] http://127.0.0.1:1/ ./\n")
    debian.write("/etc/apt/apt.conf.d/once", 'Acquire::Retries "0"; Acquire::http::Proxy "DIRECT";\n')
    result = update(debian)
    assert result.returncode == 1 and "apt-get failed" in result.stderr
    assert updated(debian) == []


def test_apt_waits_for_the_lock(debian):
    with debian.path("/var/lib/dpkg/lock-frontend").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        debian.install("/root/run", f"echo '{{}}' | {HOOK} 2>/root/log; echo $? >/root/status; exec sleep 1000")
        running = debian.spawn("/root/run")
        wait_for(lambda: debian.exists("/root/log") and "Could not get lock" in debian.read("/root/log"))
    wait_for(lambda: debian.exists("/root/status") and debian.read("/root/status") == "75\n")
    running.kill()
    assert updated(debian) == ["editor", "shell"]


def test_dnf(host):
    host.write("/var/lib/dpkg/status", "")
    host.install("/usr/local/bin/rpm", '[ "$3" = openssl ]')

    def install_dnf(upgrade, hint):
        script = f'case $1 in needs-restarting) echo "{hint}"; exit 1;; *) echo "$*" >/root/call; {upgrade};; esac'
        host.install("/usr/local/bin/dnf", script)

    install_dnf("true", "No such command: needs-restarting.")
    assert update(host, packages="openssl").returncode == 0
    call = host.read("/root/call").split()
    assert call[-2:] == ["upgrade", "openssl"] and {"--exclude=kubelet", "--exclude=kubernetes*"} < set(call)
    assert update(host, packages="absent").returncode == 1

    install_dnf("true", "Reboot is required to fully utilize these updates.")
    assert update(host).returncode == 75
    install_dnf("mkdir -p /boot; touch /boot/vmlinuz-6.1", "No such command: needs-restarting.")
    assert update(host).returncode == 75
    install_dnf("exit 1", "")
    assert update(host).returncode == 1
