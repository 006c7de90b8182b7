import pytest

from app.verify import original_files, verify
from tests.registry.folders import entry_of
from tests.support import ROOT, SHARED, hub_folder, needs_shared

HUB_MODELS = [
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "answerdotai/ModernBERT-base",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
    "openai/whisper-tiny",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]
COLLECTED = sorted(
    file.parent
    for file in SHARED.glob("tokenizers/*/tokenizer.json")
    if not file.parent.name.startswith("reject-")
)
# English, code, and many languages if they are at hand.
DOCUMENTS = [ROOT / "app/engine/batch.py", *SHARED.glob("corpus/*.txt")]
TEXTS = [
    text[at : at + 300]
    for text in (path.read_text("utf-8") for path in DOCUMENTS)
    for at in range(0, len(text), len(text) // 10)
]


def differences(folder):
    entry = entry_of(folder)
    return list(map(str, verify(entry, TEXTS, original_files([str(folder)]).get(entry.name))))


@pytest.mark.parametrize("repository", HUB_MODELS)
def test_hub_models(repository):
    assert differences(hub_folder(repository)) == []


@needs_shared
@pytest.mark.parametrize("folder", COLLECTED, ids=lambda folder: folder.name)
def test_collected_tokenizers(folder):
    assert differences(folder) == []


@pytest.mark.parametrize("name", ["arithmetic", "selfies", "quantum", "patch"])
def test_samples(name):
    assert differences(ROOT / "tokenizers_cfg" / name) == []
