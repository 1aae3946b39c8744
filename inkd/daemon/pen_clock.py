"""Ticks for a pen that writes in real time."""

import asyncio

from inkd.pipeline.live_pen import SILENCE_S, LivePen
from inkd.pipeline.refiner import PAUSE_S


class PenClock:
    """Tells the pen how long it has been silent. No timer runs once the pen rests."""

    def __init__(self, pen: LivePen) -> None:
        self.pen = pen
        self._loop = asyncio.get_running_loop()
        self._wrote_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def wrote(self) -> None:
        self._wrote_at = self._loop.time()
        if self._timer is None:
            self._timer = self._loop.call_later(PAUSE_S, self._tick)

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def _tick(self) -> None:
        silent_s = self._loop.time() - self._wrote_at
        self.pen.idle(silent_s)
        if silent_s < PAUSE_S:
            self._timer = self._loop.call_later(PAUSE_S - silent_s, self._tick)
        elif self.pen.is_down:
            self._timer = self._loop.call_later(min(PAUSE_S, SILENCE_S - silent_s), self._tick)
        else:
            self._timer = None
