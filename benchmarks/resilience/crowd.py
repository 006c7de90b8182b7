from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.client import ask, get, latency, post
from benchmarks.corpus import Corpus
from benchmarks.load import repeating
from benchmarks.models import first_model_folder, load_reference
from benchmarks.options import Options
from benchmarks.report import Figures
from benchmarks.resilience.verdicts import tally, verdict
from benchmarks.servers import tokenserve

CLIENTS = 12
LENGTH = 8_000_000


def crowd(options: Options) -> Figures:
    """Twelve clients send an 8 MB text at once."""
    folder = first_model_folder(options)
    [text] = Corpus(options.corpus).texts(1, LENGTH)
    requests = [post("/encode", {"text": text})] * CLIENTS
    with tokenserve(folder, under=()) as server:
        probe = partial(latency, server.port, get("/health"))
        with repeating(probe, pause=0.01) as waits, ThreadPoolExecutor(CLIENTS) as pool:
            replies = list(pool.map(partial(ask, server.port), requests))
        peak = server.mebibytes(peak=True)
    [expected] = load_reference(folder).encode_batch_fast([text])
    yield "Answers", tally(verdict(reply, [expected.ids]) for reply in replies)
    yield "Slowest /health", f"{max(waits) * 1e3:.0f} ms of {len(waits)} probes"
    yield "Peak memory", f"{peak} MiB"
