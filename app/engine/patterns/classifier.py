"""The transducer that reads UTF-8 and writes each character's class at its last byte."""

import numpy as np

from app.engine.kernels.compiler import Ints
from app.engine.kernels.utf8 import ASCII_END
from app.engine.patterns.transducer import SYMBOL_BITS, SYMBOLS

SEPARATOR = 0xFF  # a byte that UTF-8 never uses

# The symbols written: inside a character, for a separator, and from there on a class each.
INSIDE, EDGE, FIRST_CLASS = range(3)

_CONTINUATIONS = 64
_LEAD_BYTES = (range(0xC0, 0xE0), range(0xE0, 0xF0), range(0xF0, 0xF5))


def classifier(classes: Ints) -> Ints:
    """Build a trie from the leaves up, given every code point's class. Equal nodes are shared."""
    root = np.full(SYMBOLS, INSIDE, np.int32)
    entries = classes + FIRST_CLASS
    root[:ASCII_END], root[SEPARATOR] = entries[:ASCII_END], EDGE
    nodes: dict[bytes, int] = {}
    for leads in _LEAD_BYTES:
        entries = np.pad(entries, (0, -len(entries) % _CONTINUATIONS))
        blocks = entries.reshape(-1, _CONTINUATIONS)
        differs = np.append(True, (blocks[1:] != blocks[:-1]).any(axis=1))
        numbers = [nodes.setdefault(block.tobytes(), len(nodes)) for block in blocks[differs]]
        # Only continuation bytes are read inside a character, so rows overlap around them.
        rows = SYMBOLS - ASCII_END + _CONTINUATIONS * np.array(numbers, np.int32)
        entries = rows[differs.cumsum() - 1] << SYMBOL_BITS | INSIDE
        root[leads] = entries[: len(leads)]
    return np.concatenate([root, np.frombuffer(b"".join(nodes), np.int32), root[-_CONTINUATIONS:]])
