"""Inputs of kinds that have broken other tokenizers, or the reference itself."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from app.engine.encoding import EncodeOptions
from app.engine.truncation import Truncation
from app.errors import RequestError
from app.verify.cases import Case
from app.verify.comparison import Comparison
from app.verify.reference import Reference
from tests.engine import building
from tests.support import hub_folder

LINES = Path(__file__).with_name("field-cases.jsonl").read_bytes().splitlines()
CASES = {case["name"]: case for case in map(json.loads, LINES)}
BARE = EncodeOptions(add_special_tokens=False, include=["tokens", "offsets"])


def expanded(text):
    return text if isinstance(text, str) else text["repeat"] * text["times"]


def document(name):
    source = CASES[name]["tokenizer"]
    if isinstance(source, dict):
        return json.dumps(source)
    return (hub_folder(source.removeprefix("hf:")) / "tokenizer.json").read_text("utf-8")


tokenizer_of = cache(building.tokenizer_of)


def load(name):
    return tokenizer_of(document(name)), [expanded(text) for text in CASES[name]["texts"]]


@pytest.mark.parametrize("name", CASES)
def test_only_the_documented_differences_appear(name):
    tokenizer, texts = load(name)
    comparison = Comparison(tokenizer, Reference(document(name)))
    case = Case(texts).changed(include=["offsets", "word_ids"])
    differences = [*comparison.encode(case), *comparison.decode([*comparison.ids_of(texts)])]
    assert [str(found) for found in differences] == []


def test_offsets_stay_true_after_dropped_bytes():
    tokenizer, texts = load("byte-vocab-with-gaps")
    offsets = tokenizer.encode(texts, options=BARE).lists("offsets")
    assert offsets[1][1] == [1, 5]
    assert offsets[2][0] == [2, 4]


def test_offsets_stay_true_after_leading_deletions():
    tokenizer, texts = load("offsets-multibyte-text")
    assert tokenizer.encode(texts, options=BARE).lists("offsets")[4] == [[3, 5], [6, 8]]


def test_added_tokens_decode_as_they_are_spelt():
    tokenizer, texts = load("added-token-bytelevel-decode")
    tokens = tokenizer.tokenize(texts)
    assert tokenizer.decode(tokens.ids, tokens.rows) == texts


def test_a_stride_as_long_as_the_window_is_refused():
    tokenizer, texts = load("stride-equals-window")
    with pytest.raises(RequestError, match="stride"):
        tokenizer.encode(texts, options=EncodeOptions(truncation=Truncation(6, stride=4)))


def test_a_long_pair_is_truncated_without_building_its_overflow():
    tokenizer, (text,) = load("pair-truncation-blowup")
    pair = expanded(CASES["pair-truncation-blowup"]["pair"])
    options = EncodeOptions(truncation=Truncation(128), max_values=128)
    ids = tokenizer.encode([text], [pair], options).columns["ids"]
    cls, sep, red, blue = map(tokenizer.vocabulary.id_of, ["[CLS]", "[SEP]", "red", "blue"])
    assert ids.tolist() == np.repeat([cls, red, sep, blue, sep], [1, 62, 1, 63, 1]).tolist()


def test_an_empty_match_at_the_start_is_replaced():
    tokenizer, texts = load("replace-zero-width-match")
    assert tokenizer.encode(texts).lists("ids")[1] == [256, 78, 220, 78, 77]
