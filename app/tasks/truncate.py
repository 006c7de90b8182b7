"""Cutting texts down to a number of tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from app.engine.boundaries import GRAPHEME
from app.engine.tokenizer import Tokenizer
from app.tasks.cutting import Search, TokenMap, budget_of, run_searches, too_small_for

Side = Literal["start", "end"]

# More text can take fewer tokens (`unbeliev`, `unbelievable`), so a cut that fails does not rule
# out the next. We try those within this many tokens of the estimate, and this many characters.
_NEARBY_TOKENS = 4
_NEARBY_CHARS = 32
_ANCHOR_CHARS = 128  # at most this much of the kept text is counted with each of them


class Truncated(TypedDict):
    texts: list[str]
    counts: list[int]
    truncated: list[bool]


def truncate(
    tokenizer: Tokenizer,
    texts: Sequence[str],
    *,
    max_tokens: int,
    keep: Side = "start",
    add_special_tokens: bool = True,
) -> Truncated:
    """As much of each text as fits. Encoded on its own, it has exactly its count."""
    budget = budget_of(tokenizer, max_tokens, add_special_tokens)
    tokens = tokenizer.tokenize(texts, spans=True)
    counts = tokens.counts().tolist()
    searches = (
        (row, _Truncation(TokenMap(texts[row], tokens, row), budget, keep).search())
        for row, count in enumerate(counts)
        if count > budget
    )
    cut = run_searches(tokenizer, searches)
    kept = [cut.get(row, whole) for row, whole in enumerate(zip(texts, counts, strict=True))]
    return {
        "texts": [text for text, _ in kept],
        "counts": [count + max_tokens - budget for _, count in kept],
        "truncated": [count > budget for count in counts],
    }


class _Truncation:
    """Lengths are in characters, counted from the side that is kept."""

    def __init__(self, tokens: TokenMap, budget: int, keep: Side) -> None:
        self._tokens, self._budget, self._from_end = tokens, budget, keep == "end"
        self._counts = {0: 0, len(tokens.text): tokens.size}

    def search(self) -> Search[tuple[str, int]]:
        ranks = np.frombuffer(self._tokens.ranks, np.uint8)[:: -1 if self._from_end else 1]
        lengths: Sequence[int] = np.flatnonzero(ranks >= GRAPHEME).data
        guess = yield from self._guess(lengths)
        length = yield from self._longest(lengths, guess)
        if not length:  # the first grapheme alone is too much
            inside = range(lengths[1] + 1)
            length = yield from self._longest(inside, self._index(inside, self._budget))
        if not length:
            raise too_small_for(self._slice(0, 1), self._counts[1], self._budget)
        return self._slice(0, length), self._counts[length]

    def _guess(self, lengths: Sequence[int]) -> Search[int]:
        """The index of the longest length that is likely to fit, from counting only the fringe."""
        estimate = self._index(lengths, self._budget)
        length, budget = lengths[estimate], self._budget
        anchor = max(lengths[self._index(lengths, budget - _NEARBY_TOKENS)], length - _ANCHOR_CHARS)
        nearby = range(
            max(self._index(lengths, budget - 1), bisect_left(lengths, length - _NEARBY_CHARS)),
            min(
                self._index(lengths, budget + _NEARBY_TOKENS) + 1,
                bisect_right(lengths, length + _NEARBY_CHARS),
            ),
        )
        fringes = [self._slice(anchor, lengths[index]) for index in nearby]
        self._counts[length], *fringe_counts = yield [self._slice(0, length), *fringes]
        room = budget - self._counts[length] + fringe_counts[nearby.index(estimate)]
        fitting = (index for index, n in zip(nearby, fringe_counts, strict=True) if n <= room)
        return max(fitting, default=estimate)

    def _longest(self, lengths: Sequence[int], guess: int) -> Search[int]:
        """A length that fits while the next does not: gallop from the guess, then bisect."""
        fits, fails = 0, len(lengths) - 1
        probes, step = [guess, guess + 1], 1
        while fails - fits > 1:
            probes = [index for index in probes if fits < index < fails] or [(fits + fails) // 2]
            if unknown := [lengths[i] for i in probes if lengths[i] not in self._counts]:
                counts = yield [self._slice(0, length) for length in unknown]
                self._counts.update(zip(unknown, counts, strict=True))
            fits = max([fits, *(i for i in probes if self._counts[lengths[i]] <= self._budget)])
            fails = min([fails, *(index for index in probes if index > fits)])
            step *= 2
            probes = [fits + step if fits >= guess else fails - step]
        return lengths[fits]

    def _index(self, lengths: Sequence[int], count: int) -> int:
        """The index of the longest length that holds `count` of the whole text's tokens."""
        tokens = self._tokens
        if self._from_end:
            length = len(tokens.text) - tokens.end_of(tokens.size - 1 - count)
        else:
            length = tokens.start_of(count)
        return bisect_right(lengths, length) - 1

    def _slice(self, near: int, far: int) -> str:
        text = self._tokens.text
        return text[len(text) - far : len(text) - near] if self._from_end else text[near:far]
