"""Writing a new batch from an old one: what all normalizers and decoders share.

A rewriting kernel takes `(source, target, ...)` and returns the size of its output. Once the
target is full, the writers here stop writing but keep counting, so a kernel that ran out of room
has said how much it needs.
"""

from collections.abc import Callable

import numpy as np

from app.engine.batch import SLACK, UNTRACKED, Batch, piece_at
from app.engine.kernels.compiler import Bytes, IntRows, inline, kernel
from app.engine.kernels.machine import BLOCK_BYTES, BLOCK_INTS, copy_block, unsigned
from app.engine.kernels.utf8 import MAX_CHAR_BYTES
from app.errors import TooLargeError

MAX_TEXT_BYTES = 128 << 20
_FIRST_GUESS_GROWTH = 2

Rewrite = Callable[..., int]


def rewritten(rewrite: Rewrite, source: Batch, *tables: object) -> Batch:
    """Run a kernel that writes one piece for each piece."""
    pieces = source.pieces.copy()
    room = min(_FIRST_GUESS_GROWTH * len(source.text), MAX_TEXT_BYTES)
    while True:
        text = _buffer(room)
        origins = np.empty(len(text), np.int32) if len(source.origins) else UNTRACKED
        size = rewrite(source, Batch(text, pieces, source.rows, origins), *tables)
        if size <= room:
            return Batch(text[: size + SLACK], pieces, source.rows, origins)
        room = size


def regrouped(rewrite: Rewrite, source: Batch) -> Batch:
    """Run a kernel that joins or drops pieces, writes `rows` too, and never lengthens the text."""
    text, rows = _buffer(_size_of(source.pieces)), source.rows.copy()
    pieces = np.empty((len(source.pieces) + len(rows), 3), np.int32)
    size = rewrite(source, Batch(text, pieces, rows, UNTRACKED))
    return Batch(text[: size + SLACK], pieces[: rows[-1]], rows, UNTRACKED)


def _buffer(size: int) -> Bytes:
    _limit(size)
    return np.empty(size + SLACK, np.uint8)


def _limit(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise TooLargeError(
            f"The tokenizer expands this input to {size:,} bytes, over the limit of "
            f"{MAX_TEXT_BYTES:,}. Send it in parts."
        )


def limit_overlap(pieces: IntRows) -> None:
    """Added tokens that strip spaces can share them, so their texts can outgrow the input."""
    _limit(_size_of(pieces))


@kernel
def _size_of(pieces: IntRows) -> int:
    size = 0
    for index in range(len(pieces)):
        start, end, _ = piece_at(pieces, index)
        size += end - start
    return size


@inline
def fits(target: Batch, end: int) -> bool:
    return end <= len(target.text) - SLACK


@inline
def origin_at(source: Batch, at: int) -> int:
    return source.origins[unsigned(at)] if len(source.origins) else 0


@inline
def set_origins(target: Batch, start: int, end: int, origin: int) -> None:
    if len(target.origins):
        # A whole character's worth first, which spares most calls the loop.
        for at in range(MAX_CHAR_BYTES):
            target.origins[unsigned(start + at)] = origin
        for at in range(start + MAX_CHAR_BYTES, end):
            target.origins[unsigned(at)] = origin


@inline
def copy_bytes(target: Bytes, out: int, source: Bytes, start: int, size: int) -> None:
    copy_block(target, out, source, start)
    done = BLOCK_BYTES
    while done < size:
        copy_block(target, out + done, source, start + done)
        done += BLOCK_BYTES


@inline
def keep(source: Batch, start: int, end: int, target: Batch, out: int) -> int:
    """Append a stretch of the source unchanged, and return the new end of the output."""
    size = end - start
    if fits(target, out + size):
        copy_bytes(target.text, out, source.text, start, size)
        if len(target.origins):
            for done in range(0, size, BLOCK_INTS):
                copy_block(target.origins, out + done, source.origins, start + done)
    return out + size


@inline
def insert(content: Bytes, origin: int, target: Batch, out: int) -> int:
    """Append new text, given as the buffer of a batch of one."""
    size = len(content) - SLACK
    if fits(target, out + size):
        copy_bytes(target.text, out, content, 0, size)
        set_origins(target, out, out + size, origin)
    return out + size
