"""A Service whose Deployment has a disruption budget."""

import contextlib

import requests

from harness.lab import parts
from harness.lab.management import SLOW

NODE_PORT = 30080
WEB = {"app": "web"}
SERVE = r"""use IO::Socket::INET; $SIG{TERM} = sub { exit }; $SIG{PIPE} = 'IGNORE';
$server = IO::Socket::INET->new(LocalPort => 8080, Listen => 16, ReuseAddr => 1);
while ($peer = $server->accept) { sysread $peer, $_, 4096; print $peer "HTTP/1.0 200 OK\n\nhello"; close $peer }"""


def deploy_guarded_service(api):
    container = {
        "name": "web",
        "image": parts.TOOLS_IMAGE,
        "command": ["perl", "-e", SERVE],
        "readinessProbe": {"httpGet": {"port": 8080}, "periodSeconds": 2, "timeoutSeconds": 5},
    }
    template = {
        "metadata": {"labels": WEB},
        "spec": {"containers": [container], "tolerations": [{"key": "node-role.kubernetes.io/control-plane"}]},
    }
    api.new("Deployment", "web", spec={"replicas": 2, "selector": {"matchLabels": WEB}, "template": template})
    api.new("PodDisruptionBudget", "web", spec={"minAvailable": 1, "selector": {"matchLabels": WEB}})
    ports = [{"port": 8080, "nodePort": NODE_PORT}]
    api.new(
        "Service", "web", spec={"type": "NodePort", "selector": WEB, "ports": ports, "externalTrafficPolicy": "Local"}
    )
    api.wait_field("Deployment", "web", "status.readyReplicas", 2, SLOW)


def service_answers(servers):
    for server in servers:
        with contextlib.suppress(requests.RequestException):
            return requests.get(f"http://{server.address}:{NODE_PORT}", timeout=0.5).text == "hello"
    return False
