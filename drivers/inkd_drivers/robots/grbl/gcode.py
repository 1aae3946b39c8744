"""G-code, for files and for streaming alike. It is made of numbers and fixed words only."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from inkd_drivers.robots.grbl.settings import GrblSettings
from inkd_drivers.robots.robot import DOWN, Position, T, Trajectory, X, Z
from inkd_drivers.robots.timeline import plotter_rows, position_in
from inkd_protocols.ink import Rows

MODES = "G17G21G90G94"  # the xy plane, millimetres, absolute, feed per minute
# On each axis. At 1,000 mm/s² a line then lasts 15 ms or more, and an 8-bit board needs 5.
_TOLERANCE_MM = 0.03
_SHORTEST_DWELL_S = 0.02
_SHORTEST_MOVE_MM = 0.0005
_SLOWEST_MM_MIN = 1.0  # GRBL's own floor
_PLAIN = ".12g"  # of a rounded number: no trailing zero, and no exponent


def gcode_of(trajectory: Trajectory, settings: GrblSettings) -> str:
    """A whole program, in work coordinates. It goes to the first row's height before it travels."""
    writer, knots = Writer(settings), knots_of(trajectory)
    x, y, z = position_in(trajectory[0])
    approach = _feed(settings.speed_mm_s or settings.lift_speed_mm_s)
    start = [MODES, *writer.lift(z), f"G1X{_number(x)}Y{_number(y)}{approach}"]
    return "\n".join([*start, *chain.from_iterable(writer.lines(knots)), "M2", ""])


def knots_of(trajectory: Trajectory) -> Trajectory:
    """Few of its rows, whose lines at every moment are within the tolerance of the plan.

    Each row passed narrows the velocities that a move from the last knot may have. That is done
    for every row of a page, so the axes are written out and nothing is called.
    """
    rows = plotter_rows(trajectory)
    is_still = (rows[1:, X : Z + 1] == rows[:-1, X : Z + 1]).all(axis=1)
    turns = np.diff(2 * rows[1:, DOWN] + is_still, prepend=-1) != 0
    times, xs, ys, zs = rows[:, : Z + 1].T.tolist()
    t0 = x0 = y0 = z0 = low_x = high_x = low_y = high_y = low_z = high_z = 0.0
    knots = []
    for row, is_turn in enumerate(turns.tolist(), 1):
        t, x, y, z = times[row] - t0, xs[row] - x0, ys[row] - y0, zs[row] - z0
        if is_turn or not (
            low_x <= x / t <= high_x and low_y <= y / t <= high_y and low_z <= z / t <= high_z
        ):
            knots.append(knot := row - 1)
            t0, x0, y0, z0 = times[knot], xs[knot], ys[knot], zs[knot]
            t, x, y, z = times[row] - t0, xs[row] - x0, ys[row] - y0, zs[row] - z0
            low_x = low_y = low_z = -math.inf
            high_x = high_y = high_z = math.inf
        low_x = low if (low := (x - _TOLERANCE_MM) / t) > low_x else low_x
        low_y = low if (low := (y - _TOLERANCE_MM) / t) > low_y else low_y
        low_z = low if (low := (z - _TOLERANCE_MM) / t) > low_z else low_z
        high_x = high if (high := (x + _TOLERANCE_MM) / t) < high_x else high_x
        high_y = high if (high := (y + _TOLERANCE_MM) / t) < high_y else high_y
        high_z = high if (high := (z + _TOLERANCE_MM) / t) < high_z else high_z
    return rows[[*knots, -1]]


class Writer:
    """With an `offset`, in machine coordinates, which no work offset can shift."""

    def __init__(self, settings: GrblSettings, offset: Position | None = None) -> None:
        self._settings = settings
        self._motion = "G53G1" if offset else "G1"
        self._offset = offset or (0.0, 0.0, 0.0)
        self._is_down = False

    def lines(self, knots: Trajectory) -> Iterator[list[str]]:
        """For each move from one knot to the next."""
        axes, steps = self._settings.axes, np.diff(knots, axis=0)
        lengths_mm = np.linalg.norm(steps[:, X : X + axes], axis=1)
        ends = (knots[1:, X : Z + 1] + self._offset)[:, :axes].round(3) + 0.0  # and so no -0
        words = zip(*ends.T.tolist(), _feeds(lengths_mm / steps[:, T]).tolist(), strict=True)
        move = self._motion + "".join(f"{letter}%{_PLAIN}" for letter in "XYZ"[:axes] + "F")
        dwells_s = steps[:, T] * ~steps[:, X : Z + 1].any(axis=1)
        downs = (knots[1:, DOWN] > 0) & (self._settings.pen == "servo")
        for numbers, length_mm, dwell_s, is_down in zip(
            words, lengths_mm.tolist(), dwells_s.tolist(), downs.tolist(), strict=True
        ):
            lines = [] if is_down == self._is_down else self._pen(is_down)
            if length_mm >= _SHORTEST_MOVE_MM:
                lines.append(move % numbers)
            elif dwell_s >= _SHORTEST_DWELL_S:
                lines.append(f"G4P{_number(dwell_s)}")
            yield lines

    def lift(self, z_mm: float) -> list[str]:
        if self._settings.pen == "servo":
            return self._pen(is_down=False)
        feed = _feed(self._settings.lift_speed_mm_s)
        return [f"{self._motion}Z{_number(z_mm + self._offset[2])}{feed}"]

    def lift_by(self, rise_mm: float) -> list[str]:
        return [f"G91G1Z{_number(rise_mm)}{_feed(self._settings.lift_speed_mm_s)}", "G90"]

    def _pen(self, is_down: bool) -> list[str]:
        self._is_down, settings = is_down, self._settings
        command = settings.pen_down if is_down else settings.pen_up
        return [command, f"G4P{_number(settings.pen_wait_s)}"]


def _feeds(speeds_mm_s: Rows | float) -> Rows:
    # Rounded down, so that no limit is passed.
    feeds: Rows = np.maximum(np.floor(speeds_mm_s * 600 + 1e-6) / 10, _SLOWEST_MM_MIN)
    return feeds


def _feed(speed_mm_s: float) -> str:
    return f"F{_feeds(speed_mm_s):{_PLAIN}}"


def _number(value: float) -> str:
    return f"{round(value, 3):z{_PLAIN}}"
