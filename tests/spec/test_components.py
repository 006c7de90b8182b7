"""Every component, with each of its fields left out in turn, against the reference's reading."""

import json

import pytest
from tokenizers import Tokenizer

from app.errors import ConfigError
from app.spec.tokenizer import parse_tokenizer

VOCAB = {"?": 0, "a": 1, "b": 2, "ab": 3}
MODEL = {"type": "WordLevel", "vocab": VOCAB, "unk_token": "?"}
PATTERN = {"pattern": {"Regex": "a+"}}
BYTE_LEVEL = {"add_prefix_space": False, "trim_offsets": False, "use_regex": False}
METASPACE = {"replacement": "_", "prepend_scheme": "first", "split": False}
ENDS = {"sep": ["b", 2], "cls": ["a", 1]}
A, B = ({"Sequence": {"id": id, "type_id": 1}} for id in "AB")

COMPONENTS = {
    "normalizer": {
        **{name: {} for name in ("NFC", "NFD", "NFKC", "NFKD", "Nmt", "ByteLevel", "Lowercase")},
        "StripAccents": {},
        "BertNormalizer": {
            "clean_text": False,
            "handle_chinese_chars": False,
            "strip_accents": True,
            "lowercase": False,
        },
        "Strip": {"strip_left": True, "strip_right": False},
        "Replace": {**PATTERN, "content": "b"},
        "Prepend": {"prepend": "b"},
        "Sequence": {"normalizers": [{"type": "NFC"}]},
    },
    "pre_tokenizer": {
        **{name: {} for name in ("Whitespace", "WhitespaceSplit", "BertPreTokenizer")},
        "UnicodeScripts": {},
        "ByteLevel": BYTE_LEVEL,
        "Metaspace": METASPACE,
        "Split": {**PATTERN, "behavior": "Removed", "invert": True},
        "Punctuation": {"behavior": "Contiguous"},
        "Digits": {"individual_digits": True},
        "CharDelimiterSplit": {"delimiter": "-"},
        "FixedLength": {"length": 2},
        "Sequence": {"pretokenizers": [{"type": "Whitespace"}]},
    },
    "model": {
        "BPE": {"vocab": VOCAB, "merges": ["#version: 0.2", "a b"], "unk_token": "?"},
        "WordPiece": {
            "vocab": VOCAB,
            "unk_token": "?",
            "continuing_subword_prefix": "@",
            "max_input_chars_per_word": 7,
        },
        "WordLevel": {"vocab": VOCAB, "unk_token": "?"},
        "Unigram": {"vocab": [["?", 0], ["a", -1.5]], "unk_id": 0, "byte_fallback": True},
    },
    "post_processor": {
        "BertProcessing": ENDS,
        "RobertaProcessing": {**ENDS, "trim_offsets": False, "add_prefix_space": True},
        "ByteLevel": BYTE_LEVEL,
        "TemplateProcessing": {"single": [A], "pair": [B, A], "special_tokens": {}},
        "Sequence": {"processors": [{"type": "BertProcessing", **ENDS}]},
    },
    "decoder": {
        "ByteFallback": {},
        "Fuse": {},
        "ByteLevel": BYTE_LEVEL,
        "Metaspace": METASPACE,
        "WordPiece": {"prefix": "@", "cleanup": False},
        "BPEDecoder": {"suffix": "@"},
        "CTC": {"pad_token": "a", "word_delimiter_token": "b", "cleanup": False},
        "Strip": {"content": "a", "start": 1, "stop": 2},
        "Replace": {**PATTERN, "content": "b"},
        "Sequence": {"decoders": [{"type": "Fuse"}]},
    },
}
each_component = pytest.mark.parametrize(
    ("stage", "name"), [(stage, name) for stage, names in COMPONENTS.items() for name in names]
)


def file_with(stage, component):
    return json.dumps({"model": MODEL, stage: component})


def as_the_reference_reads(text):
    try:
        return json.loads(Tokenizer.from_str(text).to_str())
    except Exception:
        return None


def as_we_read(text):
    try:
        spec, notes = parse_tokenizer(text)
    except ConfigError:
        return None, []
    return json.loads(Tokenizer.from_str(spec.to_json().decode()).to_str()), notes


@each_component
def test_a_whole_component_is_read_without_a_note(stage, name):
    text = file_with(stage, {"type": name, **COMPONENTS[stage][name]})
    assert as_we_read(text) == (as_the_reference_reads(text), [])
    assert getattr(parse_tokenizer(text)[0], stage).type == name


@each_component
def test_a_field_left_out_is_read_as_the_reference_does_or_noted_or_refused(stage, name):
    component = {"type": name, **COMPONENTS[stage][name]}
    for left_out in component:
        text = file_with(stage, {key: component[key] for key in component if key != left_out})
        ours, notes = as_we_read(text)
        if reference := as_the_reference_reads(text):
            assert ours == reference, left_out
        else:
            assert ours is None or notes, left_out


@each_component
def test_an_unknown_type_loads_only_where_the_reference_goes_by_shape(stage, name):
    text = file_with(stage, {"type": "Unheard", **COMPONENTS[stage][name]})
    assert as_we_read(text)[0] == as_the_reference_reads(text)


@pytest.mark.parametrize("flag", [True, None, "true", 1])
@pytest.mark.parametrize("name", ["BertProcessing", "RobertaProcessing"])
def test_its_flags_and_not_its_type_make_a_post_processor_robertas(name, flag):
    component = {"type": name, **ENDS, "trim_offsets": flag, "add_prefix_space": False}
    text = file_with("post_processor", component)
    assert as_we_read(text)[0] == as_the_reference_reads(text)


@pytest.mark.parametrize("stage", ["pre_tokenizer", "decoder"])
@pytest.mark.parametrize(
    "legacy",
    [
        {"add_prefix_space": True, "str_rep": "▁"},
        {"add_prefix_space": True, "prepend_scheme": "never"},
        {"add_prefix_space": False, "prepend_scheme": "never", "split": None},
        {"add_prefix_space": False, "prepend_scheme": "first"},
    ],
)
def test_the_older_metaspace(stage, legacy):
    text = file_with(stage, {"type": "Metaspace", "replacement": "▁", **legacy})
    assert as_we_read(text) == (as_the_reference_reads(text), [])
