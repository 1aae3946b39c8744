"""A stroke as a fair curve, sampled by length and turning together.

Along the curve runs one parameter, the effort: it grows by 1 for each step of length and for each
step of turning. Smoothing in it is wide on straight runs and narrow in corners, and its whole
numbers are the points that tokens are made of.
"""

import math
from typing import NamedTuple

import numpy as np

from inkd.kernel import kernel
from inkd_protocols.ink import Rows

STEP_UNITS = 0.5
STEP_RAD = 0.8
# Turning is measured on a copy blurred by this much, or a digitiser's steps would count.
JITTER_UNITS = 0.06
# Shake is the effort that a blur this many times wider takes away, as a share of what is left.
SHAKE_BLUR = 2.5
STEADY_EXCESS, SHAKY_EXCESS = 0.15, 0.35
SHAKE_SMOOTHING = 1.0
FAIRING_POINTS = 0.6
# How far the curve may bulge from the line between two rows.
COARSE_SAG_UNITS, FINE_SAG_UNITS = 0.022, 0.008
MOST_ROWS_PUT_IN = 5  # between two
DENSE_PER_UNIT = 16
MAX_DENSE = 20_000
FINE_PER_POINT = 3
# A sharper bend between two samples is a corner, and no spline is drawn through it.
CORNER_COSINE = 0.3
# The first of a point's two columns for how far fairing has moved the ink there.
FAIRED = 4


class Curve(NamedTuple):
    samples: Rows  # as written, with rows put in where a slow digitiser cut across a bend
    faired: Rows  # x and y of each
    places: Rows  # of each, among the points
    points: Rows  # x, y, the unit tangent, and how far fairing moved the ink there


@kernel
def fair_curve(samples: Rows, unit_mm: float) -> Curve:
    along = _chord_lengths(samples)
    length_mm = along[-1]
    count = min(int(length_mm / unit_mm * DENSE_PER_UNIT) + 2, MAX_DENSE)
    spacing_mm = max(length_mm / (count - 1), 1e-9)
    dense = _densify(samples, along, count)
    blur = min(JITTER_UNITS * unit_mm / spacing_mm, 4.0)
    effort = _effort(_blur(dense, blur), STEP_UNITS * unit_mm)
    calm = _effort(_blur(dense, SHAKE_BLUR * blur), STEP_UNITS * unit_mm)
    excess = (effort[-1] - calm[-1]) / (calm[-1] + 2)
    shake = min(max((excess - STEADY_EXCESS) / (SHAKY_EXCESS - STEADY_EXCESS), 0.0), 1.0)
    for index in range(count):
        effort[index] += shake * (calm[index] - effort[index])

    steps = max(int(effort[-1] + 0.5), 1)
    effort *= steps / effort[-1]
    dense = _smooth(dense, (0.5 + SHAKE_SMOOTHING * shake) * blur)
    fine = _at_even_effort(dense, effort, steps * FINE_PER_POINT + 1)
    fine = _smooth(fine, FAIRING_POINTS * FINE_PER_POINT)

    places = np.empty(len(samples))
    for row in range(len(samples)):
        at = along[row] / spacing_mm
        before = min(int(at), count - 2)
        places[row] = effort[before] + (at - before) * (effort[before + 1] - effort[before])
    samples, places = _fill_bends(samples, places, fine, unit_mm)
    faired = np.empty((len(samples), 2))
    for row in range(len(samples)):
        position = _position(fine, places[row])
        faired[row, 0], faired[row, 1] = position.real, position.imag
    return Curve(samples, faired, places, _points(samples, faired, places, fine))


@kernel
def _position(fine: Rows, place: float) -> complex:
    at = place * FINE_PER_POINT
    before = min(int(at), len(fine) - 2)
    start = complex(fine[before, 0], fine[before, 1])
    return start + (at - before) * (complex(fine[before + 1, 0], fine[before + 1, 1]) - start)


@kernel
def _fill_bends(samples: Rows, places: Rows, fine: Rows, unit_mm: float) -> tuple[Rows, Rows]:
    """Ink is drawn with straight lines between rows, so a coarse stroke needs more of them."""
    sags = np.zeros(len(samples))
    for row in range(1, len(samples)):
        start = _position(fine, places[row - 1])
        chord = _position(fine, places[row]) - start
        middle = _position(fine, (places[row - 1] + places[row]) / 2) - start
        sags[row] = abs((middle * chord.conjugate()).imag) / (abs(chord) + 1e-9) / unit_mm
    if sags.max() < COARSE_SAG_UNITS:
        return samples, places

    pieces = np.empty(len(samples), np.int64)
    for row in range(len(samples)):
        pieces[row] = 1 + min(int(math.sqrt(sags[row] / FINE_SAG_UNITS)), MOST_ROWS_PUT_IN)
    filled, filled_places = np.empty((pieces.sum(), samples.shape[1])), np.empty(pieces.sum())
    index = 0
    for row in range(len(samples)):
        for remaining in range(pieces[row] - 1, -1, -1):
            back, before = remaining / pieces[row], max(row - 1, 0)
            for column in range(samples.shape[1]):
                rise = samples[row, column] - samples[before, column]
                filled[index, column] = samples[row, column] - back * rise
            filled_places[index] = places[row] - back * (places[row] - places[before])
            index += 1
    return filled, filled_places


@kernel
def _points(samples: Rows, faired: Rows, places: Rows, fine: Rows) -> Rows:
    points, row = np.empty((len(fine) // FINE_PER_POINT + 1, FAIRED + 2)), 0
    for point in range(len(points)):
        at = point * FINE_PER_POINT
        before, after = max(at - 1, 0), min(at + 1, len(fine) - 1)
        dx, dy = fine[after, 0] - fine[before, 0], fine[after, 1] - fine[before, 1]
        step_mm = math.sqrt(dx * dx + dy * dy) + 1e-9
        points[point, 0], points[point, 1] = fine[at, 0], fine[at, 1]
        points[point, 2], points[point, 3] = dx / step_mm, dy / step_mm

        while row < len(samples) - 2 and places[row + 1] < point:
            row += 1
        following = min(row + 1, len(samples) - 1)
        share = min((point - places[row]) / (places[following] - places[row] + 1e-9), 1.0)
        for axis in range(2):
            here = faired[row, axis] - samples[row, axis]
            there = faired[following, axis] - samples[following, axis]
            points[point, FAIRED + axis] = here + share * (there - here)
    return points


@kernel
def _chord_lengths(samples: Rows) -> Rows:
    along = np.zeros(len(samples))
    for row in range(1, len(samples)):
        dx, dy = samples[row, 0] - samples[row - 1, 0], samples[row, 1] - samples[row - 1, 1]
        along[row] = along[row - 1] + math.sqrt(dx * dx + dy * dy)
    return along


@kernel
def _densify(samples: Rows, along: Rows, count: int) -> Rows:
    """Evenly spaced points on a spline, so that a slow digitiser's polygon becomes a curve."""
    knots = np.empty(len(samples) + 1, np.complex128)
    reach = np.empty(len(samples) + 1)
    used = 0
    for row in range(len(samples)):
        if row == 0 or along[row] > reach[used - 1]:
            knots[used], reach[used] = complex(samples[row, 0], samples[row, 1]), along[row]
            used += 1
    if used == 1:
        knots[1], reach[1], used = knots[0], 1.0, 2

    dense, knot, known = np.empty((count, 2)), 0, -1
    leaving = arriving = 0j
    for index in range(count):
        at = along[-1] * index / (count - 1)
        while knot < used - 2 and reach[knot + 1] < at:
            knot += 1
        chord, length = knots[knot + 1] - knots[knot], reach[knot + 1] - reach[knot]
        if knot != known:
            known, leaving, arriving = knot, 0j, 0j
            if knot > 0:
                before = knots[knot] - knots[knot - 1]
                leaving = _bend(chord, length, before, reach[knot] - reach[knot - 1])
            if knot < used - 2:
                after = knots[knot + 2] - knots[knot + 1]
                arriving = _bend(chord, length, after, reach[knot + 2] - reach[knot + 1])
        s = (at - reach[knot]) / length
        point = knots[knot] + s * chord + s * (1 - s) * ((1 - s) * leaving - s * arriving)
        dense[index, 0], dense[index, 1] = point.real, point.imag
    return dense


@kernel
def _bend(chord: complex, length: float, other: complex, other_length: float) -> complex:
    """How far the tangent that two chords share departs from the first of them."""
    heading, other_heading = chord * (1 / length), other * (1 / other_length)
    if (heading * other_heading.conjugate()).real < CORNER_COSINE:
        return 0j
    return 0.5 * min(length, other_length) * (other_heading - heading)


@kernel
def _effort(path: Rows, step_mm: float) -> Rows:
    effort = np.zeros(len(path))
    last_dx = last_dy = 0.0
    for index in range(1, len(path)):
        dx, dy = path[index, 0] - path[index - 1, 0], path[index, 1] - path[index - 1, 1]
        turn = 0.0
        if index > 1:
            turn = abs(math.atan2(dy * last_dx - dx * last_dy, dx * last_dx + dy * last_dy))
        # The turn lies at the point before: half of it belongs to the step that led there.
        effort[index - 1] += 0.5 * turn / STEP_RAD
        length = math.sqrt(dx * dx + dy * dy) + 1e-9
        effort[index] = effort[index - 1] + 0.5 * turn / STEP_RAD + length / step_mm
        last_dx, last_dy = dx, dy
    return effort


@kernel
def _at_even_effort(path: Rows, effort: Rows, count: int) -> Rows:
    even, before = np.empty((count, 2)), 0
    for index in range(count):
        at = effort[-1] * index / (count - 1)
        while before < len(path) - 2 and effort[before + 1] < at:
            before += 1
        share = (at - effort[before]) / (effort[before + 1] - effort[before])
        for axis in range(2):
            rise = path[before + 1, axis] - path[before, axis]
            even[index, axis] = path[before, axis] + share * rise
    return even


@kernel
def _smooth(path: Rows, sigma: float) -> Rows:
    """A blur that gives back its own blurred residual, so that loops do not shrink."""
    once = _blur(path, sigma)
    twice = _blur(once, sigma)
    for index in range(len(path)):
        for axis in range(2):
            once[index, axis] += once[index, axis] - twice[index, axis]
    return once


@kernel
def _blur(path: Rows, sigma: float) -> Rows:
    """A Gaussian blur, mirrored through each end so that the ends stay."""
    last = len(path) - 1
    reach = min(int(2.5 * sigma + 0.5), last)
    blurred, total = path.copy(), 1.0
    for offset in range(1, reach + 1):
        weight = math.exp(-0.5 * (offset / sigma) ** 2)
        total += 2 * weight
        for index in range(last + 1):
            before, after = index - offset, index + offset
            for axis in range(2):
                a = path[before, axis] if before >= 0 else 2 * path[0, axis] - path[-before, axis]
                if after <= last:
                    b = path[after, axis]
                else:
                    b = 2 * path[last, axis] - path[2 * last - after, axis]
                blurred[index, axis] += weight * (a + b)
    for index in range(last + 1):
        for axis in range(2):
            blurred[index, axis] /= total
    return blurred
