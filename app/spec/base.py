"""What the spec's classes share: strict types, and a note for each slip that has one reading."""

import json
import sys
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    ValidationInfo,
    model_validator,
)

ID_LIMIT = 2**21

TokenId = Annotated[int, Field(ge=0, lt=ID_LIMIT)]
Count = Annotated[int, Field(ge=0, lt=2**64)]
# The engine's integers are signed, and no text comes near either maximum.
Limit = Annotated[Count, AfterValidator(lambda count: min(count, sys.maxsize))]
Character = Annotated[str, Field(min_length=1, max_length=1)]
FROM_LIST = Strict(False)  # JSON has no tuples

Json = dict[str, Any]
Shapes = Mapping[str, set[str]]
T = TypeVar("T")

_ASSUMED = "assumed"


def assumed(default: T) -> T:
    """The default of a field that the format requires, but whose absence has one reading."""
    field: T = Field(default=default, description=_ASSUMED)
    return field


def note(info: ValidationInfo, text: str) -> None:
    """Add to the notes, which travel as the validation's context."""
    if info.context is not None:
        info.context.append(text)


def any_spelling(choices: Any) -> BeforeValidator:
    """Lets a Literal's values be written in any case, with or without separators."""
    return BeforeValidator(lambda written, info: _respell(written, get_args(choices), info))


def _respell(written: Any, names: Iterable[str], info: ValidationInfo) -> Any:
    if isinstance(written, str):
        for name in names:
            if name != written and _letters(name) == _letters(written):
                note(info, f'"{written}" is read as "{name}"')
                return name
    return written


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _meant(key: str, names: Iterable[str]) -> str | None:
    """The name that `key` is a slip for, if just one is that close."""
    spellings = {_letters(name): name for name in names}
    close = get_close_matches(_letters(key), spellings, cutoff=0.85)
    return spellings.get(_letters(key)) or (spellings[close[0]] if len(close) == 1 else None)


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, written: Any, info: ValidationInfo) -> Any:
        if not isinstance(written, dict):
            return written
        fields = cls.mend(cls._correct_keys(dict(written), info), info)
        for name in cls._absent(fields):
            if (field := cls.model_fields[name]).description == _ASSUMED:
                value = json.dumps(field.default)
                note(info, f'{cls.__name__}: "{name}" is left out, and is read as {value}')
        return fields

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        """Turn this class's other spellings into its own."""
        return fields

    @classmethod
    def _correct_keys(cls, fields: Json, info: ValidationInfo) -> Json:
        """A slip is corrected only where the reference refuses the file, so no id can differ."""
        for key in [key for key in fields if key not in cls.__pydantic_fields__]:
            if name := _meant(key, cls._absent(fields)):
                field = cls.model_fields[name]
                closed = cls.model_config.get("extra") == "forbid"
                if closed or field.is_required() or field.description == _ASSUMED:
                    note(info, f'"{key}" is read as "{name}"')
                    fields[name] = fields.pop(key)
                else:
                    note(info, f'{cls.__name__}: "{key}" is ignored; was "{name}" meant?')
        return fields

    @classmethod
    def _absent(cls, fields: Json) -> list[str]:
        return [name for name in cls.__pydantic_fields__ if name not in fields]

    def fields(self) -> Json:
        """The fields as a file holds them, one level deep and without a copy of their values."""
        return dict(self.__dict__)


class OneOf(Spec, extra="forbid"):
    """An object with one key, which names its kind: `{"Regex": ...}`."""

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if len(self.fields()) != 1:
            kinds = " or ".join(f'"{name}"' for name in type(self).model_fields)
            raise ValueError(f"should have one key, {kinds}")
        return self

    def fields(self) -> Json:
        return {name: value for name, value in self if value is not None}


def recognised(union: Any, shapes: Shapes | None = None) -> BeforeValidator:
    """Finds a component's `type`: as written, else the first of `shapes` whose fields it has."""
    names = [member.__name__ for member in get_args(union)]

    def recognise(written: Any, info: ValidationInfo) -> Any:
        if not isinstance(written, dict) or written.get("type") in names:
            return written
        written = by_shape(written, shapes or {}, info)
        if "type" in written:
            return {**written, "type": _respell(written["type"], names, info)}
        return written

    return BeforeValidator(recognise)


def by_shape(written: Json, shapes: Shapes, info: ValidationInfo) -> Json:
    """Give a component the first type whose fields it has, whatever type it claims."""
    name = next((name for name, shape in shapes.items() if shape <= written.keys()), None)
    if name is None:
        return written
    if written.get("type", name) != name:
        note(info, f'the type "{written["type"]}" has the fields of {name}, and acts as one')
    return {**written, "type": name}
