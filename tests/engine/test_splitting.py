import pytest

from tests.engine.building import assert_encodes_alike
from tests.engine.patterns.compare import awkward_texts

ANY_WORD = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
TEXTS = awkward_texts(60, longest=100, fragments=["a", "a", "b", "c", "é", "ab"])


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("source", ["a", "a*", "(?=b)", "a|(?<=c)", r"(a)\1|(?=b)"])
@pytest.mark.parametrize(
    "behavior", ["Isolated", "Removed", "Contiguous", "MergedWithPrevious", "MergedWithNext"]
)
def test_every_behavior_with_matches_that_may_be_empty(behavior, source, invert):
    split = {"type": "Split", "pattern": {"Regex": source}, "behavior": behavior, "invert": invert}
    assert_encodes_alike({"pre_tokenizer": split, "model": ANY_WORD}, TEXTS, TEXTS[:3])


@pytest.mark.parametrize("length", [1, 7, 3_000, 100_001, 2**31 - 1])
def test_fixed_lengths(length):
    document = {"pre_tokenizer": {"type": "FixedLength", "length": length}, "model": ANY_WORD}
    assert_encodes_alike(document, ["aé\n" * 40_000, "a"])
