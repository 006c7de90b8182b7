"""Finding added tokens in text: leftmost, then longest, then subject to their flags."""

from collections.abc import Mapping
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from app.engine.batch import PLAIN, SLACK, Batch, piece_at, set_piece
from app.engine.kernels.char_table import char_value
from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import MASK_BYTES, bytes_above, trailing_zeros
from app.engine.kernels.trie import NO_VALUE, ROOT, Trie, longest_prefix, trie_of
from app.engine.kernels.utf8 import read_char, read_char_before
from app.engine.normalizers.edits import UNLIMITED, membership, skip_backward, skip_forward
from app.engine.unicode import chars
from app.spec.added_tokens import AddedToken

# A token in the trie is [ id | flags ].
_SINGLE_WORD, _LSTRIP, _RSTRIP, _SPECIAL = (1 << bit for bit in range(4))
_FLAG_BITS = 4

_BYTES_PER_EXPECTED_PIECE = 16

_Block = tuple[int, int]  # where it starts, and a bit for each byte that can start a token
_NO_BLOCK = (-MASK_BYTES, 0)


class Matching(IntEnum):
    """Which added tokens are looked for. The others are plain text."""

    ALL = auto()
    ORDINARY = auto()  # not the special ones
    NONE = auto()


class AddedTokens(NamedTuple):
    tokens: Trie
    first_bytes: Ints  # of the tokens, as runs: the byte before each run, then its last
    word_chars: Ints
    spaces: Ints

    def extract(self, batch: Batch, split_special: bool) -> Batch:
        """Give each token found a piece of its own."""
        if not _has_candidate(self.first_bytes, batch.text):
            return batch
        rows = np.empty_like(batch.rows)
        room = len(batch.pieces) + len(batch.text) // _BYTES_PER_EXPECTED_PIECE
        while True:
            pieces = np.empty((room, 3), np.int32)
            count = _extract(batch, pieces, rows, self, _SPECIAL * split_special)
            if count <= room:
                return Batch(batch.text, pieces[:count], rows, batch.origins)
            room = count


def added_tokens(by_spelling: Mapping[str, AddedToken]) -> AddedTokens:
    entries = {
        spelling: token.id << _FLAG_BITS
        | _SINGLE_WORD * token.single_word
        | _LSTRIP * token.lstrip
        | _RSTRIP * token.rstrip
        | _SPECIAL * token.special
        for spelling, token in by_spelling.items()
    }
    # As in the reference, a token that is normalized to nothing matches wherever no other does.
    starts = np.full(256, "" in entries)
    starts[[spelling.encode()[0] for spelling in entries if spelling]] = True
    first_bytes = np.flatnonzero(np.diff(starts, prepend=False)).astype(np.int32) - 1
    word_chars, spaces = membership(chars("word")), membership(chars("white_space"))
    return AddedTokens(trie_of(entries), first_bytes, word_chars, spaces)


@kernel
def _has_candidate(first_bytes: Ints, text: Bytes) -> bool:
    end = len(text) - SLACK
    return _next_candidate(first_bytes, text, (0, end), _NO_BLOCK)[0] < end


@kernel
def _extract(source: Batch, pieces: IntRows, rows: Ints, added: AddedTokens, ignored: int) -> int:
    count = rows[0] = 0
    for row in range(1, len(rows)):
        for index in range(source.rows[row - 1], source.rows[row]):
            start, end, token = piece_at(source.pieces, index)
            if token >= 0:
                count = _append(pieces, count, start, end, token)
            else:
                count = _extract_from(added, source.text, (start, end), ignored, pieces, count)
        rows[row] = count
    return count


@inline
def _extract_from(
    added: AddedTokens,
    text: Bytes,
    span: tuple[int, int],
    ignored: int,
    pieces: IntRows,
    count: int,
) -> int:
    at, end = span
    taken = spaces_end = at
    match_end, block = -1, _NO_BLOCK
    while at <= end:
        start, block = _next_candidate(added.first_bytes, text, (at, end), block)
        entry, stop = longest_prefix(added.tokens, ROOT, text, start, end)
        if stop > start:
            match_end = stop
        elif start != match_end:
            entry = added.tokens.values[ROOT]
        at = max(stop, read_char(text, start)[1])
        if entry == NO_VALUE or entry & ignored:
            continue
        if entry & _SINGLE_WORD and _touches_word(added, text, span, start, stop):
            continue
        if entry & _LSTRIP:
            start = max(taken, skip_backward(added.spaces, text, taken, start, UNLIMITED))
        if entry & _RSTRIP:
            # The search resumes inside these spaces, so remember where they end.
            spaces_end = skip_forward(added.spaces, text, max(stop, spaces_end), end, UNLIMITED)
            stop = spaces_end
        count = _append(pieces, count, taken, start, PLAIN)
        count = _append(pieces, count, start, stop, entry >> _FLAG_BITS)
        taken = stop
    return _append(pieces, count, taken, end, PLAIN)


@inline
def _next_candidate(
    first_bytes: Ints, text: Bytes, span: tuple[int, int], last: _Block
) -> tuple[int, _Block]:
    """Also return its block, which often holds the one after it."""
    (at, end), (start, marks) = span, last
    while at < end:
        if at >= start + MASK_BYTES:
            start, marks = at, 0
            for edge in first_bytes:
                marks ^= bytes_above(text, at, edge) if edge >= 0 else -1
        if marks >> at - start:
            return min(at + int(trailing_zeros(marks >> at - start)), end), (start, marks)
        at = start + MASK_BYTES
    return end, (start, marks)


@inline
def _touches_word(
    added: AddedTokens, text: Bytes, span: tuple[int, int], start: int, stop: int
) -> bool:
    if start > span[0] and char_value(added.word_chars, read_char_before(text, start)[0]):
        return True
    return stop < span[1] and char_value(added.word_chars, read_char(text, stop)[0]) != 0


@inline
def _append(pieces: IntRows, count: int, start: int, end: int, token: int) -> int:
    """Add a piece unless it is empty. Past the end of `pieces`, only count it."""
    if count < len(pieces):
        set_piece(pieces, count, start, end, token)
    return count + (start < end)
