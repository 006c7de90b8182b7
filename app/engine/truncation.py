"""Cutting sequences to a budget, and what is cut off into overflow windows.

Windows are numbered with every text's first one ahead of all the overflow.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from app.engine.kernels.compiler import Bools, IntRows, Ints, Longs
from app.errors import RequestError

Direction = Literal["right", "left"]
Strategy = Literal["longest_first", "only_first", "only_second"]

_ROW_COST = 16  # in tokens: about what an extra row costs to answer with


class Truncation(NamedTuple):
    max_length: int
    stride: int = 0
    strategy: Strategy = "longest_first"
    direction: Direction = "right"
    overflow: bool = False


class Windows(NamedTuple):
    kept: Longs  # the windows' tokens, as indices into the batch's
    bounds: Ints  # of each window in `kept`
    members: IntRows  # per sequence, each row's window
    source: Longs  # per row, its input
    truncated: Bools  # per row


def cut_windows(
    counts: IntRows, budget: int, rule: Truncation, leading: int, admit: Callable[[int], None]
) -> Windows:
    """`counts` has a row per sequence. `admit` may refuse the number of tokens that will result."""
    sizes = counts.astype(np.int64)
    limits = _limits(sizes, budget, rule)
    is_cut = limits < sizes
    steps = np.where(limits > 0, limits - rule.stride, sizes)
    if (steps[is_cut] <= 0).any() or 0 < budget < rule.stride:
        raise RequestError(
            f"The stride of {rule.stride} must be less than the tokens that each sequence keeps "
            "once the special ones are counted. Lower it, or raise max_length.",
            param="truncation.stride",
        )
    extras = -((limits - sizes) // np.maximum(steps, 1)) * rule.overflow
    admit(_cost(sizes, limits, extras))

    firsts = np.arange(sizes.size)
    texts, numbers = _numbered(extras.ravel())
    texts, numbers = np.append(firsts, texts), np.append(np.zeros_like(firsts), numbers + 1)
    size, limit, step = (values.ravel()[texts] for values in (sizes, limits, steps))
    # A sequence that may keep nothing overflows whole.
    starts = np.where(limit > 0, numbers * step, 0)
    lengths = np.minimum(np.where(limit > 0, limit, numbers * size), size - starts)
    if rule.direction == "left":
        starts = size - starts - lengths
    starts += (sizes.cumsum() - sizes.ravel())[texts]
    bounds = np.append(0, lengths.cumsum())
    kept = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    members, source = _pair_up(extras, leading)
    truncated = is_cut.max(axis=0)[source]
    return Windows(kept, bounds.astype(np.int32), members, source, truncated)


def _limits(sizes: Longs, budget: int, rule: Truncation) -> Longs:
    """How many tokens each sequence keeps. As in the reference, a negative budget cuts nothing."""
    excess = np.maximum(sizes.sum(axis=0) - budget, 0)
    if budget < 0 or not excess.any():
        return sizes
    if budget == 0:
        return np.zeros_like(sizes)
    limits = sizes.copy()
    if rule.strategy == "longest_first" and len(sizes) == 2:
        shorter, inputs = sizes.argmin(axis=0), np.arange(sizes.shape[1])
        share = np.minimum(sizes.min(axis=0), budget // 2)
        limits[shorter, inputs], limits[1 - shorter, inputs] = share, budget - share
        return np.where(excess > 0, np.minimum(limits, sizes), sizes)
    side = int(rule.strategy == "only_second")
    if side == len(sizes) or ((sizes[side] <= excess) & (excess > 0)).any():
        raise RequestError(
            f'"{rule.strategy}" cannot reach max_length: that sequence is absent or too short. '
            'Use "longest_first", or raise max_length.',
            param="truncation.strategy",
        )
    limits[side] -= excess
    return limits


def _cost(sizes: Longs, limits: Longs, extras: Longs) -> int:
    windows = extras + 1.0
    rows = windows.prod(axis=0)
    tokens = np.where(limits > 0, limits * windows, sizes * extras)
    return int((tokens / windows * rows).sum() + _ROW_COST * (rows - 1).sum())


def _numbered(counts: Longs) -> tuple[Longs, Longs]:
    """For counts 2 0 3: owners 0 0 2 2 2, and numbers 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]


def _pair_up(extras: Longs, leading: int) -> tuple[IntRows, Longs]:
    """Each input's rows, in the reference's order: A0B0, A1B0, A1B1, ..., A0B1, ..."""
    totals = (extras + 1).prod(axis=0)
    source, turn = _numbered(totals)
    numbers = turn[None, :]
    if len(extras) == 2:
        inner = extras[1 - leading, source]
        wraps = turn + inner >= totals[source]
        ordinary = np.where(wraps, turn + inner + 1 - totals[source], turn + inner) * (turn > 0)
        numbers = np.array(np.divmod(ordinary, inner + 1))[:: -1 if leading else 1]
    firsts = np.arange(extras.size).reshape(extras.shape)
    overflow = (extras.size + extras.cumsum().reshape(extras.shape) - extras)[:, source]
    members = np.where(numbers > 0, overflow + numbers - 1, firsts[:, source])
    return np.ascontiguousarray(members, np.int32), source
