"""One pen at a station: its samples become wet ink at once, and a stroke at pen-up."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from inkd.beautify.wet import WetInk
from inkd.brush.fit import LiveFit
from inkd.brush.presets import PEN
from inkd.brush.width import LIFTED, at_pen_up, carried, follow
from inkd.pipeline.refiner import PAUSE_S
from inkd_drivers.tablets.pen_state import Moved, PenEvent, PenState
from inkd_protocols.encoding import POINT_BYTES, pack_points, pack_rows, unpack_rows
from inkd_protocols.ink import PRESSURE, WIDTH, Sample, Stroke, T, Tool
from inkd_protocols.messages import Hover, StrokeHeading, WetInkMessage

if TYPE_CHECKING:
    from inkd.pipeline.desk import Desk

# A pen that stays down and says nothing for this long is taken to have lost its release.
SILENCE_S = 10.0


def published_points(samples: NDArray[np.floating], like: bytes | None = None) -> bytes:
    """Samples as the protocol's rows, timed from the stroke's start.

    A stroke's widths are worked out once, as it is written. Every other version takes them from
    rows `like` it; without those they are left at 0.
    """
    rows = np.zeros((len(samples), WIDTH + 1))
    rows[:, :WIDTH] = samples[:, :WIDTH]
    rows[:, T] -= samples[0, T]
    if like is not None:
        model = unpack_rows(like).astype(np.float64)
        rows[:, WIDTH] = carried(model[:, WIDTH], model, rows)
    return pack_rows(rows)


class LivePen:
    def __init__(self, name: str, desk: "Desk") -> None:
        self.name = name
        self._desk = desk
        self._state = PenState()
        self._heading: StrokeHeading | None = None
        self._wet, self._fit = WetInk(), LiveFit()
        self._brush, self._nib = PEN, LIFTED
        self._shown = bytearray()
        self._unsaved: list[Sample] = []
        self._landed_s = 0.0
        self._hover: Hover | None = None

    @property
    def is_down(self) -> bool:
        return self._state.is_down

    def take_piece(self) -> tuple[StrokeHeading, bytes, bytes] | None:
        """What the open stroke has gained since the last call, raw and as shown."""
        if self._heading is None or not self._unsaved:
            return None
        samples, self._unsaved = np.array(self._unsaved, np.float64), []
        return self._heading, samples.tobytes(), bytes(self._shown[-len(samples) * POINT_BYTES :])

    def hover(self, x_mm: float, y_mm: float, tool: Tool) -> None:
        if not self._desk.paused:
            self._hover = Hover(type="hover", pen=self.name, x=x_mm, y=y_mm, tool=tool, near=True)
            self._desk.publish(self._hover)

    def touch(self, samples: Iterable[Sample], tool: Tool = "pen") -> None:
        if not self._desk.paused:
            self._follow(self._state.touch(samples, tool))

    def lift(self) -> None:
        self._follow(self._state.lift())

    def cancel(self) -> None:
        """Takes the open stroke back, as when it turns out to be a palm."""
        self._state.lift()
        if self._heading is not None:
            self._desk.take_back(self._heading)
            self._heading = None

    def leave(self) -> None:
        self.lift()
        if self._hover is not None and self._hover["near"]:
            self._hover = {**self._hover, "near": False}
            self._desk.publish(self._hover)

    def idle(self, silent_s: float) -> None:
        """The shell's tick: nothing has been written for this long."""
        if silent_s >= SILENCE_S:
            self.lift()
        if silent_s >= PAUSE_S and not self.is_down:
            self._desk.rest(self.name)

    def _follow(self, events: list[PenEvent]) -> None:
        for event in events:
            if isinstance(event, Moved):
                if event.tool == "pen":
                    self._draw(event)
            else:
                self._finish(event.stroke)

    def _draw(self, moved: Moved) -> None:
        if self._heading is None:
            self._heading = self._desk.begin_stroke(self.name)
            self._wet = WetInk(self._desk.settings.smoothing)
            brush = self._desk.brushes[self._heading["brush"]]
            self._brush, self._nib = self._fit.of(brush, self._heading["page"]), LIFTED
            self._shown, self._unsaved = bytearray(), []
            self._landed_s = moved.samples[0][T]
        wet, landed_s, points = self._wet, self._landed_s, []
        widths_mm = [0.0] * len(moved.samples)
        values = [value for sample in moved.samples for value in sample]
        self._nib = follow(self._brush, self._nib, values, (0, len(widths_mm)), widths_mm)
        for sample, width_mm in zip(moved.samples, widths_mm, strict=True):
            x_mm, y_mm, t_s, pressure, tilt_x, tilt_y = sample
            t_s -= landed_s
            x_mm, y_mm = wet.advance(x_mm, y_mm, t_s)
            points.append((x_mm, y_mm, t_s, pressure, tilt_x, tilt_y, width_mm))
        held = points[-1][PRESSURE:]
        message: WetInkMessage = {
            "type": "ink",
            **self._heading,
            "start": moved.start,
            "points": pack_points(points),
            "tail": pack_points([ahead + held for ahead in wet.tail()]),
        }
        self._shown += message["points"]
        self._desk.publish(message)
        self._unsaved += moved.samples

    def _finish(self, stroke: Stroke) -> None:
        heading, self._heading = self._heading, None
        if heading is None:
            self._desk.rub_out(stroke.samples)
            return
        # Smoothing trails the pen a little; the stroke must end where the pen left.
        rows = unpack_rows(bytes(self._shown)).astype(np.float64)
        rows[-1, :T] = stroke.samples[-1, :T]
        rows[:, WIDTH] = at_pen_up(self._brush, stroke.samples, rows[:, WIDTH])
        self._desk.end_stroke(heading, stroke, pack_rows(rows))
        self._fit.note(stroke.samples)
