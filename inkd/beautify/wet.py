"""Wet ink: causal smoothing of a live stroke, and a short predicted tail."""

from math import expm1

_LAG_S = 0.008
_TAIL_S = 0.016
_STANDING_TIME_S = 0.008


class WetInk:
    """Smooths one stroke. `smoothing` runs from 0 (off) to 1."""

    def __init__(self, smoothing: float = 0.5) -> None:
        self._lag_s = _LAG_S * smoothing
        self._last: tuple[float, float, float] | None = None
        self._velocity_mm_s = (0.0, 0.0)

    def advance(self, x_mm: float, y_mm: float, t_s: float) -> tuple[float, float]:
        """The committed position for this sample."""
        if self._last is not None and self._lag_s:
            last_x, last_y, last_t = self._last
            elapsed_s = t_s - last_t or _STANDING_TIME_S
            blend = -expm1(-elapsed_s / self._lag_s)
            x_mm = last_x + blend * (x_mm - last_x)
            y_mm = last_y + blend * (y_mm - last_y)
            self._velocity_mm_s = ((x_mm - last_x) / elapsed_s, (y_mm - last_y) / elapsed_s)
        self._last = (x_mm, y_mm, t_s)
        return x_mm, y_mm

    def tail(self) -> list[tuple[float, float, float]]:
        """Predicted x, y, t ahead of the last committed point. Changes no state."""
        if self._last is None or self._velocity_mm_s == (0.0, 0.0):
            return []
        x_mm, y_mm, t_s = self._last
        vx, vy = self._velocity_mm_s
        return [(x_mm + vx * _TAIL_S, y_mm + vy * _TAIL_S, t_s + _TAIL_S)]
