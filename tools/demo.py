"""Shows Ferrule at work on this machine's hardware, with a throwaway control plane on loopback."""

from __future__ import annotations

import argparse
import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness import machines
from harness.api import field
from harness.control_plane import ControlPlane, write_kubeconfig
from harness.controller import NAMESPACE, Controller
from harness.host import Host
from harness.host_files import KUBECONFIG
from harness.isolation import memory_folder
from harness.node import register_node
from harness.paths import FERRULECTL
from harness.process import run
from harness.sysfs import Hardware
from show import Narrator, interrupt_on_signals

HOST = "demo-host"
MACHINE = "demo-machine"
GREETING = "/run/ferrule-demo"
BOOTSTRAP_DATA = f'#!/bin/sh\necho "bootstrapped $(uname -n)" >{GREETING}\n'


class Demo(Narrator):
    """A method for each step. `cleanup` undoes them."""

    def __init__(self, folder: Path, cleanup: contextlib.ExitStack) -> None:
        super().__init__()
        self.folder = folder
        self.cleanup = cleanup
        self.memory = cleanup.enter_context(memory_folder(folder / "memory"))
        self.plane = ControlPlane(self.memory / "control-plane")
        self.api = self.plane.api.within(NAMESPACE)
        self.kubeconfig = write_kubeconfig(folder / "kubeconfig", self.plane.admin_config(NAMESPACE))

    def kubectl(self, *arguments: str) -> None:
        self.show(f"kubectl {' '.join(arguments)}", self.plane.kubectl("-n", NAMESPACE, *arguments).stdout)

    def ferrulectl(self, *arguments: str) -> str:
        return run(FERRULECTL, *arguments, env={"KUBECONFIG": str(self.kubeconfig)}).stdout

    def start_control_plane(self) -> None:
        self.step(f"Starting etcd, kube-apiserver and kube-controller-manager at {self.plane.server}")
        self.cleanup.callback(self.plane.stop)
        self.plane.start("standalone")
        self.step("Starting ferrule-controller, with its built-in Machine controller")
        controller = Controller(self.plane, self.folder / "controller.log", NAMESPACE, "--machine-controller")
        self.cleanup.callback(controller.stop)

    def enroll(self) -> None:
        self.step("Starting ferrule-agent with an enrollment token. It sees the real hardware, and writes to overlays")
        self.host = Host(HOST, self.memory / "host", [self.folder], hardware=Hardware(self.memory / "hardware"))
        self.cleanup.callback(self.host.shut_down)
        self.host.write(KUBECONFIG, self.ferrulectl("token", "create"), 0o600)
        self.host.start_agent()
        self.show("ferrulectl inspect", self.host.ferrulectl("inspect").stdout)
        self.api.wait_field("FerruleHost", HOST, "status.phase", "Pending")
        self.kubectl("get", "ferrulehosts")

    def approve(self) -> None:
        self.step("Approving the host")
        self.show(f"ferrulectl approve {HOST}", self.ferrulectl("approve", HOST))
        report = self.api.wait("FerruleReport", HOST, lambda value: field(value, "status.checks"))
        failing = [check for check in report["status"]["checks"] if check["result"] == "Fail"]
        if failing:
            self.step("This machine would not make a good Node. For the demo, spec.ignoreChecks silences:")
            print("\n".join(f"    {check['name']}: {check['message']}" for check in failing))
            self.api.patch("FerruleHost", HOST, {"spec": {"ignoreChecks": [check["name"] for check in failing]}})
        self.api.wait_field("FerruleHost", HOST, "status.phase", "Available")
        self.kubectl("get", "ferrulehosts")

    def link(self) -> None:
        self.step("There is no kubelet, so the demo creates the Node itself, with the host's boot ID")
        register_node(self.api, HOST, self.host.boot_id)
        status = self.api.wait_field("FerruleHost", HOST, "status.phase", "Provisioned")["status"]
        self.kubectl("get", "ferrulehosts")
        print(f"\n    status.nodeRef.name: {status['nodeRef']['name']}")
        print(f"    status.initialization.provisioned: {str(status['initialization']['provisioned']).lower()}")

    def make_machine(self) -> None:
        self.step("Deleting that Node frees the host. Now a Machine asks for one, with a harmless script as its data")
        self.api.delete("Node", HOST)
        self.api.wait_field("FerruleHost", HOST, "status.phase", "Available")
        machines.new_cluster(self.api, self.plane, "demo")
        machines.new_secret(self.api, "greeting", BOOTSTRAP_DATA, "demo")
        self.api.new("FerruleMachine", MACHINE, spec={})
        machines.new_machine(self.api, MACHINE, "greeting", cluster="demo")
        self.api.wait_condition("FerruleHost", HOST, "Bootstrapped", "True")
        self.kubectl("get", "machines")
        self.show(f"cat {GREETING}   # in the host's own /run", self.host.read(GREETING))

        self.step("Real data would have run kubeadm join, so the demo creates the Node again")
        register_node(self.api, HOST, self.host.boot_id)
        machine = self.api.wait_field("Machine", MACHINE, "status.phase", "Running")
        self.api.wait_condition("Machine", MACHINE, "Ready", "True")
        self.kubectl("get", "machines")
        print(f"\n    status.nodeRef.name: {machine['status']['nodeRef']['name']}")
        print(f"    spec.providerID: {machine['spec']['providerID']}")

    def keep(self) -> None:
        # Whoever ran sudo must be able to read the kubeconfig.
        for path in (self.folder, self.kubeconfig):
            os.chown(path, int(os.environ.get("SUDO_UID", 0)), -1)
        programs = f"{FERRULECTL.parent}:{Path(shutil.which('kubectl') or '').parent}"
        self.wait_for_ctrl_c(f"export KUBECONFIG={self.kubeconfig} PATH={programs}:$PATH")


def main() -> None:
    parser = argparse.ArgumentParser("./dev demo", description=__doc__)
    parser.add_argument("--keep", action="store_true", help="leave it up until Ctrl-C, and print the kubeconfig")
    arguments = parser.parse_args()
    interrupt_on_signals()

    with tempfile.TemporaryDirectory(prefix="ferrule-demo-") as folder, contextlib.ExitStack() as cleanup:
        demo = Demo(Path(folder), cleanup)
        try:
            demo.start_control_plane()
            demo.enroll()
            demo.approve()
            demo.link()
            demo.make_machine()
        except AssertionError as error:
            logs = (f"--- {log.name}\n{log.read_text()[-2000:]}" for log in Path(folder).glob("*.log"))
            sys.exit("\n".join([f"The demo failed: {error}", *logs]))
        except KeyboardInterrupt:
            sys.exit(130)
        if arguments.keep:
            demo.keep()
    demo.step("Done. Everything is stopped, and the scratch folder is gone.")


if __name__ == "__main__":
    main()
