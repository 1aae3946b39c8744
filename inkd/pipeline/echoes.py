"""A pen that a driver reads may also be the desktop's pointer, and so reach the viewer's pad."""

from math import inf

from inkd.pipeline.live_pen import LivePen

# How far apart the driver's and the browser's word of one landing may arrive.
ECHO_S = 0.25


class Echoes:
    """The driver's stroke stands, in pointer mode as no ink at all, and the pad's is dropped."""

    def __init__(self) -> None:
        self._nibs_down: set[str] = set()
        self._lifted_s = -inf
        self._landed_s: dict[LivePen, float] = {}  # of the pads' open strokes; -inf for an echo

    def note_nib(self, tablet: str, is_down: bool, now_s: float) -> None:
        if is_down:
            self._nibs_down.add(tablet)
            for pen, landed_s in self._landed_s.items():
                if now_s - landed_s < ECHO_S:
                    self._landed_s[pen] = -inf
                    pen.cancel()
        elif tablet in self._nibs_down:
            self._nibs_down.remove(tablet)
            self._lifted_s = now_s

    def is_echo(self, pen: LivePen, now_s: float) -> bool:
        """For each part of a stroke by the desktop's pointer, until `forget`."""
        if pen not in self._landed_s:
            is_with_nib = self._nibs_down or now_s - self._lifted_s < ECHO_S
            self._landed_s[pen] = -inf if is_with_nib else now_s
        return self._landed_s[pen] == -inf

    def forget(self, pen: LivePen) -> None:
        self._landed_s.pop(pen, None)
