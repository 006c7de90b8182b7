"""What truncating and chunking share: a map of a text's tokens, and exact counts of its slices.

A cut changes the tokens next to it, so the map only suggests where to cut, and every slice is
counted again on its own. The search in one text is written as a generator that yields slices and
is sent their counts. That keeps it plain and sequential, while all texts share each engine call.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from app.engine.boundaries import CHARACTER, PARAGRAPH, boundary_ranks
from app.engine.tokenizer import Tokenizer
from app.engine.tokens import Tokens
from app.errors import RequestError

Result = TypeVar("Result")
Search = Generator[list[str], list[int], Result]

# A search holds a map and its slices, so only so many run at once.
_SEARCHES_AT_ONCE = 256
# By rank, a search for a position of that rank or better.
_AT_LEAST = [re.compile(b"[%c-%c]" % (rank, PARAGRAPH)) for rank in range(PARAGRAPH + 1)]


class TokenMap:
    """Where the tokens of one whole text lie, and how good a cut each position is."""

    def __init__(self, text: str, tokens: Tokens, row: int) -> None:
        own = slice(tokens.rows[row], tokens.rows[row + 1])
        spans = tokens.spans[own]
        self.text = text
        self.size = len(spans)
        self.ranks = boundary_ranks(text, spans, tokens.words[own], tokens.added[own]).tobytes()
        # Normalizers can reorder characters, and bisection needs order.
        self.starts = np.maximum.accumulate(spans[:, 0]).data
        self.ends = np.maximum.accumulate(spans[:, 1]).data

    def first_after(self, position: int) -> int:
        """The first token that reaches past `position`."""
        return bisect_right(self.ends, position) if position else 0

    def count_before(self, position: int) -> int:
        """How many tokens start before `position`."""
        return bisect_left(self.starts, position)

    def count_in(self, start: int, end: int) -> int:
        return self.count_before(end) - self.first_after(start)

    def start_of(self, token: int) -> int:
        return self.starts[max(token, 0)] if token < self.size else len(self.text)

    def end_of(self, token: int) -> int:
        return self.ends[min(token, self.size - 1)] if token >= 0 else 0

    def first_boundary(self, rank: int, lowest: int, highest: int) -> int | None:
        """The first position in the range that has at least this rank."""
        found = _AT_LEAST[rank].search(self.ranks, lowest, highest + 1)
        return found.start() if found else None

    def best_boundary(self, lowest: int, highest: int) -> int | None:
        """The last position of the best rank in the range, outside graphemes and added tokens."""
        for rank in range(PARAGRAPH, CHARACTER, -1):
            if (position := self.ranks.rfind(rank, lowest, highest + 1)) >= 0:
                return position
        return None


def budget_of(tokenizer: Tokenizer, max_tokens: int, add_special_tokens: bool) -> int:
    """How many of the tokens are left for the text."""
    if tokenizer.repeats_text():
        raise RequestError("This tokenizer's template repeats the text, so it cannot cut it.")
    specials = tokenizer.special_count() if add_special_tokens else 0
    if max_tokens <= specials:
        raise RequestError(
            f"Special tokens take {specials} of each text's tokens, which leaves no room. "
            f"Raise max_tokens to at least {specials + 1}.",
            code="budget_too_small",
            param="max_tokens",
        )
    return max_tokens - specials


def too_small_for(character: str, count: int, budget: int) -> RequestError:
    return RequestError(
        f"The character {character!r} alone takes {count} tokens, and max_tokens leaves room for "
        f"{budget}. Raise it by at least {count - budget}.",
        code="budget_too_small",
        param="max_tokens",
    )


def run_searches(
    tokenizer: Tokenizer, searches: Iterator[tuple[int, Search[Result]]]
) -> dict[int, Result]:
    """Each search's result, under its key."""
    results: dict[int, Result] = {}
    while running := dict(islice(searches, _SEARCHES_AT_ONCE)):
        asked = {key: next(search) for key, search in running.items()}
        while asked:
            for key, counts in _count(tokenizer, asked).items():
                try:
                    asked[key] = running[key].send(counts)
                except StopIteration as stop:
                    results[key] = stop.value
                    del asked[key]
    return results


def _count(tokenizer: Tokenizer, asked: Mapping[int, Sequence[str]]) -> dict[int, list[int]]:
    counts = iter(tokenizer.tokenize(list(chain.from_iterable(asked.values()))).counts().tolist())
    return {key: list(islice(counts, len(texts))) for key, texts in asked.items()}
