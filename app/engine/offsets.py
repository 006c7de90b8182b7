"""Trimming spaces from tokens' spans, and counting spans in other units than code points."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np

from app.engine.batch import Batch, Text, piece_at
from app.engine.byte_level import LETTER_OF_BYTE
from app.engine.kernels.compiler import IntRows, Ints, Longs, kernel
from app.engine.kernels.trie import code_points
from app.engine.kernels.utf8 import count_chars
from app.engine.normalizers.edits import UNLIMITED, membership, skip_backward, skip_forward
from app.engine.post_processors import Trim
from app.engine.unicode import CharSet, chars

OffsetUnit = Literal["char", "byte", "utf16"]

# The code points from which a character takes one more unit.
_WIDER_FROM = {"byte": (0x80, 0x800, 0x10000), "utf16": (0x10000,)}


def convert_spans(spans: IntRows, rows: Ints, texts: Sequence[str], unit: OffsetUnit) -> IntRows:
    """Text i owns spans[rows[i]:rows[i + 1]]."""
    return convert_owned(spans, np.repeat(np.arange(len(texts)), np.diff(rows)), texts, unit)


def convert_owned(
    spans: IntRows, owners: Longs, texts: Sequence[Text], unit: OffsetUnit
) -> IntRows:
    """`owners` has the index of each span's text."""
    if unit == "char" or all(text.isascii() for text in texts):
        return spans
    points, starts = code_points(
        [text if isinstance(text, str) else text.decode() for text in texts]
    )
    sizes = np.ones(len(points), np.uint8)
    for threshold in _WIDER_FROM[unit]:
        sizes += points >= threshold
    positions = np.zeros(len(points) + 1, np.int32)
    sizes.cumsum(dtype=np.int32, out=positions[1:])
    bases = starts[owners, None]
    converted: IntRows = positions[bases + spans] - positions[bases]
    return converted


def margins_of(tokens: Batch) -> IntRows:
    """How many spaces each piece starts and ends with."""
    margins = np.empty((len(tokens.pieces), 2), np.int32)
    _count_margins(tokens, _spaces(), margins)
    return margins


@cache
def _spaces() -> Ints:
    return membership(chars("white_space") | CharSet.of(LETTER_OF_BYTE[ord(" ")]))


@kernel
def _count_margins(tokens: Batch, spaces: Ints, margins: IntRows) -> None:
    text = tokens.text
    for index in range(len(margins)):
        start, end, _ = piece_at(tokens.pieces, index)
        first = skip_forward(spaces, text, start, end, UNLIMITED)
        last = skip_backward(spaces, text, start, end, UNLIMITED)
        margins[index, 0] = count_chars(text, start, first)
        margins[index, 1] = count_chars(text, last, end)


@kernel
def trim(spans: IntRows, margins: IntRows, windows: Ints, sequences: Ints, rule: Trim) -> None:
    """`sequences` says which side of a pair each window is from."""
    for window in range(len(windows) - 1):
        for at in range(windows[window], windows[window + 1]):
            start, end = spans[at, 0], spans[at, 1]
            leading, trailing = margins[at, 0], margins[at, 1]
            spared = at == windows[window] and rule.spares_first >> sequences[window] & 1 == 1
            if leading != 1 or not (spared or (rule.spares_space and start == 0)):
                start = min(start + leading, end)
            if trailing <= end:
                end = max(end - trailing, start)
            spans[at, 0], spans[at, 1] = start, end
