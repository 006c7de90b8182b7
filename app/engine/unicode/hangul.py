"""Hangul syllables, which compose by arithmetic and so need no table."""

from functools import cache
from itertools import product

_LEADS = range(0x1100, 0x1113)
_VOWELS = range(0x1161, 0x1176)
_TAILS = range(0x11A8, 0x11C3)
_FIRST_SYLLABLE = 0xAC00


@cache
def decompositions() -> dict[int, str]:
    spellings = product(map(chr, _LEADS), map(chr, _VOWELS), ["", *map(chr, _TAILS)])
    return dict(enumerate(map("".join, spellings), _FIRST_SYLLABLE))


def compositions() -> dict[tuple[int, int], int]:
    pairs = {}
    for index, lead_and_vowel in enumerate(product(_LEADS, _VOWELS)):
        syllable = pairs[lead_and_vowel] = _FIRST_SYLLABLE + index * (len(_TAILS) + 1)
        pairs |= {(syllable, tail): closed for closed, tail in enumerate(_TAILS, syllable + 1)}
    return pairs
