"""Memory for tables that are read at random, and for a kernel's working arrays."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

Scratch = TypeVar("Scratch")

_REUSED_SIZE = 4096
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


def reused(allocate: Callable[[int], Scratch]) -> Callable[[int], Scratch]:
    """On a paragraph, making working arrays costs more than the work, so a thread keeps one set.

    They may be larger than was asked for, and are good until the thread asks again.
    """
    kept = threading.local()

    def scratch(size: int) -> Scratch:
        if size > _REUSED_SIZE:
            return allocate(size)
        try:
            arrays: Scratch = kept.arrays
        except AttributeError:
            arrays = kept.arrays = allocate(_REUSED_SIZE)
        return arrays

    return allocate if numba.config.BOUNDSCHECK else scratch  # spare room would hide an overrun
