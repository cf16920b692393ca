"""Enrollment from the outside: tokens, hosts that use them, and certificate requests made by hand."""

from __future__ import annotations

import hashlib
import json
import secrets
from collections.abc import Sequence
from typing import Any, Callable

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from harness.api import PREFIX, Api, Object, encode
from harness.control_plane import ControlPlane
from harness.host import STATE, Host

CSR = "CertificateSigningRequest"
IDENTITY = f"{STATE}/identity.json"


def user_of(key: Any) -> str:
    public = key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    return f"ferrule:host:{hashlib.sha256(public).hexdigest()[:48]}"


def new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def request_pem(
    key: Any, *, user: str = "", groups: Sequence[str] = ("ferrule:hosts",), names: Sequence[str] = ()
) -> bytes:
    """Sound, unless an argument says otherwise."""
    subject = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
    subject.append(x509.NameAttribute(NameOID.COMMON_NAME, user or user_of(key)))
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name(subject))
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), critical=False)
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def file_request(
    api: Api, host: str, pem: bytes = b"", *, usages: Sequence[str] = ("client auth",), **claims: str
) -> str:
    """Files a request as an agent would, for NAME or NAMESPACE/NAME, and returns its name."""
    name = f"by-hand-{secrets.token_hex(4)}"
    claims["host"] = host if "/" in host else f"{api.namespace}/{host}"
    spec = {
        "request": encode(pem or request_pem(new_key())),
        "signerName": "kubernetes.io/kube-apiserver-client",
        "usages": list(usages),
    }
    api.new(CSR, name, {"annotations": {PREFIX + key: value for key, value in claims.items()}}, spec=spec)
    return name


def wait_answer(api: Api, request: str) -> tuple[str, str]:
    """The type and reason of what the controller first says."""
    first = api.wait(CSR, request, lambda csr: csr["status"]["conditions"])["status"]["conditions"][0]
    return first["type"], first["reason"]


def stored_identity(host: Host) -> Object:
    identity: Object = json.loads(host.read(IDENTITY))
    return identity


def stored_key(host: Host) -> Any:
    return serialization.load_pem_private_key(stored_identity(host)["key"].encode(), None)


def api_of(host: Host, plane: ControlPlane) -> Api:
    """What somebody who has taken the host over can speak as."""
    identity = stored_identity(host)
    user = {"client-certificate-data": encode(identity["certificate"]), "client-key-data": encode(identity["key"])}
    return Api(plane.config(user, identity["cluster"]["namespace"]))


@pytest.fixture
def new_token(ferrulectl: Callable[..., Any]) -> Callable[..., Object]:
    """new_token("rack1", "--auto-approve") is the kubeconfig that `ferrulectl token create` prints."""
    return lambda *arguments: yaml.safe_load(ferrulectl("token", "create", *arguments).stdout)


@pytest.fixture
def enrolling_host(new_host: Callable[..., Host]) -> Callable[..., Host]:
    """enrolling_host(token) is new_host() with that kubeconfig, a heartbeat every second, and an agent."""

    def boot(token: Object, name: str = "", *, start: bool = True, **options: Any) -> Host:
        booted = new_host(name, **options)
        booted.set_kubeconfig(token)
        booted.configure(heartbeat={"intervalSeconds": 1})
        if start:
            booted.start_agent()
        return booted

    return boot
