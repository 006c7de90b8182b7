"""An encoding's columns as JSON.

orjson holds the GIL, so a large column goes to it a slab at a time, and other requests are
served in between.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from app.api.operations import Printed
from app.engine.encoding import NULLABLE, Encoding
from app.engine.post_processors import NONE

_SLAB_VALUES = 1 << 18
_SLAB_ROWS = 1 << 14
_NONE = b"%d" % NONE


dumps = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)


def answer_with(tokenizer: str, encoding: Encoding) -> object:
    """Something for `dumps`, or if that would take long, its JSON in parts."""
    bounds = encoding.rows.tolist()
    is_small = bounds[-1] <= _SLAB_VALUES and len(bounds) <= _SLAB_ROWS
    answer: dict[str, Any] = {"tokenizer": tokenizer}
    column = _slab if is_small else _print_rows
    for name, values in encoding.columns.items():
        answer[name] = column(name, values, bounds)
    if encoding.truncated is not None:
        answer["truncated"] = encoding.truncated
    if encoding.source is not None:
        answer["source"] = encoding.source
    return answer if is_small else _print_fields(answer)


def _slab(name: str, values: NDArray[Any], bounds: list[int]) -> object:
    spans = pairwise(bounds)
    if name == "tokens":
        return [values[start:end].tolist() for start, end in spans]
    if name in NULLABLE:
        printed = dumps([values[start:end] for start, end in spans])
        return orjson.Fragment(printed.replace(_NONE, b"null"))
    # The other columns are 32-bit and never negative, and unsigned integers print faster.
    naturals = values.view(np.uint32)
    return [naturals[start:end] for start, end in spans]


def _print_fields(answer: dict[str, Any]) -> Printed:
    parts = Printed()
    for name, value in answer.items():
        parts.append(b'%b"%b":' % (b"," if parts else b"{", name.encode()))
        parts += value if isinstance(value, Iterator) else [dumps(value)]
    parts.append(b"}")
    return parts


def _print_rows(name: str, values: NDArray[Any], bounds: list[int]) -> Iterator[bytes]:
    row = 0
    while row < len(bounds) - 1:
        yield b"," if row else b"["
        end = min(bisect_right(bounds, bounds[row] + _SLAB_VALUES) - 1, row + _SLAB_ROWS)
        if end > row:
            yield dumps(_slab(name, values, bounds[row : end + 1]))[1:-1]
        else:
            yield from _print_long_row(name, values[bounds[row] : bounds[row + 1]])
        row = max(end, row + 1)
    yield b"]"


def _print_long_row(name: str, values: NDArray[Any]) -> Iterator[bytes]:
    for at in range(0, len(values), _SLAB_VALUES):
        yield b"," if at else b"["
        yield dumps(_slab(name, values, [at, at + _SLAB_VALUES]))[2:-2]
    yield b"]"
