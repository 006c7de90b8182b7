"""Finds a pattern's matches in a few passes over a tape that holds all of a batch's pieces.

    tape          | h i ␣ é é | o k      a separator before each piece
    symbols       the same, but a character beyond ASCII has its class at its last byte
    decisions  ←  the scout: which way the pattern goes after each character
    endings    →  the walker: the kind of cut there, if any

The two automata do not branch on the text, so neither short matches nor small pieces slow them.
Pieces must be valid UTF-8 and must not overlap, or the tape would outgrow the text.
"""

from typing import NamedTuple

import numpy as np

from app.engine.batch import Batch, piece_at
from app.engine.kernels.char_table import char_value
from app.engine.kernels.compiler import Bytes, IntRows, Ints, Shorts, UInts, inline, kernel
from app.engine.kernels.machine import MASK_BYTES, count_ones, trailing_zeros, unsigned
from app.engine.kernels.memory import reused
from app.engine.kernels.utf8 import UNUSED_LEAD, marked_above, read_char, wide_chars
from app.engine.patterns.segments import GAP, SPARE_CUTS, Segments, put_cut, segments_for
from app.engine.patterns.transducer import BACKWARD, FORWARD, transduce
from app.engine.rewriting import copy_bytes

SEPARATOR = UNUSED_LEAD
FIRST_CLASS = 0x100  # symbols below it are bytes


class Automaton(NamedTuple):
    classes: Ints  # each character's symbol, as a char_table
    scout: UInts
    walker: UInts

    def find(self, batch: Batch) -> Segments:
        size = len(batch.text) + len(batch.pieces)
        segments = segments_for(size)
        _scan(self, batch, *_tapes_for(size), segments)
        return segments


@reused
def _tapes_for(size: int) -> tuple[Bytes, Shorts]:
    return np.empty(size + MASK_BYTES, np.uint8), np.empty(size + MASK_BYTES, np.uint16)


@kernel
def _scan(
    automaton: Automaton, batch: Batch, tape: Bytes, symbols: Shorts, segments: Segments
) -> None:
    size = _lay_out(batch.text, batch.pieces, tape)
    _classify(automaton.classes, tape, size, symbols)
    # Each pass overwrites what the one before it has finished reading.
    decisions, endings = tape, symbols.view(np.uint8)
    transduce(automaton.scout, symbols, decisions, size, BACKWARD)
    transduce(automaton.walker, decisions, endings, size, FORWARD)
    _collect(endings, batch.pieces, segments.cuts, segments.firsts)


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
def _classify(classes: Ints, tape: Bytes, size: int, symbols: Shorts) -> None:
    for at in range(size):
        symbols[at] = tape[at]
    for at in range(0, size, MASK_BYTES):
        leads = wide_chars(tape, at, size)
        while leads:
            char, end = read_char(tape, at + trailing_zeros(leads))
            symbols[unsigned(end - 1)] = char_value(classes, char)
            leads &= leads - 1


@inline
def _collect(endings: Bytes, pieces: IntRows, cuts: Ints, firsts: Ints) -> None:
    at = count = firsts[0] = 0
    for index in range(len(pieces)):
        start, end, token = piece_at(pieces, index)
        if token < 0 and start < end:
            following = at + 1 + end - start
            count = _append_cuts(endings, at, following, start - at, cuts, count)
            at = following
        else:
            count = put_cut(cuts, count, end, GAP)
        firsts[unsigned(index + 1)] = count


@inline
def _append_cuts(endings: Bytes, start: int, end: int, shift: int, cuts: Ints, count: int) -> int:
    """`shift` leads from a place on the tape to the same place in the text."""
    while start < end:
        marked = marked_above(0, endings, start, end)
        total = count + count_ones(marked)
        while marked:
            # Writing too many is cheaper than guessing wrongly where the loop ends.
            for _ in range(SPARE_CUTS):
                at = start + trailing_zeros(marked)
                count = put_cut(cuts, count, at + shift, endings[unsigned(at)])
                marked &= marked - 1
        start, count = start + MASK_BYTES, total
    return count
