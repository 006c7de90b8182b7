"""What surrounds an input's tokens in a row, and what each column holds there."""

from itertools import product

import numpy as np

from app.engine.kernels.compiler import IntRows
from app.engine.post_processors import NONE, Group, Part, post_process


class Template:
    """A table in `constants` has a column for each part and a last one for padding.

    It has a row for each mix of first and overflow windows: bit i is set if sequence i overflows.
    """

    def __init__(self, processor: object, sequences: int, specials: bool) -> None:
        mixes = [list(reversed(mix)) for mix in product((False, True), repeat=sequences)]
        runs = [post_process(processor, mix, specials) for mix in mixes]
        self.parts = _parts(runs[0])
        self.sources = np.array([part.sequence for part in self.parts], np.int32)
        self.special_count = sum(part.sequence == NONE for part in self.parts)
        self.is_bare = len(self.parts) == sequences == 1
        self.leading = next(part.sequence for part in self.parts if part.sequence != NONE)
        self.trims = next(group.trims for group in runs[0] if _has_sequence(group))
        tables = {
            "ids": [[*(part.id for part in self.parts), 0]] * len(runs),
            "type_ids": [[*(part.type_id for part in _parts(run)), 0] for run in runs],
            "sequence_ids": [_sequence_ids(run) for run in runs],
            "special_tokens_mask": [[*(part.masked for part in self.parts), 1]] * len(runs),
            "attention_mask": [[*(1 for _ in self.parts), 0]] * len(runs),
            "word_ids": [[NONE] * (len(self.parts) + 1)] * len(runs),
            "offsets": [[0] * (len(self.parts) + 1)] * len(runs),
            # Counted from the end of a list that ends with the parts' and the padding's texts.
            "tokens": [list(range(-len(self.parts) - 1, 0))] * len(runs),
        }
        self.constants: dict[str, IntRows] = {
            column: np.array(table, np.int32) for column, table in tables.items()
        }


def _has_sequence(group: Group) -> bool:
    return any(part.sequence != NONE for part in group.parts)


def _parts(groups: list[Group]) -> list[Part]:
    return [part for group in groups for part in group.parts]


def _sequence_ids(groups: list[Group]) -> list[int]:
    """In the reference, a sequence that has no range claims the whole row, padding included."""
    ranges: dict[int, list[int]] = {}
    size = 0
    for group in groups:
        ranges |= {key: [size + at for at in inside] for key, inside in group.ranges.items()}
        size += len(group.parts)
    ids = [NONE] * (size + 1)
    for sequence_id in range(max(len(ranges), 1)):
        for at in ranges.get(sequence_id, range(len(ids))):
            ids[at] = sequence_id
    return ids
