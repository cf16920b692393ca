"""Servers with neither Kubernetes nor a container runtime, and the mirror that they get both from."""

from __future__ import annotations

import shutil
from pathlib import Path

from harness.lab import parts
from harness.lab.server import GATEWAY, Server
from harness.mirror import PROGRAMS, Mirror, index_debs

# The lab's own settings, which keep Pods from changing this machine, are added to whatever the host has configured.
_CONFINE_CONTAINERD = r"""#!/bin/sh
set -e
sed -e '/^\[plugins."io.containerd.grpc.v1.cri"\]/a restrict_oom_score_adj = true\
disable_apparmor = true\
disable_hugetlb_controller = true' \
    -e '/runc.options\]$/a BinaryName = "/usr/local/sbin/confined-runc"' \
    /etc/containerd/config.toml >/run/lab/containerd.toml
grep -q confined-runc /run/lab/containerd.toml
exec /usr/bin/containerd --config /run/lab/containerd.toml
"""


def open_mirror(folder: Path) -> Mirror:
    mirror = Mirror(folder, str(GATEWAY))
    for version, programs in parts.KUBERNETES.items():
        for name in PROGRAMS:
            mirror.add_program(version, name, programs / name)
    index_debs(shutil.copytree(parts.RUNTIME_DEBS, folder / "debian"))
    return mirror


def strip_kubernetes(server: Server) -> None:
    server.shell("""systemctl disable --now kubelet.service
        rm /usr/bin/kubelet /usr/bin/kubeadm /usr/lib/systemd/system/kubelet.service /etc/sysctl.d/kubernetes.conf
        systemctl daemon-reload; systemctl reset-failed; sysctl net.ipv4.ip_forward=0""")
    server.write("/etc/default/kubelet", "GOGC=300\nKUBELET_EXTRA_ARGS=--housekeeping-interval=60s\n")


def strip_runtime(server: Server, mirror: Mirror) -> None:
    """The images stay, as there is no registry."""
    server.shell("""systemctl stop containerd.service; mv /var/lib/containerd /var/lib/images
        dpkg --purge containerd runc containernetworking-plugins conntrack
        rm -rf /etc/containerd /var/lib/containerd /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/*
        mv /var/lib/images /var/lib/containerd""")
    server.write("/etc/apt/sources.list", f"deb [trusted=yes] {mirror.url}/debian ./\n")
    server.write("/usr/local/sbin/confined-containerd", _CONFINE_CONTAINERD, 0o755)
    unit = "[Service]\nExecStart=\nExecStart=/usr/local/sbin/confined-containerd\n"
    server.write("/etc/systemd/system/containerd.service.d/lab.conf", unit)
