import json

import pytest
from tokenizers import Tokenizer

from app.errors import ConfigError
from app.spec.format_2 import NOTE
from app.spec.tokenizer import parse_tokenizer
from tests.spec.examples import SAVED

ROBERTA = SAVED["byte level, prefix space, RoBERTa's template"]["file"]


def converted(file):
    spec, notes = parse_tokenizer(json.dumps(file))
    assert notes == [NOTE]
    return Tokenizer.from_str(spec.to_json().decode())


@pytest.mark.parametrize("name", SAVED)
def test_ids_and_decoded_text_are_those_of_tokenizers_1(name):
    reference = converted(SAVED[name]["file"])
    for text, ids, decoded in SAVED[name]["cases"]:
        assert reference.encode(text).ids == ids
        assert reference.decode(ids) == decoded


def test_templates_get_their_texts_back_and_offsets_are_not_trimmed():
    encoding = converted(ROBERTA).encode("a a")
    assert encoding.tokens == ["!", "Ġa", "Ġa", "<s>"]
    assert encoding.offsets == [(0, 0), (0, 1), (1, 3), (0, 0)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"piece_normalizer": {"type": "Stem"}}, "piece_normalizer: unknown type 'Stem'"),
        (
            {"piece_normalizer": SAVED["metaspace on any whitespace"]["file"]["piece_normalizer"]},
            '"any_unicode" is supported only with',
        ),
        (
            {"pre_tokenizer": {"type": "Split", "pattern": {"Regex": {"pattern": "a"}}}},
            "pre_tokenizer.pattern.Regex: should have a",
        ),
        (
            {"post_processor": {"type": "TemplateProcessing", "single": [{}], "pair": []}},
            r'post_processor.single\[0\]: should have "seq" or "ids"',
        ),
    ],
)
def test_what_cannot_be_converted_fails_by_name(change, message):
    with pytest.raises(ConfigError, match=message):
        parse_tokenizer(json.dumps(ROBERTA | change))
