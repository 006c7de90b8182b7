"""tokenizer.json as a whole."""

import json
from decimal import Decimal
from typing import Any, Literal, Self

import orjson
from pydantic import ValidationInfo

from app.spec import format_2
from app.spec.added_tokens import AddedToken, renumbering_notes, with_final_ids
from app.spec.base import Json, Spec, note
from app.spec.decoders import Decoder
from app.spec.lengths import Padding, Truncation
from app.spec.models import Model, Unigram
from app.spec.normalizers import Normalizer
from app.spec.post_processors import PostProcessor
from app.spec.pre_tokenizers import PreTokenizer
from app.spec.reading import collector_paused, parse_json, validate

_STAGES = ("normalizer", "pre_tokenizer", "model", "post_processor", "decoder")
_TABLES = ("vocab", "merges", "precompiled_charsmap")


class TokenizerSpec(Spec, extra="forbid"):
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
        if fields.get("version") in (1, "1"):
            note(info, '"version" is read as "1.0"')
            fields["version"] = "1.0"
        return {name: value for name, value in fields.items() if value is not None}

    def with_added_tokens(self, tokens: list[AddedToken]) -> Self:
        """With more tokens, or new flags for those it has."""
        final = with_final_ids(tokens, self.model, self.added_tokens)
        return self.model_copy(update={"added_tokens": final})

    def to_json(self) -> bytes:
        """Format 1.0, from which the reference gives the same ids."""
        return orjson.dumps(self.fields() | {"model": self._pinned_model()}, default=_jsonable)

    def _pinned_model(self) -> Model:
        """The reference renumbers added tokens, except those that are in the vocabulary."""
        model = self.model
        if isinstance(model, Unigram):
            return model
        outside = {
            token.content: token.id
            for token in self.added_tokens
            if token.content not in model.vocab
        }
        if all(id == next_id for next_id, id in enumerate(outside.values(), len(model.vocab))):
            return model
        return model.model_copy(update={"vocab": model.vocab | outside})

    def summary(self) -> Json:
        """The pipeline's stages as plain JSON values, without their tables."""
        stages = {name: getattr(self, name) for name in _STAGES}
        summary: Json = orjson.loads(orjson.dumps(stages, default=_without_tables))
        return summary


def _jsonable(value: Spec | Decimal) -> Any:
    return value.fields() if isinstance(value, Spec) else orjson.Fragment(str(value))


def _without_tables(component: Spec) -> Json:
    return {name: value for name, value in component.fields().items() if name not in _TABLES}


def parse_tokenizer(text: str) -> tuple[TokenizerSpec, list[str]]:
    """The spec, and a note for each thing that was not read as it was written."""
    notes: list[str] = []
    with collector_paused():
        spec = read_tokenizer(parse_json(text), text, notes)
    return spec, list(dict.fromkeys(notes))


def read_tokenizer(document: Json, text: str, notes: list[str]) -> TokenizerSpec:
    """The same, for a caller that has already parsed `text` into `document`."""
    match document:
        case {"model": {"vocab": list()}}:  # Unigram, whose scores must keep their digits
            document = json.loads(text, parse_float=Decimal)
    if document.get("version") == "2.0":
        document = validate(format_2.Format2, document, notes).as_format_1()
        notes.append(format_2.NOTE)
    spec = validate(TokenizerSpec, document, notes)
    final = with_final_ids(spec.added_tokens, spec.model)
    notes += renumbering_notes(spec.added_tokens, final)
    return spec.model_copy(update={"added_tokens": final})
