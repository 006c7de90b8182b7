"""The format's models, which turn words into tokens."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BeforeValidator,
    Discriminator,
    FailFast,
    Field,
    ValidationInfo,
    model_validator,
)

from app.spec.base import (
    FROM_LIST,
    ID_LIMIT,
    Json,
    Limit,
    Spec,
    TokenId,
    assumed,
    note,
    recognised,
)
from app.spec.scores import read_score

Vocab = Annotated[dict[str, TokenId], FailFast()]
Merge = Annotated[tuple[str, str], FROM_LIST]
Score = Annotated[Decimal, Field(strict=False)]  # its digits as written: see app.spec.scores


class _Mapped(Spec):
    vocab: Vocab

    def token_ids(self) -> dict[str, int]:
        return self.vocab

    def ids_of(self, tokens: set[str]) -> dict[str, int]:
        return {token: self.vocab[token] for token in tokens if token in self.vocab}


class BPE(_Mapped):
    type: Literal["BPE"] = "BPE"
    unk_token: str | None = None
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None
    fuse_unk: bool = False
    byte_fallback: bool = False
    ignore_merges: bool = False
    merges: Annotated[list[Merge], FailFast()] = assumed([])

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        if fields.get("dropout"):
            note(info, 'BPE: "dropout" is a training aid, and is ignored')
        fields = {name: value for name, value in fields.items() if value is not None}
        match fields.get("merges"), fields.get("vocab"):
            case dict(merges), _ if not merges:
                note(info, 'BPE: "merges" is {}, and is read as []')
                fields["merges"] = []
            case [str(), *_] as lines, dict(vocab):
                fields["merges"] = _split_merges(lines, vocab, info)
        return fields


def _split_merges(lines: list[Any], vocab: Json, info: ValidationInfo) -> list[Any]:
    """Older files write a merge as "left right"."""
    merges = []
    for line in lines:
        if not isinstance(line, str):
            merges.append(line)
        elif not line.startswith("#version"):
            halves = line.split(" ")
            merges.append(halves if len(halves) == 2 else _only_reading(line, vocab, info))
    return merges


def _only_reading(line: str, vocab: Json, info: ValidationInfo) -> tuple[str, str]:
    cuts = ((line[:at], line[at + 1 :]) for at, letter in enumerate(line) if letter == " ")
    readings = [(a, b) for a, b in cuts if a in vocab and b in vocab and a + b in vocab]
    if len(readings) != 1:
        raise ValueError(
            f"the merge {line!r} has {len(readings)} readings as two tokens of the vocabulary; "
            'write it as a pair, ["left", "right"]'
        )
    note(info, "BPE: merges of tokens with spaces are cut at the one place the vocabulary allows")
    return readings[0]


class WordPiece(_Mapped):
    type: Literal["WordPiece"] = "WordPiece"
    unk_token: str
    continuing_subword_prefix: str = assumed("##")
    max_input_chars_per_word: Limit = assumed(100)


class WordLevel(_Mapped):
    type: Literal["WordLevel"] = "WordLevel"
    unk_token: str


class Unigram(Spec):
    type: Literal["Unigram"] = "Unigram"
    unk_id: TokenId | None = None
    byte_fallback: bool = False
    vocab: Annotated[
        list[Annotated[tuple[str, Score], FROM_LIST]], Field(max_length=ID_LIMIT), FailFast()
    ]

    @model_validator(mode="after")
    def _check_unknown(self) -> Self:
        if self.vocab and (self.unk_id or 0) >= len(self.vocab):
            raise ValueError(f'"unk_id" is {self.unk_id}, past the end of the vocabulary')
        return self

    def token_ids(self) -> dict[str, int]:
        return {token: id for id, (token, _) in enumerate(self.vocab)}

    def ids_of(self, tokens: set[str]) -> dict[str, int]:
        return {token: id for id, (token, _) in enumerate(self.vocab) if token in tokens}

    def scores(self) -> NDArray[np.float64]:
        return np.array([read_score(score) for _, score in self.vocab], np.float64)


def _by_shape(written: Any) -> Any:
    """The oldest files leave the model's `type` out."""
    match written:
        case {"type": _}:
            return written
        case {"vocab": list()}:
            name = "Unigram"
        case {"merges": _}:
            name = "BPE"
        case {"continuing_subword_prefix": _, "max_input_chars_per_word": _}:
            name = "WordPiece"
        case {"unk_token": _}:
            name = "WordLevel"
        case _:
            return written
    return {**written, "type": name}


_Any = BPE | WordPiece | WordLevel | Unigram
Model = Annotated[_Any, Discriminator("type"), recognised(_Any), BeforeValidator(_by_shape)]
