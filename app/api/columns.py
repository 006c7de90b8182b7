"""An encoding's columns as JSON.

orjson holds the GIL, so a large column goes to it a slab at a time, and other requests are
served in between.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import orjson
from numpy.typing import NDArray

from app.api.operations import Printed
from app.engine.encoding import NULLABLE, Encoding
from app.engine.post_processors import NONE

_SLAB_VALUES = 1 << 18
_SLAB_ROWS = 1 << 14
_NONE = b"%d" % NONE


def dumps(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def print_encoding(tokenizer: str, encoding: Encoding) -> Printed:
    parts = Printed((b'{"tokenizer":', orjson.dumps(tokenizer)))
    bounds = encoding.rows.tolist()
    is_small = bounds[-1] <= _SLAB_VALUES and len(bounds) <= _SLAB_ROWS
    for name, values in encoding.columns.items():
        slabs = [_print_slab(values, bounds)] if is_small else list(_print_rows(values, bounds))
        if name in NULLABLE:
            slabs = [slab.replace(_NONE, b"null") for slab in slabs]
        parts += (b',"%s":' % name.encode(), *slabs)
    if encoding.truncated is not None:
        parts += (b',"truncated":', dumps(encoding.truncated))
    if encoding.source is not None:
        parts += (b',"source":', dumps(encoding.source))
    parts.append(b"}")
    return parts


def _print_rows(values: NDArray[Any], bounds: list[int]) -> Iterator[bytes]:
    row = 0
    while row < len(bounds) - 1:
        yield b"," if row else b"["
        end = min(bisect_right(bounds, bounds[row] + _SLAB_VALUES) - 1, row + _SLAB_ROWS)
        if end > row:
            yield _print_slab(values, bounds[row : end + 1])[1:-1]
        else:
            yield from _print_long_row(values, bounds[row], bounds[row + 1])
        row = max(end, row + 1)
    yield b"]"


def _print_long_row(values: NDArray[Any], start: int, end: int) -> Iterator[bytes]:
    for at in range(start, end, _SLAB_VALUES):
        yield b"," if at > start else b"["
        yield _print_slab(values, [at, min(at + _SLAB_VALUES, end)])[2:-2]
    yield b"]"


def _print_slab(values: NDArray[Any], bounds: list[int]) -> bytes:
    rows = [values[start:end] for start, end in pairwise(bounds)]
    return dumps([row.tolist() for row in rows] if values.dtype.hasobject else rows)
