"""Where tests find real tokenizers and text."""

import os
from functools import cache
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="there is no ../shared folder")

_TOKENIZER_FILES = ["*token*.json", "vocab.*", "merges.txt", "config.json", "chat_template*"]


@cache
def hub_folder(repository):
    """A Hub model's tokenizer files. Offline, the test is skipped, except in CI."""
    try:
        return Path(snapshot_download(repository, allow_patterns=_TOKENIZER_FILES))
    except OSError:
        if os.environ.get("CI"):
            raise
        pytest.skip("the Hub cannot be reached")
