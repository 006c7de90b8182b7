"""Format 2.0, which tokenizers 1.0 saves, in terms of format 1.0's components.

piece normalizer PrefixSpace    a first pre-tokenizer that only prepends a space
piece normalizer Metaspace      the Metaspace pre-tokenizer, after WhitespaceSplit for any_unicode
BPE with byte_level             a last ByteLevel pre-tokenizer, and the ByteLevel decoder
templates of ids                templates of named special tokens
"""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, ValidationInfo, model_validator

from app.errors import ConfigError
from app.spec import decoders, post_processors
from app.spec import pre_tokenizers as pre
from app.spec.added_tokens import AddedToken, with_final_ids
from app.spec.base import Character, Json, Spec, TokenId
from app.spec.lengths import Padding, Truncation
from app.spec.models import Model
from app.spec.normalizers import Normalizer
from app.spec.patterns import Pattern

NOTE = "format 2.0 does not record trim_offsets, so a token's offsets include its spaces"


def _split(pattern: Pattern, behavior: pre.Behavior) -> pre.Split:
    return pre.Split(pattern=pattern, behavior=behavior)


class _PrefixSpace(Spec):
    type: Literal["PrefixSpace"]

    def before(self, steps: list[pre.PreTokenizer]) -> list[pre.PreTokenizer]:
        return [pre.Metaspace(replacement=" ", split=False), *steps]


class _Metaspace(Spec):
    type: Literal["Metaspace"]
    replacement: Character
    prepend: pre.PrependScheme
    whitespace_match: Literal["only_space", "any_unicode"]

    def before(self, steps: list[pre.PreTokenizer]) -> list[pre.PreTokenizer]:
        splits = steps[:1] == [_split(Pattern(String=self.replacement), "MergedWithNext")]
        metaspace = pre.Metaspace(
            replacement=self.replacement, prepend_scheme=self.prepend, split=splits
        )
        if self.whitespace_match == "only_space":
            return [metaspace, *steps[splits:]]
        if not splits or self.prepend != "always":
            raise ConfigError(
                'piece_normalizer: "any_unicode" is supported only with "prepend": "always" '
                "and a Split on the replacement, MergedWithNext"
            )
        return [pre.WhitespaceSplit(), metaspace, *steps[1:]]


class _Piece(Spec):
    seq: Literal["A", "B"] | None = None
    ids: list[TokenId] | None = None
    type_id: post_processors.TypeId = 0

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if (self.seq is None) == (self.ids is None):
            raise ValueError('should have "seq" or "ids"')
        return self

    def slots(self, texts: dict[int, str]) -> list[post_processors.Slot]:
        if self.seq:
            return [(self.seq, self.type_id)]
        return [((texts.get(id, f"<id {id}>"), id), self.type_id) for id in self.ids or []]


class _Template(Spec):
    type: Literal["TemplateProcessing"]
    single: list[_Piece]
    pair: list[_Piece]


class Format2(Spec, extra="forbid"):
    version: Literal["2.0"]
    truncation: Truncation | None = None
    padding: Padding | None = None
    added_tokens: list[AddedToken] = []  # noqa: RUF012
    role_to_token: dict[str, str] | None = None
    normalizer: Normalizer | None = None
    piece_normalizer: Annotated[_PrefixSpace | _Metaspace, Discriminator("type")] | None = None
    pre_tokenizer: pre.PreTokenizer | None = None
    post_processor: _Template | None = None
    decoder: decoders.Decoder | None = None
    model: Model
    byte_level: bool = False

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        fields["pre_tokenizer"] = _with_split_defaults(fields.get("pre_tokenizer"))
        match fields.get("model"):
            case {"type": "BPE", "byte_level": byte_level}:
                fields["byte_level"] = byte_level
        return fields

    def as_format_1(self) -> Json:
        kept = ("truncation", "padding", "added_tokens", "normalizer", "model")
        return {
            **{name: getattr(self, name) for name in kept},
            "pre_tokenizer": self._pre_tokenizer(),
            "post_processor": self._post_processor(),
            "decoder": decoders.ByteLevel() if self.byte_level else self.decoder,
        }

    def _pre_tokenizer(self) -> pre.PreTokenizer | None:
        steps = _flattened(self.pre_tokenizer)
        if self.piece_normalizer:
            steps = self.piece_normalizer.before(steps)
        if self.byte_level:
            steps.append(pre.ByteLevel(add_prefix_space=False, use_regex=False))
        return pre.Sequence(pretokenizers=steps) if len(steps) > 1 else next(iter(steps), None)

    def _post_processor(self) -> Json | None:
        if self.post_processor is None:
            return None
        texts = {id: text for text, id in self.model.token_ids().items()}
        texts |= {
            token.id: token.content for token in with_final_ids(self.added_tokens, self.model)
        }
        single, pair = self.post_processor.single, self.post_processor.pair
        return post_processors.template(
            single=[slot for piece in single for slot in piece.slots(texts)],
            pair=[slot for piece in pair for slot in piece.slots(texts)],
        )


def _with_split_defaults(written: Any) -> Any:
    match written:
        case {"type": "Split"}:
            return {"behavior": "Isolated", "invert": False, **written}
        case {"pretokenizers": list(members)}:
            return {**written, "pretokenizers": list(map(_with_split_defaults, members))}
    return written


def _flattened(step: pre.PreTokenizer | None) -> list[pre.PreTokenizer]:
    if isinstance(step, pre.Sequence):
        return [leaf for member in step.pretokenizers for leaf in _flattened(member)]
    return [step] if step else []
