"""Showing how a text becomes tokens, and what is lost on the way."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Literal

import numpy as np
from typing_extensions import TypedDict  # the one that pydantic can describe on Python 3.11

from app.engine.added_tokens import Matching
from app.engine.batch import Batch, batch_of
from app.engine.encoding import EncodeOptions, Inputs
from app.engine.kernels.compiler import Bools, IntRows
from app.engine.tokenizer import Tokenizer
from app.engine.tokens import Tokens
from app.errors import TooLargeError
from app.registry import Entry
from app.tasks.chat import Conversation
from app.tasks.chat.controls import Stretch
from app.tasks.chat.prompt import chat_stretches
from app.tasks.chat.stretches import tokenize_stretches

# The answer has an object per token and stage, for a person to read.
MAX_CHARACTERS = 100_000

_VISIBLE = re.compile(r"\S+")
_LONGEST_COMPOSITION = 4


class Piece(TypedDict):
    text: str
    start: int
    end: int


class Token(Piece):
    id: int
    kind: Literal["text", "unknown", "added", "inserted"]
    """`added` was matched as an added token, and `inserted` comes from the post-processor."""


class Stage(TypedDict):
    name: str
    pieces: list[Piece]


class Inspection(TypedDict):
    prompt: str
    """What the spans point into: the text, or the rendered chat."""
    normalized: str
    stages: list[Stage]
    pieces: list[Piece]
    """What the model is given: the last stage's pieces."""
    tokens: list[Token]
    """With the ids, texts and offsets that /encode returns."""
    unknown: list[Piece]
    dropped: list[Piece]
    """Text that no token covers, other than whitespace."""


def inspect(
    entry: Entry,
    source: str | Conversation,
    *,
    add_special_tokens: bool = True,
    split_special_tokens: bool = False,
) -> Inspection:
    tokenizer = entry.tokenizer
    if isinstance(source, str):
        stretches = [Stretch(source)]
        matching = Matching.ORDINARY if split_special_tokens else Matching.ALL
    else:
        stretches = chat_stretches(entry, source, sanitize=split_special_tokens)
        matching, add_special_tokens = Matching.ALL, False
    prompt = "".join(stretch.text for stretch in stretches)
    if len(prompt) > MAX_CHARACTERS:
        raise TooLargeError(
            f"The text has {len(prompt):,} characters, over the limit of {MAX_CHARACTERS:,}. "
            "Send a part of it, or ask /encode for tokens and offsets."
        )
    if isinstance(source, str):
        tokens = tokenizer.tokenize([prompt], matching=matching, spans=True)
    else:
        tokens = tokenize_stretches(tokenizer, stretches, spans=True)
    stages = _stages(tokenizer, stretches, matching)
    normalized = [stage for stage in stages if not stage["name"].startswith("pre_tokenizer")][-1]
    unknown = _covered(prompt, tokens.spans[_is_unknown(tokenizer, tokens)])
    return {
        "prompt": prompt,
        "normalized": "".join(piece["text"] for piece in normalized["pieces"]),
        "stages": stages,
        "pieces": stages[-1]["pieces"],
        "tokens": _tokens(tokenizer, prompt, tokens, add_special_tokens),
        "unknown": [_piece(prompt, *run) for run in _runs(unknown)],
        "dropped": list(_dropped(prompt, tokens.spans)),
    }


def _tokens(tokenizer: Tokenizer, prompt: str, tokens: Tokens, specials: bool) -> list[Token]:
    options = EncodeOptions(specials, include=("tokens", "offsets", "special_tokens_mask"))
    encoding = tokenizer.arrange(Inputs.single(prompt, tokens), options)
    ids, texts, spans, inserted = (column.tolist() for column in encoding.columns.values())
    kinds = np.select([tokens.added, _is_unknown(tokenizer, tokens)], ["added", "unknown"], "text")
    own = cycle(kinds.tolist())  # a post-processor may repeat the text
    return [
        {"id": id, "text": text, "start": a, "end": b, "kind": "inserted" if extra else next(own)}
        for id, text, (a, b), extra in zip(ids, texts, spans, inserted, strict=True)
    ]


def _is_unknown(tokenizer: Tokenizer, tokens: Tokens) -> Bools:
    is_unknown: Bools = (tokens.ids == tokenizer.vocabulary.unknown_id) & ~tokens.added
    return is_unknown


def _stages(tokenizer: Tokenizer, stretches: Sequence[Stretch], matching: Matching) -> list[Stage]:
    names = ["input", *(name for name, _ in tokenizer.trace("", matching))]
    stages: list[Stage] = [{"name": name, "pieces": []} for name in names]
    offset = 0
    for text, is_quoted in stretches:
        batch = batch_of([text], track=True)
        trace = tokenizer.trace(text, Matching.NONE if is_quoted else matching)
        for stage in stages:
            # A quoted stretch skips the stages that look for added tokens.
            if trace and trace[0][0] == stage["name"]:
                _, batch = trace.pop(0)
            stage["pieces"] += _pieces(batch, offset)
        offset += len(text)
    return stages


def _pieces(batch: Batch, offset: int) -> list[Piece]:
    spans = (batch.spans() + offset).tolist()
    return [
        {"text": text, "start": start, "end": end}
        for text, (start, end) in zip(batch.strings(), spans, strict=True)
        if text
    ]


def _dropped(prompt: str, spans: IntRows) -> Iterator[Piece]:
    for start, end in _runs(~_covered(prompt, spans)):
        for visible in _VISIBLE.finditer(prompt, start + _composed(prompt, start, end), end):
            yield _piece(prompt, *visible.span())


def _composed(prompt: str, start: int, end: int) -> int:
    """How much of a gap went into the character before it, whose span does not grow to match."""
    longest = min(end - start, _LONGEST_COMPOSITION) if start else 0
    for size in range(longest, 0, -1):
        if len(unicodedata.normalize("NFKC", prompt[start - 1 : start + size])) == 1:
            return size
    return 0


def _covered(prompt: str, spans: IntRows) -> Bools:
    opened, closed = (np.bincount(edge, minlength=len(prompt) + 1) for edge in spans.T)
    return (opened - closed).cumsum()[:-1] > 0


def _runs(flags: Bools) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    runs: list[list[int]] = edges.reshape(-1, 2).tolist()
    return runs


def _piece(prompt: str, start: int, end: int) -> Piece:
    return {"text": prompt[start:end], "start": start, "end": end}
