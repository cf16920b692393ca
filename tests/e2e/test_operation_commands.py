"""What ferrulectl orders, and how it follows an operation. The test plays the controller."""

import base64
import json
import re
import shlex
import signal

import pytest
import yaml

from harness.control_plane import write_kubeconfig
from harness.paths import FERRULECTL
from harness.process import run
from harness.wait import wait_for

OPERATION = "FerruleOperation"


@pytest.fixture(autouse=True)
def hosts(api):
    for name, rack in [("n01", "a"), ("n02", "b")]:
        api.new("FerruleHost", name, {"labels": {"rack": rack}}, spec={"user": name})
    api.new("FerruleHost", "unapproved", {"labels": {"rack": "c"}})


def only_operation(api):
    [operation] = wait_for(lambda: api.list(OPERATION))
    return operation["metadata"]["name"]


def write_status(api, name, phase, *hosts, total=None):
    entries = [dict(zip(("name", "phase", "reason", "message"), host)) for host in hosts]
    counts = {key.lower(): sum(host[1] == key for host in hosts) for key in ("Succeeded", "Failed")}
    status = {"phase": phase, "total": total or len(hosts), "hosts": entries, "observedGeneration": 1, **counts}
    api.patch_status(OPERATION, name, status)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("reboot", "say which hosts"),
        ("reboot n01 --all", "say which hosts"),
        ("reboot 'N 01'", "cannot be a name"),
        ("reboot -l ''", "--selector: it is empty"),
        ("reboot -l rack=a,", '"" cannot be a label\'s key'),
        ("reboot -l 'rack in a'", "a set of values"),
        ("reboot -l 'rack is a'", '"is" is none of'),
        ("reboot -l 'rack=a b'", 'unexpected "b"'),
        ("reboot -l 'rack=a;b'", "cannot be a label's value"),
        ("reboot --all --max-unavailable 0", "at least 1"),
        ("reboot --all --max-failures some", "at least 0"),
        ("reboot --all --timeout 8d", "from 1s to 7d"),
        ("run ../sh n01", "cannot be a hook"),
        ("run hook n01 --param a", "is not NAME=VALUE"),
        ("run hook n01 --param 'a b=c'", "must be a letter"),
        ("run hook n01 --param a=1 --param a=2", "given twice"),
        ("run hook n01 --param a=\udcff", "must be UTF-8"),
        ("redirect n01", "needs --to"),
        ("reset n01", "add --yes"),
        ("logs n01 -u 'kube*'", "not a plain unit name"),
        ("logs n01 -u kubelet --kernel", "only one of"),
        ("logs n01 --since yesterday", "not a duration"),
        ("logs n01 --since 1h --bootstrap", "only for the journal"),
        ("maintenance start", "say which hosts"),
        ("operations host/n01", "is not an operation"),
    ],
    ids=ascii,
)
def test_a_mistake_orders_nothing(api, ferrulectl, arguments, cause):
    result = ferrulectl(*shlex.split(arguments), check=False)
    assert (result.returncode, result.stdout, api.list(OPERATION)) == (2, "", [])
    assert cause in result.stderr


def test_hosts_that_are_not_there_order_nothing(api, ferrulectl):
    assert "there is no host n03" in ferrulectl("reboot", "n01", "n03", check=False).stderr
    assert "no approved host that matches rack=c" in ferrulectl("reboot", "-l", "rack=c", check=False).stderr
    assert api.list(OPERATION) == []


def test_a_dry_run_needs_no_cluster_and_prints_what_would_be_made(api, ferrulectl, control_plane):
    parameters = {"on": "no", "text": "$(é😀)\\uD83D\x7f\x9b\n'\"#: "}
    arguments = ["run", "Fix_It.sh", "-n", api.namespace, "--no-drain", "--max-unavailable=2", "--max-failures=1"]
    arguments += ["--timeout=10m", "-l", "rack==a, !gpu,a.example/b notin (x, y)", "-l", "rack=a,role!=db"]
    arguments += [f"--param={name}={value}" for name, value in parameters.items()]
    text = run(FERRULECTL, *arguments, "--dry-run", env={"KUBECONFIG": "/nonexistent"}).stdout
    printed = yaml.safe_load(text)
    assert re.fullmatch(r"fix-it-sh-20\d{6}-\d{6}-\w{5}", printed["metadata"]["name"])
    assert printed["spec"] == {
        "hook": {"name": "Fix_It.sh", "parameters": parameters},
        "hostSelector": {
            "matchLabels": {"rack": "a"},
            "matchExpressions": [
                {"key": "gpu", "operator": "DoesNotExist"},
                {"key": "a.example/b", "operator": "NotIn", "values": ["x", "y"]},
                {"key": "rack", "operator": "In", "values": ["a"]},
                {"key": "role", "operator": "NotIn", "values": ["db"]},
            ],
        },
        "drain": False,
        "maxUnavailable": 2,
        "maxFailures": 1,
        "timeoutSeconds": 600,
    }
    control_plane.kubectl("apply", "-f", "-", input=text)
    made = json.loads(ferrulectl(*arguments, "--no-wait", "--json").stdout)
    assert made["metadata"]["name"] != printed["metadata"]["name"]
    assert [operation["spec"] for operation in api.list(OPERATION)] == [printed["spec"]] * 2


def test_progress_is_a_line_for_each_change(api, start_ferrulectl, ferrulectl):
    command = start_ferrulectl("reboot", "n01", "host/n02", "n01")
    name = only_operation(api)
    assert api.get(OPERATION, name)["spec"]["hostNames"] == ["n01", "n02"]
    queued = ("n02", "Pending", "Queued")
    write_status(api, name, "Running", ("n01", "Running", "DrainingNode", "web\x1b[2J remains"), queued)
    wait_for(lambda: "remains" in command.output())
    api.patch(OPERATION, name, {"metadata": {"labels": {"not": "shown"}}})
    write_status(api, name, "Failed", ("n02", "Failed", "HookFailed", "exit 3"), ("n01", "Succeeded"), total=3)
    assert command.wait() == 1
    assert re.findall(r"^ +\d+:\d\d  (.*)", command.output(), re.M) == [
        "0/2  n01  DrainingNode: web?[2J remains",
        "2/3  n02  Failed (HookFailed): exit 3",
        "2/3  n01  Succeeded",
    ]
    assert "has failed on 1 of 3 hosts (1 succeeded, 1 not started)" in command.output()

    waited = ferrulectl("wait", f"operation/{name}", "--json", check=False)
    assert (waited.returncode, json.loads(waited.stdout)["status"]["failed"]) == (1, 1)
    assert ferrulectl("operations").stdout.splitlines()[1].split()[:6] == [name, "reboot", "Failed", "3", "1", "1"]
    assert re.search(r"n02 +Failed +HookFailed +exit 3\n.*\n  and 1 more", ferrulectl("operations", name).stdout)
    api.patch_status("FerruleHost", "n02", {"observedGeneration": 1})
    explained = ferrulectl("explain", f"operation/{name}", check=False)
    assert explained.returncode == 1 and f"ferrulectl -n {api.namespace} logs n02 --operation" in explained.stdout


def test_an_interrupt_leaves_the_operation_and_says_how_to_suspend_it(api, start_ferrulectl, ferrulectl):
    command = start_ferrulectl("reboot", "--all")
    name = only_operation(api)
    wait_for(lambda: "still waiting: No ferrule-controller has handled FerruleOperation" in command.output())
    command.signal(signal.SIGINT)
    assert command.wait() == -signal.SIGINT
    assert f"operation/{name} carries on" in command.output()
    run(*shlex.split(re.search("kubectl .*", command.output())[0]))
    assert api.get(OPERATION, name)["spec"]["suspend"]
    assert "has not ended yet" in ferrulectl("wait", f"fo/{name}", "--timeout", "0", check=False).stderr


def test_wait_sees_an_operation_come_and_go(api, start_ferrulectl):
    command = start_ferrulectl("wait", "operation/later")
    wait_for(lambda: "no such operation yet" in command.output())
    api.new(OPERATION, "later", spec={"hostNames": ["n01"], "reboot": {}})
    write_status(api, "later", "Running", ("n01", "Running", "Rebooting"))
    wait_for(lambda: "Rebooting" in command.output())
    api.delete(OPERATION, "later")
    assert command.wait() == 1
    assert "deleted before it ended" in command.output() and "follow it again" not in command.output()


def test_logs_leave_no_operation_behind(api, start_ferrulectl, ferrulectl):
    assert "No ferrule-controller has handled" in ferrulectl("logs", "n01", check=False).stderr
    assert api.list(OPERATION) == []
    command = start_ferrulectl("logs", "n01")
    only_operation(api)
    command.signal(signal.SIGTERM)
    assert (command.wait(), api.list(OPERATION)) == (-signal.SIGTERM, [])


def test_reset_asks_and_orders_only_the_hosts_that_it_showed(api, kubeconfig):
    def reset(answer):
        command = shlex.join([str(FERRULECTL), "reset", "--all", "--no-wait", "--kubeconfig", str(kubeconfig)])
        return run("script", "--quiet", "--return", "--command", command, "/dev/null", input=answer, check=False)

    refused = reset("\n")
    assert (refused.returncode, api.list(OPERATION)) == (1, []) and "  n02 (" in refused.stdout
    assert reset("y\n").returncode == 0
    assert api.get(OPERATION, only_operation(api))["spec"]["hostNames"] == ["n01", "n02"]


def test_a_redirects_token_is_only_in_a_secret_that_the_operation_owns(api, ferrulectl, control_plane, tmp_path):
    text = ferrulectl("token", "create").stdout
    config = yaml.safe_load(text)
    shown = ferrulectl("redirect", "--all", "--to", "-", "--dry-run", input=text)
    assert config["users"][0]["user"]["token"] not in shown.stdout + shown.stderr
    assert f"create secret generic {yaml.safe_load(shown.stdout)['spec']['redirect']['secretName']} " in shown.stderr

    config["users"][0]["user"] = {"tokenFile": "/etc/token"}
    assert ferrulectl("redirect", "n01", "--to", "-", input=json.dumps(config), check=False).returncode == 1

    administrators = json.dumps(control_plane.user_config("admin", namespace=api.namespace))
    for hosts, complaint in [(["n01"], "not an enrollment token"), (["--all", "--own-credential"], "for one host")]:
        assert complaint in ferrulectl("redirect", *hosts, "--to", "-", input=administrators, check=False).stderr
    ferrulectl("redirect", "n01", "--own-credential", "--to", "-", "--dry-run", input=administrators)

    rules = [{"apiGroups": ["infrastructure.cluster.x-k8s.io"], "resources": ["*"], "verbs": ["*"]}]
    api.new("Role", "r", rules=rules)
    api.new("RoleBinding", "r", roleRef={"kind": "Role", "name": "r"}, subjects=[{"kind": "User", "name": "ops"}])
    ops = write_kubeconfig(tmp_path / "ops", control_plane.user_config("ops", namespace=api.namespace))
    without_secrets = ["redirect", "n01", "--to", "-", "--kubeconfig", ops]
    wait_for(lambda: "secrets is forbidden" in ferrulectl(*without_secrets, input=text, check=False).stderr)
    assert api.list(OPERATION) == []

    ferrulectl("redirect", "n01", "--to", "-", "--no-wait", input=text)
    [operation] = api.list(OPERATION)
    assert "suspend" not in operation["spec"]
    secret = api.get("Secret", operation["spec"]["redirect"]["secretName"])
    assert base64.b64decode(secret["data"]["kubeconfig"]).decode() == text
    assert [owner["uid"] for owner in secret["metadata"]["ownerReferences"]] == [operation["metadata"]["uid"]]
