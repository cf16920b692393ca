"""One peer that misbehaves must not keep a program from serving the others."""

import contextlib
import socket
import time

import pytest
import yaml

from harness.api import ApiError, condition
from harness.host import SOCKET
from harness.paths import MANIFESTS
from harness.simulated import SimulatedHost

INT64_MAX = (1 << 63) - 1
AWKWARD_TEXT = "%s%n\0\x1b[2J\u202e/../\n\"'\U0001f4a5"


def report_schema():
    crd = yaml.load((MANIFESTS / "crds/ferrulereports.yaml").read_text(), yaml.CSafeLoader)
    return crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]


def extreme(schema, text, number, items):
    """The value that pushes every field of a schema to an end: as many `items` and as much `text` as it allows."""
    kind = schema.get("type")
    if "enum" in schema:
        return schema["enum"][-1]
    if kind == "object":
        free = {key: each for key, each in schema["properties"].items() if "pattern" not in each}
        return {key: extreme(each, text, number, items) for key, each in free.items()}
    if kind == "array":
        return [extreme(schema["items"], text, number, items)] * min(schema["maxItems"], items)
    if kind == "string":
        return (text * schema["maxLength"])[: schema["maxLength"]]
    return max(number, schema.get("minimum", number)) if kind == "integer" else True


def test_the_worst_reports_that_the_schema_allows_stop_nothing(controller, control_plane, api):
    bad, good = (SimulatedHost(control_plane, api, name) for name in ("bad", "good"))
    assignment = {"id": "a1", "machine": "m1", "cluster": "c1", "providerID": f"ferrule://{api.namespace}/bad"}
    schema = report_schema()
    # The longest lists of the longest texts are more than etcd takes.
    cases = [("x", INT64_MAX, 128), (AWKWARD_TEXT, -INT64_MAX, 16), ("\U0001f4a5", 0, 16), ("", -1, 256)]

    for assigned in (False, True):
        if assigned:
            api.patch("FerruleHost", "bad", {"spec": {"assignment": {**assignment, "bootstrap": {"secretName": "s"}}}})
        for number, case in enumerate(cases):
            status = extreme(schema, *case)
            status["assignment"].update(id="a1", state="Failed")
            status["inventory"]["cpu"]["cores"] = cores = number + 1
            status["bootID"] = status["bootID"] or "boot"
            bad.api.patch_status("FerruleReport", "bad", status)
            # Its own status is still accepted, and so is not being tried again for ever.
            api.wait_field("FerruleHost", "bad", "status.summary.cores", cores)
            good.report(ready=number % 2 == 0)
            api.wait_field("FerruleHost", "good", "status.phase", "NotReady" if number % 2 else "Available")

    assert condition(api.get("FerruleHost", "bad"), "Bootstrapped")["message"].startswith("Bootstrap failed")
    assert "warning" not in controller.process.output().replace("warning: the Secret", "")


def test_a_report_past_the_limits_is_refused(controller, control_plane, api):
    host = SimulatedHost(control_plane, api, "large")
    for status in ({"inventory": {"disks": [{"name": "sda"}] * 15000}}, {"machineID": "x" * 100000}):
        with pytest.raises(ApiError, match=r"Too many|Too long"):
            host.report(**status)
    host.report()
    api.wait_field("FerruleHost", "large", "status.phase", "Available")


def connect(host, stack, request):
    client = stack.enter_context(socket.socket(socket.AF_UNIX))
    client.connect(str(host.path(SOCKET)))
    client.sendall(request)


@pytest.mark.parametrize("count", [3, 300])
def test_slow_clients_do_not_hold_up_the_status_socket(host, count):
    host.start_agent()
    silent, half_said, never_read = b"", b"GET /v1/status HTTP/1.1\r\nHo", b"GET /v1/inventory HTTP/1.0\r\n\r\n"
    with contextlib.ExitStack() as stack:
        for number in range(count):
            connect(host, stack, (silent, half_said, never_read)[number % 3])
        start = time.monotonic()
        assert host.status()["bootID"] == host.boot_id
        assert time.monotonic() - start < 5  # well short of the time after which they are dropped anyway
