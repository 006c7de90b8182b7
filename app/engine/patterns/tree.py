"""What a pattern means, with nothing left of how it was spelled.

Options, case folding and anchors are resolved by the parser, so every test is a set of characters.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from app.engine.unicode import CharSet

Use = Literal["text", "call", "condition"]


@dataclass(frozen=True, slots=True)
class Sequence:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Choice:
    """The first part that lets the whole pattern match."""

    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    body: "Node"
    least: int
    most: int | None
    greedy: bool = True


@dataclass(frozen=True, slots=True)
class Atomic:
    """The body's first match, whatever follows."""

    body: "Node"


@dataclass(frozen=True, slots=True)
class Look:
    body: "Node"
    behind: bool = False
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    body: "Node"
    number: int | None = None  # if it captures


@dataclass(frozen=True, slots=True)
class Reference:
    """Matches a group's text again, or runs its pattern, or asks whether it has matched."""

    use: Use
    number: int
    can_be_empty: bool


class Marker(Enum):
    KEEP = r"\K"  # the match starts here
    SEARCH_START = r"\G"


Node = CharSet | Sequence | Choice | Repeat | Atomic | Look | Group | Reference | Marker

ANY = ~CharSet()
EMPTY = Sequence(())
TEXT_START = Look(ANY, behind=True, negated=True)


def union(sets: Iterable[CharSet]) -> CharSet:
    return CharSet.covering(span for chars in sets for span in chars.ranges)


def sequence(parts: Iterable[Node]) -> Node:
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Sequence(parts)


def choice(parts: Iterable[Node]) -> Node:
    parts = tuple(parts)
    sets = [part for part in parts if isinstance(part, CharSet)]
    if len(sets) == len(parts):
        return union(sets)
    return parts[0] if len(parts) == 1 else Choice(parts)


def spelling(text: str) -> Node:
    return sequence(map(CharSet.of, text))


def run_of(chars: CharSet, most: int | None = None) -> Node:
    return Repeat(chars, 1, most)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Sequence(parts) | Choice(parts):
            return parts
        case Repeat(body) | Atomic(body) | Look(body) | Group(body):
            return (body,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def height(node: Node) -> int:
    return 1 + max(map(height, children(node)), default=0)


def one_character(node: Node) -> CharSet | None:
    """The set that a node amounts to, if it always matches exactly one character."""
    match node:
        case Group(body) | Sequence((body,)):
            return one_character(body)
        case Choice(parts):
            sets = [chars for chars in map(one_character, parts) if chars is not None]
            return union(sets) if len(sets) == len(parts) else None
    return node if isinstance(node, CharSet) else None


def width(node: Node) -> int | None:
    """How many characters it matches, if that never varies."""
    if isinstance(node, Look | Marker | CharSet):
        return int(isinstance(node, CharSet))
    widths = [width(child) for child in children(node)]
    if None in widths or isinstance(node, Reference):
        return None
    match node:
        case Choice():
            return widths[0] if len(set(widths)) == 1 else None
        case Repeat(_, least, most):
            return least * (widths[0] or 0) if least == most else None
    return sum(filter(None, widths))


def can_be_empty(node: Node) -> bool:
    match node:
        case CharSet():
            return False
        case Sequence(parts):
            return all(map(can_be_empty, parts))
        case Choice(parts):
            return any(map(can_be_empty, parts))
        case Repeat(body, least):
            return least == 0 or can_be_empty(body)
        case Atomic(body) | Group(body):
            return can_be_empty(body)
        case Reference():
            return node.can_be_empty
    return True


def repeats_plainly(node: Node) -> bool:
    """Whether it is never empty, or always can be as its last resort. All engines loop alike."""
    if not can_be_empty(node):
        return True
    match node:
        case Sequence(parts):
            return all(map(repeats_plainly, parts))
        case Choice((*others, last)):
            return not any(map(can_be_empty, others)) and repeats_plainly(last)
        case Repeat(body, greedy=greedy):
            return greedy and repeats_plainly(body)
        case Group(body):
            return repeats_plainly(body)
    return isinstance(node, Reference) and node.use == "text"
