"""What `./dev release` has built. Each package and image runs in a root of its own, against a real API server."""

import json
import platform
import shutil
import tarfile

import pytest
import yaml

from harness.controller import ACCOUNT, NAMESPACE
from harness.paths import SOURCE, VERSION
from harness.process import Process, run
from harness.wait import wait_for

RELEASE = SOURCE / f"build/ferrule-{VERSION}"
MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}

for_each_architecture = pytest.mark.parametrize("architecture", MACHINES)
for_each_debian = pytest.mark.parametrize("debian", [12, 13])


def mount(cleanup, *arguments):
    run("mount", "--no-mtab", "--mkdir", *arguments)
    cleanup.callback(run, "umount", "--no-mtab", "--lazy", arguments[-1])


class Root:
    """With the /proc and /sys of a container. Another architecture's programs run under qemu-user."""

    def __init__(self, folder, architecture, cleanup, logs):
        self.folder, self._cleanup, self._logs = folder, cleanup, logs
        for kind, place in (("proc", "proc"), ("sysfs", "sys")):
            mount(cleanup, "-t", kind, "-o", "ro", kind, folder / place)
        self._emulator = []
        if MACHINES[architecture] != platform.machine():
            shutil.copy(shutil.which(f"qemu-{MACHINES[architecture]}-static"), folder / "qemu")
            self._emulator = ["/qemu"]

    def _command(self, program, arguments, user):
        return ["chroot", f"--userspec={user}", self.folder, *self._emulator, f"/usr/bin/{program}", *arguments]

    def run(self, program, *arguments):
        return run(*self._command(program, arguments, "0:0")).stdout

    def start(self, program, *arguments, user="0:0"):
        self._cleanup.callback(Process(self._command(program, arguments, user), self._logs / f"{program}.log").stop)

    def add_kubeconfig(self, config):
        (self.folder / "kubeconfig").write_text(yaml.safe_dump(config))
        return "--kubeconfig=/kubeconfig"


@pytest.fixture
def install(debian, architecture, scratch, cleanup, tmp_path):
    """Into a minimal Debian, with APT."""

    def in_new_root(*packages):
        upper, work, root = (scratch / packages[0] / name for name in ("upper", "work", "root"))
        for each in (upper, work):
            each.mkdir(parents=True)
        layers = f"lowerdir={SOURCE}/build/packages/root-{debian}/,upperdir={upper},workdir={work}"
        mount(cleanup, "-t", "overlay", "-o", layers, "root", root)
        made = Root(root, architecture, cleanup, tmp_path)
        files = [f"{name}_{VERSION}-1+deb{debian}_{architecture}.deb" for name in packages]
        for name in files:
            shutil.copy(RELEASE / name, root / "tmp")
        apt = ["apt-get", "install", "-y", "--no-install-recommends", *(f"/tmp/{name}" for name in files)]
        run("chroot", root, *apt, env={"DEBIAN_FRONTEND": "noninteractive", "TMPDIR": "/tmp"}, timeout=600)
        return made

    return in_new_root


def assert_controller_serves(root, control_plane, api, user):
    assert root.run("ferrule-controller", "--version") == f"ferrule-controller {VERSION}\n"
    config = control_plane.config({"token": control_plane.token(NAMESPACE, ACCOUNT)})
    root.start("ferrule-controller", root.add_kubeconfig(config), "--namespace", api.namespace, user=user)
    api.new("FerruleHost", "n01")
    api.wait_field("FerruleHost", "n01", "status.phase", "Pending")


@for_each_debian
@for_each_architecture
def test_a_workstation_gets_ferrulectl_and_no_agent(install, control_plane, api):
    root = install("ferrulectl")
    api.new("FerruleHost", "n01")
    admin = root.add_kubeconfig(control_plane.admin_config(api.namespace))
    assert root.run("kubectl-ferrule", "hosts", "-o", "name", admin) == "ferrulehost/n01\n"
    assert not [*root.folder.glob("usr/bin/ferrule-*"), *root.folder.glob("etc/ferrule")]


@for_each_debian
@for_each_architecture
def test_the_agent_reports_to_the_controller(install, control_plane, api):
    assert_controller_serves(install("ferrule-controller"), control_plane, api, "0:0")
    root = install("ferrule-agent", "ferrulectl")
    assert (root.folder / "etc/systemd/system/multi-user.target.wants/ferrule-agent.service").is_symlink()
    api.patch("FerruleHost", "n01", {"spec": {"user": "n01"}})
    root.start("ferrule-agent", "--name=n01", root.add_kubeconfig(control_plane.user_config("n01", (), api.namespace)))
    api.wait_field("FerruleHost", "n01", "status.summary.agentVersion", VERSION)
    wait_for(lambda: json.loads(root.run("ferrulectl", "status", "--json"))["connection"]["state"] == "Connected")


@for_each_architecture
def test_the_image_serves(architecture, control_plane, api, scratch, cleanup, tmp_path):
    with tarfile.open(RELEASE / f"ferrule-controller-{VERSION}.oci.tar") as archive:

        def blob(descriptor):
            return archive.extractfile(f"blobs/{descriptor['digest'].replace(':', '/')}")

        (index,) = json.load(archive.extractfile("index.json"))["manifests"]
        (image,) = (it for it in json.load(blob(index))["manifests"] if it["platform"]["architecture"] == architecture)
        manifest = json.load(blob(image))
        config = json.load(blob(manifest["config"]))
        for layer in manifest["layers"]:
            with tarfile.open(fileobj=blob(layer)) as files:
                files.extractall(scratch / "root")
    assert (config["architecture"], config["config"]["Entrypoint"]) == (architecture, ["/usr/bin/ferrule-controller"])
    root = Root(scratch / "root", architecture, cleanup, tmp_path)
    assert_controller_serves(root, control_plane, api, config["config"]["User"])


def test_every_file_has_its_checksum():
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=RELEASE).stdout.splitlines()
    assert len(checked) == sum(path.is_file() for path in RELEASE.rglob("*")) - 1


def test_the_source_rpm_has_the_tarball():
    files = run("rpm", "-qlp", RELEASE / f"ferrule-{VERSION}-1.src.rpm").stdout.split()
    assert sorted(files) == [f"ferrule-{VERSION}.tar.gz", "ferrule.spec"]


def test_kubectl_applies_the_manifest_to_an_empty_cluster(new_control_plane):
    plane = new_control_plane()
    plane.kubectl("apply", "-f", RELEASE / "ferrule-standalone.yaml")
    pod = plane.api.within(NAMESPACE).get("Deployment", "ferrule-controller")["spec"]["template"]["spec"]
    assert (
        "ferrule-controller" in pod["containers"][0]["image"] and "--machine-controller" in pod["containers"][0]["args"]
    )
