"""A stand-in `kubeadm` for a Host. The test calls `install`; the host runs this module.

`init` and `join` leave what the real ones and a kubelet would: a Node with the host's boot ID, and the kubelet's
client certificate. `reset` removes the files and, like the real one, leaves the Node. Each call is recorded.
"""

from __future__ import annotations

import argparse
import json
import shutil
import socket
import sys
from pathlib import Path

import yaml

from harness.api import Api, Object, condition
from harness.control_plane import ControlPlane
from harness.host import Host
from harness.node import KUBELET_VERSION, kubelet_credential, register_node
from harness.paths import SOURCE
from harness.pki import Authority, KeyPair

_SETTINGS = "/opt/kubeadm-stand-in/settings.json"
_CALLS = "/opt/kubeadm-stand-in/calls"
_KUBELET_CONF = Path("/etc/kubernetes/kubelet.conf")
_PKI = Path("/var/lib/kubelet/pki")


def install(host: Host, plane: ControlPlane) -> None:
    """Puts `kubeadm` on the host's PATH. Whatever its arguments say, it joins `plane`."""
    pair = plane.authority.pair
    host.write(_SETTINGS, json.dumps({"kubeconfig": plane.admin_config(), "authority": [pair.certificate, pair.key]}))
    script = f"""#!/bin/sh
[ "$1" != version ] || exec echo {KUBELET_VERSION}
echo "$*" >>{_CALLS}
PYTHONPATH='{SOURCE}/tests' exec '{sys.executable}' -B -m harness.kubeadm "$@"
"""
    host.write("/usr/bin/kubeadm", script, 0o755)


def calls(host: Host) -> list[str]:
    """The subcommands run on the host so far, across reboots: ["join", "reset"]."""
    return [line.split()[0] for line in host.read(_CALLS).splitlines()] if host.exists(_CALLS) else []


def _registration(config: Path | None) -> Object:
    documents = yaml.safe_load_all(config.read_text()) if config else []
    return next((each["nodeRegistration"] for each in documents if each and "nodeRegistration" in each), {})


def _join(config: Path | None) -> None:
    settings = json.loads(Path(_SETTINGS).read_text())
    api = Api(settings["kubeconfig"])
    registration = _registration(config)
    name = registration.get("name") or socket.gethostname().lower()
    kubelet_flags = {flag["name"]: flag["value"] for flag in registration.get("kubeletExtraArgs", [])}

    if _KUBELET_CONF.exists():
        sys.exit(f"[ERROR FileAvailable]: {_KUBELET_CONF} already exists")
    if condition(api.find("Node", name) or {}, "Ready").get("status") == "True":
        sys.exit(f'a Node with name "{name}" and status "Ready" already exists in the cluster')

    pair = kubelet_credential(name, Authority(KeyPair(*settings["authority"])))
    dated = _PKI / "kubelet-client-2025-01-01-00-00-00.pem"
    _PKI.mkdir(parents=True, exist_ok=True)
    dated.touch(0o600)
    dated.write_text(pair.certificate + pair.key)
    (_PKI / "kubelet-client-current.pem").symlink_to(dated)
    _KUBELET_CONF.parent.mkdir(parents=True, exist_ok=True)
    _KUBELET_CONF.write_text("apiVersion: v1\nkind: Config\n")

    register_node(
        api,
        name,
        Path("/proc/sys/kernel/random/boot_id").read_text().strip(),
        spec={"taints": registration.get("taints"), "providerID": kubelet_flags.get("provider-id")},
        machineID=Path("/etc/machine-id").read_text().strip(),
    )


def _reset() -> None:
    _KUBELET_CONF.unlink(missing_ok=True)
    for folder in (Path("/var/lib/kubelet"), Path("/etc/kubernetes/pki")):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)


def _main() -> None:
    if not Path(_SETTINGS).exists():
        sys.exit("this runs only on a test host")
    parser = argparse.ArgumentParser("kubeadm")
    parser.add_argument("command", choices=["init", "join", "reset"])
    parser.add_argument("--config", type=Path)
    arguments, _ = parser.parse_known_args()
    if arguments.command == "reset":
        _reset()
    else:
        _join(arguments.config)


if __name__ == "__main__":
    _main()
