"""Compiles a pattern's graph into a pair of transducers.

The scout reads the text from right to left. Its state is the set of viable steps, and at each
character it writes down what the forks would decide just after it. The walker reads those
decisions from left to right, follows the one path that a backtracking search would end up on,
and writes where matches and gaps end. Nothing is read again, however far the pattern looks ahead.

A set of the graph's states is held as the bits of an integer.
"""

from collections import defaultdict
from graphlib import TopologicalSorter

import numpy as np

from app.engine.kernels.char_table import char_table
from app.engine.kernels.compiler import Ints
from app.engine.kernels.utf8 import ASCII_END
from app.engine.patterns.alphabet import Alphabet
from app.engine.patterns.graph import ACCEPT, After, Budget, Fork, Graph, NoAutomatonError, Step
from app.engine.patterns.scan import FIRST_CLASS, SEPARATOR, Automaton
from app.engine.patterns.segments import GAP, MATCH
from app.engine.patterns.transducer import transducer

_MAX_EFFORT = 2_000_000  # states visited and table cells filled: about a second's work
_MAX_DECISIONS = 256  # each is written as a byte

# Besides the classes, the scout reads a piece's edge and the inside of a character.
_EDGE, _INSIDE = -2, -1
_NO_DECISION = -1
_AT_END = 1 << ACCEPT  # in the scout's state and in a decision: no character follows

# The walker's states outside a match.
_BEFORE_PIECE, _IN_GAP = -1, -2


class _Numbering:
    """Numbers values as they turn up. `values` may be iterated while it grows."""

    def __init__(self, first: int) -> None:
        self.values, self._numbers = [first], {first: 0}

    def __call__(self, value: int) -> int:
        if value not in self._numbers:
            self._numbers[value] = len(self.values)
            self.values.append(value)
        return self._numbers[value]


def automaton_of(graph: Graph, alphabet: Alphabet) -> Automaton:
    budget = Budget(_MAX_EFFORT)
    decisions = _Numbering(_NO_DECISION)
    scout = _Scout(graph, alphabet, budget).table(decisions)
    walker = _Walker(graph, budget).table(decisions.values)
    # Decisions that move the walker alike share a byte.
    walker, decision_bytes = np.unique(walker, axis=1, return_inverse=True)
    if walker.shape[1] > _MAX_DECISIONS:
        raise NoAutomatonError

    classes = alphabet.class_of_every_char()
    columns = np.append(np.full(FIRST_CLASS, _INSIDE), np.arange(alphabet.size))
    columns[:ASCII_END], columns[SEPARATOR] = classes[:ASCII_END], _EDGE
    return Automaton(
        char_table(FIRST_CLASS + classes),
        transducer(scout[:, columns, 0], decision_bytes.astype(np.int32)[scout[:, columns, 1]]),
        transducer(walker[..., 0], walker[..., 1]),
    )


class _Scout:
    def __init__(self, graph: Graph, alphabet: Alphabet, budget: Budget) -> None:
        self.budget = budget
        self.consumers = _by_class(graph.of_kind(Step), alphabet)
        self.contexts = _by_class(graph.of_kind(After), alphabet)

        # Most steps lead to the state numbered just before them, and one shift serves them all.
        self.chained = 0
        self.leading_to: defaultdict[int, int] = defaultdict(int)
        for number, step in graph.of_kind(Step).items():
            if step.then == number - 1:
                self.chained |= 1 << number
            else:
                self.leading_to[step.then] |= 1 << number

        forks = {
            number: (fork.test, fork.then, fork.otherwise)
            for number, fork in graph.of_kind(Fork).items()
        }
        order = TopologicalSorter(forks).static_order()
        self.forks = [(number, *forks[number]) for number in order if number in forks]
        self.asked = sum({1 << graph.start} | {1 << test for test, _, _ in forks.values()})

    def table(self, decisions: _Numbering) -> Ints:
        """For each state and class, then _EDGE and _INSIDE: the next state and the decision."""
        states = _Numbering(_AT_END)
        rows = []
        for steps in states.values:
            self.budget.spend(FIRST_CLASS + len(self.consumers))
            outlooks = {context: self._outlook(steps, context) for context in {0, *self.contexts}}
            row = [
                (outlooks[context][0] & consumers, outlooks[context][1])
                for context, consumers in zip(self.contexts, self.consumers, strict=True)
            ]
            row += [(_AT_END, outlooks[0][1]), (steps, _NO_DECISION)]
            rows.append([(states(state), decisions(decision)) for state, decision in row])
        return np.array(rows, np.int32)

    def _outlook(self, steps: int, context: int) -> tuple[int, int]:
        """Between two characters: the steps that lead to a viable state, and the decision."""
        self.budget.spend(len(self.forks) + len(self.leading_to))
        viable = steps | context | 1 << ACCEPT
        for fork, test, then, otherwise in self.forks:
            viable |= (viable >> (then if viable >> test & 1 else otherwise) & 1) << fork
        others = sum(leading for state, leading in self.leading_to.items() if viable >> state & 1)
        return viable << 1 & self.chained | others, viable & self.asked & ~_AT_END | steps & _AT_END


def _by_class(states: dict[int, Step] | dict[int, After], alphabet: Alphabet) -> list[int]:
    """For each class, the set of the states whose characters include it."""
    sets = [0] * alphabet.size
    for number, state in states.items():
        for member in alphabet.members[state.chars]:
            sets[member] |= 1 << number
    return sets


class _Walker:
    """Inside a match, its state is where in the graph the next character leads."""

    def __init__(self, graph: Graph, budget: Budget) -> None:
        self.graph, self.budget = graph, budget

    def table(self, decisions: list[int]) -> Ints:
        """For each state and decision: the next state and the endings."""
        states = _Numbering(_BEFORE_PIECE)
        rows = []
        for state in states.values:
            row = (self._move(state, decision) for decision in decisions)
            rows.append([(states(target), endings) for target, endings in row])
        return np.array(rows, np.int32)

    def _move(self, state: int, decision: int) -> tuple[int, int]:
        if decision == _NO_DECISION:
            return state, 0
        if state >= 0 and (step := self._follow(state, decision)):
            return step.then, 0
        endings = {_BEFORE_PIECE: 0, _IN_GAP: GAP}.get(state, MATCH)
        if not _is_viable(self.graph.start, decision):
            if not decision & _AT_END:
                return _IN_GAP, endings & MATCH
        elif step := self._follow(self.graph.start, decision):
            return step.then, endings
        else:
            # An empty match. Right after another match it does not count, and adds nothing here.
            endings |= MATCH
        return _BEFORE_PIECE if decision & _AT_END else _IN_GAP, endings

    def _follow(self, number: int, decision: int) -> Step | None:
        """The step that the forks lead to, unless the match ends first."""
        while True:
            self.budget.spend(2)
            state = self.graph.states[number]
            if not isinstance(state, Fork):
                return state if isinstance(state, Step) else None
            number = state.then if _is_viable(state.test, decision) else state.otherwise


def _is_viable(state: int, decision: int) -> bool:
    """ACCEPT always is, which frees its bit to be _AT_END."""
    return state == ACCEPT or bool(decision >> state & 1)
