"""Where a request runs, and how much may wait to run."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from enum import Enum, auto
from typing import TypeVar

from app.errors import OverloadedError
from app.settings import Settings

Result = TypeVar("Result")

# Up to these a request takes some milliseconds at most.
SMALL_BODY_BYTES = 512 << 10
SMALL_ANSWER_VALUES = 1 << 19

_MAX_DEFAULT_THREADS = 8


class Lane(Enum):
    LOOP = auto()  # small requests, at once
    SIDE = auto()  # small requests that may be slow, such as chats: not behind the large ones
    LARGE = auto()


class MayBeSlowError(Exception):
    """Raised on the event loop, to have the request start again in the side lane."""


class Lanes:
    """Only the event loop calls it, so its counts need no lock."""

    def __init__(self, settings: Settings) -> None:
        threads = settings.threads or min(os.cpu_count() or 1, _MAX_DEFAULT_THREADS)
        self._pools = {lane: ThreadPoolExecutor(threads) for lane in (Lane.SIDE, Lane.LARGE)}
        self._queued = dict.fromkeys(self._pools, 0)
        self._settings = settings
        self._turn, self._finished = asyncio.Lock(), asyncio.Event()
        self._running = self.bytes_in_flight = 0

    def require_room(self, size: int, held: int) -> None:
        """Refuse a body of `size` bytes, `held` of them counted already, unless it is alone."""
        others = self.bytes_in_flight - held
        if others and others + size > self._settings.max_bytes_in_flight:
            raise OverloadedError("Too many bytes are in flight. Retry in a moment.")

    async def run(self, lane: Lane, job: Callable[[], Result], size: int) -> Result:
        if lane is Lane.LOOP:
            return job()
        if self._queued[lane] >= self._settings.max_queue:
            raise OverloadedError("Too many requests are waiting. Retry in a moment.")
        self._queued[lane] += 1
        try:
            async with self._share(size) if lane is Lane.LARGE else nullcontext():
                return await asyncio.get_running_loop().run_in_executor(self._pools[lane], job)
        finally:
            self._queued[lane] -= 1

    @asynccontextmanager
    async def _share(self, size: int) -> AsyncIterator[None]:
        """Working memory follows the body's size, so those that run add up to one largest body."""
        async with self._turn:
            while self._running + size > self._settings.max_body_bytes:
                self._finished.clear()
                await self._finished.wait()
            self._running += size
        try:
            yield
        finally:
            self._running -= size
            self._finished.set()
