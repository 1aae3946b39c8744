"""Narrowing a brush to the size of the writing, so that it does not blot small letters."""

import math
from collections import deque
from collections.abc import Collection, Iterable

import numpy as np

from inkd.brush.presets import PEN, Brush
from inkd.brush.width import along_mm
from inkd_protocols.ink import Rows

_RECENT_STROKES = 20
_LARGER_STROKES = 0.75  # the quantile: past the dots, and short of the underlines
_DOUBTED_STROKES = 6  # a large character may begin with nearly as many dots


def fitted(brush: Brush, page: Iterable[Rows]) -> Brush:
    """For these strokes' samples."""
    sizes_mm = [size_mm for size_mm, _ in map(_size_and_curl, page) if size_mm]
    return _narrowed(brush, _typical(sizes_mm)) if sizes_mm else brush


class LiveFit:
    """For a pen that is writing, which only its earlier strokes can tell of."""

    def __init__(self) -> None:
        self._sizes_mm = deque[float](maxlen=_RECENT_STROKES)
        self._evidence = 0.0
        self._work: tuple[Brush, str] | None = None

    def note(self, samples: Rows) -> None:
        size_mm, curl = _size_and_curl(samples)
        if size_mm:
            self._sizes_mm.append(size_mm)
            # A stroke that curls is no dot, and counts as several.
            self._evidence += curl**2

    def of(self, brush: Brush, page: str = "") -> Brush:
        # Another brush or page often means another size, or another writer.
        if self._work != (brush, page):
            self._work, self._evidence = (brush, page), 0.0
            self._sizes_mm.clear()
        if not self._sizes_mm:
            return brush
        # One long stroke may be an underline, but two mean that the writing has grown.
        size_mm = max(_typical(self._sizes_mm), min(list(self._sizes_mm)[-2:]))
        return _narrowed(brush, size_mm * (1 + (_DOUBTED_STROKES / self._evidence) ** 2))


def _size_and_curl(samples: Rows) -> tuple[float, float]:
    """A straight stroke's size is its length, and a joined-up word's that of a letter or two."""
    span_mm = math.hypot(*np.ptp(samples[:, :2], axis=0))
    curl = float(along_mm(samples)[-1]) / span_mm if span_mm else 1.0
    return span_mm / curl, curl


def _typical(sizes_mm: Collection[float]) -> float:
    return sorted(sizes_mm)[int(_LARGER_STROKES * len(sizes_mm))]


def _narrowed(brush: Brush, size_mm: float) -> Brush:
    widest_mm = max(brush.fit * size_mm, PEN.widest_mm)
    is_too_wide = brush.fit and widest_mm < brush.widest_mm
    return brush.scaled(widest_mm / brush.widest_mm) if is_too_wide else brush
