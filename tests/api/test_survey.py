import pytest

from app.api.survey import SURVEYED_BYTES, longest_collection


@pytest.mark.parametrize(
    ("body", "size"),
    [
        (b'{"text": "[[],[]]"}', 0),
        (b'{"texts": ["", "", ""], "pairs": []}', 3),
        (b'{"ids": [[1, 2, 3], []]}', 2),
        (b'{"ids": [1, 2, 3]}', 0),
        (b'{"truncation": {"a": 1, "b": 2}}', 2),
        (b"[[], []]", 2),
        (b'{"texts": [', 0),
        (b'"\xff"', 0),
    ],
)
def test_the_longest_collection(body, size):
    assert longest_collection(body) == size


def test_a_body_of_countless_fields_is_too_large(samples):
    fields = {f"field {number}": 1 for number in range(SURVEYED_BYTES // 10)}
    assert samples.post("/encode", **fields).status_code == 413
