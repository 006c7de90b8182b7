"""Corners that random pipelines found, with the right values written out."""

import json

import numpy as np
import pytest
import tokenizers

from app.engine.encoding import EncodeOptions
from app.verify.reference import Reference, RefusalError
from tests.engine.building import tokenizer_of

UNKNOWN = {"type": "WordLevel", "vocab": {"<unk>": 0}, "unk_token": "<unk>"}
STRIP = {"type": "Strip", "strip_left": True, "strip_right": False}


def added(content, **flags):
    unset = dict.fromkeys(["single_word", "lstrip", "rstrip", "special"], False)
    return {"id": 0, "content": content, "normalized": True} | unset | flags


@pytest.mark.parametrize(
    ("tokens", "text", "ids"),
    [
        ([added("  ")], "a b", [0, 0, 0]),
        ([added("  ", lstrip=True)], "a b ", [0, 1, 0, 1]),
        ([added("  ", single_word=True)], "ab  cd", [0, 0]),
        ([added("  "), added("<s>", rstrip=True)], "a<s> ", [0, 2]),
    ],
)
def test_a_token_that_normalizes_to_nothing_matches_everywhere(tokens, text, ids):
    document = json.dumps({"model": UNKNOWN, "normalizer": STRIP, "added_tokens": tokens})
    assert tokenizers.Tokenizer.from_str(document).encode(text).ids == ids
    assert tokenizer_of(document).tokenize([text]).ids.tolist() == ids


def test_such_a_token_is_harmless_where_the_reference_panics_or_hangs():
    tokens = [added("  "), added("bc")]
    document = json.dumps({"model": UNKNOWN, "normalizer": STRIP, "added_tokens": tokens})
    assert tokenizer_of(document).encode(["é中bc", "xb"]).lists("ids") == [[0, 0, 2], [0, 0]]
    with pytest.raises(RefusalError, match="normalizes to nothing"):
        Reference(document)


def test_an_insertion_at_the_start_is_made_once():
    """The reference gives it twice here."""
    insertion = {"type": "Replace", "pattern": {"Regex": "^"}, "content": "x"}
    normalizer = {"type": "Sequence", "normalizers": [insertion, {"type": "StripAccents"}]}
    model = {"type": "BPE", "vocab": {"x": 0, "a": 1}, "merges": []}
    document = json.dumps({"model": model, "normalizer": normalizer})
    assert tokenizers.Tokenizer.from_str(document).encode("a\u0301").ids == [0, 0, 1]
    assert tokenizer_of(document).tokenize(["a\u0301"]).ids.tolist() == [0, 1]


def test_an_insertion_stands_where_its_stretch_began():
    """That is before what was stripped, so it counts as the start of the input for Metaspace."""
    insertion = {"type": "Replace", "pattern": {"Regex": "^"}, "content": "x"}
    pipeline = {
        "model": {"type": "BPE", "vocab": {"x": 0, "a": 1, "▁": 2}, "merges": []},
        "normalizer": {"type": "Sequence", "normalizers": [STRIP, insertion]},
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"},
        "added_tokens": [added("<s>", normalized=False)],
    }
    document, text = json.dumps(pipeline), " a<s> a"
    expected = tokenizers.Tokenizer.from_str(document).encode(text)
    tokens = tokenizer_of(document).tokenize([text], spans=True)
    assert tokens.ids.tolist() == expected.ids == [2, 0, 1, 3, 0, 1]
    assert list(map(tuple, tokens.spans.tolist())) == expected.offsets


def test_whatever_is_spelt_like_a_special_token_is_skipped():
    tokens = [added("<s>", normalized=False, special=True), added(" <s>")]
    document = json.dumps({"model": UNKNOWN, "normalizer": STRIP, "added_tokens": tokens})
    assert tokenizers.Tokenizer.from_str(document).decode([0, 1, 2]) == "<unk>"
    assert tokenizer_of(document).decode([0, 1, 2], np.array([0, 3], np.int32)) == ["<unk>"]


def test_an_empty_suffix_is_found_in_an_empty_token():
    strip = {"type": "Strip", "content": "a", "start": 1, "stop": 0}
    decoder = {"type": "Sequence", "decoders": [strip, {"type": "BPEDecoder", "suffix": ""}]}
    document = json.dumps({"model": UNKNOWN | {"vocab": {"a": 0, "bc": 1}}, "decoder": decoder})
    assert tokenizers.Tokenizer.from_str(document).decode([0, 1, 1]) == "  b c bc"
    assert tokenizer_of(document).decode([0, 1, 1], np.array([0, 3], np.int32)) == ["  b c bc"]


def test_prepending_nothing_leaves_the_first_character_without_a_span():
    model = {"type": "BPE", "vocab": {"é": 0}, "merges": []}
    document = json.dumps({"model": model, "normalizer": {"type": "Prepend", "prepend": ""}})
    assert tokenizers.Tokenizer.from_str(document).encode("éé").offsets == [(0, 0), (1, 2)]
    assert tokenizer_of(document).tokenize(["éé"], spans=True).spans.tolist() == [[0, 0], [1, 2]]


def test_ctc_does_not_take_an_empty_first_token_for_a_repeat():
    ctc = {"type": "CTC", "pad_token": "_", "word_delimiter_token": "", "cleanup": True}
    decoder = {"type": "Sequence", "decoders": [{"type": "Fuse"}, ctc]}
    document = json.dumps({"model": UNKNOWN, "decoder": decoder})
    assert tokenizers.Tokenizer.from_str(document).decode([]) == " "
    assert tokenizer_of(document).decode([], np.array([0, 0], np.int32)) == [" "]


def test_trimming_spares_a_first_token_that_nothing_precedes():
    """BertProcessing puts a token before the first sequence, but none before the second."""
    bert = {"type": "BertProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2]}
    trimming = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}
    pipeline = {
        "model": UNKNOWN | {"vocab": {"Ġa": 0}},
        "normalizer": STRIP,
        "post_processor": {"type": "Sequence", "processors": [bert, trimming]},
    }
    document, spans = json.dumps(pipeline), [(0, 0), (2, 3), (0, 0), (1, 3), (0, 0)]
    assert tokenizers.Tokenizer.from_str(document).encode(" Ġa", " Ġa").offsets == spans
    encoding = tokenizer_of(document).encode([" Ġa"], [" Ġa"], EncodeOptions(include=["offsets"]))
    assert encoding.lists("offsets") == [list(map(list, spans))]


def test_a_second_frame_unmasks_the_first_ones_special_tokens():
    bert = {"type": "BertProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2]}
    processor = {"type": "Sequence", "processors": [bert, bert]}
    document, mask = json.dumps({"model": UNKNOWN, "post_processor": processor}), [1, 0, 0, 0, 1]
    assert tokenizers.Tokenizer.from_str(document).encode("a").special_tokens_mask == mask
    encoding = tokenizer_of(document).encode(
        ["a"], options=EncodeOptions(include=["special_tokens_mask"])
    )
    assert encoding.lists("special_tokens_mask") == [mask]
