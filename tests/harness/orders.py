"""Plays the controller's part in an operation: the orders in a FerruleHost's status.work, and their results."""

from __future__ import annotations

from typing import Any

from harness.api import Api, Object, field
from harness.wait import wait_for


class Orders:
    def __init__(self, api: Api, host_name: str) -> None:
        self.api = api
        self.host_name = host_name
        self._orders: dict[bool, Object] = {}

    def give(self, order_id: str, kind: str, **fields: Any) -> None:
        """Replaces the order for logs, or the other one."""
        self._orders[kind == "logs"] = {"id": order_id, "kind": kind, **fields}
        self.api.patch_status("FerruleHost", self.host_name, {"work": list(self._orders.values())})

    def withdraw(self) -> None:
        self._orders.clear()
        self.api.patch_status("FerruleHost", self.host_name, {"work": None})

    def result(self, order_id: str) -> Object:
        results = field(self.api.get("FerruleReport", self.host_name), "status.work") or []
        return next((result for result in results if result["id"] == order_id), {})

    def wait(self, order_id: str, state: str, reason: str = "") -> Object:
        __tracebackhide__ = True

        def matches(result: Object) -> bool:
            return result.get("state") == state and reason in ("", result.get("reason"))

        return wait_for(lambda: self.result(order_id), matches, what=f"{order_id} to be {state} {reason}")
