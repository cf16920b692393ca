"""Nothing of the bootstrap data or its output reaches a status or an Event, and the cause is one command away."""

import json

import pytest

from harness import machines
from harness.assignment import SENTINEL
from harness.control_plane import write_kubeconfig
from harness.paths import FERRULECTL
from harness.process import run
from harness.wait import wait_for

PASSWORD = "hunter2hunter"


def all_that_is_public(api):
    return json.dumps([api.list(kind) for kind in ("FerruleHost", "FerruleReport", "FerruleMachine", "Event")])


def cloud_config(*commands):
    return f"#cloud-config\nruncmd: {json.dumps(commands)}\n"


def test_a_failure_is_named_in_public_and_quoted_only_in_a_secret(
    provider, approved_host, api, ferrulectl, control_plane, tmp_path
):
    host = approved_host()
    host.install("/usr/local/sbin/docker", 'echo "denied for $3" >&2; exit 7')
    assert "LogsUnreadable" in ferrulectl("logs", host.name, "--bootstrap", check=False).stderr
    machines.new_secret(api, "data", cloud_config("true", f"docker login -p {PASSWORD} && touch {SENTINEL}"))
    provider.add_machine("m1")
    message = provider.ready("m1", "False", "BootstrapFailed")
    assert "Step: runcmd[1] (docker)\nExit status: 7" in message
    wait_for(
        lambda: f"denied for {PASSWORD}"
        in ferrulectl("explain", "machine/m1", check=False).stdout
        + ferrulectl("explain", host.name, check=False).stdout
    )
    assert PASSWORD not in all_that_is_public(api)

    rules = [
        {
            "apiGroups": ["infrastructure.cluster.x-k8s.io", "cluster.x-k8s.io"],
            "resources": ["*"],
            "verbs": ["get", "list"],
        }
    ]
    api.new("Role", "viewer", rules=rules)
    api.new(
        "RoleBinding",
        "viewer",
        roleRef={"kind": "Role", "name": "viewer"},
        subjects=[{"kind": "User", "name": "viewer"}],
    )
    viewer = [
        "--kubeconfig",
        write_kubeconfig(tmp_path / "viewer", control_plane.user_config("viewer", namespace=api.namespace)),
    ]
    shown = wait_for(lambda: ferrulectl("explain", host.name, *viewer, check=False).stdout)
    assert "runcmd[1] (docker)" in shown
    assert PASSWORD not in shown
    assert "forbidden" in ferrulectl("logs", host.name, "--bootstrap", *viewer, check=False).stderr

    provider.delete_machine("m1")
    failure = api.wait_field("FerruleHost", host.name, "status.phase", "Available")["status"]["lastFailure"]
    assert failure["logSecretName"] == f"ferrule-log-{host.name}"
    assert "s ago, for m1: " in ferrulectl("hosts", host.name).stdout
    assert f"denied for {PASSWORD}" in json.loads(ferrulectl("logs", host.name, "--bootstrap", "--json").stdout)["log"]
    assert PASSWORD not in all_that_is_public(api)


def test_a_failed_release_sends_its_log_too(provider, approved_host, api, ferrulectl):
    host = approved_host()
    host.install("/etc/ferrule/hooks/release.d/10-site", f"printf 'no access with {PASSWORD}\\033[2J'; exit 1")
    machines.new_secret(api, "data", "#!/bin/sh\ntrue")
    provider.add_machine("m1")
    api.wait_condition("FerruleMachine", "m1", "Bootstrapped", "True")
    provider.delete_machine("m1")
    api.wait_field("FerruleHost", host.name, "status.phase", "Quarantined")
    wait_for(lambda: f"no access with {PASSWORD}?[2J" in ferrulectl("logs", host.name, "--release", check=False).stdout)
    assert PASSWORD not in all_that_is_public(api)


def test_no_form_of_a_command_is_reported(assigner):
    commands = [f"false -u a:{PASSWORD}", f"DB_PASS={PASSWORD} false", PASSWORD, f"/opt/{PASSWORD}/x", f"({PASSWORD})"]
    for last, state in (
        (f"mkdir -p /run/cluster-api; touch {SENTINEL}", "Succeeded"),
        (f"true || touch {SENTINEL}; exit 1", "Failed"),
    ):
        report = assigner.bootstrap(cloud_config(*commands, last))
        assert report["state"] == state
        assert PASSWORD not in json.dumps([report, assigner.host.status()]) + assigner.host.agent.output()
        assigner.release()


@pytest.mark.parametrize(
    "line",
    [
        f"plain_text_passwd: *{PASSWORD}",
        f"plain_text_passwd: a{{#{PASSWORD}",
        f"plain_text_passwd: a{{{{ {PASSWORD} }}}}",
        f"lock_passwd: {PASSWORD}",
        f"{PASSWORD}: x",
        f"groups: '{PASSWORD}!'",
    ],
)
def test_a_parse_error_gives_line_and_cause_only(line):
    data = f"## template: jinja\n#cloud-config\nusers:\n- name: ops\n  {line}\n"
    result = run(FERRULECTL, "bootstrap", "--dry-run", "-", input=data, check=False)
    assert result.returncode == 1
    assert PASSWORD not in result.stderr
    assert ":5: " in result.stderr or ":4: " in result.stderr
