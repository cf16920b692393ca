"""Bootstrap that goes wrong, as it shows on upstream's Machine."""

import gzip
import time

from harness.api import condition, encode
from harness.assignment import SENTINEL
from harness.wait import wait_for
from metal import CONTROL_PLANE, JOIN


def test_a_failure_reaches_the_machine_within_seconds(metal, api, tmp_path, ferrulectl):
    (host,) = metal.add_hosts(1)
    failing = f"{metal.note('kubeadm')}\ntouch {tmp_path}/failed\necho 'preflight: port 6443 is in use' >&2\nexit 3"
    host.install("/usr/bin/kubeadm", failing)
    metal.add_cluster()
    metal.add_kubeadm_machine("m1", {"postKubeadmCommands": ["true"]}, CONTROL_PLANE, cleanup="Reset")

    def message():
        return condition(api.get("Machine", "m1"), "InfrastructureReady")["message"]

    shown = wait_for(message, lambda text: "Bootstrap failed" in text)
    delay = time.time() - (tmp_path / "failed").stat().st_mtime
    print(f"shown after {delay:.1f} s:\n{shown}")
    assert delay < 15
    assert "(kubeadm)" in shown
    assert "Exit status: 3" in shown
    assert "preflight" not in shown
    wait_for(lambda: "preflight: port 6443 is in use" in ferrulectl("explain", "machine/m1", check=False).stdout)

    # It is not tried again, and cleanup needs neither kubeadm nor the data.
    host.path("/usr/bin/kubeadm").unlink()
    api.delete("Secret", "m1")
    api.delete("Machine", "m1")
    api.wait_gone("Machine", "m1")
    metal.wait_phase("Available", host)
    assert metal.journal(host) == ["prepare", "kubeadm", "release"]
    assert api.get("FerruleHost", host.name)["status"]["lastFailure"]["exitStatus"] == 3


def test_bootstrap_runs_once_through_restarts_and_is_judged_by_its_sentinel(metal, api, tmp_path):
    restarted, cut_off, sloppy = metal.add_hosts(3)
    metal.add_cluster()
    pause = f"{metal.note('paused')}\nuntil [ -e {tmp_path}/go ]; do sleep 0.1; done\n{JOIN}"
    metal.add_machine("restarted", pause, restarted)
    metal.add_machine("cut-off", pause, cut_off)
    metal.add_machine("sloppy", host=sloppy, data=f"#cloud-config\nruncmd:\n- 'false'\n- {JOIN}\n")

    metal.wait_note(restarted, "paused")
    restarted.agent.kill()
    restarted.restart_agent()
    metal.wait_note(cut_off, "paused")
    cut_off.power_off()
    cut_off.power_on()
    (tmp_path / "go").touch()
    assert "restarted" in metal.wait_reason("cut-off", "BootstrapInterrupted")
    metal.wait_running("sloppy")
    metal.wait_running("restarted")

    # A reboot under another host name, with all status lost.
    restarted.agent.stop()
    restarted.set_hostname(f"{restarted.name}.example.test")
    for kind, name in (
        ("FerruleReport", restarted.name),
        ("FerruleHost", restarted.name),
        ("FerruleMachine", "restarted"),
    ):
        api.patch_status(kind, name, None)
    restarted.reboot()
    api.wait_field("FerruleReport", restarted.name, "status.assignment.state", "Succeeded")
    api.wait_field("FerruleMachine", "restarted", "status.nodeRef.name", restarted.name)
    assert metal.journal(restarted) == ["prepare", "restarted", "paused"]
    assert metal.journal(cut_off) == ["prepare", "cut-off", "paused"]


def test_files_and_variables_from_the_kubeadm_provider(metal, api):
    good, bad = metal.add_hosts(2)
    good.write("/etc/long", 100 * "o")
    good.write("/etc/appended", "first\n")
    metal.add_cluster()
    files = [
        {"path": "/etc/long", "content": "x", "owner": "root"},
        {"path": "/etc/appended", "content": "second", "append": True},
        {"path": "/etc/packed", "content": encode(gzip.compress(b"{{ kept }}")), "encoding": "gzip+base64"},
        {"path": "/etc/names", "content": "{{ ds.meta_data.hostname }} {{ ds.meta_data.local_hostname }}"},
    ]
    metal.add_kubeadm_machine("good", {"files": files}, CONTROL_PLANE, hostName=good.name)
    metal.add_kubeadm_machine("bad", {"preKubeadmCommands": ["echo {{ nope }}"]}, hostName=bad.name)

    metal.wait_running("good")
    written = [good.read(each["path"]) for each in files]
    assert written == ["x\n", "first\nsecond\n", "{{ kept }}", f"{good.name} {good.name}\n"]
    assert good.exists(SENTINEL)
    api.wait("Machine", "bad", lambda seen: "unknown variable" in condition(seen, "InfrastructureReady")["message"])
    assert metal.journal(bad) == []
