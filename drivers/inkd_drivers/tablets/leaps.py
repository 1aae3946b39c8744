"""Keeps a pen from drawing where no hand went: over a garbage report, or a missed release."""

from math import hypot

from inkd_drivers.tablets.tablet import Frame

# How far a hand can get between two reports. Reports that come in a burst share a time.
_REACH_MM, _REACH_MM_S, _LONGEST_REACH_MM = 15.0, 1500.0, 50.0
# A moving pen is never silent for this long, so after it a pen that stayed down has hardly moved.
_STILL_S, _STILL_REACH_MM = 0.15, 3.0


class LeapFilter:
    """A frame out of the pen's reach waits for the next, which bears it out or shows it false."""

    def __init__(self, size_mm: tuple[float, float]) -> None:
        self._width_mm, self._height_mm = size_mm
        self._last: Frame | None = None
        self._doubted: Frame | None = None

    def forget(self) -> None:
        self._last = self._doubted = None

    def feed(self, frame: Frame) -> tuple[Frame, ...]:
        last, doubted = self._last, self._doubted
        if not frame.near:
            self.forget()
            return (frame,)
        if last is None or self._reaches(last, frame):
            self._last, self._doubted = frame, None
            return (frame,)
        if doubted is not None and self._reaches(doubted, frame):
            self._last, self._doubted = frame, None
            return last._replace(tip=False), doubted, frame
        self._doubted = frame
        return ()

    def _reaches(self, start: Frame, end: Frame) -> bool:
        step_mm = hypot((end.x - start.x) * self._width_mm, (end.y - start.y) * self._height_mm)
        if step_mm <= _STILL_REACH_MM:
            return True
        elapsed_s = end.t_s - start.t_s
        reach_mm = min(_REACH_MM + _REACH_MM_S * max(elapsed_s, 0), _LONGEST_REACH_MM)
        return elapsed_s < _STILL_S and step_mm <= reach_mm
