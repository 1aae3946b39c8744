"""Timed moves, each from rest to rest, that have passed the gate."""

import math
from collections.abc import Sequence

import numpy as np

from inkd.motion import safety
from inkd.motion.handle import stroke_path
from inkd.motion.limits import TOLERANCE_MM
from inkd.motion.line import TILTS, XYZ
from inkd.motion.setup import Setup
from inkd.motion.timing import timed
from inkd_drivers.robots.robot import COLUMNS, DOWN, T, Trajectory, X
from inkd_protocols.ink import InkError, Rows

Place = Sequence[float] | Rows  # x, y and z


def checked(trajectory: Trajectory, setup: Setup) -> Trajectory:
    safety.check(trajectory, setup.workspace, setup.limits)
    return trajectory


def joined(moves: Sequence[Trajectory], start_s: float = 0.0) -> Trajectory:
    """Each begins where the last one ended."""
    parts = [moves[0][:1].copy()]
    parts[0][0, T] = start_s
    for move in moves:
        if len(move) > 1:
            part = move[1:].copy()
            part[:, T] += parts[-1][-1, T] - move[0, T]
            parts.append(part)
    return np.concatenate(parts)


def through(places: Sequence[Place], setup: Setup) -> Trajectory:
    """Upright and in straight lines, with a stop at each place."""
    rows = np.zeros((len(places), COLUMNS))
    rows[:, XYZ] = places
    return stopping_at(rows, setup)


def stopping_at(rows: Rows, setup: Setup) -> Trajectory:
    safety.check_places(rows, setup.workspace)  # so that a refusal names the place that was asked
    return checked(joined([rows[:1], *_legs(rows, setup)]), setup)


def travel(start: Place, end: Place, setup: Setup) -> Trajectory:
    """Straight up if it is not yet lifted, across, and straight down. It clears the well."""
    return through(_waypoints(start, end, setup), setup)


def stroke(
    line: Rows, setup: Setup, start: Place | None = None, rhythm: bool = False, pause_s: float = 0.0
) -> Trajectory:
    """From a lifted place, or from above the stroke's start, until it is lifted and upright."""
    path = stroke_path(line, setup)
    places = _waypoints(path[0, XYZ] if start is None else start, path[0, XYZ], setup)
    there = np.zeros((len(places), COLUMNS))
    there[:, XYZ] = places
    there[max(len(there) - 2, 1) :, TILTS] = path[0, TILTS]
    # A servo must have arrived before the pen moves off, and a dab has nowhere to glide to.
    is_gliding = not setup.is_servo and len(line) >= 3
    parts = [path] if is_gliding else [path[:2], path[1:-1], path[-2:]]
    drawn = [timed(part, setup.limits, part[:, T] if rhythm else None) for part in parts]
    coming = [there[:1], *_legs(there, setup)]
    if pause_s:  # the writer's, which is spent in the air, where a wet brush cannot blot
        in_air_s = sum(np.diff(move[:, T]) @ (1 - move[1:, DOWN]) for move in coming + drawn)
        if pause_s > in_air_s + setup.limits.step_s:
            coming.append(coming[-1][[-1, -1]])
            coming[-1][1, T] += pause_s - in_air_s
    upright = path[[-1, -1]]
    upright[1, TILTS] = 0
    return checked(joined([*coming, *drawn, *_legs(upright, setup)]), setup)


def dip(start: Place | None, setup: Setup) -> Trajectory:
    """Rise, dip, wipe on the rim, and rise again."""
    assert setup.well_mm is not None
    over = setup.above(*setup.well_mm[:2], setup.rise_mm)
    places = _waypoints(over if start is None else start, over, setup)
    if setup.is_switched:
        rows = np.zeros((len(places) + 2, COLUMNS))
        rows[:, XYZ], rows[-2, DOWN] = [*places, setup.above(*over[:2], 0), over], 1
        return stopping_at(rows, setup)
    places.append(setup.well_mm)
    last = setup.wipe_mm or setup.well_mm
    if last[2] > setup.above(*last[:2], setup.rise_mm)[2]:
        raise InkError("the well is higher than rise_mm: raise that, to clear its rim")
    if setup.wipe_mm:
        places += [(*setup.well_mm[:2], setup.wipe_mm[2]), setup.wipe_mm]
    return through([*places, setup.above(*last[:2], setup.rise_mm)], setup)


def _waypoints(start: Place, end: Place, setup: Setup) -> list[Place]:
    if math.dist(start[:2], end[:2]) < 1e-8:
        return [start, end]
    ends = np.array([start, end], np.float64)
    heights_mm = [z - setup.above(x, y, 0)[2] for x, y, z in ends.tolist()]
    least_mm = setup.lift_mm
    if setup.well_mm and (setup.is_off_paper(ends) or max(heights_mm) > least_mm + TOLERANCE_MM):
        least_mm = setup.rise_mm
    raised = [
        setup.above(x, y, least_mm) if height_mm < least_mm - TOLERANCE_MM else (x, y, z)
        for (x, y, z), height_mm in zip(ends.tolist(), heights_mm, strict=True)
    ]
    return [start, *raised, end]


def _legs(rows: Rows, setup: Setup) -> list[Trajectory]:
    """From each row to the next, where they differ."""
    poses = rows[:, X:DOWN].tolist()
    moving = [row for row in range(len(rows) - 1) if poses[row] != poses[row + 1]]
    return [timed(rows[row : row + 2], setup.limits) for row in moving]
