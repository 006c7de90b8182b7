r"""The syntax that names capture groups and refers to them: `(?<name>`, `\1`, `\k<name>`, `\g<1>`."""

import re
from collections import defaultdict
from typing import Literal

from app.engine.patterns.reader import Reader
from app.engine.patterns.tree import Atomic, Node, Reference, choice

NAME = r"(?:<([^)>]*)>|'([^)']*)')"
_NUMBER = re.compile(r"([-+]?)([0-9]{1,9})")


class Groups:
    """The groups seen so far, numbered from 1. Number 0 is the whole pattern."""

    def __init__(self, reader: Reader, known: "Groups | None") -> None:
        self.reader = reader
        self.count = 0
        self.named: defaultdict[str, list[int]] = defaultdict(list)
        self.known = known  # all the groups, from an earlier reading of the same source
        self.referenced = False

    def add(self, name: str | None) -> int:
        self.count += 1
        if name is not None:
            if not re.match(r"[^\W0-9]", name):
                raise self.reader.error("a group's name must start with a letter")
            self.named[name].append(self.count)
        return self.count

    def read_reference(self) -> Node | None:
        if found := self.reader.take(rf"\\g{NAME}"):
            numbers = self._numbers(found[0][3:-1], self.known or self)
            if len(numbers) > 1:
                raise self.reader.error("several groups have the name that is called")
            return Reference("call", numbers[0])
        if found := self.reader.take(rf"\\k{NAME}"):
            return self.reference("text", found[0][3:-1])
        if self.reader.sees(r"\\[gk][<']"):
            raise self.reader.error("a group's name is not closed")
        found = self.reader.sees(r"\\([1-9][0-9]{0,8})")
        # Any other number is an octal escape.
        if found and int(found[1]) <= max(9, self.count):
            self.reader.at = found.end()
            return self.reference("text", found[1])
        return None

    def reference(self, kind: Literal["text", "condition"], name: str) -> Node:
        """Of the groups that share a name, the last one that fits counts."""
        numbers = self._numbers(name, self)
        if 0 in numbers and self.known:
            raise self.reader.error("groups are numbered from 1")
        references = choice(Reference(kind, number) for number in reversed(numbers))
        return Atomic(references) if len(numbers) > 1 else references

    def _numbers(self, name: str, names: "Groups") -> list[int]:
        self.referenced = True
        if not self.known:
            return [0]
        if name in names.named:
            return names.named[name]
        if re.fullmatch(r".+[-+][0-9]+", name):
            raise self.reader.unsupported("a reference to a level of recursion")
        if found := _NUMBER.fullmatch(name):
            offset = int(found[2])
            number = {"": offset, "+": self.count + offset, "-": self.count + 1 - offset}[found[1]]
            if number and self.known.named:
                raise self.reader.error("where some groups have names, refer to them by name")
            if 0 <= number <= self.known.count:
                return [number]
        raise self.reader.error(f"there is no group {name!r}")
