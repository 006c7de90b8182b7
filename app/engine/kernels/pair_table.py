"""A fixed map from two small integers to a third, read without a branch or a probe.

A key's hash picks a group, and the group's pilot was searched for at load so that each of its
keys lands in a slot of its own. A slot is one word: [ left | right | value ].
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from app.engine.kernels.compiler import Longs, Shorts, inline, kernel
from app.engine.kernels.machine import folded_product, prefetch, unsigned
from app.engine.kernels.memory import aligned_zeros
from app.errors import ConfigError

KEY_BITS = 21
VALUE_BITS = 22
ABSENT = (1 << VALUE_BITS) - 1

_VACANT = -1  # its value reads as ABSENT
_MAX_LOAD = 0.85
_SLOTS_PER_GROUP = 4
_MIN_SLOTS = 64
_PILOTS = 1 << 16
_HALF_BITS = 32
_SALT, _MULTIPLIER = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


class PairTable(NamedTuple):
    pilots: Shorts
    slots: Longs


def pair_table(lefts: ArrayLike, rights: ArrayLike, values: ArrayLike) -> PairTable:
    """Where a pair is repeated, its last value counts."""
    keys = np.asarray(lefts, np.int64) << KEY_BITS | np.asarray(rights, np.int64)
    if len(keys) >= ABSENT:
        raise ConfigError(f"model: it needs a table of over {ABSENT:,} entries")
    keys, lasts = np.unique(keys[::-1], return_index=True)
    entries = keys << VALUE_BITS | np.asarray(values, np.int64)[::-1][lasts]

    size = max(_MIN_SLOTS, 1 << int(len(keys) / _MAX_LOAD).bit_length())
    table = PairTable(np.zeros(size // _SLOTS_PER_GROUP, np.uint16), aligned_zeros(size, np.int64))
    table.slots.fill(_VACANT)
    groups = np.empty_like(keys)
    _find_groups(table, keys, groups)
    # Crowded groups are the hardest to place, so they go first.
    order = np.argsort(groups - np.bincount(groups)[groups] * size)
    if not _place_groups(table, entries[order], groups[order]):
        raise ConfigError("model: two of its entries have the same hash")
    return table


@inline
def pair_value(table: PairTable, left: int, right: int) -> int:
    """The pair's value, or ABSENT. A pair with a negative member is always absent."""
    key = pair_key(left, right)
    return _value(table, key, _place(table, _hash(key)))


@inline
def pair_key(left: int, right: int) -> int:
    return left << KEY_BITS | right


@inline
def read_pairs(table: PairTable, keys: Longs, spare: Longs) -> None:
    """Replace many keys with their values. Each pass asks for the memory that the next reads."""
    for index in range(len(keys)):
        spare[index] = _hash(keys[index])
        prefetch(table.pilots, _group(table, spare[index]))
    for index in range(len(keys)):
        spare[index] = _place(table, spare[index])
        prefetch(table.slots, spare[index])
    for index in range(len(keys)):
        keys[index] = _value(table, keys[index], spare[index])


@inline
def _place(table: PairTable, hashed: int) -> int:
    return _slot(table, hashed, table.pilots[_group(table, hashed)])


@inline
def _value(table: PairTable, key: int, slot: int) -> int:
    """Only the right key cancels a slot's upper bits."""
    value: int = min(unsigned(table.slots[unsigned(slot)] ^ key << VALUE_BITS), unsigned(ABSENT))
    return value + 0


@inline
def _hash(key: int) -> int:
    return int(folded_product(key ^ _SALT, _MULTIPLIER))


@inline
def _group(table: PairTable, hashed: int) -> int:
    return int(unsigned(hashed & len(table.pilots) - 1))


@inline
def _slot(table: PairTable, hashed: int, pilot: int) -> int:
    mixed = (hashed ^ pilot * _MULTIPLIER) * _SALT
    return int(unsigned(mixed >> _HALF_BITS & len(table.slots) - 1))


@kernel
def _find_groups(table: PairTable, keys: Longs, groups: Longs) -> None:
    for index, key in enumerate(keys):
        groups[index] = _group(table, _hash(key))


@kernel
def _place_groups(table: PairTable, entries: Longs, groups: Longs) -> bool:
    first = 0
    for end in range(1, len(entries) + 1):
        if end < len(entries) and groups[end] == groups[first]:
            continue
        pilot = 0
        while not _try_pilot(table, entries[first:end], pilot):
            pilot += 1
            if pilot == _PILOTS:
                return False
        table.pilots[groups[first]] = pilot
        first = end
    return True


@inline
def _try_pilot(table: PairTable, entries: Longs, pilot: int) -> bool:
    """Place all of a group's entries, or none."""
    for placed in range(len(entries)):
        slot = _slot(table, _hash(unsigned(entries[placed]) >> VALUE_BITS), pilot)
        if table.slots[slot] != _VACANT:
            for index in range(placed):
                hashed = _hash(unsigned(entries[index]) >> VALUE_BITS)
                table.slots[_slot(table, hashed, pilot)] = _VACANT
            return False
        table.slots[slot] = entries[placed]
    return True
