"""Cutting pieces where the script changes. As a regex, 135 scripts are too many to compile."""

from functools import cache

import numpy as np

from app.engine.batch import Batch, piece_at, set_piece
from app.engine.kernels.char_table import char_table, char_value
from app.engine.kernels.compiler import Ints, kernel
from app.engine.kernels.utf8 import read_char
from app.engine.unicode import scripts
from app.engine.unicode.charset import CODE_POINTS

_ANY = 0  # it joins the run before it, and is lost if there is none


def split_scripts(batch: Batch) -> Batch:
    pieces = np.empty((len(batch.text) + len(batch.pieces), 3), np.int32)
    rows = np.empty_like(batch.rows)
    count = _split(batch, Batch(batch.text, pieces, rows, batch.origins), _script_numbers())
    return Batch(batch.text, pieces[:count], rows, batch.origins)


@cache
def _script_numbers() -> Ints:
    numbers = np.full(CODE_POINTS, _ANY, np.int32)
    for number, (name, members) in enumerate(scripts().items(), 1):
        for first, last in members.ranges:
            numbers[first : last + 1] = _ANY if name == "Any" else number
    return char_table(numbers)


@kernel
def _split(source: Batch, target: Batch, numbers: Ints) -> int:
    count = target.rows[0] = 0
    for row in range(1, len(source.rows)):
        for index in range(source.rows[row - 1], source.rows[row]):
            start, end, token = piece_at(source.pieces, index)
            at, current = start, _ANY
            while at < end and token < 0:
                char, following = read_char(source.text, at)
                script = char_value(numbers, char)
                if script != _ANY and script != current:
                    set_piece(target.pieces, count, start, at, token)
                    count += current != _ANY
                    start, current = at, script
                at = following
            set_piece(target.pieces, count, start, end, token)
            count += token >= 0 or current != _ANY
        target.rows[row] = count
    return count
