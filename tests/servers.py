"""Real servers for tests, on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support import ROOT

COMMAND = [sys.executable, "-m", "app"]
SUM = {"tokenizer": "arithmetic", "text": "12+34=46"}
_START_SECONDS = 180  # the first one compiles the kernels


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    client: httpx.Client
    log: Path  # both of its streams

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def post(self, path, **body):
        return self.client.post(path, json=body)

    def ask(self, path, **body):
        response = self.post(path, **body)
        assert response.status_code == 200, response.text
        return response.json()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def serving(*arguments, command=(*COMMAND, "serve"), **settings):
    """`settings` become TOKENSERVE_* variables."""
    port = free_port()
    variables = {f"TOKENSERVE_{name.upper()}": str(value) for name, value in settings.items()}
    with (
        tempfile.NamedTemporaryFile("ab") as log,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
        subprocess.Popen(
            [*command, *map(str, arguments), "--port", str(port)],
            cwd=ROOT,
            env=os.environ | variables,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        server = Server(process, port, client, Path(log.name))
        try:
            eventually(lambda: _is_ready(server), _START_SECONDS)
            yield server
        finally:
            process.terminate()


def _is_ready(server):
    assert server.process.poll() is None, server.log.read_text()
    try:
        return server.client.get("/ready").is_success
    except httpx.TransportError:
        return False
