"""Unigram: the likeliest way to cover a word with tokens."""

from typing import NamedTuple

import numpy as np

from app.engine.batch import piece_at
from app.engine.kernels.compiler import Bytes, Ints, inline, kernel
from app.engine.kernels.machine import unsigned
from app.engine.kernels.trie import NO_VALUE, trie_of, value_of
from app.engine.models.base import (
    UNENCODABLE,
    Output,
    Words,
    byte_token_ids,
    has_byte_tokens,
    put_token,
)
from app.engine.models.lattice import (
    BEST_NODE,
    BEST_START,
    IMPOSSIBLE,
    OFFSET,
    UNKNOWN,
    Lattice,
    Scores,
    append_word,
    find_paths,
    lattice_for,
)
from app.spec import models as spec

_UNKNOWN_PENALTY = 10.0
_GROUP = 128  # the words in a lattice


class Unigram(NamedTuple):
    scores: Scores
    byte_ids: Ints
    unknown: int
    longest_token: int
    tokens_per_byte: int = 1

    def encode(self, words: Words, out: Output) -> None:
        _encode(self, words, out, lattice_for(words.size + _GROUP, self.longest_token))


def unigram(model: spec.Unigram) -> Unigram:
    vocab, scores = model.token_ids(), model.scores()
    tokens = trie_of(vocab)
    of_nodes = np.where(tokens.values == NO_VALUE, IMPOSSIBLE, scores[tokens.values])
    return Unigram(
        Scores(tokens, of_nodes, float(scores.min()) - _UNKNOWN_PENALTY),
        np.array(byte_token_ids(vocab if model.byte_fallback else {}), np.int32),
        UNENCODABLE if model.unk_id is None else model.unk_id,
        max(map(len, vocab)),
    )


@kernel
def _encode(model: Unigram, words: Words, out: Output, lattice: Lattice) -> None:
    for first in range(0, len(words.pieces), _GROUP):
        group, size = range(first, min(first + _GROUP, len(words.pieces))), 0
        for index in group:
            start, end, _ = piece_at(words.pieces, index)
            size = append_word(lattice, size, words.text[start:end])
            out.bounds[index + 1] = size  # until its tokens are written
        find_paths(model.scores, lattice, size)
        position = 0
        for index in group:
            start, end, _ = piece_at(words.pieces, index)
            at, following = out.bounds[index], out.bounds[index + 1]
            span = position, following - 1
            count = _write_backwards(model, words.text[start:end], lattice, span, out, at)
            _reverse(out, at, count - 1)
            position, out.bounds[index + 1] = following, count


@inline
def _write_backwards(
    model: Unigram, word: Bytes, lattice: Lattice, span: tuple[int, int], out: Output, at: int
) -> int:
    positions, (first, end) = lattice.positions, span
    if model.unknown == UNENCODABLE:
        # The reference fails if any position is best reached by an unknown, on the path or not.
        for position in range(first + 1, end + 1):
            if positions[position, BEST_NODE] == UNKNOWN:
                return put_token(out, at, UNENCODABLE, 0, len(word))
    while end > first:
        start, token = positions[unsigned(end), BEST_START], _token_before(model, lattice, end)
        if token == model.unknown:
            while start > first and _token_before(model, lattice, start) == model.unknown:
                start = positions[start, BEST_START]
            at = _write_unknown(
                model, word, positions[start, OFFSET], positions[end, OFFSET], out, at
            )
        else:
            at = put_token(out, at, token, positions[start, OFFSET], positions[end, OFFSET])
        end = start
    return at


@inline
def _token_before(model: Unigram, lattice: Lattice, position: int) -> int:
    node = lattice.positions[unsigned(position), BEST_NODE]
    return model.unknown if node == UNKNOWN else model.scores.tokens.values[unsigned(node)]


@inline
def _write_unknown(model: Unigram, word: Bytes, start: int, end: int, out: Output, at: int) -> int:
    """A run of unknown characters may be a token as a whole, or have tokens for its bytes."""
    token = value_of(model.scores.tokens, word, start, end, False)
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
