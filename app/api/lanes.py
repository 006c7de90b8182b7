"""Where a request runs, and how much may wait to run."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from typing import TypeVar

from app.errors import OverloadedError
from app.settings import Settings

Result = TypeVar("Result")

_MAX_DEFAULT_THREADS = 8  # each may hold the memory of a largest request


class Lane(Enum):
    LOOP = auto()  # small requests, at once
    SIDE = auto()  # small requests that may be slow, such as chats: not behind the large ones
    LARGE = auto()


class Lanes:
    """Only the event loop calls it, so its counts need no lock."""

    def __init__(self, settings: Settings) -> None:
        threads = settings.threads or min(os.cpu_count() or 1, _MAX_DEFAULT_THREADS)
        self._pools = {lane: ThreadPoolExecutor(threads) for lane in (Lane.SIDE, Lane.LARGE)}
        self._queued = dict.fromkeys(self._pools, 0)
        self._settings = settings
        self.bytes_in_flight = 0

    def require_room(self, size: int, held: int) -> None:
        """Refuse a body of `size` bytes, `held` of them counted already, unless it is alone."""
        others = self.bytes_in_flight - held
        if others and others + size > self._settings.max_bytes_in_flight:
            raise OverloadedError("Too many bytes are in flight. Retry in a moment.")

    async def run(self, lane: Lane, job: Callable[[], Result]) -> Result:
        if lane is Lane.LOOP:
            return job()
        if self._queued[lane] >= self._settings.max_queue:
            raise OverloadedError("Too many requests are waiting. Retry in a moment.")
        self._queued[lane] += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pools[lane], job)
        finally:
            self._queued[lane] -= 1
