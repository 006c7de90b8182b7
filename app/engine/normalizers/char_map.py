"""Replacing characters one by one, through a table."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from app.engine.batch import END, SLACK, START, Batch, batch_of, piece_at, set_piece
from app.engine.kernels.char_table import char_value, sparse_char_table
from app.engine.kernels.compiler import Bytes, Ints, Longs, inline, kernel
from app.engine.kernels.machine import WORD_BYTES, load_word, store_word, unsigned
from app.engine.kernels.utf8 import ASCII_END, MAX_CHAR_BYTES, is_ascii_word, read_unit
from app.engine.rewriting import fits, insert, keep, origin_at, rewritten, set_origins

_SIZE_BITS = 8
MAX_REPLACEMENT_BYTES = (1 << _SIZE_BITS) - 1
_UNCHANGED = -1
_HALF_WORD = 32


class CharMap(NamedTuple):
    entries: Ints  # per character: _UNCHANGED, or [ start in `replacements` | size ]
    replacements: Bytes
    ascii: Longs  # per ASCII character: [ size | its replacement ]; empty if one is too long
    bytewise: bool

    def __call__(self, batch: Batch) -> Batch:
        return rewritten(_map_pieces, batch, self)


def char_map(mapping: Mapping[int, str], *, bytewise: bool = False) -> CharMap:
    # With all of ASCII listed, mapping it takes the same branch whatever the character.
    complete = {char: chr(char) for char in range(ASCII_END)} | dict(mapping)
    replacements = batch_of(complete.values())
    starts, ends = replacements.pieces[:, START], replacements.pieces[:, END]
    entries = dict(zip(complete, (starts << _SIZE_BITS | ends - starts).tolist(), strict=True))
    table = sparse_char_table(entries, _UNCHANGED)
    return CharMap(table, replacements.text, _ascii_words(complete), bytewise)


def _ascii_words(mapping: Mapping[int, str]) -> Longs:
    texts = [mapping[char].encode() for char in range(ASCII_END)]
    if max(map(len, texts)) > MAX_CHAR_BYTES:
        return np.empty(0, np.int64)
    return np.array([len(text) << _HALF_WORD | int.from_bytes(text, "little") for text in texts])


@kernel
def _map_pieces(source: Batch, target: Batch, mapping: CharMap) -> int:
    out = 0
    for index in range(len(source.pieces)):
        start, end, token = piece_at(source.pieces, index)
        first = out
        if token >= 0:
            out = keep(source, start, end, target, out)
        else:
            out = map_span(mapping, source, (start, end), target, out)
        set_piece(target.pieces, index, first, out, token)
    return out


@inline
def map_span(
    mapping: CharMap, source: Batch, span: tuple[int, int], target: Batch, out: int
) -> int:
    at, end = span
    while at < end:
        is_plain = at + WORD_BYTES <= end and is_ascii_word(source.text, at)
        if is_plain and len(mapping.ascii) and fits(target, out + WORD_BYTES * MAX_CHAR_BYTES):
            at, out = at + WORD_BYTES, _map_ascii_word(mapping, source, at, target, out)
        else:
            at, out = _map_char(mapping, source, at, target, out)
    return out


@inline
def _map_ascii_word(mapping: CharMap, source: Batch, at: int, target: Batch, out: int) -> int:
    for ahead in range(WORD_BYTES):
        word = mapping.ascii[source.text[unsigned(at + ahead)]]
        store_word(target.text, out, word)
        set_origins(target, out, out, origin_at(source, at + ahead))
        out += word >> _HALF_WORD
    return out


@inline
def _map_char(mapping: CharMap, source: Batch, at: int, target: Batch, out: int) -> tuple[int, int]:
    """Map the character at `at`, and return the new positions in the source and the target."""
    char, following = read_unit(source.text, at, mapping.bytewise)
    entry = char_value(mapping.entries, char)
    if entry == _UNCHANGED:
        word, size = load_word(source.text, at), following - at
    else:
        start, size = entry >> _SIZE_BITS, entry & MAX_REPLACEMENT_BYTES
        if size > WORD_BYTES:
            content = mapping.replacements[start : start + size + SLACK]
            return following, insert(content, origin_at(source, at), target, out)
        word = load_word(mapping.replacements, start)
    if fits(target, out + size):
        store_word(target.text, out, word)
        set_origins(target, out, out + size, origin_at(source, at))
    return following, out + size
