"""Spells a tree for the `regex` package."""

from app.engine.patterns.tree import (
    Atomic,
    Choice,
    Group,
    Look,
    Marker,
    Node,
    Reference,
    Repeat,
    Sequence,
)
from app.engine.unicode import CharSet

_REFERENCES = {"text": r"(?P=g{})", "call": "(?&g{})", "condition": "(?(g{})|(?!))"}


def print_pattern(node: Node, sets: dict[CharSet, CharSet]) -> str:
    """`sets` says what to write in place of each of the pattern's sets."""
    match node:
        case CharSet():
            return _print_set(sets[node])
        case Sequence(parts):
            return "".join(print_pattern(part, sets) for part in parts)
        case Choice(parts):
            return f"(?:{'|'.join(print_pattern(part, sets) for part in parts)})"
        case Repeat(body, least, most, greedy):
            counts = f"{least},{'' if most is None else most}"
            return f"(?:{print_pattern(body, sets)}){{{counts}}}{'' if greedy else '?'}"
        case Atomic(body):
            return f"(?>{print_pattern(body, sets)})"
        case Look(body, behind, negated):
            return f"(?{'<' * behind}{'!' if negated else '='}{print_pattern(body, sets)})"
        case Group(body, number):
            return f"(?{':' if number is None else f'P<g{number}>'}{print_pattern(body, sets)})"
        case Reference(use, number):
            return _REFERENCES[use].format(number)
        case Marker():
            return node.value


def _print_set(chars: CharSet) -> str:
    ranges = "".join(rf"\U{first:08x}-\U{last:08x}" for first, last in chars.ranges)
    return f"[{ranges}]"
