"""Kubernetes' RPMs follow the Machine's version, with the real dnf and rpm."""

import pytest

from harness.assignment import Assigner
from harness.installing import bootstrap, log, prepare_host, program_text, versions
from harness.mirror import PROGRAMS, Mirror
from harness.process import run

OLD, NEW = "v1.33.4", "v1.34.3"
SPEC = """Name: {name}
Version: {version}
Release: 150500.1.1
Summary: none
License: none
BuildArch: noarch
AutoReqProv: no
%description
%install
install -D -m 755 {program} %{{buildroot}}/usr/bin/{name}
%files
/usr/bin/{name}
"""


@pytest.fixture
def assigner(approved_host, api):
    assigner = Assigner(api, approved_host(start=False))
    prepare_host(assigner)
    assigner.host.write("/var/lib/dpkg/status", "")
    assigner.host.write("/etc/dnf/vars/releasever", "9")
    assigner.host.start_agent("--name", assigner.host.name)
    return assigner


def add_repository(mirror, version, folder):
    repository = mirror.folder / f"core:/stable:/{version.rpartition('.')[0]}/rpm"
    for name in PROGRAMS:
        (folder / name).write_text(program_text(name, version))
        (folder / "spec").write_text(SPEC.format(name=name, version=version[1:], program=folder / name))
        run("rpmbuild", "-bb", f"--define=_topdir {folder}/top", f"--define=_rpmdir {repository}", folder / "spec")
    run("createrepo_c", repository)
    return repository


def test_rpms_that_own_the_kubelet_follow_it_from_minor_to_minor(assigner, tmp_path):
    host = assigner.host
    with Mirror(tmp_path / "mirror") as mirror:
        host.run("rpm", "--install", *add_repository(mirror, OLD, tmp_path).glob("*/*.rpm"))
        settings = f"[k8s]\nbaseurl={mirror.url}/core:/stable:/v1.33/rpm/\ngpgcheck=0\nexclude={' '.join(PROGRAMS)}\n"
        host.write("/etc/yum.repos.d/kubernetes.repo", settings)

        failure = bootstrap(assigner, NEW)
        assert failure["reason"] == "InstallFailed" and f"{mirror.url}/core:/stable:/v1.34/rpm/" in failure["message"]
        assert "404" in failure["message"] and versions(assigner) == [OLD] * 3
        assigner.release()

        add_repository(mirror, NEW, tmp_path)
        for version in (NEW, OLD):
            assert bootstrap(assigner, version)["state"] == "Succeeded", log(assigner)
            assert versions(assigner) == [version] * 3
            assert host.run("rpm", "--query", "kubelet").stdout.startswith(f"kubelet-{version[1:]}-")
            assigner.release()
    assert host.read("/etc/yum.repos.d/kubernetes.repo") == settings
