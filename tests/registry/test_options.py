import json

import pytest

from tests.registry.folders import ARITHMETIC, PATCH, QUANTUM, decode, encode, entry_of, write

BYTES = {"tokenserve.toml": 'vocabulary = "bytes"'}


def test_bytes_follow_the_highest_declared_id(tmp_path):
    config = {"added_tokens_decoder": {"9": {"content": "<a>"}}}
    entry = entry_of(write(tmp_path, {"tokenizer_config.json": config, **BYTES}))
    assert encode(entry, "<a>\0é") == [9, 10, 10 + 0xC3, 10 + 0xA9]


@pytest.mark.parametrize(
    "stage",
    [
        {"type": "Metaspace", "replacement": "▁"},
        {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False},
    ],
)
def test_bytes_pass_through_the_files_own_decoder(tmp_path, stage):
    file = json.loads(QUANTUM) | {"normalizer": None, "pre_tokenizer": stage, "decoder": stage}
    entry = entry_of(write(tmp_path, {"tokenizer.json": file, **BYTES}))
    assert decode(entry, encode(entry, "a é b")) == "a é b<|endoftext|>"


def test_a_real_vocabulary_outranks_the_opt_in(tmp_path):
    entry = entry_of(write(tmp_path, {"tokenizer.json": ARITHMETIC, **BYTES}))
    assert encode(entry, "12") == [22, 0]
    assert entry.notes == ['tokenserve.toml: "vocabulary" is ignored, as the tokenizer has one']


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("vocabulary = bytes", "not valid TOML"),
        ('vocabulary = "words"', "vocabulary: should be 'bytes'"),
        ('vocab = "bytes"', "vocab: there is no such field"),
    ],
)
def test_a_wrong_option_fails_by_name(tmp_path, toml, cause):
    entry = entry_of(write(tmp_path, {"tokenizer_config.json": PATCH, "tokenserve.toml": toml}))
    assert f"tokenserve.toml: {cause}" in entry.error
