"""Sets of code points, held as ranges."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CODE_POINTS = 0x110000


@dataclass(frozen=True, slots=True)
class CharSet:
    """An immutable set of code points."""

    ranges: tuple[tuple[int, int], ...] = ()
    """First and last code points, both included. Ranges are sorted and never touch."""

    @classmethod
    def of(cls, members: str | Iterable[int]) -> "CharSet":
        points = map(ord, members) if isinstance(members, str) else members
        return cls.covering((point, point) for point in points)

    @classmethod
    def between(cls, first: int, last: int) -> "CharSet":
        """From `first` to `last`, both included."""
        return cls(((first, last),) if first <= last else ())

    @classmethod
    def covering(cls, ranges: Iterable[tuple[int, int]]) -> "CharSet":
        """The union of ranges, which may come in any order and overlap."""
        merged: list[tuple[int, int]] = []
        for first, last in sorted(ranges):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
            else:
                merged.append((first, last))
        return cls(tuple(merged))

    def __or__(self, other: "CharSet") -> "CharSet":
        return self.covering(self.ranges + other.ranges)

    def __invert__(self) -> "CharSet":
        firsts = [0, *(last + 1 for _, last in self.ranges)]
        lasts = [*(first - 1 for first, _ in self.ranges), CODE_POINTS - 1]
        gaps = zip(firsts, lasts, strict=True)
        return CharSet(tuple((first, last) for first, last in gaps if first <= last))

    def __and__(self, other: "CharSet") -> "CharSet":
        return ~(~self | ~other)

    def __sub__(self, other: "CharSet") -> "CharSet":
        return ~(~self | other)

    def __contains__(self, point: int) -> bool:
        index = bisect_right(self.ranges, (point, CODE_POINTS))
        return index > 0 and point <= self.ranges[index - 1][1]

    def __bool__(self) -> bool:
        return bool(self.ranges)

    def mask(self) -> NDArray[np.bool_]:
        """For every code point, whether it is a member."""
        mask = np.zeros(CODE_POINTS, np.bool_)
        for first, last in self.ranges:
            mask[first : last + 1] = True
        return mask

    def points(self) -> list[int]:
        return [point for first, last in self.ranges for point in range(first, last + 1)]
