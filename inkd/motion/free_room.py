"""Where on the sheet a robot has drawn, and where there is still room."""

import itertools
import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inkd.motion.layout import Layout
from inkd.motion.line import XYZ
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import DOWN, Trajectory
from inkd_protocols.ink import Rows

CELL_MM = 4.0
GAP_MM = 4.0  # between marks, beyond half the brush's width


class FreeRoom:
    def __init__(self) -> None:
        self._used: set[tuple[int, ...]] = set()  # columns and rows, from the bottom left

    @property
    def is_blank(self) -> bool:
        return not self._used

    def note(self, trajectory: Trajectory, setup: Setup) -> None:
        """The whole box round its marks is taken."""
        is_down = trajectory[:, DOWN] > 0
        is_down[:-1] |= is_down[1:]
        if is_down.any():
            cells = (setup.plane.to_paper(trajectory[is_down, XYZ])[:, :2] // CELL_MM).astype(int)
            spans = map(range, cells.min(axis=0), cells.max(axis=0) + 1)
            self._used.update(itertools.product(*spans))

    def is_taken(self, places: Rows) -> bool:
        """Any of them, on the paper."""
        return not self._used.isdisjoint(map(tuple, (places // CELL_MM).astype(int).tolist()))

    def place(self, side_mm: float, setup: Setup, layout: Layout) -> Rows | None:
        """The middle of a free square, with y down: the lowest, and then the leftmost."""
        paper_mm = setup.paper_for(layout)
        gap = math.ceil((GAP_MM + setup.ladder.widest_mm / 2) / CELL_MM)
        side, first = math.ceil(side_mm / CELL_MM), math.ceil(layout.margin_mm / CELL_MM)
        shape = (np.subtract(paper_mm, layout.margin_mm) // CELL_MM).astype(int) - first
        if (shape < side).any():
            return None
        used = np.zeros(shape + 2 * gap, bool)
        cells = np.array(list(self._used), int).reshape(-1, 2) - first + gap
        used[*cells[((cells >= 0) & (cells < used.shape)).all(axis=1)].T] = True
        for axis in (0, 1):
            used = np.asarray(sliding_window_view(used, side + 2 * gap, axis).any(axis=-1))
        if used.all():
            return None
        up_mm, right_mm = (np.argwhere(~used.T)[0] + first + side / 2) * CELL_MM
        return np.array([right_mm, paper_mm[1] - up_mm])
