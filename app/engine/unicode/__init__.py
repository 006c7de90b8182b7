"""Unicode as the reference knows it.

The reference mixes versions 8, 9, 16 and 17, and models were trained on the result. So whatever
decides an id is read from `tables.zip`, which `scripts/probe_unicode.py` measures, and never from
this Python's own tables. Results are cached and shared: do not modify them.
"""

from functools import cache
from importlib.resources import files
from typing import Any
from zipfile import ZipFile

import orjson

from app.engine.unicode import hangul
from app.engine.unicode.charset import CharSet

__all__ = [
    "CharSet",
    "case_folds",
    "chars",
    "combining_classes",
    "compositions",
    "grapheme_classes",
    "mapping",
    "regex_property",
    "scripts",
]

_IGNORED_IN_NAMES = str.maketrans("", "", " -_")


@cache
def chars(name: str) -> CharSet:
    """white_space, word, punctuation, numeric, mark, or bert_ control, space, chinese, accent."""
    return _charset(_table("chars")[name])


@cache
def mapping(name: str) -> dict[int, str]:
    """What lowercase, nmt, nfd or nfkd makes of each character that it changes."""
    changes = dict(_table(name))
    return changes | hangul.decompositions() if name in ("nfd", "nfkd") else changes


@cache
def combining_classes() -> dict[int, int]:
    """The class of each mark that normal forms sort."""
    return dict(_table("combining_classes"))


@cache
def compositions() -> dict[tuple[int, int], int]:
    pairs = {(first, second): composed for first, second, composed in _table("compositions")}
    return pairs | hangul.compositions()


@cache
def scripts() -> dict[str, CharSet]:
    """The groups that UnicodeScripts keeps together. "Any" joins whichever came before it."""
    return {name: _charset(ranges) for name, ranges in _table("scripts").items()}


@cache
def grapheme_classes() -> dict[str, CharSet]:
    """The classes that the rules of UAX #29 speak of."""
    return {name: _charset(ranges) for name, ranges in _table("graphemes").items()}


def regex_property(name: str) -> CharSet | None:
    r"""What Oniguruma matches with `[\p{name}]`, or None if it knows no such name."""
    table = _table("properties")
    index = table["names"].get(name.translate(_IGNORED_IN_NAMES).lower())
    return _charset(table["sets"][index]) if index is not None and name.isascii() else None


@cache
def case_folds() -> dict[int, str]:
    """Oniguruma's full case folding: `A` is `a`, and `ß` is `ss`."""
    return dict(_table("case_folds"))


@cache
def _table(name: str) -> Any:
    with files(__name__).joinpath("tables.zip").open("rb") as file, ZipFile(file) as archive:
        return orjson.loads(archive.read(f"{name}.json"))


def _charset(bounds: list[int]) -> CharSet:
    return CharSet(tuple(zip(bounds[::2], bounds[1::2], strict=True)))
