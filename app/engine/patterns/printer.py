"""Spells a tree for the `regex` package, refusing what would mean something else there."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from app.engine.patterns import tree
from app.engine.patterns.reader import unsupported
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

_MAX_SIZE = 100_000  # `regex` writes out every required repetition
_REFERENCES = {"text": r"(?P=g{})", "call": "(?&g{})", "condition": "(?(g{})|(?!))"}


def print_pattern(pattern: Node, sets: dict[CharSet, CharSet], source: str) -> str:
    """`sets` says what to write in place of each of the pattern's sets."""
    for feature in _differences(pattern):
        raise unsupported(source, feature)
    return _print(pattern, sets)


def _print(node: Node, sets: dict[CharSet, CharSet]) -> str:
    match node:
        case CharSet():
            return _print_set(sets[node])
        case Sequence(parts):
            return "".join(_print(part, sets) for part in parts)
        case Choice(parts):
            return f"(?:{'|'.join(_print(part, sets) for part in parts)})"
        case Repeat(body, least, most, greedy):
            counts = f"{least},{'' if most is None else most}"
            return f"(?:{_print(body, sets)}){{{counts}}}{'' if greedy else '?'}"
        case Atomic(body):
            return f"(?>{_print(body, sets)})"
        case Look(body, behind, negated):
            return f"(?{'<' * behind}{'!' if negated else '='}{_print(body, sets)})"
        case Group(body, number):
            return f"(?{':' if number is None else f'P<g{number}>'}{_print(body, sets)})"
        case Reference(use, number):
            return _REFERENCES[use].format(number)
        case Marker():
            return node.value


def _print_set(chars: CharSet) -> str:
    ranges = "".join(rf"\U{first:08x}-\U{last:08x}" for first, last in chars.ranges)
    return f"[{ranges}]"


def _differences(pattern: Node) -> Iterator[str]:
    nodes = list(tree.walk(pattern))
    references = [node for node in nodes if isinstance(node, Reference)]
    read = {node.number for node in references if node.use != "call"}
    if _size(pattern) > _MAX_SIZE:
        yield f"spelling out more than {_MAX_SIZE:,} characters"
    if any(node.use == "call" for node in references):
        if read or Marker.KEEP in nodes:
            yield r"a call beside a backreference, a condition or `\K`"
        if _recurses_in_place(pattern):
            yield "recursion that may consume nothing"
    for node in nodes:
        yield from _local_differences(node, read)


def _local_differences(node: Node, read: set[int]) -> Iterator[str]:
    match node:
        case Look(body) if Marker.KEEP in tree.walk(body):
            yield r"`\K` in a lookaround"
        case Look(body, behind=True):
            yield from _lookbehind_differences(body, read)
        case Repeat(body, most=most) if most not in (0, 1) and tree.can_be_empty(body):
            if not tree.repeats_plainly(body) or _captures(body, read):
                yield "repeating a part that may be empty, in a pattern that needs backtracking"
        case Group(body, number) if number in read:
            if any(
                isinstance(part, Reference) and part.number == number for part in tree.walk(body)
            ):
                yield "a reference to a group from inside it"


def _lookbehind_differences(body: Node, read: set[int]) -> Iterator[str]:
    """`regex` matches a lookbehind backwards, which is the same only where order is irrelevant."""
    if _captures(body, read):
        yield "a referenced group in a lookbehind"
    for node in tree.walk(body):
        match node:
            case Atomic() | Reference():
                yield "an atomic group or a reference in a lookbehind"
            case Look(inner, behind=True, negated=True) if tree.can_be_empty(inner):
                yield "a negative lookbehind that may be empty, inside another lookbehind"


def _captures(node: Node, numbers: set[int]) -> bool:
    return any(isinstance(part, Group) and part.number in numbers for part in tree.walk(node))


def _size(node: Node) -> int:
    times = max(node.least, 1) if isinstance(node, Repeat) else 1
    return times * max(1, sum(map(_size, tree.children(node))))


def _recurses_in_place(pattern: Node) -> bool:
    groups = (node for node in tree.walk(pattern) if isinstance(node, Group))
    try:
        TopologicalSorter({group.number: set(_opening_calls(group)) for group in groups}).prepare()
    except CycleError:
        return True
    return False


def _opening_calls(node: Node) -> Iterator[int]:
    if isinstance(node, Reference):
        yield node.number
    for child in tree.children(node):
        yield from _opening_calls(child)
        if isinstance(node, Sequence) and not tree.can_be_empty(child):
            return
