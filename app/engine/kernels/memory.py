"""Memory for tables that are read at random."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20
_WORTH_A_HUGE_PAGE = _HUGE_PAGE // 4


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """On huge pages if it is large: NumPy asks for them from two pages up, but aligns nothing."""
    size = count * np.dtype(dtype).itemsize
    alignment = _HUGE_PAGE if size >= _WORTH_A_HUGE_PAGE else _CACHE_LINE
    memory = np.empty(size + 2 * alignment, np.uint8)
    table = memory[-memory.ctypes.data % alignment :][:size].view(dtype)
    table.fill(0)
    return table
