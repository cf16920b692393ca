"""`ferrulectl explain` on the mistakes that a first cluster invites."""

import json
import shlex

import pytest

from harness.lab import parts
from harness.lab.management import SLOW
from harness.lab.workload import Workload
from harness.wait import wait_for

pytestmark = pytest.mark.long


def wait_explained(management, api, subject, words):
    """Returns the link at which it stops, once that has the words."""

    def obstacle():
        answer = management.ferrulectl("explain", "-n", api.namespace, subject, "--json", check=False)
        return next((link for link in json.loads(answer.stdout)["links"] if link["state"] == "Broken"), None)

    return wait_for(obstacle, lambda link: words in json.dumps(link), what=words, timeout=SLOW)


def test_a_mistyped_kube_vip_image(fleet, management):
    image = f"{parts.REGISTRY}/kube-vpi:1"
    with fleet(1) as (api, _):
        Workload(management, api.namespace, "prod", KUBE_VIP_IMAGE=image).create(1, 0)
        link = wait_explained(management, api, "cluster/prod", "BootstrapFailed")
        assert f"cannot pull the image {image} of the container kube-vip" in link["message"]


def test_an_endpoint_without_a_route_and_then_a_rollout_without_a_spare_host(fleet, management):
    with fleet(2) as (api, _):
        cluster = Workload(management, api.namespace, "prod")
        management.server.run("ip", "route", "add", "unreachable", cluster.endpoint)
        cluster.create(1, 1)
        wait_explained(management, api, "cluster/prod", "the controller's Pod most likely has no route")
        management.server.run("ip", "route", "delete", "unreachable", cluster.endpoint)
        cluster.connect()
        old = [each["metadata"]["name"] for each in cluster.wait_machines(2) if "workers" in each["metadata"]["name"]]

        surge = {"strategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}
        template = api.get("FerruleMachineTemplate", "prod-workers")["spec"]
        api.new("FerruleMachineTemplate", "newer", spec=template)
        change = {"rollout": surge, "template": {"spec": {"infrastructureRef": {"name": "newer"}}}}
        api.patch("MachineDeployment", "prod-workers", {"spec": change})
        link = wait_explained(management, api, "machinedeployment/prod-workers", "maxSurge")
        management.kubectl(*shlex.split(link["remedy"]["command"])[1:])
        cluster.wait_machines(2, without=old)
