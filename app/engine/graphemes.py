"""Extended grapheme clusters (UAX #29), as a small state machine over character kinds."""

from functools import cache
from typing import NamedTuple

import numpy as np

from app.engine import unicode
from app.engine.kernels.char_table import char_table, char_value
from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline
from app.engine.kernels.machine import unsigned
from app.engine.kernels.utf8 import read_char
from app.engine.unicode.charset import CODE_POINTS

_BREAK = -1
_START = 0
_CONTROLS = {"CR", "LF", "Control"}
_EXTENDERS = {"Extend", "ZWJ", "SpacingMark"}

# What each state takes in, besides extenders. A state is named after what it has just read.
_CONTINUATIONS = {
    "start": None,
    "Prepend": None,
    "CR": {"LF"},
    "LF": set(),
    "Control": set(),
    "L": {"L", "V", "LV", "LVT"},
    "LV": {"V", "T"},
    "V": {"V", "T"},
    "LVT": {"T"},
    "T": {"T"},
    "Regional_Indicator": {"Regional_Indicator"},
    "Extended_Pictographic": set(),
    "joined pictograph": {"Extended_Pictographic"},
    "InCB_Consonant": set(),
    "linked consonant": {"InCB_Consonant"},
    "other": set(),
}


class Graphemes(NamedTuple):
    kinds: Ints  # per character, its column in `steps`
    steps: IntRows  # per state, the next state or _BREAK


@cache
def graphemes() -> Graphemes:
    classes = unicode.grapheme_classes()
    flags = np.zeros(CODE_POINTS, np.int32)
    for bit, members in enumerate(classes.values()):
        flags[members.mask()] |= 1 << bit
    distinct = np.flatnonzero(np.bincount(flags))
    kinds = [{name for bit, name in enumerate(classes) if mix >> bit & 1} for mix in distinct]
    states = list(_CONTINUATIONS)
    steps = [
        [states.index(_after(state, kind)) if _joins(state, kind) else _BREAK for kind in kinds]
        for state in states
    ]
    columns = np.searchsorted(distinct, flags).astype(np.int32)
    return Graphemes(char_table(columns), np.array(steps, np.int32))


def _joins(state: str, kind: set[str]) -> bool:
    wanted = _CONTINUATIONS[state]
    if wanted is None:
        return state == "start" or not kind & _CONTROLS
    return bool(kind & (wanted if state in _CONTROLS else wanted | _EXTENDERS))


def _after(state: str, kind: set[str]) -> str:
    if state == "Extended_Pictographic" and kind & {"Extend", "ZWJ"}:
        return "joined pictograph" if "ZWJ" in kind else state
    if state.endswith(("Consonant", "consonant")) and kind & {"InCB_Linker", "InCB_Extend"}:
        return "linked consonant" if "InCB_Linker" in kind else state
    if state == "Regional_Indicator":
        return "other"  # flags come in twos
    return next((name for name in _CONTINUATIONS if name in kind), "other")


@inline
def grapheme_end(rules: Graphemes, text: Bytes, at: int, end: int) -> int:
    """Where the grapheme that starts at `at` ends."""
    state = _START
    while at < end:
        char, following = read_char(text, at)
        state = rules.steps[unsigned(state), unsigned(char_value(rules.kinds, char))]
        if state == _BREAK:
            break
        at = following
    return at
