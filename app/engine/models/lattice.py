"""The best path through each of a group of words, by Viterbi's algorithm.

    chars    h e l l o | w o r l d |      a boundary, which no token holds, after each word

A step in the trie waits on memory. So the walks from many positions take turns, a step each, and
the processor overlaps their waits.
"""

from typing import NamedTuple

import numpy as np

from app.engine.kernels.compiler import Bytes, Floats, IntRows, Ints, LongRows, inline
from app.engine.kernels.machine import prefetch, select, unsigned
from app.engine.kernels.pair_table import ABSENT, pair_key, read_pairs
from app.engine.kernels.trie import ROOT, Trie
from app.engine.kernels.utf8 import read_char

CHAR, OFFSET, BEST_START, BEST_NODE = range(4)
UNKNOWN = ABSENT  # as a node
IMPOSSIBLE = -np.inf

_BOUNDARY = -1
_WALKS = 256


class Scores(NamedTuple):
    tokens: Trie
    of_nodes: Floats  # IMPOSSIBLE where no token ends
    of_unknown: float


class Lattice(NamedTuple):
    positions: IntRows  # a character, its offset, and the best token that ends before it
    totals: Floats  # of the best path to each position
    walks: IntRows  # the nodes that each walk passed
    work: LongRows


def lattice_for(size: int, longest_token: int) -> Lattice:
    return Lattice(
        np.empty((size + 1, 4), np.int32),
        np.empty(size),
        np.empty((_WALKS, min(size, longest_token) + 2), np.int32),
        np.empty((3, _WALKS), np.int64),
    )


@inline
def append_word(lattice: Lattice, position: int, word: Bytes) -> int:
    """Return the position after the word's boundary."""
    positions, at, total = lattice.positions, 0, 0.0
    while at <= len(word):
        char, following = read_char(word, at) if at < len(word) else (_BOUNDARY, at + 1)
        row = unsigned(position)
        positions[row, CHAR], positions[row, OFFSET] = char, at
        positions[row, BEST_START], positions[row, BEST_NODE] = position - 1, UNKNOWN
        lattice.totals[row] = total
        at, position, total = following, position + 1, IMPOSSIBLE
    return position


@inline
def find_paths(scores: Scores, lattice: Lattice, size: int) -> None:
    for first in range(0, size, _WALKS):
        count = min(_WALKS, size - first)
        _walk(scores, lattice, first, count)
        for walk in range(count):
            if lattice.positions[unsigned(first + walk), CHAR] != _BOUNDARY:
                _offer_tokens(scores, lattice, first + walk, lattice.walks[unsigned(walk)])


@inline
def _walk(scores: Scores, lattice: Lattice, first: int, count: int) -> None:
    walks, depth = lattice.walks, 0
    waiting, steps, spare = lattice.work[0], lattice.work[1], lattice.work[2]
    for walk in range(count):
        waiting[walk], steps[walk] = walk, pair_key(ROOT, lattice.positions[first + walk, CHAR])
    while count:
        read_pairs(scores.tokens.edges, steps[:count], spare)
        kept, depth = 0, depth + 1
        for index in range(count):
            walk, node = waiting[index], steps[index]
            walks[unsigned(walk), unsigned(depth)] = node
            prefetch(scores.of_nodes, select(node == ABSENT, ROOT, node))
            char = lattice.positions[unsigned(first + walk + depth), CHAR]
            waiting[unsigned(kept)], steps[unsigned(kept)] = walk, pair_key(node, char)
            kept += node != ABSENT
        count = kept


@inline
def _offer_tokens(scores: Scores, lattice: Lattice, start: int, nodes: Ints) -> None:
    if nodes[1] == ABSENT or scores.of_nodes[unsigned(nodes[1])] == IMPOSSIBLE:
        _offer(lattice, start, start + 1, UNKNOWN, scores.of_unknown)
    length = 1
    while nodes[unsigned(length)] != ABSENT:
        node = nodes[unsigned(length)]
        _offer(lattice, start, start + length, node, scores.of_nodes[unsigned(node)])
        length += 1


@inline
def _offer(lattice: Lattice, start: int, end: int, node: int, score: float) -> None:
    """A tie goes to the earlier offer, which is the longer token."""
    positions, row = lattice.positions, unsigned(end)
    total = lattice.totals[unsigned(start)] + score
    is_better = total > lattice.totals[row]
    lattice.totals[row] = max(total, lattice.totals[row])
    positions[row, BEST_START] = select(is_better, start, positions[row, BEST_START])
    positions[row, BEST_NODE] = select(is_better, node, positions[row, BEST_NODE])
