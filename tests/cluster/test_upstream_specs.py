"""Cluster API's own end-to-end specs, from tests/upstream."""

import os
import subprocess

import pytest

from harness import upstream
from harness.lab import parts, providers
from harness.lab.management import NETWORK_PLUGIN, SLOW
from harness.lab.workload import template_variables
from harness.wait import wait_for

pytestmark = pytest.mark.long


def install_network_plugin_in_every_cluster(api):
    api.new("ConfigMap", "network-plugin", data={"plugin.yaml": NETWORK_PLUGIN.read_text()})
    every_cluster = {"matchExpressions": [{"key": "no-such-label", "operator": "DoesNotExist"}]}
    resources = [{"kind": "ConfigMap", "name": "network-plugin"}]
    api.new("ClusterResourceSet", "network-plugin", spec={"clusterSelector": every_cluster, "resources": resources})


@pytest.mark.parametrize(("spec", "hosts"), [("QuickStart", 2), ("MachineDeploymentScale", 4)])
def test_upstreams_spec_passes(management, fleet, tmp_path, cleanup, spec, hosts):
    environment = {
        **os.environ,
        **upstream.OFFLINE,
        **template_variables(),
        "HOME": tmp_path,
        "PATH": f"{upstream.folder()}/bin:{os.environ['PATH']}",
        "KUBECONFIG": management.kubeconfig,
        "CLUSTERCTL_CONFIG": management.clusterctl_settings,
        "PROVIDER": providers.PROVIDER,
        "KUBERNETES_VERSION": parts.KUBERNETES_VERSION,
        "ARTIFACTS": tmp_path / "artifacts",
        "NAMESPACE_FILE": tmp_path / "namespace",
    }
    command = ["setpriv", "--pdeathsig=KILL", parts.PROGRAMS / "specs", "-ginkgo.v", "-ginkgo.no-color"]
    log = tmp_path / "specs.log"
    with log.open("w") as output:
        specs = subprocess.Popen(
            [*command, f"-ginkgo.focus={spec}"], stdin=subprocess.PIPE, stdout=output, stderr=output, env=environment
        )
    cleanup.enter_context(specs)
    cleanup.callback(specs.kill)

    namespace = wait_for(environment["NAMESPACE_FILE"].read_text, lambda text: text.endswith("\n")).strip()
    with fleet(hosts, namespace) as (api, servers):
        install_network_plugin_in_every_cluster(api)
        specs.communicate(b"\n", timeout=3 * SLOW)
        assert specs.returncode == 0
        assert "1 Passed | 0 Failed" in log.read_text()
        assert all(server.boots > 1 for server in servers), "each host has been a Node, and has been released"
