import json
import os

import pytest

from tests.registry.folders import ARITHMETIC, PATCH, QUANTUM, encode, entry_of, write

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
}
FOLDERS = {
    "quantum": {"tokenizer.json": QUANTUM, "tokenserve.toml": 'vocabulary = "bytes"\n'},
    "patch": {"tokenizer_config.json": PATCH, "chat_template.jinja": "é\n{{ messages }}\n"},
    "bert": {"vocab.txt": "[UNK]\né\n##é\n", "config.json": '{\n"model_type": "bert"}'},
    "gpt2": {
        "vocab.json": '{"Ġ": 0, "a": 1, "Ġa": 2}',
        "merges.txt": "#version: 0.2\nĠ a\n",
        "config.json": '{"model_type": "gpt2"}',
    },
}


@pytest.mark.parametrize("title", ["", "{}\n", "{}\n\n"])
@pytest.mark.parametrize("style", SAVED_AS)
@pytest.mark.parametrize("folder", FOLDERS)
def test_how_files_are_saved_changes_nothing(tmp_path, folder, style, title):
    files = FOLDERS[folder]
    saved = {name: SAVED_AS[style](title.format(name) + text) for name, text in files.items()}
    plain, other = entry_of(write(tmp_path / "a", files)), entry_of(write(tmp_path / "b", saved))
    assert other.status != "failed"
    assert (other.fingerprint, other.notes) == (plain.fingerprint, plain.notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('tokenizer.json\n\n{\n"model": oops}', "line 4 column 10"),
        ('{\n"model": "é"}'.encode("cp1252"), "line 2 is not Unicode; save the file as UTF-8"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "run `git lfs pull`"),
        ("", "not valid JSON"),
        ("[" * 10_000, "recursion limit"),
        ('{"model": {"type": "\\n\\u001b"}}', r"unknown type '\n\x1b'"),
    ],
    ids=["line", "encoding", "lfs", "empty", "nesting", "control characters"],
)
def test_an_unreadable_file_is_named_in_one_line(tmp_path, content, cause):
    error = entry_of(write(tmp_path, {"tokenizer.json": content})).error
    assert error.startswith(f"{tmp_path / 'tokenizer.json'}: ")
    assert cause in error
    assert error.isprintable()


def test_a_file_over_the_limit_is_refused(tmp_path):
    write(tmp_path, {"tokenizer.json": ARITHMETIC})
    assert "over the limit of 1,000" in entry_of(tmp_path, max_file_bytes=1000).error


@pytest.mark.parametrize(
    ("stage", "members"),
    [
        ("normalizer", "normalizers"),
        ("pre_tokenizer", "pretokenizers"),
        ("post_processor", "processors"),
        ("decoder", "decoders"),
    ],
)
def test_sequences_nest_up_to_the_limit(tmp_path, stage, members):
    def nested(depth):
        file = json.loads(ARITHMETIC) | {"post_processor": None}
        file[stage] = {"type": "Sequence", members: []}
        for _ in range(depth):
            file[stage] = {"type": "Sequence", members: [file[stage]]}
        return entry_of(write(tmp_path, {"tokenizer.json": file}))

    assert encode(nested(98), "12") == [22]
    assert "recursion limit exceeded" in nested(100).error


def test_a_pipe_or_a_broken_link_fails_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "tokenizer.json")
    assert "not a regular file" in entry_of(tmp_path).error
    (tmp_path / "tokenizer.json").unlink()
    (tmp_path / "tokenizer.json").symlink_to("elsewhere")
    assert "cannot be read" in entry_of(tmp_path).error
