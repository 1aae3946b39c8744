"""The quickest way along a curve, by a backward and a forward pass.

The pace is the square of the cells passed in a second, and changes linearly through a cell. On a
quadratic cell the acceleration vector is then linear too, so a limit that holds at both ends holds
everywhere between. Differences of rows are means of the true rates, and keep the limits as well.
"""

import math

import numpy as np

from inkd.kernel import Flags, kernel
from inkd_protocols.ink import Rows

# Each limit's first axis, and the one after its last.
GROUPS = ((0, 2), (2, 3), (3, 5))
# Quicker cells would gain nothing, and could make steps too short to differentiate.
SHORTEST_CELL_S = 5e-5


@kernel
def highest_paces(points: Rows, least_s: Rows, speeds: Rows, accelerations: Rows) -> Rows:
    """At each end of a cell, the highest pace from which all the rest can be followed."""
    cells = len(points) - 2
    paces = np.full(cells + 1, SHORTEST_CELL_S**-2)
    for cell in range(cells):
        # A pace that could be held through the whole cell.
        slowness = max(least_s[cell], SHORTEST_CELL_S) ** 2
        for group, (first, last) in enumerate(GROUPS):
            entering = leaving = bend = 0.0
            for axis in range(first, last):
                into = points[cell + 1, axis] - points[cell, axis]
                out = points[cell + 2, axis] - points[cell + 1, axis]
                entering += into**2
                leaving += out**2
                bend += (out - into) ** 2
            slowness = max(slowness, max(entering, leaving) / speeds[group] ** 2)
            slowness = max(slowness, math.sqrt(bend) / accelerations[group])
        paces[cell] = min(paces[cell], 1 / slowness)
        paces[cell + 1] = 1 / slowness
    for cell in range(cells - 1, -1, -1):
        if paces[cell] > paces[cell + 1]:
            gain = _greatest_gain(points, cell + 1, -1, paces[cell + 1], accelerations)
            paces[cell] = min(paces[cell], paces[cell + 1] + gain)
    return paces


@kernel
def accelerate(points: Rows, paces: Rows, accelerations: Rows) -> Rows:
    """Lowers `paces` to what can be reached from the first, and returns the time of each."""
    times_s = np.zeros(len(paces))
    for cell in range(len(paces) - 1):
        if paces[cell + 1] > paces[cell]:
            gain = _greatest_gain(points, cell + 1, 1, paces[cell], accelerations)
            paces[cell + 1] = min(paces[cell + 1], paces[cell] + gain)
        mean_rate = (math.sqrt(paces[cell]) + math.sqrt(paces[cell + 1])) / 2
        times_s[cell + 1] = times_s[cell] + 1 / mean_rate
    return times_s


@kernel
def _greatest_gain(points: Rows, middle: int, way: int, pace: float, accelerations: Rows) -> float:
    """How much the pace may rise through the cell round a point, forwards or backwards."""
    gain = SHORTEST_CELL_S**-2
    for group, (first, last) in enumerate(GROUPS):
        # The acceleration is bend * pace + lever * gain, with another lever at each end.
        for bends in (0.0, 1.5):
            square = cross = bend_square = 0.0
            for axis in range(first, last):
                into = points[middle, axis] - points[middle - way, axis]
                bend = points[middle + way, axis] - points[middle, axis] - into
                lever = into / 2 + bends * bend
                square += lever**2
                cross += lever * bend * pace
                bend_square += bend**2
            if square > 1e-24:
                room = max(0.0, accelerations[group] ** 2 - bend_square * pace**2)
                gain = min(gain, (math.sqrt(cross**2 + square * room) - cross) / square)
    return max(gain, 0.0)


@kernel
def sampled(points: Rows, paces: Rows, times_s: Rows, touching: Flags, step_s: float) -> Rows:
    """Rows of time, pose and touch: even steps, with a row wherever the touch changes."""
    cells = len(touching)
    rows = np.zeros((int((times_s[cells] - times_s[0]) / step_s) + cells + 2, 7))
    rows[0, 0], rows[0, 6] = times_s[0], touching[0]
    for axis in range(5):
        rows[0, axis + 1] = (points[0, axis] + points[1, axis]) / 2
    count, start = 1, 0
    for end in range(1, cells + 1):
        if end < cells and touching[end] == touching[start]:
            continue
        steps = math.ceil((times_s[end] - times_s[start]) / step_s)
        cell = start
        for left in range(steps - 1, -1, -1):
            t_s = times_s[end] - (times_s[end] - times_s[start]) * left / steps
            while cell < end - 1 and times_s[cell + 1] < t_s:
                cell += 1
            since_s = t_s - times_s[cell]
            part = since_s * (
                math.sqrt(paces[cell]) + since_s * (paces[cell + 1] - paces[cell]) / 4
            )
            part = part if left else 1.0
            for axis in range(5):
                middle = points[cell + 1, axis]
                rows[count, axis + 1] = (
                    middle
                    + (points[cell, axis] - middle) * (1 - part) ** 2 / 2
                    + (points[cell + 2, axis] - middle) * part**2 / 2
                )
            rows[count, 0], rows[count, 6] = t_s, touching[start]
            count += 1
        start = end
    return rows[:count].copy()
