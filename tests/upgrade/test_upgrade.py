"""A fleet that the old release has set up goes through an upgrade, in each order, with a host for each story."""

import pytest

from harness import machines
from harness.control_plane import write_kubeconfig
from harness.controller import Controller
from harness.host_files import KUBECONFIG
from harness.process import run
from harness.standalone import wait_until_allowed
from releases import NEW, OLD
from stories import STORIES
from subject import Subject


class Fleet:
    """A standalone cluster in which everything is of the old release."""

    def __init__(self, plane, controller, kubeconfig):
        self.plane, self.api, self.controller, self.kubeconfig = plane, plane.api, controller, kubeconfig
        self.release = OLD  # of the controller, and of the operator's ferrulectl
        self.subjects = []
        self._token = self.ferrulectl("token", "create").stdout
        machines.new_cluster(self.api, plane)

    def ferrulectl(self, *arguments):
        return run(self.release.program("ferrulectl"), *arguments, env={"KUBECONFIG": str(self.kubeconfig)})

    def add(self, host):
        OLD.install(host)
        self.subjects.append(Subject(host, self.plane, self.api, self.ferrulectl))
        host.write(KUBECONFIG, self._token, 0o600)
        host.start_agent()
        return self.subjects[-1]

    def upgrade_agents(self):
        for subject in self.subjects:
            NEW.install(subject.host, replacing=OLD)
            subject.host.restart_agent()

    def upgrade_controller(self):
        self.release = NEW
        self.plane.install(NEW.manifests / "standalone")
        self.controller.program = NEW.program("ferrule-controller")
        self.controller.restart()

    def wait_until_all_have_looked(self):
        """Edits each approved host, and waits until its agent and the controller have both acted on the edit."""
        hosts = [host for host in self.api.list("FerruleHost") if host["spec"].get("user")]
        ignored = not hosts[0]["spec"].get("ignoreChecks")
        names = [host["metadata"]["name"] for host in hosts]
        for name in names:
            self.api.patch("FerruleHost", name, {"spec": {"ignoreChecks": ["swap"] if ignored else None}})
        for name in names:
            self.api.wait("FerruleReport", name, lambda report: is_ignored(report, "swap") == ignored)
            self.api.wait("FerruleHost", name, is_observed)


def is_ignored(report, name):
    return any(check.get("ignored") for check in report["status"]["checks"] if check["name"] == name)


def is_observed(host):
    return host["status"]["observedGeneration"] == host["metadata"]["generation"]


@pytest.fixture
def fleet(new_control_plane, tmp_path, cleanup):
    plane = new_control_plane()
    plane.install(OLD.manifests / "standalone")
    wait_until_allowed(plane.api)
    program = OLD.program("ferrule-controller")
    controller = Controller(plane, tmp_path / "controller.log", "default", "--machine-controller", program=program)
    cleanup.callback(controller.stop)
    return Fleet(plane, controller, write_kubeconfig(tmp_path / "admin.kubeconfig", plane.admin_config()))


@pytest.mark.parametrize(
    "halves",
    [
        pytest.param([Fleet.upgrade_agents, Fleet.upgrade_controller], id="agents-first"),
        pytest.param([Fleet.upgrade_controller, Fleet.upgrade_agents], id="controller-first"),
    ],
)
def test_nothing_runs_again_and_every_release_undoes_its_bootstrap(fleet, new_host, halves):
    stories = [story(fleet.add(new_host(story.__name__.replace("_", "-")))) for story in STORIES]
    for upgrade in halves:
        for story in stories:
            next(story)
        upgrade(fleet)
        fleet.wait_until_all_have_looked()
    for story in stories:
        assert list(story) == []
