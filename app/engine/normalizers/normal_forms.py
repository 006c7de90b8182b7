"""NFC, NFD, NFKC and NFKD.

Settled characters, nearly all of them, are copied at scan speed. Around any other, one cluster
(a starter and what may combine with it) is decomposed, sorted and perhaps recomposed as cells:

    [ how many input characters it accounts for | code point ]

The reference hands out origins by that count and by position, so we do too.
"""

from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from app.engine import unicode
from app.engine.batch import SLACK, Batch, piece_at, set_piece
from app.engine.kernels.char_table import char_value, sparse_char_table
from app.engine.kernels.compiler import Bytes, Ints, inline, kernel
from app.engine.kernels.machine import MASK_BYTES, trailing_zeros
from app.engine.kernels.pair_table import ABSENT, PairTable, pair_table, pair_value
from app.engine.kernels.trie import code_points
from app.engine.kernels.utf8 import (
    char_size,
    read_char,
    read_char_before,
    wide_chars,
    write_char,
)
from app.engine.rewriting import fits, keep, origin_at, rewritten, set_origins

# A character's traits: [ start of its decomposition | its length | flags | combining class ].
# They are zero for a settled character that does not decompose.
_CLASS_MASK = 0xFF
_CHANGES = 1 << 8  # on its own, it is not in the form
_ATTACHES = 1 << 9  # it belongs to the cluster before it
_LENGTH_SHIFT, _LENGTH_MASK = 10, 0x1F
_START_SHIFT = 15

_CHAR_BITS = 21
_CHAR_MASK = (1 << _CHAR_BITS) - 1
_ONE_INPUT = 1 << _CHAR_BITS


class NormalForm(NamedTuple):
    traits: Ints
    decompositions: Ints
    compositions: PairTable
    composes: bool

    def __call__(self, batch: Batch) -> Batch:
        if _is_settled(self, batch.text):
            return batch
        # Only a cluster's first character decomposes into more cells than it has bytes.
        cells = np.empty(2 * (len(batch.text) + SLACK), np.int32)
        return rewritten(_normalize_pieces, batch, self, cells)


@cache
def normal_form(name: str) -> NormalForm:
    composes = name.endswith("C")
    parts = unicode.mapping("nfkd" if "K" in name else "nfd")
    pairs = unicode.compositions() if composes else {}
    classes = unicode.combining_classes()
    attaching = {*classes, *(second for _, second in pairs)}

    traits = {char: classes.get(char, 0) | _ATTACHES for char in attaching}
    decompositions, bounds = code_points(parts.values())
    for (char, text), start in zip(parts.items(), bounds.tolist(), strict=False):
        recomposed = reduce(lambda left, right: pairs.get((left, right), -1), map(ord, text))
        traits[char] = (
            start << _START_SHIFT
            | len(text) << _LENGTH_SHIFT
            | _CHANGES * (recomposed != char)
            | _ATTACHES * (ord(text[0]) in attaching)
        )
    firsts, seconds = np.array(list(pairs), np.int64).reshape(-1, 2).T
    table = pair_table(firsts, seconds, list(pairs.values()))
    return NormalForm(sparse_char_table(traits), decompositions.copy(), table, composes)


@kernel
def _is_settled(form: NormalForm, text: Bytes) -> bool:
    return _next_cluster(form, text, 0, len(text) - SLACK) == len(text) - SLACK


@kernel
def _normalize_pieces(source: Batch, target: Batch, form: NormalForm, cells: Ints) -> int:
    out = 0
    for index in range(len(source.pieces)):
        at, end, token = piece_at(source.pieces, index)
        first = out
        while at < end:
            cluster = end if token >= 0 else _next_cluster(form, source.text, at, end)
            out = keep(source, at, cluster, target, out)
            at, count = _decompose(form, source.text, cluster, end, cells)
            _sort_marks(form, cells, count)
            if form.composes:
                count = _compose(form, cells, count)
            out = _write_cells(cells[:count], source, cluster, target, out)
        set_piece(target.pieces, index, first, out, token)
    return out


@inline
def _next_cluster(form: NormalForm, text: Bytes, start: int, end: int) -> int:
    """Where the next cluster that may need work starts."""
    for block in range(start, end, MASK_BYTES):
        leads = wide_chars(text, block, end)
        while leads:
            at = block + trailing_zeros(leads)
            traits = char_value(form.traits, read_char(text, at)[0])
            if traits & _ATTACHES and at > start:
                return read_char_before(text, at)[1]
            if traits & (_CHANGES | _ATTACHES):
                return int(at)
            leads &= leads - 1
    return end


@inline
def _decompose(form: NormalForm, text: Bytes, at: int, end: int, cells: Ints) -> tuple[int, int]:
    """Fill `cells` from one cluster. Return where it ends, and the number of cells."""
    count = 0
    while at < end:
        char, following = read_char(text, at)
        traits = char_value(form.traits, char)
        if count and not traits & _ATTACHES:
            break
        length = traits >> _LENGTH_SHIFT & _LENGTH_MASK
        cells[count] = char
        for part in range(length):
            cells[count + part] = form.decompositions[(traits >> _START_SHIFT) + part]
        cells[count] |= _ONE_INPUT
        at, count = following, count + max(length, 1)
    return at, count


@inline
def _class_of(form: NormalForm, cell: int) -> int:
    return char_value(form.traits, cell & _CHAR_MASK) & _CLASS_MASK


@inline
def _sort_marks(form: NormalForm, cells: Ints, count: int) -> None:
    start = 0
    for end in range(count + 1):
        if end == count or _class_of(form, cells[end]) == 0:
            if end - start > 1:
                _sort_by_class(form, cells[start:end], cells[count:])
            start = end + 1


@inline
def _sort_by_class(form: NormalForm, marks: Ints, spare: Ints) -> None:
    """One pass for each class present: stable, and linear however long the run."""
    done, current = 0, 0
    while done < len(marks):
        following = _CLASS_MASK
        for mark in marks:
            mark_class = _class_of(form, mark)
            if mark_class == current:
                spare[done] = mark
                done += 1
            elif mark_class > current:
                following = min(following, mark_class)
        current = following
    for index in range(done):
        marks[index] = spare[index]


@inline
def _compose(form: NormalForm, cells: Ints, count: int) -> int:
    kept, starter, last_class = 0, -1, 0
    for index in range(count):
        cell = cells[index]
        cell_class = _class_of(form, cell)
        if starter >= 0 and (starter == kept - 1 or last_class < cell_class):
            base = cells[starter]
            composed = pair_value(form.compositions, base & _CHAR_MASK, cell & _CHAR_MASK)
            if composed != ABSENT:
                cells[starter] = (base & ~_CHAR_MASK) + (cell & ~_CHAR_MASK) | composed
                continue
        if cell_class == 0:
            starter = kept
        cells[kept] = cell
        kept, last_class = kept + 1, cell_class
    return kept


@inline
def _write_cells(cells: Ints, source: Batch, at: int, target: Batch, out: int) -> int:
    for cell in cells:
        inputs, char = cell >> _CHAR_BITS, cell & _CHAR_MASK
        end = out + char_size(char)
        if fits(target, end):
            write_char(target.text, out, char)
            set_origins(target, out, end, origin_at(source, at if inputs else at - 1))
        for _ in range(inputs):
            at = read_char(source.text, at)[1]
        out = end
    return out
