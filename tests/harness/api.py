"""A thin Kubernetes client. Objects are plain dictionaries, and kinds are looked up by discovery."""

from __future__ import annotations

import base64
import copy
import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Callable

import requests

from harness.wait import TIMEOUT, wait_for

Object = dict[str, Any]

GROUP = "infrastructure.cluster.x-k8s.io"
GROUP_VERSION = f"{GROUP}/v1alpha1"
PREFIX = f"ferrule.{GROUP}/"

_DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


class ApiError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


class NotFound(ApiError, LookupError):
    """A LookupError, so that `wait_for` takes it as "not yet"."""


def encode(data: str | bytes) -> str:
    """Base64, as Secrets and kubeconfigs hold it."""
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def field(value: Any, path: str) -> Any:
    """The value at a dotted path such as "status.nodeRef.name", or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def condition(value: Object, condition_type: str) -> Object:
    """The condition of that type, or an empty dictionary."""
    return next((each for each in field(value, "status.conditions") or [] if each["type"] == condition_type), {})


class Api:
    """Speaks as the user of a kubeconfig that has its data inline, by default in that kubeconfig's namespace."""

    def __init__(self, kubeconfig: Object, timeout: float = TIMEOUT) -> None:
        cluster, user = kubeconfig["clusters"][0]["cluster"], kubeconfig["users"][0]["user"]
        self.server: str = cluster["server"]
        self.namespace: str = kubeconfig["contexts"][0]["context"].get("namespace", "default")
        self._timeout = timeout
        self._kinds: dict[str, tuple[str, str, bool]] = {}
        self._files = tempfile.TemporaryDirectory(prefix="ferrule-api-")
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.verify = self._save("ca", cluster["certificate-authority-data"])
        if "token" in user:
            self._session.headers["Authorization"] = f"Bearer {user['token']}"
        else:
            certificate = self._save("certificate", user["client-certificate-data"])
            self._session.cert = (certificate, self._save("key", user["client-key-data"]))

    def _save(self, name: str, data: str) -> str:
        path = Path(self._files.name, name)
        path.write_bytes(base64.b64decode(data))
        return str(path)

    def within(self, namespace: str) -> Api:
        """The same user in another namespace; "" lists across all of them."""
        other = copy.copy(self)
        other.namespace = namespace
        return other

    def request(
        self, method: str, path: str, body: Any = None, *, media_type: str = "application/json", **query: Any
    ) -> Any:
        """Any request. Returns the decoded reply, or raises ApiError."""
        reply = self._session.request(
            method,
            self.server + path,
            params=query,
            data=None if body is None else json.dumps(body),
            headers={"Accept" if method == "GET" else "Content-Type": media_type},
            timeout=self._timeout,
        )
        result = reply.json() if "json" in reply.headers.get("Content-Type", "") else reply.text
        if not reply.ok:
            error = NotFound if reply.status_code == 404 else ApiError
            raise error(reply.status_code, field(result, "message") or reply.text)
        return result

    def headers(self, method: str, path: str) -> Mapping[str, str]:
        """Of the answer, whatever its status."""
        return self._session.request(method, self.server + path, timeout=self._timeout).headers

    def _discover(self) -> dict[str, tuple[str, str, bool]]:
        for root in ("/api", "/apis"):
            for group in self.request("GET", root, media_type=_DISCOVERY)["items"]:
                name = group["metadata"].get("name", "")
                for version in group["versions"]:
                    api_version = f"{name}/{version['version']}".lstrip("/")
                    for resource in version.get("resources", []):
                        entry = (api_version, resource["resource"], resource["scope"] == "Namespaced")
                        self._kinds.setdefault(field(resource, "responseKind.kind"), entry)
        return self._kinds

    def _kind(self, kind: str) -> tuple[str, str, bool]:
        if kind not in self._kinds:
            wait_for(lambda: kind in self._discover(), what=f"the API server to serve {kind}", timeout=20)
        return self._kinds[kind]

    def path(self, kind: str, name: str = "", subresource: str = "", namespace: str | None = None) -> str:
        api_version, plural, namespaced = self._kind(kind)
        namespace = namespace or self.namespace
        scope = f"namespaces/{namespace}" if namespaced and namespace else ""
        parts = ("apis" if "/" in api_version else "api", api_version, scope, plural, name, subresource)
        return "/" + "/".join(part for part in parts if part)

    def _write(self, method: str, path: str, body: Any, **options: Any) -> Object:
        # Strict, so that a misspelt field fails the test instead of being dropped.
        result: Object = self.request(method, path, body, **{"fieldValidation": "Strict", **options})
        return result

    def _complete(self, value: Object) -> Object:
        return {"apiVersion": self._kind(value["kind"])[0], **value}

    def get(self, kind: str, name: str) -> Object:
        result: Object = self.request("GET", self.path(kind, name))
        return result

    def find(self, kind: str, name: str) -> Object | None:
        try:
            return self.get(kind, name)
        except NotFound:
            return None

    def create(self, value: Object, **query: Any) -> Object:
        """`apiVersion` and the namespace may be left out, here and in `apply`."""
        path = self.path(value["kind"], namespace=field(value, "metadata.namespace"))
        return self._write("POST", path, self._complete(value), **query)

    def new(self, kind: str, name: str, metadata: Object | None = None, **fields: Any) -> Object:
        """Short for `create`: api.new("FerruleHost", "n01", spec={"user": "n01"})."""
        return self.create({"kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields})

    def apply(self, value: Object, manager: str = "test", *, force: bool = True) -> Object:
        """Server-side apply."""
        path = self.path(value["kind"], value["metadata"]["name"], namespace=field(value, "metadata.namespace"))
        options = {"media_type": "application/apply-patch+yaml", "fieldManager": manager, "force": force}
        return self._write("PATCH", path, self._complete(value), **options)

    def patch(self, kind: str, name: str, patch: Any, subresource: str = "", **query: Any) -> Object:
        """A dictionary is a merge patch, and a list is a JSON patch."""
        media_type = f"application/{'merge' if isinstance(patch, dict) else 'json'}-patch+json"
        return self._write("PATCH", self.path(kind, name, subresource), patch, media_type=media_type, **query)

    def patch_status(self, kind: str, name: str, status: Object | None) -> Object:
        return self.patch(kind, name, {"status": status}, "status")

    def delete(self, kind: str, name: str, **options: Any) -> None:
        """Does not wait for finalizers. `options` are DeleteOptions."""
        self.request("DELETE", self.path(kind, name), options or None)

    def delete_all(self, kind: str) -> None:
        self.request("DELETE", self.path(kind))

    def wait(self, kind: str, name: str, accept: Callable[[Object], object] = bool, timeout: float = TIMEOUT) -> Object:
        """Waits until the object exists and `accept` finds it true."""
        __tracebackhide__ = True

        def read() -> Object:
            value = self.get(kind, name)
            value["metadata"].pop("managedFields", None)
            return value

        return wait_for(read, accept, what=f"{kind} {name}", timeout=timeout)

    def wait_field(self, kind: str, name: str, path: str, wanted: object, timeout: float = TIMEOUT) -> Object:
        __tracebackhide__ = True
        return self.wait(kind, name, lambda value: field(value, path) == wanted, timeout)

    def wait_condition(
        self, kind: str, name: str, condition_type: str, status: str, reason: str = "", timeout: float = TIMEOUT
    ) -> Object:
        """Returns the condition, not the object."""
        __tracebackhide__ = True

        def matches(value: Object) -> bool:
            found = condition(value, condition_type)
            return found["status"] == status and reason in ("", found.get("reason"))

        return condition(self.wait(kind, name, matches, timeout), condition_type)

    def wait_gone(self, kind: str, name: str, timeout: float = TIMEOUT) -> None:
        __tracebackhide__ = True
        wait_for(lambda: self.find(kind, name), lambda value: not value, what=f"{kind} {name} to go", timeout=timeout)

    def watch(self, kind: str, name: str = "") -> Iterator[Object]:
        """Each object as it is now, and then every later version, for ten minutes or until the stream ends."""
        query = {"watch": "true", "timeoutSeconds": "600", "fieldSelector": name and f"metadata.name={name}"}
        with self._session.get(self.server + self.path(kind), params=query, stream=True) as reply:
            for line in reply.iter_lines():
                event = json.loads(line)
                if event.get("type") in ("ADDED", "MODIFIED", "DELETED"):
                    yield event["object"]

    # Last, because its name hides the built-in from the annotations of whatever follows.
    def list(self, kind: str, labels: str | None = None, fields: str | None = None) -> list[Object]:
        return [*self.request("GET", self.path(kind), labelSelector=labels, fieldSelector=fields)["items"]]
