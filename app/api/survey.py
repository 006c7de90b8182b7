"""Sizing up a large body without building it: millions of objects hold the GIL for seconds."""

import simdjson

SURVEYED_BYTES = 2 << 20
_MAX_FIELDS = 100  # each is found by a search from the first


def longest_collection(body: bytes) -> int:
    """The most items in one field, or else the body's own. A list of ids is one input."""
    try:
        document = simdjson.Parser().parse(body)
        if isinstance(document, simdjson.Object) and len(document) <= _MAX_FIELDS:
            return max((_size(document[name]) for name in document), default=0)
    except (ValueError, KeyError, RuntimeError):
        return 0  # reading it will word the fault
    return _size(document)


def _size(value: object) -> int:
    if isinstance(value, simdjson.Array):
        return len(value) if len(value) and not isinstance(value[0], int) else 0
    return len(value) if isinstance(value, simdjson.Object) else 0
