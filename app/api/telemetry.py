"""Metrics and the access log. A request only leaves a record; they are written out in batches."""

import asyncio
import os
import re
import secrets
import time
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import orjson
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from app.logs import AccessLog

WORKERS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_FLUSH_SECONDS = 0.1
_LATENCIES = (0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)
_TRACE_ID = re.compile(rb"[\w.:-]{1,64}")
_OWN_IDS = map(f"{secrets.token_hex(6)}-%x".__mod__, count())


class Record(NamedTuple):
    """Nothing here is a user's text, and each label has a bounded set of values."""

    request_id: str
    route: str
    status: int
    code: str
    tokenizer: str
    tokens: int
    received: int
    sent: int
    seconds: float


def request_id(headers: dict[bytes, bytes]) -> str:
    """The caller's X-Request-ID, if it looks like one."""
    given = headers.get(b"x-request-id")
    return given.decode() if given and _TRACE_ID.fullmatch(given) else next(_OWN_IDS)


class Telemetry:
    def __init__(self, *, access_log: bool) -> None:
        self.records: list[Record] = []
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

    async def keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            self.flush()

    def flush(self) -> None:
        records, self.records = self.records, []
        alike = defaultdict(list)
        for record in records:
            alike[record[1:5]].append(record)
        for group in alike.values():
            self._count(group)
        if self._log and records:
            self._log.write(_log_lines(records))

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

    def _count(self, alike: list[Record]) -> None:
        _, route, status, code, tokenizer, *_ = alike[0]
        *_, tokens, received, sent, latencies = zip(*alike, strict=True)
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


def _log_lines(records: list[Record]) -> bytes:
    now = round(time.time(), 3)
    return b"".join(
        orjson.dumps({"time": now, **record._asdict()}, option=orjson.OPT_APPEND_NEWLINE)
        for record in records
    )
