import shutil
import subprocess
import sys

import pytest

from tests.servers import COMMAND, eventually, serving
from tests.support import ROOT

ARITHMETIC = ROOT / "tokenizers_cfg" / "arithmetic"


def tokenserve(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=180)


@pytest.fixture
def broken(tmp_path):
    path = tmp_path / "broken.json"
    path.write_text('{"model": {"type": "BPE", "vocab": 3}}')
    return path


def test_check(broken):
    assert tokenserve("check").returncode == 0
    result = tokenserve("check", ARITHMETIC, broken)
    assert result.returncode == 1
    assert "arithmetic: ready" in result.stdout
    assert "broken: failed" in result.stdout


def test_verify():
    result = tokenserve("verify", ARITHMETIC, "--text", ROOT / "README.md")
    assert (result.returncode, result.stdout) == (0, "arithmetic: exact\n")


def test_serve_refuses_to_start(broken):
    for arguments, cause in [
        ([broken], "no tokenizer loaded"),
        ([ARITHMETIC, broken, "--strict"], "broken"),
        ([ARITHMETIC, ARITHMETIC], "arithmetic"),
        (["--workers", 0], "WORKERS"),
    ]:
        result = tokenserve("serve", *arguments)
        assert result.returncode == 1
        assert cause in result.stderr.splitlines()[-1]
        assert "Traceback" not in result.stderr


def test_plain_uvicorn():
    command = [sys.executable, "-m", "uvicorn", "app.main:app"]
    with serving(command=command, sources=f"sums={ARITHMETIC}") as server:
        assert server.ask("/encode", text="12") == {"tokenizer": "sums", "ids": [[22, 0]]}


def test_watch(tmp_path):
    shutil.copytree(ARITHMETIC, tmp_path / "first")
    with serving(tmp_path, "--watch") as server:
        shutil.copytree(ARITHMETIC, tmp_path / "second")
        eventually(lambda: server.post("/encode", tokenizer="second", text="12").is_success)
        shutil.rmtree(tmp_path / "first")
        eventually(lambda: server.post("/encode", tokenizer="first", text="12").status_code == 404)
