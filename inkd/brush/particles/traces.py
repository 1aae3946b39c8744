"""Rows of ink as traces: pieces of path, each with the four inputs that shape its particles."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkd_protocols.ink import PRESSURE, WIDTH, Rows, T, X, Y

# `speed`, `breadth`, `strength` and `flow` run from 0 to 1.
TRACE = np.dtype(
    [
        *((name, "f4") for name in ("x", "y", "length", "way_x", "way_y", "width")),
        *((name, "f4") for name in ("speed", "breadth", "strength", "flow")),
        *((name, "f4") for name in ("strand", "strands", "spacing", "seconds", "births")),
        *((name, "i4") for name in ("color", "stroke")),
    ]
)

# Each of these is where its input reaches a half.
MIDDLING_SPEED_MM_S = 60.0
MIDDLING_WIDTH_MM = 2.0
HALF_DRY_AFTER_MM = 150.0

BIRTHS_PER_MM = 30.0
BIRTHS_PER_S = 300.0  # so that a resting pen bleeds too
STRANDS_PER_S = 4.0
# Samples can share a time, or follow a long silence.
SHORTEST_S, LONGEST_S = 0.001, 0.1
GOLDEN_ANGLE = 2.4


class Tracer:
    """Follows one stroke, however its rows are split between calls."""

    def __init__(self, first_strand: float) -> None:
        self._last: Rows | None = None
        self._written_mm = 0.0
        self._strand = first_strand

    def follow(self, points: ArrayLike, wetness: float) -> NDArray[np.void]:
        rows = np.asarray(points, np.float64)
        if self._last is None:
            # The landing counts as a short rest, or a dot would shed nothing.
            self._last = rows[0].copy()
            self._last[T] -= LONGEST_S
        before = np.vstack([self._last, rows[:-1]])
        moved = rows - before
        length_mm = np.hypot(moved[:, X], moved[:, Y])
        took_s = moved[:, T].clip(SHORTEST_S, LONGEST_S)
        speed_mm_s, width_mm = length_mm / took_s, rows[:, WIDTH]
        breadth = width_mm / (width_mm + MIDDLING_WIDTH_MM)
        written_mm = self._written_mm + length_mm.cumsum()
        spacing_mm = 2.6 + 0.8 * width_mm
        strands = length_mm / spacing_mm + STRANDS_PER_S * took_s * (length_mm == 0)
        strand = self._strand + strands.cumsum()
        way = np.where(length_mm > 0, np.arctan2(moved[:, Y], moved[:, X]), GOLDEN_ANGLE * strand)
        self._last, self._written_mm, self._strand = rows[-1], written_mm[-1], strand[-1]

        traces = np.zeros(len(rows), TRACE)
        traces["x"], traces["y"], traces["length"] = before[:, X], before[:, Y], length_mm
        traces["way_x"], traces["way_y"], traces["width"] = np.cos(way), np.sin(way), width_mm
        traces["speed"] = speed_mm_s / (speed_mm_s + MIDDLING_SPEED_MM_S)
        traces["breadth"], traces["strength"] = breadth, rows[:, PRESSURE]
        traces["flow"] = wetness / (1 + written_mm / HALF_DRY_AFTER_MM)
        traces["strand"], traces["strands"] = strand - strands, strands
        traces["spacing"], traces["seconds"] = spacing_mm, took_s
        # Breadth drives density.
        traces["births"] = (BIRTHS_PER_MM * length_mm + BIRTHS_PER_S * took_s) * (
            0.5 + 1.5 * breadth
        )
        return traces
