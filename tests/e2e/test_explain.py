"""ferrulectl explain and wait, on states that real controllers have reached. Where it names a remedy, that is tried."""

import json
import shlex

import pytest

from harness.api import GROUP, PREFIX, Api, field
from harness.control_plane import write_kubeconfig
from harness.enrollment import file_request
from harness.machines import ENDPOINT, new_cluster, new_machine, new_secret, reference
from harness.node import register_node
from harness.paths import BUILD, FERRULECTL
from harness.process import Process, run
from harness.simulated import SimulatedHost
from harness.wait import wait_for, wait_output

HOST = "FerruleHost"
CAPABLE = {"capabilities": ["bootstrap", "adopt"]}


class Operator:
    def __init__(self, ferrulectl, kubeconfig, cache):
        self.ferrulectl = ferrulectl
        self.kubeconfig = kubeconfig
        self.cache = cache

    def explain(self, subject):
        result = self.ferrulectl("explain", subject, "--json", check=False)
        explanation = json.loads(result.stdout)
        assert result.returncode == (explanation["state"] != "OK")
        return explanation

    def finds(self, subject, summary):
        """Waits for "STATE CHECKPOINT REASON", and returns that finding."""

        def obstacle():
            findings = self.explain(subject)["links"]
            return next((finding for finding in findings if finding["state"] in ("Broken", "Waiting")), {})

        return wait_for(obstacle, lambda finding: "{state} {name} {reason}".format(**finding) == summary, what=summary)

    def finds_nothing(self, subject):
        return wait_for(lambda: self.explain(subject), lambda explanation: explanation["state"] == "OK")

    def follows(self, finding):
        """Runs the command that fixes the finding. The test's workload cluster is its management cluster."""
        assert finding["remedy"]["place"] != "Host"
        program, *words = shlex.split(finding["remedy"]["command"])
        if program == "kubectl":
            words += ["--cache-dir", self.cache, *(["--wait=false"] if "delete" in words else [])]
        run(program if program == "kubectl" else BUILD / program, *words, env={"KUBECONFIG": str(self.kubeconfig)})


@pytest.fixture
def operator(ferrulectl, kubeconfig, control_plane):
    return Operator(ferrulectl, kubeconfig, control_plane.folder / "kubectl")


def test_a_controller_that_is_down_discredits_a_good_status(new_controller, control_plane, api, operator):
    controller = new_controller("--leader-elect")
    SimulatedHost(control_plane, api, "n01").report()
    assert operator.finds_nothing("host/n01")["links"][0]["state"] == "OK"

    controller.kill()
    api.within("ferrule-system").patch(
        "Lease", "ferrule-controller", {"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}}
    )
    explanation = operator.explain("host/n01")
    assert (explanation["phase"], explanation["stoppedAt"]) == ("Available", "controller")
    assert [finding["state"] for finding in explanation["links"]] == ["Broken"] + ["NotReached"] * 5


def test_a_host_that_no_controller_has_seen(api, ferrulectl):
    api.new(HOST, "n01")
    result = ferrulectl("explain", "--context", "test", "host", "n01", check=False)
    assert result.returncode == 1
    assert "FAIL  controller      ControllerDown: No ferrule-controller has handled FerruleHost n01" in result.stdout
    assert result.stdout.endswith("  kubectl -n ferrule-system describe deployment ferrule-controller --context test\n")


def test_a_host_from_its_declaration_to_its_approval(controller, api, operator, new_token):
    api.new(HOST, "n01", spec={"expect": {"serial": "S-1"}})
    api.wait_field(HOST, "n01", "status.phase", "Pending")
    operator.finds("host/n01", "Broken enrollment NotEnrolled")

    file_request(Api(new_token()), "n01", serial="S-2")
    finding = operator.finds("host/n01", "Broken enrollment AwaitingApproval")
    values = {each["name"]: each["value"] for each in finding["values"]}
    fingerprint = field(api.get(HOST, "n01"), "status.enrollment.fingerprint")
    assert values == {"waiting key": fingerprint, "its serial": "S-2", "spec.expect.serial": "S-1"}

    api.new("Role", "ferrule-host-n01")
    operator.follows(finding)
    finding = operator.finds("host/n01", "Broken enrollment NameTaken")
    api.delete("Role", "ferrule-host-n01")
    operator.follows(finding)
    operator.finds("host/n01", "Waiting heartbeat AwaitingHeartbeat")

    file_request(Api(new_token()), "n01", serial="S-2")
    operator.follows(operator.finds("host/n01", "Broken enrollment OtherKeyWaiting"))
    operator.finds("host/n01", "Waiting heartbeat AwaitingHeartbeat")


@pytest.mark.parametrize(
    "expect",
    [{"serial": "7XK2M39"}, {"serial": "7XK2M9"}, {"serial": "7XK2M93", "mac": "02:00:00:00:00:09"}],
    ids=["two swapped", "one short", "another MAC"],
)
def test_a_near_miss_of_an_expectation_is_pointed_out(controller, api, operator, ferrulectl, new_token, expect):
    api.new(HOST, "declared", spec={"expect": expect})
    api.new(HOST, "unrelated", spec={"expect": {"serial": "CN00ABCD"}})
    file_request(Api(new_token()), "debian", serial="7XK2M93", macs="3c:fd:fe:00:00:01")
    finding = operator.finds("host/declared", "Broken enrollment ExpectationNearlyMet")
    assert "debian" in finding["message"] and {"name": "its serial", "value": "7XK2M93"} in finding["values"]
    operator.finds("host/unrelated", "Broken enrollment NotEnrolled")
    assert ferrulectl("hosts").stdout.count("ExpectationNearlyMet") == 1


def test_a_misspelt_check_is_named(controller, api, operator, approved_host):
    host = approved_host(start=False)
    host.configure(checks={"minCPUs": 4096, "minMemory": 256})
    assert "checks.minMemory is 256 bytes" in host.run(host.agent_program, "--check-config").stderr
    host.start_agent("--name", host.name)
    api.patch(HOST, host.name, {"spec": {"ignoreChecks": ["cpus"]}})
    wait_for(lambda: 'ignoreChecks names "cpus"' in operator.finds(host.name, "Broken checks CheckFailed")["message"])
    api.patch(HOST, host.name, {"spec": {"ignoreChecks": ["cpu"]}})
    assert "checks.minMemory is 256 bytes" in json.dumps(operator.finds_nothing(host.name))


def test_a_free_host_from_its_heartbeat_to_its_node(controller, control_plane, api, operator):
    host = SimulatedHost(control_plane, api, "n01")
    host.beat()
    operator.finds("host/n01", "Waiting checks NoReport")
    swap = {"name": "swap", "result": "Fail", "message": "Swap is on.\x1b]0;x\x07", "remedy": "Run swapoff -a."}
    host.report(ready=False, checks=[swap])
    assert "Swap is on.?]0;x?. Run swapoff -a." in operator.finds("host/n01", "Broken checks CheckFailed")["message"]

    host.report(checks=[], joined=True)
    operator.finds("host/n01", "Broken node NodeNotFound")
    register_node(api, "n01", "an-old-boot")
    finding = operator.finds("host/n01", "Broken node BootIDMismatch")
    assert "an-old-boot" not in finding["message"] and host.boot_id in finding["message"]
    in_terminal = f"stty columns 80; NO_COLOR=1 {FERRULECTL} explain n01 --kubeconfig {operator.kubeconfig}"
    chain = run("script", "--quiet", "--command", in_terminal, "/dev/null").stdout.split("\n\n")[1]
    assert max(map(len, chain.splitlines())) <= 80 and finding["message"] in " ".join(chain.split())
    operator.follows(finding)

    node = {"annotations": {PREFIX + "host": "other/n09"}}
    api.new("Node", "n01", node, status={"nodeInfo": {"bootID": host.boot_id}})
    operator.follows(operator.finds("host/n01", "Broken node NodeTaken"))
    assert operator.finds_nothing("host/n01")["phase"] == "Provisioned"

    api.delete("Node", "n01")
    operator.finds("host/n01", "Broken node NodeDeleted")
    host.beat(seconds=1)
    operator.finds("host/n01", "Broken heartbeat HeartbeatLost")
    for boot_id in ("a-copy", host.boot_id):
        host.beat(boot_id)
    operator.finds("host/n01", "Broken heartbeat DuplicateIdentity")


def assignment_id(api):
    return field(api.wait(HOST, "n01", lambda host: field(host, "spec.assignment")), "spec.assignment.id")


def test_a_machine_from_nothing_to_running_and_back(
    machine_controller, control_plane, api, operator, kubeconfig, tmp_path, cleanup
):
    waiter = Process([FERRULECTL, "wait", "machine/m", "--kubeconfig", kubeconfig], tmp_path / "wait.log")
    cleanup.callback(waiter.kill)
    wait_output(waiter, "there is no machine m")

    new_machine(api, "m", "data")
    operator.finds("machine/m", "Broken cluster ClusterMissing")
    api.new("Cluster", "prod", spec={"infrastructureRef": reference("FerruleCluster", "prod"), "paused": True})
    operator.follows(operator.finds("cluster/prod", "Broken cluster Paused"))
    operator.finds("cluster/prod", "Broken cluster ObjectDoesNotExist")
    api.new("FerruleCluster", "prod", spec={})
    operator.finds("cluster/prod", "Broken cluster WaitingForEndpoint")
    api.patch("FerruleCluster", "prod", {"spec": {"controlPlaneEndpoint": ENDPOINT}})
    operator.finds("machine/m", "Broken machine InfrastructureMissing")

    api.new("FerruleMachine", "m", spec={})
    assert "data" in operator.finds("machine/m", "Waiting bootstrap-data DataSecretDoesNotExist")["message"]
    new_secret(api, "data", "#!/bin/sh\n")
    operator.follows(operator.finds("cluster/prod", "Broken host-choice NoHostFits"))
    wait_output(waiter, "FAIL  host-choice     NoHostFits")

    new_secret(api, "prod-kubeconfig", kubeconfig.read_text())
    register_node(api, "n01", "another-server")
    host = SimulatedHost(control_plane, api, "n01").report(**CAPABLE)
    operator.follows(operator.finds("machine/m", "Broken bootstrap NodeNameInUse"))
    operator.finds("machine/m", "Waiting bootstrap AwaitingAgent")
    held = {"id": assignment_id(api), "state": "Succeeded"}
    host.report(joined=True, assignment=held)
    operator.finds("machine/m", "Waiting node NodeNotFound")

    wrong, right = f"ferrule:///{api.namespace}/n01", f"ferrule://{api.namespace}/n01"
    register_node(api, "n01", host.boot_id, spec={"providerID": wrong})
    finding = operator.finds("machine/m", "Broken node ProviderIDMismatch")
    assert right in finding["message"]
    operator.follows(finding)
    register_node(api, "twin", "another-server", spec={"providerID": right})
    register_node(api, "n01", host.boot_id, ready=False)
    operator.follows(operator.finds("machine/m", "Broken node-ref DuplicateProviderID"))

    assert waiter.status is None
    api.delete("Node", "twin")
    assert waiter.wait() == 0
    assert waiter.output().endswith("machine/m is running.\n")
    operator.finds("machine/m", "Waiting readiness NodeNotReady")
    register_node(api, "n01", host.boot_id)
    assert {finding["state"] for finding in operator.finds_nothing("machine/m")["links"][1:]} == {"OK"}
    operator.finds_nothing("cluster/prod")

    hook = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/backup"
    api.patch("Machine", "m", {"metadata": {"annotations": {hook: ""}}})
    api.delete("Machine", "m")
    assert hook in operator.finds("machine/m", "Waiting deletion WaitingForPreTerminateHook")["message"]
    operator.finds("host/n01", "Waiting deletion WaitingForPreTerminateHook")
    api.patch("Machine", "m", {"metadata": {"annotations": {hook: None}}})
    operator.finds("machine/m", "Waiting release CleaningUp")
    host.report(assignment={**held, "state": "ReleaseFailed", "step": "kubeadm reset"})
    finding = operator.finds("machine/m", "Broken release CleanupFailed")
    assert "kubeadm reset" in finding["message"]
    operator.follows(finding)
    api.wait_gone("Machine", "m")


def test_a_failed_bootstrap_ends_a_wait(machine_controller, control_plane, api, operator, ferrulectl):
    host = SimulatedHost(control_plane, api, "n01").report(**CAPABLE)
    new_cluster(api, control_plane)
    new_secret(api, "data", "#!/bin/sh\n")
    api.new("FerruleMachine", "m", spec={})
    new_machine(api, "m", "data")
    failure = {"state": "Failed", "step": "runcmd 2", "exitStatus": 3, "output": "no route\n\x1b[2Jto host"}
    host.report(assignment={"id": assignment_id(api), **failure})

    result = ferrulectl("wait", "machine/m", check=False)
    assert result.returncode == 1
    assert "bootstrap has failed on host n01" in result.stderr
    for part in ("Step: runcmd 2", "Exit status: 3", "?[2Jto host", f"kubectl -n {api.namespace} delete machine m"):
        assert part in result.stdout
    host.beat(seconds=1)
    api.wait_condition(HOST, "n01", "Connected", "False")
    operator.follows(operator.finds("host/n01", "Broken bootstrap BootstrapFailed"))
    operator.finds("host/n01", "Broken release AwaitingHost")


def test_an_assignment_without_its_machine_or_its_cluster(controller, control_plane, api, operator):
    assignment = {"id": "a1", "machine": "gone", "cluster": "prod", "providerID": "p", "adopt": True}
    SimulatedHost(control_plane, api, "n01", assignment=assignment).report(joined=True)
    finding = operator.finds("host/n01", "Broken assignment MachineMissing")
    assert finding["remedy"]["command"] == f"ferrulectl -n {api.namespace} release n01"
    api.new("FerruleMachine", "gone", {"annotations": {PREFIX + "assignment": "n01/a1"}}, spec={})
    assert "prod-kubeconfig" in operator.finds("host/n01", "Broken node ClusterUnreachable")["message"]


def test_an_endpoint_that_only_the_host_reaches(controller, control_plane, api, operator, ferrulectl):
    config = control_plane.admin_config(server="https://127.0.0.1:1")
    new_secret(api, "prod-kubeconfig", json.dumps(config))
    assignment = {"id": "a1", "cluster": "prod", "machine": "m1", "providerID": "p", "adopt": True}
    api.new("FerruleMachine", "m1", {"annotations": {PREFIX + "assignment": "n01/a1"}}, spec={})
    host = SimulatedHost(control_plane, api, "n01", assignment=assignment, maintenance=True)
    host.report(joined=True, assignment={"id": "a1", "state": "Succeeded"})
    assert "no route" in operator.finds("host/n01", "Broken node ClusterUnreachable")["remedy"]["advice"]
    assert ("maintenance", "Warning") in [(link["name"], link["state"]) for link in operator.explain("n01")["links"]]
    assert " Maintenance " in ferrulectl("hosts").stdout


def test_wait_gives_up_in_time_and_says_what_for(controller, control_plane, api, ferrulectl):
    SimulatedHost(control_plane, api, "n01", maintenance=True).report()
    assert ferrulectl("wait", "host/n01").stdout.endswith("host/n01 is ready.\n")
    result = ferrulectl("wait", "host/n01", "--for=available", "--timeout=0", "--json", check=False)
    assert (result.returncode, json.loads(result.stdout)["phase"]) == (1, "Maintenance")
    assert "host/n01 is still not available: it is Maintenance" in result.stderr


def test_the_right_to_read_hosts_is_enough(controller, control_plane, api, ferrulectl, tmp_path):
    SimulatedHost(control_plane, api, "n01").report(joined=True)
    api.wait_field(HOST, "n01", "status.phase", "InUse")
    viewer = write_kubeconfig(tmp_path / "viewer", control_plane.user_config("viewer", namespace=api.namespace))
    assert "forbidden" in ferrulectl("explain", "n01", "--kubeconfig", viewer, check=False).stderr

    api.new("Role", "viewer", rules=[{"apiGroups": [GROUP], "resources": ["ferrulehosts"], "verbs": ["list"]}])
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "viewer"}
    api.new("RoleBinding", "viewer", roleRef=role, subjects=[{"kind": "User", "name": "viewer"}])
    wait_for(lambda: "Stuck at node" in ferrulectl("explain", "n01", "--kubeconfig", viewer, check=False).stdout)
