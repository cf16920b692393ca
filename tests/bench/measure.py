"""What the benchmarks share: a throwaway control plane, readings of a process, and the table of results."""

import contextlib
import http.client
import json
import os
import ssl
import tempfile
import threading
import time
from pathlib import Path

from harness.control_plane import ControlPlane
from harness.isolation import enter_private_network, memory_folder

MIB = 1 << 20


@contextlib.contextmanager
def private_folder():
    """Enters a network of our own, and gives a folder in memory."""
    enter_private_network()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="ferrule-") as name, memory_folder(Path(name)) as folder:
        yield folder


@contextlib.contextmanager
def control_plane(folder, *kustomizations):
    plane = ControlPlane(Path(tempfile.mkdtemp(dir=folder)))
    try:
        plane.start(*kustomizations)
        yield plane
    finally:
        plane.stop()


def old_program(name):
    """Of release 0.1.0, which `./dev bench` has built."""
    return Path(os.environ["FERRULE_OLD_RELEASE"]) / "root/usr/bin" / name


def cpu_seconds(pid):
    """Of all threads, from the process's own CPU clock, which is finer than the ticks in /proc/PID/stat."""
    return time.clock_gettime((~pid << 3) | 2)


def memory(pid):
    """Resident, peak resident, and private (anonymous) bytes."""
    lines = (line.split() for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    sizes = {line[0]: int(line[1]) * 1024 for line in lines if line[-1] == "kB"}
    return {"resident": sizes["VmRSS:"], "peak": sizes["VmHWM:"], "private": sizes["RssAnon:"]}


class FastApi:
    """The administrator, at a fifth of the harness's cost for each request. Each thread has its own connection."""

    def __init__(self, plane):
        self._port = plane.port
        self._context = ssl.create_default_context(cadata=plane.authority.pair.certificate)
        self._context.load_cert_chain(*plane.authority.client("admin", ["system:masters"]).save(plane.folder / "fast"))
        self._local = threading.local()

    def _connect(self):
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._context, timeout=120)

    def send(self, method, path, body):
        if not hasattr(self._local, "connection"):
            self._local.connection = self._connect()
        media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        self._local.connection.request(method, path, json.dumps(body), {"Content-Type": media_type})
        reply = self._local.connection.getresponse()
        text = reply.read()
        assert reply.status < 300, f"{method} {path}: {text}"

    def watch(self, path, name=""):
        """Yields each object at that path, and then each change to one. It is open once this returns."""
        connection = self._connect()
        connection.request("GET", f"{path}?watch=true" + (f"&fieldSelector=metadata.name%3D{name}" if name else ""))
        return (json.loads(line)["object"] for line in connection.getresponse())


def show(what, figure, met=None, reach=""):
    """A miss is a result, not a failure of the benchmark."""
    verdict = "" if met is None else f"{'met' if met else 'MISSED'}: {reach}"
    print(f"  {what:<46} {figure:<50} {verdict}".rstrip(), flush=True)


def compare(what, ours, theirs, scale, unit, reach=None):
    figures = f"{ours * scale:.1f} against {theirs * scale:.1f} {unit}: {ours / theirs:.2f}"
    show(what, figures, reach and ours <= reach * theirs, f"at most {reach}")
