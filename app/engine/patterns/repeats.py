"""The syntax that may follow any part of a regex: repeats, and comments."""

import re

from app.engine.patterns.reader import Reader
from app.engine.patterns.tree import Atomic, Choice, Look, Marker, Node, Repeat, repeats_plainly

_MAX_COUNT = 100_000
_BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_SYMBOL = r"([?*+])([?+]?)"
_COUNTS = r"\{(?!,?\})([0-9]*)(,([0-9]*))?\}"
_COMMENT = r"\(\?#(?:[^\\)]|\\.)*\)"
_LAYOUT = r"[ \t\n\r\f]|#[^\n]*"


def skip_comments(reader: Reader, options: str) -> Reader:
    reader.take(f"(?:{_COMMENT}|{_LAYOUT})*" if "x" in options else f"(?:{_COMMENT})*")
    return reader


def sees_repeat(reader: Reader) -> bool:
    return bool(reader.sees(f"{_SYMBOL}|{_COUNTS}"))


def read_repeats(reader: Reader, node: Node, options: str, depth: int) -> Node:
    """Repeats stack: `a{2}?` is an optional `a{2}`, and `a{1,3}+` is one or more `a{1,3}`."""
    while sees_repeat(skip_comments(reader, options)):
        depth = reader.deeper(depth)
        if _is_anchor(node):
            raise reader.error("an anchor or a lookaround cannot be repeated")
        repeat, possessive = _read_repeat(reader, node)
        # Whether an empty round ends a counted loop depends on the size of Oniguruma's bytecode.
        if max(repeat.least, repeat.most or 0) > 1 and not repeats_plainly(node):
            raise reader.unsupported("counting repeats of a part that prefers to match nothing")
        if (repeat.least, repeat.most) != (1, 1):
            node = Atomic(repeat) if possessive else repeat
    return node


def _read_repeat(reader: Reader, body: Node) -> tuple[Repeat, bool]:
    """The repeat, and whether it is possessive."""
    if found := reader.take(_SYMBOL):
        return Repeat(body, *_BOUNDS[found[1]], greedy=found[2] != "?"), found[2] == "+"
    found = reader.expect(_COUNTS, "a repeat is malformed")
    least = _count(reader, found[1])
    if not found[2]:
        return Repeat(body, least, least), False
    most = _count(reader, found[3]) if found[3] else None
    if most is not None and most < least:
        return Repeat(body, most, least), True
    return Repeat(body, least, most, greedy=not reader.take(r"\?")), False


def _count(reader: Reader, digits: str) -> int:
    found = re.fullmatch("0*([0-9]{0,6})", digits)
    if not found or int(found[1] or 0) > _MAX_COUNT:
        raise reader.error(f"a repeat count is over {_MAX_COUNT:,}")
    return int(found[1] or 0)


def _is_anchor(node: Node) -> bool:
    if isinstance(node, Choice):
        return any(map(_is_anchor, node.parts))
    return isinstance(node, Look | Marker)
