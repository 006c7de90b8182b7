"""Reading SentencePiece's precompiled character map.

    [ size of the trie | double-array trie of 32-bit units | NUL-terminated replacements ]

It is unpacked here, with every index checked, so that no kernel walks a damaged file.
"""

import base64

import numpy as np
from numpy.typing import NDArray

from app.errors import ConfigError

_UNIT_BYTES = 4
_LABEL_MASK = 1 << 31 | 0xFF
_HAS_LEAF = 1 << 8
_VALUE_MASK = (1 << 31) - 1
_MAX_BRANCHES = 1 << 16


def read_charsmap(encoded: str, max_key_bytes: int) -> dict[str, str]:
    """The rules whose keys are short enough, and are not hidden by a shorter key."""
    try:
        data = base64.b64decode(encoded, validate=True)
        size = int.from_bytes(data[:_UNIT_BYTES], "little")
        units = np.frombuffer(data, "<u4", size // _UNIT_BYTES, _UNIT_BYTES).astype(np.int64)
        replacements = data[_UNIT_BYTES * (1 + len(units)) :] + b"\0"
        return {
            key.decode(): replacements[at : replacements.index(b"\0", at)].decode()
            for key, at in _leaves(units, max_key_bytes).items()
        }
    except (ValueError, IndexError) as error:
        raise ConfigError(f"normalizer.precompiled_charsmap: it is damaged ({error})") from None


def _offset(units: NDArray[np.int64]) -> NDArray[np.int64]:
    return units >> 10 << ((units & 1 << 9) >> 6)


def _leaves(units: NDArray[np.int64], depth: int) -> dict[bytes, int]:
    """Search breadth first, stopping at each leaf: the reference takes the shortest key."""
    labels = np.arange(1, 256)
    leaves: dict[bytes, int] = {}
    keys, nodes = [b""], _offset(units[:1])
    for _ in range(depth):
        children = nodes[:, None] ^ labels
        parents, edges = np.nonzero(units.take(children, mode="clip") & _LABEL_MASK == labels)
        if len(parents) > _MAX_BRANCHES:
            raise ValueError("it has too many rules")
        children = children[parents, edges]
        nodes = children ^ _offset(units[children])
        is_leaf = units[children] & _HAS_LEAF != 0
        paths = np.array(
            [
                keys[parent] + bytes([label])
                for parent, label in zip(parents, labels[edges], strict=True)
            ],
            object,
        )
        leaves.update(
            zip(paths[is_leaf], (units[nodes[is_leaf]] & _VALUE_MASK).tolist(), strict=True)
        )
        keys, nodes = paths[~is_leaf].tolist(), nodes[~is_leaf]
    return leaves
