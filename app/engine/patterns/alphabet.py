"""Groups code points into the few classes that a pattern can tell apart."""

from dataclasses import dataclass

import numpy as np

from app.engine.kernels.compiler import Ints
from app.engine.patterns.tree import Node, walk
from app.engine.unicode.charset import CODE_POINTS, CharSet
from app.errors import ConfigError

_MAX_COMPARISONS = 50_000_000


@dataclass(frozen=True, slots=True)
class Alphabet:
    size: int
    starts: Ints  # the code points, cut into stretches: where each one starts
    classes: Ints  # per stretch
    members: dict[CharSet, list[int]]  # the classes in each of the pattern's sets

    def class_of_every_char(self) -> Ints:
        return np.repeat(self.classes, np.diff(self.starts, append=CODE_POINTS))


def alphabet_of(tree: Node) -> Alphabet:
    sets = dict.fromkeys(node for node in walk(tree) if isinstance(node, CharSet))
    edges = [np.array(chars.ranges, np.int32).reshape(-1) for chars in sets]
    for bounds in edges:
        bounds[1::2] += 1
    starts = np.unique(np.concatenate([[0, CODE_POINTS], *edges], dtype=np.int32))[:-1]

    if len(sets) * len(starts) > _MAX_COMPARISONS:
        raise ConfigError(f"pattern: {len(sets):,} different characters and classes are too many")

    # A stretch is inside a set if an odd number of the set's edges lead up to it.
    insides = [bounds.searchsorted(starts, "right") % 2 == 1 for bounds in edges]
    classes = np.zeros_like(starts)
    for inside in insides:
        classes = np.unique(2 * classes + inside, return_inverse=True)[1].astype(np.int32)
    members = [np.unique(classes[inside]).tolist() for inside in insides]
    return Alphabet(int(classes.max()) + 1, starts, classes, dict(zip(sets, members, strict=True)))
