"""What characters and sets match under `(?i)`."""

from collections import defaultdict
from functools import cache

from app.engine.patterns.tree import Node, sequence
from app.engine.unicode import CharSet, case_folds


@cache
def _spellings() -> dict[str, CharSet]:
    """For each folded text, the characters that fold to it."""
    spellings = defaultdict(list)
    for char, folded in case_folds().items():
        spellings[folded].append(char)
    return {
        folded: CharSet.of(chars + [ord(folded)] if len(folded) == 1 else chars)
        for folded, chars in spellings.items()
    }


def _variants(char: str) -> CharSet:
    return _spellings().get(case_folds().get(ord(char), char)) or CharSet.of(char)


def folded_text(text: str) -> Node:
    return sequence(map(_variants, text))


def folded_set(chars: CharSet, *, negated: bool) -> Node:
    related = (group for group in _spellings().values() if any(c in chars for c in group.points()))
    chars = chars | CharSet.covering(span for group in related for span in group.ranges)
    return ~chars if negated else chars
