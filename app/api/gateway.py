"""The ASGI application, for all that the shortcut does not answer. Operations go no further.

FastAPI's stack would be most of a small request's cost, so it serves only the GET routes.
"""

import asyncio
from contextlib import suppress
from functools import partial

from fastapi import FastAPI
from starlette.types import Message, Receive, Scope, Send

from app import heap
from app.api.lanes import Lane, Lanes
from app.api.operations import Call, Operation
from app.api.pages import is_public
from app.api.replies import Reply, refusal
from app.api.service import Service
from app.api.telemetry import REFUSAL_CODE, arrival
from app.errors import RequestError, StalledUploadError, TooLargeError, UnauthorizedError

_MIN_BYTES_PER_SECOND = 16 << 10
_SEND_BYTES = 1 << 20
_HUGE_BYTES = 4 << 20


class Gateway:
    def __init__(self, service: Service, site: FastAPI) -> None:
        self.service, self.site = service, site
        self.lanes = Lanes(service.settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.site(scope, receive, send)
        exchange = _Exchange(self, scope, receive, send)
        try:
            await exchange.serve()
        finally:
            exchange.finish()


class _Exchange:
    """One request and its reply."""

    def __init__(self, gateway: Gateway, scope: Scope, receive: Receive, send: Send) -> None:
        self.gateway, self.scope, self.receive, self._send = gateway, scope, receive, send
        self.service, self.lanes = gateway.service, gateway.lanes
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        self.path: str = scope["path"].removeprefix(scope.get("root_path", ""))
        self.target = self.service.route(self.path) if scope["method"] == "POST" else None
        self.arrival = arrival(self.headers)
        self.status, self.code = 499, ""  # nginx's status for a client that left
        self.received = self.sent = self.held = 0

    async def serve(self) -> None:
        try:
            if not (self.service.is_authorized(self.headers) or is_public(self.path)):
                raise UnauthorizedError("Send the API key, as `Authorization: Bearer <key>`.")
            if self.target is None:
                return await self.gateway.site(self.scope, self.receive, self.send)
            reply = await self._answer(*self.target)
        except RequestError as error:
            reply = refusal(self.path, error)
        except ConnectionAbortedError:
            return None
        with suppress(TimeoutError):  # the server closes a connection that is left mid-reply
            await self._reply(reply)
        return None

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            self.code = self.scope.get(REFUSAL_CODE, self.code)
            message["headers"] = [
                *message["headers"],
                (b"x-request-id", self.arrival.request_id.encode()),
            ]
        self.sent += len(message.get("body", b""))
        await self._send(message)

    def finish(self) -> None:
        self._hold(0)
        operation, call = self.target or (self.scope.get("route"), None)
        route = getattr(operation, "path", "other")
        traffic = self.received, self.sent
        self.service.telemetry.note(self.arrival, route, call, (self.status, self.code), traffic)
        if max(traffic) > _HUGE_BYTES:
            asyncio.get_running_loop().run_in_executor(None, heap.release)

    async def _answer(self, operation: Operation, call: Call) -> Reply:
        body = await self._read_body()
        is_large = len(body) > self.service.small_body_bytes
        # A small body that needs the large lane has an answer of unknown size.
        size = len(body) if is_large else self.service.settings.max_body_bytes
        outcome: Reply | Lane = Lane.LARGE if is_large else Lane.LOOP
        while isinstance(outcome, Lane):
            if outcome is Lane.LARGE:
                self.lanes.require_room(len(body), self.held)
            job = partial(self.service.answer, operation, call, body, lane=outcome)
            outcome = await self.lanes.run(outcome, job, size)
        return outcome

    async def _read_body(self) -> bytes:
        """The client may pause for `upload_timeout`, but may not drip."""
        self._admit(int(self.headers.get(b"content-length", 0)))
        patience, loop = self.service.settings.upload_timeout, asyncio.get_running_loop()
        chunks, more, deadline = [], True, loop.time() + patience
        try:
            async with asyncio.timeout_at(deadline) as timeout:
                while more:
                    message = await self.receive()
                    if message["type"] == "http.disconnect":
                        raise ConnectionAbortedError
                    chunks.append(chunk := message.get("body", b""))
                    self.received += len(chunk)
                    self._admit(self.received)
                    self._hold(self.received)
                    deadline += len(chunk) / _MIN_BYTES_PER_SECOND
                    if more := message.get("more_body", False):
                        timeout.reschedule(min(deadline, loop.time() + patience))
        except TimeoutError:
            raise StalledUploadError("The body stopped arriving. Send it again.") from None
        return b"".join(chunks)

    def _admit(self, size: int) -> None:
        limit = self.service.settings.max_body_bytes
        if size > limit:
            raise TooLargeError(f"The body is over the limit of {limit:,} bytes. Send it in parts.")
        if size > self.service.small_body_bytes:
            self.lanes.require_room(size, self.held)

    def _hold(self, size: int) -> None:
        self.lanes.bytes_in_flight += size - self.held
        self.held = size

    async def _reply(self, reply: Reply) -> None:
        """In slices: a slow reader counts as bytes in flight, and a stalled one is dropped."""
        size, self.code = sum(map(len, reply.parts)), reply.code
        self._hold(size)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % size)]
        start = {"status": reply.status, "headers": [*headers, *reply.headers]}
        await self.send({"type": "http.response.start", **start})
        if size <= _SEND_BYTES:
            return await self.send({"type": "http.response.body", "body": b"".join(reply.parts)})
        for part in reply.parts:
            for at in range(0, len(part), _SEND_BYTES):
                message = {"body": part[at : at + _SEND_BYTES], "more_body": True}
                async with asyncio.timeout(self.service.settings.upload_timeout):
                    await self.send({"type": "http.response.body", **message})
        return await self.send({"type": "http.response.body"})
