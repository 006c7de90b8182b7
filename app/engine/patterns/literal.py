"""Finds a short string a block at a time, several times faster than an automaton would."""

from typing import NamedTuple

import numpy as np

from app.engine.batch import Batch, piece_at
from app.engine.kernels.compiler import Bytes, inline, kernel
from app.engine.kernels.machine import BLOCK_BYTES, differing_bytes, trailing_zeros, unsigned
from app.engine.patterns.segments import GAP, MATCH, Segments, put_cut, segments_for

MAX_LITERAL_BYTES = BLOCK_BYTES


class Literal(NamedTuple):
    blocks: Bytes  # the string, padded to a block, then a block of its first byte
    size: int

    def find(self, batch: Batch) -> Segments:
        segments = segments_for(len(batch.text) + len(batch.pieces))
        _find(self, batch, segments)
        return segments


def literal(text: bytes) -> Literal:
    blocks = text.ljust(BLOCK_BYTES) + text[:1] * BLOCK_BYTES
    return Literal(np.array(list(blocks), np.uint8), len(text))


@kernel
def _find(wanted: Literal, batch: Batch, segments: Segments) -> None:
    count = segments.firsts[0] = 0
    for index in range(len(batch.pieces)):
        start, end, token = piece_at(batch.pieces, index)
        done = start
        if token < 0:
            done, count = _append_matches(wanted, batch.text, (start, end), segments, count)
        put_cut(segments.cuts, count, end, GAP)
        count += (done < end) | (start == end)
        segments.firsts[unsigned(index + 1)] = count


@inline
def _append_matches(
    wanted: Literal, text: Bytes, span: tuple[int, int], segments: Segments, count: int
) -> tuple[int, int]:
    """Append each match and the gap before it. Return where the last one ends."""
    block = done = span[0]
    limit = span[1] - wanted.size + 1
    while block < limit:
        candidates = ~differing_bytes(text, block, wanted.blocks, BLOCK_BYTES)
        candidates &= (1 << min(limit - block, BLOCK_BYTES)) - 1
        while candidates:
            at = block + trailing_zeros(candidates)
            candidates &= candidates - 1
            if at < done or differing_bytes(text, at, wanted.blocks, 0) & (1 << wanted.size) - 1:
                continue
            put_cut(segments.cuts, count, at, GAP)
            count += at > done
            done = at + wanted.size
            count = put_cut(segments.cuts, count, done, MATCH)
        block += BLOCK_BYTES
    return done, count
