"""From a batch's tokens to the rows and columns that a model takes."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from app.engine import offsets
from app.engine.added_tokens import Matching
from app.engine.batch import Text
from app.engine.kernels.compiler import Bools, IntRows, Ints, Longs
from app.engine.layout import Layout, Padding
from app.engine.offsets import OffsetUnit
from app.engine.post_processors import NONE
from app.engine.template import Template
from app.engine.tokens import Tokens
from app.engine.truncation import Truncation, Windows, cut_windows
from app.engine.vocabulary import Vocabulary
from app.errors import AnswerTooLargeError

Column = Literal[
    "tokens",
    "offsets",
    "type_ids",
    "attention_mask",
    "special_tokens_mask",
    "word_ids",
    "sequence_ids",
]
NULLABLE = {"word_ids", "sequence_ids"}
_FROM_SPANS = frozenset({"tokens", "offsets", "word_ids"})
_NO_VALUES = np.empty((0, 1), np.int32)


@dataclass(slots=True)
class EncodeOptions:
    """Never changed once made. Freezing it would slow every request."""

    add_special_tokens: bool = True
    matching: Matching = Matching.ALL
    truncation: Truncation | None = None
    padding: Padding | None = None
    include: Collection[Column] = ()
    offset_unit: OffsetUnit = "char"
    max_values: int = sys.maxsize

    @property
    def needs_spans(self) -> bool:
        return not _FROM_SPANS.isdisjoint(self.include)

    def admit(self, tokens: int) -> None:
        values = tokens * (1 + len(self.include) + ("offsets" in self.include))
        if values > self.max_values:
            raise AnswerTooLargeError(
                f"The answer would hold {values:,} values, over the limit of {self.max_values:,}. "
                "Send fewer texts, or ask for fewer columns and less padding or overflow."
            )


@dataclass(slots=True)
class Encoding:
    """Row i of each column is column[rows[i]:rows[i + 1]]. NONE stands for null."""

    columns: dict[str, NDArray[Any]]
    rows: Ints | Longs
    truncated: Bools | None = None
    source: Longs | None = None  # with overflow, each row's input

    def lists(self, name: str) -> list[list[Any]]:
        values = self.columns[name].tolist()
        if name in NULLABLE:
            values = [None if value == NONE else value for value in values]
        return [values[start:end] for start, end in pairwise(self.rows.tolist())]


@dataclass(slots=True)
class Inputs:
    """With pairs, the sequences are all the first ones and then all the second ones."""

    tokens: Tokens  # a row per sequence
    sequences: int  # per input: 1 or 2
    texts: Sequence[Text]  # what the spans point into: the sequences, or their words
    text_rows: Ints  # the tokens of each of those

    @classmethod
    def single(cls, text: str, tokens: Tokens) -> "Inputs":
        return cls(tokens, 1, [text], tokens.rows)


def arrange(
    inputs: Inputs, template: Template, vocabulary: Vocabulary, options: EncodeOptions
) -> Encoding:
    if template.is_bare and not (options.truncation or options.padding or options.include):
        options.admit(len(inputs.tokens.ids))
        return Encoding({"ids": inputs.tokens.ids}, inputs.tokens.rows)
    table = _Table(inputs, template, vocabulary, options)
    columns = {name: table.column(name) for name in ("ids", *options.include)}
    if table.windows is None or options.truncation is None:
        return Encoding(columns, table.rows)
    source = table.windows.source if options.truncation.overflow else None
    return Encoding(columns, table.rows, table.windows.truncated, source)


class _Table:
    def __init__(
        self, inputs: Inputs, template: Template, vocabulary: Vocabulary, options: EncodeOptions
    ) -> None:
        self.inputs, self.options = inputs, options
        self.template, self.vocabulary = template, vocabulary
        self.windows = self._cut()
        self.layout = self._lay_out()
        self.rows = self._measure()

    def column(self, name: str) -> NDArray[Any]:
        tokens = self.inputs.tokens
        match name:
            case "ids":
                return self._fill(name, self._kept(tokens.ids)[:, None]).ravel()
            case "word_ids":
                return self._fill(name, self._kept(tokens.words)[:, None]).ravel()
            case "offsets":
                return self._fill(name, self._offsets())
            case "tokens":
                return self._token_texts()
        return self._fill(name, _NO_VALUES).ravel()

    def _cut(self) -> Windows | None:
        if (rule := self.options.truncation) is None:
            return None
        counts = self.inputs.tokens.counts().reshape(self.inputs.sequences, -1)
        budget = rule.max_length - self.template.special_count
        return cut_windows(counts, budget, rule, self.template.leading, self.options.admit)

    def _lay_out(self) -> Layout:
        bounds, padding = self.inputs.tokens.rows, self.options.padding
        firsts = len(bounds) - 1
        if self.windows:
            members, bounds = self.windows.members, self.windows.bounds
        else:
            members = np.arange(firsts, dtype=np.int32).reshape(self.inputs.sequences, -1)
        pads_left = padding is not None and padding.direction == "left"
        return Layout(self.template.sources, members, bounds, firsts, pads_left)

    def _measure(self) -> Longs:
        rows = self.layout.rows(0)
        if padding := self.options.padding:
            # As in the reference, overflow windows do not count as the longest.
            is_first = (self.layout.members < self.layout.first_windows).all(axis=0)
            width = padding.width(int(np.diff(rows).max(where=is_first, initial=0)))
            rows = self.layout.rows(width)
        self.options.admit(rows.item(-1))
        return rows

    def _kept(self, values: NDArray[Any]) -> NDArray[Any]:
        return values[self.windows.kept] if self.windows else values

    def _fill(self, name: str, values: IntRows) -> IntRows:
        constants = self.template.constants[name]
        if (padding := self.options.padding) and name in ("ids", "type_ids"):
            constants = constants.copy()
            constants[:, -1] = padding.id if name == "ids" else padding.type_id
        return self.layout.fill(self.rows, values, constants)

    def _token_texts(self) -> NDArray[np.object_]:
        texts, padding = self.vocabulary.spell(self.inputs.tokens), self.options.padding
        others = [*(part.token for part in self.template.parts), padding and padding.token]
        indices = self._kept(np.arange(len(texts), dtype=np.int32))
        return np.append(texts, np.array(others, object))[
            self._fill("tokens", indices[:, None]).ravel()
        ]

    def _offsets(self) -> IntRows:
        tokens, texts, text_rows = self.inputs.tokens, self.inputs.texts, self.inputs.text_rows
        spans = self._kept(tokens.spans)
        if self.template.trims:
            spans, margins = spans.copy(), self._kept(self.vocabulary.margins(tokens))
            sequences = np.zeros_like(self.layout.windows)
            sequences[self.layout.members[1:]] = 1
            for rule in self.template.trims:
                offsets.trim(spans, margins, self.layout.windows, sequences, rule)
        if self.options.offset_unit == "char":
            return spans
        owners = self._kept(np.repeat(np.arange(len(texts)), np.diff(text_rows)))
        return offsets.convert_owned(spans, owners, texts, self.options.offset_unit)
