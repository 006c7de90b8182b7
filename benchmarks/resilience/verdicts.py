"""A word for what became of each request, and their count."""

from collections import Counter
from collections.abc import Iterable

from benchmarks.client import Reply

RIGHT = "right"


def verdict(reply: Reply, ids: list[list[int]]) -> str:
    if reply.status != 200:
        return f"with status {reply.status}"
    return RIGHT if reply.json()["ids"] == ids else "WRONG"


def tally(verdicts: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {word}" for word, count in Counter(verdicts).most_common())
