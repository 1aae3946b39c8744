"""The smooth curve that stands for a path: a quadratic B-spline on evenly spaced control points.

A cell of the curve runs from the middle of one pair of points to the middle of the next. A pair
of equal points is a place of rest.

The kernels are plain loops, since numba takes seconds to compile an assignment to a slice.
"""

import math

import numpy as np

from inkd.kernel import Flags, kernel
from inkd_protocols.ink import Rows

AXES = 5  # x, y, z and the two tilts
# Distances weigh z double, since depth sets the width, and 2 degrees of tilt as 0.1 mm.
WEIGHTS = (1.0, 1.0, 2.0, 0.05, 0.05)
SPACING_MM = 0.1
# Wiggles much shorter than 2 pi times this go, as far as the tolerance allows.
SMOOTHING_MM = 1.0
ROUNDS = 7
# Each round aims inside the allowance, so that the last has little left to cut off.
AIM = 0.8


@kernel
def arcs_along(poses: Rows) -> Rows:
    arcs = np.zeros(len(poses))
    for row in range(1, len(poses)):
        arcs[row] = arcs[row - 1] + _distance(poses, row, poses, row - 1)
    return arcs


@kernel
def control_points(
    poses: Rows, arcs: Rows, first_pair: Rows, first_arcs: Rows, end: float, tolerance: float
) -> tuple[Rows, Rows]:
    """The points, and the arc of each, from a given pair to rest at the arc `end`."""
    start = first_arcs[1]
    spans = max(1, math.ceil((end - start) / SPACING_MM))
    spacing = (end - start) / spans
    at = np.zeros(spans + 3)
    for index in range(spans):
        at[index + 1] = start + spacing * index
    at[0], at[-2], at[-1] = first_arcs[0], end, end
    targets, cut = _resampled(poses, arcs, at)
    allowances = _allowances(targets, cut, tolerance)
    for axis in range(AXES):
        targets[0, axis], targets[1, axis] = first_pair[0, axis], first_pair[1, axis]
    points = _smoothed(targets, allowances)
    # A path along the edge of the bed must not swing out over it.
    for axis in range(AXES):
        low = high = targets[0, axis]
        for index in range(len(targets)):
            low, high = min(low, targets[index, axis]), max(high, targets[index, axis])
        for index in range(len(points)):
            points[index, axis] = min(max(points[index, axis], low), high)
    return points, at


@kernel
def touching_cells(down: Rows, arcs: Rows, at: Rows) -> Flags:
    """A cell touches if any of its path does, so that no dot is lost."""
    touching = np.zeros(len(at) - 2, np.bool_)
    row = 1
    while row < len(arcs) and arcs[row] < (at[0] + at[1]) / 2:
        row += 1
    for cell in range(len(touching)):
        end = (at[cell + 1] + at[cell + 2]) / 2
        while row < len(arcs):
            touching[cell] |= down[row] > 0
            if arcs[row] > end:
                break
            row += 1
    return touching


@kernel
def _distance(these: Rows, this: int, those: Rows, that: int) -> float:
    square = 0.0
    for axis in range(AXES):
        square += (WEIGHTS[axis] * (these[this, axis] - those[that, axis])) ** 2
    return math.sqrt(square)


@kernel
def _resampled(poses: Rows, arcs: Rows, at: Rows) -> tuple[Rows, Rows]:
    """The path at each arc, and how far it strays from the chord that leads there."""
    targets, cut = np.zeros((len(at), AXES)), np.zeros(len(at))
    on_chord, row = np.zeros((1, AXES)), 0
    while row < len(arcs) - 1 and arcs[row] < at[0]:
        row += 1
    for index in range(len(at)):
        passed = row
        while row < len(arcs) - 1 and arcs[row] < at[index]:
            row += 1
        before = max(row - 1, 0)
        back = (arcs[row] - at[index]) / max(arcs[row] - arcs[before], 1e-12)
        back = min(max(back, 0.0), 1.0)
        for axis in range(AXES):
            targets[index, axis] = poses[row, axis] + back * (
                poses[before, axis] - poses[row, axis]
            )
        for corner in range(passed, row):
            back = (at[index] - arcs[corner]) / max(at[index] - at[index - 1], 1e-12)
            for axis in range(AXES):
                chord = targets[index - 1, axis] - targets[index, axis]
                on_chord[0, axis] = targets[index, axis] + back * chord
            cut[index] = max(cut[index], _distance(poses, corner, on_chord, 0))
    return targets, cut


@kernel
def _allowances(targets: Rows, cut: Rows, tolerance: float) -> Rows:
    """How far each point may move: the tolerance, less what chords and blends cut off nearby."""
    allowances = np.full(len(targets), tolerance)
    for index in range(1, len(targets) - 1):
        square = 0.0
        for axis in range(AXES):
            bend = targets[index - 1, axis] - 2 * targets[index, axis] + targets[index + 1, axis]
            square += (WEIGHTS[axis] * bend) ** 2
        left = tolerance - math.sqrt(square) / 8 - max(cut[index], cut[index + 1])
        for near in range(index - 1, index + 2):
            allowances[near] = min(allowances[near], left)
    return allowances


@kernel
def _smoothed(targets: Rows, allowances: Rows) -> Rows:
    """A smoothing spline, pulled harder in each round towards the targets that it misses."""
    count = len(targets)
    least_pull = (SPACING_MM / SMOOTHING_MM) ** 4
    pulls = np.full(count, least_pull)
    # At rest the direction is free, so the repeated point takes no part.
    first = 1 if _distance(targets, 0, targets, 1) == 0 else 0
    pulls[0] = pulls[1] = pulls[-2] = pulls[-1] = 1e9
    points = targets.copy()
    for _ in range(ROUNDS):
        _solve(targets[first:-1], pulls[first:-1], points[first:-1])
        worst = 0.0
        for index in range(2, count - 2):
            miss = _distance(points, index, targets, index) / allowances[index]
            worst = max(worst, miss)
            pulls[index] = max(least_pull, pulls[index] * min(max(miss / AIM, 0.7), 4.0) ** 3)
        if worst <= 1:
            break
    for index in range(2, count - 2):
        miss = _distance(points, index, targets, index) / allowances[index]
        if miss > 1:
            for axis in range(AXES):
                offset = points[index, axis] - targets[index, axis]
                points[index, axis] = targets[index, axis] + offset / miss
    for index in (0, 1, count - 2, count - 1):
        for axis in range(AXES):
            points[index, axis] = targets[index, axis]
    return points


@kernel
def _solve(targets: Rows, pulls: Rows, points: Rows) -> None:
    """Least squared second differences plus pulled squared misses, by a five-band LDL'."""
    count = len(targets)
    # Two rows of padding at each end stand for the neighbours that are not there.
    pivots, near, far = np.full(count + 2, 1.0), np.zeros(count + 2), np.zeros(count + 2)
    offsets = np.zeros((count + 4, AXES))
    for index in range(count):
        row = index + 2
        # Which of the second differences centred before, on and after this point exist.
        before, on, after = 1.0 * (index > 1), 1.0 * (0 < index < count - 1), 1.0 * (row < count)
        carried = near[row - 1] * pivots[row - 1]
        pivots[row] = pulls[index] + before + 4 * on + after
        pivots[row] -= near[row - 1] * carried + far[row - 2] ** 2 * pivots[row - 2]
        near[row] = (-2 * (on + after) - far[row - 1] * carried) / pivots[row]
        far[row] = after / pivots[row]
        for axis in range(AXES):
            offsets[row, axis] = (
                pulls[index] * (targets[index, axis] - targets[0, axis])
                - near[row - 1] * offsets[row - 1, axis]
                - far[row - 2] * offsets[row - 2, axis]
            )
    for row in range(count + 1, 1, -1):
        for axis in range(AXES):
            offsets[row, axis] = (
                offsets[row, axis] / pivots[row]
                - near[row] * offsets[row + 1, axis]
                - far[row] * offsets[row + 2, axis]
            )
            points[row - 2, axis] = targets[0, axis] + offsets[row, axis]
