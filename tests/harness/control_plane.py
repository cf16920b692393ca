"""A real etcd, kube-apiserver and kube-controller-manager on loopback. The programs come from PATH."""

from __future__ import annotations

import json
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import requests
import yaml

from harness.api import Api, ApiError, Object, condition, encode
from harness.isolation import free_port
from harness.paths import MANIFESTS
from harness.pki import Authority
from harness.process import Argument, Process, run
from harness.wait import wait_for

WRITE_VERBS = ["create", "update", "patch", "delete", "deletecollection"]

# No node-lifecycle controller: most Nodes here have no kubelet, and would be tainted within a minute.
_CONTROLLERS = [
    "bootstrapsigner",
    "clusterrole-aggregation",
    "csrapproving",
    "csrsigning",
    "disruption",
    "garbagecollector",
    "namespace",
    "serviceaccount",
    "serviceaccount-token",
]

_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "None", "users": ["system:apiserver", "system:kube-controller-manager"]},
        {"level": "Metadata", "verbs": WRITE_VERBS},
        {"level": "None", "users": ["admin"]},
        {"level": "Metadata"},
    ],
}

# Trades memory for processor time.
GO_ENVIRONMENT = {"GOGC": "300"}


def flags(**values: object) -> list[str]:
    """secure_port=1 becomes --secure-port=1."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


class ControlPlane:
    """`folder` should be a tmpfs, as etcd syncs every write. `names` are added to the server's certificate."""

    def __init__(self, folder: Path, names: Sequence[str] = ()) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.port = free_port()
        self.server = f"https://127.0.0.1:{self.port}"
        self._names = names
        self._set_authority(Authority())
        self.authority.client("service-accounts").save(folder / "service-accounts")
        self._etcd_url = f"http://127.0.0.1:{free_port()}"
        self._processes: dict[str, Process] = {}

    def _set_authority(self, authority: Authority) -> None:
        self.authority = authority
        authority.pair.save(self.folder / "ca")
        authority.server("localhost", "127.0.0.1", *self._names).save(self.folder / "server")
        self.admin_kubeconfig = write_kubeconfig(self.folder / "admin.kubeconfig", self.admin_config())
        self.api = Api(self.admin_config())

    def replace_authority(self, authority: Authority) -> None:
        """Nothing of the old one is accepted afterwards. ServiceAccounts' tokens still are."""
        self.stop_api_server()
        self._set_authority(authority)
        self.start_api_server()
        self.install()

    def start(self, *kustomizations: str) -> None:
        """Starts everything, and installs the named folders of packaging/kubernetes."""
        peer = f"http://127.0.0.1:{free_port()}"
        self._spawn(
            "etcd",
            data_dir=self.folder / "etcd",
            listen_client_urls=self._etcd_url,
            advertise_client_urls=self._etcd_url,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
        )
        self.start_api_server()
        self.install(*(MANIFESTS / name for name in kustomizations))

    def copy(self, folder: Path) -> ControlPlane:
        """Starts another from a backup of this one, as it is now."""
        other = ControlPlane(folder, self._names)
        other._set_authority(self.authority)
        shutil.copy(self.folder / "service-accounts.key", folder)
        self._processes["etcd"].signal(signal.SIGSTOP)
        shutil.copytree(self.folder / "etcd", folder / "etcd")
        self._processes["etcd"].signal(signal.SIGCONT)
        other.start()
        return other

    def stop(self) -> None:
        while self._processes:
            self._processes.popitem()[1].kill()

    def _spawn(self, program: str, **options: object) -> None:
        self._processes[program] = Process([program, *flags(**options)], self.folder / f"{program}.log", GO_ENVIRONMENT)

    def start_api_server(self) -> None:
        """Returns once it is ready. Does nothing while it runs."""
        if "kube-apiserver" in self._processes:
            return
        (self.folder / "audit-policy.json").write_text(json.dumps(_AUDIT_POLICY))
        self._spawn(
            "kube-apiserver",
            etcd_servers=self._etcd_url,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=self.port,
            endpoint_reconciler_type="none",
            service_cluster_ip_range="10.96.0.0/16",
            tls_cert_file=self.folder / "server.crt",
            tls_private_key_file=self.folder / "server.key",
            client_ca_file=self.folder / "ca.crt",
            authorization_mode="Node,RBAC",
            enable_admission_plugins="NodeRestriction",
            enable_bootstrap_token_auth="true",
            service_account_issuer="https://kubernetes.default.svc",
            service_account_key_file=self.folder / "service-accounts.key",
            service_account_signing_key_file=self.folder / "service-accounts.key",
            service_account_max_token_expiration="720h",
            audit_policy_file=self.folder / "audit-policy.json",
            audit_log_path=self.folder / "audit.jsonl",
            audit_log_maxsize=10000,
            feature_gates="WatchList=false",  # etcd 3.4 cannot serve it
        )
        wait_for(self._readiness, lambda answer: answer == "ok", what="the API server", timeout=240)

    def _readiness(self) -> str:
        for process in self._processes.values():
            assert process.status is None, f"{process.name} has exited:\n{process.output()[-2000:]}"
        try:
            return str(self.api.request("GET", "/readyz"))
        except ApiError as error:
            return error.message

    def stop_api_server(self) -> None:
        self._processes.pop("kube-apiserver").kill()

    def restart_api_server(self) -> None:
        self.stop_api_server()
        self.start_api_server()

    def compact_etcd(self) -> None:
        """Forgets all history, so that no list can be continued, nor a watch resumed once the API server restarts."""
        revision = self.api.request("GET", "/api/v1/namespaces", limit=1)["metadata"]["resourceVersion"]
        reply = requests.post(f"{self._etcd_url}/v3/kv/compaction", json={"revision": revision}, timeout=60)
        assert reply.ok or "has been compacted" in reply.text, reply.text

    def install(self, *sources: Path) -> None:
        """Applies kustomizations and files, and returns once their kinds are served."""
        for source in sources:
            self.kubectl("apply", "--server-side", "--force-conflicts", "-k" if source.is_dir() else "-f", source)
        wait_for(
            lambda: [
                crd["metadata"]["name"]
                for crd in self.api.list("CustomResourceDefinition")
                if condition(crd, "Established").get("status") != "True"
            ],
            lambda waiting: not waiting,
            what="CRDs to be established",
        )
        # A running garbage collector would take up to 30 s to learn of new kinds.
        if "kube-controller-manager" in self._processes:
            self._processes.pop("kube-controller-manager").kill()
        config = self.user_config("system:kube-controller-manager", ["system:masters"])
        self._spawn(
            "kube-controller-manager",
            kubeconfig=write_kubeconfig(self.folder / "controller-manager.kubeconfig", config),
            secure_port=0,
            leader_elect="false",
            controllers=",".join(_CONTROLLERS),
            cluster_signing_cert_file=self.folder / "ca.crt",
            cluster_signing_key_file=self.folder / "ca.key",
            root_ca_file=self.folder / "ca.crt",
            service_account_private_key_file=self.folder / "service-accounts.key",
            kube_api_qps=200,
            kube_api_burst=300,
        )

    def kubectl(self, *arguments: Argument, **options: Any) -> subprocess.CompletedProcess[str]:
        """As the administrator. `options` are those of `run`."""
        common = flags(kubeconfig=self.admin_kubeconfig, cache_dir=self.folder / "kubectl")
        return run("kubectl", *common, *arguments, **options)

    def config(self, user: Object, namespace: str = "default", server: str | None = None) -> Object:
        """A kubeconfig with all its data inline. `server` replaces the address, as for a proxy."""
        authority = encode(self.authority.pair.certificate)
        cluster = {"server": server or self.server, "certificate-authority-data": authority}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
        }

    def user_config(
        self, user: str, groups: Sequence[str] = (), namespace: str = "default", server: str | None = None
    ) -> Object:
        pair = self.authority.client(user, groups)
        credential = {"client-certificate-data": encode(pair.certificate), "client-key-data": encode(pair.key)}
        return self.config(credential, namespace, server)

    def admin_config(self, namespace: str = "default", server: str | None = None) -> Object:
        return self.user_config("admin", ["system:masters"], namespace, server)

    def token(self, namespace: str, account: str) -> str:
        """A day's token for a ServiceAccount."""
        path = self.api.path("ServiceAccount", account, "token", namespace)
        return str(self.api.request("POST", path, {"spec": {"expirationSeconds": 86400}})["status"]["token"])

    def audit_mark(self) -> int:
        """This moment, for the `since` of `requests` and `writes`."""
        return (self.folder / "audit.jsonl").stat().st_size

    def requests(self, user: str | None = None, since: int = 0) -> list[Object]:
        """What was asked, as {user, verb, resource, namespace, name, code}. The administrator's reads are left out."""
        with (self.folder / "audit.jsonl").open("rb") as log:
            log.seek(since)
            events = [json.loads(line) for line in log if line.startswith(b'{"kind":"Event"') and line.endswith(b"\n")]
        return [
            _summarize(event)
            for event in events
            if user in (None, event["user"].get("username"))
            and (event["verb"] != "watch" or event["stage"] == "ResponseStarted")
        ]

    def pid_of(self, program: str) -> int:
        return self._processes[program].pid

    def writes(self, user: str | None = None, since: int = 0) -> list[Object]:
        return [request for request in self.requests(user, since) if request["verb"] in WRITE_VERBS]

    def report_writes(self, host_name: str, since: int = 0) -> list[Object]:
        """Those of a host from `approved_host`, but for its heartbeats."""
        return [write for write in self.writes(f"host:{host_name}", since) if write["resource"] != "leases"]


def _summarize(event: Object) -> Object:
    target = event.get("objectRef", {})
    return {
        "user": event["user"].get("username"),
        "verb": event["verb"],
        "resource": "/".join(target[key] for key in ("resource", "subresource") if key in target),
        "namespace": target.get("namespace"),
        "name": target.get("name"),
        "code": event.get("responseStatus", {}).get("code"),
    }


def write_kubeconfig(path: Path, config: Object) -> Path:
    path.touch(0o600)
    path.write_text(yaml.safe_dump(config))
    return path
