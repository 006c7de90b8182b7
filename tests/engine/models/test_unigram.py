import random

import pytest

from tests.engine.building import assert_encodes_alike


@pytest.mark.parametrize("seed", range(10))
def test_many_and_long_words_with_ties(seed):
    dice = random.Random(seed)

    def word(longest):
        return "".join(dice.choices("abé漢", k=dice.randint(1, longest)))

    vocab = [["<unk>", 0.0], *([word(7), -dice.randint(1, 6) / 2] for _ in range(80))]
    model = {"type": "Unigram", "unk_id": 0, "vocab": vocab}
    assert_encodes_alike({"model": model}, [word(dice.choice([3, 30, 900])) for _ in range(400)])
