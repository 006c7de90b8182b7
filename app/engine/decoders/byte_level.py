"""From ByteLevel's letters back to the bytes that they spell."""

import numpy as np

from app.engine.batch import VERBATIM, Batch, piece_at, set_piece
from app.engine.byte_level import BYTE_OF_LETTER
from app.engine.kernels.compiler import Bytes, Ints, inline, kernel
from app.engine.kernels.utf8 import read_char
from app.engine.rewriting import fits, keep, rewritten

_NOT_A_LETTER = -1
_BYTES = np.array(
    [BYTE_OF_LETTER.get(char, _NOT_A_LETTER) for char in range(max(BYTE_OF_LETTER) + 2)], np.int32
)


def unspell_bytes(batch: Batch) -> Batch:
    """A piece with any other character stays as it is. The result may not be UTF-8."""
    return rewritten(_unspell, batch, _BYTES)


@kernel
def _unspell(source: Batch, target: Batch, byte_of: Ints) -> int:
    out = 0
    for index in range(len(source.pieces)):
        start, end, token = piece_at(source.pieces, index)
        first, out = out, keep(source, start, end, target, out)
        if token != VERBATIM and fits(target, out) and _is_spelt(byte_of, source.text, start, end):
            out = first
            while start < end:
                letter, start = read_char(source.text, start)
                target.text[out] = byte_of[letter]
                out += 1
        set_piece(target.pieces, index, first, out, token)
    return out


@inline
def _is_spelt(byte_of: Ints, text: Bytes, start: int, end: int) -> bool:
    while start < end:
        char, start = read_char(text, start)
        if byte_of[min(char, len(byte_of) - 1)] == _NOT_A_LETTER:
            return False
    return True
