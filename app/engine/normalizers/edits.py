"""Edits to whole pieces: replacing matches, prepending and stripping."""

import sys
from functools import cache
from typing import NamedTuple

import numpy as np

from app.engine.batch import (
    INDEX_MASK,
    INSERTED,
    LEADING,
    SLACK,
    Batch,
    batch_of,
    piece_at,
    set_piece,
)
from app.engine.kernels.char_table import char_table, char_value
from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import differing_bytes
from app.engine.kernels.utf8 import read_char, read_char_before
from app.engine.patterns import Pattern, literal_pattern
from app.engine.patterns.segments import GAP, MATCH, Segments, cut_at
from app.engine.rewriting import insert, keep, origin_at, rewritten
from app.engine.unicode import CharSet

UNLIMITED = sys.maxsize

# Which pieces get a prefix. Each rule narrows the one before.
EVERY_PIECE, UNLESS_EMPTY, UNLESS_PRESENT, FIRST_UNLESS_PRESENT = range(4)


class Replace(NamedTuple):
    pattern: Pattern
    content: Bytes

    def __call__(self, batch: Batch) -> Batch:
        segments = self.pattern.find(batch)
        if not _has_match(segments, len(batch.pieces)):
            return batch
        return rewritten(_replace_matches, batch, segments, self.content)


def replace(pattern: Pattern, content: str) -> Replace:
    return Replace(pattern, batch_of([content]).text)


def replace_text(old: str, new: str) -> Replace:
    return replace(literal_pattern(old), new)


class Prepend(NamedTuple):
    prefix: Bytes
    rule: int

    def __call__(self, batch: Batch) -> Batch:
        return rewritten(_prepend, batch, self)


def prepend(prefix: str, rule: int) -> Prepend:
    """The rules that look for the prefix take a single character."""
    return Prepend(batch_of([prefix]).text, rule)


class Strip(NamedTuple):
    """Drops up to so many of a set's characters from each end of a piece."""

    members: Ints
    from_start: int
    from_end: int

    def __call__(self, batch: Batch) -> Batch:
        pieces = np.empty_like(batch.pieces)
        _strip(batch, pieces, self)
        return Batch(batch.text, pieces, batch.rows, batch.origins)


@cache
def membership(chars: CharSet) -> Ints:
    return char_table(chars.mask().astype(np.int32))


@kernel
def _has_match(segments: Segments, pieces: int) -> bool:
    for at in range(segments.firsts[pieces]):  # noqa: SIM110, since kernels have no generators
        if cut_at(segments.cuts, at)[1] & MATCH:
            return True
    return False


@kernel
def _replace_matches(source: Batch, target: Batch, segments: Segments, content: Bytes) -> int:
    out = 0
    for row in range(len(source.rows) - 1):
        for index in range(source.rows[row], source.rows[row + 1]):
            start, _, token = piece_at(source.pieces, index)
            first, at = out, start
            for cut in range(segments.firsts[index], segments.firsts[index + 1]):
                stop, kind = cut_at(segments.cuts, cut)
                if kind & GAP:
                    out = keep(source, at, stop, target, out)
                if kind & MATCH and stop > start:
                    out = insert(content, origin_at(source, stop - 1), target, out)
                elif kind & MATCH:
                    out = insert(content, _opening(source, row, index), target, out)
                at = stop
            set_piece(target.pieces, index, first, out, token)
    return out


@inline
def _opening(source: Batch, row: int, index: int) -> int:
    """The empty place where a stretch between added tokens began, whatever was deleted since."""
    if index == source.rows[row]:
        return LEADING | INSERTED
    _, token_end, _ = piece_at(source.pieces, index - 1)
    return (origin_at(source, token_end - 1) & INDEX_MASK) + 1 | INSERTED


@kernel
def _prepend(source: Batch, target: Batch, edit: Prepend) -> int:
    out = 0
    for row in range(len(source.rows) - 1):
        for index in range(source.rows[row], source.rows[row + 1]):
            start, end, token = piece_at(source.pieces, index)
            first = out
            origin = origin_at(source, start)
            leading = origin & LEADING != 0 if len(source.origins) else index == source.rows[row]
            if token < 0 and _takes_prefix(edit, source.text, start, end, leading):
                out = insert(edit.prefix, origin, target, out)
                if out == first:  # with no prefix, the reference takes the first character for one
                    following = read_char(source.text, start)[1]
                    letter = source.text[start : following + SLACK]
                    out = insert(letter, _opening(source, row, index), target, out)
                    start = following
            out = keep(source, start, end, target, out)
            set_piece(target.pieces, index, first, out, token)
    return out


@inline
def _takes_prefix(edit: Prepend, text: Bytes, start: int, end: int, leading: bool) -> bool:
    if edit.rule >= UNLESS_EMPTY and start == end:
        return False
    if edit.rule >= UNLESS_PRESENT:
        prefix_bits = (1 << len(edit.prefix) - SLACK) - 1
        if not differing_bytes(text, start, edit.prefix, 0) & prefix_bits:
            return False
    return leading or edit.rule < FIRST_UNLESS_PRESENT


@kernel
def _strip(source: Batch, pieces: IntRows, strip: Strip) -> None:
    for index in range(len(pieces)):
        start, end, token = piece_at(source.pieces, index)
        if token < 0:
            start = skip_forward(strip.members, source.text, start, end, strip.from_start)
            end = skip_backward(strip.members, source.text, start, end, strip.from_end)
        set_piece(pieces, index, start, end, token)


@inline
def skip_forward(members: Ints, text: Bytes, start: int, end: int, most: int) -> int:
    while start < end and most > 0:
        char, following = read_char(text, start)
        if not char_value(members, char):
            break
        start, most = following, most - 1
    return start


@inline
def skip_backward(members: Ints, text: Bytes, start: int, end: int, most: int) -> int:
    while start < end and most > 0:
        char, previous = read_char_before(text, end)
        if not char_value(members, char):
            break
        end, most = previous, most - 1
    return end
