"""Clients that keep asking in the background while something else is tried."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

Result = TypeVar("Result")


@contextmanager
def repeating(action: Callable[[], Result], clients: int = 1, pause: float = 0) -> Iterator[list]:
    """Each client repeats the action until the block ends. Gives the growing list of results."""
    results: list[Result] = []
    finished = Event()

    def repeat() -> None:
        while not finished.wait(pause):
            results.append(action())

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(repeat) for _ in range(clients)]
        try:
            yield results
        finally:
            finished.set()
    for client in running:
        client.result()
