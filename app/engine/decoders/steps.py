"""What decoders are made of. They work on a batch with a piece per token."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from app.engine.batch import (
    END,
    PLAIN,
    START,
    TOKEN,
    Batch,
    Stage,
    batch_of,
    piece_at,
    run,
    set_piece,
)
from app.engine.kernels.compiler import Bytes, inline, kernel
from app.engine.rewriting import keep, regrouped

# A token's place in its row, as flags.
MIDDLE, FIRST, LAST, ONLY = PLACES = range(4)
FIRSTS, NOT_FIRSTS = (FIRST, ONLY), (MIDDLE, LAST)
LASTS, NOT_LASTS = (LAST, ONLY), (MIDDLE, FIRST)


class EachToken(NamedTuple):
    """Stages for each token on its own, if it stands in one of `places`."""

    stages: list[Stage]
    places: Collection[int] = PLACES

    def __call__(self, batch: Batch) -> Batch:
        if self.places is PLACES:
            return run(self.stages, batch)
        filled = batch.rows[:-1] < batch.rows[1:]
        places = np.full(len(batch.pieces), MIDDLE)
        places[batch.rows[:-1][filled]] |= FIRST
        places[batch.rows[1:][filled] - 1] |= LAST
        # Stages pass over added tokens, so the others are disguised as some.
        disguised = batch.pieces.copy()
        disguised[~np.isin(places, list(self.places)), TOKEN] = 0
        result = run(self.stages, batch._replace(pieces=disguised))
        result.pieces[:, TOKEN] = batch.pieces[:, TOKEN]
        return result


def fuse(batch: Batch) -> Batch:
    """Make each row one piece."""
    return regrouped(_fuse, batch)


def mend(batch: Batch) -> Batch:
    """Replace what is not UTF-8, in a batch with one piece per row."""
    return batch_of(batch.strings())


def drop_repeats(batch: Batch) -> Batch:
    return regrouped(_drop_repeats, batch)


def drop_empty(batch: Batch) -> Batch:
    kept = np.flatnonzero(batch.pieces[:, START] < batch.pieces[:, END])
    rows = np.searchsorted(kept, batch.rows).astype(np.int32)
    return batch._replace(pieces=batch.pieces[kept], rows=rows)


@kernel
def _fuse(source: Batch, target: Batch) -> int:
    out = target.rows[0] = 0
    for row in range(1, len(source.rows)):
        first = out
        for index in range(source.rows[row - 1], source.rows[row]):
            start, end, _ = piece_at(source.pieces, index)
            out = keep(source, start, end, target, out)
        set_piece(target.pieces, row - 1, first, out, PLAIN)
        target.rows[row] = row
    return out


@kernel
def _drop_repeats(source: Batch, target: Batch) -> int:
    out = count = target.rows[0] = 0
    for row in range(1, len(source.rows)):
        previous = source.text[:0]
        for index in range(source.rows[row - 1], source.rows[row]):
            start, end, token = piece_at(source.pieces, index)
            if index == source.rows[row - 1] or not _are_equal(previous, source.text[start:end]):
                first, out = out, keep(source, start, end, target, out)
                set_piece(target.pieces, count, first, out, token)
                count += 1
            previous = source.text[start:end]
        target.rows[row] = count
    return out


@inline
def _are_equal(left: Bytes, right: Bytes) -> bool:
    at = 0
    while at < min(len(left), len(right)) and left[at] == right[at]:
        at += 1
    return at == len(left) == len(right)
