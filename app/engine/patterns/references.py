r"""The syntax that names groups and refers to them: `(?<name>`, `\1`, `\k<name>`, `\g<1>`."""

import re
from collections import defaultdict

from app.engine.patterns.reader import Reader
from app.engine.patterns.tree import (
    EMPTY,
    Atomic,
    Group,
    Node,
    Reference,
    Use,
    can_be_empty,
    choice,
)

NAME = r"(?:<([^)>]*)>|'([^)']*)')"
_MAX_GROUPS = 2_000
_NUMBER = re.compile(r"([-+]?)([0-9]{1,9})")


class Groups:
    """The groups seen so far, numbered from 1. Number 0 is the whole pattern."""

    def __init__(self, reader: Reader, known: "Groups | None") -> None:
        self.reader = reader
        self.known = known  # all the groups, from an earlier reading of the same source
        self.count = 0
        self.named: defaultdict[str, list[int]] = defaultdict(list)
        self.bodies: dict[int, Node] = {}
        self.referenced = False

    def open(self, name: str | None) -> int:
        self.count += 1
        if self.count > _MAX_GROUPS:
            raise self.reader.unsupported(f"capturing over {_MAX_GROUPS:,} groups")
        if name is not None:
            if not re.match(r"[^\W0-9]", name):
                raise self.reader.error("a group's name must start with a letter")
            self.named[name].append(self.count)
        return self.count

    def close(self, number: int, body: Node) -> Node:
        self.bodies[number] = body
        return Group(body, number)

    def read_reference(self) -> Node | None:
        if found := self.reader.take(rf"\\([gk]){NAME}"):
            return self.reference("call" if found[1] == "g" else "text", found[0][3:-1])
        if self.reader.sees(r"\\[gk][<']"):
            raise self.reader.error("a group's name is not closed")
        found = self.reader.sees(r"\\([1-9][0-9]{0,8})")
        # Any other number is an octal escape.
        if found and int(found[1]) <= max(9, self.count):
            self.reader.at = found.end()
            return self.reference("text", found[1])
        return None

    def reference(self, use: Use, name: str) -> Node:
        """Of the groups that share a name, the last one that fits counts."""
        self.referenced = True
        if not (known := self.known):
            return EMPTY
        numbers = (known if use == "call" else self).named.get(name) or [self._number(name, known)]
        if len(numbers) > 1 if use == "call" else numbers == [0]:
            raise self.reader.error(f"{name!r} does not identify one group")
        references = choice(
            Reference(use, number, use == "condition" or can_be_empty(known.bodies[number]))
            for number in reversed(numbers)
        )
        return Atomic(references) if len(numbers) > 1 else references

    def _number(self, name: str, known: "Groups") -> int:
        if re.fullmatch(r".+[-+][0-9]+", name):
            raise self.reader.unsupported("a reference to a level of recursion")
        if found := _NUMBER.fullmatch(name):
            offset = int(found[2])
            number = {"": offset, "+": self.count + offset, "-": self.count + 1 - offset}[found[1]]
            if number and known.named:
                raise self.reader.error("where some groups have names, refer to them by name")
            if number in known.bodies:
                return number
        raise self.reader.error(f"there is no group {name!r}")
