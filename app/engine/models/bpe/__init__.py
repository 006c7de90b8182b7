"""Byte-pair encoding: spell a word as symbols, then merge neighbours in order of rank."""

from itertools import chain as concatenate
from typing import NamedTuple

import numpy as np

from app.engine.batch import piece_at
from app.engine.byte_level import LETTER_OF_BYTE, unspelled
from app.engine.kernels.compiler import Bytes, IntRows, inline, kernel
from app.engine.kernels.machine import unsigned
from app.engine.kernels.pair_table import pair_table
from app.engine.kernels.trie import NO_VALUE, Trie, trie_of, value_of
from app.engine.models.base import Output, Words, put_token
from app.engine.models.bpe.alphabet import Alphabet, alphabet, spell
from app.engine.models.bpe.chain import (
    BOUNDARY,
    GROUP,
    NEXT,
    SPAN_END,
    SPAN_START,
    SYMBOL,
    Chain,
    chain_for,
    link,
)
from app.engine.models.bpe.merging import Merges, merge_words
from app.errors import ConfigError
from app.spec import models as spec


class BPE(NamedTuple):
    letters: Alphabet
    merges: Merges
    whole_words: Trie  # those that skip merging
    tokens_per_byte: int

    def encode(self, words: Words, out: Output) -> None:
        _encode(self, words, out, chain_for(words.size * self.tokens_per_byte))


def reads_bytes(model: spec.BPE) -> bool:
    """Whether raw bytes can stand for their spelling, whose own bytes only fallback would see."""
    if not model.byte_fallback:
        return True
    has_affixes = model.continuing_subword_prefix or model.end_of_word_suffix
    return not has_affixes and all(letter in model.vocab for letter in LETTER_OF_BYTE.values())


def merge_table(model: spec.BPE) -> IntRows:
    """The ids of each merge's left half, right half and result."""
    id_of, prefix = model.vocab.__getitem__, model.continuing_subword_prefix or ""
    bare = (
        ((left, right[len(prefix) :]) for left, right in model.merges) if prefix else model.merges
    )
    results = map("".join, bare)
    try:
        halves = np.fromiter(map(id_of, concatenate.from_iterable(model.merges)), np.int32)
        return np.column_stack([halves.reshape(-1, 2), np.fromiter(map(id_of, results), np.int32)])
    except KeyError as token:
        raise ConfigError(f"model.merges: a merge needs {token}, which is not in vocab") from None


def bpe(model: spec.BPE, merges: IntRows, *, bytewise: bool) -> BPE:
    letters = alphabet(model, bytewise=bytewise)
    lefts, rights, results = merges.T
    whole_words = model.vocab if model.ignore_merges else {}
    return BPE(
        letters,
        Merges(pair_table(lefts, rights, np.arange(len(merges))), results.copy()),
        trie_of(unspelled(whole_words) if bytewise else whole_words),
        1 + len(letters.affixes) * model.byte_fallback,
    )


@kernel
def _encode(model: BPE, words: Words, out: Output, chain: Chain) -> None:
    for first in range(0, len(words.pieces), GROUP):
        count = min(GROUP, len(words.pieces) - first)
        at = chain.firsts[0] = link(chain, 0, BOUNDARY, 0, 0)
        for word in range(count):
            start, end, _ = piece_at(words.pieces, first + word)
            at = _append_word(model, words.text[start:end], chain, at)
            at = chain.firsts[word + 1] = link(chain, at, BOUNDARY, 0, 0)
        merge_words(model.merges, chain, count)
        for word in range(count):
            out.bounds[first + word + 1] = _write_word(chain, word, out, out.bounds[first + word])


@inline
def _append_word(model: BPE, word: Bytes, chain: Chain, at: int) -> int:
    token = value_of(model.whole_words, word, 0, len(word), model.letters.bytewise)
    if token != NO_VALUE:
        return link(chain, at, token, 0, len(word))
    return spell(model.letters, word, chain, at)


@inline
def _write_word(chain: Chain, word: int, out: Output, count: int) -> int:
    nodes, at = chain.nodes, chain.firsts[word]
    while at < chain.firsts[word + 1] - 1:
        node = unsigned(at)
        at = nodes[node, NEXT]
        # The node before the next one is the last that this one absorbed.
        start, end = nodes[node, SPAN_START], nodes[unsigned(at - 1), SPAN_END]
        count = put_token(out, count, nodes[node, SYMBOL], start, end)
    return count
