"""Cluster API's own end-to-end specs, from tests/upstream."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from harness import upstream
from harness.api import Api
from harness.lab import parts, providers
from harness.lab.management import PROVIDER_VARIABLES, SLOW, import_controller_image, pretend_cert_manager
from harness.lab.workload import add_network_plugin, template_variables
from harness.paths import VERSION
from harness.wait import wait_for

pytestmark = pytest.mark.long

TAINTS = """taints:
        - {key: pre-existing-always-taint, value: always-value, effect: PreferNoSchedule, propagation: Always}
        - key: pre-existing-on-initialization-taint
          value: on-initialization-value
          effect: PreferNoSchedule
          propagation: OnInitialization
      infrastructureRef:
        apiGroup: infrastructure"""


def add_flavors(release):
    """The shipped template, with what two specs expect to find."""
    template = (release / "cluster-template.yaml").read_text()
    tainted = template.replace("infrastructureRef:\n        apiGroup: infrastructure", TAINTS)
    (release / "cluster-template-md-rollout.yaml").write_text(tainted)

    # The spec sets a health check's first condition, which no reboot clears, on a Node of each.
    documents = [each for each in template.split("---\n") if "cluster.x-k8s.io/control-plane:" not in each]
    eager = "---\n".join(documents).replace("50%", "100%").replace("timeoutSeconds: 900", "timeoutSeconds: 40")
    condition = '{type: e2e.remediation.condition, status: "False", timeoutSeconds: 10}'
    eager = eager.replace("unhealthyNodeConditions:\n", f"unhealthyNodeConditions:\n      - {condition}\n")
    (release / "cluster-template-md-remediation.yaml").write_text(eager)


@pytest.mark.parametrize(
    ("spec", "hosts", "boots"),
    [
        ("QuickStart", 2, 4),
        ("MachineDeploymentScale", 4, 8),
        ("MachineDeploymentRollout", 2, 5),
        ("MachineDeploymentRemediation", 2, 6),
        ("SelfHosted", 2, 4),
    ],
)
def test_upstreams_spec_passes(management, fleet, tmp_path, cleanup, spec, hosts, boots):
    """`boots` counts each host's first, one for each release, and one for a remediation."""
    add_flavors(management.folder / f"infrastructure-ferrule/v{VERSION}")
    environment = {
        **os.environ,
        **upstream.OFFLINE,
        **template_variables(),
        **PROVIDER_VARIABLES,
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

    def next_namespace():
        line = wait_for(environment["NAMESPACE_FILE"].read_text, lambda text: text.endswith("\n"), timeout=SLOW)
        environment["NAMESPACE_FILE"].unlink()
        return line.split()

    namespace, _ = next_namespace()
    is_self_hosted = spec == "SelfHosted"
    with fleet(hosts, namespace, image=lambda it: is_self_hosted and import_controller_image(it)) as (api, servers):
        add_network_plugin(api)
        if is_self_hosted:
            os.write(specs.stdin.fileno(), b"\n")
            _, kubeconfig = next_namespace()
            pretend_cert_manager(Api(yaml.safe_load(Path(kubeconfig).read_text())))
        specs.communicate(b"\n", timeout=3 * SLOW)
        assert specs.returncode == 0
        assert "1 Passed | 0 Failed" in log.read_text()
        assert sum(server.boots for server in servers) == boots
