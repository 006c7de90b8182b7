"""SentencePiece's character map, applied as the reference applies it.

A short grapheme that starts with a key is replaced whole, losing the rest of it. Everything else
is mapped one character at a time.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from app.engine.batch import LEADING, Batch, batch_of, piece_at, set_piece
from app.engine.graphemes import Graphemes, grapheme_end, graphemes
from app.engine.kernels.compiler import Bytes, inline, kernel
from app.engine.kernels.machine import BLOCK_BYTES, WORD_BYTES, differing_bytes
from app.engine.kernels.trie import NO_VALUE, ROOT, Trie, longest_prefix, trie_of
from app.engine.kernels.utf8 import is_ascii_word, read_char, write_char
from app.engine.normalizers.char_map import MAX_REPLACEMENT_BYTES, CharMap, char_map, map_span
from app.engine.normalizers.charsmap import read_charsmap
from app.engine.rewriting import fits, keep, origin_at, rewritten, set_origins
from app.errors import ConfigError

_MAX_SHORT_BYTES = 5
_CARRIAGE_RETURNS = np.full(BLOCK_BYTES, ord("\r"), np.uint8)


class Precompiled(NamedTuple):
    chars: CharMap
    keys: Trie
    replacements: Batch
    graphemes: Graphemes

    def __call__(self, batch: Batch) -> Batch:
        return rewritten(_normalize_pieces, batch, self)


@lru_cache(maxsize=8)  # most models share one map
def precompiled(charsmap: str) -> Precompiled:
    rules = read_charsmap(charsmap, _MAX_SHORT_BYTES)
    if any(len(text.encode()) > MAX_REPLACEMENT_BYTES for text in rules.values()):
        raise ConfigError(
            f"normalizer.precompiled_charsmap: a rule gives over {MAX_REPLACEMENT_BYTES} bytes"
        )
    return Precompiled(
        char_map({ord(key): text for key, text in rules.items() if len(key) == 1}),
        trie_of({key: index for index, key in enumerate(rules)}),
        batch_of(rules.values()),
        graphemes(),
    )


@kernel
def _normalize_pieces(source: Batch, target: Batch, rules: Precompiled) -> int:
    out = 0
    for index in range(len(source.pieces)):
        start, end, token = piece_at(source.pieces, index)
        first = out
        if token >= 0:
            out = keep(source, start, end, target, out)
        else:
            out = _normalize(rules, source, (start, end), target, out)
            # The reference overlooks a deletion at the start, which Metaspace then shows in ids.
            if out > first and fits(target, out) and origin_at(source, start) & LEADING:
                target.origins[first] |= LEADING
        set_piece(target.pieces, index, first, out, token)
    return out


@inline
def _normalize(
    rules: Precompiled, source: Batch, span: tuple[int, int], target: Batch, out: int
) -> int:
    text = source.text
    at, end = span
    mapped = at  # characters are mapped in long stretches, up to each grapheme that is replaced
    while at < end:
        at = _skip_plain(text, at, end)
        stop = grapheme_end(rules.graphemes, text, at, end)
        if read_char(text, at)[1] < stop <= at + _MAX_SHORT_BYTES:
            rule, _ = longest_prefix(rules.keys, ROOT, text, at, stop)
            if rule != NO_VALUE:
                out = map_span(rules.chars, source, (mapped, at), target, out)
                out = _replace(rules.replacements, rule, source, (at, stop), target, out)
                mapped = stop
        at = stop
    return map_span(rules.chars, source, (mapped, end), target, out)


@inline
def _skip_plain(text: Bytes, at: int, end: int) -> int:
    """Past ASCII, whose characters are graphemes, but for CR and the last, which others join."""
    while at + WORD_BYTES <= end and is_ascii_word(text, at):
        if ~differing_bytes(text, at, _CARRIAGE_RETURNS, 0) & (1 << WORD_BYTES) - 1:
            break
        at += WORD_BYTES - 1
    return at


@inline
def _replace(
    replacements: Batch, rule: int, source: Batch, span: tuple[int, int], target: Batch, out: int
) -> int:
    """Each new character takes the origin of the old one in its position, or of the last."""
    old, old_end = span
    new, new_end, _ = piece_at(replacements.pieces, rule)
    while new < new_end:
        char, following = read_char(replacements.text, new)
        end = out + following - new
        if fits(target, end):
            write_char(target.text, out, char)
            set_origins(target, out, end, origin_at(source, min(old, old_end - 1)))
        if old < old_end:
            old = read_char(source.text, old)[1]
        new, out = following, end
    return out
