"""A value for every code point, in one small array.

    [ where each block starts | block | block | ... ]

Equal blocks are stored once, so a table is a few dozen kilobytes rather than four megabytes.
"""

from collections.abc import Mapping

import numpy as np

from app.engine.kernels.compiler import Ints, inline
from app.engine.kernels.machine import unsigned
from app.engine.unicode.charset import CODE_POINTS

_BLOCK_BITS = 8
_BLOCK_SIZE = 1 << _BLOCK_BITS
_BLOCK_COUNT = CODE_POINTS >> _BLOCK_BITS


def char_table(values: Ints) -> Ints:
    """Pack an array that has one value per code point."""
    blocks = values.astype(np.int32, copy=False).reshape(_BLOCK_COUNT, _BLOCK_SIZE)
    differs = np.append(True, (blocks[1:] != blocks[:-1]).any(axis=1))
    numbers: dict[bytes, int] = {}
    distinct = [numbers.setdefault(block.tobytes(), len(numbers)) for block in blocks[differs]]
    starts = _BLOCK_COUNT + _BLOCK_SIZE * np.array(distinct, np.int32)[differs.cumsum() - 1]
    return np.concatenate([starts, np.frombuffer(b"".join(numbers), np.int32)])


def sparse_char_table(values: Mapping[int, int], default: int = 0) -> Ints:
    dense = np.full(CODE_POINTS, default, np.int32)
    dense[list(values)] = list(values.values())
    return char_table(dense)


@inline
def char_value(table: Ints, char: int) -> int:
    block = table[unsigned(char >> _BLOCK_BITS)]
    value: int = table[unsigned(block + (char & _BLOCK_SIZE - 1))] + 0
    return value
