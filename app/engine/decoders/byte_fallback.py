"""Turning runs of tokens such as <0xE4> into the text that their bytes spell."""

import numpy as np

from app.engine.batch import PLAIN, Batch, piece_at, set_piece
from app.engine.kernels.compiler import Bytes, inline, kernel
from app.engine.kernels.machine import load_word
from app.engine.kernels.utf8 import char_size, is_utf8, write_char
from app.engine.rewriting import keep, regrouped

_REPLACEMENT = 0xFFFD
_TOKEN_SIZE = len("<0x00>")
_FRAME = int.from_bytes(b"<0x\0\0>", "little")
_FRAME_MASK = int.from_bytes(b"\xff\xff\xff\0\0\xff", "little")
_NOT_A_BYTE = -1
_DIGITS = np.full(256, _NOT_A_BYTE)
_DIGITS[list(b"0123456789abcdef")] = _DIGITS[list(b"0123456789ABCDEF")] = range(16)
_PLUS = ord("+")


def join_bytes(batch: Batch) -> Batch:
    """A run that is not UTF-8 gives one replacement character per byte."""
    return regrouped(_join_bytes, batch)


@kernel
def _join_bytes(source: Batch, target: Batch) -> int:
    out = count = target.rows[0] = 0
    for row in range(1, len(source.rows)):
        run = out
        for index in range(source.rows[row - 1], source.rows[row]):
            start, end, token = piece_at(source.pieces, index)
            byte = _byte_of(source.text, start, end)
            if byte != _NOT_A_BYTE:
                target.text[out] = byte
                out += 1
                continue
            if out > run:
                out, count = _close_run(target, run, out, count)
            run = keep(source, start, end, target, out)
            set_piece(target.pieces, count, out, run, token)
            out, count = run, count + 1
        if out > run:
            out, count = _close_run(target, run, out, count)
        target.rows[row] = count
    return out


@inline
def _byte_of(text: Bytes, start: int, end: int) -> int:
    if (load_word(text, start) & _FRAME_MASK != _FRAME) | (end - start != _TOKEN_SIZE):
        return _NOT_A_BYTE
    # The reference's number parser takes a sign for a zero.
    high = 0 if text[start + 3] == _PLUS else _DIGITS[text[start + 3]]
    return max(int(high << 4 | _DIGITS[text[start + 4]]), _NOT_A_BYTE)


@inline
def _close_run(target: Batch, start: int, end: int, count: int) -> tuple[int, int]:
    if is_utf8(target.text, start, end):
        set_piece(target.pieces, count, start, end, PLAIN)
        return end, count + 1
    out = start
    for _ in range(start, end):
        set_piece(target.pieces, count, out, out + char_size(_REPLACEMENT), PLAIN)
        out, count = write_char(target.text, out, _REPLACEMENT), count + 1
    return out, count
