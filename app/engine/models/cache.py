"""The tokens of words that were seen before, in front of every model.

    buckets   [ slot | slot ]              one cache line, the newer word first
    slot      [ the word's bytes | tag ]   tag: [ entry | the word's size ]
    entries   an Output, in which entry i is word i

A batch's new words are numbered as they are met, and then encoded together. A cache belongs to
one thread at a time.
"""

import mmap
from typing import NamedTuple

import numpy as np

from app.engine.batch import PLAIN, Batch, piece_at, set_piece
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
    unsigned,
)
from app.engine.models.base import Model, Output, Words

MAX_KEY_BYTES = BLOCK_BYTES - 4
_SIZE_BITS = 5
_SIZE_MASK = (1 << _SIZE_BITS) - 1
_SLOT, _TAG, _BUCKET = BLOCK_INTS, BLOCK_INTS - 1, 2 * BLOCK_INTS  # counted in ints
_EMPTY_WORD = 0  # the entry with no tokens, which a vacant slot names

_MIN_BUCKETS, _MAX_BUCKETS = 1 << 12, 1 << 18
_TOKENS_PER_BUCKET = 4
_LOOKAHEAD = 24  # words between asking for a bucket and reading it
_HEAD_SALT, _TAIL_SALT = 0x2D358DCCAA6C78A5, 0x4B33A62ED433D4A3


class Lookup(NamedTuple):
    entries: Ints  # per piece, its entry, or the complement of an added token's id
    missed: IntRows


class Cache:
    """`seeds` are words that are likely to come, the likeliest last."""

    def __init__(self, model: Model, seeds: Batch) -> None:
        buckets = min(max(1 << len(seeds.pieces).bit_length(), _MIN_BUCKETS), _MAX_BUCKETS)
        self._model = model
        self._slots = _aligned_zeros(buckets * _BUCKET)
        self._count = _EMPTY_WORD + 1
        self.entries = _output(BLOCK_INTS)
        self.entries.bounds[: self._count + 1] = 0
        self.look_up(seeds)
        self._seeds = self._count
        self._room = self._used() + buckets * _TOKENS_PER_BUCKET
        self._resize(self._room)

    def look_up(self, batch: Batch) -> Ints:
        """Each piece's entry, or the complement of its id if it is an added token."""
        found = Lookup(np.empty(len(batch.pieces), np.int32), np.empty_like(batch.pieces))
        missed, size = _look_up(self._slots, batch, found, self._count)
        if missed:
            needed = self._used() + size * self._model.tokens_per_byte
            if needed > len(self.entries.ids) - BLOCK_INTS:
                self._resize(needed)
            ids, spans, bounds = self.entries
            words = Words(batch.text, found.missed[:missed], size)
            self._model.encode(words, Output(ids, spans, bounds[self._count :]))
            self._count += missed
        return found.entries

    def tidy(self) -> None:
        """Between batches: a cache that outgrew its room forgets all but its seeds."""
        if len(self.entries.ids) > self._room + BLOCK_INTS:
            tags = self._slots[_TAG::_SLOT]
            tags[tags >= self._seeds << _SIZE_BITS] = _EMPTY_WORD
            self._count = self._seeds
            self._resize(self._room)

    def _used(self) -> int:
        return max(self._count, self.entries.bounds.item(self._count))

    def _resize(self, room: int) -> None:
        resized, used = _output(room + BLOCK_INTS), self._used() + 1
        for new, old in zip(resized, self.entries, strict=True):
            new[:used] = old[:used]
        self.entries = resized


def _output(room: int) -> Output:
    return Output(np.empty(room, np.int32), np.empty((room, 2), np.int32), np.empty(room, np.int32))


def _aligned_zeros(count: int) -> Ints:
    """NumPy asks for huge pages, but does not align to a cache line."""
    zeros = np.zeros(count + mmap.PAGESIZE, np.int32)
    skipped = -zeros.ctypes.data % mmap.PAGESIZE // zeros.itemsize
    return zeros[skipped : skipped + count]


@kernel
def _look_up(slots: Ints, batch: Batch, found: Lookup, next_entry: int) -> tuple[int, int]:
    """Return how many words were new, and their size in all."""
    text, pieces, entries = batch.text, batch.pieces, found.entries
    missed = missed_size = 0
    for index in range(-_LOOKAHEAD, len(pieces)):
        if index + _LOOKAHEAD < len(pieces):
            start, end, _ = piece_at(pieces, index + _LOOKAHEAD)
            bucket = _hash(text, start, end) & len(slots) - _BUCKET
            entries[unsigned(index + _LOOKAHEAD)] = bucket
            prefetch(slots, bucket)
        if index < 0:
            continue
        start, end, token = piece_at(pieces, index)
        bucket, size = entries[unsigned(index)], end - start
        entry = _entry_in(slots, bucket, text, start, size)
        entry |= _entry_in(slots, bucket + _SLOT, text, start, size)
        if token >= 0:
            entry = ~token
        elif entry == _EMPTY_WORD and size:
            entry = next_entry + missed
            _remember(slots, bucket, text, start, size, entry)
            set_piece(found.missed, missed, start, end, PLAIN)
            missed, missed_size = missed + 1, missed_size + size
        entries[unsigned(index)] = entry
    return missed, missed_size


@inline
def _hash(text: Bytes, start: int, end: int) -> int:
    """Of the word's size and its two ends. Slots hold whole words, so a clash is only a miss."""
    size = end - start
    beyond = 8 * (WORD_BYTES - min(size, WORD_BYTES)) & 63
    head = load_word(text, start) << beyond
    tail = load_word(text, max(start, end - WORD_BYTES)) << beyond
    return int(folded_product(head ^ _HEAD_SALT, (tail ^ _TAIL_SALT) + size))


@inline
def _entry_in(slots: Ints, slot: int, text: Bytes, start: int, size: int) -> int:
    """The slot's entry if it holds this word, and otherwise zero."""
    tag = slots[unsigned(slot + _TAG)] + 0
    differences = differing_bytes(slots, slot, text, start) & (1 << (size & _SIZE_MASK)) - 1
    return 0 if differences | (tag & _SIZE_MASK) ^ size else tag >> _SIZE_BITS


@inline
def _remember(slots: Ints, bucket: int, text: Bytes, start: int, size: int, entry: int) -> None:
    if size <= MAX_KEY_BYTES and entry < 1 << 31 - _SIZE_BITS:
        copy_block(slots, bucket + _SLOT, slots, bucket)
        copy_block(slots, bucket, text, start)
        slots[bucket + _TAG] = entry << _SIZE_BITS | size
