"""Results go to standard output as Markdown; progress goes to standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence

# What was measured, and the result.
Figures = Iterator[tuple[str, object]]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"\n{title}\n")
    _print_row(header)
    _print_row(["---"] * len(header))
    for row in rows:
        _print_row(row)


def progress(message: str) -> None:
    print(message, file=sys.stderr)


def microseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1e6:,.0f}"


def _print_row(cells: Sequence[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
