"""Where ink comes from, apart from the browser pad."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from inkd import formats
from inkd.daemon.auto import Auto
from inkd.daemon.replay import play
from inkd.daemon.sleeps import SleepWatch
from inkd.daemon.tablet_pen import drive, problem_of
from inkd.pipeline.live_pen import LivePen
from inkd.pipeline.station import Station
from inkd_drivers.tablets.discovery import Whereabouts, find_devices
from inkd_drivers.tablets.opening import SPECS, open_tablet
from inkd_drivers.tablets.pen_settings import TabletSettings
from inkd_drivers.tablets.tablet import Tablet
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
    set_tablets: Callable[[list[dict[str, str]]], None] = lambda tablets: None
    tablet_settings: TabletSettings = field(default_factory=TabletSettings)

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
class NamedTablet:
    name: str  # its spec
    tablet: Tablet
    whereabouts: Whereabouts

    async def run(self, context: SourceContext) -> None:
        """Opens the tablet afresh after an unplug, a sleep or a fault."""
        while True:
            log.info("Reading %r at %s", self.tablet.info.name, self.name)
            context.set_state("reading")
            with closing(self.tablet):
                await self._drive_until_sleep(context)
            context.set_state("unplugged")
            self.tablet = await self._await_return()

    async def _drive_until_sleep(self, context: SourceContext) -> None:
        # Not in a TaskGroup, which loses a cancellation that comes together with a failure.
        sleeps, driving = SleepWatch(), asyncio.create_task(drive(self.tablet, context))
        try:
            while not (driving.done() or sleeps.has_slept()):
                await asyncio.wait([driving], timeout=REOPEN_S)
        finally:
            driving.cancel()
            (ending,) = await asyncio.gather(driving, return_exceptions=True)
        if isinstance(ending, Exception):
            log.warning("%s", problem_of(ending))

    async def _await_return(self) -> Tablet:
        told = None
        while True:
            await asyncio.sleep(REOPEN_S)
            try:
                return await open_tablet(await asyncio.to_thread(self._spec_now))
            except Exception as error:
                # It may be back, but closed to us.
                if told != (told := problem_of(error)):
                    log.warning("%s", told)

    def _spec_now(self) -> str:
        found = self.whereabouts.among(find_devices())
        return found[1].spec if found else self.name


async def open_sources(
    specs: list[str], speed: float, unit_mm: float | None = None, flip_y: bool = False
) -> list[Source]:
    """Files are read and tablets opened here, so that a bad one stops the daemon from starting."""
    sources: list[Source] = []
    named: list[Whereabouts] = []
    for spec in specs:
        match spec.split(":", 1):
            case ["none"]:
                pass
            case ["auto"]:
                if not any(isinstance(source, Auto) for source in sources):
                    sources.append(Auto(named))
            case ["replay", path] if path:
                ink = formats.read(path, unit=unit_mm, flip_y=flip_y)
                for remark in ink.remarks:
                    log.warning("%s: %s", path, remark)
                sources.append(Replay(ink, speed))
            case ["evdev" | "hid" | "isdv4" | "wacom4", path] if path:
                if all(source.name != spec for source in sources):
                    tablet = NamedTablet(spec, await open_tablet(spec), Whereabouts(path))
                    named.append(tablet.whereabouts)
                    sources.append(tablet)
            case _:
                raise UnknownSource(
                    f"unknown source {spec!r}: use auto, none, replay:FILE, {SPECS}"
                )
    return sources
