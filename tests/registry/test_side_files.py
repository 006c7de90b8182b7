import json
import random

import pytest
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from tests.registry.folders import ARITHMETIC, PATCH, encode, entry_of, write

TEXTS = ["[EOS]", "[PAD]", "12", "<a>", "<b>", "<c>", "<d>"]
FLAGS = ["single_word", "lstrip", "rstrip", "normalized"]


def random_side_files(rng):
    def flagged(*more):
        flags = rng.sample([*FLAGS, *more], 2)
        return {"content": rng.choice(TEXTS)} | {flag: rng.random() < 0.5 for flag in flags}

    def some(**choices):
        return {key: value for key, value in choices.items() if rng.random() < 0.4}

    def roles(**marker):
        names = rng.sample(["bos_token", "eos_token", "pad_token", "mask_token"], 2)
        return {name: rng.choice([None, rng.choice(TEXTS), flagged() | marker]) for name in names}

    config = roles(__type="AddedToken") | some(
        added_tokens_decoder={str(rng.randrange(200)): flagged("special") for _ in range(3)},
        additional_special_tokens=rng.sample(TEXTS, 2),
        extra_special_tokens=rng.choice([{}, [], TEXTS[-2:], {"image_token": "<image>"}]),
        audio_token="<audio>",
        add_bos_token=True,
    )
    if config.get("extra_special_tokens") and "added_tokens_decoder" not in config:
        config.pop("additional_special_tokens", None)  # the newest key, with the oldest layout
    legacy = {
        "special_tokens_map.json": roles() | some(additional_special_tokens=TEXTS[4:6]),
        "added_tokens.json": {text: id for id, text in enumerate(rng.sample(TEXTS, 2), 97)},
    }
    return some(**legacy) | {"tokenizer_config.json": config}


def added_tokens(reference):
    return json.loads(reference.to_str())["added_tokens"]


@pytest.mark.parametrize("seed", range(150))
def test_tokens_and_roles_are_merged_as_transformers_merges_them(tmp_path, seed):
    write(tmp_path, {"tokenizer.json": ARITHMETIC, **random_side_files(random.Random(seed))})
    expected = PreTrainedTokenizerFast.from_pretrained(tmp_path)
    entry = entry_of(tmp_path)
    assert entry.status != "failed", entry
    ours, theirs = Tokenizer.from_str(entry.tokenizer_json.decode()), expected.backend_tokenizer

    assert entry.special_tokens == expected.special_tokens_map
    # The reference goes on skipping a token that was once special, though it reports otherwise.
    skipped = [
        {**token, "special": not theirs.decode([token["id"]])} for token in added_tokens(theirs)
    ]
    assert added_tokens(ours) == skipped
    text = " ".join(TEXTS) + "".join(TEXTS)
    assert encode(entry, text) == expected.encode(text)


def test_patch_beside_arithmetic_is_numbered_after_its_vocabulary(tmp_path):
    write(tmp_path, {"tokenizer.json": ARITHMETIC, "tokenizer_config.json": PATCH})
    entry = entry_of(tmp_path)
    assert encode(entry, "[TYPE]") == [99, 0]
    assert entry.notes[0].endswith("'[UNK]' is 1, not 0")


def test_without_a_vocabulary_no_id_is_invented(tmp_path):
    config = {"added_tokens_decoder": {"4": {"content": "<a>"}}, "pad_token": "<pad>"}
    entry = entry_of(write(tmp_path, {"tokenizer_config.json": config}))
    assert [token.id for token in entry.tokenizer.vocabulary.added] == [4]
    assert "gives no id for <pad>" in entry.notes[0]


NAMED = [{"name": "default", "template": "a"}, {"name": "tool_use", "template": "b"}]


@pytest.mark.parametrize(
    ("in_config", "files", "templates"),
    [
        (None, {}, {}),
        ("a", {}, {"default": "a"}),
        (NAMED, {}, {"default": "a", "tool_use": "b"}),
        (NAMED, {"chat_template.jinja": "c"}, {"default": "c"}),
        ("a", {"additional_chat_templates/rag.jinja": "d"}, {"rag": "d"}),
    ],
)
def test_template_files_replace_the_configs_templates(tmp_path, in_config, files, templates):
    config = {"tokenizer_config.json": {"chat_template": in_config}}
    write(tmp_path, {"tokenizer.json": ARITHMETIC, **config, **files})
    assert entry_of(tmp_path).chat_templates == templates


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer_config.json", {"padding_side": "up"}, "padding_side: should be 'left' or"),
        ("tokenizer_config.json", {"image_token": {"lstrip": 1}}, 'image_token: "content" is'),
        ("tokenizer_config.json", {"added_tokens_decoder": {"0": {}}}, "added_tokens_decoder['0']"),
        ("tokenizer_config.json", {"extra_special_tokens": {"a": 1}}, "should be an object, not 1"),
        ("special_tokens_map.json", {"eos_token": 2}, "eos_token: should be an object"),
        ("added_tokens.json", {"<a>": -1}, "['<a>']: should be greater than"),
    ],
)
def test_an_error_names_the_side_file_and_the_place(tmp_path, name, content, cause):
    entry = entry_of(write(tmp_path, {"tokenizer.json": ARITHMETIC, name: content}))
    assert entry.error.startswith(f"{tmp_path / name}: {cause}")
