"""Compiles a pattern's graph into a pair of transducers.

The scout reads classes from right to left. Its state is the set of viable steps, and at each
character it writes down what the forks would decide just after it. The walker reads those
decisions from left to right, follows the one path that a backtracking search would end up on,
and writes where to cut. Nothing is read twice, however far the pattern looks ahead.

Sets of the graph's states are held as the bits of an integer.
"""

from collections.abc import Hashable
from graphlib import TopologicalSorter
from typing import Generic, TypeVar

import numpy as np

from app.engine.kernels.compiler import Ints
from app.engine.patterns.alphabet import Alphabet
from app.engine.patterns.classifier import EDGE, FIRST_CLASS, INSIDE, classifier
from app.engine.patterns.graph import ACCEPT, FAIL, After, Fork, Graph, NoAutomatonError, Step
from app.engine.patterns.scan import GAP_ENDS, MATCH_ENDS, Automaton
from app.engine.patterns.transducer import SYMBOLS, transducer

_MAX_SCOUT_STATES = 4096
_MAX_WORK = 2_000_000  # graph states visited while compiling, which bounds the time that it takes

# No match passes through these two states, so their bits are free to stand for something else.
_AT_END = 1 << FAIL
_BEFORE_TEXT, _IN_GAP = -1, -2

Item = TypeVar("Item", bound=Hashable)


class _Numbering(Generic[Item]):
    """Numbers items as they turn up. `items` may be iterated while it grows."""

    def __init__(self, first: Item, limit: int) -> None:
        self.items, self._numbers, self._limit = [first], {first: 0}, limit

    def __getitem__(self, item: Item) -> int:
        if item not in self._numbers:
            if len(self.items) == self._limit:
                raise NoAutomatonError
            self._numbers[item] = len(self.items)
            self.items.append(item)
        return self._numbers[item]


def automaton_of(graph: Graph, alphabet: Alphabet) -> Automaton:
    if FIRST_CLASS + alphabet.size > SYMBOLS:
        raise NoAutomatonError
    next_states, written, decisions = _Scout(graph, alphabet).explore()
    walker, symbols = _Walker(graph).explore(decisions)
    scout = transducer(next_states, symbols[written])
    return Automaton(classifier(alphabet.class_of_every_char()), scout, walker)


class _Scout:
    def __init__(self, graph: Graph, alphabet: Alphabet) -> None:
        self.consumers = [0] * (FIRST_CLASS + alphabet.size)  # per symbol, the steps that take it
        self.contexts = self.consumers.copy()  # per symbol, the probes that are viable after it
        self.chained = 0  # the steps that lead to the state numbered just before them
        self.jumps: dict[int, int] = {}  # for the others: a state -> the steps that lead to it
        forks = {}
        for number, state in enumerate(graph.states):
            if isinstance(state, Fork):
                forks[number] = state.test, state.then, state.otherwise
            elif state:
                sets = self.consumers if isinstance(state, Step) else self.contexts
                for member in alphabet.members[state.chars]:
                    sets[FIRST_CLASS + member] |= 1 << number
            if isinstance(state, Step) and state.then == number - 1:
                self.chained |= 1 << number
            elif isinstance(state, Step):
                self.jumps[state.then] = self.jumps.get(state.then, 0) | 1 << number
        order = TopologicalSorter(forks).static_order()
        self.forks = [(number, *forks[number]) for number in order if number in forks]
        self.asked = sum({1 << graph.start} | {1 << test for test, _, _ in forks.values()})

    def explore(self) -> tuple[list[list[int]], list[list[int]], list[int]]:
        """The next state and the decision for each state and symbol, and the decisions' list."""
        work = len(set(self.contexts)) * (len(self.forks) + len(self.jumps)) + len(self.contexts)
        states = _Numbering(_AT_END, min(_MAX_SCOUT_STATES, 1 + _MAX_WORK // work))
        decisions = _Numbering(-1, _MAX_SCOUT_STATES)
        next_states, written = [], []
        for number, steps in enumerate(states.items):
            outlooks = {context: self._outlook(steps, context) for context in set(self.contexts)}
            pairs = zip(self.contexts, self.consumers, strict=True)
            row = [outlooks[context][1] & consumers for context, consumers in pairs]
            row[INSIDE], row[EDGE] = steps, _AT_END
            next_states.append([states[state] for state in row])
            written.append([0] + [decisions[outlooks[context][0]] for context in self.contexts[1:]])
        return next_states, written, decisions.items[1:]

    def _outlook(self, steps: int, context: int) -> tuple[int, int]:
        """What is decided between two characters, and which steps may consume the first."""
        viable = steps & ~_AT_END | context | 1 << ACCEPT
        for fork, test, then, otherwise in self.forks:
            viable |= (viable >> (then if viable >> test & 1 else otherwise) & 1) << fork
        leading = sum(steps for state, steps in self.jumps.items() if viable >> state & 1)
        return (
            viable & self.asked & ~_AT_END | steps & _AT_END,
            viable << 1 & self.chained | leading,
        )


class _Walker:
    """Its state is where in the graph the next character leads."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def explore(self, decisions: list[int]) -> tuple[Ints, Ints]:
        """The transducer, and the symbol that it reads for each of the scout's decisions."""
        states = _Numbering(_BEFORE_TEXT, 1 + _MAX_WORK // len(decisions))
        moves = []
        for state in states.items:
            row = [(state, 0), *(self._move(state, decision) for decision in decisions)]
            moves.append([(states[target], cuts) for target, cuts in row])
        columns, symbols = np.unique(moves, axis=1, return_inverse=True)
        if columns.shape[1] > SYMBOLS:
            raise NoAutomatonError
        return transducer(columns[..., 0], columns[..., 1]), symbols.astype(np.int32)

    def _move(self, state: int, decision: int) -> tuple[int, int]:
        if state >= 0 and (step := self._follow(state, decision)):
            return step.then, 0
        ended = {_BEFORE_TEXT: 0, _IN_GAP: GAP_ENDS}.get(state, MATCH_ENDS)
        found = decision >> self.graph.start & 1 and self.graph.start != FAIL
        if found and (step := self._follow(self.graph.start, decision)):
            return step.then, ended
        # What is found here is empty. Right after another match, that does not count.
        cuts = ended | MATCH_ENDS if found else ended & MATCH_ENDS
        return (_BEFORE_TEXT, cuts | ended) if decision & _AT_END else (_IN_GAP, cuts)

    def _follow(self, number: int, decision: int) -> Step | None:
        """The step that the forks lead to, unless the match ends first."""
        state = self.graph.states[number]
        while isinstance(state, Fork):
            state = self.graph.states[state.then if decision >> state.test & 1 else state.otherwise]
        return None if isinstance(state, After) else state
