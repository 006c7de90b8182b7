"""How to start each server of the grid, put a case to it and judge its answer."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs

from benchmarks.client import Reply, ask, get, post
from benchmarks.peers.libraries import LIBRARIES, REFERENCE
from benchmarks.servers import ONE_CORE, ONE_THREAD, ROOT, Server, free_port, tokenserve
from benchmarks.workloads import Case

OURS = "tokenserve"
PEERS = [*LIBRARIES, "smg"]


class Contestant:
    """A server that speaks tokenserve's dialect."""

    def __init__(self, server: Server) -> None:
        self.server = server

    def request(self, case: Case) -> bytes:
        return post(case.path, case.body)

    def is_right(self, case: Case, reply: Reply) -> bool:
        return reply.status == 200 and case.expected.items() <= reply.json().items()


class Smg(Contestant):
    def __init__(self, folder: Path, environment: Path) -> None:
        port = free_port()
        command = [*ONE_CORE, environment / "bin/smg", "launch", "--log-level", "warn"]
        command += ["--host", "127.0.0.1", "--port", port, "--tokenizer-path", folder]
        command += ["--prometheus-host", "127.0.0.1", "--prometheus-port", free_port()]
        super().__init__(_SmgServer(command, port, **ONE_THREAD))
        self._model = str(folder)

    def request(self, case: Case) -> bytes:
        if case.path == "/decode":
            return post("/v1/detokenize", {"model": self._model, "tokens": case.body["ids"]})
        prompt = case.body.get("texts") or case.body["text"]
        return post("/v1/tokenize", {"model": self._model, "prompt": prompt})

    def is_right(self, case: Case, reply: Reply) -> bool:
        if reply.status != 200:
            return False
        if case.path == "/decode":
            return case.expected == {"texts": reply.json()["text"]}
        ids = reply.json()["tokens"]
        return case.expected == {"ids": ids if "texts" in case.body else [ids]}


class _SmgServer(Server):
    def is_ready(self) -> bool:
        return bool(ask(self.port, get("/v1/tokenizers")).json()["tokenizers"])


def contestant(name: str, folder: Path, environment: Path | None) -> Contestant:
    if name == OURS:
        return Contestant(tokenserve(folder))
    if name == "smg":
        return Smg(folder, _peers_folder(environment))
    port = free_port()
    program = [python_for(name, environment), "-m", "benchmarks.peers.server"]
    command = [*ONE_CORE, *program, name, folder / "tokenizer.json", port]
    return Contestant(Server(command, port, **ONE_THREAD))


def python_for(name: str, environment: Path | None) -> Path:
    if name in (OURS, REFERENCE):
        return Path(sys.executable)
    return _peers_folder(environment) / "bin/python"


@cache
def _peers_folder(given: Path | None) -> Path:
    """The peers' virtual environment: the given one, or one built in the user's cache."""
    if given:
        return given.absolute()
    folder = platformdirs.user_cache_path("tokenserve-peers")
    create = ["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder]
    install = ["uv", "pip", "install", "--quiet", "--python", folder, "--requirements"]
    subprocess.run(create, check=True)
    subprocess.run([*install, ROOT / "benchmarks/peers/requirements.txt"], check=True)
    return folder
