"""A host gets the Machine's version before its data runs, with the real curl, apt and dpkg."""

import pytest

from harness.assignment import note
from harness.installing import JOIN, bootstrap, log, prepare_host, program_text, versions
from harness.isolation import free_port
from harness.mirror import PROGRAMS, Mirror, index_debs
from harness.process import run

OLD, NEW = "v1.33.4", "v1.34.3"


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "mirror") as mirror:
        for version in (OLD, NEW):
            for name in PROGRAMS:
                mirror.add_program(version, name, program_text(name, version))
        yield mirror


def succeed(assigner, version, **options):
    __tracebackhide__ = True
    assert bootstrap(assigner, version, **options)["state"] == "Succeeded", log(assigner)
    assigner.release()


def failure(assigner, version, **options):
    __tracebackhide__ = True
    joins = len(assigner.notes())
    report = bootstrap(assigner, version, **options)
    assert (report["reason"], report["step"]) == ("InstallFailed", "kubernetes.d/install"), log(assigner)
    assert len(assigner.notes()) == joins
    assigner.release()
    return report["message"]


def test_each_machine_gets_its_version_by_download(assigner, mirror):
    prepare_host(assigner)
    host, url = assigner.host, f"{mirror.url}/release/"
    succeed(assigner, NEW, url=url)
    assert assigner.notes() == ["modprobe", "modprobe", "sysctl", f"kubeadm-{NEW}:join"]
    assert "ExecStart=/usr/local/bin/kubelet " in host.read("/etc/systemd/system/kubelet.service")

    asked = len(mirror.asked_for)
    succeed(assigner, NEW, url=url)
    assert len(mirror.asked_for) == asked

    succeed(assigner, OLD, url=f"file://{mirror.folder}/release")
    assert versions(assigner) == [OLD] * 3 and not list(host.path("/usr/local/bin").glob(".*"))

    host.write("/usr/local/bin/kubeadm", program_text("kubeadm", NEW), 0o755)  # as a failed upgrade leaves it
    succeed(assigner, OLD, url=url)
    assert assigner.notes()[-1] == f"kubeadm-{OLD}:join"

    asked = len(mirror.asked_for)
    assert "/usr/local/bin/kubeadm is no package's" in failure(assigner, NEW, url=mirror.url, install="Packages")
    assert len(mirror.asked_for) == asked


def test_a_bad_mirror_is_named_and_changes_no_program(assigner, mirror):
    prepare_host(assigner)
    url = f"{mirror.url}/release"
    succeed(assigner, OLD, url=url)

    assert f"{url}/v1.34.99/bin/linux/" in (message := failure(assigner, "v1.34.99", url=url)) and "404" in message
    dead = f"127.0.0.1:{free_port()}"
    message = failure(assigner, NEW, url=f"http://user:hush@{dead}/[1-9]$(reboot)")
    assert f"{dead}/[1-9]$(reboot)/{NEW}" in message and "Failed to connect" in message and "hush" not in message
    (last,) = mirror.folder.glob(f"release/{NEW}/bin/linux/*/kubectl")
    last.write_text(program_text("kubectl", NEW) + "# changed")
    assert "/kubectl does not have the checksum" in failure(assigner, NEW, url=url)
    mirror.add_program(NEW, "kubectl", program_text("kubectl", OLD))
    assert f"/kubectl says that it is {OLD}" in failure(assigner, NEW, url=url)
    assert "no release" in failure(assigner, "v1.34.3+vendor.1", url=url)
    assert versions(assigner) == [OLD] * 3 and not list(assigner.host.path("/usr/local/bin").glob(".*"))


def test_a_proxy_is_used(assigner, mirror):
    prepare_host(assigner)
    assigner.host.configure(bootstrap={"environment": {"http_proxy": mirror.url}})
    assigner.host.restart_agent()
    succeed(assigner, NEW, url="http://mirror.example.test/release")
    assert mirror.asked_for[0].startswith("http://mirror.example.test/release/")


def test_nothing_is_fetched_for_other_data_or_after_a_sites_own_hook(assigner, mirror):
    prepare_host(assigner)
    url = f"{mirror.url}/release"
    succeed(assigner, NEW, url=url, data=f"#!/bin/sh\n{note('k3s')}")
    succeed(assigner, NEW, url=url, data=f"{JOIN}true", install="Never")
    for name in PROGRAMS:
        assigner.host.write(f"/opt/site/{name}", program_text(name, f"{NEW}+site.1"), 0o755)
    assigner.hook("prepare.d/99-kubernetes", "cp /opt/site/* /usr/bin")
    succeed(assigner, NEW, url=url)
    assert (mirror.asked_for, assigner.notes()) == ([], ["k3s", f"kubeadm-{NEW}+site.1:join"])


def add_deb(repository, name, version, files):
    tree = repository / "tree" / name
    control = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: none\nDescription: none\n"
    for path, text in {"DEBIAN/control": control, **files}.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_text(text)
        (tree / path).chmod(0o755)
    run("dpkg-deb", "--build", "-Znone", tree, repository / f"{name}_{version}.deb")
    index_debs(repository)


def add_repository(mirror, version):
    """Laid out as pkgs.k8s.io is."""
    repository = mirror.folder / f"core:/stable:/{version.rpartition('.')[0]}/deb"
    for name in PROGRAMS:
        unit = {"usr/lib/systemd/system/kubelet.service": ""} if name == "kubelet" else {}
        add_deb(repository, name, f"{version[1:]}-1.1", {f"usr/bin/{name}": program_text(name, version), **unit})
    return repository


def sign(repository, home):
    home.mkdir(0o700, exist_ok=True)
    gpg = ["gpg", "--homedir", home, "--batch"]
    try:
        run(*gpg, "--passphrase", "", "--quick-generate-key", "mirror", "ed25519", "sign")
        (repository / "Release.key").write_text(run(*gpg, "--armor", "--export").stdout)
        release = run("apt-ftparchive", "release", repository).stdout
        (repository / "InRelease").write_text(run(*gpg, "--clearsign", input=release).stdout)
    finally:
        run("gpgconf", "--homedir", home, "--kill", "gpg-agent")


def test_packages_that_own_the_kubelet_follow_it_from_minor_to_minor(assigner, mirror, scratch):
    prepare_host(assigner)
    host = assigner.host
    sign(add_repository(mirror, OLD), scratch / "gpg")
    succeed(assigner, OLD, url=mirror.url, install="Packages")
    assert not host.exists("/etc/systemd/system/kubelet.service")

    source = f"deb [trusted=yes] {mirror.url}/core:/stable:/v1.33/deb/ /\n"
    host.write("/etc/apt/sources.list.d/kubernetes.list", source)
    message = failure(assigner, NEW, url=f"{mirror.url}/release")
    assert f"{mirror.url}/core:/stable:/v1.34/deb/" in message and "Auto does not use the url" in message
    (damaged,) = add_repository(mirror, NEW).glob("kubelet*.deb")
    whole = damaged.read_bytes()
    damaged.write_bytes(whole.replace(b"exec", b"EXEC"))
    assert "Hash Sum mismatch" in (message := failure(assigner, NEW)) and damaged.name in message
    assert versions(assigner) == [OLD] * 3

    damaged.write_bytes(whole)
    succeed(assigner, NEW)
    assert versions(assigner) == [NEW] * 3 and not host.exists("/usr/local/bin/kubelet")
    assert set(PROGRAMS) <= set(host.run("apt-mark", "showhold").stdout.split())
    assert host.read("/etc/apt/sources.list.d/kubernetes.list") == source
    succeed(assigner, OLD)
    assert versions(assigner) == [OLD] * 3 and not host.exists("/var/cache/ferrule/kubernetes")


def test_a_runtime_that_cannot_be_had_leaves_the_host_without_a_kubelet(assigner, mirror):
    prepare_host(assigner, with_runtime=False)
    assigner.host.run("sed", "-i", "/^Package: containe/,/^$/d", "/var/lib/dpkg/status")
    message = failure(assigner, NEW, url=f"{mirror.url}/release")
    assert "cannot fetch containerd" in message and versions(assigner) == []
