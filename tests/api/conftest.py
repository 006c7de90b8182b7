import pytest

from tests.servers import serving
from tests.support import hub_folder


@pytest.fixture(scope="session")
def samples():
    """A server of the four samples."""
    with serving() as server:
        yield server


@pytest.fixture(scope="session")
def models():
    """A server of gpt2, bert and the chat model smol."""
    repositories = {
        "gpt2": "openai-community/gpt2",
        "bert": "google-bert/bert-base-uncased",
        "smol": "HuggingFaceTB/SmolLM2-135M-Instruct",
    }
    with serving(*(f"{name}={hub_folder(repo)}" for name, repo in repositories.items())) as server:
        yield server
