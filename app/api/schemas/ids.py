"""Batches of ids, read straight into arrays: as Python integers they cost more than decoding."""

from contextlib import suppress
from itertools import accumulate, chain
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
import simdjson
from pydantic import Field, PlainValidator, TypeAdapter

from app.api.schemas.base import FIRST_FAULT, Request
from app.engine.kernels.compiler import Ints, Longs

_Row = Annotated[list[Annotated[int, Field(ge=0, lt=1 << 63, strict=True)]], FIRST_FAULT]
_FLAT: TypeAdapter[list[int]] = TypeAdapter(_Row)
_NESTED: TypeAdapter[list[list[int]]] = TypeAdapter(Annotated[list[_Row], FIRST_FAULT])


class IdBatch(NamedTuple):
    ids: Longs
    rows: Ints

    @classmethod
    def of(cls, ids: Longs, sizes: list[int]) -> Self:
        return cls(ids, np.array([0, *accumulate(sizes)], np.int32))


def _validated(value: object) -> IdBatch:
    match value:
        case IdBatch():
            return value
        case [] | [list(), *_]:
            rows = _NESTED.validate_python(value)
        case _:
            rows = [_FLAT.validate_python(value)]
    return IdBatch.of(np.fromiter(chain.from_iterable(rows), np.int64), list(map(len, rows)))


Ids = Annotated[IdBatch, PlainValidator(_validated, json_schema_input_type=list[_Row] | _Row)]


class RequestWithIds(Request):
    ids_field: ClassVar[str] = "ids"

    @classmethod
    def read(cls, body: bytes) -> Self:
        """A body of any other shape than the usual one takes the usual way, which words faults."""
        with suppress(ValueError, TypeError, KeyError, RuntimeError):
            return cls.of(_read_in_place(body, cls.ids_field))
        return super().read(body)


def _read_in_place(body: bytes, field: str) -> dict[str, object]:
    document = simdjson.Parser().parse(body)
    if not isinstance(document, simdjson.Object):
        raise TypeError
    fields: dict[str, object] = {name: document[name] for name in document}
    ids = fields[field]
    if not isinstance(ids, simdjson.Array) or len(fields) < len(document):
        raise TypeError
    # `as_buffer` flattens any nesting, so the brackets are counted to rule out a third level.
    inner = np.count_nonzero(np.frombuffer(body, np.uint8) == ord("[")) - 1
    rows: list[Any] = list(ids) if inner else [ids]
    if not len(ids) or inner not in (0, len(ids)) or set(map(type, rows)) != {simdjson.Array}:
        raise ValueError
    flat = np.frombuffer(ids.as_buffer(of_type="i"), np.int64)
    return fields | {field: IdBatch.of(flat, list(map(len, rows)))}
