"""Reads Oniguruma's syntax into a tree.

`options` holds the letters in force, as in `(?imx)`. Nesting is limited here, so that whatever
reads the tree may recurse.
"""

import re

from app.engine.patterns.case_folding import caseless, caseless_set, join_caseless, variants
from app.engine.patterns.characters import char_range, read_brackets, read_char, read_set_escape
from app.engine.patterns.reader import MAX_DEPTH, Reader, unsupported
from app.engine.patterns.references import NAME, Groups
from app.engine.patterns.repeats import read_repeats, sees_repeat, skip_comments
from app.engine.patterns.shorthands import SHORTHAND, shorthand
from app.engine.patterns.tree import (
    EMPTY,
    Atomic,
    Choice,
    Group,
    Look,
    Node,
    Sequence,
    choice,
    height,
    sequence,
)
from app.engine.unicode import CharSet

_MAX_SOURCE_CHARS = 50_000
_MAX_CLASSES = 1_000  # each may stand for hundreds of ranges
_CLASS = re.compile(r"(\[|\\[pPwWdDbBXyY])|\\.")
_BEHIND, _CONDITION = "<", "?"  # options of our own, which say what is being read
_OPTIONS = r"\?((?:[-imxWDSP]|y\{g\})+)"
_UNSUPPORTED_GROUPS = {
    r"\?~": "the absent operator `(?~`",
    r"\?\{|\*": "a callout",
    r"\?[-imxWDSP]*(?:[CIL]|y\{w\})": "the option C, I, L or y{w}",
}


def parse(source: str) -> Node:
    if len(source) > _MAX_SOURCE_CHARS:
        raise unsupported(source, f"a length of over {_MAX_SOURCE_CHARS:,} characters")
    if sum(map(bool, _CLASS.findall(source))) > _MAX_CLASSES:
        raise unsupported(source, f"using over {_MAX_CLASSES:,} character classes")
    first = _Parser(source, None)
    tree = first.pattern()
    # A reference may come before its group, so only a second reading can resolve them all.
    return _Parser(source, first.groups).pattern() if first.groups.referenced else tree


class _Parser:
    def __init__(self, source: str, known: Groups | None) -> None:
        self.reader = Reader(source)
        self.groups = Groups(self.reader, known)

    def pattern(self) -> Node:
        tree = choice(self._branches("", 0))
        self.reader.expect(r"\Z", "a `)` closes nothing")
        return self.groups.close(0, tree)

    def _branches(self, options: str, depth: int) -> list[Node]:
        branches = [self._branch(options, depth)]
        while self.reader.take(r"\|"):
            branches.append(self._branch(options, depth))
        return branches

    def _branch(self, options: str, depth: int) -> Node:
        parts: list[Node] = []
        while not skip_comments(self.reader, options).sees(r"[|)]|\Z"):
            node = read_repeats(self.reader, self._atom(options, depth), options, depth)
            if height(node) > MAX_DEPTH:
                raise self.reader.too_deep()
            # Oniguruma dissolves each plain group but the first, so its text folds with the rest.
            parts += node.parts if parts and type(node) is Sequence else [node]
        return sequence(join_caseless(parts))

    def _atom(self, options: str, depth: int) -> Node:
        reader = self.reader
        if reader.take(r"\("):
            return self._group(options, reader.deeper(depth))
        if reader.take(r"\["):
            chars, negated = read_brackets(reader, options, depth)
            if "i" in options:
                return caseless_set(chars, negated=negated)
            return ~chars if negated else chars
        if found := reader.take(SHORTHAND):
            return shorthand(found[0], options)
        if sees_repeat(reader):
            raise reader.error("there is nothing to repeat")
        if (escaped := read_set_escape(reader, options, bracketed=False)) is not None:
            return escaped
        return self.groups.read_reference() or _character(read_char(reader), options)

    def _group(self, options: str, depth: int) -> Node:
        reader = self.reader
        if reader.take(r"\?:"):
            return self._body(options, depth)
        if reader.take(r"\?>"):
            return Atomic(self._body(options, depth))
        if found := reader.take(r"\?(<?)([=!])"):
            body = self._body(options + _BEHIND * len(found[1]), depth)
            return Look(body, behind=bool(found[1]), negated=found[2] == "!")
        if found := reader.take(_OPTIONS + ":"):
            return Group(self._body(_switched(options, found[1]), depth))
        if found := reader.take(_OPTIONS + r"\)"):
            # It reaches to the end of the enclosing group: `a(?i)b|c` is `a(?i:b|c)`.
            return Group(choice(self._branches(_switched(options, found[1]), depth)))
        if reader.take(r"\?\("):
            return self._conditional(options, depth)
        if found := reader.take(rf"\?{NAME}|(?![?*])"):
            number = self.groups.open(found[0][2:-1] if found[0] else None)
            return self.groups.close(number, self._body(options, depth))
        return self._rare_group()

    def _rare_group(self) -> Node:
        if self.reader.take(r"\*FAIL\)"):
            return CharSet()
        for syntax, feature in _UNSUPPORTED_GROUPS.items():
            if self.reader.sees(syntax):
                raise self.reader.unsupported(feature)
        raise self.reader.error("Oniguruma has no such group or option")

    def _body(self, options: str, depth: int) -> Node:
        return choice(self._closed_branches(options, depth))

    def _closed_branches(self, options: str, depth: int) -> list[Node]:
        branches = self._branches(options, depth)
        self.reader.expect(r"\)", "a `)` is missing")
        return branches

    def _conditional(self, options: str, depth: int) -> Node:
        if found := self.reader.take(rf"(?:{NAME}|([-+]?[0-9]+))\)"):
            condition = self.groups.reference("condition", found[1] or found[2] or found[3] or "")
            if self.reader.take(r"\)"):
                return condition
        elif _CONDITION in options:
            raise self.reader.unsupported("a condition inside a condition")
        else:
            condition = Atomic(self._body(options + _CONDITION, depth))
        then, *others = self._closed_branches(options, depth)
        otherwise = Sequence((Look(condition, negated=True), choice(others or [EMPTY])))
        return Group(Choice((Sequence((condition, then)), otherwise)))


def _switched(options: str, letters: str) -> str:
    on, _, off = re.sub(r"y\{g\}", "", letters).partition("-")
    return "".join(set(options + on) - set(off))


def _character(char: int, options: str) -> Node:
    chars = char_range(char, char)
    if "i" not in options or not chars:
        return chars
    return variants(chr(char)) if _BEHIND in options else caseless(chr(char))
