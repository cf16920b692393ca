"""Shows Ferrule making a real cluster, on servers that boot systemd in namespaces of this machine."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from pathlib import Path

from harness import upstream
from harness.isolation import enter_private_network, memory_folder
from harness.lab import parts
from harness.lab.lab import Lab, open_lab
from harness.lab.management import Management
from harness.lab.workload import Workload
from harness.paths import FERRULECTL
from show import Narrator, interrupt_on_signals

NAMESPACE = "metal"


def make_cluster(narrator: Narrator, lab: Lab) -> tuple[Management, Workload]:
    narrator.step(
        "Booting a server, and making it the management cluster with kubeadm. All of this takes a few minutes"
    )
    management = Management(lab)
    management.start()
    narrator.step("Installing Cluster API and Ferrule: clusterctl init --infrastructure ferrule")
    management.install_providers()

    narrator.step("Booting two servers that have the ferrule-agent package, enrolling them, and approving them")
    management.api.new("Namespace", NAMESPACE)
    servers = [lab.new_server(name) for name in ("n01", "n02")]
    management.enroll(NAMESPACE, servers)
    narrator.show(f"ferrulectl hosts -n {NAMESPACE}", management.ferrulectl("hosts", "-n", NAMESPACE).stdout)

    narrator.step("Asking for a control plane and a worker: clusterctl generate cluster demo | kubectl apply -f -")
    cluster = Workload(management, NAMESPACE, "demo")
    cluster.create(1, 1)
    cluster.connect()
    narrator.step(f"The control plane answers at {cluster.endpoint}, and has a network plugin. The worker is joining")
    cluster.wait_machines(2)
    for kind in ("machines", "ferrulehosts"):
        narrator.show(f"kubectl get -n {NAMESPACE} {kind}", management.kubectl("get", "-n", NAMESPACE, kind).stdout)
    return management, cluster


def run_pod(narrator: Narrator, cluster: Workload) -> None:
    narrator.step("Running a Pod on the worker. It looks up the API server's name, and asks for its version")
    (worker,) = cluster.servers(control_plane=False)
    cluster.run_probe("hello", worker.name, "hello")
    for command in ("get nodes", "get pods -o wide", "logs hello"):
        narrator.show(
            f"kubectl --kubeconfig {cluster.kubeconfig.name} {command}", cluster.kubectl(*command.split()).stdout
        )


def main() -> None:
    parser = argparse.ArgumentParser("./dev demo", description=__doc__)
    parser.add_argument("--cluster", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--keep", action="store_true", help="leave it up until Ctrl-C, and print how to reach it")
    arguments = parser.parse_args()
    interrupt_on_signals()
    narrator = Narrator()
    enter_private_network()

    with (
        tempfile.TemporaryDirectory(prefix="ferrule-demo-") as folder,
        memory_folder(Path(folder)) as memory,
        open_lab(memory) as lab,
    ):
        management, cluster = make_cluster(narrator, lab)
        run_pod(narrator, cluster)
        if arguments.keep:
            print(f"\n    The new cluster's kubeconfig is {cluster.kubeconfig}.")
            print(
                f"    To see a host released: kubectl scale -n {NAMESPACE} machinedeployment demo-workers --replicas 0"
            )
            programs = f"{FERRULECTL.parent}:{parts.KUBERNETES[parts.KUBERNETES_VERSION]}:{upstream.folder()}/bin"
            shell = f"env KUBECONFIG={management.kubeconfig} PATH={programs}:/usr/bin:/usr/sbin bash"
            narrator.wait_for_ctrl_c(f"sudo nsenter --target {os.getpid()} --net --mount {shell}")
    narrator.step("Done. The servers, their network and their disks are gone.")


if __name__ == "__main__":
    try:
        main()
    except AssertionError as error:
        sys.exit(f"The demo failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
