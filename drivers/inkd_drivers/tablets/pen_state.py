"""The one pen state machine: tablets, the browser pad and files all become strokes here.

A tablet's frames first pass through `contact`, which decides when its nib is on the page.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from inkd_protocols.ink import Sample, Stroke, T, Tool, is_usable

# A stroke that never ends is cut here, and goes on as a new one from the same point.
MAX_STROKE_SAMPLES = 8192


@dataclass(slots=True)
class Moved:
    """New samples of the open stroke. `start` is the first one's index: 0 is the landing."""

    start: int
    samples: list[Sample]
    tool: Tool


@dataclass(slots=True)
class Lifted:
    """The whole stroke. If it was `cut` for length, the next one repeats its last sample."""

    stroke: Stroke
    cut: bool = False


PenEvent = Moved | Lifted


class PenState:
    """One pen. Within a stroke, every value is finite and in range, and time never falls."""

    def __init__(self) -> None:
        self._samples: list[Sample] = []
        self._tool: Tool = "pen"

    @property
    def is_down(self) -> bool:
        return bool(self._samples)

    def touch(self, samples: Iterable[Sample], tool: Tool = "pen") -> list[PenEvent]:
        """For samples known to be on the page. Those with no usable position are left out."""
        events = self.lift() if tool != self._tool else []
        self._tool = tool
        stroke = self._samples
        start = len(stroke)
        for x_mm, y_mm, t_s, pressure, tilt_x, tilt_y in samples:
            if not is_usable(x_mm, y_mm, t_s):
                continue
            if len(stroke) == MAX_STROKE_SAMPLES:
                if start < len(stroke):
                    events.append(Moved(start, stroke[start:], tool))
                events.append(Lifted(Stroke(np.array(stroke), tool), cut=True))
                del stroke[:-1]
                start = 0
            if stroke and t_s < stroke[-1][T]:
                t_s = stroke[-1][T]
            if not 0.0 <= pressure <= 1.0:
                pressure = 1.0 if pressure > 1.0 else 0.0
            if not (-90.0 <= tilt_x <= 90.0 and -90.0 <= tilt_y <= 90.0):
                tilt_x = tilt_y = 0.0
            stroke.append((x_mm, y_mm, t_s, pressure, tilt_x, tilt_y))
        if start < len(stroke):
            events.append(Moved(start, stroke[start:], tool))
        return events

    def lift(self) -> list[PenEvent]:
        if not self._samples:
            return []
        samples, self._samples = self._samples, []
        return [Lifted(Stroke(np.array(samples, dtype=np.float64), self._tool))]
