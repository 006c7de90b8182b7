import pytest
from tokenizers import Tokenizer

from app.errors import RequestError
from tests.registry.folders import SAMPLES, decode, encode, entry_of, loaded
from tests.support import SHARED, needs_shared

EXAMPLES = [
    ("arithmetic", "12+34=46", [22, 4, 65, 16, 82, 0]),
    ("selfies", "[C][=O][Xe]", [1, 52, 34, 0, 2]),
    ("patch", "[PATCH_START][VAR]", [21, 9]),
    ("quantum", "<|classical|><|quantum|>", [2, 1, 0]),
]
AS_BYTES = [
    ("patch", "[PATCH_START]hi", [21, 128, 129]),
    ("quantum", "a<|quantum|>", [229, 153, 132, 100, 1, 0]),
]


@pytest.mark.parametrize(("name", "text", "ids"), EXAMPLES + AS_BYTES)
def test_a_shipped_sample_gives_its_example(name, text, ids):
    entry = entry_of(SAMPLES / name)
    assert entry.status == "ready"
    assert encode(entry, text) == ids
    assert Tokenizer.from_str(entry.tokenizer_json.decode()).encode(text).ids == ids


def test_patch_decodes_any_text_back():
    entry = entry_of(SAMPLES / "patch")
    text = "[PATCH_START]- naïve 🙂\n+ [VAR] <0x41>[PATCH_END]"
    assert decode(entry, encode(entry, text)) == text
    assert entry.special_tokens["pad_token"] == "[PAD]"
    assert entry.max_length is None


@needs_shared
@pytest.mark.parametrize(("name", "text", "ids"), EXAMPLES)
def test_a_sample_as_it_was_written_gives_its_example(name, text, ids):
    entry = loaded(SHARED / "samples").get(name)
    assert entry.status == ("untrained" if name in ("patch", "quantum") else "ready")
    assert encode(entry, text) == ids


@pytest.mark.parametrize("file", ["quantum/tokenizer.json", "patch/tokenizer_config.json"])
def test_without_the_opt_in_other_text_is_refused(tmp_path, file):
    path = tmp_path / "sample.txt"
    path.write_bytes((SAMPLES / file).read_bytes())
    entry = entry_of(path)
    assert entry.status == "untrained"
    assert 'vocabulary = "bytes"' in entry.notes[-1]
    with pytest.raises(RequestError) as raised:
        encode(entry, "hi")
    assert raised.value.code == "no_vocabulary"


@needs_shared
@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("reject-added-token-fields", "failed", "off"),
        ("reject-llama2-space-merges", "ready", "merges of tokens with spaces"),
        ("reject-merges-object", "ready", '"merges" is {}'),
        ("reject-no-merges", "ready", '"merges" is left out'),
    ],
)
def test_a_file_that_the_reference_refuses_has_a_note_or_fails_by_name(name, status, said):
    entry = entry_of(SHARED / "tokenizers" / name)
    assert entry.status == status
    assert said in (entry.error if status == "failed" else entry.notes[0])
