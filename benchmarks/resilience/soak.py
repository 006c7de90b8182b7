import random
import time
from functools import partial

from tokenizers import Tokenizer

from benchmarks.client import Connection, ask, post
from benchmarks.corpus import Corpus
from benchmarks.load import repeating
from benchmarks.models import first_model_folder, load_reference
from benchmarks.options import Options
from benchmarks.report import Figures
from benchmarks.resilience.verdicts import tally, verdict
from benchmarks.servers import tokenserve

READINGS = 10
BAD_REQUESTS = [
    (400, post("/encode", b'{"text": "cut off')),
    (400, post("/encode", b'{"text": "\\ud800"}')),
    (400, post("/encode", b'{"text": "\xff"}')),
    (404, post("/encode", {"tokenizer": "missing", "text": "a"})),
    (413, post("/encode", {"texts": [""] * 70_000})),
    (422, post("/encode", {"text": 1})),
    (422, post("/encode", {"text": "a", "unheard_of": True})),
    (422, post("/encode", {"texts": ["a", "b"], "pairs": ["c"]})),
    (422, post("/decode", {"ids": [-1]})),
    (422, post("/decode", {"ids": [2**40]})),
    (422, post("/chunk", {"text": "a", "max_tokens": 0})),
]


def soak(options: Options) -> Figures:
    """Good, bad and abandoned requests, mixed, from several clients."""
    folder, corpus = first_model_folder(options), Corpus(options.corpus)
    kinds = ("english", "code", "multilingual")
    texts = [corpus.texts(1, 3_000_000, kind)[0] for kind in kinds]
    actions = [partial(_good, texts, load_reference(folder)), _job, _bad, _abandoned]
    random.seed(0)
    with tokenserve(folder, under=()) as server:

        def act() -> str:
            [action] = random.choices(actions, weights=[14, 2, 3, 1])
            return action(server.port)

        memory = []
        with repeating(act, options.connections) as verdicts:
            for _ in range(READINGS):
                time.sleep(options.seconds / READINGS)
                memory.append(server.mebibytes())
    yield f"Requests in {options.seconds} s", tally(verdicts)
    yield "MiB after each tenth of the time", ", ".join(map(str, memory))


def _good(sources: list[str], reference: Tokenizer, port: int) -> str:
    shapes = [(1, 200), (8, 2_000), (200, 30), (1, 400_000)]
    [(size, length)] = random.choices(shapes, weights=[400, 50, 50, 1])
    source = random.choice(sources)
    texts = [source[start : start + length] for start in random.sample(range(len(source)), size)]
    include = random.sample(["tokens", "offsets", "word_ids"], random.randrange(3))
    reply = ask(port, post("/encode", {"texts": texts, "include": include}))
    return verdict(reply, [row.ids for row in reference.encode_batch_fast(texts)])


def _job(port: int) -> str:
    text = " ".join(map(hex, random.sample(range(1 << 40), 100)))
    body = {"text": text, "max_tokens": random.randrange(8, 200)}
    reply = ask(port, post(random.choice(["/truncate", "/chunk"]), body))
    return "cut or chunked" if reply.status == 200 else f"with status {reply.status}"


def _bad(port: int) -> str:
    status, request = random.choice(BAD_REQUESTS)
    reply = ask(port, request)
    return "rightly refused" if reply.status == status else f"WRONG ({reply.status}, not {status})"


def _abandoned(port: int) -> str:
    request = post("/encode", {"text": "never read " * 10_000})
    with Connection(port) as connection:
        connection.send(request[: random.choice([20, 1_000, len(request)])])
    return "abandoned"
