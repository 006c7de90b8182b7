import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.client import ask, get, latency, post
from benchmarks.corpus import Corpus
from benchmarks.load import repeating
from benchmarks.models import first_model_folder
from benchmarks.options import Options
from benchmarks.report import Figures
from benchmarks.servers import tokenserve

CAP = ("prlimit", f"--as={4 << 30}")
LARGEST = (32 << 20) - 1_000  # the limit on a body, less room for the other fields
EVERY_COLUMN = [
    *("tokens", "offsets", "type_ids", "attention_mask"),
    *("special_tokens_mask", "word_ids", "sequence_ids"),
]


def worst(options: Options) -> Figures:
    """The costliest requests within the limits, under a 4 GiB cap on address space."""
    folder = first_model_folder(options)
    for name, body in _bodies(Corpus(options.corpus)):
        request = post("/encode", body)
        with tokenserve(folder, under=CAP) as server:
            with repeating(partial(latency, server.port, get("/health")), pause=0.01) as waits:
                started = time.perf_counter()
                status = ask(server.port, request).status
                seconds = time.perf_counter() - started
            time.sleep(1)
            memory = f"peak {server.mebibytes(peak=True)} MiB, then {server.mebibytes()} MiB"
            health = f"slowest /health {max(waits, default=0) * 1e3:.0f} ms"
            yield name, f"{status} in {seconds:.1f} s; {memory}; {health}"


def _bodies(corpus: Corpus) -> Iterator[tuple[str, dict[str, Any]]]:
    # Without quotes or line breaks, the text is as long in JSON as it is here.
    words = filter(str.isalpha, corpus.texts(1, 8_000_000)[0].split())
    english = (" ".join(filter(str.isascii, words)) * 8)[:LARGEST]
    dense = "a." * (LARGEST // 2)
    yield "32 MiB of English, every column", {"text": english, "include": EVERY_COLUMN}
    yield "32 MiB, a token per byte", {"text": dense}
    yield "32 MiB, a token per byte, every column", {"text": dense, "include": EVERY_COLUMN}
    yield "63 million values", {"text": dense[:7_000_000], "include": EVERY_COLUMN}
    yield "32 MiB of one letter, offsets", {"text": "a" * LARGEST, "include": ["offsets"]}
