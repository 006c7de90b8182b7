import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from tests.registry.folders import ARITHMETIC, SAMPLES, encode, entry_of, loaded, write
from tests.support import ROOT, hub_folder

COMMIT = "0" * 40


def use_hub_on(port, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{port}")


@pytest.fixture
def outage(tmp_path, monkeypatch):
    """A Hub that answers 503, and a cache that holds org/sums. Gives the requests made."""
    requests = []

    class Unavailable(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(503)

    cached = {"refs/main": COMMIT, f"snapshots/{COMMIT}/tokenizer.json": ARITHMETIC}
    write(tmp_path / "models--org--sums", cached)
    with ThreadingHTTPServer(("127.0.0.1", 0), Unavailable) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        use_hub_on(server.server_port, monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield requests
        server.shutdown()


def test_a_repository_is_named_after_its_model():
    hub_folder("dslim/bert-base-NER")
    entry = entry_of("hf:dslim/bert-base-NER@main")
    assert (entry.name, entry.max_length) == ("bert-base-NER", 512)
    assert encode(entry, "Hello") == [101, 8667, 102]


def test_an_outage_falls_back_to_the_cache_or_fails_by_name(outage):
    registry = loaded("hf:org/sums", f"pinned=hf:org/sums@{COMMIT}", "hf:org/other")
    assert encode(registry.get("sums"), "12") == [22, 0]
    assert encode(registry.get("pinned"), "12") == [22, 0]
    assert registry.entries["other"].error.startswith("hf:org/other: ")


def test_a_hub_that_never_answers_is_an_outage_too(outage, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        use_hub_on(silent.getsockname()[1], monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.1)
        assert entry_of("hf:org/sums").status == "ready"


def test_a_repository_without_a_tokenizer_fails_by_name(outage, tmp_path):
    write(
        tmp_path / "models--org--cnn", {"refs/main": COMMIT, f"snapshots/{COMMIT}/config.json": {}}
    )
    assert entry_of("hf:org/cnn").error.startswith("hf:org/cnn: the repository holds no tokenizer")


def test_a_reload_does_not_ask_the_hub_again(outage):
    registry = loaded("hf:org/sums", "hf:org/other")
    entries, asked = registry.entries, len(outage)
    registry.reload()
    assert asked > 0
    assert (registry.entries, len(outage)) == (entries, asked)


def test_the_hub_client_is_not_imported_for_local_sources():
    script = (
        "import sys; from app.registry.sources import find_sources; "
        "from app.registry.hub import Downloads; "
        f"assert find_sources([{str(SAMPLES)!r}], Downloads()); "
        "print('huggingface_hub' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"False"
