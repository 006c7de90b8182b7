"""Showing how a text becomes tokens, and what is lost on the way."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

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
    added: bool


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
    """Without those that the post-processor adds."""
    ids: list[int]
    """What /encode returns."""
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
    assert tokenizer
    is_text = isinstance(source, str)
    matching = Matching.ORDINARY if is_text and split_special_tokens else Matching.ALL
    if isinstance(source, str):
        stretches = [Stretch(source)]
    else:
        stretches = chat_stretches(entry, source, sanitize=split_special_tokens)
    prompt = "".join(stretch.text for stretch in stretches)
    if len(prompt) > MAX_CHARACTERS:
        raise TooLargeError(
            f"/inspect takes up to {MAX_CHARACTERS:,} characters, and this is {len(prompt):,}. "
            "Send a part of it, or ask /encode for tokens and offsets."
        )
    if is_text:
        tokens = tokenizer.tokenize([prompt], matching=matching, spans=True)
    else:
        tokens = tokenize_stretches(tokenizer, stretches, spans=True)
    options = EncodeOptions(add_special_tokens=add_special_tokens and is_text)
    encoding = tokenizer.arrange(Inputs(tokens, 1, [prompt], tokens.rows), options)
    stages = _stages(tokenizer, stretches, matching)
    normalized = [stage for stage in stages if not stage["name"].startswith("pre_tokenizer")][-1]
    is_unknown = (tokens.ids == tokenizer.vocabulary.unknown_id) & ~tokens.added
    return {
        "prompt": prompt,
        "normalized": "".join(piece["text"] for piece in normalized["pieces"]),
        "stages": stages,
        "pieces": stages[-1]["pieces"],
        "tokens": _tokens(tokenizer, tokens),
        "ids": encoding.columns["ids"].tolist(),
        "unknown": [
            _piece(prompt, *run) for run in _runs(_covered(prompt, tokens.spans[is_unknown]))
        ],
        "dropped": list(_dropped(prompt, tokens.spans)),
    }


def _tokens(tokenizer: Tokenizer, tokens: Tokens) -> list[Token]:
    columns = tokens.ids.tolist(), tokens.spans.tolist(), tokens.added.tolist()
    return [
        {"id": id, "text": text, "start": start, "end": end, "added": added}
        for text, id, (start, end), added in zip(
            tokenizer.token_texts(tokens), *columns, strict=True
        )
    ]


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
    sizes = range(min(end - start, _LONGEST_COMPOSITION) if start else 0, 0, -1)
    fused = (
        n for n in sizes if len(unicodedata.normalize("NFKC", prompt[start - 1 : start + n])) == 1
    )
    return next(fused, 0)


def _covered(prompt: str, spans: IntRows) -> Bools:
    opened, closed = (np.bincount(edge, minlength=len(prompt) + 1) for edge in spans.T)
    return (opened - closed).cumsum()[:-1] > 0


def _runs(flags: Bools) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    runs: list[list[int]] = edges.reshape(-1, 2).tolist()
    return runs


def _piece(prompt: str, start: int, end: int) -> Piece:
    return {"text": prompt[start:end], "start": start, "end": end}
