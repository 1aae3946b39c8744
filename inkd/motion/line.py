"""A stroke's line on the paper: where the tip goes, and how deep.

A line has a trajectory's columns, in paper coordinates, with z below 0 in the paper. Its rows are
evenly spaced, or it is a dot of one row.
"""

import math

import numpy as np

from inkd.motion.curves import along, at, headings, smoothed
from inkd.motion.layout import Placement
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import COLUMNS, DOWN, TILT_X, TILT_Y, T, X, Y, Z
from inkd_protocols import ink
from inkd_protocols.ink import InkError, Rows

STEP_MM = 0.2
XY, XYZ, TILTS = slice(X, Y + 1), slice(X, Z + 1), slice(TILT_X, TILT_Y + 1)
_WOBBLE = 0.2  # a traced centre line is uncertain over this share of the stroke's width
_SMOOTHEST_MM = 5.0
_SPARSE_MM = 2.0  # samples further apart than this are corners, and no jitter is in them
_DEPTH_SMOOTHING_MM, _TILT_SMOOTHING_MM = 0.4, 3.0
_TILT_SHARE = 0.999  # of the greatest tilt; the rest is room for timing
_STEEPEST = 2.0  # mm of depth in one of travel
_TRAIL_CHANGE = 0.8  # at 1 the handle would stand still, and past it go backwards
_REVERSAL = 0.6  # of a unit heading, what a turn of 106 degrees averages to


def step_of(line: Rows) -> float:
    return max(float(along(line)[-1]) / max(len(line) - 1, 1), 1e-6)


def check_drawable(samples: Rows, name: str) -> None:
    in_range = (abs(samples[:, :2]) <= ink.MAX_COORDINATE_MM).all()
    if not (len(samples) and in_range and (abs(samples) <= ink.MAX_TIME_S).all()):
        raise InkError(f"{name} is empty, or has a number that is out of range")


def on_paper(samples: Rows, widths_mm: Rows | None, placement: Placement, setup: Setup) -> Rows:
    """The pen's samples in a line's columns. Widths are those wanted on the paper."""
    rows = np.zeros((len(samples), COLUMNS))
    rows[:, T], rows[:, DOWN] = samples[:, ink.T], 1
    rows[:, XY] = placement.of_points(samples[:, :2])
    if not setup.is_servo:
        if widths_mm is None:
            widths_mm = samples[:, ink.PRESSURE].clip(0, 1) * setup.full_width_mm
        lightest_mm = min(setup.lightest_mm, setup.ladder.deepest_mm)
        rows[:, Z] = -np.maximum(setup.ladder.depths_mm(widths_mm), lightest_mm)
    if setup.tilt_deg:
        tilts = samples[:, ink.TILT_X : ink.TILT_Y + 1].clip(-90, 90) @ placement.turn
        leans = np.maximum(np.hypot(*tilts.T) / (setup.tilt_deg * _TILT_SHARE), 1)
        rows[:, TILTS] = tilts / leans[:, None]
    return rows


def line_of(samples: Rows, widths_mm: Rows | None, placement: Placement, setup: Setup) -> Rows:
    rows = on_paper(samples, widths_mm, placement, setup)
    rows[:, T] = np.maximum.accumulate(rows[:, T]) - rows[0, T]
    length_mm = along(rows)[-1]
    dot = rows[[rows[:, Z].argmin()]]
    # So short a stroke has no room to get down to its depth, and is made by a dab.
    if length_mm < max(STEP_MM, setup.ladder.widths_mm(-dot[:, Z])[0] / 4):
        return dot
    width_mm = 0.0 if widths_mm is None else float(np.median(widths_mm))
    is_dense = length_mm / (len(rows) - 1) < max(_SPARSE_MM * placement.scale, width_mm)
    sigma_mm = setup.smoothing_mm * (max(placement.scale, 1) if is_dense else 1)
    if is_dense and sigma_mm:
        sigma_mm = max(sigma_mm, _WOBBLE * width_mm)
    sigma_rows = min(sigma_mm, _SMOOTHEST_MM) / STEP_MM
    line = _evenly(rows)
    line[:, XY] = smoothed(line[:, XY], sigma_rows, keeps_ends=True)
    if along(line)[-1] < STEP_MM:
        return dot
    line = _evenly(line)
    if setup.tilt_deg:
        line[:, TILTS] = smoothed(line[:, TILTS], _TILT_SMOOTHING_MM / STEP_MM)
    if setup.is_servo:
        return line
    line[:, Z] = smoothed(line[:, Z], max(sigma_rows, _DEPTH_SMOOTHING_MM / STEP_MM))
    line[:, Z] *= 1 - setup.lighten * _reversals(line, setup)
    return _with_caps(line, setup) if widths_mm is not None else line


def ramp_mm(line: Rows, setup: Setup) -> float:
    """The longest that a landing and a leaving take together."""
    if setup.is_servo:
        return 0.0
    return setup.landing_mm + setup.leaving_mm - 2 * float(line[:, Z].min()) / steepest(setup)


def steepest(setup: Setup) -> float:
    return min(_STEEPEST, _TRAIL_CHANGE / max(setup.trail_per_depth, 1e-9))


def ramped(line: Rows, setup: Setup) -> Rows:
    """Out of the paper at both ends, and nowhere too steep."""
    if setup.is_servo or len(line) < 3:
        return line
    places, depths = along(line), -line[:, Z]
    for ramp, gone in (setup.landing_mm, places), (setup.leaving_mm, places[-1] - places):
        depths = depths * np.minimum(gone / max(min(ramp, places[-1] / 3), 1e-9), 1)
    slope = places * steepest(setup)
    depths = np.minimum.accumulate(depths - slope) + slope
    depths = np.minimum.accumulate((depths + slope)[::-1])[::-1] - slope
    line = line.copy()
    line[:, Z] = -depths.clip(0, setup.ladder.deepest_mm)
    return line


def _evenly(rows: Rows) -> Rows:
    places = along(rows)
    return at(rows, places, np.linspace(0, places[-1], math.ceil(places[-1] / STEP_MM) + 2))


def _reversals(line: Rows, setup: Setup) -> Rows:
    """1 where the line goes back on itself, which would splay the hairs; 0 up to a right angle."""
    reach_mm = max(float(setup.ladder.widths_mm(-line[:, Z]).mean()) / 4, 2 * STEP_MM)
    onward = np.hypot(*smoothed(headings(line), reach_mm / STEP_MM).T) / step_of(line)
    reversals: Rows = np.maximum(1 - onward / _REVERSAL, 0)
    return reversals


def _with_caps(line: Rows, setup: Setup) -> Rows:
    """Longer by each end's radius, so that the ramps lie within the mark's round ends."""
    radii_mm = setup.ladder.widths_mm(-line[[0, -1], Z]) / 2
    caps = line[[0, -1]]
    outwards = caps[:, XY] - line[[1, -2], XY]
    caps[:, XY] += outwards * (radii_mm / np.maximum(np.hypot(*outwards.T), 1e-9))[:, None]
    caps[:, Z] = 0
    return _evenly(np.vstack([caps[0], line, caps[1]]))
