"""What each job costs. Jobs take turns, so none has a warmer cache than another."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import post
from benchmarks.contestants import OURS
from benchmarks.corpus import Corpus
from benchmarks.jobs.catalog import Job, draw_jobs
from benchmarks.jobs.rivals import Rival, Rivals
from benchmarks.models import load_reference, model_folders
from benchmarks.options import Options
from benchmarks.race import ROUNDS, Costs
from benchmarks.report import microseconds, print_table
from benchmarks.servers import tokenserve


def run(options: Options) -> None:
    for name, folder in model_folders(options).items():
        title = f"{name}: CPU per request of 32 × 2,000 characters, unless it says otherwise."
        print_table(title, ["Job", "µs", "Our rate over"], _rows(folder, options))


def _rows(folder: Path, options: Options) -> Iterator[list[str]]:
    corpus, reference, rivals = Corpus(options.corpus), load_reference(folder), Rivals(folder)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with tokenserve(f"model={folder}") as server:

        def measure(job: Job) -> Costs:
            requests = [post(job.path, body) for body in job.bodies]
            theirs = {name: _cost(rival, job) for name, rival in rivals.at(job).items()}
            return {OURS: server.cost(requests, options.connections), **theirs}

        for job in draw_jobs(corpus, reference, chat=rivals.has_chat).values():
            measure(job)  # the warm-up
        for _ in range(ROUNDS):
            for name, job in draw_jobs(corpus, reference, chat=rivals.has_chat).items():
                totals[name].update(measure(job))

    for name, costs in totals.items():
        ours = costs.pop(OURS)
        ratios = ", ".join(f"{rival} {theirs / ours:.1f}x" for rival, theirs in costs.items())
        yield [name, microseconds(ours / ROUNDS), ratios]


def _cost(rival: Rival, job: Job) -> float:
    started = time.process_time()
    for body in job.bodies:
        rival(body)
    return (time.process_time() - started) / len(job.bodies)
