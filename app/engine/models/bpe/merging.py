"""Making the merges of a chain of words.

A merge waits on memory, and the next merge in its word waits on it. So short words take turns,
one merge each, and the processor overlaps their waits. A long word gets a tournament tree.
"""

from typing import NamedTuple

from app.engine.kernels.compiler import Ints, Longs, inline
from app.engine.kernels.machine import LANES, least_lane, prefetch, unsigned
from app.engine.kernels.pair_table import ABSENT, PairTable, pair_key, read_pairs
from app.engine.models.bpe.chain import (
    CHOSEN,
    GROUP,
    NEXT,
    PAIRS,
    PREVIOUS,
    SPARE,
    STALE,
    SYMBOL,
    WAITING,
    Chain,
)

_POSITION_BITS = 9
_POSITION_MASK = (1 << _POSITION_BITS) - 1
_MAX_SHORT = 1 << _POSITION_BITS
_NO_MERGE = ABSENT << _POSITION_BITS

# An entry in the tree is [ rank | node ].
_NODE_BITS = 32
_NODE_MASK = (1 << _NODE_BITS) - 1


class Merges(NamedTuple):
    ranks: PairTable
    results: Ints  # by rank


@inline
def merge_words(merges: Merges, chain: Chain, count: int) -> None:
    _rank_all(merges, chain, count)
    waiting = 0
    for word in range(count):
        first, end = chain.firsts[word], chain.firsts[word + 1] - 1
        if end - first > _MAX_SHORT:
            _merge_long(merges, chain, first, end)
        else:
            chain.work[WAITING, waiting] = word
            waiting += end - first > 1
    while waiting:
        waiting = _choose_merges(merges, chain, waiting)
        _make_merges(merges, chain, waiting)


@inline
def _rank_all(merges: Merges, chain: Chain, count: int) -> None:
    for word in range(count):
        for position, at in enumerate(range(chain.firsts[word], chain.firsts[word + 1])):
            chain.keys[unsigned(at)] = position
    end = chain.firsts[count] - 1
    for first in range(0, end, 2 * GROUP):
        stale = min(2 * GROUP, end - first)
        for index in range(stale):
            _mark_stale(chain, index, first + index, first + index + 1)
        _rank_stale(merges, chain, stale)


@inline
def _choose_merges(merges: Merges, chain: Chain, count: int) -> int:
    """Find each waiting word's next merge, and return how many words have one."""
    waiting, chosen, kept = chain.work[WAITING], chain.work[CHOSEN], 0
    for word in waiting[:count]:
        first, end = chain.firsts[unsigned(word)], chain.firsts[unsigned(word + 1)] - 1
        key = least_lane(chain.keys, first, end - first)
        for block in range(first + LANES, end, LANES):
            key = min(key, least_lane(chain.keys, block, end - block))
        waiting[unsigned(kept)], chosen[unsigned(kept)] = word, first + (key & _POSITION_MASK)
        prefetch(merges.results, min(key >> _POSITION_BITS, len(merges.results)))
        kept += key < _NO_MERGE
    return kept


@inline
def _make_merges(merges: Merges, chain: Chain, count: int) -> None:
    nodes = chain.nodes
    for index in range(count):
        left = unsigned(chain.work[CHOSEN, index])
        before, right = nodes[left, PREVIOUS], unsigned(nodes[left, NEXT])
        after = nodes[right, NEXT]
        nodes[left, SYMBOL] = merges.results[unsigned(chain.keys[left] >> _POSITION_BITS)]
        nodes[left, NEXT], nodes[unsigned(after), PREVIOUS] = after, left
        chain.keys[right] |= _NO_MERGE
        _mark_stale(chain, 2 * index, before, left)
        _mark_stale(chain, 2 * index + 1, left, after)
    _rank_stale(merges, chain, 2 * count)


@inline
def _mark_stale(chain: Chain, index: int, left: int, right: int) -> None:
    pair = pair_key(chain.nodes[unsigned(left), SYMBOL], chain.nodes[unsigned(right), SYMBOL])
    chain.work[STALE, unsigned(index)], chain.work[PAIRS, unsigned(index)] = left, pair


@inline
def _rank_stale(merges: Merges, chain: Chain, count: int) -> None:
    ranks = chain.work[PAIRS, :count]
    read_pairs(merges.ranks, ranks, chain.work[SPARE])
    for index in range(count):
        at = unsigned(chain.work[STALE, index])
        chain.keys[at] = ranks[index] << _POSITION_BITS | chain.keys[at] & _POSITION_MASK


@inline
def _merge_long(merges: Merges, chain: Chain, first: int, end: int) -> None:
    """The tree's leaves are blocks of LANES nodes, and entry i is the least of 2i and 2i + 1."""
    leaves = (end - first + LANES - 1) // LANES
    tree = chain.tree[: 2 * leaves]
    for entry in range(len(tree)):
        tree[entry] = ABSENT << _NODE_BITS
    for at in range(first, end, LANES):
        _refresh(tree, chain.keys, first, end, at)
    while tree[1] >> _NODE_BITS != ABSENT:
        at = tree[1] & _NODE_MASK
        before, right = max(first, chain.nodes[at, PREVIOUS]), chain.nodes[at, NEXT]
        chain.work[CHOSEN, 0] = at
        _make_merges(merges, chain, 1)
        fresh = -1
        for changed in (before + 0, at, right + 0):
            if (changed - first) // LANES != fresh:
                fresh = _refresh(tree, chain.keys, first, end, changed)


@inline
def _refresh(tree: Longs, keys: Ints, first: int, end: int, at: int) -> int:
    """Bring the tree up to date with the block that holds node `at`, and return its number."""
    block = (at - first) // LANES
    start = first + block * LANES
    key = least_lane(keys, start, end - start)
    least = key >> _POSITION_BITS << _NODE_BITS | start + key % LANES
    entry = len(tree) // 2 + block
    while entry and tree[unsigned(entry)] != least:
        tree[unsigned(entry)] = least
        least = min(least, tree[unsigned(entry ^ 1)])
        entry >>= 1
    return block
