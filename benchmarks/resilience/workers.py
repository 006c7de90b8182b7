import random
import time
from functools import partial

from benchmarks.client import Connection, post
from benchmarks.corpus import Corpus
from benchmarks.load import repeating
from benchmarks.models import first_model_folder
from benchmarks.options import Options
from benchmarks.report import Figures
from benchmarks.servers import ONE_CORE, tokenserve

CLIENTS, BURST = 8, 16
WARM_UP_SECONDS, SECONDS = 4, 8
SETUPS = {"One worker on one core": (1, ONE_CORE), "One worker": (1, ()), "Two workers": (2, ())}


def workers(options: Options) -> Figures:
    """Batches of 128 × 2,000 characters per second. The load generator shares the cores."""
    folder = first_model_folder(options)
    batches = Corpus(options.corpus).batches(32, size=128)
    requests = [post("/encode", {"texts": texts}) for texts in batches]
    for name, (count, under) in SETUPS.items():
        with (
            tokenserve(folder, "--workers", count, under=under) as server,
            repeating(partial(_burst, server.port, requests), CLIENTS) as bursts,
        ):
            time.sleep(WARM_UP_SECONDS)
            before = len(bursts) * BURST, server.cpu_seconds(), time.process_time()
            time.sleep(SECONDS)
            after = len(bursts) * BURST, server.cpu_seconds(), time.process_time()
        rate, serving, loading = ((b - a) / SECONDS for a, b in zip(before, after, strict=True))
        yield name, f"{rate:,.0f}, with {serving:.2f} cores serving and {loading:.2f} loading"


def _burst(port: int, requests: list[bytes]) -> None:
    """A connection stays with one worker, so each burst opens a new one."""
    with Connection(port) as connection:
        for request in random.sample(requests, BURST):
            connection.ask(request).require_success()
