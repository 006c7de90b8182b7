"""WordLevel: a word is one token."""

from typing import NamedTuple

from app.engine.batch import piece_at
from app.engine.kernels.compiler import kernel
from app.engine.kernels.trie import NO_VALUE, Trie, trie_of, value_of
from app.engine.models.base import UNENCODABLE, Output, Words, put_token


class WordLevel(NamedTuple):
    tokens: Trie
    unknown: int
    tokens_per_byte: int = 1

    def encode(self, words: Words, out: Output) -> None:
        _encode(self, words, out)


def word_level(vocab: dict[str, int], unknown: str) -> WordLevel:
    return WordLevel(trie_of(vocab), vocab.get(unknown, UNENCODABLE))


@kernel
def _encode(model: WordLevel, words: Words, out: Output) -> None:
    for word in range(len(words.pieces)):
        start, end, _ = piece_at(words.pieces, word)
        token = value_of(model.tokens, words.text, start, end, False)
        token = model.unknown if token == NO_VALUE else token
        out.bounds[word + 1] = put_token(out, out.bounds[word], token, 0, end - start)
