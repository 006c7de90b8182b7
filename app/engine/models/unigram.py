"""Unigram: the likeliest way to cover a word with tokens, found by Viterbi's algorithm."""

from typing import NamedTuple

import numpy as np

from app.engine.batch import piece_at
from app.engine.kernels.compiler import Bytes, Floats, Ints, inline, kernel
from app.engine.kernels.machine import unsigned
from app.engine.kernels.pair_table import ABSENT
from app.engine.kernels.trie import NO_VALUE, ROOT, Trie, descend, trie_of, value_of
from app.engine.kernels.utf8 import read_char
from app.engine.models.base import (
    UNENCODABLE,
    Output,
    Words,
    byte_token_ids,
    has_byte_tokens,
    put_token,
)
from app.spec import models as spec

_UNKNOWN_PENALTY = 10.0
_UNREACHED = -1


class Lattice(NamedTuple):
    """Per byte of a word, the best path that ends there."""

    scores: Floats
    starts: Ints  # of its last token
    tokens: Ints


class Unigram(NamedTuple):
    tokens: Trie
    scores: Floats  # per node of the trie
    byte_ids: Ints
    unknown: int
    unknown_score: float
    tokens_per_byte: int = 1

    def encode(self, words: Words, out: Output) -> None:
        size = words.size + 1
        lattice = Lattice(np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32))
        _encode(self, words, out, lattice)


def unigram(model: spec.Unigram) -> Unigram:
    vocab, scores = model.token_ids(), model.scores()
    tokens = trie_of(vocab)
    return Unigram(
        tokens,
        scores[tokens.values],
        np.array(byte_token_ids(vocab if model.byte_fallback else {}), np.int32),
        UNENCODABLE if model.unk_id is None else model.unk_id,
        float(scores.min()) - _UNKNOWN_PENALTY,
    )


@kernel
def _encode(model: Unigram, words: Words, out: Output, lattice: Lattice) -> None:
    for index in range(len(words.pieces)):
        start, end, _ = piece_at(words.pieces, index)
        word, first = words.text[start:end], out.bounds[index]
        if _find_paths(model, word, lattice):
            count = _write_backwards(model, word, lattice, out, first)
            _reverse(out, first, count - 1)
        else:
            count = put_token(out, first, UNENCODABLE, 0, len(word))
        out.bounds[index + 1] = count


@inline
def _find_paths(model: Unigram, word: Bytes, lattice: Lattice) -> bool:
    """False if a path needs an unknown token, and there is none."""
    lattice.scores[0] = 0.0
    for at in range(len(word)):
        lattice.starts[at + 1] = _UNREACHED
    start = 0
    while start < len(word):
        char_end = read_char(word, start)[1]
        if _offer_tokens(model, word, start, lattice) != char_end:
            taken = _offer(lattice, start, char_end, model.unknown, model.unknown_score)
            if taken and model.unknown == UNENCODABLE:
                return False
        start = char_end
    return True


@inline
def _offer_tokens(model: Unigram, word: Bytes, start: int, lattice: Lattice) -> int:
    """Offer each token that starts at `start`, and return where the shortest ends."""
    node, end, shortest = ROOT, start, len(word) + 1
    while end < len(word):
        node, end = descend(model.tokens, node, word, end, False)
        if node == ABSENT:
            break
        token = model.tokens.values[unsigned(node)]
        if token != NO_VALUE:
            _offer(lattice, start, end, token, model.scores[unsigned(node)])
            shortest = min(shortest, end)
    return shortest


@inline
def _offer(lattice: Lattice, start: int, end: int, token: int, score: float) -> bool:
    """A tie goes to the earlier offer, which is the longer token."""
    at, total = unsigned(end), lattice.scores[unsigned(start)] + score
    if lattice.starts[at] != _UNREACHED and total <= lattice.scores[at]:
        return False
    lattice.scores[at], lattice.starts[at], lattice.tokens[at] = total, start, token
    return True


@inline
def _write_backwards(model: Unigram, word: Bytes, lattice: Lattice, out: Output, at: int) -> int:
    end = len(word)
    while end > 0:
        start, token = lattice.starts[end], lattice.tokens[end]
        if token == model.unknown:
            while start > 0 and lattice.tokens[start] == model.unknown:
                start = lattice.starts[start]
            at = _write_unknown(model, word, start, end, out, at)
        else:
            at = put_token(out, at, token, start, end)
        end = start
    return at


@inline
def _write_unknown(model: Unigram, word: Bytes, start: int, end: int, out: Output, at: int) -> int:
    """A run of unknown characters may be a token as a whole, or have tokens for its bytes."""
    token = value_of(model.tokens, word, start, end, False)
    if token != NO_VALUE:
        return put_token(out, at, token, start, end)
    if not has_byte_tokens(model.byte_ids, word, start, end):
        return put_token(out, at, model.unknown, start, end)
    for byte in range(end - 1, start - 1, -1):
        at = put_token(out, at, model.byte_ids[word[byte]], start, end)
    return at


@inline
def _reverse(out: Output, left: int, right: int) -> None:
    while left < right:
        token, start, end = out.ids[left], out.spans[left, 0], out.spans[left, 1]
        put_token(out, left, out.ids[right], out.spans[right, 0], out.spans[right, 1])
        put_token(out, right, token, start, end)
        left, right = left + 1, right - 1
