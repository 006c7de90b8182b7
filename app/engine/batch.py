"""The one shape in which text travels between stages.

    text     H e l l o ␣ < s > H i ...    every input's UTF-8 in one buffer, then SLACK spare bytes
    pieces   (0,6,PLAIN) (6,9,1) (9,11,PLAIN)    START, END, and the TOKEN if it is an added one
    rows     0 2 3                        input i owns pieces[rows[i]:rows[i + 1]]
    origins  0 1 2 3 4 5 6 7 8 0 1        per byte, the input's character that it came from

`origins` is empty unless offsets are wanted. Stages pass added tokens through untouched.
"""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import BLOCK_BYTES, unsigned
from app.engine.kernels.utf8 import is_continuation

Text = str | bytes  # bytes must be valid UTF-8

START, END, TOKEN = range(3)

# A TOKEN below zero says that the piece is still text.
PLAIN = -1
CONTINUED = -2  # it belongs to the same word as the piece before
VERBATIM = -3  # an added token's text, being decoded

# Kernels read and write whole blocks, so buffers run on past their last piece.
SLACK = 2 * BLOCK_BYTES

# An origin is a character's index plus two flags.
INSERTED = 1 << 30  # it stands before that character, and covers nothing
LEADING = 1 << 29  # the reference takes it for the start of the input
INDEX_MASK = LEADING - 1

UNTRACKED = np.empty(0, np.int32)
_SLACK_BYTES = bytes(SLACK)


class Batch(NamedTuple):
    text: Bytes
    pieces: IntRows
    rows: Ints
    origins: Ints

    def strings(self) -> list[str]:
        """Each piece's text."""
        text = self.text.data
        bounds = zip(*self.pieces.T[:TOKEN].tolist(), strict=True)
        return [str(text[start:end], "utf-8", "replace") for start, end in bounds]

    def spans(self) -> IntRows:
        """The characters of its input that each piece came from. It needs `origins`."""
        spans = np.zeros((len(self.pieces), 2), np.int32)
        _find_spans(self, spans)
        return spans


class Stage(Protocol):
    def __call__(self, batch: Batch, /) -> Batch: ...


def run(stages: Iterable[Stage], batch: Batch) -> Batch:
    for stage in stages:
        batch = stage(batch)
    return batch


def batch_of(texts: Iterable[Text], *, track: bool = False) -> Batch:
    """One row of one piece per text."""
    chunks = [text if isinstance(text, bytes) else text.encode() for text in texts]
    text = np.frombuffer(bytearray().join([*chunks, _SLACK_BYTES]), np.uint8)
    pieces = np.empty((len(chunks), 3), np.int32)
    rows = np.array([0, *map(len, chunks)], np.int32)
    origins = np.empty(len(text), np.int32) if track else UNTRACKED
    _lay_out(text, pieces, rows, origins)
    return Batch(text, pieces, rows, origins)


@inline
def piece_at(pieces: IntRows, index: int) -> tuple[int, int, int]:
    row = unsigned(index)
    return pieces[row, START] + 0, pieces[row, END] + 0, pieces[row, TOKEN] + 0


@inline
def set_piece(pieces: IntRows, index: int, start: int, end: int, token: int) -> None:
    row = unsigned(index)
    pieces[row, START], pieces[row, END], pieces[row, TOKEN] = start, end, token


@inline
def source_span(origins: Ints, start: int, end: int) -> tuple[int, int]:
    """From the first byte's character to the end of the last one's."""
    last = origins[unsigned(end - 1)]
    return origins[unsigned(start)] & INDEX_MASK, (last & INDEX_MASK) + (last & INSERTED == 0)


@kernel
def _find_spans(batch: Batch, spans: IntRows) -> None:
    for index in range(len(spans)):
        start, end, _ = piece_at(batch.pieces, index)
        if start < end:
            spans[index, 0], spans[index, 1] = source_span(batch.origins, start, end)


@kernel
def _lay_out(text: Bytes, pieces: IntRows, rows: Ints, origins: Ints) -> None:
    """Fill a batch's arrays. `rows` arrives holding the texts' lengths."""
    end = 0
    for row in range(len(pieces)):
        start, end = end, end + rows[row + 1]
        set_piece(pieces, row, start, end, PLAIN)
        rows[row + 1] = row + 1
        if len(origins):
            index = -1
            for at in range(start, end):
                index += not is_continuation(text[unsigned(at)])
                origins[unsigned(at)] = index or LEADING
