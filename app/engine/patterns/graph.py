"""A pattern as a graph that can be followed without ever turning back.

A state is *viable* at a position if a match can be completed from there. Backtracking would try a
branch to find that out; a Fork asks instead. Its question need not be about the branch that it
takes, which is all there is to lookaround and atomic groups.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from app.engine.patterns import tree
from app.engine.patterns.tree import Node
from app.engine.unicode import CharSet

FAIL, ACCEPT = 0, 1
_MAX_SIZE = 20_000  # nodes visited plus states added


class NoAutomatonError(Exception):
    """The pattern has no automaton, or none of a reasonable size."""


@dataclass(slots=True)
class Budget:
    left: int

    def spend(self, effort: int) -> None:
        self.left -= effort
        if self.left < 0:
            raise NoAutomatonError


class Step(NamedTuple):
    """Consumes one character."""

    chars: CharSet
    then: int


class Fork(NamedTuple):
    """Goes to `then` if the `probe` is viable. Without a probe, if `then` is."""

    then: int
    otherwise: int
    probe: int | None = None

    @property
    def test(self) -> int:
        return self.then if self.probe is None else self.probe


class After(NamedTuple):
    """A probe that is viable just after one of the characters."""

    chars: CharSet


State = Step | Fork | After | None
Kind = TypeVar("Kind", Step, Fork, After)


class Graph:
    """Built from the back, so that each part knows the state that follows it."""

    def __init__(self, pattern: Node) -> None:
        self.states: list[State] = [None, None]
        self._budget = Budget(_MAX_SIZE)
        self.start = self._build(pattern, ACCEPT)

    def of_kind(self, kind: type[Kind], first: int = 0) -> dict[int, Kind]:
        numbered = enumerate(self.states[first:], first)
        return {number: state for number, state in numbered if isinstance(state, kind)}

    def _add(self, state: State) -> int:
        self._budget.spend(1)
        self.states.append(state)
        return len(self.states) - 1

    def _build(self, node: Node, then: int) -> int:
        self._budget.spend(1)
        match node:
            case CharSet():
                return self._add(Step(node, then))
            case tree.Sequence(parts):
                for part in reversed(parts):
                    then = self._build(part, then)
                return then
            case tree.Choice(parts):
                return self._choice(parts, then)
            case tree.Repeat():
                return self._repeat(node, then)
            case tree.Atomic(body):
                return self._atomic(body, then)
            case tree.Look(negated=negated):
                branches = (FAIL, then) if negated else (then, FAIL)
                return self._add(Fork(*branches, self._probe(node)))
            case tree.Group(body):
                return self._build(body, then)
        raise NoAutomatonError

    def _choice(self, parts: tuple[Node, ...], then: int) -> int:
        entry = self._build(parts[-1], then)
        for part in reversed(parts[:-1]):
            entry = self._add(Fork(self._build(part, then), entry))
        return entry

    def _probe(self, look: tree.Look) -> int:
        if not look.behind:
            return self._build(look.body, ACCEPT)
        if (chars := tree.one_character(look.body)) is not None:
            return self._add(After(chars))
        match look.body:
            case tree.Choice(parts):
                return self._choice(tuple(tree.Look(part, behind=True) for part in parts), ACCEPT)
            case tree.Look():
                return self._build(look.body, ACCEPT)
        raise NoAutomatonError

    def _repeat(self, repeat: tree.Repeat, then: int) -> int:
        entry, required = then, repeat.least
        if repeat.most is None:
            head, body = self._loop(repeat, then)
            entry, required = (body, required - 1) if required else (head, 0)
        else:
            for _ in range(repeat.most - required):
                entry = self._add(_again(repeat, self._build(repeat.body, entry), then))
        for _ in range(required):
            entry = self._build(repeat.body, entry)
        return entry

    def _loop(self, repeat: tree.Repeat, then: int) -> tuple[int, int]:
        """The state that decides on another round, and the state that begins one."""
        head = self._add(None)
        body = self._build(repeat.body, head)
        if tree.can_be_empty(repeat.body):
            # A round that consumes nothing ends the loop, so its forks lead out and not back.
            body = self._copy(self.of_kind(Fork, head), body, head, then)
        self.states[head] = _again(repeat, body, then)
        return head, body

    def _atomic(self, body: Node, then: int) -> int:
        """Follow the way that the body would take if nothing came after it."""
        first = len(self.states)
        entry = self._build(body, ACCEPT)
        forks = self.of_kind(Fork, first)
        followers = {number: fork._replace(probe=fork.test) for number, fork in forks.items()}
        return self._copy({**followers, **self.of_kind(Step, first)}, entry, ACCEPT, then)

    def _copy(self, states: Mapping[int, Fork | Step], entry: int, end: int, then: int) -> int:
        """Add copies that lead to each other, and to `then` instead of `end`. Return `entry`'s."""
        copies = {number: self._add(None) for number in states} | {end: then}
        for number, state in states.items():
            state = state._replace(then=copies.get(state.then, state.then))
            if isinstance(state, Fork):
                state = state._replace(otherwise=copies.get(state.otherwise, state.otherwise))
            self.states[copies[number]] = state
        return copies.get(entry, entry)


def _again(repeat: tree.Repeat, body: int, then: int) -> Fork:
    return Fork(body, then) if repeat.greedy else Fork(then, body)
