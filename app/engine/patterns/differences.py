"""Finds what would mean one thing to Oniguruma and another to the `regex` package."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from app.engine.patterns import tree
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

_MAX_SIZE = 100_000  # `regex` writes out every required repetition


def differences(pattern: Node) -> Iterator[str]:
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
    varies = None in map(tree.width, body.parts if isinstance(body, Choice) else [body])
    for node in tree.walk(body):
        match node:
            # There, Oniguruma's anchors take the lookbehind's end for the end of the text.
            case Look(behind=False) if varies:
                yield "an anchor in a lookbehind of varying length"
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
