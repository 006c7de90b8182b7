"""What Split and Replace look for."""

from typing import Any

from pydantic import field_validator

from app.spec.base import OneOf
from app.spec.fancy_regex import to_oniguruma


class Pattern(OneOf):
    """Literal text, or a regular expression in Oniguruma's syntax."""

    String: str | None = None
    Regex: str | None = None

    @field_validator("Regex", mode="before")
    @classmethod
    def _from_format_2(cls, written: Any) -> Any:
        match written:
            case {"pattern": str(source), "syntax": "oniguruma"}:
                return source
            case {"pattern": str(source), "syntax": "fancy_regex"}:
                return to_oniguruma(source)
            case dict():
                raise ValueError(
                    'should have a "pattern", and a "syntax": oniguruma or fancy_regex'
                )
        return written
