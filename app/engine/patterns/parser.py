"""Reads Oniguruma's syntax into a tree."""

from app.engine.patterns.case_folding import folded_set, folded_text
from app.engine.patterns.characters import (
    MAX_DEPTH,
    named_set,
    read_brackets,
    read_char,
    read_set_escape,
)
from app.engine.patterns.reader import Reader
from app.engine.patterns.tree import (
    ANY,
    Atomic,
    Choice,
    Look,
    Node,
    Repeat,
    Sequence,
    choice,
    sequence,
)
from app.engine.unicode import CharSet

_NEWLINE = CharSet.of("\n")
_TEXT_START, _TEXT_END = Look(ANY, behind=True, negated=True), Look(ANY, negated=True)
_SYMBOLS = {
    "^": Choice((_TEXT_START, Sequence((Look(_NEWLINE, behind=True), Look(ANY))))),
    "$": Look(~_NEWLINE, negated=True),
    r"\A": _TEXT_START,
    r"\z": _TEXT_END,
    r"\Z": Look(Sequence((Repeat(_NEWLINE, 0, 1), _TEXT_END))),
}
_BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


def parse(source: str) -> Node:
    reader = Reader(source)
    tree = _Parser(reader).alternatives("", 0)
    reader.expect(r"\Z", "a `)` closes nothing")
    return tree


class _Parser:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def alternatives(self, options: str, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise self.reader.error(f"groups nest more than {MAX_DEPTH} deep")
        branches: list[list[Node]] = [[]]
        while not self.reader.sees(r"\)|\Z"):
            if self.reader.take(r"\|"):
                branches.append([])
            else:
                branches[-1].append(self._repeats(self._atom(options, depth)))
        return choice(map(sequence, branches))

    def _repeats(self, node: Node) -> Node:
        while True:
            if found := self.reader.take(r"([?*+])([?+]?)"):
                node = Repeat(node, *_BOUNDS[found[1]], found[2] != "?")
                node = Atomic(node) if found[2] == "+" else node
            elif found := self.reader.take(r"\{([0-9]+)\}"):
                node = Repeat(node, int(found[1]), int(found[1]))
            elif found := self.reader.take(r"\{(?!,\})([0-9]*),([0-9]*)\}(\??)"):
                node = Repeat(
                    node, int(found[1] or 0), int(found[2]) if found[2] else None, not found[3]
                )
            else:
                return node

    def _atom(self, options: str, depth: int) -> Node:
        reader = self.reader
        if found := reader.take(r"\((?:\?(<?[=!]|>|i?:))?"):
            kind = found[1] or ":"
            body = self.alternatives(options + "i" * (kind == "i:"), depth + 1)
            reader.expect(r"\)", "a `)` is missing")
            if kind[-1] in "=!":
                return Look(body, "<" in kind, "!" in kind)
            return Atomic(body) if kind == ">" else body
        if reader.take(r"\["):
            chars, negated = read_brackets(reader, options)
            if "i" in options:
                return folded_set(chars, negated=negated)
            return ~chars if negated else chars
        if found := reader.take(r"[$^]|\\[AzZ]"):
            return _SYMBOLS[found[0]]
        if reader.take(r"\."):
            return ~_NEWLINE
        if reader.take(r"\\b"):
            word = named_set(reader, "word", options, bracketed=False)
            return Choice(
                tuple(
                    Sequence((Look(word, True, side), Look(word, False, not side)))
                    for side in (False, True)
                )
            )
        if (escaped := read_set_escape(reader, options, bracketed=False)) is not None:
            return escaped
        if found := reader.sees(r"[?*+]|\\[BKGXyYRNOgk1-9]"):
            raise reader.unsupported(f"`{found[0]}` here")
        char = chr(read_char(reader))
        return folded_text(char) if "i" in options else CharSet.of(char)
