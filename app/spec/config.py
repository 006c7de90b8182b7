"""tokenizer_config.json, and the older files that hold parts of it."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    RootModel,
    model_validator,
)

from app.spec.added_tokens import AddedToken
from app.spec.base import Count, Json, any_spelling

ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")

Side = Literal["left", "right"]


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Token(_Settings):
    """An added token without its id. Written as a bare string, it is a special one."""

    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool | None = None  # None: unless it is special
    special: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, written: Any) -> Any:
        return {"content": written, "special": True} if isinstance(written, str) else written

    def as_special(self) -> Self:
        return self.model_copy(update={"special": True})

    def with_id(self, id: int) -> AddedToken:
        normalized = not self.special if self.normalized is None else self.normalized
        return AddedToken(**{**vars(self), "id": id, "normalized": normalized})


def _by_name(templates: Any) -> Any:
    match templates:
        case None:
            return {}
        case str():
            return {"default": templates}
        case list() if all(isinstance(named, dict) for named in templates):
            return {str(named.get("name")): named.get("template") for named in templates}
    return templates


class TokenizerConfig(_Settings):
    tokenizer_class: str | None = None
    model_max_length: float | None = Field(
        default=None, validation_alias=AliasChoices("model_max_length", "max_len")
    )
    padding_side: Annotated[Side, any_spelling(Side)] = "right"
    truncation_side: Annotated[Side, any_spelling(Side)] = "right"
    clean_up_tokenization_spaces: bool | None = False
    chat_template: Annotated[dict[str, str], BeforeValidator(_by_name)] = {}
    chat_control_tokens: list[str] | None = None

    added_tokens_decoder: dict[Count, Token] | None = None
    bos_token: Token | None = None
    eos_token: Token | None = None
    unk_token: Token | None = None
    sep_token: Token | None = None
    pad_token: Token | None = None
    cls_token: Token | None = None
    mask_token: Token | None = None
    additional_special_tokens: list[Token] | None = None
    extra_special_tokens: list[Token] | None = None
    own_roles: dict[str, Token] = {}  # such as `image_token`

    # These shape the pipeline only where there is no tokenizer.json.
    do_lower_case: bool | None = True
    tokenize_chinese_chars: bool | None = True
    strip_accents: bool | None = None
    add_prefix_space: bool | None = False
    trim_offsets: bool | None = True
    add_bos_token: bool | None = False
    add_eos_token: bool | None = False

    @model_validator(mode="before")
    @classmethod
    def _gather_own_roles(cls, written: Json) -> Json:
        own = {
            role: token
            for role, token in written.items()
            if role.endswith("_token") and role not in ROLES and isinstance(token, str | dict)
        }
        match written:
            case {"extra_special_tokens": dict(named)}:
                return written | {"own_roles": own | named, "extra_special_tokens": None}
        return written | {"own_roles": own}

    @property
    def max_length(self) -> int | None:
        """None if there is no limit, which transformers writes as 1e30 and others as -1."""
        length = self.model_max_length
        return int(length) if length is not None and 1 <= length < 2**63 else None

    def roles(self) -> dict[str, Token | None]:
        """The roles that the file mentions, a model's own (such as `image_token`) included."""
        standard = {role: getattr(self, role) for role in ROLES if role in self.model_fields_set}
        return standard | self.own_roles


class TokenIds(RootModel[dict[str, Count]]):
    """added_tokens.json or vocab.json."""


class ModelConfig(_Settings):
    """config.json, which names the tokenizer's class when nothing else does."""

    tokenizer_class: str | None = None
    model_type: str | None = None
