import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.client import ask, post
from benchmarks.corpus import Corpus
from benchmarks.load import repeating
from benchmarks.models import first_model_folder, load_reference
from benchmarks.options import Options
from benchmarks.report import Figures
from benchmarks.resilience.verdicts import RIGHT, tally, verdict
from benchmarks.servers import ROOT, Server, free_port, tokenserve

SETTLE_SECONDS = 2
TEMPORARY = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"]


def replicas(options: Options) -> Figures:
    """Two replicas under load, behind nginx with deploy/nginx.conf."""
    folder, corpus = first_model_folder(options), Corpus(options.corpus)
    reference = load_reference(folder)
    cases = [
        (post("/encode", {"texts": texts}), [row.ids for row in reference.encode_batch(texts)])
        for texts in corpus.batches(16) + corpus.batches(64, size=1, length=200)
    ]
    with (
        tokenserve(folder, under=()) as first,
        tokenserve(folder, under=()) as second,
        TemporaryDirectory() as scratch,
        _nginx(Path(scratch), first, second) as proxy,
    ):

        def during(*events: Callable[[], None]) -> str:
            with repeating(partial(_ask_with_retry, proxy.port, cases), clients=8) as verdicts:
                for event in events:
                    time.sleep(SETTLE_SECONDS)
                    event()
                time.sleep(SETTLE_SECONDS)
            return tally(verdicts)

        yield "Rolling restart", during(first.stop, first.start, second.stop, second.start)
        yield "kill -9 of one", during(first.process.kill)


def _nginx(folder: Path, first: Server, second: Server) -> Server:
    port = free_port()
    site = (ROOT / "deploy/nginx.conf").read_text()
    for written, actual in {8000: port, 8001: first.port, 8002: second.port}.items():
        site = site.replace(f":{written}", f":{actual}")
    paths = " ".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {paths}\n{site}}}"
    )
    return Server(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"], port)


def _ask_with_retry(port: int, cases: list[tuple[bytes, list[list[int]]]]) -> str:
    request, ids = random.choice(cases)

    def attempt() -> str:
        try:
            return verdict(ask(port, request), ids)
        except ConnectionError:
            return "cut off"

    first = attempt()
    return first if first == RIGHT else f"{first} and on retry {attempt()}"
