"""The comparison itself: it must see real differences, and excuse only the documented ones."""

import json
import sys

import pytest

from app.errors import TokenserveError
from app.verify import verify
from app.verify.cases import Case
from app.verify.comparison import Comparison
from app.verify.reference import Reference
from tests.conformance.pipelines import charsmap
from tests.engine import building
from tests.registry import folders

VOCAB = {"a": 0, "b": 1, "ab": 2, "Ġ": 3, "é": 4}
MODEL = {"type": "BPE", "vocab": VOCAB, "merges": [["a", "b"]]}
PIPELINE = {"model": MODEL, "pre_tokenizer": {"type": "WhitespaceSplit"}}
EACH_CHARACTER = {"type": "FixedLength", "length": 1}
TRIMMING = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
DELETING = {"type": "Precompiled", "precompiled_charsmap": charsmap({"\x01": ""})}


def replacing(old, new):
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


def compare(ours, theirs):
    """Two variants of the pipeline."""
    tokenizer = building.ours(PIPELINE | ours)
    return Comparison(tokenizer, Reference(json.dumps(PIPELINE | theirs)))


def entry_of(path, pipeline):
    path.write_text(json.dumps(pipeline))
    return folders.entry_of(path)


@pytest.mark.parametrize(
    ("ours", "theirs", "text", "what"),
    [
        ({}, {"model": MODEL | {"merges": []}}, "ab", "ids"),
        ({"pre_tokenizer": None}, {"pre_tokenizer": EACH_CHARACTER}, "aa", "word_ids"),
        ({}, {"post_processor": TRIMMING}, "aĠ", "offsets"),
        ({}, {"model": MODEL | {"unk_token": "absent"}}, "x", "outcome"),
        ({"model": MODEL | {"unk_token": "absent"}}, {}, "x", "outcome"),
        # Neither a dropped character nor a deleted one excuses another word.
        ({}, {"normalizer": replacing("ab", "ab")}, "xa ab", "offsets"),
        (
            {"normalizer": DELETING},
            {"normalizer": {"type": "Sequence", "normalizers": [replacing("ab", "ab"), DELETING]}},
            "\x01a ab",
            "offsets",
        ),
    ],
)
def test_differences_in_encoding_are_found(ours, theirs, text, what):
    assert [found.what for found in compare(ours, theirs).encode(Case(["", text]))] == [what]


def test_differences_in_decoding_are_found():
    found, _ = compare({"decoder": {"type": "Fuse"}}, {}).decode([[0], [0, 1]])
    assert (found.given, found.ours, found.reference) == ([0, 1], "ab", "a b")


def test_sliding_offsets_and_dropout_are_excused():
    pipeline = {"normalizer": DELETING, "model": MODEL | {"dropout": 1.0}}
    assert list(compare(pipeline, pipeline).encode(Case(["\x01a ab", "axb xa"]))) == []


def test_each_side_of_a_pair_is_measured_in_its_own_text():
    tokenizer = building.ours(PIPELINE)
    options = Case([]).changed(offset_unit="byte").options
    offsets = tokenizer.encode(["é a"], ["a é"], options).lists("offsets")
    assert offsets == [[[0, 2], [3, 4], [0, 1], [2, 4]]]


def test_the_reference_reads_the_original_file(tmp_path):
    path = tmp_path / "tiny.json"
    entry = entry_of(path, PIPELINE)
    assert verify(entry, ["é ab"], path) == []

    path.write_text(json.dumps(PIPELINE | {"normalizer": replacing("éé", "a")}))
    reports = [str(found) for found in verify(entry, ["ééb"], path)]
    assert r"ids of ['\xe9\xe9b'] from position 0: we give [4, 4, 1], the reference [2]" in reports


def test_a_missing_reference_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(TokenserveError, match="`reference` extra"):
        verify(entry_of(tmp_path / "tiny.json", PIPELINE))
