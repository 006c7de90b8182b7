"""tokenizer.json as a whole."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal, Self

import orjson
from pydantic import ConfigDict, ValidationInfo

from app.spec.added_tokens import AddedToken, with_final_ids
from app.spec.base import Json, Spec, respell
from app.spec.decoders import Decoder
from app.spec.lengths import Padding, Truncation
from app.spec.models import Model
from app.spec.normalizers import Normalizer
from app.spec.post_processors import PostProcessor
from app.spec.pre_tokenizers import PreTokenizer
from app.spec.reading import collector_paused, parse_json, validate


class TokenizerSpec(Spec):
    model_config = ConfigDict(extra="forbid")

    version: Literal["1.0"] = "1.0"
    truncation: Truncation | None = None
    padding: Padding | None = None
    added_tokens: list[AddedToken] = []  # noqa: RUF012
    normalizer: Normalizer | None = None
    pre_tokenizer: PreTokenizer | None = None
    post_processor: PostProcessor | None = None
    decoder: Decoder | None = None
    model: Model

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        return {respell(key, cls.model_fields, info): value for key, value in fields.items()}

    def with_added_tokens(self, tokens: Iterable[AddedToken]) -> Self:
        return self.model_copy(update={"added_tokens": with_final_ids(tokens, self.model)})

    def to_json(self) -> bytes:
        """Format 1.0, from which the reference gives the same ids."""
        return orjson.dumps(self, default=_jsonable)


def _jsonable(value: Spec | Decimal) -> Any:
    return value.fields() if isinstance(value, Spec) else orjson.Fragment(str(value))


def parse_tokenizer(text: str) -> tuple[TokenizerSpec, list[str]]:
    """The spec, and a note for each thing that was not read as it was written."""
    notes: list[str] = []
    with collector_paused():
        document = parse_json(text)
        match document:
            case {"model": {"vocab": list()}}:  # Unigram, whose scores must keep their digits
                document = json.loads(text, parse_float=Decimal)
        spec = validate(TokenizerSpec, document, notes)
    return spec.with_added_tokens(spec.added_tokens), list(dict.fromkeys(notes))
