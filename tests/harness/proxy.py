"""A TCP proxy on loopback, for the faults of a network that a real API server cannot be made to show."""

from __future__ import annotations

import contextlib
import socket
import struct
import threading
import time
from dataclasses import dataclass, field


@dataclass
class _Connection:
    client: socket.socket
    server: socket.socket
    opened: float = field(default_factory=time.monotonic)
    # The sockets whose bytes are thrown away.
    muted: set[socket.socket] = field(default_factory=set)


class Proxy:
    """Passes TLS through untouched. Give `url` to a kubeconfig as its server."""

    def __init__(self, target_port: int, address: str = "127.0.0.1") -> None:
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server((address, 0))
        self._connections: list[_Connection] = []
        self._flowing = threading.Event()
        self._flowing.set()
        self._refusing = False
        self.port: int = self._listener.getsockname()[1]
        self.url = f"https://{address}:{self.port}"
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def accepted(self) -> int:
        """How many connections have been passed on so far."""
        return len(self._connections)

    def times_after(self, moment: float) -> list[float]:
        """When each connection since a time.monotonic() came."""
        return [each.opened for each in self._connections if each.opened > moment]

    def stall(self) -> None:
        """Holds back all bytes, on new connections too, until `heal`."""
        self._flowing.clear()

    def drop(self, *, replies_only: bool = False) -> None:
        """The connections that are open now go silent for ever, without closing. New ones work."""
        for connection in self._connections:
            connection.muted |= {connection.server} if replies_only else {connection.server, connection.client}

    def cut(self, *, refuse: bool = False) -> None:
        """Closes the open connections; with `refuse`, also resets new ones until `heal`."""
        self._refusing = refuse
        for connection in self._connections:
            _shut(connection.client)
            _shut(connection.server)

    def redirect(self, target_port: int) -> None:
        """As a balancer does whose server is replaced."""
        self._target = ("127.0.0.1", target_port)
        self.cut()

    def heal(self) -> None:
        self._refusing = False
        self._flowing.set()

    def close(self) -> None:
        _shut(self._listener)
        self._listener.close()
        self.cut()
        self.heal()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, socket.socket() as server:
            if self._refusing or server.connect_ex(self._target) != 0:
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                return
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection = _Connection(client, server)
            self._connections.append(connection)
            replies = threading.Thread(target=self._copy, args=(connection, server, client), daemon=True)
            replies.start()
            self._copy(connection, client, server)
            replies.join()

    def _copy(self, connection: _Connection, source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                self._flowing.wait()
                if source not in connection.muted:
                    sink.sendall(data)
        self._flowing.wait()
        if source is connection.client or source not in connection.muted:
            _shut(sink)


def _shut(end: socket.socket) -> None:
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
