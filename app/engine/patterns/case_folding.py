"""What text and sets match under `(?i)`, where one character may stand for several."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from app.engine.patterns.tree import Choice, Node, Sequence, choice, union
from app.engine.unicode import CharSet, case_folds

_LONGEST_FOLD = 3


@dataclass(frozen=True, slots=True)
class Caseless(Sequence):
    """Remembers its text, because it may fold differently beside more text."""

    text: str


def caseless(text: str) -> Caseless:
    """Oniguruma takes the longest fold at each place, so `sss` matches `ßs` but not `sß`."""
    parts: list[Node] = []
    folded = [_fold(char) for char in text]
    at = 0
    while at < len(text):
        runs = (folded[at : at + size] for size in range(_LONGEST_FOLD, 1, -1))
        fitting = (run for run in runs if "".join(run) in _spellings() and max(map(len, run)) == 1)
        run = next(fitting, folded[at : at + 1])
        whole = "".join(run)
        parts.append(Choice((_spellings()[whole], _apart(whole))) if whole[1:] else variants(whole))
        at += len(run)
    return Caseless(tuple(parts), text)


def join_caseless(nodes: Iterable[Node]) -> Iterator[Node]:
    for is_text, run in groupby(nodes, lambda node: isinstance(node, Caseless)):
        if is_text:
            yield caseless("".join(node.text for node in run if isinstance(node, Caseless)))
        else:
            yield from run


def caseless_set(chars: CharSet, *, negated: bool) -> Node:
    cased = _cased()
    spans = (
        cased[bisect_left(cased, first) : bisect_right(cased, last)] for first, last in chars.ranges
    )
    folds = dict.fromkeys(_fold(chr(char)) for span in spans for char in span)
    chars = union([chars, *(_spellings()[folded] for folded in folds)])
    if negated:
        return ~chars
    return choice([chars, *(_apart(folded) for folded in sorted(folds, key=len) if folded[1:])])


def variants(char: str) -> CharSet:
    """The single characters that fold as this one does."""
    return _spellings().get(_fold(char)) or CharSet.of(char)


def _apart(folded: str) -> Node:
    return Sequence(tuple(map(variants, folded)))


def _fold(char: str) -> str:
    return case_folds().get(ord(char), char)


@cache
def _cased() -> list[int]:
    return union(_spellings().values()).points()


@cache
def _spellings() -> dict[str, CharSet]:
    """For each folded text, the characters that fold to it."""
    spellings: defaultdict[str, list[int]] = defaultdict(list)
    for char, folded in case_folds().items():
        spellings[folded] += [char] if folded[1:] else [char, ord(folded)]
    return {folded: CharSet.of(chars) for folded, chars in spellings.items()}
