import gc
import shutil
import weakref

import pytest

from app.errors import ConfigError, RequestError, UnknownTokenizerError
from app.registry import entry
from app.spec.models import BPE
from tests.registry.folders import ARITHMETIC, PATCH, SELFIES, entry_of, loaded, write


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, {"sums/tokenizer.json": ARITHMETIC, "molecules.json": SELFIES})


def test_a_broken_tokenizer_fails_alone(folder):
    registry = loaded(write(folder, {"broken.json": "{"}))
    assert [entry.status for entry in registry.entries.values()] == ["failed", "ready", "ready"]
    with pytest.raises(RequestError, match=r"broken\.json: not valid JSON"):
        registry.get("broken")


def test_even_an_unforeseen_error_fails_one_tokenizer_alone(folder, monkeypatch):
    def no_bpe(spec, build=entry.Tokenizer):
        return 1 / 0 if spec.model.type == "BPE" else build(spec)

    monkeypatch.setattr(entry, "Tokenizer", no_bpe)
    entries = loaded(folder).entries
    assert entries["sums"].error == f"{folder / 'sums'}: ZeroDivisionError: division by zero"
    assert entries["molecules"].status == "ready"


def test_the_name_can_be_left_out_with_a_default_or_one_tokenizer(folder):
    assert loaded(folder, default="sums").get(None).name == "sums"
    assert loaded(folder / "molecules.json").get(None).name == "molecules"
    with pytest.raises(RequestError, match="Choose from molecules, sums"):
        loaded(folder).get(None)
    with pytest.raises(ConfigError, match="the default, 'sum', is not one of: molecules, sums"):
        loaded(folder, default="sum")


def test_an_unknown_name_gets_suggestions_and_a_short_message(folder):
    registry = loaded(folder)
    with pytest.raises(UnknownTokenizerError, match=r"Did you mean molecules\?"):
        registry.get("Molecule")
    with pytest.raises(UnknownTokenizerError) as raised:
        registry.get("x" * 1_000_000)
    assert len(str(raised.value)) < 200


def test_reload_adds_replaces_and_removes_and_leaves_the_rest(folder):
    registry = loaded(write(folder, {"gone/tokenizer.json": SELFIES}))
    before = registry.entries
    write(folder, {"molecules.json": ARITHMETIC, "commits.txt": PATCH})
    shutil.rmtree(folder / "gone")
    registry.reload()
    assert list(registry.entries) == ["commits", "molecules", "sums"]
    assert registry.get("molecules").model == "BPE"
    assert registry.get("sums") is before["sums"]
    assert list(before) == ["gone", "molecules", "sums"]


def test_a_new_side_file_is_a_change(folder):
    registry = loaded(folder)
    fingerprint = registry.get("sums").fingerprint
    write(folder, {"sums/chat_template.jinja": "{{ messages }}"})
    registry.reload()
    assert registry.get("sums").chat_templates == {"default": "{{ messages }}"}
    assert registry.get("sums").fingerprint != fingerprint


@pytest.mark.parametrize(
    "edit",
    [
        {"sums/tokenizer.json": SELFIES[:500]},
        {"sums/tokenizer.json": ""},
        {"sums/tokenizer_config.json": "{"},
        {"sums.json": SELFIES},
    ],
)
def test_a_bad_edit_keeps_the_old_tokenizer_and_is_logged(folder, edit, caplog):
    registry = loaded(folder)
    old = registry.get("sums")
    write(folder, edit)
    registry.reload()
    assert registry.get("sums") is old
    assert "sums" in caplog.text


def test_a_half_copied_folder_keeps_the_old_tokenizer_until_it_is_whole(folder):
    registry = loaded(folder)
    old = registry.get("sums")
    (folder / "sums/tokenizer.json").unlink()
    write(folder, {"sums/tokenizer_config.json": PATCH})
    registry.reload()
    assert registry.get("sums") is old
    write(folder, {"sums/tokenizer.json": SELFIES})
    registry.reload()
    assert registry.get("sums").model == "WordLevel"


def test_a_registry_that_is_emptied_or_away_keeps_no_stray_entry(folder):
    registry = loaded(folder)
    before = registry.entries
    away = folder.rename(folder.with_name(f"{folder.name}-away"))
    registry.reload()
    assert registry.entries == before
    away.rename(folder)
    shutil.rmtree(folder / "sums")
    (folder / "molecules.json").unlink()
    registry.reload()
    assert registry.entries == {}


def test_an_entry_keeps_no_parsed_vocabulary_and_can_be_collected(folder):
    def parsed_models():
        gc.collect()
        return sum(type(held) is BPE for held in gc.get_objects())

    before = parsed_models()
    sums = entry_of(folder / "sums")
    assert parsed_models() == before
    reference = weakref.ref(sums)
    del sums
    assert reference() is None
