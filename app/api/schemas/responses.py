"""The shapes of the answers. POST routes print theirs from arrays; these document them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from app.api.schemas.base import Wire
from app.tasks import truncate
from app.tasks.chunk import Chunk
from app.tasks.inspect import Inspection

Span = Annotated[list[int], Field(min_length=2, max_length=2)]


class Encoded(Wire):
    """By column, with one row per input or overflow window."""

    tokenizer: str
    ids: list[list[int]]
    tokens: list[list[str]] | None = None
    offsets: list[list[Span]] | None = None
    type_ids: list[list[int]] | None = None
    attention_mask: list[list[int]] | None = None
    special_tokens_mask: list[list[int]] | None = None
    word_ids: list[list[int | None]] | None = None
    sequence_ids: list[list[int | None]] | None = None
    truncated: list[bool] | None = None
    source: list[int] | None = None
    """With overflow, each row's input."""


class Decoded(Wire):
    tokenizer: str
    texts: list[str]


class Counted(Wire):
    tokenizer: str
    counts: list[int]
    total: int


class Chunked(Wire):
    tokenizer: str
    chunks: list[list[Chunk]]


class Truncated(truncate.Truncated):
    tokenizer: str


class Inspected(Inspection):
    tokenizer: str


class Summary(Wire):
    name: str
    status: Literal["ready", "untrained", "failed"]
    model: str | None
    vocab_size: int | None
    max_length: int | None
    special_tokens: dict[str, str]
    chat_template: bool
    fingerprint: str | None
    notes: list[str]
    error: str | None


class Listing(Wire):
    tokenizers: list[Summary]


class Details(Summary):
    pipeline: dict[str, Any]
    added_tokens: list[dict[str, Any]]


class VocabEntry(Wire):
    id: int
    token: str


class VocabPage(Wire):
    tokenizer: str
    total: int
    """How many tokens match."""
    tokens: list[VocabEntry]


class Fault(Wire):
    code: str
    message: str
    param: str | None


class Failure(Wire):
    error: Fault
