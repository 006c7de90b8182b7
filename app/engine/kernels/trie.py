"""A set of strings that can be walked one character at a time."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from app.engine.kernels.compiler import Bytes, Ints, inline
from app.engine.kernels.machine import unsigned
from app.engine.kernels.pair_table import ABSENT, KEY_BITS, PairTable, pair_table, pair_value
from app.engine.kernels.utf8 import read_unit
from app.errors import ConfigError

ROOT = 0
NO_VALUE = -1
_MAX_NODES = (1 << KEY_BITS) - 1


class Trie(NamedTuple):
    edges: PairTable  # (node, character) -> child
    values: Ints  # per node, the value of the string that ends there


def code_points(strings: Collection[str]) -> tuple[Ints, Ints]:
    """All the strings' characters in one array, and where each string starts and the last ends."""
    chars = np.frombuffer("".join(strings).encode("utf-32-le"), np.int32)
    bounds = np.zeros(len(strings) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, strings), np.int32, len(strings)), out=bounds[1:])
    return chars, bounds


def trie_of(values: dict[str, int]) -> Trie:
    """Grow the trie a level at a time, advancing all the strings together."""
    chars, bounds = code_points(values)
    lengths = np.diff(bounds)
    nodes = np.full(len(values), ROOT)
    unfinished = np.flatnonzero(lengths)
    levels = [np.empty(0, np.int64)]
    size, depth = 1, 0
    while len(unfinished):
        steps = nodes[unfinished] << KEY_BITS | chars[bounds[unfinished] + depth]
        edges, children = np.unique(steps, return_inverse=True)
        nodes[unfinished] = size + children
        levels.append(edges)
        size, depth = size + len(edges), depth + 1
        unfinished = unfinished[lengths[unfinished] > depth]
        if size > _MAX_NODES:
            raise ConfigError(f"model.vocab: it has over {_MAX_NODES:,} distinct prefixes")

    ends = np.full(size, NO_VALUE, np.int32)
    ends[nodes] = list(values.values())
    parents, labels = np.divmod(np.concatenate(levels), 1 << KEY_BITS)
    return Trie(pair_table(parents, labels, np.arange(1, size)), ends)


@inline
def descend(trie: Trie, node: int, text: Bytes, at: int, bytewise: bool) -> tuple[int, int]:
    """The child along the character at `at`, or ABSENT, and where the next character starts."""
    char, following = read_unit(text, at, bytewise)
    return pair_value(trie.edges, node, char), following


@inline
def longest_prefix(trie: Trie, node: int, text: Bytes, start: int, end: int) -> tuple[int, int]:
    """The value and the end of the longest string below `node` that the text starts with."""
    value, stop = NO_VALUE, start
    while start < end:
        node, start = descend(trie, node, text, start, False)
        if node == ABSENT:
            break
        if trie.values[unsigned(node)] != NO_VALUE:
            value, stop = trie.values[unsigned(node)], start
    return value, stop


@inline
def node_of(trie: Trie, text: Bytes, start: int, end: int, bytewise: bool) -> int:
    node = ROOT
    while start < end and node != ABSENT:
        node, start = descend(trie, node, text, start, bytewise)
    return node


@inline
def value_of(trie: Trie, text: Bytes, start: int, end: int, bytewise: bool) -> int:
    node = node_of(trie, text, start, end, bytewise)
    return NO_VALUE if node == ABSENT else trie.values[node]
