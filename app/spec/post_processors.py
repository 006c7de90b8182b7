from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, ValidationInfo, model_validator

from app.spec.base import (
    FROM_LIST,
    Json,
    OneOf,
    Spec,
    TokenId,
    assumed,
    note,
    recognised,
    shape_of,
)

TypeId = Annotated[int, Field(ge=0, lt=2**31)]
Token = Annotated[tuple[str, TokenId], FROM_LIST]


class BertProcessing(Spec):
    type: Literal["BertProcessing"] = "BertProcessing"
    sep: Token
    cls: Token


class RobertaProcessing(Spec):
    type: Literal["RobertaProcessing"] = "RobertaProcessing"
    sep: Token
    cls: Token
    trim_offsets: bool
    add_prefix_space: bool


class ByteLevel(Spec):
    type: Literal["ByteLevel"] = "ByteLevel"
    add_prefix_space: bool = assumed(True)
    trim_offsets: bool = assumed(True)
    use_regex: bool = True


class SequencePiece(Spec):
    id: Literal["A", "B"]
    type_id: TypeId = assumed(0)


class SpecialTokenPiece(Spec):
    id: str
    type_id: TypeId = assumed(0)


class Piece(OneOf):
    Sequence: SequencePiece | None = None
    SpecialToken: SpecialTokenPiece | None = None


class SpecialToken(Spec):
    id: str
    ids: list[TokenId]
    tokens: list[str]

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.ids) != len(self.tokens):
            raise ValueError('"ids" and "tokens" should be equally long')
        return self


class TemplateProcessing(Spec):
    type: Literal["TemplateProcessing"] = "TemplateProcessing"
    single: list[Piece]
    pair: list[Piece]
    special_tokens: dict[str, SpecialToken] = assumed({})

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        if isinstance(specials := fields.get("special_tokens"), dict):
            fields["special_tokens"] = {
                name: _mend_special(name, special, info) for name, special in specials.items()
            }
        return fields

    @model_validator(mode="after")
    def _check_pieces(self) -> Self:
        for piece in self.single + self.pair:
            if piece.SpecialToken and piece.SpecialToken.id not in self.special_tokens:
                name = piece.SpecialToken.id
                raise ValueError(f'a template uses "{name}"; define it in "special_tokens"')
        if "B" in _sequences(self.single):
            raise ValueError('the "single" template uses sequence B, which only a pair has')
        return self

    @model_validator(mode="after")
    def _keep_the_text(self, info: ValidationInfo) -> Self:
        single = _with_sequences("single", self.single, "A", info)
        pair = _with_sequences("pair", self.pair, "AB", info)
        return self.model_copy(update={"single": single, "pair": pair})


def _mend_special(name: str, special: Any, info: ValidationInfo) -> Any:
    """A special token's key already says what its `id` and its one token are."""
    if not isinstance(special, dict):
        return special
    if not isinstance(special.get("id"), str) and special.get("ids") == [special.get("id")]:
        note(info, 'SpecialToken: a numeric "id" is read as the token\'s name')
        special = {**special, "id": name}
    if "tokens" not in special:
        note(info, 'SpecialToken: "tokens" is left out, and is read as the token\'s name')
        special = {**special, "tokens": [name]}
    return special


def _sequences(template: list[Piece]) -> set[str]:
    return {piece.Sequence.id for piece in template if piece.Sequence}


def _with_sequences(
    name: str, template: list[Piece], wanted: str, info: ValidationInfo
) -> list[Piece]:
    """Dropping the text is never what a template means, so what it omits goes in front."""
    omitted = sorted(set(wanted) - _sequences(template))
    if not omitted:
        return template
    note(info, f'the "{name}" template omits the text; {" ".join(omitted)} is put in front')
    front = [{"Sequence": {"id": id, "type_id": wanted.index(id)}} for id in omitted]
    return [*map(Piece.model_validate, front), *template]


# A sequence ("A" or "B") or a special token's text and id; then the type id.
Slot = tuple[str | tuple[str, int], int]


def template(*, single: list[Slot], pair: list[Slot]) -> Json:
    """A TemplateProcessing as a file spells it."""
    specials: Json = {}

    def piece(slot: Slot) -> Json:
        content, type_id = slot
        if isinstance(content, str):
            return {"Sequence": {"id": content, "type_id": type_id}}
        text, id = content
        specials[text] = {"id": text, "ids": [id], "tokens": [text]}
        return {"SpecialToken": {"id": text, "type_id": type_id}}

    return {
        "single": list(map(piece, single)),
        "pair": list(map(piece, pair)),
        "special_tokens": specials,
    }


class Sequence(Spec):
    type: Literal["Sequence"] = "Sequence"
    processors: list["PostProcessor"]


_Any = BertProcessing | RobertaProcessing | ByteLevel | TemplateProcessing | Sequence
_SHAPES = {
    "RobertaProcessing": {"sep", "cls", "trim_offsets", "add_prefix_space"},
    "BertProcessing": {"sep", "cls"},
    "TemplateProcessing": {"single", "pair", "special_tokens"},
}


def _by_shape(written: Any, info: ValidationInfo) -> Any:
    """For the reference, a post-processor's fields outrank its `type`."""
    if not isinstance(written, dict) or not (shape := shape_of(written, _SHAPES)):
        return written
    if written.get("type", shape) != shape:
        note(info, f"{written['type']} has the fields of {shape}, and acts as one")
    return {**written, "type": shape}


PostProcessor = Annotated[
    _Any, Discriminator("type"), recognised(_Any, {}), BeforeValidator(_by_shape)
]
