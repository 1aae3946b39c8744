"""Where the nib went: discs joined by straight, tapering pieces. Every picture starts from these.

Sparse samples are joined by the same cubic as in the viewer, and dense ones are thinned.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkd.kernel import Flags, Integers, kernel
from inkd_protocols.ink import Rows

FLATNESS_MM = 0.005  # how far a straight piece may lie from the curve that it stands for
_CLOSEST_MM = 0.04  # nearer samples add only noise to the direction
_CORNER_COS = math.cos(1.2)  # a sharper turn between samples was meant, and is not rounded off
_MAX_PIECES = 24
_MAX_SKIPPED = 16  # keeps thinning linear in time


class Trails(NamedTuple):
    discs: Rows  # x, y and radius in millimetres, for all strokes at once
    bounds: Integers  # stroke i is discs[bounds[i] : bounds[i + 1]]


def trails(strokes: Sequence[Rows], widths_mm: Sequence[Rows], curved: Sequence[bool]) -> Trails:
    """Each stroke is one or more rows that begin with x and y. A ruled shape is not `curved`."""
    bounds = np.cumsum([0, *map(len, strokes)])
    if not strokes:
        return Trails(np.empty((0, 3)), bounds)
    discs = np.empty((bounds[-1], 3))
    discs[:, :2] = np.concatenate(strokes)[:, :2]
    discs[:, 2] = np.concatenate(widths_mm) / 2
    _drop_repeats(discs, bounds)
    discs = _curve(discs, bounds, np.array(curved, np.bool_))
    _thin(discs, bounds)
    return Trails(discs[: bounds[-1]], bounds)


@kernel
def _drop_repeats(discs: Rows, bounds: Integers) -> None:
    kept = first = 0
    for stroke in range(1, len(bounds)):
        for i in range(first, bounds[stroke]):
            x, y, radius = discs[i, 0], discs[i, 1], discs[i, 2]
            gap_mm2 = (x - discs[kept - 1, 0]) ** 2 + (y - discs[kept - 1, 1]) ** 2
            if i == first or gap_mm2 >= _CLOSEST_MM**2:
                discs[kept, 0], discs[kept, 1], discs[kept, 2] = x, y, radius
                kept += 1
            else:
                # A pen that presses harder on one spot makes a bigger dot.
                discs[kept - 1, 2] = max(discs[kept - 1, 2], radius)
        first, bounds[stroke] = bounds[stroke], kept


@kernel
def _bend_rad(x: float, y: float, next_x: float, next_y: float) -> float:
    """From a chord to the tangent that it shares with its neighbour; 0 at a corner."""
    along, across = x * next_x + y * next_y, x * next_y - y * next_x
    if along <= 0 or along**2 < _CORNER_COS**2 * (along**2 + across**2):
        return 0.0
    along += x * x + y * y
    # Snell's approximation of the angle, since atan2 would take most of the time.
    return 3 * across / (2 * math.sqrt(along**2 + across**2) + along)


@kernel
def _curve(discs: Rows, bounds: Integers, curved: Flags) -> Rows:
    leave, arrive = np.zeros(bounds[-1]), np.zeros(bounds[-1])
    pieces = np.ones(bounds[-1], np.int64)
    for stroke in range(len(curved)):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        for i in range(first, last if curved[stroke] else first):
            x, y = discs[i, 0], discs[i, 1]
            dx, dy = discs[i + 1, 0] - x, discs[i + 1, 1] - y
            if i > first:
                leave[i] = _bend_rad(dx, dy, x - discs[i - 1, 0], y - discs[i - 1, 1])
            if i + 1 < last:
                arrive[i] = _bend_rad(dx, dy, discs[i + 2, 0] - x - dx, discs[i + 2, 1] - y - dy)
            bulge_mm = math.sqrt(dx * dx + dy * dy) * (abs(leave[i]) + abs(arrive[i])) / 8
            pieces[i] = min(1 + int(math.sqrt(bulge_mm / FLATNESS_MM)), _MAX_PIECES)

    curve, count, first = np.empty((pieces.sum(), 3)), 0, 0
    for stroke in range(1, len(bounds)):
        for i in range(first, bounds[stroke]):
            x, y, radius, to = discs[i, 0], discs[i, 1], discs[i, 2], min(i + 1, bounds[stroke] - 1)
            dx, dy, growth = discs[to, 0] - x, discs[to, 1] - y, discs[to, 2] - radius
            for piece in range(pieces[i]):
                share = piece / pieces[i]
                aside = share * (1 - share) * ((1 - share) * leave[i] - share * arrive[i])
                curve[count, 0] = x + share * dx - aside * dy
                curve[count, 1] = y + share * dy + aside * dx
                curve[count, 2] = radius + share * growth
                count += 1
        first, bounds[stroke] = bounds[stroke], count
    return curve


@kernel
def _thin(discs: Rows, bounds: Integers) -> None:
    """Drops each disc that the piece between its kept neighbours covers as well."""
    kept = first = 0
    for stroke in range(1, len(bounds)):
        anchor, last = first, bounds[stroke] - 1
        for i in range(first, last + 1):
            is_needed = i in (first, last) or i - anchor > _MAX_SKIPPED
            if not is_needed:
                x, y, radius = discs[kept - 1, 0], discs[kept - 1, 1], discs[kept - 1, 2]
                dx, dy, growth = discs[i + 1, 0] - x, discs[i + 1, 1] - y, discs[i + 1, 2] - radius
                per_mm2 = 1 / (dx * dx + dy * dy + 1e-12)
                for skipped in range(anchor + 1, i + 1):
                    off_x, off_y = discs[skipped, 0] - x, discs[skipped, 1] - y
                    share = min(max((off_x * dx + off_y * dy) * per_mm2, 0.0), 1.0)
                    error_mm2 = (off_x - share * dx) ** 2 + (off_y - share * dy) ** 2
                    error_mm2 += (discs[skipped, 2] - radius - share * growth) ** 2
                    is_needed |= error_mm2 > FLATNESS_MM**2
            if is_needed:
                for column in range(3):
                    discs[kept, column] = discs[i, column]
                anchor, kept = i, kept + 1
        first, bounds[stroke] = bounds[stroke], kept
