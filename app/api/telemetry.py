"""Metrics and the access log. A request only leaves a record; they are written out in batches."""

import asyncio
import os
import re
import secrets
import time
from functools import partial
from itertools import count, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from app.api.operations import Call
from app.logs import AccessLog

WORKERS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
REFUSAL_CODE = "tokenserve.code"  # where in its ASGI scope a GET route leaves it

_FLUSH_SECONDS = 0.1
_LATENCIES = (0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)
_TRACE_ID = re.compile(rb"[\w.:-]{1,64}")
_OWN_IDS = map(f"{secrets.token_hex(6)}-%x".__mod__, count())
_LABELS = itemgetter("route", "status", "code", "tokenizer")
_AMOUNTS = itemgetter("tokens", "received", "sent", "seconds")
_log_line = partial(orjson.dumps, option=orjson.OPT_APPEND_NEWLINE)


class Arrival(NamedTuple):
    request_id: str
    clock: float  # when its headers were complete


def arrival(headers: dict[bytes, bytes]) -> Arrival:
    """The id is the caller's X-Request-ID, if that looks like one."""
    given = headers.get(b"x-request-id")
    request_id = given.decode() if given and _TRACE_ID.fullmatch(given) else next(_OWN_IDS)
    return Arrival(request_id, time.monotonic())


class Telemetry:
    def __init__(self, *, access_log: bool) -> None:
        self._records: list[dict[str, Any]] = []
        self._log = AccessLog() if access_log else None
        self._metrics = CollectorRegistry()
        self._requests = self._counter("requests", "Requests answered.", "route", "status")
        self._refusals = self._counter("refusals", "Requests refused, by error code.", "code")
        self._tokens = self._counter("tokens", "Tokens encoded or decoded.", "route", "tokenizer")
        self._received = self._counter("request_bytes", "Bytes of bodies received.", "route")
        self._sent = self._counter("response_bytes", "Bytes of bodies sent.", "route")
        self._latency = Histogram(
            "tokenserve_request_duration_seconds",
            "From a request's headers to the end of its reply.",
            ["route"],
            buckets=_LATENCIES,
            registry=self._metrics,
        )

    def note(
        self,
        arrived: Arrival,
        route: str,
        call: Call | None,
        outcome: tuple[int, str],
        traffic: tuple[int, int],
    ) -> None:
        """Nothing here is a user's text, and each label has a bounded set of values."""
        (status, code), (received, sent) = outcome, traffic
        record = {
            "time": time.time(),
            "request_id": arrived.request_id,
            "route": route,
            "status": status,
            "code": code,
            "tokenizer": call.served_by if call else "",
            "tokens": call.tokens if call else 0,
            "received": received,
            "sent": sent,
            "seconds": time.monotonic() - arrived.clock,
        }
        self._records.append(record)

    async def keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            self.flush()

    def flush(self) -> None:
        records, self._records = self._records, []
        if self._log and records:
            self._log.write(b"".join(map(_log_line, records)))
        for labels, alike in groupby(sorted(records, key=_LABELS), _LABELS):
            self._count(labels, list(alike))

    def close(self) -> None:
        self.flush()
        if self._log:
            self._log.close()

    def exposition(self) -> bytes:
        self.flush()
        if WORKERS_FOLDER not in os.environ:
            return generate_latest(self._metrics)
        combined = CollectorRegistry()
        MultiProcessCollector(combined)  # type: ignore[no-untyped-call]
        return generate_latest(combined)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"tokenserve_{name}", meaning, labels, registry=self._metrics)

    def _count(self, labels: tuple[str, int, str, str], alike: list[dict[str, Any]]) -> None:
        route, status, code, tokenizer = labels
        tokens, received, sent, latencies = zip(*map(_AMOUNTS, alike), strict=True)
        self._requests.labels(route, status).inc(len(alike))
        self._received.labels(route).inc(sum(received))
        self._sent.labels(route).inc(sum(sent))
        if code:
            self._refusals.labels(code).inc(len(alike))
        elif tokenizer:
            self._tokens.labels(route, tokenizer).inc(sum(tokens))
        observe = self._latency.labels(route).observe
        for seconds in latencies:
            observe(seconds)
