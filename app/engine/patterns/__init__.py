"""Regexes with Oniguruma's meaning, which is the reference's.

source → parser → tree → graph → automaton → scan       in linear time
                     └→ backtracking                    for the rest, under a time limit
"""

from functools import lru_cache

from app.engine.patterns.alphabet import alphabet_of
from app.engine.patterns.automaton import automaton_of
from app.engine.patterns.backtracking import Backtracker
from app.engine.patterns.graph import Graph, NoAutomatonError
from app.engine.patterns.literal import MAX_LITERAL_BYTES, Literal, literal
from app.engine.patterns.parser import parse
from app.engine.patterns.scan import Automaton
from app.engine.patterns.tree import Node, spelling
from app.spec import patterns as spec

__all__ = [
    "Pattern",
    "backtracks",
    "literal_pattern",
    "pattern_of",
    "regex_pattern",
    "tree_pattern",
]

Pattern = Automaton | Backtracker | Literal


def pattern_of(written: spec.Pattern) -> Pattern:
    if written.Regex is None:
        return literal_pattern(written.String or "")
    return regex_pattern(written.Regex)


@lru_cache
def regex_pattern(source: str) -> Pattern:
    return _compile(parse(source), source)


@lru_cache
def literal_pattern(text: str) -> Pattern:
    if 0 < len(text.encode()) <= MAX_LITERAL_BYTES:
        return literal(text.encode())
    return _compile(spelling(text), text)


@lru_cache
def tree_pattern(tree: Node) -> Pattern:
    return _compile(tree, "")


def backtracks(stage: object) -> bool:
    """Whether a stage runs a pattern under the time limit, and so may take long on little text."""
    return isinstance(getattr(stage, "pattern", None), Backtracker)


def _compile(tree: Node, source: str) -> Pattern:
    alphabet = alphabet_of(tree)
    try:
        return automaton_of(Graph(tree), alphabet)
    except NoAutomatonError:
        return Backtracker(tree, alphabet, source)
