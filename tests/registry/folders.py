"""Small model folders, and ways to ask a loaded one for ids."""

import json

import numpy as np

from app.registry import Registry
from tests.support import ROOT

SAMPLES = ROOT / "tokenizers_cfg"
ARITHMETIC = (SAMPLES / "arithmetic/tokenizer.json").read_text("utf-8")
SELFIES = (SAMPLES / "selfies/tokenizer.json").read_text("utf-8")
QUANTUM = (SAMPLES / "quantum/tokenizer.json").read_text("utf-8")
PATCH = (SAMPLES / "patch/tokenizer_config.json").read_text("utf-8")


def write(folder, files):
    """A file's content is bytes, text, or a value to save as JSON."""
    for name, content in files.items():
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def loaded(*sources, **options):
    registry = Registry([str(source) for source in sources], **options)
    registry.load()
    return registry


def entry_of(source, **options):
    [entry] = loaded(source, **options).entries.values()
    return entry


def encode(entry, text, pair=None):
    encoding = entry.tokenizer.encode([text], None if pair is None else [pair])
    return encoding.lists("ids")[0]


def decode(entry, ids):
    ids, rows = np.array(ids, np.int32), np.array([0, len(ids)], np.int32)
    return entry.tokenizer.decode(ids, rows, skip_special_tokens=False)[0]
