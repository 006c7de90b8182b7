"""Logs are JSON lines: events on standard error, and requests on standard output."""

import logging
import os
import re
import sys
import threading
from contextlib import suppress
from queue import Full, Queue

import orjson

_MAX_WAITING_BATCHES = 100
_CLOSING_SECONDS = 1
# Workers share a pipe, which keeps only a write of up to 4,096 bytes in one piece.
_WHOLE_LINES = re.compile(rb".{0,4095}\n", re.DOTALL)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        event = {
            "time": round(record.created, 3),
            "level": record.levelname.lower(),
            "message": super().format(record),
        }
        return orjson.dumps(event).decode()


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler])
    for name in ("app", "uvicorn.error"):
        logging.getLogger(name).setLevel(logging.INFO)


class AccessLog:
    """Written by a thread, so that a reader who falls behind loses lines and stalls nothing."""

    def __init__(self) -> None:
        self._batches: Queue[bytes] = Queue(_MAX_WAITING_BATCHES)
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)
        self._writer.start()

    def write(self, lines: bytes) -> None:
        with suppress(Full):
            self._batches.put_nowait(lines)

    def close(self) -> None:
        self.write(b"")
        self._writer.join(_CLOSING_SECONDS)

    def _keep_writing(self) -> None:
        while lines := self._batches.get():
            with suppress(OSError):
                for some in _WHOLE_LINES.findall(lines):
                    os.write(sys.stdout.fileno(), some)
