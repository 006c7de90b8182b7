"""Runs a pattern here and in the reference, and reports both in one form."""

import random

from tokenizers import Regex, normalizers, pre_tokenizers

from app.engine.batch import batch_of
from app.engine.patterns.segments import GAP, KIND_BITS, MATCH

MARK = "§"

_FRAGMENTS = [
    *"aaabbbcsstST  \n\r\t'.,-_<>[]1234²éßſﬆİK中あ٣😀🇫\u0301\u200d\xa0\x00",
    *("ab", "ss", "'ll", "   ", "\r\n", "1234567"),
]


def words(listing):
    return listing.split()


def awkward_texts(count, longest=14, fragments=_FRAGMENTS, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(fragments, k=rng.randrange(longest))) for _ in range(count)]


def segments(pattern, batch):
    """For each piece, its (text, is a match) pairs."""
    cuts, firsts = pattern.find(batch)
    for index, (start, _, _) in enumerate(batch.pieces.tolist()):
        found = []
        for cut in cuts[firsts[index] : firsts[index + 1]].tolist():
            for kind in (GAP, MATCH):
                if cut & kind:
                    text = bytes(batch.text[start : cut >> KIND_BITS]).decode()
                    found.append((text, kind == MATCH))
                    start = cut >> KIND_BITS
        yield found


def ours(pattern, texts):
    """For each text: the text with its matches replaced, and the text split at them."""
    return [
        (
            "".join(MARK if matched else text for text, matched in found),
            [text for text, _ in found if text],
        )
        for found in segments(pattern, batch_of(texts))
    ]


def theirs(pattern, texts):
    replace = normalizers.Replace(pattern, MARK)
    split = pre_tokenizers.Split(pattern, "isolated")
    return [
        (replace.normalize_str(text), [piece for piece, _ in split.pre_tokenize_str(text)])
        for text in texts
    ]


def assert_agrees(pattern, source, texts):
    pairs = zip(texts, ours(pattern, texts), theirs(Regex(source), texts), strict=True)
    for text, found, expected in pairs:
        assert found == expected, (source, text)


def reference_accepts(source):
    try:
        Regex(source)
    except Exception:  # it raises nothing narrower
        return False
    return True
