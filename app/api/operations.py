"""A POST route is declared once, as an Operation: that documents it and serves it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastapi import APIRouter

from app.api.schemas.base import Request
from app.engine.tokenizer import Tokenizer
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
    max_values: int  # in the answer; lower than the setting while on the event loop
    name: str | None = None  # the {name} in the path
    served_by: str = ""
    tokens: int = 0

    def open(self, name: str | None) -> tuple[Entry, Tokenizer]:
        entry = self.registry.get(self.name or name)
        assert entry.tokenizer is not None
        self.served_by = entry.name
        return entry, entry.tokenizer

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
