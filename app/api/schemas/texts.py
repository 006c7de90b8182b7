"""Texts, read straight into UTF-8: through Python strings they would be converted twice."""

from typing import Annotated, TypeVar

from pydantic import GetPydanticSchema, ValidationError, WithJsonSchema
from pydantic_core import core_schema

from app.api.schemas.base import FIRST_FAULT, Request
from app.api.survey import SURVEYED_BYTES
from app.engine import batch
from app.errors import RequestError

AnyRequest = TypeVar("AnyRequest", bound=Request)

_SHORT_BYTES = 2048  # up to here, one call in place of two saves more than escapes cost
_BYTES_IF_FROM_JSON = core_schema.json_or_python_schema(
    core_schema.bytes_schema(strict=True), core_schema.str_schema(strict=True)
)

RawText = Annotated[
    batch.Text,
    GetPydanticSchema(lambda _type, _handler: _BYTES_IF_FROM_JSON),
    WithJsonSchema({"type": "string"}),
]
RawTexts = Annotated[list[RawText], FIRST_FAULT]


def read_raw(kind: type[AnyRequest], body: bytes) -> AnyRequest | None:
    """None leaves the body to the usual way, which also words every fault."""
    # ASCII needs no converting, and pydantic is slower over escapes, or millions of values.
    if len(body) > _SHORT_BYTES and (len(body) > SURVEYED_BYTES or body.isascii()):
        return None
    try:
        request: AnyRequest = kind.__pydantic_validator__.validate_json(body)
    except (ValidationError, RequestError):
        return None
    return request
