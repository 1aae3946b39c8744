"""A pen that writes page after page until a visitor comes: for the demo, and an idle exhibit."""

import asyncio
from collections.abc import Awaitable, Callable

from inkd.daemon.replay import play
from inkd.pipeline.station import Station
from inkd_protocols.ink import Ink

READING_TIME_S = 8.0


class Performer:
    def __init__(
        self, name: str, station: Station, speed: float, reading_s: float = READING_TIME_S
    ) -> None:
        self.name = name
        self._station = station
        self._speed = speed
        self._reading_s = reading_s
        self._writing: asyncio.Task[None] | None = None

    async def perform(
        self, next_page: Callable[[], Awaitable[Ink]], turn_page: Callable[[], None]
    ) -> None:
        """Returns once it has given way."""
        async with asyncio.TaskGroup() as tasks:
            self._writing = tasks.create_task(self._write_pages(next_page, turn_page))

    def give_way(self) -> None:
        """Not one more sample is written after this call."""
        if self._writing:
            self._writing.cancel()
        if pen := self._station.pens.get(self.name):
            pen.lift()

    async def _write_pages(
        self, next_page: Callable[[], Awaitable[Ink]], turn_page: Callable[[], None]
    ) -> None:
        while True:
            ink = await next_page()
            pen = self._station.add_pen(self.name)
            try:
                await play(ink, pen, self._speed)
            finally:
                self._station.remove_pen(pen)
            await asyncio.sleep(self._reading_s)
            turn_page()
