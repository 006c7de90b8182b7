"""A POST route is declared once, as an Operation: that documents it and serves it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastapi import APIRouter

from app.api.lanes import SMALL_ANSWER_VALUES, Lane, MayBeSlowError
from app.api.schemas.base import Request
from app.errors import RequestError, TooLargeError
from app.registry import Entry, Registry
from app.settings import Settings


class Printed(list[bytes]):
    """An answer that is JSON already, in parts."""


@dataclass(slots=True)
class Call:
    """What an operation may use, and what it reports for the metrics."""

    registry: Registry
    settings: Settings
    name: str | None = None  # the {name} in the path
    lane: Lane = Lane.LOOP
    served_by: str = ""
    tokens: int = 0

    @property
    def max_values(self) -> int:
        """In the answer. Past the limit of a small lane, the request is tried in the large one."""
        limit = self.settings.max_response_values
        return limit if self.lane is Lane.LARGE else min(limit, SMALL_ANSWER_VALUES)

    def leave_loop(self) -> None:
        """For work whose cost the body's size does not bound, such as running a template."""
        if self.lane is Lane.LOOP:
            raise MayBeSlowError

    def open(self, name: str | None) -> Entry:
        entry = self.registry.get(self.name or name)
        if entry.tokenizer.backtracks:
            self.leave_loop()
        self.served_by = entry.name
        return entry

    def admit(self, inputs: int) -> None:
        if inputs > self.settings.max_inputs:
            raise TooLargeError(
                f"The request has {inputs:,} inputs, over the limit of "
                f"{self.settings.max_inputs:,}. Send it in parts."
            )


class Operation(NamedTuple):
    """`serve` returns anything that orjson prints, and its docstring describes the route."""

    path: str
    request: type[Request]
    response: Any
    serve: Callable[[Call, Any], object]
    example: dict[str, Any]


class Dialect(NamedTuple):
    """A family of routes that words its errors in one way."""

    title: str
    prefixes: tuple[str, ...]  # of its paths
    operations: list[Operation]
    router: APIRouter  # its GET routes
    failure: Any  # the shape of an error
    refuse: Callable[[int, RequestError], tuple[int, object]]  # from our status to its own answer
