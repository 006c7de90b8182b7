"""The four samples, each on random text of its own kind."""

import random
from collections.abc import Iterator

from benchmarks.client import post
from benchmarks.options import Options
from benchmarks.report import microseconds, print_table
from benchmarks.servers import tokenserve

PIECES = {
    "arithmetic": [*"0123456789" * 3, *"+-*="],
    "selfies": ["[C]", "[=C]", "[O]", "[=O]", "[N]", "[Ring1]", "[Branch1]"],
    "quantum": ["<|quantum|>", " qubit", " gate", " state", " 0", " 1", "⟩", "\n"],
    "patch": ["[PATCH_START]", "[VAR]", " return", " value", " =", " 1", "\n+", "\n-"],
}
# A request's texts and their pieces, and how many requests are timed.
SHAPES = {"One text of 20 pieces": (1, 20, 2_000), "32 texts of 500 pieces": (32, 500, 48)}


def run(options: Options) -> None:
    print_table("The samples: server CPU per request, in µs.", ["Sample", *SHAPES], _rows(options))


def _rows(options: Options) -> Iterator[list[str]]:
    with tokenserve() as server:
        for name in PIECES:
            costs = []
            for size, length, count in SHAPES.values():
                warm_up, *requests = (_request(name, size, length, n) for n in range(1 + count))
                server.cost([warm_up])
                costs.append(server.cost(requests, options.connections))
            yield [name, *map(microseconds, costs)]


def _request(name: str, size: int, length: int, seed: int) -> bytes:
    choices = random.Random(seed).choices
    texts = ["".join(choices(PIECES[name], k=length)) for _ in range(size)]
    return post("/encode", {"tokenizer": name, "texts": texts})
