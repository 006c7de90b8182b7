"""Texts that are hard to cut, and what must hold of any cut."""

import random

import pytest
import regex

from tests.tasks.models import KINDS, awkward, count, prose

every_kind = pytest.mark.parametrize("kind", KINDS)
UNITS = regex.compile(r"<\|turn\|>|</s>|\X")
RUNS = ["a", " ", ".", "語", "\u0301", "😀", "\n", "ab ", "7", "\0"]


def samples(seed):
    rng = random.Random(seed)
    mixed = [awkward(rng, rng.randint(1, 60)) for _ in range(25)]
    return [*mixed, prose(rng, 4), "", *(f"x {unit * 150} y" for unit in RUNS)]


def assert_whole_units(kind, text, cuts, budget):
    """A cut may split only a grapheme that is over the budget on its own."""
    for unit in UNITS.finditer(text):
        if any(unit.start() < cut < unit.end() for cut in cuts):
            assert count(kind, unit[0], False) > budget, (text, unit)
