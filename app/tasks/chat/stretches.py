"""Tokenizing a prompt whose quoted control tokens must stay text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.engine.added_tokens import Matching
from app.engine.batch import batch_of
from app.engine.kernels.compiler import Longs
from app.engine.tokenizer import Tokenizer
from app.engine.tokens import Literals, Tokens
from app.errors import RequestError
from app.tasks.chat.controls import Stretch

# Many tokenizers put a space before their input, which a stretch from the middle of a prompt must
# not get. As in transformers, such a stretch is tokenized after this, whose tokens are then cut.
_LEAD_IN = "\n"


def tokenize_stretches(
    tokenizer: Tokenizer, stretches: Sequence[Stretch], *, spans: bool
) -> Tokens:
    """One row, with spans that point into the stretches' joined text."""
    if len(stretches) == 1:
        return tokenizer.tokenize([stretches[0].text], spans=spans)
    first, *later = stretches
    distinct = list(dict.fromkeys(later))
    pool = _Pool(tokenizer, spans)
    opening = pool.add([first.text], Matching.ALL)[0]
    ordinary = [stretch for stretch in distinct if not stretch.is_quoted]
    quoted = [stretch for stretch in distinct if stretch.is_quoted]
    places = pool.add_continuations(ordinary, Matching.ALL)
    places |= pool.add_continuations(quoted, Matching.NONE)
    as_controls = tokenizer.tokenize([stretch.text for stretch in quoted], spans=True)
    controls = set(as_controls.ids[as_controls.added].tolist())
    for stretch in quoted:
        if controls.intersection(pool.ids(places[stretch])):
            raise RequestError(
                f"The messages spell {stretch.text!r}, which this tokenizer turns into the control "
                "token even as plain text. Remove it, or set split_special_tokens to false.",
                code="cannot_sanitize",
                param="messages",
            )
    starts = [0, *accumulate(len(stretch.text) for stretch in stretches[:-1])]
    return pool.row([opening, *map(places.__getitem__, later)], starts)


class _Place(NamedTuple):
    """Where a text's tokens are in the pool."""

    first: int
    end: int
    lead_in: int = 0  # the characters that were put before the text


class _Pool:
    """The tokens of several batches end to end, from which one row is then picked."""

    def __init__(self, tokenizer: Tokenizer, spans: bool) -> None:
        self._tokenizer, self._spans = tokenizer, spans
        self._batches: list[Tokens] = []
        self._ids: list[int] = []

    def add(self, texts: Sequence[str], matching: Matching) -> list[_Place]:
        tokens = self._tokenizer.tokenize(texts, matching=matching, spans=self._spans)
        rows = (tokens.rows + len(self._ids)).tolist()
        self._batches.append(tokens)
        self._ids += tokens.ids.tolist()
        return [_Place(first, end) for first, end in pairwise(rows)]

    def add_continuations(
        self, stretches: Sequence[Stretch], matching: Matching
    ) -> dict[Stretch, _Place]:
        lead_in = self._tokenizer.tokenize([_LEAD_IN]).ids.tolist()
        led = self.add([_LEAD_IN + stretch.text for stretch in stretches], matching)
        places = {
            stretch: _Place(first + len(lead_in), end, len(_LEAD_IN))
            for stretch, (first, end, _) in zip(stretches, led, strict=True)
            if self._ids[first : min(end, first + len(lead_in))] == lead_in
        }
        fused = [stretch for stretch in stretches if stretch not in places]
        alone = self.add([stretch.text for stretch in fused], matching)
        return places | dict(zip(fused, alone, strict=True))

    def ids(self, place: _Place) -> list[int]:
        return self._ids[place.first : place.end]

    def row(self, places: list[_Place], starts: list[int]) -> Tokens:
        """`starts` says where each place's text stands in the prompt."""
        firsts, ends, lead_ins = np.array(places).T
        counts = ends - firsts
        owners = np.repeat(np.arange(len(places)), counts)
        picks = np.arange(len(owners)) + (ends - counts.cumsum())[owners]
        ids, rows = self._picked("ids", picks), np.array([0, len(picks)], np.int32)
        if not self._spans:
            return Tokens(ids, rows)
        spans = (self._picked("spans", picks) - lead_ins[owners, None]).clip(0)
        spans += np.array(starts)[owners, None]
        starts_word = np.diff([self._picked("words", picks), owners], prepend=-1).any(axis=0)
        words = starts_word.cumsum(dtype=np.int32) - 1
        added = self._picked("added", picks)
        return Tokens(ids, rows, spans.astype(np.int32), words, added, self._literals(picks))

    def _picked(self, field: str, picks: Longs) -> NDArray[Any]:
        return np.concatenate([getattr(tokens, field) for tokens in self._batches]).take(picks, 0)

    def _literals(self, picks: Longs) -> Literals:
        texts, base = np.full(len(self._ids), None, object), 0
        for tokens in self._batches:
            if tokens.literals:
                texts[base + tokens.literals.positions] = tokens.literals.texts.strings()
            base += len(tokens.ids)
        positions = texts[picks].nonzero()[0]
        return Literals(positions.astype(np.int32), batch_of(texts[picks[positions]]))


def quote_disguised(
    tokenizer: Tokenizer, stretches: Sequence[Stretch], controls: Mapping[int, str]
) -> list[Stretch]:
    """Also quote what only the normalizer turns into a control token, such as `＜s＞` or `<S>`."""
    tokens = tokenizer.tokenize([stretch.text for stretch in stretches], spans=True)
    found = np.flatnonzero(tokens.added & np.isin(tokens.ids, list(controls)))
    rows = tokens.rows.searchsorted(found, "right") - 1
    disguises: dict[int, list[int]] = {}
    for row, id, (start, end) in zip(
        rows.tolist(), tokens.ids[found].tolist(), tokens.spans[found].tolist(), strict=True
    ):
        if controls[id] not in stretches[row].text[start:end]:
            disguises.setdefault(row, []).extend((start, end))
    return [
        part
        for row, stretch in enumerate(stretches)
        for part in _quote(stretch, disguises.get(row, []))
    ]


def _quote(stretch: Stretch, cuts: list[int]) -> Iterator[Stretch]:
    """`cuts` holds the start and the end of each part to quote."""
    for index, (start, end) in enumerate(pairwise([0, *cuts, len(stretch.text)])):
        yield Stretch(stretch.text[start:end], stretch.is_quoted or index % 2 == 1)
