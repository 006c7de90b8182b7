"""Latency while small, medium and large requests share one core."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np

from benchmarks.client import latency, post
from benchmarks.corpus import Corpus
from benchmarks.load import repeating
from benchmarks.models import first_model_folder
from benchmarks.options import Options
from benchmarks.report import print_table
from benchmarks.servers import tokenserve

SECONDS = 10


class Stream(NamedTuple):
    """Clients that pause between requests. They have enough text for the whole run."""

    clients: int
    pause: float
    size: int
    length: int


STREAMS = {
    "One text of 200 characters": Stream(4, 0.004, 1, 200),
    "32 texts of 2,000": Stream(1, 0.125, 32, 2_000),
    "One text of 400,000": Stream(1, 1, 1, 400_000),
}


def run(options: Options) -> None:
    corpus = Corpus(options.corpus)
    requests = {name: _requests(stream, corpus) for name, stream in STREAMS.items()}
    with tokenserve(first_model_folder(options)) as server, ExitStack() as stack:
        waits = {}
        for name, stream in STREAMS.items():
            ask_next = partial(_ask_next, server.port, cycle(requests[name]))
            waits[name] = stack.enter_context(repeating(ask_next, stream.clients, stream.pause))
        time.sleep(SECONDS)
    print_table(
        f"Latency in ms over {SECONDS} s of mixed load, with a new connection for each request.",
        ["Request", "Count", "p50", "p99", "Worst"],
        ([name, len(each), *_percentiles(each)] for name, each in waits.items()),
    )


def _requests(stream: Stream, corpus: Corpus) -> list[bytes]:
    count = round(SECONDS / stream.pause) * stream.clients
    batches = corpus.batches(count, stream.size, stream.length)
    return [post("/encode", {"texts": texts}) for texts in batches]


def _ask_next(port: int, requests: Iterator[bytes]) -> float:
    return latency(port, next(requests))


def _percentiles(seconds: list[float]) -> list[str]:
    return [f"{value * 1e3:.2f}" for value in np.percentile(seconds, [50, 99, 100])]
