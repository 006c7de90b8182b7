"""What all requests share: how a body is read, and how its faults are worded."""

import reprlib
from typing import Annotated, Any, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from app.errors import MalformedBodyError, RequestError

FIRST_FAULT = Field(fail_fast=True)  # so that a million bad items cost no more than one

Count = Annotated[int, Field(ge=0, lt=1 << 31)]
PositiveCount = Annotated[int, Field(gt=0, lt=1 << 31)]
Texts = Annotated[list[str], FIRST_FAULT]

_MAX_PARAM_LENGTH = 100


class Wire(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", use_attribute_docstrings=True)


class Request(Wire):
    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            document = orjson.loads(body)
        except orjson.JSONDecodeError as error:
            raise MalformedBodyError(f"The body is not JSON in valid Unicode: {error}.") from None
        return cls.of(document)

    @classmethod
    def of(cls, document: object) -> Self:
        if not isinstance(document, dict):
            raise RequestError("The body must be a JSON object.")
        try:
            request: Self = cls.__pydantic_validator__.validate_python(document)
        except ValidationError as error:
            raise explained(error.errors(include_url=False)[0]) from None
        return request


def explained(fault: Any) -> RequestError:
    """One of pydantic's faults, as ours."""
    param = ".".join(map(str, fault["loc"]))[:_MAX_PARAM_LENGTH]
    if fault["type"] == "extra_forbidden":
        message = f"There is no field {reprlib.repr(param)}. /docs lists the fields."
    else:
        message = f"{param}: {fault['msg']}."
    return RequestError(message, param=param)
