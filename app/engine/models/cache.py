"""The tokens of words that were seen before, in front of every model.

    buckets   [ slot | slot ]              one cache line, the word last used first
    slot      [ the word's bytes | tag ]   tag: [ entry | the word's size ]
    entry     an id, if the word is that one token, as most words are;
              otherwise the complement of the word's number in `known`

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
    LANES,
    WORD_BYTES,
    copy_block,
    differing_bytes,
    folded_product,
    lanes_below,
    load_word,
    low_bits,
    prefetch,
    select,
    trailing_zeros,
    unsigned,
)
from app.engine.kernels.memory import aligned_zeros, reused
from app.engine.models.base import Model, Output, Words

MAX_KEY_BYTES = BLOCK_BYTES - 4
_SIZE_BITS = 5
_SIZE_MASK = (1 << _SIZE_BITS) - 1
_SLOT, _TAG, _BUCKET = BLOCK_INTS, BLOCK_INTS - 1, 2 * BLOCK_INTS  # counted in ints
_EMPTY_WORD = ~0  # the first in `known`, with no tokens
_VACANT = _EMPTY_WORD << _SIZE_BITS
_ABSENT = -1 << 31  # less than any entry

_MAX_BUCKETS = 1 << 18
_TOKENS_PER_BUCKET, _MAX_TOKENS = 8, 1 << 20
_FULL_SHARE = 0.8  # the rest spares most batches from enlarging it
_ROUND = 2 * LANES  # words looked up together, a bit each in an integer
_HEAD_FACTOR, _WORD_FACTOR = 0x2D358DCCAA6C78A6, 0x4B33A62ED433D4A3
_SALT = 0x2545F4914F6CDD1D


class Lookup(NamedTuple):
    entries: Ints  # per piece; an added token's is its id
    missed: IntRows  # the new words, each with its bucket for a TOKEN


class Cache:
    def __init__(self, model: Model, expected_words: int) -> None:
        buckets = min(1 << expected_words.bit_length(), _MAX_BUCKETS)
        self._model = model
        self._slots = aligned_zeros(buckets * _BUCKET, np.int32)
        self._slots[_TAG::_SLOT] = _VACANT
        room = min(buckets * _TOKENS_PER_BUCKET, _MAX_TOKENS)
        self.known = self._usual = _output(room, aligned_zeros)
        self._full = room * _FULL_SHARE
        self._count = 1  # of the words in `known`
        self.is_spent = False  # then it must forget before the next batch

    def seed(self, words: Batch) -> None:
        """With words that are likely to come, the likeliest last."""
        self.look_up(words)
        self.forget()

    def look_up(self, batch: Batch) -> Ints:
        """Each piece's entry, and at least LANES spare ones."""
        entries, missed = found = _lookup_for(len(batch.pieces))
        count, size = _look_up(self._slots, batch, found, self._count)
        if count:
            self._encode(Words(batch.text, missed[:count], size))
        return entries

    def forget(self) -> None:
        """Start `known` afresh. Words of one token do not need it, and stay."""
        tags = self._slots[_TAG::_SLOT]
        tags[tags < _VACANT] = _VACANT
        self._count = 1
        self.known, self.is_spent = self._usual, False

    def _encode(self, words: Words) -> None:
        self.is_spent = True  # if this fails, slots name words that do not exist
        first = self._count
        used = max(first, self.known.bounds.item(first))
        needed = used + words.size * self._model.tokens_per_byte
        if needed > len(self.known.ids) - BLOCK_INTS:
            self.known = _enlarged(self.known, used, needed)
        ids, spans, bounds = self.known
        out = Output(ids, spans, bounds[first:])
        self._model.encode(words, out)
        _inline_single_tokens(self._slots, words.pieces, out, first)
        self._count += len(words.pieces)
        self.is_spent = bounds.item(self._count) > self._full or self.known is not self._usual


@reused
def _lookup_for(pieces: int) -> Lookup:
    return Lookup(np.empty(pieces + _ROUND, np.int32), np.empty((pieces, 3), np.int32))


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
def _look_up(slots: Ints, batch: Batch, found: Lookup, next_word: int) -> tuple[int, int]:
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
            entry = _entry_in(slots, bucket, batch.text, start, end) if start < end else _EMPTY_WORD
            if entry == _ABSENT:
                entry = _entry_in(slots, bucket + _SLOT, batch.text, start, end)
                if entry == _ABSENT:
                    entry = ~(next_word + missed)
                    set_piece(found.missed, missed, start, end, bucket)
                    missed, missed_size = missed + 1, missed_size + end - start
                _put_first(slots, bucket, batch.text, (start, end), entry)
            found.entries[index] = entry
    return missed, missed_size


@inline
def _find_buckets(slots: Ints, batch: Batch, entries: Ints, first: int) -> None:
    """A round ahead of reading them, so that they have arrived by then."""
    for index in range(first, min(first + _ROUND, len(batch.pieces))):
        start, end, _ = piece_at(batch.pieces, index)
        bucket = entries[unsigned(index)] = _bucket(slots, batch.text, start, end)
        prefetch(slots, bucket)


@inline
def _read_buckets(slots: Ints, batch: Batch, entries: Ints, first: int) -> int:
    """Replace buckets with entries. Return a bit for each word that is not in front."""
    count = min(_ROUND, len(batch.pieces) - first)
    for index in range(first, first + count):
        start, end, token = piece_at(batch.pieces, index)
        entry = _entry_in(slots, entries[unsigned(index)], batch.text, start, end)
        entries[unsigned(index)] = select(token >= 0, token, entry)
    absent = lanes_below(entries, first, _ABSENT + 1)
    absent |= lanes_below(entries, first + LANES, _ABSENT + 1) << LANES
    return int(absent & low_bits(count))


@inline
def _bucket(slots: Ints, text: Bytes, start: int, end: int) -> int:
    """By the word's size and its two ends. Slots hold whole words, so a clash is only a miss."""
    size = end - start
    short = min(size, WORD_BYTES)
    ends = load_word(text, start) * _HEAD_FACTOR + load_word(text, end - short)
    # Bytes past a short word have reached only the high bits, which the shift drops.
    key = (ends << (-8 * short & 63)) + size
    return int(folded_product(key ^ _SALT, _WORD_FACTOR) & len(slots) - _BUCKET)


@inline
def _entry_in(slots: Ints, slot: int, text: Bytes, start: int, end: int) -> int:
    """The word's entry, or _ABSENT if the slot holds another."""
    size, tag = end - start, slots[unsigned(slot + _TAG)]
    differences = differing_bytes(slots, slot, text, start) & (1 << (size & 63)) - 1
    return int(select(differences | tag & _SIZE_MASK ^ size, _ABSENT, tag >> _SIZE_BITS))


@inline
def _put_first(slots: Ints, bucket: int, text: Bytes, span: tuple[int, int], entry: int) -> None:
    start, end = span
    if end - start <= MAX_KEY_BYTES and ~entry < 1 << 31 - _SIZE_BITS:
        copy_block(slots, bucket + _SLOT, slots, bucket)
        copy_block(slots, bucket, text, start)
        slots[bucket + _TAG] = entry << _SIZE_BITS | end - start


@kernel
def _inline_single_tokens(slots: Ints, words: IntRows, out: Output, first_word: int) -> None:
    for word in range(len(words)):
        start, end, bucket = piece_at(words, word)
        at, size = out.bounds[word], end - start
        is_whole = (out.spans[at, 0] == 0) & (out.spans[at, 1] == size)
        if (out.bounds[word + 1] == at + 1) & is_whole & (out.ids[at] >= 0):
            for tag in range(bucket + _TAG, bucket + _BUCKET, _SLOT):
                if slots[tag] >> _SIZE_BITS == ~(first_word + word):
                    slots[tag] = out.ids[at] << _SIZE_BITS | size
