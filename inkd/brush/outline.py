"""The shape that a round nib of changing width leaves, as polygons to fill by the nonzero rule.

A polygon runs up one side of the stroke and down the other, along the tangents between
neighbouring discs. On the outside of a turn it follows the disc; on the inside it passes through
the centre. It is thereby a sum of pieces that all wind the same way, so a cusp or a crossing
cannot cancel into a hole, and no corner lies outside the nib's reach.

Directions are complex numbers of length 1, so that turning one needs no sine.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkd.brush.trail import Trails
from inkd.kernel import Integers, kernel
from inkd_protocols.ink import Rows

_SAG_MM = 0.002  # between an arc and its chords
_MIN_STEP_RAD, _MAX_STEP_RAD = 0.04, 0.5
_INSIDE = -3  # in place of a count of corners: the three that go by way of the centre


class Outlines(NamedTuple):
    corners: Rows  # x and y in millimetres, for all strokes at once
    bounds: Integers  # stroke i is the closed polygon corners[bounds[i] : bounds[i + 1]]


def outlines(trails: Trails) -> Outlines:
    touches, counts = _joints(*trails)
    return Outlines(*_polygons(*trails, touches, counts))


@kernel
def _step_rad(radius_mm: float) -> float:
    return min(max(math.sqrt(8 * _SAG_MM / (radius_mm + 1e-9)), _MIN_STEP_RAD), _MAX_STEP_RAD)


@kernel
def _angle(direction: complex) -> float:
    if direction.real > 0.8:  # Snell's approximation is good to 0.001 here, and far quicker
        return 3 * direction.imag / (2 + direction.real)
    return math.atan2(direction.imag, direction.real)


@kernel
def _corner_count(sweep_rad: float, step_rad: float, room_rad: float) -> int:
    """A disc shows `sweep_rad` of its rim on one side; less than 0 is the inside of a turn."""
    if sweep_rad >= step_rad:
        return int(sweep_rad / step_rad) + 2
    # In a turn tighter than the nib, corners on the inside would run backwards.
    return 1 if sweep_rad >= -min(step_rad, room_rad) else _INSIDE


@kernel
def _joints(discs: Rows, bounds: Integers) -> tuple[NDArray[np.complex128], Integers]:
    """For each disc and side: where the outline meets and leaves it, and with how many corners."""
    touches = np.empty((len(discs), 2, 2), np.complex128)
    counts = np.empty((len(discs), 2), np.int64)
    for stroke in range(len(bounds) - 1):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        # The tangents to the next disc touch at `spread` either side of the heading. It is 0 or pi
        # where one disc swallows the other, which is also what closes the two ends.
        heading_in, spread_in, spread_in_rad, tangent_in_mm = 1 + 0j, -1 + 0j, math.pi, 0.0
        for i in range(first, last + 1):
            radius = discs[i, 2]
            heading, spread, spread_rad, tangent_mm = heading_in, 1 + 0j, 0.0, 0.0
            if i < last:
                dx, dy = discs[i + 1, 0] - discs[i, 0] + 1e-12, discs[i + 1, 1] - discs[i, 1]
                length_mm = math.sqrt(dx * dx + dy * dy)
                heading = complex(dx / length_mm, dy / length_mm)
                cos = min(max((radius - discs[i + 1, 2]) / length_mm, -1.0), 1.0)
                sin = math.sqrt(1 - cos * cos)
                spread, spread_rad = complex(cos, sin), math.pi / 2 - _angle(complex(sin, cos))
                tangent_mm = length_mm * sin
            if i == first:
                heading_in = heading
            turn_rad = _angle(heading * heading_in.conjugate())
            narrowing_rad, step_rad = spread_in_rad - spread_rad, _step_rad(radius)
            room_rad = min(tangent_mm, tangent_in_mm) / (radius + 1e-9)
            counts[i, 0] = _corner_count(narrowing_rad - turn_rad, step_rad, room_rad)
            counts[i, 1] = _corner_count(narrowing_rad + turn_rad, step_rad, room_rad)
            touches[i, 0, 0], touches[i, 0, 1] = heading_in * spread_in, heading * spread
            touches[i, 1, 0] = heading * spread.conjugate()
            touches[i, 1, 1] = heading_in * spread_in.conjugate()
            heading_in, spread_in = heading, spread
            spread_in_rad, tangent_in_mm = spread_rad, tangent_mm
    return touches, counts


@kernel
def _polygons(
    discs: Rows, bounds: Integers, touches: NDArray[np.complex128], counts: Integers
) -> tuple[Rows, Integers]:
    total = 0
    for count in counts.ravel():
        total += abs(count)
    corners, ends, at = np.empty(total, np.complex128), np.zeros_like(bounds), 0
    for stroke in range(len(bounds) - 1):
        first, length = bounds[stroke], bounds[stroke + 1] - bounds[stroke]
        for place in range(2 * length):
            side = int(place >= length)
            i = first + (2 * length - 1 - place if side else place)
            centre, radius, count = complex(discs[i, 0], discs[i, 1]), discs[i, 2], counts[i, side]
            meet, leave = touches[i, side, 0], touches[i, side, 1]
            if count == 1:
                meet += leave
                corners[at] = centre + meet * (radius / math.sqrt(meet.real**2 + meet.imag**2))
            elif count == _INSIDE:
                corners[at], corners[at + 1] = centre + radius * meet, centre
                corners[at + 2] = centre + radius * leave
            else:
                step_rad = _step_rad(radius)
                step = complex(math.cos(step_rad), -math.sin(step_rad))
                for corner in range(at, at + count - 1):
                    corners[corner] = centre + radius * meet
                    meet *= step
                corners[at + count - 1] = centre + radius * leave
            at += abs(count)
        ends[stroke + 1] = at
    return corners.view(np.float64).reshape(-1, 2), ends
