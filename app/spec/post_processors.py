"""The format's post-processors, which put special tokens around sequences."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, ValidationInfo, model_validator

from app.spec.base import (
    FROM_LIST,
    Json,
    OneOf,
    Spec,
    TokenId,
    assumed,
    by_shape,
    note,
    recognised,
)

SequenceId = Literal["A", "B"]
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
    id: SequenceId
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


class TemplateProcessing(Spec):
    type: Literal["TemplateProcessing"] = "TemplateProcessing"
    single: list[Piece]
    pair: list[Piece] = assumed([])
    special_tokens: dict[str, SpecialToken] = assumed({})

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        match fields:
            case {"special_tokens": dict(written)}:
                specials = {name: _mend_special(name, written[name], info) for name in written}
                fields["special_tokens"] = specials
                for pieces in (fields.get("single"), fields.get("pair")):
                    for piece in pieces if isinstance(pieces, list) else ():
                        _check_stray_ids(piece, specials)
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
        single = _with_sequences("single", self.single, ["A"], info)
        pair = _with_sequences("pair", self.pair, ["A", "B"], info)
        return self.model_copy(update={"single": single, "pair": pair})


def _mend_special(name: str, written: Any, info: ValidationInfo) -> Any:
    """A special token's key already says what its `id` and its text are."""
    if not isinstance(written, dict):
        return written
    special = dict(written)
    if type(id := special.get("id")) is int and special.setdefault("ids", [id]) == [id]:
        note(info, 'SpecialToken: a numeric "id" is read as the token\'s name')
        special["id"] = name
    match special:
        case {"ids": list(ids), "tokens": list(tokens)} if len(ids) == len(tokens):
            pass
        case {"ids": list(ids)}:
            note(info, 'SpecialToken: "tokens" does not spell the "ids", so the name is used')
            special["tokens"] = [name] * len(ids)
    return special


def _check_stray_ids(piece: Any, specials: Json) -> None:
    """A piece with `ids` for a `type_id` has one reading if they only repeat its token's."""
    match piece:
        case {"SpecialToken": {"id": str(name), "ids": ids} as fields} if "type_id" not in fields:
            if isinstance(defined := specials.get(name), dict) and ids != defined.get("ids"):
                raise ValueError(f'"{name}" has other "ids" in a template; write a "type_id" there')


def _sequences(template: list[Piece]) -> list[str | None]:
    return [piece.Sequence.id if piece.Sequence else None for piece in template]


def _with_sequences(
    name: str, template: list[Piece], wanted: list[SequenceId], info: ValidationInfo
) -> list[Piece]:
    """Dropping the text is never what a template means. A goes in front, and B follows A."""
    template = list(template)
    omitted = [id for id in wanted if id not in _sequences(template)]
    for id in omitted:
        at = _sequences(template).index("A") + 1 if id == "B" else 0
        template.insert(at, Piece(Sequence=SequencePiece(id=id, type_id=wanted.index(id))))
    if omitted:
        spelt = " ".join(kind.id for piece in template for kind in piece.fields().values())
        note(info, f'the "{name}" template omits the text, and is read as: {spelt}')
    return template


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
    if not isinstance(written, dict):
        return written
    if "cls" in written:  # only true or false is a flag that makes it RoBERTa's
        flags = ("trim_offsets", "add_prefix_space")
        written = {k: v for k, v in written.items() if k not in flags or isinstance(v, bool)}
    return by_shape(written, _SHAPES, info)


PostProcessor = Annotated[_Any, Discriminator("type"), recognised(_Any), BeforeValidator(_by_shape)]
