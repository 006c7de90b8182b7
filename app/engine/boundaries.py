"""How good a place to cut a text each position is."""

from functools import cache

import numpy as np

from app.engine.batch import batch_of
from app.engine.graphemes import Graphemes, grapheme_end, graphemes
from app.engine.kernels.char_table import char_table, char_value
from app.engine.kernels.compiler import Bools, Bytes, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import unsigned
from app.engine.kernels.utf8 import count_chars, read_char
from app.engine.unicode import CharSet, chars, regex_property
from app.engine.unicode.charset import CODE_POINTS

# From worst to best. CHARACTER is inside a grapheme or an added token, and PIECE is where the
# pre-tokenizer splits. Spaces go with the word after them, as they do in most vocabularies, and
# line breaks go with the line before them.
CHARACTER, GRAPHEME, TOKEN, PIECE, WORD, SENTENCE, LINE, PARAGRAPH = range(8)

# A _STOP ends a sentence if a space follows, and a _WIDE_STOP, as in Chinese, needs none.
_OTHER, _SPACE, _NEWLINE, _STOP, _WIDE_STOP, _CLOSER = range(6)


def boundary_ranks(text: str, spans: IntRows, words: Ints, added: Bools) -> Bytes:
    """A rank for each of the len(text) + 1 positions, given the text's tokens."""
    ranks = np.full(len(text) + 1, CHARACTER, np.uint8)
    batch = batch_of([text])
    _rank_text(batch.text, int(batch.pieces[0, 1]), graphemes(), _kinds(), ranks)
    _rank_tokens(spans, words, added, ranks)
    ranks[0] = ranks[-1] = PARAGRAPH
    return ranks


@cache
def _kinds() -> Ints:
    def having(name: str) -> CharSet:
        return regex_property(name) or CharSet.of("")

    members = {
        _SPACE: chars("white_space") - CharSet.of("\xa0\u2007\u202f"),  # those forbid a break
        _NEWLINE: CharSet.of("\n\r\v\f\x85\u2028\u2029"),
        _STOP: having("Sentence_Terminal") | CharSet.of("…"),
        _WIDE_STOP: CharSet.of("。｡！？"),
        _CLOSER: having("Close_Punctuation") | having("Final_Punctuation") | CharSet.of("\"'"),
    }
    kinds = np.full(CODE_POINTS, _OTHER, np.int32)
    for kind, characters in members.items():
        kinds[characters.mask()] = kind
    return char_table(kinds)


@kernel
def _rank_text(text: Bytes, end: int, rules: Graphemes, kinds: Ints, ranks: Bytes) -> None:
    at = position = newlines = 0
    previous = _OTHER  # closing quotes and brackets after a stop count as the stop
    while at < end:
        kind = char_value(kinds, read_char(text, at)[0])
        ranks[unsigned(position)] = _rank(previous, kind, newlines)
        newlines = newlines + 1 if kind == _NEWLINE else newlines * (kind == _SPACE)
        if kind != _CLOSER or previous not in (_STOP, _WIDE_STOP):
            previous = kind
        following = grapheme_end(rules, text, at, end)
        position += 1 if following == at + 1 else count_chars(text, at, following)
        at = following


@inline
def _rank(before: int, after: int, newlines: int) -> int:
    """`newlines` counts those since the last visible character."""
    if before == _NEWLINE:
        return PARAGRAPH if newlines > 1 else LINE
    if after in (_SPACE, _NEWLINE):
        if before in (_STOP, _WIDE_STOP):
            return SENTENCE
        return GRAPHEME if before == _SPACE else WORD
    return SENTENCE if before == _WIDE_STOP and after == _OTHER else GRAPHEME


@kernel
def _rank_tokens(spans: IntRows, words: Ints, added: Bools, ranks: Bytes) -> None:
    reached = 0
    for index in range(len(words)):
        start, end = spans[index, 0], spans[index, 1]
        if start >= reached and ranks[start] == GRAPHEME:
            ranks[start] = PIECE if index and words[index] != words[index - 1] else TOKEN
        if added[index]:
            for inside in range(max(start + 1, reached), end):
                ranks[inside] = CHARACTER
        reached = max(reached, end)
