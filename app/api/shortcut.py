"""A shortcut through uvicorn for small operations, which it answers as soon as they are parsed.

A task, an ASGI cycle and a second write cost more than tokenizing a paragraph. Anything unusual
(a pipelined, chunked, slow or last request) is handed over to uvicorn's own code, and so to the
gateway. Both call the same Service.
"""

from collections.abc import Iterable
from time import monotonic
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from app.api.lanes import Lane
from app.api.operations import Call, Operation
from app.api.replies import Reply
from app.api.service import Service
from app.api.telemetry import Arrival, arrival
from app.api.watchdog import Watchdog

_PATIENCE_SECONDS = 0.1
_MAX_HEAD_BYTES = 1 << 20  # uvicorn sets no limit
_HEAD = b"%b%bcontent-type: application/json\r\ncontent-length: %d\r\nx-request-id: %b\r\n\r\n"


class ShortcutProtocol(HttpToolsProtocol):
    # With uvicorn's, they would be too many for Python's fast access to attributes.
    __slots__ = ("_arrival", "_chunks", "_head_bytes", "_service", "_target", "_watchdog")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._service: Service = self.app_state["service"]
        self._target: tuple[Operation, Call] | None = None  # while on the shortcut
        self._chunks: list[bytes] = []
        self._arrival = Arrival("", 0.0)
        self._head_bytes: int | None = None  # while the headers are arriving
        self._watchdog = Watchdog(self.loop, self._on_silence)

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._watchdog.expect(self.timeout_keep_alive)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watchdog.stop()
        del self._watchdog  # it refers back, and collecting thousands of cycles stalls the loop
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._parse(data)
        if self._target:
            self._watchdog.expect(_PATIENCE_SECONDS)
        elif self._head_bytes is None:
            self._watchdog.expect(self.timeout_keep_alive)
        elif self._head_bytes > _MAX_HEAD_BYTES:
            self.send_400_response("The headers are too large.")
        else:
            self._head_bytes += len(data)
            self._watchdog.expect(self._service.settings.upload_timeout)

    def on_message_begin(self) -> None:
        self.url, self.headers, self._head_bytes = b"", [], 0

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers.append((name.lower(), value))

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        if self.parser.should_upgrade():
            return  # _parse reads it again
        headers, service = dict(self.headers), self._service
        size = headers.get(b"content-length")
        if (
            size
            and int(size) <= service.small_body_bytes
            and self.parser.get_method() == b"POST"
            and b"expect" not in headers
            and self._is_ordinary()
            and service.is_authorized(headers)
            and b"%" not in self.url
            and (target := service.route(self.url.decode("latin-1")))
        ):
            self._target, self._arrival = target, arrival(headers)
        else:
            self._replay_head()

    def on_body(self, body: bytes) -> None:
        if self._target:
            self._chunks.append(body)
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if self._target:
            operation, call = self._target
            body = b"".join(self._chunks)
            reply = self._service.answer(operation, call, body, lane=Lane.LOOP)
            if isinstance(reply, Reply) and not reply.headers:
                outcome, traffic = (reply.status, reply.code), (len(body), self._write(reply))
                self._service.telemetry.note(self._arrival, operation.path, call, outcome, traffic)
                self._target, self._chunks = None, []
                return
            self._hand_over()
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def shutdown(self) -> None:
        self._hand_over()
        super().shutdown()

    def _parse(self, data: bytes) -> None:
        """The parser skips the body of a request that offers HTTP/2, as Java's client does."""
        while data:
            try:
                return self.parser.feed_data(data)
            except HttpParserUpgrade as upgrade:
                if self.parser.get_method() == b"CONNECT":
                    return self.send_400_response("This is not a proxy.")
                data = self._head_without_upgrade() + data[upgrade.args[0] :]
            except HttpParserError:
                return self.send_400_response("The request is not valid HTTP.")
        return None

    def _head_without_upgrade(self) -> bytes:
        version = self.parser.get_http_version().encode()
        fields = _fields(field for field in self.headers if field[0] != b"upgrade")
        return b"%b %b HTTP/%b\r\n%b\r\n" % (self.parser.get_method(), self.url, version, fields)

    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _is_ordinary(self) -> bool:
        stays_open = self.parser.should_keep_alive() and monotonic() < self.deadline
        is_free = self._is_idle() and not self.flow.write_paused
        return stays_open and is_free and self.parser.get_http_version() == "1.1"

    def _write(self, reply: Reply) -> int:
        size, request_id = sum(map(len, reply.parts)), self._arrival.request_id.encode()
        common = _fields(self.server_state.default_headers)
        head = _HEAD % (STATUS_LINE[reply.status], common, size, request_id)
        self.transport.write(b"".join([head, *reply.parts]))
        return size

    def _hand_over(self) -> None:
        if self._target:
            body, self._target, self._chunks = b"".join(self._chunks), None, []
            self._replay_head()
            super().on_body(body)

    def _replay_head(self) -> None:
        url, headers = self.url, self.headers
        super().on_message_begin()
        super().on_url(url)
        for name, value in headers:
            super().on_header(name, value)
        super().on_headers_complete()

    def _on_silence(self) -> None:
        self._watchdog.expect(self.timeout_keep_alive)
        if self.transport.is_closing():  # since the last silence, so nobody reads what is left
            self.transport.abort()
        elif self._target:
            self._hand_over()
        elif self._is_idle():
            self.transport.close()


def _fields(headers: Iterable[tuple[bytes, bytes]]) -> bytes:
    return b"".join(map(b"%b: %b\r\n".__mod__, headers))
