"""Splitting texts into chunks of a number of tokens, at their most natural boundaries."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from typing_extensions import TypedDict

from app.engine.boundaries import CHARACTER, GRAPHEME, WORD
from app.engine.offsets import OffsetUnit, convert_spans
from app.engine.tokenizer import Tokenizer
from app.errors import AnswerTooLargeError, RequestError
from app.tasks.cutting import Search, TokenMap, budget_of, run_searches, too_small_for

_CHUNK_OVERHEAD = 48  # about how many characters a chunk takes in a response, besides its text
_FIRST_PLANNED, _MOST_PLANNED = 8, 256  # windows that are counted in one call


class Chunk(TypedDict):
    text: str
    start: int
    end: int
    count: int


class _Window(NamedTuple):
    start: int
    fresh: int  # where the chunk before it ended
    end: int


def chunk(
    tokenizer: Tokenizer,
    texts: Sequence[str],
    *,
    max_tokens: int,
    overlap: int = 0,
    add_special_tokens: bool = True,
    offset_unit: OffsetUnit = "char",
    max_output: int = sys.maxsize,
) -> list[list[Chunk]]:
    """Chunks that cover each text. Encoded on its own, each has exactly its count.

    `max_output` bounds the size of the response, in characters.
    """
    budget = budget_of(tokenizer, max_tokens, add_special_tokens)
    if overlap >= budget:
        raise RequestError(
            f"The overlap must be less than the {budget} tokens that max_tokens leaves for text. "
            "Lower it, or raise max_tokens.",
            param="overlap",
        )
    tokens = tokenizer.tokenize(texts, spans=True)
    counts = tokens.counts().tolist()
    rules = _Rules(budget, overlap, max_tokens - budget, max_output)
    rules.refuse_if_hopeless(texts, counts)
    searches = (
        (row, _Chunking(TokenMap(texts[row], tokens, row), rules).search())
        for row, count in enumerate(counts)
        if count > budget
    )
    split = run_searches(tokenizer, searches)
    chunks = [
        split.get(row) or ([rules.chunk_of(text, 0, counts[row])] if text else [])
        for row, text in enumerate(texts)
    ]
    if offset_unit != "char":
        _convert_offsets(chunks, texts, offset_unit)
    return chunks


class _Rules:
    """One request's limits, and how much output it has left."""

    def __init__(self, budget: int, overlap: int, specials: int, max_output: int) -> None:
        self.budget, self.overlap, self._specials = budget, overlap, specials
        self._max_output = self._output_left = max_output

    def chunk_of(self, text: str, start: int, count: int) -> Chunk:
        self._output_left -= len(text) + _CHUNK_OVERHEAD
        if self._output_left < 0:
            raise self._too_large()
        end = start + len(text)
        return {"text": text, "start": start, "end": end, "count": count + self._specials}

    def refuse_if_hopeless(self, texts: Sequence[str], counts: Sequence[int]) -> None:
        """Spare the work when even a rough estimate is far over the limit."""
        estimate = sum(
            (count - self.budget)
            / (self.budget - self.overlap)
            * (self.budget * len(text) / count + _CHUNK_OVERHEAD)
            for text, count in zip(texts, counts, strict=True)
            if count > self.budget
        )
        if estimate > 2 * self._max_output:
            raise self._too_large()

    def _too_large(self) -> AnswerTooLargeError:
        return AnswerTooLargeError(
            f"The chunks would take more than {self._max_output:,} characters. "
            "Lower overlap, raise max_tokens or send less text."
        )


class _Chunking:
    """Plans a run of windows from the map, and keeps them up to the first that does not fit.

    Runs double while they hold and start again from one when they fail, so the counting that is
    wasted stays in proportion to the text.
    """

    def __init__(self, tokens: TokenMap, rules: _Rules) -> None:
        self._tokens, self._rules, self._text = tokens, rules, tokens.text

    def search(self) -> Search[list[Chunk]]:
        chunks: list[Chunk] = []
        last, ahead = _Window(0, 0, 0), _FIRST_PLANNED
        while last.end < len(self._text):
            plan = self._plan(last, ahead)
            sizes = yield from self._measure(plan)
            ahead = min(2 * ahead, _MOST_PLANNED)
            for planned, (count, shared) in zip(plan, sizes, strict=True):
                last, count = yield from self._settle(planned, count, shared)
                chunks.append(self._rules.chunk_of(self._slice(last), last.start, count))
                if last != planned:
                    ahead = 1
                    break
        return chunks

    def _plan(self, last: _Window, size: int) -> list[_Window]:
        plan: list[_Window] = []
        while len(plan) < size and last.end < len(self._text):
            start = self._start(last.start, last.end, self._rules.overlap)
            last = self._window(start, last.end)
            plan.append(last)
        return plan

    def _measure(self, windows: list[_Window]) -> Search[list[tuple[int, int]]]:
        """The tokens in each window, and in what it shares with the chunk before it."""
        shared = [self._text[window.start : window.fresh] for window in windows]
        counts = yield [*map(self._slice, windows), *shared]
        return list(zip(counts, counts[len(windows) :], strict=False))

    def _settle(self, window: _Window, count: int, shared: int) -> Search[tuple[_Window, int]]:
        """Shrink the overlap and then the window, faster with each try, until both fit."""
        tokens, rules, haste = self._tokens, self._rules, 1
        while shared > rules.overlap:
            start, fresh, _ = window
            room = tokens.count_in(start, fresh) - haste * (shared - rules.overlap)
            window = self._window(self._start(start, fresh, room), fresh)
            [(count, shared)] = yield from self._measure([window])
            haste *= 2
        haste = 1
        while count > rules.budget:
            if window.end == window.start + 1:
                raise too_small_for(self._slice(window), count, rules.budget)
            window = self._shorter(window, haste * (count - rules.budget))
            [count] = yield [self._slice(window)]
            haste *= 2
        return window, count

    def _start(self, after: int, fresh: int, room: int) -> int:
        """The earliest word, or else the best boundary, within `room` tokens before `fresh`."""
        if room > 0:
            tokens = self._tokens
            earliest = max(after + 1, tokens.end_of(tokens.count_before(fresh) - room - 1))
            for rank in range(WORD, CHARACTER, -1):
                if start := tokens.first_boundary(rank, earliest, fresh - 1):
                    return start
        return fresh

    def _window(self, start: int, fresh: int) -> _Window:
        limit = self._tokens.start_of(self._tokens.first_after(start) + self._rules.budget)
        return self._cut(start, fresh, limit, len(self._text))

    def _shorter(self, window: _Window, by: int) -> _Window:
        start, fresh, end = window
        limit = max(self._tokens.start_of(self._tokens.count_before(end) - by), (fresh + end) // 2)
        return self._cut(start, fresh, min(limit, end - 1), end - 1)

    def _cut(self, start: int, fresh: int, limit: int, ceiling: int) -> _Window:
        """The map says that text fits up to `limit`, and past `ceiling` it is known not to."""
        tokens = self._tokens
        middle = tokens.end_of(tokens.first_after(start) + (self._rules.budget - 1) // 2)
        for lowest in (min(middle, limit), fresh):
            if end := tokens.best_boundary(max(lowest, fresh + 1), limit):
                return _Window(start, fresh, end)
        if start < fresh:
            return self._window(fresh, fresh)  # the overlap leaves no room for anything new
        # Only a count can show that a grapheme has to be split.
        starts_grapheme = tokens.ranks[start] != CHARACTER
        end = tokens.first_boundary(GRAPHEME, start + 1, ceiling) if starts_grapheme else None
        return _Window(start, fresh, end or max(limit, start + 1))

    def _slice(self, window: _Window) -> str:
        return self._text[window.start : window.end]


def _convert_offsets(chunks: list[list[Chunk]], texts: Sequence[str], unit: OffsetUnit) -> None:
    flat = [each for row in chunks for each in row]
    spans = np.array([(each["start"], each["end"]) for each in flat], np.int32).reshape(-1, 2)
    rows = np.cumsum([0, *map(len, chunks)], dtype=np.int32)
    for each, span in zip(flat, convert_spans(spans, rows, texts, unit).tolist(), strict=True):
        each["start"], each["end"] = span
