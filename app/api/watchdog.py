"""A deadline that is cheap to push back, since a timer per request is not."""

import math
from asyncio import AbstractEventLoop, TimerHandle
from collections.abc import Callable
from time import monotonic


class Watchdog:
    def __init__(self, loop: AbstractEventLoop, on_silence: Callable[[], None]) -> None:
        self._loop, self._on_silence = loop, on_silence
        self._timer: TimerHandle | None = None
        self._deadline = self._wakes_at = math.inf

    def expect(self, seconds: float) -> None:
        """Call `on_silence` in that time, unless this is called again first."""
        self._deadline = monotonic() + seconds
        if self._deadline < self._wakes_at:
            self.stop()
            self._timer, self._wakes_at = self._loop.call_later(seconds, self._wake), self._deadline

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _wake(self) -> None:
        self._wakes_at = math.inf
        if (left := self._deadline - monotonic()) > 0:
            self.expect(left)
        else:
            self._on_silence()
