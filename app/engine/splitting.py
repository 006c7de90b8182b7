"""Cutting pieces at a pattern's matches."""

from collections.abc import Callable
from itertools import pairwise, product, starmap
from typing import NamedTuple

import numpy as np

from app.engine.batch import Batch, piece_at, set_piece
from app.engine.kernels.compiler import IntRows, Ints, inline, kernel
from app.engine.patterns import Pattern
from app.engine.patterns.segments import GAP, KIND_BITS, MATCH, Segments, cut_at

# Whether a piece ends between two segments, given which of them are delimiters.
_ENDS_BETWEEN: dict[str, Callable[[bool, bool], bool]] = {
    "Isolated": lambda _left, _right: True,
    "Removed": lambda _left, _right: True,
    "Contiguous": lambda left, right: left != right,
    "MergedWithPrevious": lambda left, right: left or not right,
    "MergedWithNext": lambda left, right: right or not left,
}

# For each kind of cut, whether its segments are matches.
_SEGMENTS = {GAP: [False], MATCH: [True], GAP | MATCH: [False, True]}


class _Rule(NamedTuple):
    endings: int  # bit (kind << KIND_BITS | the next cut's): a piece ends at such a cut
    kept: int  # bit (kind): a piece that ends at such a cut stays


class Split(NamedTuple):
    pattern: Pattern
    rule: _Rule

    def __call__(self, batch: Batch) -> Batch:
        text, pieces, rows, origins = batch
        segments = self.pattern.find(batch)
        pieces, rows = np.empty((segments.firsts.item(len(pieces)), 3), np.int32), rows.copy()
        count = _split(batch, pieces, rows, segments, self.rule)
        return Batch(text, pieces[:count], rows, origins)


def split(pattern: Pattern, behavior: str, *, invert: bool = False) -> Split:
    endings = kept = 0
    for (kind, own), (next_kind, following) in product(_SEGMENTS.items(), repeat=2):
        delimiters = [is_match != invert for is_match in (*own, following[0])]
        ends = any(starmap(_ENDS_BETWEEN[behavior], pairwise(delimiters)))
        endings |= ends << (kind << KIND_BITS | next_kind)
        kept |= (behavior != "Removed" or not delimiters[0]) << kind
    return Split(pattern, _Rule(endings, kept))


@kernel
def _split(source: Batch, pieces: IntRows, rows: Ints, segments: Segments, rule: _Rule) -> int:
    count = 0
    for row in range(1, len(rows)):
        for index in range(source.rows[row - 1], source.rows[row]):
            piece = piece_at(source.pieces, index)
            cuts = segments.cuts[segments.firsts[index] : segments.firsts[index + 1]]
            count = _split_piece(piece, cuts, rule, pieces, count)
        rows[row] = count
    return count


@inline
def _split_piece(
    piece: tuple[int, int, int], cuts: Ints, rule: _Rule, pieces: IntRows, count: int
) -> int:
    start, _, token = piece
    end, kind = cut_at(cuts, 0)
    for following in range(1, len(cuts)):
        next_end, next_kind = cut_at(cuts, following)
        ends = rule.endings >> (kind << KIND_BITS | next_kind) & 1
        set_piece(pieces, count, start, end, token)
        count += ends & rule.kept >> kind & (start < end)
        start, end, kind = end if ends else start, next_end, next_kind
    set_piece(pieces, count, start, end, token)
    return count + (1 if token >= 0 else rule.kept >> kind & (start < end))
