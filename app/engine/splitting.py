"""Cutting pieces at a pattern's matches."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from app.engine.batch import Batch, piece_at, set_piece
from app.engine.kernels.compiler import IntRows, Ints, inline, kernel
from app.engine.kernels.machine import unsigned
from app.engine.patterns import Pattern, Segments

# Whether a piece ends between two segments, given which of them are delimiters.
_ENDS_BETWEEN: dict[str, Callable[[bool, bool], bool]] = {
    "Isolated": lambda _left, _right: True,
    "Removed": lambda _left, _right: True,
    "Contiguous": lambda left, right: left != right,
    "MergedWithPrevious": lambda left, right: left or not right,
    "MergedWithNext": lambda left, right: right or not left,
}


class _Rule(NamedTuple):
    endings: int  # bit (2 * left matched + right matched): a piece ends between them
    kept: int  # bit (matched): such a segment stays


class Split(NamedTuple):
    pattern: Pattern
    rule: _Rule

    def __call__(self, batch: Batch) -> Batch:
        segments = self.pattern.find(batch)
        pieces = np.empty((segments.firsts.item(-1) + 1, 3), np.int32)
        rows = batch.rows.copy()
        count = _split(batch, pieces, rows, segments, self.rule)
        return Batch(batch.text, pieces[:count], rows, batch.origins)


def split(pattern: Pattern, behavior: str, *, invert: bool = False) -> Split:
    endings = sum(
        _ENDS_BETWEEN[behavior](left != invert, right != invert) << 2 * left + right
        for left, right in product((False, True), repeat=2)
    )
    return Split(pattern, _Rule(endings, 1 << invert if behavior == "Removed" else 0b11))


@kernel
def _split(source: Batch, pieces: IntRows, rows: Ints, segments: Segments, rule: _Rule) -> int:
    cuts, firsts = segments
    count = 0
    for row in range(1, len(rows)):
        for index in range(source.rows[row - 1], source.rows[row]):
            start, end, token = piece_at(source.pieces, index)
            last = firsts[unsigned(index + 1)] - 1
            for segment in range(firsts[unsigned(index)], last):
                cut, following = cuts[unsigned(segment)], cuts[unsigned(segment + 1)]
                ends = rule.endings >> (2 * (cut & 1) + (following & 1)) & 1
                set_piece(pieces, count, start, cut >> 1, token)
                count += ends & _is_kept(cut, start, rule.kept)
                start = cut >> 1 if ends else start
            set_piece(pieces, count, start, end, token)
            count += 1 if token >= 0 else _is_kept(cuts[unsigned(last)], start, rule.kept)
        rows[row] = count
    return count


@inline
def _is_kept(cut: int, start: int, kept: int) -> int:
    return kept >> (cut & 1) & (cut >> 1 > start)
