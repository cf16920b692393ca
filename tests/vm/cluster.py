"""Makes the test's control plane a cluster that a real kubeadm can join, and describes it to Cluster API."""

import json

import yaml

from harness.api import encode
from harness.machines import CLUSTER_LABEL, new_cluster, reference
from harness.node import KUBELET_VERSION
from harness.process import run
from qemu import API_ADDRESS, API_PORT

NAME = "vm"
GUEST_SERVER = f"https://{API_ADDRESS}:{API_PORT}"
JOIN = {"nodeRegistration": {"name": "{{ ds.meta_data.local_hostname }}"}}


def allow_joins(plane):
    """The phases of `kubeadm init` that only write objects: its ConfigMaps, cluster-info and RBAC."""
    # Made-up places, so that kubeadm neither looks for a runtime here nor reads the machine's certificates.
    no_runtime = f"unix://{plane.folder}/no-runtime.sock"
    documents = [
        {
            "kind": "InitConfiguration",
            "localAPIEndpoint": {"advertiseAddress": API_ADDRESS},
            "nodeRegistration": {"name": "none", "criSocket": no_runtime},
        },
        {
            "kind": "ClusterConfiguration",
            "kubernetesVersion": KUBELET_VERSION,
            "controlPlaneEndpoint": f"{API_ADDRESS}:{API_PORT}",
            "certificatesDir": str(plane.folder),
            "imageRepository": "images.invalid",
        },
    ]
    config = plane.folder / "kubeadm.yaml"
    config.write_text(yaml.safe_dump_all({"apiVersion": "kubeadm.k8s.io/v1beta4", **each} for each in documents))
    for phase in (["upload-config", "all"], ["bootstrap-token"]):
        run("kubeadm", "init", "phase", *phase, "--config", config, "--kubeconfig", plane.admin_kubeconfig)

    as_the_guest_sees_it = {
        plane.server: GUEST_SERVER,
        no_runtime: "unix:///run/containerd/containerd.sock",
        str(plane.folder): "/etc/kubernetes/pki",
    }
    maps = {"cluster-info": "kube-public", "kubeadm-config": "kube-system", "kubelet-config": "kube-system"}
    for name, namespace in maps.items():
        api = plane.api.within(namespace)
        data = json.dumps(api.get("ConfigMap", name)["data"])
        for here, there in as_the_guest_sees_it.items():
            data = data.replace(here, there)
        api.patch("ConfigMap", name, {"data": json.loads(data)})


def create_cluster(plane, api):
    """A Cluster whose control plane, the test's own, is already up."""
    authority = {"tls.crt": encode(plane.authority.pair.certificate), "tls.key": encode(plane.authority.pair.key)}
    api.new("Secret", f"{NAME}-ca", {"labels": {CLUSTER_LABEL: NAME}}, data=authority)
    new_cluster(api, plane, NAME, controlPlaneEndpoint={"host": API_ADDRESS, "port": API_PORT})
    api.wait_field("Cluster", NAME, "status.initialization.infrastructureProvisioned", True)

    # No Machine stands for the control plane, so nothing else would say this. Cluster API never takes it back.
    conditions = api.get("Cluster", NAME)["status"]["conditions"]
    for each in conditions:
        if each["type"] == "ControlPlaneInitialized":
            each.update(status="True", reason="Initialized", message="")
    api.patch_status("Cluster", NAME, {"conditions": conditions, "initialization": {"controlPlaneInitialized": True}})


def _machine_spec(name, config_kind, infrastructure_kind):
    return {
        "clusterName": NAME,
        "version": KUBELET_VERSION,
        "bootstrap": {"configRef": reference(config_kind, name, "bootstrap.cluster.x-k8s.io")},
        "infrastructureRef": reference(infrastructure_kind, name),
    }


def create_machine(api, name, *, before_join=(), **infrastructure):
    """A worker, with data from the real kubeadm bootstrap provider. It appends its name to /var/log/bootstraps."""
    commands = [f"echo {name} >>/var/log/bootstraps; sync /var/log/bootstraps /var/log", *before_join]
    api.new("KubeadmConfig", name, spec={"preKubeadmCommands": commands, "joinConfiguration": JOIN})
    api.new("FerruleMachine", name, spec=infrastructure)
    api.new("Machine", name, spec=_machine_spec(name, "KubeadmConfig", "FerruleMachine"))


def deploy(api, name, generation, infrastructure, config, command):
    """A MachineDeployment of one worker, which goes before its successor comes. Again, it rolls to `generation`."""
    template = f"{name}-{generation}"
    config = {**config, "preKubeadmCommands": [command], "joinConfiguration": JOIN}
    api.new("KubeadmConfigTemplate", template, spec={"template": {"spec": config}})
    api.new("FerruleMachineTemplate", template, spec={"template": {"spec": infrastructure}})
    machine = _machine_spec(template, "KubeadmConfigTemplate", "FerruleMachineTemplate")
    spec = {
        "clusterName": NAME,
        "replicas": 1,
        "selector": {"matchLabels": {"deployment": name}},
        "rollout": {"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}},
        "template": {"metadata": {"labels": {"deployment": name}}, "spec": machine},
    }
    api.apply({"kind": "MachineDeployment", "metadata": {"name": name}, "spec": spec})
