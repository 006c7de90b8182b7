"""Words being merged, as linked lists of symbols.

    nodes    | h e l l o | w o r l d |     a boundary, which never merges, around each word
    keys     per node: [ rank of its merge with the next node | its position in the word ]

So the least key of a word names the merge to make: the lowest rank, then the leftmost.
"""

from typing import NamedTuple

import numpy as np

from app.engine.kernels.compiler import IntRows, Ints, LongRows, Longs, inline
from app.engine.kernels.machine import LANES, unsigned
from app.engine.kernels.memory import reused

SYMBOL, PREVIOUS, NEXT, SPAN_START, SPAN_END = range(5)
# The lists in `work`: words, their next merges, and nodes whose pairs need ranking.
WAITING, CHOSEN, STALE, PAIRS, SPARE = range(5)
BOUNDARY = -1
GROUP = 256  # the words in a chain


class Chain(NamedTuple):
    nodes: IntRows
    keys: Ints
    firsts: Ints  # each word's first node, and where one more word's would be
    work: LongRows
    tree: Longs  # for a long word


@reused
def chain_for(symbols: int) -> Chain:
    size = symbols + GROUP + 1
    return Chain(
        np.empty((size, 5), np.int32),
        np.empty(size + LANES, np.int32),
        np.empty(GROUP + 1, np.int32),
        np.empty((5, 2 * GROUP), np.int64),
        np.empty(2 * size // LANES + 2, np.int64),
    )


@inline
def link(chain: Chain, at: int, symbol: int, start: int, end: int) -> int:
    """Append a node and return where the next one goes."""
    nodes, node = chain.nodes, unsigned(at)
    nodes[node, SYMBOL], nodes[node, PREVIOUS], nodes[node, NEXT] = symbol, at - 1, at + 1
    nodes[node, SPAN_START], nodes[node, SPAN_END] = start, end
    return at + 1
