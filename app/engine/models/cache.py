"""The tokens of words that were seen before, in front of every model.

    buckets   [ slot | slot ]              one cache line, the word last used first
    slot      [ the word's bytes | tag ]   tag: [ entry | the word's size ]
    entry     the complement of an id, if the word is that one token, as most words are;
              otherwise the word's number in `known`

A batch's new words are numbered as they are met, and then encoded together. A cache belongs to
one thread at a time.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.engine.batch import Batch, piece_at, set_piece
from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline, kernel
from app.engine.kernels.machine import (
    BLOCK_BYTES,
    BLOCK_INTS,
    WORD_BYTES,
    copy_block,
    differing_bytes,
    folded_product,
    load_word,
    prefetch,
    select,
    trailing_zeros,
    unsigned,
)
from app.engine.kernels.memory import aligned_zeros
from app.engine.models.base import Model, Output, Words

MAX_KEY_BYTES = BLOCK_BYTES - 4
_SIZE_BITS = 5
_SIZE_MASK = (1 << _SIZE_BITS) - 1
_SLOT, _TAG, _BUCKET = BLOCK_INTS, BLOCK_INTS - 1, 2 * BLOCK_INTS  # counted in ints
_EMPTY_WORD = 0  # the entry with no tokens, which a vacant slot names

_MAX_BUCKETS = 1 << 18
_TOKENS_PER_BUCKET, _MAX_TOKENS = 8, 1 << 20
_FULL_SHARE = 0.8  # the rest spares most batches from enlarging it
_ROUND = 63  # words looked up together, a bit each in a positive integer
_HEAD_SALT, _TAIL_SALT = 0x2D358DCCAA6C78A5, 0x4B33A62ED433D4A3


class Lookup(NamedTuple):
    entries: Ints  # per piece; an added token's is the complement of its id
    missed: IntRows  # the new words, each with its bucket for a TOKEN


class Cache:
    def __init__(self, model: Model, expected_words: int) -> None:
        buckets = min(1 << expected_words.bit_length(), _MAX_BUCKETS)
        self._model = model
        self._slots = aligned_zeros(buckets * _BUCKET, np.int32)
        room = min(buckets * _TOKENS_PER_BUCKET, _MAX_TOKENS)
        self.known = self._usual = _output(room, aligned_zeros)
        self._full = room * _FULL_SHARE
        self._count = _EMPTY_WORD + 1
        self._is_sound = True

    def seed(self, words: Batch) -> None:
        """With words that are likely to come, the likeliest last."""
        self.look_up(words)
        self._forget()

    def look_up(self, batch: Batch) -> Ints:
        """Each piece's entry."""
        pieces = batch.pieces
        found = Lookup(np.empty(len(pieces), np.int32), np.empty(pieces.shape, np.int32))
        missed, size = _look_up(self._slots, batch, found, self._count)
        if missed:
            self._is_sound = False  # slots name entries that do not exist yet
            self._encode(Words(batch.text, found.missed[:missed], size))
            self._is_sound = True
        return found.entries

    def tidy(self) -> None:
        """Between batches: start again when the usual room runs out, or after an error."""
        is_full = self.known.bounds.item(self._count) > self._full
        if is_full or self.known is not self._usual or not self._is_sound:
            self._forget()

    def _encode(self, words: Words) -> None:
        first = self._count
        used = max(first, self.known.bounds.item(first))
        needed = used + words.size * self._model.tokens_per_byte
        if needed > len(self.known.ids) - BLOCK_INTS:
            self.known = _enlarged(self.known, used, needed)
        out = Output(self.known.ids, self.known.spans, self.known.bounds[first:])
        self._model.encode(words, out)
        _inline_single_tokens(self._slots, words.pieces, out, first)
        self._count += len(words.pieces)

    def _forget(self) -> None:
        """Start `known` afresh. Words of one token do not need it, and stay."""
        tags = self._slots[_TAG::_SLOT]
        tags[tags > 0] = _EMPTY_WORD
        self._count = _EMPTY_WORD + 1
        self.known, self._is_sound = self._usual, True


def _output(room: int, allocate: Callable[[int, type], Ints]) -> Output:
    size = room + BLOCK_INTS
    ids, spans, bounds = (allocate(width * size, np.int32) for width in (1, 2, 1))
    return Output(ids, spans.reshape(size, 2), bounds)


def _enlarged(known: Output, used: int, room: int) -> Output:
    enlarged = _output(room, np.empty)
    for new, old in zip(enlarged, known, strict=True):
        new[: used + 1] = old[: used + 1]
    return enlarged


@kernel
def _look_up(slots: Ints, batch: Batch, found: Lookup, next_entry: int) -> tuple[int, int]:
    """Return how many words were new, and their size in all."""
    missed = missed_size = 0
    _find_buckets(slots, batch, found.entries, 0)
    for first in range(0, len(batch.pieces), _ROUND):
        _find_buckets(slots, batch, found.entries, first + _ROUND)
        absent = _read_buckets(slots, batch, found.entries, first)
        while absent:
            index = first + trailing_zeros(absent)
            absent &= absent - 1
            start, end, _ = piece_at(batch.pieces, index)
            bucket = _bucket(slots, batch.text, start, end)
            # The word may have come to the front earlier in this round.
            entry = _entry_in(slots, bucket, batch.text, start, end)
            if entry == _EMPTY_WORD and start < end:
                entry = _entry_in(slots, bucket + _SLOT, batch.text, start, end)
                if entry == _EMPTY_WORD:
                    entry = next_entry + missed
                    set_piece(found.missed, missed, start, end, bucket)
                    missed, missed_size = missed + 1, missed_size + end - start
                _put_first(slots, bucket, batch.text, (start, end), entry)
            found.entries[index] = entry
    return missed, missed_size


@inline
def _find_buckets(slots: Ints, batch: Batch, entries: Ints, first: int) -> None:
    """A round ahead of reading them, so that they have arrived by then."""
    for index in range(first, min(first + _ROUND, len(entries))):
        start, end, _ = piece_at(batch.pieces, index)
        bucket = entries[unsigned(index)] = _bucket(slots, batch.text, start, end)
        prefetch(slots, bucket)


@inline
def _read_buckets(slots: Ints, batch: Batch, entries: Ints, first: int) -> int:
    """Replace buckets with entries. Return a bit for each word that is not in front."""
    absent = 0
    for index in range(first, min(first + _ROUND, len(entries))):
        start, end, token = piece_at(batch.pieces, index)
        entry = _entry_in(slots, entries[unsigned(index)], batch.text, start, end)
        entry = entries[unsigned(index)] = select(token >= 0, ~token, entry)
        absent |= (entry == _EMPTY_WORD) << index - first
    return absent


@inline
def _bucket(slots: Ints, text: Bytes, start: int, end: int) -> int:
    """By the word's size and its two ends. Slots hold whole words, so a clash is only a miss."""
    size = end - start
    beyond = 8 * (WORD_BYTES - min(size, WORD_BYTES)) & 63
    head = load_word(text, start) << beyond
    tail = load_word(text, max(start, end - WORD_BYTES)) << beyond
    return int(folded_product(head ^ _HEAD_SALT, (tail ^ _TAIL_SALT) + size) & len(slots) - _BUCKET)


@inline
def _entry_in(slots: Ints, slot: int, text: Bytes, start: int, end: int) -> int:
    """The word's entry, or _EMPTY_WORD if the slot holds another."""
    size = min(end - start, _SIZE_MASK)
    tag = slots[unsigned(slot + _TAG)] ^ size
    differences = differing_bytes(slots, slot, text, start) & (1 << size) - 1
    return int(select(differences | tag & _SIZE_MASK, _EMPTY_WORD, tag >> _SIZE_BITS))


@inline
def _put_first(slots: Ints, bucket: int, text: Bytes, span: tuple[int, int], entry: int) -> None:
    start, end = span
    if end - start <= MAX_KEY_BYTES and entry < 1 << 31 - _SIZE_BITS:
        copy_block(slots, bucket + _SLOT, slots, bucket)
        copy_block(slots, bucket, text, start)
        slots[bucket + _TAG] = entry << _SIZE_BITS | end - start


@kernel
def _inline_single_tokens(slots: Ints, words: IntRows, out: Output, first_entry: int) -> None:
    for word in range(len(words)):
        start, end, bucket = piece_at(words, word)
        at, size = out.bounds[word], end - start
        is_whole = (out.spans[at, 0] == 0) & (out.spans[at, 1] == size)
        if (out.bounds[word + 1] == at + 1) & is_whole & (out.ids[at] >= 0):
            for tag in range(bucket + _TAG, bucket + _BUCKET, _SLOT):
                if slots[tag] >> _SIZE_BITS == first_entry + word:
                    slots[tag] = ~out.ids[at] << _SIZE_BITS | size
