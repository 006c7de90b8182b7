"""From JSON text to a spec, or to one line that gives the place and the cause."""

import gc
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json

from app.errors import ConfigError
from app.spec.base import Json

M = TypeVar("M", bound=BaseModel)

_ABSENT = object()


@contextmanager
def collector_paused() -> Iterator[None]:
    """A vocabulary is a million objects and no garbage; searching them doubles the load time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def parse_json(text: str) -> Json:
    """The parser also refuses lone surrogates, and nesting deeper than 200."""
    try:
        document = from_json(text, cache_strings=False)
    except ValueError as error:
        raise ConfigError(f"not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise ConfigError("the JSON should be an object, {...}")
    return document


def validate(spec: type[M], document: Json, notes: list[str], *, strict: bool | None = None) -> M:
    try:
        return spec.model_validate(document, context=notes, strict=strict)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
    place = _place(first, document)
    if strict is None and first["type"] in ("bool_type", "int_type"):
        notes.append(f'{place}: values such as "true", 1 and "7" are read as the type expected')
        return validate(spec, document, notes, strict=False)
    raise ConfigError(f"{place}: {_cause(first)}" if place else _cause(first))


def _place(error: ErrorDetails, document: Json) -> str:
    """The path through the document, without the union members that pydantic puts in it."""
    place, node = "", document
    path = error["loc"][:-1] if error["type"] == "missing" else error["loc"]
    for step in path:
        if (child := _child(node, step)) is not _ABSENT:
            place += f".{step}" if str(step).isidentifier() else f"[{step!r}]"
            node = child
    return place.removeprefix(".")


def _child(node: Any, step: str | int) -> Any:
    if isinstance(node, list) and isinstance(step, int) and step < len(node):
        return node[step]
    return node.get(step, _ABSENT) if isinstance(node, dict) else _ABSENT


def _cause(error: ErrorDetails) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "missing" if isinstance(error["loc"][-1], int):
            return "should have two items"
        case "missing":
            return f'"{error["loc"][-1]}" is missing'
        case "extra_forbidden":
            return "there is no such field; correct its name or remove it"
        case "union_tag_not_found":
            return '"type" is missing'
        case "union_tag_invalid":
            return f"unknown type {reprlib.repr(context['tag'])}; use {context['expected_tags']}"
        case "value_error":
            return str(context["error"])
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"should be an object, not {reprlib.repr(error['input'])}"
        case _:
            return f"{error['msg'].removeprefix('Input ')}, not {reprlib.repr(error['input'])}"
