"""Node objects, as a kubelet would register them."""

from __future__ import annotations

from datetime import datetime, timezone

from harness.api import Api, Object
from harness.pki import Authority, KeyPair

KUBELET_VERSION = "v1.34.3"
KUBELET_CERTIFICATE = "/var/lib/kubelet/pki/kubelet-client-current.pem"


def kubelet_credential(name: str, authority: Authority | None = None) -> KeyPair:
    return (authority or Authority()).client(f"system:node:{name}", ["system:nodes"])


def register_node(
    api: Api,
    name: str,
    boot_id: str,
    *,
    ready: bool = True,
    spec: Object | None = None,
    labels: dict[str, str] | None = None,
    **node_info: str,
) -> Object:
    """Creates the Node, or updates its status as a kubelet does after a reboot. `node_info` adds to nodeInfo."""
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    readiness = {
        "type": "Ready",
        "status": str(ready),
        "reason": "KubeletReady" if ready else "KubeletNotReady",
        "lastHeartbeatTime": now,
        "lastTransitionTime": now,
    }
    status: Object = {"nodeInfo": {"bootID": boot_id, "kubeletVersion": KUBELET_VERSION, **node_info}}
    if api.find("Node", name):
        # A strategic merge keeps the conditions that others have added.
        patch = {"status": {**status, "conditions": [readiness]}}
        media_type = "application/strategic-merge-patch+json"
        node: Object = api.request("PATCH", api.path("Node", name, "status"), patch, media_type=media_type)
        return node
    pressures = [
        {**readiness, "type": pressure, "status": "False", "reason": f"KubeletHasNo{pressure}"}
        for pressure in ("MemoryPressure", "DiskPressure", "PIDPressure")
    ]
    status["conditions"] = [*pressures, readiness]
    return api.new("Node", name, {"labels": labels or {}}, spec=spec or {}, status=status)
