"""Spelling a word as the symbols that merging starts from."""

from itertools import product
from typing import NamedTuple

import numpy as np

from app.engine.byte_level import unspelled
from app.engine.kernels.char_table import char_value, sparse_char_table
from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline
from app.engine.kernels.machine import unsigned
from app.engine.kernels.utf8 import read_unit
from app.engine.models.base import UNENCODABLE, byte_token_ids, has_byte_tokens
from app.engine.models.bpe.chain import Chain, link
from app.spec import models as spec

# A letter's form says which affixes it takes.
_CONTINUES, _ENDS = 1, 2
_FORMS = 4
_MISSING = -1
_DROPPED = -2  # there is no unknown token, so an unknown letter vanishes


class Alphabet(NamedTuple):
    letters: Ints  # per character or byte, its row of `symbols`; row 0 is for strangers
    symbols: IntRows  # by form
    byte_ids: Ints
    affixes: Bytes  # the prefix, then the suffix
    prefix_size: int
    unknown: int
    fuses_unknown: bool
    bytewise: bool


def alphabet(model: spec.BPE, *, bytewise: bool) -> Alphabet:
    prefix, suffix = model.continuing_subword_prefix or "", model.end_of_word_suffix or ""
    longest = len(prefix) + 1 + len(suffix)
    short = [token for token in model.vocab if len(token) <= longest]
    letters = sorted(set("".join(short)))
    forms = list(product(("", suffix), ("", prefix)))
    symbols = [[model.vocab.get(a + letter + z, _MISSING) for z, a in forms] for letter in letters]
    rows = {letter: row for row, letter in enumerate(letters, 1)}
    if bytewise:
        rows = unspelled(rows)
    return Alphabet(
        sparse_char_table({ord(letter): row for letter, row in rows.items()}),
        np.array([[_MISSING] * _FORMS, *symbols], np.int32),
        np.array(byte_token_ids(model.vocab if model.byte_fallback else {}), np.int32),
        np.array(list((prefix + suffix).encode()), np.uint8),
        len(prefix.encode()),
        _DROPPED if model.unk_token is None else model.vocab.get(model.unk_token, UNENCODABLE),
        model.fuse_unk,
        bytewise,
    )


@inline
def spell(letters: Alphabet, word: Bytes, chain: Chain, out: int) -> int:
    """Append the word's symbols to the chain.

    As in the reference, an unknown token is held back until a known letter follows, so fallback
    bytes can overtake it, and each symbol's span starts where the one before it ended.
    """
    at = covered = held = 0
    while at < len(word):
        letter, following = read_unit(word, at, letters.bytewise)
        form = _CONTINUES * (at > 0) | _ENDS * (following == len(word))
        symbol = letters.symbols[unsigned(char_value(letters.letters, letter)), unsigned(form)]
        at, size = following, following - at
        if symbol != _MISSING:
            out, covered = _release(letters, held, covered, chain, out)
            out = link(chain, out, symbol, covered, covered + size)
            covered, held = covered + size, 0
            continue
        end = _fall_back(letters, word[at - size : at], form, covered, chain, out)
        if end > out:
            out, covered = end, covered + end - out
        elif letters.unknown == _DROPPED:
            covered += size
        elif letters.fuses_unknown:
            held += size
        else:
            out, covered = _release(letters, held, covered, chain, out)
            held = size
    return _release(letters, held, covered, chain, out)[0]


@inline
def _release(letters: Alphabet, held: int, covered: int, chain: Chain, out: int) -> tuple[int, int]:
    if held:
        out = link(chain, out, letters.unknown, covered, covered + held)
    return out, covered + held


@inline
def _fall_back(
    letters: Alphabet, letter: Bytes, form: int, covered: int, chain: Chain, out: int
) -> int:
    """Append a token for each byte of the letter and its affixes, if every one has a token."""
    prefix = letters.affixes[: letters.prefix_size if form & _CONTINUES else 0]
    suffix = letters.affixes[letters.prefix_size if form & _ENDS else len(letters.affixes) :]
    end = out
    for part in (prefix, letter, suffix):
        if not has_byte_tokens(letters.byte_ids, part, 0, len(part)):
            return out
        for byte in part:
            start = covered + end - out
            end = link(chain, end, letters.byte_ids[byte], start, start + 1)
    return end
