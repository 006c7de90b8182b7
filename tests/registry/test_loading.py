import json
import random

import numpy as np
import pytest

from app.engine.encoding import EncodeOptions
from app.engine.truncation import Truncation
from app.errors import RequestError
from tests.registry.folders import ARITHMETIC, PATCH, QUANTUM, SELFIES, entry_of, write
from tests.spec.examples import COMPONENTS, SAVED

PADDING = {
    "strategy": {"Fixed": 8},
    "direction": "Left",
    "pad_id": 3,
    "pad_type_id": 0,
    "pad_token": "[PAD]",
}


def with_config(folder, config, **stored):
    files = {"tokenizer.json": json.loads(ARITHMETIC) | stored, "tokenizer_config.json": config}
    return entry_of(write(folder, files))


@pytest.mark.parametrize(
    ("config", "length"),
    [
        ({}, None),
        ({"model_max_length": 512}, 512),
        ({"model_max_length": 512.0}, 512),
        ({"max_len": 64}, 64),
        ({"model_max_length": 1e30}, None),
        ({"model_max_length": int(1e30)}, None),
        ({"model_max_length": float("inf")}, None),
        ({"model_max_length": str(10**30)}, None),
        ({"model_max_length": 2**64}, None),
        ({"model_max_length": -1}, None),
    ],
)
def test_max_length(tmp_path, config, length):
    entry = with_config(tmp_path, config)
    assert (entry.status, entry.max_length) == ("ready", length)


def test_the_padding_side_comes_from_the_config_and_then_the_file(tmp_path):
    entry = with_config(tmp_path, {}, padding=PADDING)
    assert (entry.config.padding_side, entry.padding.length) == ("left", 8)
    assert entry.special_tokens == {"pad_token": "[PAD]"}
    entry = with_config(tmp_path, {"padding_side": "right"}, padding=PADDING)
    assert entry.config.padding_side == "right"


def test_the_largest_limits_that_a_file_can_hold_are_no_limits(tmp_path):
    most = 2**64 - 1
    model = {"type": "WordPiece", "vocab": {"a": 0}, "unk_token": "a"}
    file = {
        "model": model | {"max_input_chars_per_word": most},
        "decoder": {"type": "Strip", "content": "b", "start": most, "stop": most},
        "truncation": {"max_length": most},
    }
    entry = entry_of(write(tmp_path, {"tokenizer.json": file}))
    options = EncodeOptions(truncation=Truncation(entry.truncation.max_length))
    assert entry.tokenizer.encode(["a"], None, options).lists("ids") == [[0]]


def test_a_class_gives_roles_to_the_files_tokens_but_adds_none(tmp_path):
    write(tmp_path, {"config.json": {"model_type": "bert"}})
    entry = with_config(tmp_path, {"cls_token": None})
    assert entry.special_tokens == {"unk_token": "[UNK]", "pad_token": "[PAD]"}
    assert entry.tokenizer.vocabulary.size == 97


def test_a_broken_model_config_does_not_stop_a_tokenizer_json(tmp_path):
    entry = with_config(write(tmp_path, {"config.json": "{"}), {})
    assert entry.status == "ready"
    assert "config.json: not valid JSON" in entry.notes[0]


FILES = [
    *map(json.loads, [ARITHMETIC, SELFIES, QUANTUM, PATCH]),
    *(saved["file"] for saved in SAVED.values()),
]
ODD_VALUES = [
    *(None, True, 0, -1, 1, 300, 2**21 - 1, 2**31, 2**63, 10**30, 0.5, 1e308),
    *("", " ", "a", "B", "▁", "\0", "##", "(", "[UNK]", "<0x41>", "Sequence"),
    *([], {}, [[]], [None], ["a", "b"], {"type": []}, {"Regex": ""}, {"String": ""}),
]


def random_file(rng):
    file = dict(rng.choice(FILES))
    if file.get("version") == "1.0":
        for stage in rng.sample(sorted(COMPONENTS), 2):
            name = rng.choice(sorted(COMPONENTS[stage]))
            file[stage] = {"type": name, **COMPONENTS[stage][name]}
    return file


def mutated(value, rng):
    """A copy with one value, at any depth, dropped or replaced."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if rng.random() < 0.1:
        del copy[key]
    else:
        copy[key] = mutated(copy[key], rng)
    return copy


def exercise(tokenizer):
    for text in ("", "ab 12+3 [C] é🙂\0", "[UNK]<s><|quantum|>"):
        try:
            ids = tokenizer.encode([text], [text]).columns["ids"]
            [decoded] = tokenizer.decode(ids, np.array([0, len(ids)], np.int32))
        except RequestError:
            continue
        assert isinstance(decoded, str)


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_file_fails_by_name_or_works(tmp_path, caplog, seed):
    rng = random.Random(seed)
    statuses = set()
    for _ in range(40):
        file = mutated(random_file(rng), rng)
        entry = entry_of(write(tmp_path, {"damaged.json": json.dumps(file)}))
        assert "unexpectedly" not in caplog.text, file
        statuses.add(entry.status)
        if entry.status != "failed":
            exercise(entry.tokenizer)
    assert statuses >= {"ready", "failed"}
