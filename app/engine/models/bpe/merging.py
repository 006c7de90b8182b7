"""Making the merges of a chain of words.

A merge waits on memory, and the next merge in its word waits on it. So short words take turns,
one merge each, and the processor overlaps their waits. A long word gets a tournament tree.
"""

from typing import NamedTuple

from app.engine.kernels.compiler import Ints, Longs, inline
from app.engine.kernels.machine import LANES, least_lane, unsigned
from app.engine.kernels.pair_table import ABSENT, PairTable, pair_value
from app.engine.models.bpe.chain import GROUP, NEXT, PREVIOUS, SYMBOL, Chain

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
    for word in range(count):
        for position, at in enumerate(range(chain.firsts[word], chain.firsts[word + 1])):
            chain.keys[unsigned(at)] = position
    for at in range(chain.firsts[count] - 1):
        _rank(merges, chain, at)
    waiting = 0
    for word in range(count):
        first, end = chain.firsts[word], chain.firsts[word + 1] - 1
        if end - first > _MAX_SHORT:
            _merge_long(merges, chain, first, end)
        else:
            chain.spare[waiting] = word
            waiting += end - first > 1
    while waiting:
        waiting = _take_turns(merges, chain, waiting)


@inline
def _take_turns(merges: Merges, chain: Chain, count: int) -> int:
    """Make one merge in each waiting word, and return how many had one to make."""
    waiting, chosen = chain.spare, chain.spare[GROUP:]
    kept = 0
    for index in range(count):
        word = waiting[unsigned(index)]
        first, end = chain.firsts[unsigned(word)], chain.firsts[unsigned(word + 1)] - 1
        key = least_lane(chain.keys, first, end - first)
        for block in range(first + LANES, end, LANES):
            key = min(key, least_lane(chain.keys, block, end - block))
        waiting[unsigned(kept)], chosen[unsigned(kept)] = word, first + (key & _POSITION_MASK)
        kept += key < _NO_MERGE
    for index in range(kept):
        _join(merges, chain, chosen[unsigned(index)])
    for index in range(kept):
        _rank_around(merges, chain, chosen[unsigned(index)])
    return kept


@inline
def _join(merges: Merges, chain: Chain, at: int) -> None:
    nodes, left = chain.nodes, unsigned(at)
    right = unsigned(nodes[left, NEXT])
    after = unsigned(nodes[right, NEXT])
    nodes[left, SYMBOL] = merges.results[unsigned(chain.keys[left] >> _POSITION_BITS)]
    nodes[left, NEXT], nodes[after, PREVIOUS] = after, left
    chain.keys[right] |= _NO_MERGE


@inline
def _rank_around(merges: Merges, chain: Chain, at: int) -> None:
    _rank(merges, chain, chain.nodes[unsigned(at), PREVIOUS])
    _rank(merges, chain, at)


@inline
def _rank(merges: Merges, chain: Chain, at: int) -> None:
    nodes, left = chain.nodes, unsigned(at)
    rank = pair_value(merges.ranks, nodes[left, SYMBOL], nodes[unsigned(nodes[left, NEXT]), SYMBOL])
    chain.keys[left] = rank << _POSITION_BITS | chain.keys[left] & _POSITION_MASK


@inline
def _merge_long(merges: Merges, chain: Chain, first: int, end: int) -> None:
    """The tree's leaves are blocks of LANES nodes, and entry i is the least of 2i and 2i + 1."""
    leaves = (end - first + LANES - 1) // LANES
    tree = chain.spare[2 * GROUP :][: 2 * leaves]
    for entry in range(len(tree)):
        tree[entry] = ABSENT << _NODE_BITS
    for at in range(first, end, LANES):
        _refresh(tree, chain.keys, first, end, at)
    while tree[1] >> _NODE_BITS != ABSENT:
        at = tree[1] & _NODE_MASK
        before, right = max(first, chain.nodes[at, PREVIOUS]), chain.nodes[at, NEXT]
        _join(merges, chain, at)
        _rank_around(merges, chain, at)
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
