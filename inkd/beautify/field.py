"""Moves ink as if the paper were stretched, so that what touched still touches."""

import math

import numpy as np

from inkd.beautify.kernel import Integers, kernel
from inkd_protocols.ink import Rows

KNIT_UNITS = 0.06
# A late stroke follows the settled ink that lies within about this distance.
FOLLOW_UNITS = 1.5
# Ink further apart than this along the pen's path is not compared, which keeps the work linear.
NEIGHBOURS = 400


@kernel
def knit(points: Rows, ends: Integers, moves: Rows, unit_mm: float, longest_mm: float) -> Rows:
    """Blurs moves across the page, and shortens long ones softly."""
    knitted = np.empty((len(points), 2))
    for point in range(len(points)):
        x, y, _ = _nearby_move(points, moves, len(points), point, KNIT_UNITS * unit_mm)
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
        x, y, weight = _nearby_move(points, moves, count, point, FOLLOW_UNITS * unit_mm)
        moves[point, 0] += x * min(weight, 1.0)
        moves[point, 1] += y * min(weight, 1.0)
    for point in range(count):
        moves[point, 0], moves[point, 1] = settled[point, 0], settled[point, 1]


@kernel
def _nearby_move(
    points: Rows, moves: Rows, count: int, point: int, sigma_mm: float
) -> tuple[float, float, float]:
    """The mean move of those of the first `count` points that lie near one, and their weight."""
    x, y, total = 0.0, 0.0, 1e-12
    for other in range(max(0, point - NEIGHBOURS), min(count, point + NEIGHBOURS)):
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
