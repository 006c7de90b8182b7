"""A batch's tokens, gathered from the entries of its pieces."""

from typing import NamedTuple

import numpy as np

from app.engine.batch import (
    CONTINUED,
    PLAIN,
    UNTRACKED,
    Batch,
    piece_at,
    set_piece,
    source_span,
)
from app.engine.kernels.compiler import Bools, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import (
    BLOCK_INTS,
    LANES,
    copy_block,
    copy_lanes,
    lanes_below,
    trailing_zeros,
    unsigned,
)
from app.engine.models.base import Output
from app.engine.rewriting import limit_overlap


class Literals(NamedTuple):
    """The tokens that are spelt as they stood in the text, not as in the vocabulary."""

    positions: Ints
    texts: Batch


class Tokens(NamedTuple):
    """Text i owns ids[rows[i]:rows[i + 1]]. The other fields are empty unless asked for."""

    ids: Ints
    rows: Ints
    spans: IntRows = np.empty((0, 2), np.int32)  # in code points, untrimmed
    words: Ints = UNTRACKED
    added: Bools = np.empty(0, np.bool_)
    literals: Literals | None = None

    def counts(self) -> Ints:
        return self.rows[1:] - self.rows[:-1]

    def grouped(self, sizes: list[int]) -> "Tokens":
        """Take the texts for words, and join so many of them into each row."""
        firsts = np.cumsum([0, *sizes])
        numbers = np.arange(firsts[-1]) - np.repeat(firsts[:-1], sizes)
        words = np.repeat(numbers.astype(np.int32), self.counts())
        return self._replace(rows=self.rows[firsts], words=words)


def gather(batch: Batch, entries: Ints, known: Output, tokens_per_byte: int) -> Tokens:
    text, pieces, piece_rows, _ = batch
    # Added tokens can overlap, so they are counted apart from the text.
    ids, rows = np.empty(len(text) * tokens_per_byte + len(pieces), np.int32), piece_rows.copy()
    count = _gather(piece_rows, entries, known, ids, rows)
    return Tokens(ids[:count], rows)


@kernel
def _gather(piece_rows: Ints, entries: Ints, known: Output, ids: Ints, rows: Ints) -> int:
    count = 0
    for row in range(1, len(rows)):
        end = piece_rows[row]
        for first in range(piece_rows[row - 1], end, LANES):
            count = _append_entries(entries, (first, min(first + LANES, end)), known, ids, count)
        rows[row] = count
    return count


@inline
def _append_entries(
    entries: Ints, span: tuple[int, int], known: Output, ids: Ints, count: int
) -> int:
    """Most entries are ids already, and are copied in runs. There are at most LANES."""
    first, end = span
    at, words = first, lanes_below(entries, first, 0) & (1 << end - first) - 1
    while words:
        word = first + trailing_zeros(words)
        copy_lanes(ids, count, entries, at)
        count = _append_word(known, ~entries[unsigned(word)], ids, count + word - at)
        at, words = word + 1, words & words - 1
    copy_lanes(ids, count, entries, at)
    return count + end - at


@inline
def _append_word(known: Output, word: int, ids: Ints, count: int) -> int:
    first, end = known.bounds[unsigned(word)] + 0, known.bounds[unsigned(word + 1)] + 0
    copy_block(ids, count, known.ids, first)
    done = BLOCK_INTS
    while first + done < end:
        copy_block(ids, count + done, known.ids, first + done)
        done += BLOCK_INTS
    return int(count + end - first)


class _Places(NamedTuple):
    spans: IntRows
    words: Ints
    added: Bools
    literal_positions: Ints
    literal_pieces: IntRows


def locate(tokens: Tokens, batch: Batch, entries: Ints, known: Output, literal_id: int) -> Tokens:
    """Add where each token came from. Added tokens are literal, and so is `literal_id`."""
    size = len(tokens.ids)
    spans, words, added, positions, pieces = places = _Places(
        np.empty((size, 2), np.int32),
        np.empty(size, np.int32),
        np.zeros(size, np.bool_),
        np.empty(size, np.int32),
        np.empty((size, 3), np.int32),
    )
    count = _locate(batch, entries, known, literal_id, places)
    limit_overlap(pieces[:count])
    literals = Literals(positions[:count], Batch(batch.text, pieces[:count], UNTRACKED, UNTRACKED))
    return Tokens(tokens.ids, tokens.rows, spans, words, added, literals if count else None)


@kernel
def _locate(batch: Batch, entries: Ints, known: Output, literal_id: int, out: _Places) -> int:
    count = literals = 0
    for row in range(len(batch.rows) - 1):
        word = -1
        for index in range(batch.rows[row], batch.rows[row + 1]):
            start, end, token = piece_at(batch.pieces, index)
            word += (token != CONTINUED) & (start < end)
            entry = entries[unsigned(index)]
            if entry >= 0:
                if token >= 0 or entry == literal_id:
                    out.added[count] = token >= 0
                    literals = _note_literal(out, literals, count, start, end)
                count = _place(out, count, source_span(batch.origins, start, end), word)
                continue
            for at in range(known.bounds[unsigned(~entry)], known.bounds[unsigned(~entry + 1)]):
                # The bytes of an affix reach past the word.
                first = min(start + known.spans[unsigned(at), 0], end - 1)
                last = min(start + known.spans[unsigned(at), 1], end)
                if known.ids[unsigned(at)] == literal_id:
                    literals = _note_literal(out, literals, count, first, last)
                count = _place(out, count, source_span(batch.origins, first, last), word)
    return literals


@inline
def _place(out: _Places, at: int, span: tuple[int, int], word: int) -> int:
    row = unsigned(at)
    out.spans[row, 0], out.spans[row, 1] = span
    out.words[row] = word
    return at + 1


@inline
def _note_literal(out: _Places, count: int, position: int, start: int, end: int) -> int:
    out.literal_positions[count] = position
    set_piece(out.literal_pieces, count, start, end, PLAIN)
    return count + 1
