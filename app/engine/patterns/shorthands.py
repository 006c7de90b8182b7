r"""Anchors and other shorthands, such as `^`, `\b` and `\R`, spelled out as trees."""

from functools import cache

from app.engine.patterns.characters import posix_set
from app.engine.patterns.tree import (
    ANY,
    TEXT_START,
    Atomic,
    Choice,
    Look,
    Marker,
    Node,
    Repeat,
    Sequence,
    union,
)
from app.engine.unicode import CharSet, grapheme_classes, regex_property

SHORTHAND = r"[$.^]|\\[AbBGKNORXyYzZ]"

_CR, _LF = CharSet.of("\r"), CharSet.of("\n")
_TEXT_END = Look(ANY, negated=True)


def _between(before: Node, after: Node) -> Node:
    return Sequence((Look(before, behind=True), Look(after)))


_FIXED: dict[str, Node] = {
    "^": Look(Choice((TEXT_START, _between(_LF, ANY)))),
    "$": Look(~_LF, negated=True),
    r"\A": TEXT_START,
    r"\z": _TEXT_END,
    r"\Z": Look(Sequence((Repeat(_LF, 0, 1), _TEXT_END))),
    r"\G": Marker.SEARCH_START,
    r"\K": Marker.KEEP,
    r"\N": ~_LF,
    r"\O": ANY,
    r"\R": Atomic(Choice((Sequence((_CR, _LF)), CharSet.of("\n\v\f\r\x85\u2028\u2029")))),
}


def shorthand(symbol: str, options: str) -> Node:
    match symbol:
        case ".":
            return ANY if "m" in options else ~_LF
        case r"\b" | r"\B":
            word = posix_set("word", options, bracketed=False)
            starts = Sequence((Look(word, behind=True, negated=True), Look(word)))
            ends = Sequence((Look(word, behind=True), Look(word, negated=True)))
            return Look(Choice((starts, ends)), negated=symbol == r"\B")
        case r"\y" | r"\Y":
            return Look(_inside_grapheme(), negated=symbol == r"\y")
        case r"\X":
            return Atomic(Sequence((ANY, Repeat(Sequence((_inside_grapheme(), ANY)), 0, None))))
    return _FIXED[symbol]


@cache
def _inside_grapheme() -> Node:
    """The rules of UAX #29 as Oniguruma has them: for Unicode 16, without Indic conjuncts."""
    classes = {name: chars & _property("Assigned") for name, chars in grapheme_classes().items()}

    def of(names: str) -> CharSet:
        return union(classes[name] for name in names.split())

    visible = ~(grapheme_classes()["Control"] | _CR | _LF)
    prefixes = of("Prepend") | CharSet.of("\U00011a3a")  # which left the class in Unicode 17
    emoji, half_flag = _property("Extended_Pictographic"), of("Regional_Indicator")
    no_flag_before = Look(half_flag, behind=True, negated=True)
    flags = Repeat(Repeat(half_flag, 2, 2), 0, None)
    joins = (
        (_CR, _LF),
        (of("L"), of("L V LV LVT")),
        (of("LV V"), of("V T")),
        (of("LVT T"), of("T")),
        (visible, of("Extend ZWJ SpacingMark")),
        (prefixes, visible),
        (Sequence((emoji, Repeat(of("Extend"), 0, None), of("ZWJ"))), emoji),
        (Sequence((no_flag_before, flags, half_flag)), half_flag),
    )
    return Choice(tuple(_between(before, after) for before, after in joins))


def _property(name: str) -> CharSet:
    return regex_property(name) or CharSet()
