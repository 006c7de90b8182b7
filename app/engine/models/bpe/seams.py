"""Cutting long words where no merge can cross, so that the cache can hold their parts.

A merge joins its left half's last letter to its right half's first. Between two letters that no
merge joins, a cut changes no token. Rare letters share a class, which only loses some cuts.
"""

from typing import NamedTuple

import numpy as np

from app.engine.batch import CONTINUED, SLACK, Batch, Stage, piece_at, set_piece
from app.engine.byte_level import unspelled
from app.engine.kernels.char_table import char_table, char_value, sparse_char_table
from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import unsigned
from app.engine.kernels.trie import code_points
from app.engine.kernels.utf8 import read_unit
from app.engine.models.cache import MAX_KEY_BYTES
from app.engine.unicode.charset import CODE_POINTS
from app.spec import models as spec

_STRANGER = 0  # it may be dropped or fused, so it is never cut from its neighbours
_OWN_CLASSES = _SHARED_CLASSES = 512
_SHORT_ON_AVERAGE = 6  # bytes a piece, at which few are long enough to be worth the pass


class Seams(NamedTuple):
    classes: Ints
    parts: Bytes  # 1 at (left class * width + right class) where a cut is safe
    width: int
    bytewise: bool

    def __call__(self, batch: Batch) -> Batch:
        if len(batch.text) - SLACK <= _SHORT_ON_AVERAGE * len(batch.pieces):
            return batch
        pieces = np.empty((len(batch.text) + len(batch.pieces), 3), np.int32)
        rows = np.empty_like(batch.rows)
        count = _cut(batch, pieces, rows, self)
        return Batch(batch.text, pieces[:count], rows, batch.origins)


def seams(model: spec.BPE, merges: IntRows, tokens: list[str], *, bytewise: bool) -> list[Stage]:
    """No stage where a word's own edges matter, or where an id does not tell its token."""
    edges_matter = (
        model.ignore_merges or model.continuing_subword_prefix or model.end_of_word_suffix
    )
    if edges_matter or "" in model.vocab or len(set(model.vocab.values())) < len(model.vocab):
        return []
    letters = (token for token in tokens if len(token) == 1)
    classes = {
        letter: rank if rank < _OWN_CLASSES else _OWN_CLASSES + rank % _SHARED_CLASSES
        for rank, letter in enumerate(letters, _STRANGER + 1)
    }
    class_of = np.full(CODE_POINTS, _STRANGER, np.int32)
    class_of[list(map(ord, classes))] = list(classes.values())

    width = max(classes.values(), default=_STRANGER) + 1
    parts = np.ones((width, width), np.uint8)
    chars, bounds = code_points(tokens)
    parts[class_of[chars[bounds[merges[:, 0] + 1] - 1]], class_of[chars[bounds[merges[:, 1]]]]] = 0
    parts[_STRANGER, :] = parts[:, _STRANGER] = 0
    if bytewise:
        table = sparse_char_table({ord(byte): kind for byte, kind in unspelled(classes).items()})
    else:
        table = char_table(class_of)
    return [Seams(table, parts.ravel(), width, bytewise)]


@kernel
def _cut(source: Batch, pieces: IntRows, rows: Ints, seams: Seams) -> int:
    count = rows[0] = 0
    for row in range(1, len(rows)):
        for index in range(source.rows[row - 1], source.rows[row]):
            start, end, token = piece_at(source.pieces, index)
            if token < 0 and end - start > MAX_KEY_BYTES:
                count = _cut_word(seams, source.text, piece_at(source.pieces, index), pieces, count)
            else:
                set_piece(pieces, count, start, end, token)
                count += 1
        rows[row] = count
    return count


@inline
def _cut_word(
    seams: Seams, text: Bytes, word: tuple[int, int, int], pieces: IntRows, count: int
) -> int:
    start, end, token = word
    at, left = start, _STRANGER
    while at < end:
        letter, following = read_unit(text, at, seams.bytewise)
        right = char_value(seams.classes, letter)
        cuts = seams.parts[unsigned(left * seams.width + right)] + 0
        set_piece(pieces, count, start, at, token)
        count += cuts
        start, token = (at, CONTINUED) if cuts else (start, token)
        at, left = following, right
    set_piece(pieces, count, start, end, token)
    return count + 1
