"""Turns the points' moves into moved ink: smoothly, and with late strokes and dots in place."""

import math

import numpy as np

from inkd.kernel import Integers, kernel
from inkd_protocols.ink import Rows

KNIT_UNITS, KNIT_POINTS = 0.06, 6
DOT_UNITS, COMMA_UNITS = 0.45, 0.7
# A gap this wide may be a space, and can lose only this share of itself.
SPACE_UNITS, SPACE_LOSS = 0.5, 0.2
# A late stroke follows the settled ink that lies within about this distance.
FOLLOW_UNITS = 1.5
# Ink further apart than this along the pen's path is not compared, which keeps the work linear.
NEIGHBOURS = 400


@kernel
def knit(points: Rows, moves: Rows, unit_mm: float, longest_mm: float) -> Rows:
    """Blurs moves where points crowd, as in a corner, and shortens long ones softly."""
    knitted = np.empty((len(points), 2))
    for point in range(len(points)):
        x, y, _ = _nearby_move(points, moves, len(points), point, KNIT_UNITS * unit_mm, KNIT_POINTS)
        gain = (1 + ((x * x + y * y) / longest_mm**2) ** 2) ** -0.25
        knitted[point, 0], knitted[point, 1] = gain * x, gain * y
    return knitted


@kernel
def follow_settled(points: Rows, moves: Rows, settled: Rows, unit_mm: float) -> None:
    """The first points have moved by `settled` for good. The rest keep their place beside them."""
    count = len(settled)
    for point in range(count):
        for axis in range(2):
            moves[point, axis] = settled[point, axis] - moves[point, axis]
    for point in range(count, len(points)):
        x, y, weight = _nearby_move(points, moves, count, point, FOLLOW_UNITS * unit_mm, NEIGHBOURS)
        moves[point, 0] += x * min(weight, 1.0)
        moves[point, 1] += y * min(weight, 1.0)
    for point in range(count):
        moves[point, 0], moves[point, 1] = settled[point, 0], settled[point, 1]


@kernel
def carry_dots(points: Rows, ends: Integers, moves: Rows, settled: int, unit_mm: float) -> None:
    """A dot or a comma moves whole, and with the nearest ink of a larger stroke."""
    is_dot, first = np.empty(len(points), np.bool_), 0
    for end in ends:
        extent_mm = dx = dy = 0.0
        for point in range(first, end):
            dx, dy = points[point, 0] - points[first, 0], points[point, 1] - points[first, 1]
            extent_mm = max(extent_mm, math.sqrt(dx * dx + dy * dy))
        is_upright = abs(dy) > abs(dx)
        is_dot[first:end] = extent_mm < (COMMA_UNITS if is_upright else DOT_UNITS) * unit_mm
        first = end
    for stroke, end in enumerate(ends):
        first = ends[stroke - 1] if stroke else 0
        if first < settled or not is_dot[first]:
            continue
        x, y = points[first:end, 0].mean(), points[first:end, 1].mean()
        move_x, move_y, least = 0.0, 0.0, 1e30
        for other in range(len(points)):
            squared = (points[other, 0] - x) ** 2 + (points[other, 1] - y) ** 2
            if squared < least and not is_dot[other]:
                move_x, move_y, least = moves[other, 0], moves[other, 1], squared
        moves[first:end, 0], moves[first:end, 1] = move_x, move_y


@kernel
def keep_spaces(points: Rows, ends: Integers, moves: Rows, settled: int, unit_mm: float) -> None:
    """Two words written close together are neatened as one, which must not join them."""
    x = points[:, 0]
    for end in ends[:-1]:
        before, after = x[:end].argmax(), end + x[end:].argmin()
        gap_mm = x[after] - x[before]
        lost_mm = moves[before, 0] - moves[after, 0] - SPACE_LOSS * gap_mm
        if end >= settled and gap_mm > SPACE_UNITS * unit_mm and lost_mm > 0:
            back_mm = 0.0 if settled else lost_mm * (1 - end / len(points))
            moves[:end, 0] -= back_mm
            moves[end:, 0] += lost_mm - back_mm


@kernel
def _nearby_move(
    points: Rows, moves: Rows, count: int, point: int, sigma_mm: float, reach: int
) -> tuple[float, float, float]:
    """The mean move of those of the first `count` points that lie near one, and their weight."""
    x, y, total = 0.0, 0.0, 1e-12
    for other in range(max(0, point - reach), min(count, point + reach + 1)):
        dx, dy = points[other, 0] - points[point, 0], points[other, 1] - points[point, 1]
        exponent = (dx * dx + dy * dy) / (2 * sigma_mm**2)
        if exponent < 4:
            weight = math.exp(-exponent)
            x, y = x + weight * moves[other, 0], y + weight * moves[other, 1]
            total += weight
    return x / total, y / total, total


@kernel
def displace(samples: Rows, faired: Rows, places: Rows, moves: Rows, fairing: float) -> Rows:
    """The samples, faired by a share and moved along a spline through their points' moves."""
    moved, last = samples.copy(), len(moves) - 1
    for row in range(len(samples)):
        point = min(int(places[row]), last - 1)
        s = places[row] - point
        for axis in range(2):
            b, c = moves[point, axis], moves[point + 1, axis]
            a = moves[point - 1, axis] if point else 2 * b - c
            d = moves[point + 2, axis] if point + 1 < last else 2 * c - b
            bend = (1 - s) * (2 * b - a - c) + s * (2 * c - b - d)
            moved[row, axis] += fairing * (faired[row, axis] - samples[row, axis])
            moved[row, axis] += b + s * (c - b) + 0.5 * s * (1 - s) * bend
    return moved
