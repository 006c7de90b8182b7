"""A finite automaton that writes one byte for each symbol that it reads.

    table[row + symbol] = next row << 8 | byte written        it starts in row 0

Each lookup must wait for the one before, so a single pass leaves the processor mostly idle.
Several stretches of the tape are therefore read in lockstep, each as if it were the first. The
seams are mended afterwards, usually in a few symbols: automata soon forget how they started.
"""

import numpy as np

from app.engine.kernels.compiler import Bytes, Ints, Shorts, inline
from app.engine.kernels.machine import registers, unsigned

FORWARD, BACKWARD = 1, -1

_BYTE_BITS = 8
_LANES = 8


def transducer(next_states: Ints, written: Ints) -> Ints:
    """Pack two tables, each with a row per state and a column per symbol."""
    rows = next_states * next_states.shape[1]
    return np.ravel(rows << _BYTE_BITS | written).astype(np.int32)


@inline
def transduce(
    table: Ints, source: Bytes | Shorts, target: Bytes, size: int, direction: int
) -> None:
    first = 0 if direction == FORWARD else size - 1
    stride = size // _LANES * direction
    rows = registers()
    for lane in range(_LANES):
        rows[lane] = 0
    for at in range(first, first + stride, direction):
        for lane in range(_LANES):
            rows[lane] = _step(table, rows[lane], source, target, at + lane * stride)

    # Redo each lane from where the one before it really ended, until both readings agree.
    row = 0
    for lane in range(_LANES):
        at, guess = first + lane * stride, 0
        end = at + stride
        while at != end and row != guess:
            guess = _step(table, guess, source, target, at)
            row = _step(table, row, source, target, at)
            at += direction
        if row == guess:
            row = rows[lane]
    for at in range(first + _LANES * stride, first + size * direction, direction):
        row = _step(table, row, source, target, at)


@inline
def _step(table: Ints, row: int, source: Bytes | Shorts, target: Bytes, at: int) -> int:
    entry: int = table[unsigned(row + source[unsigned(at)])]
    target[unsigned(at)] = entry
    return entry >> _BYTE_BITS
