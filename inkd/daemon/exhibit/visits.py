"""Welcomes a visitor with a clean page, and forgets them when they have left."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inkd.daemon.exhibit.works import Works
from inkd.daemon.performer import READING_TIME_S, Performer
from inkd.pipeline.station import Station
from inkd_protocols.messages import Message


@dataclass(frozen=True, slots=True)
class ExhibitSetup:
    idle_s: float
    works: Path | None
    speed: float


class Exhibit:
    """What a visitor may ask for is in `Station.allows`."""

    def __init__(
        self, setup: ExhibitSetup, station: Station, forget_hand: Callable[[], None]
    ) -> None:
        self._setup = setup
        self._station = station
        self._forget_hand = forget_hand
        self._performer = Performer("work", station, setup.speed, min(setup.idle_s, READING_TIME_S))
        self._loop = asyncio.get_running_loop()
        self._active_at = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._left = asyncio.Event()
        station.exhibit = "idle"
        station.before_stroke, station.on_done = self._welcome, self._reset

    async def show_works(self) -> None:
        if self._setup.works is None:
            return
        works = Works(self._setup.works, self._station.page_mm)
        while True:
            self._left.clear()
            if self._station.exhibit == "idle":
                await self._performer.perform(works.next_page, self._station.wipe)
            await self._left.wait()

    def note(self, message: Message) -> None:
        """Not hover: a pen that was left lying on the tablet goes on hovering."""
        if message["type"] in ("ink", "stroke", "erase"):
            self._active_at = self._loop.time()

    def _welcome(self, pen: str) -> None:
        if self._station.exhibit == "idle" and pen != self._performer.name:
            self._performer.give_way()
            self._station.exhibit = "visited"
            self._station.wipe()
            self._timer = self._loop.call_later(self._setup.idle_s, self._tick)

    def _tick(self) -> None:
        if any(pen.is_down for pen in self._station.pens.values()):
            self._active_at = self._loop.time()
        due_at = self._active_at + self._setup.idle_s
        if due_at > self._loop.time():
            self._timer = self._loop.call_at(due_at, self._tick)
        else:
            self._reset()

    def _reset(self) -> None:
        """Whatever is known of a visitor is forgotten here. Analysis follows the wiped page."""
        if self._timer is None:
            return
        self._timer.cancel()
        self._timer = None
        self._station.put_pens_down()
        self._forget_hand()
        self._station.exhibit = "idle"
        self._station.wipe()
        self._left.set()
