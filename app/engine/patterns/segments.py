"""What a search finds: each piece, tiled by matches and the gaps between them.

    cut    [ where a segment ends | GAP | MATCH ]

With both flags, a gap ends there and an empty match follows it.
"""

from typing import NamedTuple

import numpy as np

from app.engine.kernels.compiler import Ints, inline
from app.engine.kernels.machine import unsigned
from app.engine.kernels.memory import reused

MATCH, GAP = 1, 2
KIND_BITS = 2
KIND_MASK = MATCH | GAP
SPARE_CUTS = 8  # a search may write so many past its last one


class Segments(NamedTuple):
    """Piece i has cuts[firsts[i]:firsts[i + 1]], and at least one. Both arrays may run on."""

    cuts: Ints
    firsts: Ints


@reused
def segments_for(size: int) -> Segments:
    """For so many bytes and pieces together."""
    return Segments(np.empty(size + SPARE_CUTS, np.int32), np.empty(size + 1, np.int32))


@inline
def put_cut(cuts: Ints, at: int, end: int, kind: int) -> int:
    """Write one cut and return where the next one goes."""
    cuts[unsigned(at)] = end << KIND_BITS | kind
    return at + 1


@inline
def cut_at(cuts: Ints, at: int) -> tuple[int, int]:
    """Its end and its kind."""
    cut = cuts[unsigned(at)] + 0
    return cut >> KIND_BITS, cut & KIND_MASK
