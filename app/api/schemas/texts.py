"""Texts, read straight into UTF-8: through Python strings they would be converted twice."""

from typing import Annotated, TypeVar

from pydantic import GetPydanticSchema, ValidationError, WithJsonSchema
from pydantic_core import core_schema

from app.api.schemas.base import FIRST_FAULT, Request
from app.engine import batch

Read = TypeVar("Read", bound=Request)

_SHORT_BYTES = 2048
_BYTES_IF_FROM_JSON = core_schema.json_or_python_schema(
    core_schema.bytes_schema(strict=True), core_schema.str_schema(strict=True)
)

RawText = Annotated[
    batch.Text,
    GetPydanticSchema(lambda _type, _handler: _BYTES_IF_FROM_JSON),
    WithJsonSchema({"type": "string"}),
]
RawTexts = Annotated[list[RawText], FIRST_FAULT]


def read_raw(kind: type[Read], body: bytes) -> Read | None:
    """None where the usual way is better: for a long body of ASCII and escapes, or a fault."""
    if len(body) > _SHORT_BYTES and body.isascii():
        return None
    try:
        request: Read = kind.__pydantic_validator__.validate_json(body)
    except ValidationError:
        return None
    return request
