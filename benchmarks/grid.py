"""Five tokenizers by seven workloads over HTTP: our rate over the fastest right peer's."""

from collections.abc import Iterator
from statistics import geometric_mean
from typing import NamedTuple

import orjson

from benchmarks.contestants import OURS, PEERS, contestant
from benchmarks.models import model_folders
from benchmarks.options import Options, select
from benchmarks.race import Costs, race
from benchmarks.report import microseconds, print_table
from benchmarks.workloads import draw_texts


class Cell(NamedTuple):
    tokenizer: str
    workload: str
    costs: Costs

    @property
    def rival(self) -> str | None:
        """The fastest peer that was right."""
        return min(self.costs.keys() - {OURS}, key=self.costs.__getitem__, default=None)

    @property
    def ratio(self) -> float:
        return self.costs[self.rival] / self.costs[OURS]


def run(options: Options) -> None:
    names = [OURS, *select(PEERS, options.peers)]
    cells = []

    def rows() -> Iterator[list[str]]:
        for cell in _measure(names, options):
            cells.append(cell)
            costs = [microseconds(cell.costs.get(name)) for name in names]
            yield [cell.tokenizer, cell.workload, *costs, _ratio(cell)]

    title = "Server CPU per request, in µs. A dash: the peer cannot do it, or answers wrongly."
    print_table(title, ["Tokenizer", "Workload", *names, "Ratio"], rows())
    if options.results:
        options.results.write_bytes(orjson.dumps([cell._asdict() for cell in cells]))
    _summarize(cells)


def _measure(names: list[str], options: Options) -> Iterator[Cell]:
    texts = draw_texts(options.corpus)
    for tokenizer, folder in model_folders(options).items():
        contestants = {name: contestant(name, folder, options.peer_environment) for name in names}
        for workload, costs in race(folder, contestants, texts, options):
            yield Cell(tokenizer, workload, costs)


def _summarize(cells: list[Cell]) -> None:
    rows: dict[str, dict[str, str]] = {}
    for cell in cells:
        rows.setdefault(cell.tokenizer, {})[cell.workload] = _ratio(cell)
    print_table(
        "Our rate over that of the fastest right peer.",
        ["Tokenizer", *rows[cells[0].tokenizer]],
        ([tokenizer, *row.values()] for tokenizer, row in rows.items()),
    )
    if ratios := [cell.ratio for cell in cells if cell.rival]:
        print(f"\nGeometric mean: {geometric_mean(ratios):.2f}x. Lowest: {min(ratios):.2f}x.")


def _ratio(cell: Cell) -> str:
    return f"{cell.ratio:.2f}x {cell.rival}" if cell.rival else "-"
