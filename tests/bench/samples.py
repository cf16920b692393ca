"""A made-up two-socket server at full size: 24 DIMMs, 8 disks, 4 ports and 16 checks."""

import secrets
import uuid

GIB = 1 << 30
CHECKS = [
    *("hostname", "boot", "units", "network", "clock", "cpu", "memory", "disk-space", "swap", "cgroups", "kernel"),
    *("runtime", "leftovers", "memory-errors", "firmware", "hardware-drift"),
]


def _mac():
    return ":".join(["02", *(secrets.token_hex(1) for _ in range(5))])


def _disk(number):
    wwn = f"eui.{secrets.token_hex(16)}"
    return {
        "name": f"nvme{number}n1",
        "path": f"/dev/disk/by-id/nvme-{wwn}",
        "sizeBytes": 3840755982336,
        "rotational": False,
        "model": "Example NVMe 3.84TB",
        "serial": secrets.token_hex(7),
        "wwn": wwn,
        "numaNode": number % 2,
    }


def _inventory(name, pci):
    module = {"sizeBytes": 32 * GIB, "type": "DDR4", "speedMTs": 3200, "vendor": "Example", "partNumber": "EX32G3200"}
    port = {"speedMbps": 25000, "carrier": True, "mtu": 9000, "driver": "mlx5_core"}
    return {
        "system": {
            "vendor": "Example Corp.",
            "product": "R2",
            "serial": secrets.token_hex(4),
            "uuid": str(uuid.uuid4()),
        },
        "firmware": {"vendor": "Example Corp.", "version": "2.8.1"},
        "cpu": {"architecture": "amd64", "model": "Example CPU @ 2.10GHz", "sockets": 2, "cores": 52, "threads": 104},
        "memory": {
            "totalBytes": 755 * GIB,
            "installedBytes": 768 * GIB,
            "modules": [{"locator": f"DIMM_{n}", "serial": secrets.token_hex(4), **module} for n in range(24)],
        },
        "disks": [_disk(number) for number in range(8)],
        "nics": [{"name": f"ens1f{n}", "mac": _mac(), **port} for n in range(4)],
        "pci": list(pci),
        "os": {"hostname": name, "name": "Debian GNU/Linux 12", "kernel": "6.1.0-40-amd64"},
    }


def report_of(name, boot_id, pci=()):
    address = f"2001:db8::{secrets.token_hex(2)}:{secrets.token_hex(2)}"
    return {
        "ready": True,
        "bootID": boot_id,
        "machineID": secrets.token_hex(16),
        "node": {"name": name, "source": "KubeletCertificate", "joined": True},
        "agentVersion": "0.1.0",
        "capabilities": ["bootstrap", "adopt"],
        "hardwareHash": secrets.token_hex(16),
        "addresses": [{"address": address, "prefixLength": 64, "interface": "bond0", "mac": _mac()}],
        "checks": [{"name": check, "result": "Pass", "message": f"Nothing is wrong with {check}."} for check in CHECKS],
        "inventory": _inventory(name, pci),
    }


def node_of(name, boot_id):
    labels = {"kubernetes.io/hostname": name}
    for prefix in ("", "beta."):
        labels |= {f"{prefix}kubernetes.io/arch": "amd64", f"{prefix}kubernetes.io/os": "linux"}
    annotations = {
        "node.alpha.kubernetes.io/ttl": "0",
        "volumes.kubernetes.io/controller-managed-attach-detach": "true",
    }
    conditions = [
        {"type": kind, "status": str(kind == "Ready"), "reason": f"Kubelet{kind}", "message": f"The kubelet on {kind}."}
        for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")
    ]
    info = {
        "bootID": boot_id,
        "machineID": secrets.token_hex(16),
        "systemUUID": str(uuid.uuid4()),
        "architecture": "amd64",
        "operatingSystem": "linux",
        "osImage": "Debian GNU/Linux 12 (bookworm)",
        "kernelVersion": "6.1.0-40-amd64",
        "containerRuntimeVersion": "containerd://1.7.28",
        "kubeletVersion": "v1.34.3",
    }
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": metadata,
        "status": {"conditions": conditions, "nodeInfo": info},
    }
