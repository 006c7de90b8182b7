"""What the spec's classes share: strict types, and a note for each slip that has one reading."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import (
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
Character = Annotated[str, Field(min_length=1, max_length=1)]
FROM_LIST = Strict(False)  # JSON has no tuples

Json = dict[str, Any]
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


def respell(written: Any, names: Iterable[str], info: ValidationInfo) -> Any:
    """The name that `written` is, apart from case and word separators; else `written` itself."""
    if isinstance(written, str):
        for name in names:
            if name != written and _letters(name) == _letters(written):
                note(info, f'"{written}" is read as "{name}"')
                return name
    return written


def any_spelling(choices: Any) -> BeforeValidator:
    """Lets a Literal's values be written in any case, with or without separators."""
    return BeforeValidator(lambda written, info: respell(written, get_args(choices), info))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, written: Any, info: ValidationInfo) -> Any:
        if not isinstance(written, dict):
            return written
        fields = cls.mend(dict(written), info)
        if missing := [name for name in cls._expected() if name not in fields]:
            fields = {respell(key, missing, info): value for key, value in fields.items()}
        for name in missing:
            field = cls.model_fields[name]
            if name not in fields and field.description == _ASSUMED:
                value = json.dumps(field.default)
                note(info, f'{cls.__name__}: "{name}" is left out, and is read as {value}')
        return fields

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        """Turn this class's other spellings into its own."""
        return fields

    @classmethod
    @cache
    def _expected(cls) -> list[str]:
        """The fields without which the reference refuses a file, so that no id can differ."""
        return [
            name
            for name, field in cls.model_fields.items()
            if field.is_required() or field.description == _ASSUMED
        ]

    def fields(self) -> Json:
        """The fields as a file holds them, one level deep and without a copy of their values."""
        return dict(self)


class OneOf(Spec):
    """An object with one key, which names its kind: `{"Regex": ...}`."""

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        return {respell(key, cls.model_fields, info): value for key, value in fields.items()}

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if len(self.fields()) != 1:
            kinds = " or ".join(f'"{name}"' for name in type(self).model_fields)
            raise ValueError(f"should have one key, {kinds}")
        return self

    def fields(self) -> Json:
        return {name: value for name, value in self if value is not None}


def recognised(union: Any, shapes: Mapping[str, set[str]]) -> BeforeValidator:
    """Finds a component's `type`: as written, else the first of `shapes` whose fields it has."""
    names = [member.__name__ for member in get_args(union)]

    def recognise(written: Any, info: ValidationInfo) -> Any:
        if not isinstance(written, dict) or written.get("type") in names:
            return written
        name = shape_of(written, shapes) or respell(written.get("type"), names, info)
        return written if name is None else {**written, "type": name}

    return BeforeValidator(recognise)


def shape_of(fields: Json, shapes: Mapping[str, set[str]]) -> str | None:
    return next((name for name, shape in shapes.items() if shape <= fields.keys()), None)
