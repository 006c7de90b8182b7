"""Servers as child processes on loopback, and what they cost."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import psutil

from benchmarks.client import Connection, Reply, ask, exchange, get

ROOT = Path(__file__).parents[1]
SERVER_CORE, CLIENT_CORE = sorted(os.sched_getaffinity(0))[-2:]
ONE_CORE = ("taskset", "--cpu-list", str(SERVER_CORE))
ONE_THREAD = {"RAYON_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

Command = Sequence[object]


class StartError(Exception):
    """The server exited before it was ready."""


class Server:
    def __init__(self, command: Command, port: int, **environment: str) -> None:
        self.port = port
        self._command = [str(part) for part in command]
        self._environment = os.environ | environment

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        started = time.perf_counter()
        with tempfile.TemporaryFile("w+") as log:
            self.process = psutil.Popen(
                self._command, cwd=ROOT, env=self._environment, stdout=log, stderr=subprocess.STDOUT
            )
            while self.process.poll() is None:
                with suppress(ConnectionError):
                    if self.is_ready():
                        self.start_seconds = time.perf_counter() - started
                        return
                time.sleep(0.05)
            log.seek(0)
            raise StartError(log.read())

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait()

    def is_ready(self) -> bool:
        return ask(self.port, get("/ready")).status == 200

    def measure(self, requests: Sequence[bytes], in_flight: int) -> tuple[list[Reply], float]:
        """The replies, and the CPU seconds that the server spent on them."""
        with ExitStack() as stack:
            connections = [stack.enter_context(Connection(self.port)) for _ in range(in_flight)]
            exchange(connections, [get("/health")] * in_flight)
            before = self.cpu_seconds()
            replies = exchange(connections, requests)
            time.sleep(0.12)  # so that work put off for later, such as writing the log, counts too
            return replies, self.cpu_seconds() - before

    def cost(self, requests: Sequence[bytes], in_flight: int = 1) -> float:
        """CPU seconds per request, less those of measuring none. Each must succeed."""
        replies, seconds = self.measure(requests, in_flight)
        seconds -= self.measure([], in_flight)[1]
        for reply in replies:
            reply.require_success()
        return seconds / len(requests)

    def cpu_seconds(self) -> float:
        """Of all threads and children, to the nanosecond."""
        time.sleep(0.002)  # Linux brings a thread's clock up to date when the thread sleeps
        return sum(time.clock_gettime(_cpu_clock(process.pid)) for process in self._family())

    def mebibytes(self, *, peak: bool = False) -> int:
        """Resident memory, children included."""
        field = re.compile(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+) kB")
        reports = [Path(f"/proc/{process.pid}/status").read_text() for process in self._family()]
        return sum(map(int, field.findall("".join(reports)))) // 1024

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


def tokenserve(
    *arguments: object, under: Command = ONE_CORE, module: str = "app", **environment: str
) -> Server:
    """`tokenserve serve ARGUMENTS`, run under a command that limits it."""
    port = free_port()
    address = ["--host", "127.0.0.1", "--port", port]
    command = [*under, sys.executable, "-m", module, "serve", *arguments, *address]
    return Server(command, port, **environment)


def leave_server_core() -> None:
    os.sched_setaffinity(0, {CLIENT_CORE})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _cpu_clock(pid: int) -> int:
    """Linux's clock_getcpuclockid, which Python does not wrap."""
    return ~pid << 3 | 2
