"""The demo, as `./dev demo` runs it, but with this build's programs."""

import re
import signal
import sys
from pathlib import Path

from harness.paths import SOURCE
from harness.process import Process, run
from harness.wait import wait_for


def test_the_demo_links_its_host_and_leaves_nothing_behind(tmp_path, cleanup):
    command = [sys.executable, SOURCE / "tools/demo.py", "--keep"]
    demo = Process(command, tmp_path / "demo.log", {"PYTHONPATH": str(SOURCE / "tests")})
    cleanup.callback(demo.stop)

    wait_for(demo.output, lambda output: "export KUBECONFIG" in output or demo.status is not None, timeout=300)
    assert re.search(
        r"(?s)Pending.*Available.*Provisioned.*nodeRef.name: demo-host.*demo-machine.*Running", demo.output()
    )
    kubeconfig = Path(re.search(r"KUBECONFIG=(\S+)", demo.output())[1])
    assert "demo-host" in run("kubectl", "--kubeconfig", kubeconfig, "--cache-dir", tmp_path, "get", "nodes").stdout
    children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()

    demo.signal(signal.SIGINT)

    assert demo.wait() == 0
    assert not kubeconfig.parent.exists()
    assert children and not [pid for pid in children if Path("/proc", pid).exists()]
