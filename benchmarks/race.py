"""Put the same new text to several servers in turn, so that noise falls on all alike."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.contestants import OURS, Contestant
from benchmarks.options import Options, select
from benchmarks.peers.libraries import Reference
from benchmarks.report import progress
from benchmarks.servers import StartError, leave_server_core
from benchmarks.workloads import WORKLOADS, Case, Texts, case_of

ROUNDS = 3
_EXCEPTION = re.compile(r"^\w+Error: .*", re.MULTILINE)

# CPU seconds per request, for each contestant whose every answer was right.
Costs = dict[str, float]


def race(
    folder: Path, contestants: dict[str, Contestant], texts: dict[str, Texts], options: Options
) -> Iterator[tuple[str, Costs]]:
    """Each chosen workload's costs on one tokenizer: the median of several heats."""
    leave_server_core()
    reference = Reference(str(folder / "tokenizer.json"))
    warm_up = [case_of(name, batch, reference) for name in texts for batch in texts[name].warm_up]
    timed = {
        name: [case_of(name, batch, reference) for batch in texts[name].timed]
        for name in select(WORKLOADS, options.workloads)
    }
    heats = [_heat(contestants, warm_up, timed, options.connections) for _ in range(options.heats)]
    for workload in timed:
        results = [heat[workload] for heat in heats]
        right = [name for name in contestants if all(name in costs for costs in results)]
        if OURS not in right:
            raise SystemExit(f"{OURS} differs from the reference: {folder}, {workload}.")
        yield workload, {name: median(costs[name] for costs in results) for name in right}


def _heat(
    contestants: dict[str, Contestant],
    warm_up: list[Case],
    timed: dict[str, list[Case]],
    in_flight: int,
) -> dict[str, Costs]:
    """The servers start afresh, so the text is new to them again."""
    with ExitStack() as stack:
        running = dict(_start(contestants, stack))
        for each in running.values():
            each.server.measure([each.request(case) for case in warm_up], in_flight)
        return {name: _take_turns(running, cases, in_flight) for name, cases in timed.items()}


def _start(
    contestants: dict[str, Contestant], stack: ExitStack
) -> Iterator[tuple[str, Contestant]]:
    for name, contestant in contestants.items():
        try:
            stack.enter_context(contestant.server)
            yield name, contestant
        except StartError as error:
            if name == OURS:
                raise
            progress(" ".join([f"{name} does not start.", *_EXCEPTION.findall(str(error))]))


def _take_turns(contestants: dict[str, Contestant], cases: list[Case], in_flight: int) -> Costs:
    costs = dict.fromkeys(contestants, 0.0)
    for turn in range(ROUNDS):
        share, names = cases[turn::ROUNDS], list(costs)
        first = turn % max(len(names), 1)
        for name in names[first:] + names[:first]:
            each = contestants[name]
            replies, seconds = each.server.measure(list(map(each.request, share)), in_flight)
            costs[name] += seconds / len(cases)
            if not all(map(each.is_right, share, replies)):
                del costs[name]
    return costs
