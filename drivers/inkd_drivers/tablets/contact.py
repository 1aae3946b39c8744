"""Decides, for every kind of tablet, when the nib is on the page and what it does there.

It reads no clock: time is the frames' own, and the shell calls `expire` when `deadline_s` passes.
"""

from collections.abc import Callable, Iterable
from math import hypot, inf
from typing import Protocol

from inkd_drivers.tablets.bindings import Bindings
from inkd_drivers.tablets.leaps import LeapFilter
from inkd_drivers.tablets.mapping import PageMapping
from inkd_drivers.tablets.pen_settings import PenSettings
from inkd_drivers.tablets.pen_state import Lifted, PenEvent, PenState
from inkd_drivers.tablets.tablet import Frame, PadKeys, TabletEvent, TabletInfo
from inkd_drivers.tablets.wear import WornNib
from inkd_protocols.ink import Ink, Sample, Tool, X, Y

# Of the landing threshold, so that pressure which flickers about it makes no dashes.
LIFT_SHARE = 0.4
# No hand lifts and lands again this soon and this close.
BOUNCE_S, BOUNCE_MM = 0.02, 0.5
# Releasing an eraser button can look like the eraser leaving and a pen landing.
ERASER_ECHO_S = 0.06
# Some tablets never say that the pen has left. A still pen is silent too, and for seconds if it is
# pressed past the end of its scale.
GONE_S, GONE_WHILE_DOWN_S = 1.0, 5.0


class Pen(Protocol):
    def touch(self, samples: Iterable[Sample], tool: Tool) -> None: ...
    def lift(self) -> None: ...
    def hover(self, x_mm: float, y_mm: float, tool: Tool) -> None: ...
    def leave(self) -> None: ...


class Contact:
    def __init__(
        self,
        info: TabletInfo,
        settings: PenSettings,
        page_mm: tuple[float, float] | None,
        pen: Pen,
        act: Callable[[str], None],
    ) -> None:
        self.bindings = Bindings(info, settings, act)
        self.deadline_s = inf
        self.is_touching = False
        self._pen = pen
        self._mapping = PageMapping(info, settings, page_mm)
        self._leaps = LeapFilter(self._mapping.size_mm)
        self._nib = WornNib(settings.pressure_threshold)
        self._threshold, self._curve = settings.pressure_threshold, settings.pressure_curve
        self._is_writing = True
        self._tool: Tool | None = None  # of the open stroke, which keeps it to the end
        self._last_touch: Frame | None = None
        self._lifts_at_s = self._gone_at_s = inf
        self._erased_at_s = -inf

    @property
    def is_busy(self) -> bool:
        """Whoever saw the nib or a button go down must also see it come up."""
        is_held = self.is_touching or self.bindings.held_buttons != 0
        return is_held and self.deadline_s < inf

    def set_writing(self, is_writing: bool) -> None:
        """A contact that is under way makes no more ink, whichever way this goes."""
        if is_writing != self._is_writing:
            self._is_writing = is_writing
            self._lift()
            self._pen.leave()

    def feed(self, event: TabletEvent) -> None:
        if isinstance(event, PadKeys):
            self.bindings.note_keys(event.held, self._is_writing)
            return
        if event.t_s >= self.deadline_s:
            self.expire(event.t_s)
        for believed in self._leaps.feed(event):
            for frame in self._nib.feed(believed):
                self._follow(frame)
        patience_s = GONE_WHILE_DOWN_S if self.is_touching else GONE_S
        self._gone_at_s = event.t_s + patience_s if event.near else inf
        self.deadline_s = min(self._lifts_at_s, self._gone_at_s)

    def expire(self, now_s: float) -> None:
        if now_s >= self._lifts_at_s:
            self._lift()
        if now_s >= self._gone_at_s:
            self._gone_at_s = inf
            self._leaps.forget()
            self._nib.forget()
            self._leave()
        self.deadline_s = min(self._lifts_at_s, self._gone_at_s)

    def _follow(self, frame: Frame) -> None:
        resting, was_touching = self._nib.resting, self.is_touching
        pressure = (frame.pressure - resting) / (1 - resting)
        threshold = self._threshold * LIFT_SHARE if was_touching else self._threshold
        self.is_touching = frame.near and frame.tip and pressure > threshold
        if frame.buttons or self.bindings.held_buttons:
            self.bindings.note_pen(frame, self.is_touching or was_touching, self._is_writing)
        if not frame.near:
            self._leave()
        elif self._is_writing and self.is_touching:
            if not was_touching:
                self._land(frame)
            self._draw(frame, pressure)
        elif self._is_writing:
            if was_touching and self._tool:
                self._lifts_at_s = frame.t_s + BOUNCE_S
            self._point(frame, self._tool_in_hand(frame))

    def _land(self, frame: Frame) -> None:
        if self._tool and not self._is_bounce(frame):
            self._lift()
        self._lifts_at_s = inf
        if self._tool is None:
            is_echo = 0 <= frame.t_s - self._erased_at_s < ERASER_ECHO_S
            self._tool = "eraser" if is_echo else self._tool_in_hand(frame)

    def _is_bounce(self, frame: Frame) -> bool:
        last, (width_mm, height_mm) = self._last_touch, self._mapping.size_mm
        assert last is not None
        return hypot((frame.x - last.x) * width_mm, (frame.y - last.y) * height_mm) <= BOUNCE_MM

    def _draw(self, frame: Frame, pressure: float) -> None:
        if self._tool is None:
            return
        self._last_touch = frame
        self._pen.touch((self._mapping.sample(frame, pressure**self._curve),), self._tool)
        if self._tool == "eraser":
            self._erased_at_s = frame.t_s
            # An eraser leaves no ink to aim by.
            self._point(frame, "eraser")

    def _point(self, frame: Frame, tool: Tool) -> None:
        sample = self._mapping.sample(frame, 0.0)
        self._pen.hover(sample[X], sample[Y], tool)

    def _tool_in_hand(self, frame: Frame) -> Tool:
        return "eraser" if self.bindings.is_erasing else frame.tool

    def _lift(self) -> None:
        self._tool, self._lifts_at_s = None, inf
        self._pen.lift()

    def _leave(self) -> None:
        self.is_touching = False
        self._lift()
        self._pen.leave()


class _Transcript:
    """A `Pen` that keeps its strokes."""

    def __init__(self) -> None:
        self.ink: Ink = []
        self._state = PenState()

    def touch(self, samples: Iterable[Sample], tool: Tool) -> None:
        self._keep(self._state.touch(samples, tool))

    def lift(self) -> None:
        self._keep(self._state.lift())

    def hover(self, x_mm: float, y_mm: float, tool: Tool) -> None:
        pass

    leave = lift

    def _keep(self, events: list[PenEvent]) -> None:
        self.ink += [event.stroke for event in events if isinstance(event, Lifted)]


# A recording is converted as it is: what its buttons were bound to is not known.
_AS_RECORDED = PenSettings(lower_button="none")


def strokes_of(
    info: TabletInfo, events: Iterable[TabletEvent], settings: PenSettings = _AS_RECORDED
) -> Ink:
    """In the tablet's millimetres."""
    transcript = _Transcript()
    contact = Contact(info, settings, None, transcript, lambda action: None)
    for event in events:
        contact.feed(event)
    transcript.lift()
    return transcript.ink
