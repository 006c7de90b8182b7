import json
import random

import pytest
from tokenizers import Tokenizer

from app.errors import ConfigError
from app.spec.tokenizer import parse_tokenizer

FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")


def file_with(vocab, tokens):
    added = [dict.fromkeys(FLAGS, False) | token for token in tokens]
    model = {"type": "BPE", "vocab": vocab, "merges": []}
    return json.dumps({"added_tokens": added, "model": model})


def ids_in(reference):
    return {id: token.content for id, token in reference.get_added_tokens_decoder().items()}


@pytest.mark.parametrize("seed", range(200))
def test_ids_are_assigned_as_the_reference_does_gaps_and_repeats_included(seed):
    rng = random.Random(seed)
    vocab = dict(zip("abcd", rng.sample(range(rng.choice([4, 8])), 4), strict=True))
    contents = rng.choices(["", *"abcdwxyz"], k=6)
    text = file_with(vocab, [{"id": rng.randrange(9), "content": text} for text in contents])
    expected = ids_in(Tokenizer.from_str(text))

    spec, _ = parse_tokenizer(text)
    assert {token.id: token.content for token in spec.added_tokens} == expected
    assert ids_in(Tokenizer.from_str(spec.to_json().decode())) == expected


def test_without_a_vocabulary_the_declared_ids_hold_in_the_reference_too():
    spec, _ = parse_tokenizer(file_with({}, [{"id": 7, "content": "x"}, {"id": 2, "content": "y"}]))
    assert [(token.id, token.content) for token in spec.added_tokens] == [(2, "y"), (7, "x")]
    assert Tokenizer.from_str(spec.to_json().decode()).encode("xy").ids == [7, 2]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"id": 0, "content": "y"}, "the id 0 is given to both 'x' and 'y'"),
        ({"id": 1, "content": "x"}, "'x' is given two ids, 0 and 1"),
        ({"id": 2**21, "content": "y"}, "is over 2097151"),
    ],
)
def test_declared_ids_must_be_unambiguous(second, message):
    with pytest.raises(ConfigError, match=message):
        parse_tokenizer(file_with({}, [{"id": 0, "content": "x"}, second]))


def test_a_token_that_was_once_special_stays_so():
    tokens = [{"id": 1, "content": "x", "special": True}, {"id": 1, "content": "x", "lstrip": True}]
    text = file_with({"a": 0}, tokens)
    [token] = parse_tokenizer(text)[0].added_tokens
    assert Tokenizer.from_str(text).decode([0, 1]) == "a"
    assert token.special
    assert token.lstrip


def test_flags_that_are_left_out_are_the_librarys_defaults():
    added = [{"id": 0, "content": "x"}, {"id": 1, "content": "y", "special": True}]
    spec, notes = parse_tokenizer(json.dumps({"added_tokens": added, "model": {"vocab": []}}))
    flags = [[getattr(token, flag) for flag in FLAGS] for token in spec.added_tokens]
    assert flags == [[False, False, False, True, False], [False, False, False, False, True]]
    assert 'AddedToken: "lstrip" is left out, and is read as false' in notes
