"""Fixtures that add upstream Cluster API to the harness's."""

import pytest
import yaml

from harness import upstream as cluster_api
from harness.release import write_manifests
from metal import Metal


@pytest.fixture(scope="session")
def control_plane(control_plane):
    cluster_api.install(control_plane)
    return control_plane


@pytest.fixture
def new_upstream(control_plane, namespace, tmp_path, cleanup):
    """new_upstream(*core_flags, plane=...) starts upstream's controllers for the test's namespace."""

    def start(*arguments, plane=control_plane):
        started = cluster_api.Upstream(plane, namespace, tmp_path, *arguments)
        cleanup.callback(started.stop)
        started.start()
        return started

    return start


@pytest.fixture
def upstream(new_upstream):
    return new_upstream()


@pytest.fixture
def clusterctl(tmp_path):
    """Knows the provider `ferrule` from a local repository, laid out as docs/cluster-api.md says."""
    settings = tmp_path / "clusterctl.yaml"
    settings.write_text(yaml.safe_dump({"providers": [write_manifests(tmp_path)]}))
    return lambda *arguments, **options: cluster_api.clusterctl(tmp_path, *arguments, "--config", settings, **options)


@pytest.fixture
def metal(control_plane, api, upstream, controller, approved_host, tmp_path):
    return Metal(control_plane, api, approved_host, tmp_path)
