"""The harness's own promises, on which the safety and the meaning of every other test rest."""

import os
import socket
from pathlib import Path

import pytest
import requests

from harness.api import Api, ApiError
from harness.node import register_node
from harness.process import run
from harness.wait import wait_for


def test_a_host_writes_nothing_to_the_machine(host):
    name = f"written-by-{host.name}"
    for folder in ("/", "/etc", "/var/lib", "/var/run", "/usr/bin", "/root", "/tmp", "/dev/shm"):
        host.run("touch", f"{folder}/{name}")
        host.write(f"{folder}/{name}", "from outside")
        assert host.run("cat", f"{folder}/{name}").stdout == "from outside"
        assert not Path(folder, name).exists()

    for path in (__file__, "/proc/sys/kernel/panic", "/sys/block"):
        assert host.run("test", "-e", path, "-a", "!", "-w", path, check=False).returncode == 0, path
    assert host.run("find", "/dev", "/run", "-type", "b", "-o", "-type", "s").stdout == ""
    assert host.run("readlink", "/proc/self/ns/pid").stdout.strip() != os.readlink("/proc/self/ns/pid")


def test_a_reboot_keeps_the_disk_and_nothing_else(host):
    host.write("/var/lib/kept", "yes")
    host.write("/run/lost", "yes")
    host.run("sh", "-c", "setsid sleep 1000 >/dev/null 2>&1 &")
    wait_for(lambda: "sleep 1000" in host.commands())
    old_boot_id = host.boot_id

    host.reboot(agent=False)

    assert host.read("/var/lib/kept") == "yes"
    assert not host.exists("/run/lost")
    assert "sleep 1000" not in host.commands()
    assert host.read("/proc/sys/kernel/random/boot_id").strip() == host.boot_id != old_boot_id
    assert host.run("uname", "-n").stdout.strip() == host.name != socket.gethostname()


def test_a_sanitizer_report_is_not_taken_for_an_expected_failure(tmp_path, sanitizer_reports):
    source = "#include <stdlib.h>\nint main(void) { for (int i = 0; i < 9; i++) malloc(7); return 1; }"
    run("cc", "-w", "-fsanitize=address", "-xc", "-", "-o", tmp_path / "leak", input=source)

    with pytest.raises(AssertionError, match="ended with 86"):
        run(tmp_path / "leak", check=False)

    (report,) = sanitizer_reports.iterdir()
    assert "SUMMARY: AddressSanitizer" in report.read_text()
    report.unlink()


def test_a_timeout_shows_the_last_value():
    with pytest.raises(AssertionError, match=r"(?s)the phase.*KeyError.*Pending"):
        wait_for(lambda: {"phase": "Pending"}, lambda value: value["nodeRef"], what="the phase", timeout=0)


def test_the_audit_log_counts_refused_writes_too(control_plane, api, proxy):
    nobody = Api(control_plane.user_config("nobody", namespace=api.namespace, server=proxy.url))
    mark = control_plane.audit_mark()
    register_node(api, "n01", "boot")
    with pytest.raises(ApiError, match="403"):
        nobody.new("ConfigMap", "refused")

    writes = wait_for(lambda: control_plane.writes("nobody", since=mark))
    assert [(write["verb"], write["resource"], write["code"]) for write in writes] == [("create", "configmaps", 403)]

    proxy.cut(refuse=True)
    with pytest.raises(requests.ConnectionError):
        nobody.request("GET", "/version")
    proxy.heal()
    assert nobody.request("GET", "/version")["major"] == "1"
