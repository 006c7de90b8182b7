"""What a pattern means, with nothing left of how it was spelled.

Options, case folding and anchors are resolved by the parser, so every test is a set of characters.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from app.engine.unicode import CharSet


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
    number: int


@dataclass(frozen=True, slots=True)
class Backreference:
    number: int


Node = CharSet | Sequence | Choice | Repeat | Atomic | Look | Group | Backreference

ANY = ~CharSet()
EMPTY = Sequence(())


def sequence(parts: Iterable[Node]) -> Node:
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Sequence(parts)


def choice(parts: Iterable[Node]) -> Node:
    parts = tuple(parts)
    sets = [part for part in parts if isinstance(part, CharSet)]
    if len(sets) == len(parts):
        return CharSet.covering(span for chars in sets for span in chars.ranges)
    return parts[0] if len(parts) == 1 else Choice(parts)


def walk(node: Node) -> Iterator[Node]:
    yield node
    match node:
        case Sequence(parts) | Choice(parts):
            for part in parts:
                yield from walk(part)
        case Repeat(body) | Atomic(body) | Look(body) | Group(body):
            yield from walk(body)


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
    return True
