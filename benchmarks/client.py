"""An HTTP client that does next to nothing, so that one core can keep a server busy."""

import socket
import time
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple, Self

import httptools
import orjson


class Reply(NamedTuple):
    status: int
    body: bytes

    def json(self) -> Any:
        return orjson.loads(self.body)

    def require_success(self) -> None:
        if self.status != 200:
            raise SystemExit(f"A request got {self.status}: {self.body.decode()}")


def get(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def post(path: str, body: dict[str, Any] | bytes) -> bytes:
    content = body if isinstance(body, bytes) else orjson.dumps(body)
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + content


class Connection:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=300)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send = self._socket.sendall

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def ask(self, request: bytes) -> Reply:
        self.send(request)
        return self.receive()

    def receive(self) -> Reply:
        message = _Message()
        parser = httptools.HttpResponseParser(message)
        while not message.complete:
            if not (data := self._socket.recv(1 << 16)):
                raise ConnectionResetError("the server closed the connection")
            parser.feed_data(data)
        return Reply(parser.get_status_code(), b"".join(message.parts))


def ask(port: int, request: bytes) -> Reply:
    with Connection(port) as connection:
        return connection.ask(request)


def latency(port: int, request: bytes) -> float:
    """Seconds to connect and be answered. The request must succeed."""
    started = time.perf_counter()
    ask(port, request).require_success()
    return time.perf_counter() - started


def exchange(connections: Sequence[Connection], requests: Sequence[bytes]) -> list[Reply]:
    """Keep one request in flight on each connection. The replies are in the requests' order."""
    ahead = len(connections)
    for connection, request in zip(connections, requests, strict=False):
        connection.send(request)
    replies = []
    for following, connection in zip(range(ahead, ahead + len(requests)), cycle(connections)):
        replies.append(connection.receive())
        if following < len(requests):
            connection.send(requests[following])
    return replies


class _Message:
    def __init__(self) -> None:
        self.parts: list[bytes] = []
        self.on_body = self.parts.append
        self.complete = False

    def on_message_complete(self) -> None:
        self.complete = True
