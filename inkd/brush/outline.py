"""The shape that a round nib of changing width leaves, as polygons to fill by the nonzero rule.

A polygon runs up one side of the stroke and down the other, along the tangents between
neighbouring discs. On the outside of a turn it follows the disc; on the inside it stops where
the edges cross, or passes through the centre. It is thereby a sum of pieces that all wind the same
way, so a cusp or a crossing cannot cancel into a hole, and no corner is out of the nib's reach.

Directions are complex numbers of length 1, so that turning one needs no sine.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkd.brush.trail import Trails
from inkd.kernel import Floats, Integers, kernel
from inkd_protocols.ink import Rows

_SAG_MM = 0.004  # between an arc and its chords
_MIN_STEP_RAD, _MAX_STEP_RAD = 0.04, 0.5
# In place of a count of corners, on the inside of a turn: one where the edges cross, or three by
# way of the centre.
_CROSSING, _FOLD = -1, -3
_MAX_CROSSING_RAD = 1.6
_LEFT, _RIGHT = 0, 1


class Outlines(NamedTuple):
    corners: Rows  # x and y in millimetres, for all strokes at once
    bounds: Integers  # stroke i is the closed polygon corners[bounds[i] : bounds[i + 1]]


def outlines(trails: Trails) -> Outlines:
    return Outlines(*_polygons(*trails))


@kernel
def _angle(x: float, y: float) -> float:
    """atan2 to within 0.002, with no call or branch, so that loops round it use vectors."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    angle = ratio * (math.pi / 4 + (1 - ratio) * (0.2447 + 0.0663 * ratio))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@kernel
def _pieces(discs: Rows) -> Floats:
    """A column for the piece from each disc to the next, whether or not the pen is lifted there.

    The rows: the heading as x and y, the spread likewise, both as angles, the edges' length, and
    the step of an arc on the disc. The edges touch the discs at the spread either side of the
    heading. It is 0 or pi where one disc swallows the other.
    """
    flat, pieces = discs.ravel(), np.zeros((8, len(discs)), np.float32)
    for i in range(len(discs)):
        step_rad = math.sqrt(8 * _SAG_MM / (flat[3 * i + 2] + 1e-9))
        pieces[7, i] = min(max(step_rad, _MIN_STEP_RAD), _MAX_STEP_RAD)
    for i in range(len(discs) - 1):
        dx, dy = flat[3 * i + 3] - flat[3 * i], flat[3 * i + 4] - flat[3 * i + 1]
        dx = 1e-9 if abs(dx) < 1e-9 else dx
        per_mm = 1 / math.sqrt(dx * dx + dy * dy)
        cos = min(max((flat[3 * i + 2] - flat[3 * i + 5]) * per_mm, -1.0), 1.0)
        sin = math.sqrt(max(1 - cos * cos, 0.0))
        pieces[0, i], pieces[1, i], pieces[2, i], pieces[3, i] = dx * per_mm, dy * per_mm, cos, sin
        pieces[4, i], pieces[5, i], pieces[6, i] = _angle(dx, dy), _angle(cos, sin), sin / per_mm
    return pieces


@kernel
def _corner_count(sweep_rad: float, step_rad: float, room_rad: float) -> int:
    """A disc shows `sweep_rad` of its rim on one side; less than 0 is the inside of a turn."""
    arc = int(sweep_rad / step_rad) + 2 if sweep_rad >= step_rad else 1
    # In a turn tighter than the nib, corners on the inside would run backwards.
    inside = _CROSSING if sweep_rad >= -min(room_rad, _MAX_CROSSING_RAD) else _FOLD
    return arc if sweep_rad >= 0 else inside


@kernel
def _counts(discs: Rows, bounds: Integers, pieces: Floats) -> NDArray[np.int16]:
    headings, spreads, edges_mm, steps = pieces[4], pieces[5], pieces[6], pieces[7]
    counts = np.empty((2, len(discs)), np.int16)
    for i in range(len(discs) - 1):
        turn = headings[i + 1] - headings[i]
        turn -= math.tau * np.rint(turn / math.tau)
        narrowing = spreads[i] - spreads[i + 1]
        room = min(edges_mm[i], edges_mm[i + 1]) / (discs[i + 1, 2] + 1e-9)
        counts[_LEFT, i + 1] = _corner_count(narrowing - turn, steps[i + 1], room)
        counts[_RIGHT, i + 1] = _corner_count(narrowing + turn, steps[i + 1], room)
    for stroke in range(len(bounds) - 1):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        start_rad = math.pi - (spreads[first] if first < last else 0.0)
        for side in (_LEFT, _RIGHT):
            counts[side, last] = _corner_count(spreads[last - 1], steps[last], 0.0)
            counts[side, first] = _corner_count(max(start_rad, 0.0), steps[first], 0.0)
    return counts


@kernel
def _polygons(discs: Rows, bounds: Integers) -> tuple[Rows, Integers]:
    pieces = _pieces(discs)
    counts, total = _counts(discs, bounds, pieces), 0
    for signed in counts.ravel():
        total += abs(int(signed))
    corners, ends, at = np.empty(total, np.complex128), np.zeros_like(bounds), 0
    for stroke in range(len(bounds) - 1):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        behind, ahead = -1 + 0j, 1 + 0j
        if first < last:
            behind = -complex(pieces[0, first], pieces[1, first])
            ahead = complex(pieces[0, last - 1], pieces[1, last - 1])
        leave = behind
        for side, start, end, way in ((_LEFT, first, last, 1), (_RIGHT, last, first, -1)):
            for i in range(start, end + way, way):
                meet, leave, piece = leave, (behind if side else ahead), i - side
                if i != end:
                    heading = complex(pieces[0, piece], pieces[1, piece])
                    leave = heading * complex(pieces[2, piece], way * pieces[3, piece])
                centre, radius = complex(discs[i, 0], discs[i, 1]), discs[i, 2]
                count = int(counts[side, i])
                if abs(count) == 1:
                    middle = meet + leave
                    squared = middle.real**2 + middle.imag**2
                    reach = 2 / squared if count == _CROSSING else 1 / math.sqrt(squared)
                    corners[at] = centre + middle * (radius * reach)
                elif count == _FOLD:
                    corners[at], corners[at + 1] = centre + radius * meet, centre
                    corners[at + 2] = centre + radius * leave
                else:
                    sin = pieces[7, i] * (1 - pieces[7, i] ** 2 / 6)
                    step = complex(math.sqrt(1 - sin * sin), -sin)
                    for corner in range(at, at + count - 1):
                        corners[corner] = centre + radius * meet
                        meet *= step
                    corners[at + count - 1] = centre + radius * leave
                at += abs(count)
        ends[stroke + 1] = at
    return corners.view(np.float64).reshape(-1, 2), ends
