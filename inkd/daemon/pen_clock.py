"""Ticks for pens that write in real time."""

import asyncio

from inkd.pipeline.live_pen import SILENCE_S, LivePen
from inkd.pipeline.refiner import PAUSE_S
from inkd.pipeline.station import Station

LONG_REST_S = 10.0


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


class RestClock:
    """Finishes the page once every pen has long been still."""

    def __init__(self, station: Station, rest_s: float = LONG_REST_S) -> None:
        self._station = station
        self._rest_s = rest_s
        self._timer: asyncio.TimerHandle | None = None

    def wrote(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._rest_s, self._tick)

    def _tick(self) -> None:
        if any(pen.is_down for pen in self._station.pens.values()):
            self.wrote()
        else:
            self._station.finish_page()
