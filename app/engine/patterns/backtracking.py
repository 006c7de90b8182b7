"""Runs the patterns that have no automaton on the `regex` package, under a time limit."""

from collections.abc import Iterator
from itertools import pairwise
from time import thread_time

import numpy as np
import regex

from app.engine.batch import Batch
from app.engine.patterns.alphabet import Alphabet
from app.engine.patterns.differences import differences
from app.engine.patterns.printer import print_pattern
from app.engine.patterns.reader import quoted, unsupported
from app.engine.patterns.segments import GAP, KIND_BITS, MATCH, Segments
from app.engine.patterns.tree import Node, union
from app.engine.unicode import CharSet
from app.errors import RequestError

# The processor time that one batch may take.
_SECONDS = 0.25
_SECONDS_PER_BYTE = 10e-6
_MAX_SECONDS = 30

_SURROGATES = slice(0xD800, 0xD802)


class Backtracker:
    """The pattern sees renumbered characters, so that each class is one range.

    `regex` has other Unicode tables than Oniguruma, and would try a spelled-out set range by range.
    """

    def __init__(self, tree: Node, alphabet: Alphabet, source: str) -> None:
        if feature := next(differences(tree), None):
            raise unsupported(source, feature)
        classes = alphabet.class_of_every_char()
        self._numbers = np.empty(len(classes), "<u4")
        self._numbers[classes.argsort(kind="stable")] = np.arange(len(classes))
        # `regex` joins single characters into strings, then prepares those in cubic time and
        # without a look at the clock. So every set gets further members, which no text contains.
        absent = CharSet.of(self._numbers[_SURROGATES].tolist())
        bounds = [0, *np.bincount(classes).cumsum().tolist()]
        ranges = [CharSet.between(start, end - 1) for start, end in pairwise(bounds)]
        sets = {
            chars: union([absent, *(ranges[member] for member in members)])
            for chars, members in alphabet.members.items()
        }
        self._regex = regex.compile(print_pattern(tree, sets), cache_pattern=False)
        self._source = source

    def find(self, batch: Batch) -> Segments:
        deadline = thread_time() + min(_SECONDS + _SECONDS_PER_BYTE * len(batch.text), _MAX_SECONDS)
        cuts: list[int] = []
        firsts = [0]
        for (start, end, token), text in zip(batch.pieces.tolist(), batch.strings(), strict=True):
            found = self._cuts(text, start, deadline) if token < 0 and text else [(end, GAP)]
            cuts += (position << KIND_BITS | kind for position, kind in found)
            firsts.append(len(cuts))
        return Segments(np.array(cuts, np.int32), np.array(firsts, np.int32))

    def _cuts(self, text: str, position: int, deadline: float) -> Iterator[tuple[int, int]]:
        done = 0
        for start, end in self._matches(self._renumber(text), deadline):
            if start > done:
                position += len(text[done:start].encode())
                yield position, GAP
            position += len(text[start:end].encode())
            yield position, MATCH
            done = end
        if done < len(text):
            yield position + len(text[done:].encode()), GAP

    def _renumber(self, text: str) -> str:
        chars = np.frombuffer(text.encode("utf-32-le"), "<u4")
        return str(self._numbers[chars].data, "utf-32-le", "surrogatepass")

    def _matches(self, text: str, deadline: float) -> Iterator[tuple[int, int]]:
        at, last_end = 0, -1
        while at <= len(text) and (found := self._next_match(text, at, deadline)):
            start, end = found.span()
            if start == end == last_end:
                at += 1
            else:
                yield start, end
                at = last_end = end

    def _next_match(self, text: str, at: int, deadline: float) -> regex.Match[str] | None:
        try:
            if (left := deadline - thread_time()) <= 0:
                raise TimeoutError
            return self._regex.search(text, at, timeout=left)
        except (TimeoutError, MemoryError):
            raise RequestError(
                f"The tokenizer's regex {quoted(self._source)} takes too long on this input. "
                "Send shorter texts, or simplify the regex.",
                code="pattern_timeout",
            ) from None
