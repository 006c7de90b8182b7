"""Finds a pattern's matches in three passes over a tape that holds all of a batch's pieces.

    text         |  h  i  ␣  é  é  |  o  k      a separator before each piece
    classes     →   one per character, at its last byte
    decisions   ←   which way the pattern goes after that character
    cuts        →   whether a match or a gap ends there

No pass branches on the text, so any script costs the same, and so do many small pieces.
"""

from typing import NamedTuple

import numpy as np

from app.engine.batch import SLACK, Batch, piece_at
from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import BLOCK_BYTES, differing_bytes, trailing_zeros, unsigned
from app.engine.patterns.classifier import SEPARATOR
from app.engine.patterns.transducer import BACKWARD, FORWARD, transduce
from app.engine.rewriting import copy_bytes

# What the walker writes. With both, a gap ends and an empty match follows it.
MATCH_ENDS, GAP_ENDS = 1, 2

_NO_CUTS = np.zeros(BLOCK_BYTES, np.uint8)


class Segments(NamedTuple):
    """Piece i is tiled by cuts[firsts[i]:firsts[i + 1]], each of them `end << 1 | is a match`."""

    cuts: Ints
    firsts: Ints


class Automaton(NamedTuple):
    classifier: Ints
    scout: Ints
    walker: Ints

    def find(self, batch: Batch) -> Segments:
        text, pieces = batch.text, batch.pieces
        room = len(text) + len(pieces) + SLACK
        cuts, firsts = np.empty(2 * room, np.int32), np.empty(len(pieces) + 1, np.int32)
        _scan(*self, text, pieces, np.empty(2 * room, np.uint8), cuts, firsts)
        return Segments(cuts, firsts)


@kernel
def _scan(
    classifier: Ints,
    scout: Ints,
    walker: Ints,
    text: Bytes,
    pieces: IntRows,
    tapes: Bytes,
    cuts: Ints,
    firsts: Ints,
) -> None:
    front, back = tapes[: len(tapes) // 2], tapes[len(tapes) // 2 :]
    size = _lay_out(text, pieces, front)
    transduce(classifier, front, back, size, FORWARD)
    transduce(scout, back, front, size, BACKWARD)
    transduce(walker, front, back, size, FORWARD)
    _collect(back, pieces, cuts, firsts)


@inline
def _lay_out(text: Bytes, pieces: IntRows, tape: Bytes) -> int:
    size = 0
    for index in range(len(pieces)):
        start, end, token = piece_at(pieces, index)
        if token < 0 and start < end:
            tape[unsigned(size)] = SEPARATOR
            copy_bytes(tape, size + 1, text, start, end - start)
            size += 1 + end - start
    return size


@inline
def _collect(tape: Bytes, pieces: IntRows, cuts: Ints, firsts: Ints) -> None:
    at = count = firsts[0] = 0
    for index in range(len(pieces)):
        start, end, token = piece_at(pieces, index)
        if token < 0 and start < end:
            count = _read_cuts(tape, at, start, end, cuts, count)
            at += 1 + end - start
        else:
            cuts[unsigned(count)] = end << 1
            count += 1
        firsts[unsigned(index + 1)] = count


@inline
def _read_cuts(tape: Bytes, at: int, start: int, end: int, cuts: Ints, count: int) -> int:
    while start <= end:
        marked = differing_bytes(tape, at, _NO_CUTS, 0) & (2 << min(end - start, BLOCK_BYTES)) - 1
        while marked:
            offset = trailing_zeros(marked)
            ended = tape[unsigned(at + offset)]
            cuts[unsigned(count)] = start + offset << 1 | (ended == MATCH_ENDS)
            count += 1
            if ended == GAP_ENDS | MATCH_ENDS:
                cuts[unsigned(count)] = start + offset << 1 | 1
                count += 1
            marked &= marked - 1
        at, start = at + BLOCK_BYTES, start + BLOCK_BYTES
    return count
