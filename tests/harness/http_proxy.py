"""Proxies on loopback that speak HTTP: one that spoils chosen answers of the real API server, and a CONNECT tunnel."""

from __future__ import annotations

import contextlib
import http.client
import re
import select
import socket
import ssl
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Callable

from harness.control_plane import ControlPlane
from harness.pki import KeyPair


class _Server(ThreadingHTTPServer):
    def __init__(self, handler: type[BaseHTTPRequestHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.closing = threading.Event()

    def run(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Clients hang up all the time here."""


class Exchange(BaseHTTPRequestHandler):
    """One request, and the ways to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: HttpProxy

    def log_message(self, *_: Any) -> None:
        pass

    def _serve(self) -> None:
        self._body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.action_for(f"{self.command} {self.path}")(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _ask_upstream(self) -> http.client.HTTPResponse:
        upstream = http.client.HTTPSConnection("127.0.0.1", self.server.target_port, context=self.server.trust)
        upstream.request(self.command, self.path, self._body, {**self.headers, "Connection": "close"})
        return upstream.getresponse()

    def _start_stream(self, status: int) -> None:
        self.send_response(status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def send_pieces(self, pieces: Iterable[bytes], status: int = 200) -> None:
        self._start_stream(status)
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def forward(self) -> None:
        with self._ask_upstream() as reply:
            self.send_pieces(iter(reply.read1, b""), reply.status)

    def forward_half(self) -> None:
        """Ends properly, in the middle of what comes first."""
        with self._ask_upstream() as reply:
            first = reply.read1()
            self.send_pieces([first[: len(first) // 2 + 1]], reply.status)

    def answer(self, status: int, body: str = "", **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def send_headers_then_nothing(self) -> None:
        self._start_stream(200)
        self.server.closing.wait()

    def send_headers_then_end(self, when: threading.Event) -> None:
        self._start_stream(200)
        when.wait()
        self.wfile.write(b"0\r\n\r\n")

    def forward_and_lose_reply(self) -> None:
        with self._ask_upstream() as reply:
            reply.read()
        self.close_connection = True


@dataclass
class Fault:
    pattern: str
    action: Callable[[Exchange], None]
    left: int


class HttpProxy(_Server):
    """Ends TLS itself, so only tokens get through. `seen` has the time and "METHOD PATH" of each request."""

    def __init__(self, control_plane: ControlPlane, folder: Path, certificate: KeyPair | None = None) -> None:
        super().__init__(Exchange)
        self.target_port = control_plane.port
        self.trust = ssl.create_default_context(cadata=control_plane.authority.pair.certificate)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.seen: list[tuple[float, str]] = []
        self.server_names: set[str | None] = set()
        self._faults: list[Fault] = []
        self._lock = threading.Lock()

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        pair = certificate or control_plane.authority.server("127.0.0.1")
        context.load_cert_chain(*pair.save(folder / f"proxy-{self.server_port}"))
        context.sni_callback = lambda _socket, name, _context: self.server_names.add(name)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.run()

    def spoil(self, pattern: str, action: Callable[[Exchange], None], times: int = 1) -> Fault:
        """The next requests whose "METHOD PATH" matches get `action` in place of a plain forward."""
        self._faults.append(Fault(pattern, action, times))
        return self._faults[-1]

    def times_of(self, pattern: str) -> list[float]:
        return [when for when, line in list(self.seen) if re.search(pattern, line)]

    def action_for(self, line: str) -> Callable[[Exchange], None]:
        with self._lock:
            self.seen.append((time.monotonic(), line))
            for fault in self._faults:
                if fault.left > 0 and re.search(fault.pattern, line):
                    fault.left -= 1
                    return fault.action
        return Exchange.forward


class _Connect(BaseHTTPRequestHandler):
    server: Tunnel

    def log_message(self, *_: Any) -> None:
        pass

    def do_CONNECT(self) -> None:
        self.server.asked_for.append(self.path)
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target, contextlib.suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: target, target: self.connection}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)


class Tunnel(_Server):
    """An http:// proxy that leads to one port on loopback, whatever it is asked for."""

    def __init__(self, target_port: int) -> None:
        super().__init__(_Connect)
        self.target_port = target_port
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked_for: list[str] = []
        self.run()
