"""A body's length and alphabet choose its parser, which must not show in the answer."""

import json
import random

import pytest

from tests.api.test_native import COLUMNS, assert_columns_equal, reference

FRAGMENTS = ["a", " word", "\n", '"', "\\", "/", "\0", "\x7f", "é", "中", "😀", "\u2028", "\ufeff"]
PADDINGS = ["", " " * 5000]


@pytest.mark.parametrize("padding", PADDINGS, ids=len)
@pytest.mark.parametrize("escaped", [False, True])
def test_ways_to_spell_a_text(models, escaped, padding):
    dice = random.Random(0)
    texts = ["".join(dice.choices(FRAGMENTS, k=size)) for size in range(12)]
    request = {"tokenizer": "gpt2", "texts": texts, "pairs": texts[::-1], "include": COLUMNS}
    body = json.dumps(request, ensure_ascii=escaped) + padding
    answer = models.client.post("/encode", content=body.encode()).json()
    pairs = list(zip(texts, texts[::-1], strict=True))
    assert_columns_equal(answer, reference("gpt2").encode_batch(pairs))


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"text": "\\udc00"}', 400),
        (b'{"text": "\xed\xa0\x80"}', 400),
        (b'{"text": "\xf0\x9f\x98"}', 400),
        (b'{"text": "\xc0\x80"}', 400),
        (b'{"text": "a\nb"}', 400),
        (b'{"text": "a"} x', 400),
        (b'{"text": NaN}', 400),
        (b'{"messages": [{"role": "user", "content": NaN}]}', 400),
        (b'{"text": "a", "template_args": {"a": NaN}}', 400),
        (b'{"tools": [{"a": 1e999}]}', 400),
        (b'{"texts": ["a", 1]}', 422),
        (b'{"texts": "a"}', 422),
        (b'{"text": "a", "truncation": {"max_length": 9.0}}', 422),
        (b'{"text": "a", "text": "b"}', 200),
        (b'["a"]', 422),
    ],
)
def test_odd_bodies_get_one_answer(models, body, status):
    body = body.replace(b"{", b'{"tokenizer": "gpt2", ', 1)
    short, long = (models.client.post("/encode", content=body + each.encode()) for each in PADDINGS)
    assert (short.status_code, short.json()) == (status, long.json())
