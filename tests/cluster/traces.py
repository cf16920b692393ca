"""What a cluster has left on a server."""

import base64
import re

from harness.api import field
from harness.lab.management import SLOW


def wait_free(api, server):
    """Through a release, a host must never be Available while a Pod's process runs on it."""
    api.wait("FerruleHost", server.name, lambda host: field(host, "status.phase") == "Available", SLOW)
    assert pod_processes(server) == []


def pod_processes(server):
    listed = server.shell("ps -e -o cgroup:4096=,comm=").splitlines()
    return [line.split()[-1] for line in listed if "kubepods" in line]


def credentials_of(workload):
    """Pieces of each of the cluster's secrets, as they would lie in a file or a log."""
    pieces = set()
    for secret in workload.objects.list("Secret", f"cluster.x-k8s.io/cluster-name={workload.name}"):
        if "tls.key" in secret["data"]:
            pieces.add(base64.b64decode(secret["data"]["tls.key"]).decode().splitlines()[3])
    for token in workload.api.within("kube-system").list("Secret", fields="type=bootstrap.kubernetes.io/token"):
        pieces.add(base64.b64decode(token["data"]["token-secret"]).decode())
    for secret in workload.api.list("Secret"):
        pieces.add(base64.b64decode(secret["data"]["password"]).decode())
    # Every kubeconfig for the cluster has its authority, and every token of a service account starts alike.
    pieces.add(re.search(r"certificate-authority-data: .{600}(.{60})", workload.kubeconfig.read_text())[1])
    pieces.add(workload.kubectl("create", "token", "default").stdout.partition(".")[0])
    return pieces


def files_with(server, pieces):
    """The image's own layers are behind links, which this does not follow."""
    places = ["/etc", "/home", "/root", "/run", "/tmp", "/var"]
    search = ["grep", "--recursive", "--devices=skip", "--files-with-matches", "--fixed-strings", "--file=-", *places]
    return server.run(*search, input="\n".join(pieces), check=False).stdout.split()
