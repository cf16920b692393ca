"""Every version that an object has had. A watch would have a gap where its CRD is replaced."""

import itertools

from harness.api import field


def versions(api, kind, name):
    """Oldest first. A resourceVersion is etcd's revision, so the one below it shows the version before."""
    found = [api.get(kind, name)]
    while True:
        before = {"resourceVersion": int(found[0]["metadata"]["resourceVersion"]) - 1, "resourceVersionMatch": "Exact"}
        earlier = api.request("GET", api.path(kind), fieldSelector=f"metadata.name={name}", **before)["items"]
        if not earlier:
            return found
        found[:0] = earlier


def values(objects, path):
    """What the field has been in turn, from when it was first set."""
    changes = (value for value, _ in itertools.groupby(field(each, path) for each in objects))
    return list(itertools.dropwhile(lambda value: not value, changes))
