import pytest

from app.errors import RequestError, TooLargeError
from tests.engine.building import ours

LETTERS = {"type": "BPE", "vocab": {"a": 0}, "merges": []}


def added(content, **flags):
    return {"id": 7, "content": content, "normalized": False, **flags}


def test_with_no_vocabulary_no_text_is_dropped():
    model = {"type": "BPE", "vocab": {}, "merges": []}
    splitter = {"type": "WhitespaceSplit"}
    tokenizer = ours({"added_tokens": [added("<x>")], "pre_tokenizer": splitter, "model": model})
    assert tokenizer.tokenize(["<x><x>", ""]).ids.tolist() == [7, 7]
    with pytest.raises(RequestError) as refusal:
        tokenizer.tokenize(["<x> "])
    assert refusal.value.code == "no_vocabulary"


def test_a_missing_unknown_token_fails_only_when_needed():
    tokenizer = ours({"model": LETTERS | {"unk_token": "?"}})
    for _ in range(2):  # the second time from the cache
        with pytest.raises(RequestError, match="unknown token"):
            tokenizer.tokenize(["b"])
        assert tokenizer.tokenize(["aa"]).ids.tolist() == [0, 0]


def test_text_that_a_normalizer_multiplies_is_refused():
    normalizer = {"type": "Replace", "pattern": {"String": "a"}, "content": "a" * 10_000}
    with pytest.raises(TooLargeError):
        ours({"normalizer": normalizer, "model": LETTERS}).tokenize(["a" * 20_000])


def test_tokens_that_share_their_spaces_are_refused_before_they_are_spelt():
    tokenizer = ours({"added_tokens": [added("\n", rstrip=True)], "model": LETTERS})
    assert len(tokenizer.tokenize(["\n" * 50_000]).ids) == 50_000
    with pytest.raises(TooLargeError):
        tokenizer.tokenize(["\n" * 50_000], spans=True)


@pytest.mark.parametrize(("regex", "backtracks"), [(r"a+", False), (r"(a+)\1", True)])
def test_a_tokenizer_knows_if_it_may_be_slow(regex, backtracks):
    normalizer = {"type": "Replace", "pattern": {"Regex": regex}, "content": ""}
    assert ours({"normalizer": normalizer, "model": LETTERS}).backtracks is backtracks
