"""The agent's side of a bootstrap: when it runs, how it ends, and that it never runs twice."""

import gzip
import json

import pytest

from harness import kubeadm
from harness.api import field
from harness.assignment import RECORDS, SECRET, SENTINEL, install_release_hooks, note
from harness.wait import holds, wait_for

WRITE_SENTINEL = f"mkdir -p /run/cluster-api && echo success > {SENTINEL}"
WAIT_FOR_GO = "until [ -e /run/go ]; do sleep 0.05; done"
TOKEN = "abcdef.0123456789abcdef"

JOIN = f"""## template: jinja
#cloud-config

write_files:
-   path: /run/kubeadm/kubeadm-join-config.yaml
    owner: root:root
    permissions: '0640'
    content: |
      kind: JoinConfiguration
      nodeRegistration:
        name: '{{{{ ds.meta_data.local_hostname }}}}'
        kubeletExtraArgs:
        - name: provider-id
          value: {{{{ ds.meta_data.provider_id }}}}
-   path: /run/cluster-api/placeholder
    content: "x"
runcmd:
  - kubeadm join --config /run/kubeadm/kubeadm-join-config.yaml  && echo success > {SENTINEL}
"""


def runcmd(*commands):
    return f"#cloud-config\nruncmd: {json.dumps(commands)}\n"


def runner_ids(host):
    return host.run("pgrep", "-f", "ferrule-agent --runner", check=False).stdout.split()


def test_a_host_joins_keeps_its_node_name_and_is_reset(assigner, api, control_plane):
    host = assigner.host
    kubeadm.install(host, control_plane)
    install_release_hooks(host)

    assert assigner.bootstrap(JOIN) == {"id": assigner.id, "state": "Succeeded", "reason": "Bootstrapped"}
    assert api.get("Node", host.name)["spec"]["providerID"] == f"ferrule://{api.namespace}/{host.name}"
    assert {"bootstrap", "adopt", "reboot"} <= set(field(api.get("FerruleReport", host.name), "status.capabilities"))

    host.set_hostname(f"{host.name}.example.test")
    host.reboot()
    status = api.wait_field("FerruleReport", host.name, "status.bootID", host.boot_id)["status"]
    assert status["node"]["name"] == host.name
    assert status["assignment"]["state"] == "Succeeded"

    api.delete("Secret", SECRET)
    assigner.release()
    assert kubeadm.calls(host) == ["join", "reset"]
    wait_for(assigner.report, lambda report: not report, what="the report to name no assignment")
    assert not host.status()["node"].get("joined")


def test_it_waits_for_the_secret_and_says_so(assigner, api):
    assigner.allow_secret(False)
    assigner.assign(bootstrap={"secretName": SECRET})
    assert "waiting for the controller" in assigner.wait("Waiting", reason="WaitingForBootstrapData")["message"]

    assigner.allow_secret(True)
    wait_for(assigner.report, lambda report: "not found" in report["message"])
    assigner.set_data(gzip.compress(f"#!/bin/sh\n{note('ran')}".encode()))
    api.patch_status("FerruleHost", assigner.host.name, {"phase": "Provisioning"})
    assigner.wait("Succeeded")
    assert assigner.notes() == ["ran"]


def test_it_runs_once_whatever_is_lost(assigner, api):
    host = assigner.host
    assigner.bootstrap(runcmd(note("ran")))
    spec = api.get("FerruleHost", host.name)["spec"]

    # A move: new objects with no status, and `bootstrap` still there. While the host is missing, nothing is reset.
    assigner.hook("release.d/10-note", note("reset"))
    api.delete("FerruleHost", host.name)
    api.delete("FerruleReport", host.name)
    host.reboot()
    assert host.status()["assignment"]["state"] == "Succeeded"
    api.new("FerruleReport", host.name)
    api.new("FerruleHost", host.name, spec=spec)
    assigner.wait("Succeeded")

    # A restore from a backup that is older than the release.
    assigner.release()
    assigner.patch(spec["assignment"])
    assigner.wait("Failed", reason="AlreadyReleased")
    assert assigner.notes() == ["ran", "reset"]


def test_it_outlives_the_agent(assigner):
    host = assigner.host
    assigner.start(runcmd(note("first"), WAIT_FOR_GO, note("second")))
    assigner.wait_note("first")
    host.agent.kill()
    host.restart_agent()
    assert host.status()["assignment"]["state"] == "Running"
    host.write("/run/go", "")
    assigner.wait("Succeeded")
    assert assigner.notes() == ["first", "second"]


@pytest.mark.parametrize("cause", ["the host restarted", "the runner was killed"])
def test_an_interrupted_run_fails_and_is_not_resumed(assigner, cause):
    host = assigner.host
    assigner.start(runcmd(note("first"), WAIT_FOR_GO, note("second")))
    assigner.wait_note("first")
    if "restarted" in cause:
        host.power_off()
        host.power_on()
    else:
        host.run("kill", "-KILL", *runner_ids(host))

    report = assigner.wait("Failed", reason="BootstrapInterrupted")
    assert cause in report["message"]
    assert report["step"] == "runcmd"
    host.write("/run/go", "")
    holds(assigner.notes, lambda notes: notes == ["first"], seconds=0.3)


@pytest.mark.parametrize("damage", ["", '{"version": 1, "id": "', '{"version": 2}', None])
def test_a_damaged_record_is_not_taken_for_none(assigner, damage):
    host = assigner.host
    assigner.bootstrap(f"#cloud-config\nwrite_files: [{{path: /etc/added}}]\nruncmd: ['{note('ran')}']")
    host.agent.stop()
    record = f"{RECORDS}/{assigner.id}.json"
    host.path(record).unlink() if damage is None else host.write(record, damage)
    host.restart_agent()

    assert record in assigner.wait("Failed", reason="RecordDamaged")["message"]
    assigner.release()
    assert assigner.notes() == ["ran"]
    assert not host.exists("/etc/added")


def test_nothing_runs_until_it_can_be_recorded(assigner):
    host = assigner.host
    host.run("sh", "-c", f"mkdir -p {RECORDS} && mount -t tmpfs -o size=256k full {RECORDS}")
    host.write(f"{RECORDS}/filler", bytes(256 * 1024))
    assigner.start(runcmd(note("ran")))
    assert "No space left on device" in assigner.wait("Waiting", reason="StateNotWritable")["message"]
    assert assigner.notes() == []

    host.path(f"{RECORDS}/filler").unlink()
    assigner.wait("Succeeded")
    assert assigner.notes() == ["ran"]


def test_sentinel_and_exit_status_are_judged_apart(assigner):
    def outcome(data):
        assigner.host.write(SENTINEL, "stale")
        report = assigner.bootstrap(data)
        assigner.release("None")
        return [report.get(key) for key in ("reason", "step", "exitStatus")], report.get("message")

    failed_join = f"false && echo success > {SENTINEL}"
    assert outcome(runcmd(failed_join, "true"))[0] == ["BootstrapFailed", "runcmd[0] (false)", 1]
    assert outcome(runcmd("false", WRITE_SENTINEL, "exit 3")) == (
        ["BootstrappedWithWarnings", None, None],
        "runcmd[0] (false) exited with status 1; runcmd[2] exited with status 3",
    )
    assert outcome(runcmd(f"true || touch {SENTINEL}"))[0] == ["SentinelMissing", None, None]
    assert outcome(runcmd("true", "# remark", "nonesuch")) == (
        ["BootstrapFailed", "runcmd[2]", 127],
        "a command was not found",
    )
    assert outcome(runcmd("set -e", "false && true", "(exit 4)", "true"))[0] == [
        "BootstrapFailed",
        "runcmd[2]",
        4,
    ]
    assert outcome(runcmd("true", "if true", "true"))[0] == ["BootstrapFailed", "runcmd[1]", 2]
    assert outcome("#!/bin/sh\nexit 5")[0] == ["BootstrapFailed", "script", 5]


def test_on_request_a_failure_shows_its_own_output_masked(assigner):
    host = assigner.host
    host.configure(bootstrap={"reportOutput": True})
    host.restart_agent()
    assigner.host.install("/usr/bin/join", 'seq 2000; echo "refused: $2" >&2; exit 7')
    data = runcmd(f"join --token {TOKEN} && {WRITE_SENTINEL}", "seq 5000 6000")
    report = assigner.bootstrap(data)
    assert report["exitStatus"] == 7
    assert report["step"].startswith("runcmd[0] (join --token *** &&")
    assert report["output"].endswith("\n2000\nrefused: ***\n")
    assert len(report["output"]) == 2048
    assert "\n1\n2\n" in host.read(f"{RECORDS}/log") and TOKEN in host.read(f"{RECORDS}/log")
    assert host.path(f"{RECORDS}/log").stat().st_mode & 0o777 == 0o600

    assigner.release()
    assert host.run("grep", "-rl", TOKEN, RECORDS, check=False).stdout == ""


def test_the_time_limit_ends_the_commands(assigner):
    report = assigner.bootstrap(runcmd("true", "(trap '' TERM; sleep 301) & sleep 302", note("late")), timeout=2)
    assert report["reason"] == "BootstrapTimedOut"
    assert report["step"].startswith("runcmd[1]")
    wait_for(lambda: assigner.host.run("pgrep", "-x", "sleep", check=False).returncode == 1, what="the commands to end")
    assert assigner.notes() == []


def test_bad_data_is_refused_before_anything_is_touched(assigner):
    assigner.hook("prepare.d/10-note", note("prepared"))
    assigner.hook("release.d/10-note", note("reset"))
    report = assigner.bootstrap(f"#cloud-config\nbootcmd: ['{note('ran')}']\npackages: []\n")
    assert report["reason"] == "InvalidBootstrapData"
    assert report["message"].startswith(f"Secret {SECRET}:3: not supported: packages.")
    assigner.release("Reboot")
    assert assigner.notes() == []


def test_a_prepare_hook_gets_its_reboot(assigner):
    host = assigner.host
    assigner.hook("prepare.d/10-version", note("$FERRULE_KUBERNETES_VERSION"))
    assigner.hook("prepare.d/20-firmware", "[ ! -e /var/flashed ] || exit 0; touch /var/flashed; exit 75")
    assigner.start(runcmd(note("ran")), version="v1.34.3")
    assert assigner.wait("Preparing", reason="Rebooting")["step"] == "prepare.d/20-firmware"
    assigner.wait_note("reboot")
    host.reboot()
    assigner.wait("Succeeded")
    assert assigner.notes() == ["v1.34.3", "reboot", "v1.34.3", "ran"]


def test_a_prepare_hook_that_fails_or_never_settles_fails_the_bootstrap(assigner):
    assigner.hook("prepare.d/10-raid", "echo no controller >&2; exit 2")
    report = assigner.bootstrap(runcmd(note("ran")))
    assert (report["reason"], report["step"], report["exitStatus"]) == ("PrepareHookFailed", "prepare.d/10-raid", 2)
    assert "no controller" in assigner.host.read(f"{RECORDS}/log")
    assigner.release()

    assigner.hook("prepare.d/10-raid", f"{note('asked')}; exit 75")
    assigner.start(runcmd(note("ran")))
    for _ in range(3):
        wait_for(assigner.host.status, lambda status: status["assignment"]["reason"] == "Rebooting")
        assigner.host.reboot()
    assert "after 3" in assigner.wait("Failed", reason="PrepareHookFailed")["message"]
    assert [word for word in assigner.notes() if word != "reboot"] == ["asked"] * 4


@pytest.mark.parametrize("stage", ["prepare", "release"])
def test_a_hook_that_prints_much_is_not_cut_short(assigner, stage):
    assigner.hook(f"{stage}.d/10-flash", f"seq 200000; seq 200000 >&2; {note('flashed')}")
    assert assigner.bootstrap(runcmd("true"))["state"] == "Succeeded"
    assigner.release()
    assert assigner.notes() == ["flashed"]


def test_adoption_runs_nothing_and_no_other_assignment_does_without_an_order(assigner):
    assigner.hook("prepare.d/10-note", note("prepared"))
    assigner.hook("release.d/10-note", note("reset"))
    assigner.set_data(runcmd(note("ran")))
    assigner.assign()
    assigner.wait("Failed", reason="RecordMissing")
    assigner.release()

    assigner.assign(adopt=True)
    assigner.wait("Succeeded", reason="Adopted")
    assigner.release("None")
    assert assigner.notes() == []

    assigner.assign(adopt=True)
    assigner.wait("Succeeded", reason="Adopted")
    assigner.release("Reset")
    assert assigner.notes() == ["reset"]


def test_a_host_that_only_reports_runs_nothing(assigner, api):
    assigner.host.configure(provisioning=False)
    assigner.host.restart_agent()
    assigner.start(runcmd(note("ran")))
    assigner.wait("Waiting", reason="ProvisioningDisabled")
    assert field(api.get("FerruleReport", assigner.host.name), "status.capabilities") == ["profiles"]
    assigner.release()
    assert assigner.notes() == []


def test_wait_on_the_host_says_why_and_ends_when_bootstrap_has_failed(assigner, api):
    host = assigner.host
    assigner.start("#!/bin/sh\nuntil [ -e /run/go ]; do sleep 0.05; done; exit 3")
    assigner.wait("Running")
    late = host.ferrulectl("wait", "--for", "Provisioned", "--timeout", "0", "--json", check=False)
    assert (late.returncode, json.loads(late.stdout)["assignment"]["state"]) == (1, "Running")
    assert "bootstrap is running" in late.stderr

    host.write("/run/go", "")
    message = assigner.wait("Failed")["message"]
    api.patch_status("FerruleHost", host.name, {"phase": "Failed"})
    failed = host.ferrulectl("wait", "--for", "provisioned", check=False)
    assert failed.returncode == 1
    assert f"cannot become provisioned: the host is Failed: {message}" in failed.stderr
