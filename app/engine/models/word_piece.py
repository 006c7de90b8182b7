"""WordPiece: the longest token first, and the whole word unknown if any part of it is."""

from typing import NamedTuple

from app.engine.batch import batch_of, piece_at
from app.engine.kernels.compiler import Bytes, inline, kernel
from app.engine.kernels.pair_table import ABSENT
from app.engine.kernels.trie import NO_VALUE, ROOT, Trie, longest_prefix, node_of, trie_of
from app.engine.kernels.utf8 import count_chars
from app.engine.models.base import UNENCODABLE, Output, Words, put_token
from app.spec import models as spec


class WordPiece(NamedTuple):
    tokens: Trie
    continuations: int  # the node below which are the tokens that continue a word
    unknown: int
    max_chars: int
    tokens_per_byte: int = 1

    def encode(self, words: Words, out: Output) -> None:
        _encode(self, words, out)


def word_piece(model: spec.WordPiece) -> WordPiece:
    tokens = trie_of(model.vocab)
    prefix = model.continuing_subword_prefix
    continuations = _find_node(tokens, batch_of([prefix]).text, len(prefix.encode()))
    unknown = model.vocab.get(model.unk_token, UNENCODABLE)
    return WordPiece(tokens, continuations, unknown, model.max_input_chars_per_word)


@kernel
def _find_node(tokens: Trie, text: Bytes, size: int) -> int:
    return node_of(tokens, text, 0, size, False)


@kernel
def _encode(model: WordPiece, words: Words, out: Output) -> None:
    for word in range(len(words.pieces)):
        start, end, _ = piece_at(words.pieces, word)
        first = count = out.bounds[word]
        if end - start <= model.max_chars or count_chars(words.text, start, end) <= model.max_chars:
            count = _cover(model, words.text, start, end, out, first)
        if count == first:
            count = put_token(out, first, model.unknown, 0, end - start)
        out.bounds[word + 1] = count


@inline
def _cover(model: WordPiece, text: Bytes, start: int, end: int, out: Output, first: int) -> int:
    """Write the word's tokens from `first` on, or none of them."""
    at, node, count = start, ROOT, first
    while at < end and node != ABSENT:
        token, stop = longest_prefix(model.tokens, node, text, at, end)
        if token == NO_VALUE:
            break
        count = put_token(out, count, token, at - start, stop - start)
        at, node = stop, model.continuations
    return count if at == end else first
