"""`./dev demo --cluster`"""

import re
import sys

import pytest

from harness.lab.management import SLOW
from harness.paths import SOURCE
from harness.process import run


@pytest.mark.long
def test_the_demo_gets_as_far_as_a_running_pod():
    output = run(sys.executable, SOURCE / "tools/cluster_demo.py", timeout=2 * SLOW).stdout
    assert re.search(r"(?s)Available.*demo-workers\S+ .*Running.*hello +1/1 +Running.*gitVersion.*Done", output)
