import random

import pytest

from app.errors import ConfigError
from tests.engine.building import assert_encodes_alike, ours, random_bpe

# Around the limits of a cache key, a block of lanes and a short word.
LENGTHS = [27, 28, 29, 31, 32, 33, 64, 65, 511, 512, 513, 545, 5000]


@pytest.mark.parametrize("seed", range(20))
def test_words_of_every_length(seed):
    dice = random.Random(seed)
    letters = "abc漢defgh"[: dice.randint(1, 9)]
    model = random_bpe(dice, letters, dice.randint(1, 40))
    if seed % 2:
        dice.shuffle(model["merges"])
    assert_encodes_alike({"model": model}, ["".join(dice.choices(letters, k=k)) for k in LENGTHS])


def test_a_long_word_is_not_cut_where_a_dropped_letter_lets_a_merge_cross():
    model = {"type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]}
    assert ours({"model": model}).tokenize(["axb" * 20]).ids.tolist() == [2] * 20


def test_a_merge_outside_the_vocabulary_is_named():
    with pytest.raises(ConfigError, match="'ab'"):
        ours({"model": {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": [["a", "b"]]}})
