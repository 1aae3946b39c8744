"""Where ink comes from, apart from the browser pad."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from inkd import formats
from inkd.daemon.pen_clock import PenClock
from inkd.daemon.replay import play
from inkd.pipeline.live_pen import LivePen
from inkd.pipeline.station import Station
from inkd_drivers.tablets.evdev_device import read_pen
from inkd_drivers.tablets.pen_state import Report
from inkd_protocols.ink import Ink, InkError

REOPEN_S = 1.0

log = logging.getLogger(__name__)

_pen_numbers = itertools.count(1)


class UnknownSource(InkError):
    pass


@dataclass(frozen=True, slots=True)
class SourceContext:
    station: Station
    set_state: Callable[[str], None]
    new_writer: Callable[[], None]

    @contextmanager
    def pen(self, kind: str) -> Iterator[LivePen]:
        pen = self.station.add_pen(f"{kind}{next(_pen_numbers)}")
        try:
            yield pen
        finally:
            self.station.remove_pen(pen)


class Source(Protocol):
    name: str

    async def run(self, context: SourceContext) -> None: ...


@dataclass(slots=True)
class Replay:
    ink: Ink
    speed: float
    name: str = "replay"

    async def run(self, context: SourceContext) -> None:
        context.set_state("playing")
        with context.pen("replay") as pen:
            await play(self.ink, pen, self.speed)
        context.station.finish_page()
        context.set_state("ended")


@dataclass(slots=True)
class Tablet:
    path: str
    name: str

    async def run(self, context: SourceContext) -> None:
        """A node that is wrong from the start ends the daemon. One that goes away is awaited."""
        state = None

        def on_ready(device: str) -> None:
            nonlocal state
            log.info("Reading %s at %s", device, self.path)
            context.set_state(state := "reading")

        while True:
            try:
                await self._read(context, on_ready)
            except InkError as error:
                if state is None:
                    raise
                if state == "reading":
                    log.warning("%s", error)
                    context.set_state(state := "unplugged")
            await asyncio.sleep(REOPEN_S)

    async def _read(self, context: SourceContext, on_ready: Callable[[str], None]) -> None:
        with context.pen("evdev") as pen:
            clock = PenClock(pen)

            def on_report(report: Report) -> None:
                was_down = pen.is_down
                pen.report(report)
                if was_down or pen.is_down:
                    clock.wrote()

            try:
                await read_pen(self.path, context.station.page_mm, on_report, on_ready)
            finally:
                clock.stop()


def open_sources(specs: list[str], speed: float) -> list[Source]:
    """Files are read here, so that a bad one is refused before the daemon starts."""
    sources: list[Source] = []
    for spec in specs:
        match spec.split(":", 1):
            case ["none"]:
                pass
            case ["auto"]:
                log.info("Write in the browser, or name a tablet: --source evdev:/dev/input/eventN")
            case ["replay", path] if path:
                sources.append(Replay(formats.read(path), speed))
            case ["evdev", path] if path:
                sources.append(Tablet(path, spec))
            case _:
                raise UnknownSource(f"unknown source {spec!r}: use none, evdev:PATH or replay:FILE")
    return sources
