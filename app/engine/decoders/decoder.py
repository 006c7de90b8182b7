"""Running a decoder on a batch of ids.

A decoder's first steps usually treat each token on its own. Those are applied to the vocabulary
at load, once for each place in a row that they tell apart, and a request only selects the results.
"""

from itertools import chain, compress, repeat, takewhile
from typing import NamedTuple, cast

import numpy as np

from app.engine.batch import (
    START,
    TOKEN,
    UNTRACKED,
    VERBATIM,
    Batch,
    batch_of,
    piece_at,
    run,
    set_piece,
)
from app.engine.byte_level import spelled
from app.engine.decoders.components import CLEANUP, decoder_steps, join_by_spaces
from app.engine.decoders.steps import FIRST, LAST, ONLY, PLACES, EachToken, fuse, mend
from app.engine.kernels.compiler import Bytes, IntRows, Ints, Longs, inline, kernel
from app.engine.kernels.machine import prefetch, unsigned
from app.engine.patterns import backtracks
from app.engine.sequences import members_of
from app.engine.vocabulary import Vocabulary
from app.errors import RequestError

MISSING, ORDINARY, SPECIAL = range(3)
_KIND, _ROW_WIDTH = TOKEN + 1, TOKEN + 2
_AHEAD = 32  # ids, whose rows are prefetched


class _Table(NamedTuple):
    pieces: IntRows  # the vocabulary's, each with its _KIND, once for each variant
    variants: Ints  # per place, where its variant starts
    size: int  # of the vocabulary


class Decoder:
    """`respelt` has the added tokens that are matched, and so decoded, in normalized form."""

    def __init__(self, decoder: object, vocabulary: Vocabulary, respelt: dict[int, str]) -> None:
        steps = [step for member in members_of(decoder) for step in decoder_steps(member)]
        steps = steps if decoder else join_by_spaces()
        leading = takewhile(lambda step: isinstance(step, EachToken), steps)
        early = cast(list[EachToken], list(leading))
        texts = vocabulary.tokens.copy()
        for id, text in respelt.items():
            texts[id] = text
        tokens, kinds = _spell_vocabulary(vocabulary, texts), _kinds(vocabulary, texts)
        self._text, self._table = _apply_to_vocabulary(early, tokens, kinds)
        self._steps = steps[len(early) :]
        # Every result is fused and mended in the end.
        while self._steps and self._steps[-1] in (fuse, mend):
            self._steps.pop()
        self._steps.append(fuse)
        late = (step.stages for step in self._steps if isinstance(step, EachToken))
        self.backtracks = any(map(backtracks, chain.from_iterable(late)))

    def __call__(self, ids: Longs, rows: Ints, *, skip_special: bool) -> list[str]:
        batch = Batch(self._text, np.empty((len(ids) + 1, 3), np.int32), rows.copy(), UNTRACKED)
        stopped = _select(self._table, ids, SPECIAL if skip_special else MISSING, batch)
        if stopped < len(ids):
            raise RequestError(
                f"The id {ids[stopped]} is not in this tokenizer's vocabulary.",
                code="unknown_id",
                param="ids",
            )
        selected = Batch(self._text, batch.pieces[: batch.rows[-1]], batch.rows, UNTRACKED)
        return run(self._steps, selected).strings()


def clean_up(text: str) -> str:
    """As `transformers` does, which leaves "do not" alone."""
    for old, new in CLEANUP.items():
        if new == old.strip():
            text = text.replace(old, new)
    return text


def _spell_vocabulary(vocabulary: Vocabulary, texts: list[str | None]) -> Batch:
    batch = batch_of(text or "" for text in texts)
    for added in vocabulary.added:
        # The model's tokens may be in ByteLevel's letters, and so may what a normalizer wrote.
        spelt = spelled(added.content)
        by_normalizer = spelt != added.content and spelt in (texts[added.id] or "")
        if vocabulary.model_tokens[added.id] != added.content and not by_normalizer:
            batch.pieces[added.id, TOKEN] = VERBATIM
    return batch


def _kinds(vocabulary: Vocabulary, texts: list[str | None]) -> Bytes:
    """As in the reference, whatever is spelt like a special token counts as one."""
    specials = [token for token in vocabulary.added if token.special]
    by_text = {None: MISSING} | {token.content: SPECIAL for token in specials}
    kinds = np.fromiter(map(by_text.get, texts, repeat(ORDINARY)), np.uint8)
    kinds[[token.id for token in specials]] = SPECIAL
    return kinds


def _apply_to_vocabulary(
    steps: list[EachToken], tokens: Batch, kinds: Bytes
) -> tuple[Bytes, _Table]:
    by_place = [tuple(place in step.places for step in steps) for place in PLACES]
    distinct = list(dict.fromkeys(by_place))
    texts, pieces, size = [], [], 0
    for applies in distinct:
        stages = (stage for step in compress(steps, applies) for stage in step.stages)
        variant = run(stages, tokens)
        texts.append(variant.text)
        moved = variant.pieces + np.array([size, size, 0], np.int32)
        pieces.append(np.column_stack([moved, kinds]))
        size += len(variant.text)
    variants = np.array([distinct.index(applies) * len(kinds) for applies in by_place], np.int32)
    return np.concatenate(texts), _Table(np.concatenate(pieces), variants, len(kinds))


@kernel
def _select(table: _Table, ids: Longs, skipped: int, out: Batch) -> int:
    """`out.rows` arrives dividing the ids. Return the index of the first bad one, if any."""
    count = at = 0
    for row in range(1, len(out.rows)):
        first, first_id, last_id = count, 0, 0
        while at < out.rows[row]:
            token = ids[unsigned(at)]
            prefetch(table.pieces, ids[min(at + _AHEAD, len(ids) - 1)] * _ROW_WIDTH)
            if unsigned(token) >= table.size or table.pieces[unsigned(token), _KIND] == MISSING:
                return at
            if table.pieces[unsigned(token), _KIND] != skipped:
                prefetch(out.text, table.pieces[unsigned(token), START])
                _put(table, token, out.pieces, count)
                first_id, last_id = token if count == first else first_id, token
                count += 1
            at += 1
        if count > first:
            alone = count == first + 1
            _put(table, table.variants[FIRST] + first_id, out.pieces, first)
            _put(table, table.variants[ONLY if alone else LAST] + last_id, out.pieces, count - 1)
        out.rows[row] = count
    return at


@inline
def _put(table: _Table, index: int, pieces: IntRows, at: int) -> None:
    start, end, token = piece_at(table.pieces, index)
    set_piece(pieces, at, start, end, token)
