"""`clusterctl upgrade`, which deletes all of the provider but its CRDs and namespace, and then installs it again."""

import shutil

import pytest

from harness.host_files import KUBECONFIG
from harness.lab.management import PROVIDER_VARIABLES, SLOW, Management
from harness.paths import VERSION

pytestmark = pytest.mark.long


def test_hosts_and_tokens_outlive_an_upgrade_of_the_provider(lab, cleanup):
    management = Management(lab, "upgraded")  # not the shared one, from which nothing could move to an older provider
    member, newcomer = lab.new_server("member"), lab.new_server("newcomer")
    for server in (management.server, member, newcomer):
        cleanup.callback(lab.discard, server)
        server.wait_booted()
    management.start()
    management.install_providers()
    management.enroll("default", [member])
    token = management.ferrulectl("token", "create").stdout
    system = management.api.within("ferrule-system")
    old_controller = system.get("Deployment", "ferrule-controller")["metadata"]["uid"]
    minor, _, patch = VERSION.rpartition(".")
    following = f"v{minor}.{int(patch) + 1}"
    releases = management.folder / "infrastructure-ferrule"
    shutil.copytree(releases / f"v{VERSION}", releases / following)

    upgrade = ["upgrade", "apply", "--infrastructure", f"ferrule:{following}", "--wait-providers"]
    management.clusterctl(*upgrade, env=PROVIDER_VARIABLES, timeout=SLOW)

    assert system.get("Deployment", "ferrule-controller")["metadata"]["uid"] != old_controller
    assert "ferrule-agent" in management.ferrulectl("logs", member.name).stdout
    newcomer.write(KUBECONFIG, token, 0o600)
    management.api.within("default").wait_field("FerruleHost", newcomer.name, "status.phase", "Pending")
