"""Keeping freed memory for the next request, but not a huge request's. Only glibc needs telling."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's names for its settings
_KEPT_BYTES = 32 << 20

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def retain() -> None:
    """A request's arrays would otherwise be mapped, faulted in and unmapped each time."""
    if _glibc:
        _glibc.mallopt(_MMAP_THRESHOLD, _KEPT_BYTES // 2)
        _glibc.mallopt(_TRIM_THRESHOLD, _KEPT_BYTES)


def release() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
