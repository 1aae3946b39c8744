"""What calibration draws. It all lies within 90 x 60 mm of the paper's bottom left corner."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkd.motion import moves
from inkd.motion.job import Job, sheet_of
from inkd.motion.layout import Layout
from inkd.motion.line import STEP_MM, XY
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import COLUMNS, DOWN, Trajectory, Z
from inkd_protocols.ink import Rows

RULE_MM = 40
_RUNGS = 5


def ladder(setup: Setup) -> tuple[Job, list[float]]:
    """Upright lines, the lightest on the left, and their depths."""
    setup = replace(setup, ladder_mm=(), trail_per_depth=0.0)
    depths_mm = (setup.ladder.deepest_mm * np.arange(1, _RUNGS + 1) / _RUNGS).round(3).tolist()
    lines = [_line((10 + 15 * n, 30), (10 + 15 * n, 10), mm) for n, mm in enumerate(depths_mm)]
    return _job(lines, setup), depths_mm


def drag(setup: Setup) -> Trajectory:
    """It ends with the brush still down, and its hairs trailing to the left."""
    depth_mm = setup.ladder.deepest_mm
    places = [(55, 48, setup.lift_mm), (55, 48, 0), (65, 48, -depth_mm), (85, 48, -depth_mm)]
    return moves.through(list(setup.plane.to_machine(np.array(places, float))), setup)


def letter_f(setup: Setup) -> Job:
    """No mirroring or turning leaves an F as it was. It stands on a rule of known length."""
    depth_mm = 0.0 if setup.is_servo else setup.ladder.deepest_mm / 2
    letter = [((20, 60), (20, 42)), ((20, 60), (32, 60)), ((20, 52), (28, 52))]
    ends = [*letter, ((10, 37), (10 + RULE_MM, 37))]
    return _job([_line(start, end, depth_mm) for start, end in ends], setup)


def _line(start: Sequence[float], end: Sequence[float], depth_mm: float) -> Rows:
    line = np.zeros((round(np.hypot(*np.subtract(end, start)) / STEP_MM) + 1, COLUMNS))
    line[:, XY], line[:, Z], line[:, DOWN] = np.linspace(start, end, len(line)), -depth_mm, 1
    return line


def _job(lines: list[Rows], setup: Setup) -> Job:
    return Job([sheet_of(lines, setup)], [], setup, Layout())
