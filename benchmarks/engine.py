"""Text to ids in process, with no HTTP or JSON: our engine beside each library."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import orjson

from benchmarks.contestants import OURS, python_for
from benchmarks.models import model_folders
from benchmarks.options import Options, select
from benchmarks.peers.libraries import LIBRARIES, REFERENCE
from benchmarks.report import print_table
from benchmarks.servers import ONE_CORE, ONE_THREAD, ROOT
from benchmarks.workloads import draw_texts

WORKLOADS = ["english", "code", "multilingual", "long"]


def run(options: Options) -> None:
    names = list(dict.fromkeys([OURS, *select(LIBRARIES, options.peers), REFERENCE]))
    title = "MB of text per CPU second. A dash: the library cannot do it, or answers wrongly."
    print_table(title, ["Tokenizer", "Workload", *names], _rows(names, options))


def _rows(names: list[str], options: Options) -> Iterator[list[str]]:
    texts = draw_texts(options.corpus)
    timed = {name: texts[name].timed for name in select(WORKLOADS, options.workloads)}
    warm_up = [batch for name in WORKLOADS for batch in texts[name].warm_up]
    work = orjson.dumps({"warm-up": warm_up, **timed})
    for tokenizer, folder in model_folders(options).items():
        results = {name: _time(name, folder, work, options) for name in names}
        for workload, batches in timed.items():
            megabytes = sum(len(text.encode()) for batch in batches for text in batch) / 1e6
            _, right = results[REFERENCE][workload]
            runs = [result.get(workload, (None, None)) for result in results.values()]
            rates = [f"{megabytes / time:.1f}" if ids == right else "-" for time, ids in runs]
            yield [tokenizer, workload, *rates]


def _time(name: str, folder: Path, work: bytes, options: Options) -> dict[str, tuple[float, int]]:
    program = [python_for(name, options.peer_environment), "-m", "benchmarks.peers.stopwatch"]
    command = [*ONE_CORE, *program, name, folder / "tokenizer.json"]
    done = subprocess.run(
        command, input=work, cwd=ROOT, env=os.environ | ONE_THREAD, capture_output=True
    )
    if done.returncode and name in (OURS, REFERENCE):
        raise SystemExit(done.stderr.decode())
    return orjson.loads(done.stdout or b"{}")
