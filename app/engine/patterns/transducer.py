"""A finite automaton that writes one symbol for each symbol that it reads.

    table[row + symbol read] = next row << 8 | symbol written        it starts in row 0

Each lookup must wait for the one before, so a single pass leaves the processor mostly idle.
Several stretches of the tape are therefore read in lockstep, each as if it were the first. The
seams are mended afterwards, which takes a few symbols: automata soon forget how they started.
"""

import numpy as np
from numpy.typing import ArrayLike

from app.engine.kernels.compiler import Bytes, Ints, inline
from app.engine.kernels.machine import registers, unsigned

SYMBOL_BITS = 8
SYMBOLS = 1 << SYMBOL_BITS
FORWARD, BACKWARD = 1, -1

_LANES = 8


def transducer(states: ArrayLike, written: ArrayLike) -> Ints:
    """Pack two tables, each with a row per state and a column per symbol read."""
    states = np.asarray(states, np.int32)
    return (states * states.shape[1] << SYMBOL_BITS | np.asarray(written, np.int32)).reshape(-1)


@inline
def transduce(table: Ints, source: Bytes, target: Bytes, size: int, direction: int) -> None:
    first = 0 if direction == FORWARD else size - 1
    stride = size // _LANES * direction
    rows = registers()
    for lane in range(_LANES):
        rows[lane] = 0
    for at in range(first, first + stride, direction):
        for lane in range(_LANES):
            rows[lane] = _step(table, rows[lane], source, target, at + lane * stride)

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
def _step(table: Ints, row: int, source: Bytes, target: Bytes, at: int) -> int:
    entry: int = table[unsigned(row + source[unsigned(at)])]
    target[unsigned(at)] = entry
    return entry >> SYMBOL_BITS
