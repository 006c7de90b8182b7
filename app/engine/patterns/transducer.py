"""A finite automaton that writes one byte for each symbol that it reads.

    table[row + symbol] = next row << 8 | byte written        it starts in row 0

Each lookup must wait for the one before, so a single pass leaves the processor mostly idle.
Several stretches of the tape are therefore read in lockstep, each as if it were the first. The
seams are mended afterwards, usually in a few symbols: automata soon forget how they started.
"""

import numpy as np

from app.engine.kernels.compiler import Bytes, Ints, Shorts, UInts, inline
from app.engine.kernels.machine import registers, unsigned

FORWARD, BACKWARD = 1, -1

_BYTE_BITS = 8
_LANES = 8
_STRIDE = 1000  # as a constant it is part of each address, and leaves the registers to the states

_Tapes = tuple[UInts, Bytes | Shorts, Bytes]  # the table, what is read and what is written


def transducer(next_states: Ints, written: Ints) -> UInts:
    """Pack two tables, each with a row per state and a column per symbol."""
    rows = next_states * next_states.shape[1]
    return np.ravel(rows << _BYTE_BITS | written).astype(np.uint32)


@inline
def transduce(
    table: UInts, source: Bytes | Shorts, target: Bytes, size: int, direction: int
) -> None:
    tapes = table, source, target
    at, row = 0 if direction == FORWARD else size - 1, 0
    for _ in range(size // (_LANES * _STRIDE)):
        at, row = _read_lanes(tapes, at, _STRIDE * direction, direction, row)
    at, row = _read_lanes(tapes, at, size // _LANES % _STRIDE * direction, direction, row)
    for _ in range(size % _LANES):
        at, row = at + direction, _step(tapes, row, at)


@inline
def _read_lanes(
    tapes: _Tapes, first: int, stride: int, direction: int, row: int
) -> tuple[int, int]:
    """From `first` in state `row`. Return the position and the state after the last lane."""
    rows = registers()
    for lane in range(_LANES):
        rows[lane] = 0
    for at in range(first, first + stride, direction):
        for lane in range(_LANES):
            rows[lane] = _step(tapes, rows[lane], at + lane * stride)

    # Redo each lane from where the one before it really ended, until both readings agree.
    for lane in range(_LANES):
        at, guess = first + lane * stride, 0
        end = at + stride
        while at != end and row != guess:
            guess, row = _step(tapes, guess, at), _step(tapes, row, at)
            at += direction
        if row == guess:
            row = rows[lane]
    return first + _LANES * stride, row


@inline
def _step(tapes: _Tapes, row: int, at: int) -> int:
    table, source, target = tapes
    entry: int = table[unsigned(row + source[unsigned(at)])] + 0
    target[unsigned(at)] = entry
    return entry >> _BYTE_BITS
