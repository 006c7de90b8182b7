"""The bodies of the POST routes."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from app.api.schemas.base import FIRST_FAULT, Count, PositiveCount, Request, Texts, Wire
from app.api.schemas.ids import Ids, RequestWithIds
from app.api.schemas.texts import RawText, RawTexts, read_raw
from app.engine.added_tokens import Matching
from app.engine.batch import Text
from app.engine.encoding import Column
from app.engine.offsets import OffsetUnit
from app.engine.truncation import Direction, Strategy
from app.errors import RequestError
from app.tasks.chat import Conversation

AnyText = TypeVar("AnyText", bound=Text)

_OPENING_BYTES = 1024  # where most chats can be told, without reading them twice

Name = Annotated[
    str | None, Field(description="May be left out if there is a default, or only one tokenizer.")
]
Objects = Annotated[list[dict[str, Any]], FIRST_FAULT]
Words = Annotated[list[Texts], FIRST_FAULT]


class TruncationRule(Wire):
    max_length: Count | None = None
    """Special tokens included. By default the file's setting, else the model's limit."""
    stride: Count = 0
    strategy: Strategy = "longest_first"
    direction: Direction = "right"
    overflow: bool = False
    """Return what was cut off, in windows that overlap by `stride`."""


class PaddingRule(Wire):
    length: Count | None = None
    """By default the longest row's."""
    multiple_of: PositiveCount | None = None
    direction: Direction | None = None
    token: str | None = None


def _switched(rule: type[Wire]) -> BeforeValidator:
    """`true` is the rule with nothing set, which takes the tokenizer's own."""
    return BeforeValidator(
        lambda value: {} if value is True else None if value is False else value,
        json_schema_input_type=bool | rule | None,
    )


def _exactly_one(names: str, *inputs: object) -> None:
    if inputs.count(None) != len(inputs) - 1:
        raise RequestError(f"Give exactly one of {names}.")


def _as_batch(texts: list[AnyText] | None, text: AnyText | None) -> list[AnyText]:
    return [text] if text is not None else (texts or [])


class _Promptable(Request):
    tokenizer: Name = None
    text: Text | None = None
    messages: Annotated[Objects, Field(min_length=1)] | None = None
    """One conversation, for the chat template."""
    tools: Objects | None = None
    add_generation_prompt: bool | None = None
    """True, unless `continue_final_message` is."""
    continue_final_message: bool = False
    template_args: dict[str, Any] | None = None
    add_special_tokens: bool = True
    """Apply the post-processor's tokens. None are added around `messages`."""
    split_special_tokens: bool | None = None
    """Treat control tokens in the text as plain text. False, but true for `messages`."""

    def splits_special_tokens(self) -> bool:
        splits = self.split_special_tokens
        return self.messages is not None if splits is None else splits

    def conversation(self) -> Conversation | None:
        if self.messages is None:
            return None
        prompts = self.add_generation_prompt
        return Conversation(
            self.messages,
            self.tools,
            not self.continue_final_message if prompts is None else prompts,
            self.continue_final_message,
            self.template_args or {},
        )

    def _check_chat_fields(self) -> None:
        is_for_chat = self.tools or self.template_args or self.continue_final_message
        if is_for_chat and self.messages is None:
            raise RequestError("tools, template_args and continue_final_message need messages.")


class CountRequest(_Promptable):
    text: RawText | None = None
    """One string: a batch of one."""
    texts: RawTexts | None = None
    words: Words | None = None
    """A batch of inputs that are already split into words."""
    pairs: Annotated[list[str | Texts], FIRST_FAULT] | None = None
    """Second sequences, one per input: strings, or with `words` lists of strings."""

    @classmethod
    def read(cls, body: bytes) -> Self:
        """A chat goes the usual way: it may hold any JSON, and pydantic's parser allows NaN."""
        request = None if b'"messages"' in body[:_OPENING_BYTES] else read_raw(cls, body)
        return request if request and request.messages is None else super().read(body)

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        _exactly_one(
            "texts, text, words, messages", self.texts, self.text, self.words, self.messages
        )
        self._check_chat_fields()
        if self.pairs is not None:
            kind = str if self.words is None else list
            if self.messages or len(self.pairs) != self.input_count():
                raise RequestError("Give one pair for each of texts or words.", param="pairs")
            if not all(isinstance(pair, kind) for pair in self.pairs):
                raise RequestError("A pair is a string, or with words a list.", param="pairs")
        return self

    def matching(self) -> Matching:
        return Matching.ORDINARY if self.split_special_tokens else Matching.ALL

    def batch(self) -> list[Text]:
        return _as_batch(self.texts, self.text)

    def input_count(self) -> int:
        return 1 if self.text is not None else len(self.texts or self.words or self.messages or ())


class EncodeRequest(CountRequest):
    truncation: Annotated[TruncationRule | None, _switched(TruncationRule)] = None
    padding: Annotated[PaddingRule | None, _switched(PaddingRule)] = None
    include: Annotated[list[Column], FIRST_FAULT] | None = None
    """Columns to return beside `ids`."""
    offset_unit: OffsetUnit = "char"


class InspectRequest(_Promptable):
    text: str | None = None
    """One string."""

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        _exactly_one("text, messages", self.text, self.messages)
        self._check_chat_fields()
        return self


class DecodeRequest(RequestWithIds):
    tokenizer: Name = None
    ids: Ids
    """A batch. A flat list is a batch of one."""
    skip_special_tokens: bool = True
    clean_up_spaces: bool = False


class _Budgeted(Request):
    tokenizer: Name = None
    texts: Texts | None = None
    text: str | None = None
    max_tokens: PositiveCount
    add_special_tokens: bool = True
    """Count the post-processor's tokens against `max_tokens`."""

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        _exactly_one("texts, text", self.texts, self.text)
        return self

    def batch(self) -> list[str]:
        return _as_batch(self.texts, self.text)


class TruncateRequest(_Budgeted):
    keep: Literal["start", "end"] = "start"


class ChunkRequest(_Budgeted):
    overlap: Count = 0
    """The most tokens that neighbouring chunks share."""
    offset_unit: OffsetUnit = "char"
