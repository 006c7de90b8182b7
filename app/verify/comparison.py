"""Asking both tokenizers the same thing, and reporting where they disagree."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from app.engine.tokenizer import Tokenizer
from app.errors import RequestError
from app.verify.allowances import Allowances
from app.verify.cases import EVERY_COLUMN, Case, Input, texts_in
from app.verify.reference import PanicError, Reference, RefusalError, Row

_SHOWN_VALUES = 6
_SHOWN_CHARS = 200
_UNITS = {"byte": ("utf-8", 1), "utf16": ("utf-16-le", 2)}  # the codec, and bytes to a unit


@dataclass(frozen=True)
class Difference:
    what: str  # a column, "rows", "outcome", "decoded text" or "loading"
    given: Any  # an input's sequences, or ids
    options: dict[str, Any]  # those that are not the default
    ours: Any
    reference: Any

    def __str__(self) -> str:
        ours, theirs, place = self.ours, self.reference, ""
        if isinstance(ours, list) and isinstance(theirs, list):
            pairs = enumerate(zip_longest(ours, theirs, fillvalue=...))
            at = next(at for at, (left, right) in pairs if left != right)
            ours, theirs = ours[at : at + _SHOWN_VALUES], theirs[at : at + _SHOWN_VALUES]
            place = f" from position {at}"
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return (
            f"{self.what} of {self.given!a:.{_SHOWN_CHARS}}{options}{place}: "
            f"we give {ours!a:.{_SHOWN_CHARS}}, the reference {theirs!a:.{_SHOWN_CHARS}}"
        )


class Comparison:
    def __init__(self, tokenizer: Tokenizer, reference: Reference) -> None:
        self._ours, self._reference = tokenizer, reference
        self._allowances = Allowances(tokenizer, reference)

    def encode(self, case: Case) -> list[Difference]:
        """At most one difference for each row."""
        if not any(self._differences(case)):
            return []
        # An input without an answer must go, as it may have set the others' padding.
        kept = [index for index in range(len(case.inputs)) if self._has_answer(case, index)]
        return list(self._differences(case.only(kept))) if kept else []

    def decode(self, rows: Sequence[list[int]]) -> Iterator[Difference]:
        ids = np.fromiter(chain.from_iterable(rows), np.int32)
        bounds = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        for skip in (True, False):
            texts = self._ours.decode(ids, bounds, skip_special_tokens=skip)
            for row, text in zip(rows, texts, strict=True):
                with suppress(PanicError):
                    if (right := self._allowances.decodings(row, skip)) and text not in right:
                        options = {"skip_special_tokens": skip}
                        yield Difference("decoded text", row, options, text, min(right))

    def ids_of(self, texts: Sequence[str]) -> Iterator[list[int]]:
        for text in texts:
            with suppress(RequestError):
                yield self._ours.tokenize([text]).ids.tolist()

    def _differences(self, case: Case) -> Iterator[Difference]:
        ours, theirs = self._attempt(case)
        if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
            yield from self._compare_rows(case, ours, theirs)
        elif len(case.inputs) > 1:  # one input can fail a whole batch
            for index in range(len(case.inputs)):
                yield from self._differences(case.only([index]))
        elif isinstance(ours, list) and isinstance(theirs, list):
            yield _difference("rows", case, 0, len(ours), len(theirs))
        elif not self._may_disagree(case, ours, theirs):
            outcomes = (str(one) if isinstance(one, Exception) else "ids" for one in (ours, theirs))
            yield _difference("outcome", case, 0, *outcomes)

    def _attempt(self, case: Case) -> tuple[list[Row] | RequestError, list[Row] | RefusalError]:
        ours: list[Row] | RequestError
        try:
            ours = self._rows(case.changed(offset_unit="char"))
        except RequestError as error:
            ours = error
        try:
            return ours, self._reference.encode(case)
        except RefusalError as error:
            return ours, error

    def _rows(self, case: Case) -> list[Row]:
        encode = self._ours.encode_words if case.is_split else self._ours.encode
        encoding = encode(case.inputs, case.pairs, case.options)
        columns: dict[str, Any] = {name: encoding.lists(name) for name in encoding.columns}
        if "offsets" in columns:
            columns["offsets"] = [list(map(tuple, row)) for row in columns["offsets"]]
        count = len(encoding.rows) - 1
        columns["source"] = range(count) if encoding.source is None else encoding.source.tolist()
        if encoding.truncated is not None:
            columns["truncated"] = encoding.truncated.tolist()
        return [{name: column[at] for name, column in columns.items()} for at in range(count)]

    def _compare_rows(self, case: Case, ours: list[Row], theirs: list[Row]) -> Iterator[Difference]:
        bare = self._rows(case.changed(include=()))  # ids alone take a shorter path
        unit = case.options.offset_unit
        converted = ours if unit == "char" else self._rows(case)
        for row, right, bare_row, in_unit in zip(ours, theirs, bare, converted, strict=True):
            source = right["source"]
            wrong = [name for name in row if row[name] != right[name]]
            if wrong == ["offsets"] and self._offsets_slide(case, source):
                wrong = []
            if wrong:
                yield _difference(wrong[0], case, source, row[wrong[0]], right[wrong[0]])
            elif bare_row["ids"] != right["ids"]:
                yield _difference("ids alone", case, source, bare_row["ids"], right["ids"])
            elif unit != "char":
                spans = _convert(row, in_unit["offsets"], case.sequences(source), unit)
                if spans != in_unit["offsets"]:
                    yield _difference("offsets", case, source, in_unit["offsets"], spans)

    def _has_answer(self, case: Case, source: int) -> bool:
        texts = texts_in(case.sequences(source))
        return all(self._allowances.has_answer(text, case.options.matching) for text in texts)

    def _offsets_slide(self, case: Case, source: int) -> bool:
        texts = texts_in(case.sequences(source))
        return any(self._allowances.offsets_slide(text, case.options.matching) for text in texts)

    def _may_disagree(self, case: Case, ours: object, theirs: object) -> bool:
        """At least one of the two gave no rows."""
        if isinstance(theirs, PanicError) or not self._ours.trained:
            return True
        if isinstance(ours, RequestError) and isinstance(theirs, RefusalError):
            return True
        # A stride that leaves no room fails in the reference too, but by a different reckoning.
        cut = case.options.truncation
        specials = max(self._ours.special_count(), self._ours.special_count(bool(case.pairs)))
        return cut is not None and cut.stride > max(cut.max_length - specials, 0)


def _difference(what: str, case: Case, source: int, ours: object, theirs: object) -> Difference:
    defaults = asdict(EVERY_COLUMN)
    options = {key: value for key, value in asdict(case.options).items() if value != defaults[key]}
    return Difference(what, case.sequences(source), options, ours, theirs)


def _convert(row: Row, ours: list[Any], sequences: list[Input], unit: str) -> list[Any]:
    """A row's offsets in another unit, which the reference does not offer.

    Its sequence ids do not always say which text a token is from, so `ours` may be from either.
    """
    codec, size = _UNITS[unit]
    positions = {
        text: np.cumsum([0, *(len(char.encode(codec)) // size for char in text)]).tolist()
        for text in texts_in(sequences)
    }
    spans = []
    for (start, end), word, span in zip(row["offsets"], row["word_ids"], ours, strict=True):
        texts = texts_in(
            [one if isinstance(one, str) else one[word or 0 :][:1] for one in sequences]
        )
        readings = [(at[start], at[end]) for text in texts if end < len(at := positions[text])]
        spans.append(span if span in readings else next(iter(readings), (0, 0)))
    return spans
