import os

import pytest

from app.errors import ConfigError
from tests.registry.folders import ARITHMETIC, PATCH, SELFIES, entry_of, loaded, write


def models(registry):
    return {name: entry.model for name, entry in registry.entries.items()}


def test_no_source_is_the_working_folders_registry_or_else_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(loaded().entries) == ["arithmetic", "patch", "quantum", "selfies"]
    write(tmp_path, {"tokenizers_cfg/mine.json": SELFIES})
    assert list(loaded().entries) == ["mine"]


def test_a_registry_serves_its_model_folders_and_loose_files(tmp_path):
    files = {
        "sums.v2/tokenizer.json": ARITHMETIC,
        "molecules.txt": SELFIES,
        "commits.JSON": PATCH,
        "README.md": "",
        ".draft.json": "{",
        "notes/todo.txt": "",
    }
    registry = loaded(write(tmp_path, files))
    assert models(registry) == {"commits": "BPE", "molecules": "WordLevel", "sums.v2": "BPE"}
    assert registry.get("commits").status == "untrained"


def test_a_model_folder_is_named_after_itself_however_it_is_spelt(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "sums", {"tokenizer.json": ARITHMETIC, "stray.json": "{"}))
    assert [entry_of(source).name for source in (".", "../sums/")] == ["sums", "sums"]


def test_a_source_can_be_renamed_and_a_path_can_hold_an_equals_sign(tmp_path):
    write(tmp_path, {"lr=3/tokenizer.json": ARITHMETIC})
    registry = loaded(tmp_path / "lr=3", f"sums={tmp_path}/lr=3/tokenizer.json")
    assert models(registry) == {"lr=3": "BPE", "sums": "BPE"}


@pytest.mark.parametrize("name", ["", "..", "a/b", "a\nb"])
def test_a_name_is_one_path_segment(tmp_path, name):
    with pytest.raises(ConfigError, match="one path segment"):
        loaded(f"{name}={tmp_path}")


def test_two_sources_with_one_name_stop_the_start(tmp_path):
    write(tmp_path, {"a.json": ARITHMETIC, "a/tokenizer.json": SELFIES})
    with pytest.raises(ConfigError, match=r"a\.json are both named 'a'"):
        loaded(tmp_path)


@pytest.mark.parametrize(
    ("files", "source", "cause"),
    [
        ({}, "absent", "no such file or folder"),
        ({}, "x" * 5000, "no such file or folder"),
        ({"a/README.md": ""}, "a", "holds no tokenizer.json"),
        ({"a.json": {"the": 0}}, "a.json", "neither a tokenizer.json nor a tokenizer_config.json"),
        ({"vocab.txt": "[UNK]\n"}, "vocab.txt", "give its folder"),
        ({"a/spiece.model": b"\n\x0e", "a/tokenizer_config.json": {}}, "a", "SentencePiece"),
        ({"a/qwen.tiktoken": "IQ== 0\n"}, "a", "a tiktoken file cannot be served on its own"),
        ({"tokenizer.model": b"\n\x0e\xff"}, "tokenizer.model", "save_pretrained"),
        ({"m32k.model": b"\n\x0e\xff"}, "m32k.model", "SentencePiece"),
        ({"a/m32k.model": b"\n\x0e\xff", "a/tokenizer_config.json": {}}, "a", "SentencePiece"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_source_that_is_no_tokenizer_fails_with_the_way_out(tmp_path, files, source, cause):
    assert cause in entry_of(write(tmp_path, files) / source).error


def test_a_folder_that_cannot_be_read_is_not_passed_over(tmp_path, monkeypatch):
    for name in ("private", "lost+found"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: path == tmp_path)  # root reads anything
    assert "private: permission denied" in entry_of(tmp_path).error


def test_a_sentencepiece_file_beside_tokenizer_json_is_left_alone(tmp_path):
    write(tmp_path, {"tokenizer.json": ARITHMETIC, "tokenizer.model": b"\xff"})
    assert entry_of(tmp_path).status == "ready"
