"""One open tablet at a station: its ink, its buttons, and whether the desktop has its pen."""

import asyncio
import logging
import math
from typing import TYPE_CHECKING

from inkd.daemon.pen_clock import PenClock
from inkd.pipeline.live_pen import LivePen
from inkd.pipeline.settings import next_color
from inkd.pipeline.station import Station
from inkd_drivers.tablets.contact import Contact
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.mapping import size_of
from inkd_drivers.tablets.names import printable
from inkd_drivers.tablets.pen_settings import PenSettings
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, Tablet, TabletEvent
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.daemon.sources import SourceContext

_BUTTON_NAMES = {UPPER_BUTTON: "the pen's upper button", LOWER_BUTTON: "the pen's lower button"}

log = logging.getLogger(__name__)


async def drive(tablet: Tablet, context: "SourceContext") -> None:
    """Until cancelled, or the tablet's TabletError. The caller closes the tablet."""
    with context.pen("tablet") as pen:
        settings = context.tablet_settings.of(tablet.info.name)
        attached = TabletPen(tablet, settings, context.station, pen)
        try:
            await tablet.read(attached.on_event)
        finally:
            attached.detach()


def problem_of(error: Exception) -> str:
    """Why a tablet stopped. A fault of inkd's own stays with that tablet too."""
    return printable(str(error) if isinstance(error, InkError) else repr(error))


class TabletPen:
    def __init__(
        self, tablet: Tablet, settings: PenSettings, station: Station, pen: LivePen
    ) -> None:
        self._tablet, self._station, self._pen = tablet, station, pen
        self._loop = asyncio.get_running_loop()
        self._contact = Contact(tablet.info, settings, station.page_mm, pen, self._act)
        self._clock = PenClock(pen)
        self._wants_grab = self._has_asked_grab = False
        self._problem: str | None = None
        self._timer: asyncio.Handle | None = None
        self._timer_s = math.inf
        self._introduce(settings)
        station.attach_tablet(pen.name, self)
        self._contact.set_writing(station.is_writing)
        # Once reading has begun, and has said whether the nib is down.
        self._first_grab = self._loop.call_soon(self.follow_mode)

    def status(self) -> dict[str, str | None]:
        return {"pen": self._pen.name, "name": self._tablet.info.name, "problem": self._problem}

    def follow_mode(self) -> None:
        self._wants_grab = self._station.is_writing
        self._contact.set_writing(self._wants_grab)
        self._settle_grab()

    def on_event(self, event: TabletEvent) -> None:
        contact = self._contact
        was_down, was_touching = self._pen.is_down, contact.is_touching
        contact.feed(event)
        self._follow_up(was_down, was_touching)

    def detach(self) -> None:
        self._first_grab.cancel()
        if self._timer is not None:
            self._timer.cancel()
        self._clock.stop()
        self._station.echoes.note_nib(self._pen.name, False, self._loop.time())
        self._station.detach_tablet(self._pen.name)
        self._grab(False)

    def _expire(self) -> None:
        was_down, was_touching = self._pen.is_down, self._contact.is_touching
        self._timer, self._timer_s = None, math.inf
        self._contact.expire(self._loop.time())
        self._follow_up(was_down, was_touching)

    def _follow_up(self, was_down: bool, was_touching: bool) -> None:
        contact = self._contact
        if was_down or self._pen.is_down:
            self._clock.wrote()
        if contact.is_touching != was_touching and not self._is_surely_grabbed:
            self._station.echoes.note_nib(self._pen.name, contact.is_touching, self._loop.time())
        if self._wants_grab != self._has_asked_grab:
            self._settle_grab()
        # A deadline that moves on with each frame is left to the timer that is already set.
        if contact.deadline_s < self._timer_s:
            if self._timer is not None:
                self._timer.cancel()
            self._timer_s = contact.deadline_s
            self._timer = self._loop.call_at(self._timer_s, self._expire)

    @property
    def _is_surely_grabbed(self) -> bool:
        return self._has_asked_grab and not self._problem and self._tablet.info.driver == "evdev"

    def _settle_grab(self) -> None:
        # A key cannot hold up letting go: nothing would end the wait if its release were lost.
        awaits_key = self._wants_grab and self._contact.bindings.held_keys
        if not (self._contact.is_busy or awaits_key):
            self._grab(self._wants_grab)

    def _grab(self, is_grabbed: bool) -> None:
        if is_grabbed == self._has_asked_grab:
            return
        self._has_asked_grab, self._problem = is_grabbed, None
        try:
            self._tablet.grab(is_grabbed)
        except TabletError as error:
            # Letting go fails only for a tablet that has gone.
            if is_grabbed:
                self._problem = str(error)
                log.warning("%s", error)
        self._station.state_changed()

    def _act(self, action: str) -> None:
        station = self._station
        if not station.allows(action):
            return
        if action == "mode":
            station.set_mode("pointer" if station.mode == "writing" else "writing")
        elif action == "pause":
            station.set_paused(not station.paused)
        elif action == "color":
            station.configure(next_color(station.settings))
        else:
            getattr(station, action)()

    def _introduce(self, settings: PenSettings) -> None:
        info, buttons = self._tablet.info, self._contact.bindings.buttons
        if not (settings.tablet_size or info.size_mm or info.aspect):
            log.warning(
                "%r does not say its size, so %.0fx%.0f mm is assumed. "
                "If circles are not round, give --tablet-size",
                *(info.name, *size_of(info, settings)),
            )
        if self._station.exhibit:
            return
        button = next((n for bit, n in _BUTTON_NAMES.items() if buttons.get(bit) == "mode"), None)
        if self._station.mode == "writing":
            by_pen = f"click {button} in the air, or " if button else ""
            log.info(
                "Writing mode: the pen inks. To point with it, %spress M in the viewer", by_pen
            )
        else:
            by_pen = f"hold {button} in the air for a moment, or " if button else ""
            log.info(
                "Pointer mode: the pen makes no ink. To write, %spress M in the viewer", by_pen
            )
