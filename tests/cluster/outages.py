"""Measures for how long something does not answer."""

import contextlib
import threading
import time

import requests

from harness.api import Api, ApiError

# kube-vip's lease of 15 s, and a try that began just before the new host had the address.
LONGEST_HANDOVER_SECONDS = 25


def endpoint_of(cluster):
    return lambda: Api(cluster.config, timeout=3).request("GET", "/api/v1/namespaces/default")


@contextlib.contextmanager
def outages(answers):
    """Yields a list, which gets the seconds between each two times that `answers()` is true."""
    gaps, done = [], threading.Event()

    def follow():
        last = time.monotonic()
        while not done.wait(0.5):
            with contextlib.suppress(requests.RequestException, ApiError):
                if answers():
                    gaps.append(time.monotonic() - last)
                    last = time.monotonic()
        gaps.append(time.monotonic() - last)

    follower = threading.Thread(target=follow)
    follower.start()
    try:
        yield gaps
    finally:
        done.set()
        follower.join()
