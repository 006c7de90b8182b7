"""The grid's seven workloads, with the answers that the reference gives.

None asks for special tokens, which gigatoken and SMG cannot add.
"""

from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpus import PASSAGE, Corpus
from benchmarks.peers.libraries import Reference


class Case(NamedTuple):
    path: str
    body: dict[str, Any]
    expected: dict[str, Any]


class Workload(NamedTuple):
    warm_ups: int
    requests: int
    size: int = 32
    length: int = PASSAGE
    kind: str = "english"


class Texts(NamedTuple):
    warm_up: list[list[str]]
    timed: list[list[str]]


# The warm-ups come to about 1.6 MB.
WORKLOADS = {
    "english": Workload(3, 48),
    "code": Workload(4, 48, kind="code"),
    "multilingual": Workload(4, 48, kind="multilingual"),
    "small": Workload(300, 3_000, size=1, length=200),
    "long": Workload(1, 6, size=1, length=400_000),
    "offsets": Workload(2, 24),
    "decode": Workload(2, 24),
}


def draw_texts(folder: Path | None) -> dict[str, Texts]:
    """Every workload's batches. They are the same in each run, whichever workloads it picks."""
    corpus = Corpus(folder)
    return {
        name: Texts(corpus.batches(warm_ups, *shape), corpus.batches(requests, *shape))
        for name, (warm_ups, requests, *shape) in WORKLOADS.items()
    }


def case_of(workload: str, texts: list[str], reference: Reference) -> Case:
    body = {"texts": texts} if len(texts) > 1 else {"text": texts[0]}
    body |= {"add_special_tokens": False}
    if workload == "offsets":
        ids, offsets = reference.encode_with_offsets(texts)
        expected = {"ids": ids, "offsets": [list(map(list, row)) for row in offsets]}
        return Case("/encode", body | {"include": ["offsets"]}, expected)
    ids = reference.encode(texts)
    if workload == "decode":
        return Case("/decode", {"ids": ids}, {"texts": reference.decode(ids)})
    return Case("/encode", body, {"ids": ids})
