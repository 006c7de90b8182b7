"""Laying windows of tokens, special tokens and padding out in rows, one column at a time."""

from typing import NamedTuple

import numpy as np

from app.engine.kernels.compiler import IntRows, Ints, Longs, inline, kernel
from app.engine.kernels.machine import unsigned
from app.engine.post_processors import NONE
from app.engine.truncation import Direction


class Padding(NamedTuple):
    id: int
    token: str
    type_id: int = 0
    length: int | None = None  # None pads to the longest
    multiple_of: int | None = None
    direction: Direction = "right"

    def width(self, longest: int) -> int:
        width = longest if self.length is None else self.length
        return width + -width % (self.multiple_of or 1)


class Layout(NamedTuple):
    sources: Ints  # per part of the template, its sequence or NONE
    members: IntRows  # per sequence, each row's window
    windows: Ints  # their bounds in a column's values
    first_windows: int  # those from here on are overflow
    pads_left: bool

    def rows(self, width: int) -> Longs:
        """Their bounds, with each padded to `width`."""
        rows = np.empty(self.members.shape[1] + 1, np.int64)
        _measure(self, width, rows)
        return rows

    def fill(self, rows: Longs, values: IntRows, constants: IntRows) -> IntRows:
        """`values` has a row per token. If it has none, sequences take their constants too."""
        column = np.empty((rows.item(-1), values.shape[1]), np.int32)
        _fill(self, rows, values, constants, column)
        return column


@kernel
def _measure(layout: Layout, width: int, rows: Longs) -> None:
    rows[0] = 0
    for row in range(len(rows) - 1):
        rows[row + 1] = rows[row] + max(_size_of(layout, row), width)


@inline
def _size_of(layout: Layout, row: int) -> int:
    size = 0
    for source in layout.sources:
        start, end = _window(layout, source, row)
        size += end - start
    return size


@inline
def _window(layout: Layout, source: int, row: int) -> tuple[int, int]:
    if source == NONE:
        return 0, 1
    window = layout.members[source, row]
    return layout.windows[window] + 0, layout.windows[window + 1] + 0


@kernel
def _fill(layout: Layout, rows: Longs, values: IntRows, constants: IntRows, out: IntRows) -> None:
    for row in range(len(rows) - 1):
        mix = 0
        for sequence in range(len(layout.members)):
            mix |= (layout.members[sequence, row] >= layout.first_windows) << sequence
        padding = rows[row + 1] - rows[row] - _size_of(layout, row)
        at = rows[row] + padding * layout.pads_left
        for part, source in enumerate(layout.sources):
            start, end = _window(layout, source, row)
            if source == NONE or len(values) == 0:
                _repeat(out[at : at + end - start], constants[mix, part])
            else:
                _copy(out[at : at + end - start], values[start:end])
            at += end - start
        at = rows[row] if layout.pads_left else at
        _repeat(out[at : at + padding], constants[mix, -1])


@inline
def _repeat(target: IntRows, value: int) -> None:
    cells = target.flat
    for at in range(target.size):
        cells[unsigned(at)] = value


@inline
def _copy(target: IntRows, source: IntRows) -> None:
    cells, values = target.flat, source.flat
    for at in range(target.size):
        cells[unsigned(at)] = values[unsigned(at)]
