import random

import pytest

from tests.engine.building import assert_encodes_alike

FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)


@pytest.mark.parametrize(
    "contents",
    [["<a>"], ["\0", "\x01b"], ["ab", "b", "d", "\x7f"], ["é", "中x", "\U0010ffff"], [*"acegikm"]],
)
def test_tokens_are_found_whatever_their_first_byte_and_place(contents):
    added = [{"id": id, "content": content, **FLAGS} for id, content in enumerate(contents, 1)]
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    dice, others = random.Random(0), "z<\0bè中😀"
    texts = [
        "z" * gap + "".join(dice.choices([*contents, *others], k=3)) + "z" * dice.randrange(70)
        for gap in range(140)
    ]
    assert_encodes_alike({"added_tokens": added, "model": model}, texts, ["z" * 200])
