"""The shipped clusterctl files, through the real clusterctl and upstream's controllers."""

import re

import pytest
import yaml

from harness import kubeadm, machines, upstream
from harness.api import field
from harness.paths import MANIFESTS, SOURCE
from harness.process import run
from harness.wait import wait_for
from metal import CONTROL_PLANE, PROVIDER, SLOW, documents

KUBE_VIP_LINK = "/etc/kubernetes/pki/kube-vip.conf"
KUBE_VIP = "/etc/kubernetes/manifests/kube-vip.yaml"
VARIABLES = {
    "CONTROL_PLANE_ADDRESS": "192.0.2.100",
    "HOST_CIDR": "192.0.2.0/24",
}
CHOICES = {
    "CONTROL_PLANE_HOST_LABELS": "role=small",
    "WORKER_HOST_LABELS": 'example.com/rack=a,gpu="true"',
    "WORKER_POOL": "ceph",
    "KUBERNETES_MIRROR": "https://mirror.example.test/release",
}


@pytest.fixture(scope="session")
def control_plane_crds(control_plane):
    """KubeadmControlPlane's controller needs a real etcd on each host, so only its schema is here."""
    for path in (upstream.folder() / "controlplane/kubeadm/config/crd/bases").iterdir():
        crd = yaml.load(path.read_text(), yaml.CSafeLoader)
        crd["metadata"]["labels"] = {"cluster.x-k8s.io/v1beta2": "v1beta2"}
        crd["spec"]["versions"] = [version for version in crd["spec"]["versions"] if version["storage"]]
        control_plane.api.apply(crd)
        control_plane.api.wait_condition("CustomResourceDefinition", crd["metadata"]["name"], "Established", "True")


@pytest.fixture
def generate(control_plane_crds, clusterctl, kubeconfig, namespace):
    def call(*flags, **variables):
        common = [*PROVIDER, "--kubeconfig", kubeconfig, "--target-namespace", namespace]
        sizes = ["--kubernetes-version", "v1.34.3", "--worker-machine-count", "3"]
        command = ["generate", "cluster", "prod", *common, *sizes, *flags]
        return documents(clusterctl(*command, env=VARIABLES | variables).stdout)

    return call


def kube_vip_settings(manifest):
    pod = yaml.safe_load(manifest)["spec"]
    return {each["name"]: each.get("value") for each in pod["containers"][0]["env"]}, pod["volumes"][0]["hostPath"]


def wait_for_workers(metal, count, template):
    """Waits until exactly that many workers run, all from the template, and checks their nodeRefs."""
    api = metal.api

    def workers():
        found = api.list("Machine", labels="cluster.x-k8s.io/deployment-name=prod-workers")
        return [(each, api.get("FerruleMachine", each["spec"]["infrastructureRef"]["name"])) for each in found]

    def are_settled(pairs):
        return len(pairs) == count and all(
            machine["status"]["phase"] == "Running"
            and ours["metadata"]["annotations"]["cluster.x-k8s.io/cloned-from-name"] == template
            for machine, ours in pairs
        )

    pairs = wait_for(workers, are_settled, what=f"{count} workers from {template}", timeout=SLOW)
    for machine, ours in pairs:
        host = ours["status"]["hostRef"]["name"]
        assert machine["status"]["nodeRef"]["name"] == host
        assert api.get("FerruleHost", host)["spec"]["assignment"]["machine"] == ours["metadata"]["name"]
        assert {"type": "InternalIP", "address": "192.0.2.10"} in machine["status"]["addresses"]
    machine_set = pairs[0][0]["metadata"]["ownerReferences"][0]["name"]
    api.wait_field("MachineSet", machine_set, "status.readyReplicas", count, SLOW)


def test_a_cluster_from_the_template_grows_shrinks_rolls_and_goes(generate, metal, api, control_plane):
    hosts = metal.add_hosts(5)
    objects = generate()
    machines.new_secret(api, "prod-kubeconfig", yaml.safe_dump(control_plane.admin_config()))
    for each in objects:
        if each["kind"] == "Cluster":
            api.create(each, dryRun="All")
            del each["spec"]["controlPlaneRef"]
        api.create(each)
    api.wait_field("Cluster", "prod", "status.phase", "Provisioned")
    assert api.get("Cluster", "prod")["spec"]["controlPlaneEndpoint"] == machines.ENDPOINT

    # What KubeadmControlPlane would do for its first machine.
    config = api.get("KubeadmControlPlane", "prod-control-plane")["spec"]["kubeadmConfigSpec"]
    wishes = api.get("FerruleMachineTemplate", "prod-control-plane")["spec"]["template"]["spec"]
    config["preKubeadmCommands"].append(f"readlink {KUBE_VIP_LINK} >/var/link-during-init")
    metal.add_kubeadm_machine("first", config, CONTROL_PLANE, **wishes)
    first = next(host for host in hosts if host.name == metal.wait_running("first")["status"]["nodeRef"]["name"])
    settings, mount = kube_vip_settings(first.read(KUBE_VIP))
    assert (settings["vip_interface"], settings["address"]) == ("eth0", "192.0.2.100")
    assert mount["path"] == KUBE_VIP_LINK
    assert first.read("/var/link-during-init") == "/etc/kubernetes/super-admin.conf\n"
    assert first.run("readlink", KUBE_VIP_LINK).stdout == "/etc/kubernetes/admin.conf\n"
    assert yaml.safe_load(first.read("/run/kubeadm/kubeadm.yaml").split("---")[-1])["localAPIEndpoint"] == {
        "advertiseAddress": "192.0.2.10"
    }

    wait_for_workers(metal, 3, "prod-workers")
    api.patch("MachineDeployment", "prod-workers", {"spec": {"replicas": 2}})
    wait_for_workers(metal, 2, "prod-workers")
    wait_for(lambda: len(api.list("Node")) == 3, what="the third worker's Node to go")

    api.new("FerruleMachineTemplate", "newer", spec={"template": {"spec": {**wishes, "hardware": {"minCores": 4}}}})
    api.patch(
        "MachineDeployment", "prod-workers", {"spec": {"template": {"spec": {"infrastructureRef": {"name": "newer"}}}}}
    )
    wait_for_workers(metal, 2, "newer")
    api.delete("MachineDeployment", "prod-workers")
    api.wait_gone("MachineDeployment", "prod-workers", SLOW)
    metal.wait_phase("Available", *(host for host in hosts if host is not first))

    api.delete("Cluster", "prod")
    metal.wait_note(first, "reboot")
    assert api.get("FerruleHost", first.name)["status"]["phase"] == "Releasing"
    first.reboot()
    api.wait_gone("Cluster", "prod", SLOW)
    metal.wait_phase("Available", *hosts)
    assert not first.exists(KUBE_VIP)
    calls = [call for host in hosts for call in kubeadm.calls(host)]
    assert [calls.count(word) for word in ("init", "join", "reset")] == [1, 5, 6]


def test_the_health_checks_leave_a_bootstrap_its_time(generate):
    def default(file, pattern):
        return int(re.search(pattern, (SOURCE / file).read_text())[1])

    needed = default("agent/checks/settings.c", r"prepare_timeout_seconds = (\d+)")
    needed += default("agent/bootstrap/work.h", r"DEFAULT_BOOTSTRAP_SECONDS (\d+)")
    checks = [each["spec"]["checks"] for each in generate() if each["kind"] == "MachineHealthCheck"]
    assert [each["nodeStartupTimeoutSeconds"] > needed for each in checks] == [True, True]


@pytest.mark.parametrize("variables", [{}, CHOICES], ids=["defaults", "choices"])
def test_the_cluster_class_makes_the_same_cluster(generate, upstream, controller, api, variables):
    objects = generate(**variables)
    plain = {each["kind"]: each for each in objects}
    for each in generate("--flavor", "topology", **variables):
        if each["kind"] == "Cluster":
            api.wait_condition("ClusterClass", "ferrule", "VariablesReady", "True")
        api.create(each)

    cluster = api.wait_field("Cluster", "prod", "status.initialization.infrastructureProvisioned", True, SLOW)["spec"]
    assert api.get("FerruleCluster", cluster["infrastructureRef"]["name"])["spec"] == plain["FerruleCluster"]["spec"]
    made = api.get("KubeadmControlPlane", cluster["controlPlaneRef"]["name"])["spec"]["kubeadmConfigSpec"]
    assert made == plain["KubeadmControlPlane"]["spec"]["kubeadmConfigSpec"]
    assert "ghcr.io/kube-vip/kube-vip:v" in made["files"][0]["content"]

    def wishes(templates):
        specs = [each["spec"]["template"]["spec"] for each in templates if each["metadata"]["name"] != "ferrule"]
        return sorted(((field(it, "hostSelector.matchLabels") or {}, it.get("pool")) for it in specs), key=str)

    wanted = [({"example.com/rack": "a", "gpu": "true"}, "ceph"), ({"role": "small"}, None)]
    from_plain = [api.create(each, dryRun="All") for each in objects if each["kind"] == "FerruleMachineTemplate"]
    assert wishes(from_plain) == (wanted if variables else [({}, None)] * 2)
    wait_for(lambda: wishes(api.list("FerruleMachineTemplate")), lambda found: found == wishes(from_plain))
    urls = [field(each, "spec.template.spec.kubernetes.url") for each in api.list("FerruleMachineTemplate")]
    assert urls.count(CHOICES["KUBERNETES_MIRROR"]) == (2 if variables else 0)

    (deployment,) = wait_for(lambda: api.list("MachineDeployment"))
    assert deployment["spec"]["rollout"] == plain["MachineDeployment"]["spec"]["rollout"]
    for check in wait_for(lambda: api.list("MachineHealthCheck"), lambda found: len(found) == 2):
        assert check["spec"]["checks"] == plain["MachineHealthCheck"]["spec"]["checks"]
        assert api.get("FerruleRemediationTemplate", check["spec"]["remediation"]["templateRef"]["name"])
    api.wait_condition("Cluster", "prod", "TopologyReconciled", "True", timeout=SLOW)


def test_clusterctl_reads_the_components_as_they_are_meant(clusterctl):
    flags = [*PROVIDER, "--target-namespace", "elsewhere"]
    image = "registry.example.test/ferrule-controller:own"
    objects = documents(clusterctl("generate", "provider", *flags, env={"FERRULE_IMAGE": image}).stdout)
    by_kind = {each["kind"]: each for each in objects if each["metadata"]["name"] == "ferrule-controller"}
    assert by_kind["Deployment"]["spec"]["template"]["spec"]["containers"][0]["image"] == image
    assert by_kind["ClusterRoleBinding"]["subjects"][0]["namespace"] == "elsewhere"

    def schemas(found):
        return {each["metadata"]["name"]: each["spec"] for each in found if each["kind"] == "CustomResourceDefinition"}

    shipped = documents(run("kubectl", "kustomize", MANIFESTS / "crds").stdout)
    assert schemas(objects) == schemas(shipped)
    assert "FERRULE_IMAGE" in clusterctl("generate", "provider", *flags, check=False).stderr
