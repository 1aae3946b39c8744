"""Where the nib went: discs joined by straight, tapering pieces. Every picture starts from these.

Sparse samples are joined by the same cubic as in the viewer, and dense ones are thinned.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from inkd.brush.presets import PEN, Brush
from inkd.brush.width import LIFTED, at_pen_up, follow
from inkd.kernel import Flags, Integers, kernel
from inkd_protocols.ink import Rows, X, Y

FLATNESS_MM = 0.01  # how far a straight piece may lie from the curve that it stands for
_CLOSEST_MM = 0.04  # nearer samples add only noise to the direction
_CORNER_COS = math.cos(1.2)  # a sharper turn between samples was meant, and is not rounded off
_CORNER_MM = 5.0  # as was a swerve this far aside in one sample, which no hand makes
_MAX_PIECES = 24
_follow = kernel(follow)


class Trails(NamedTuple):
    discs: Rows  # x, y and radius in millimetres, for all strokes at once
    bounds: Integers  # stroke i is discs[bounds[i] : bounds[i + 1]]


def brushed_mm(brush: Brush, samples: Rows) -> Rows:
    """The widths that the daemon would publish for this stroke."""
    samples, widths_mm = np.array(samples, np.float64), np.empty(len(samples))
    _follow(brush, LIFTED, samples.ravel(), np.array([0, len(samples)]), widths_mm)
    return at_pen_up(brush, samples, widths_mm)


def trails(
    strokes: Sequence[Rows], widths_mm: Sequence[Rows | None], curved: Sequence[bool]
) -> Trails:
    """Widths of None are the built-in pen's. A ruled shape is not `curved`."""
    bounds = np.fromiter(accumulate(map(len, strokes), initial=0), np.int64)
    if not strokes:
        return Trails(np.empty((0, 3)), bounds)
    samples = np.concatenate(strokes, dtype=np.float64)
    all_widths_mm = np.empty(len(samples))
    _follow(PEN, LIFTED, samples.ravel(), bounds, all_widths_mm)
    for stroke, given_mm in enumerate(widths_mm):
        if given_mm is not None:
            all_widths_mm[bounds[stroke] : bounds[stroke + 1]] = given_mm
    discs = _without_repeats(samples, all_widths_mm, bounds)
    discs = _curve(discs, bounds, np.array(curved, np.bool_))
    _thin(discs, bounds)
    return Trails(discs[: bounds[-1]], bounds)


@kernel
def _without_repeats(samples: Rows, widths_mm: Rows, bounds: Integers) -> Rows:
    discs, kept, first = np.empty((len(samples), 3)), 0, 0
    last_x = last_y = 0.0
    for stroke in range(1, len(bounds)):
        for i in range(first, bounds[stroke]):
            x, y, radius = samples[i, X], samples[i, Y], widths_mm[i] / 2
            if i == first or (x - last_x) ** 2 + (y - last_y) ** 2 >= _CLOSEST_MM**2:
                discs[kept, 0], discs[kept, 1], discs[kept, 2] = x, y, radius
                last_x, last_y, kept = x, y, kept + 1
            else:
                # A pen that presses harder on one spot makes a bigger dot.
                discs[kept - 1, 2] = max(discs[kept - 1, 2], radius)
        first, bounds[stroke] = bounds[stroke], kept
    return discs[:kept]


@kernel
def _bends_rad(discs: Rows) -> tuple[Rows, Rows]:
    """How far the curve points away from each chord, where it leaves and where it arrives.

    Like the first loop of `_thin`, this ignores pen lifts and has no branch, so it uses vectors.
    """
    flat, leave, arrive = discs.ravel(), np.zeros(len(discs)), np.zeros(len(discs))
    for i in range(len(discs) - 2):
        x, y = flat[3 * i + 3] - flat[3 * i], flat[3 * i + 4] - flat[3 * i + 1]
        next_x, next_y = flat[3 * i + 6] - flat[3 * i + 3], flat[3 * i + 7] - flat[3 * i + 4]
        along, across = x * next_x + y * next_y, x * next_y - y * next_x
        is_smooth = along * abs(along) > _CORNER_COS**2 * (along**2 + across**2)
        is_smooth &= across**2 < _CORNER_MM**2 * max(x * x + y * y, next_x**2 + next_y**2)
        across = across if is_smooth else 0.0
        # The tangent is parallel to the sum of both chords.
        arrive[i] = _arctan(across, abs(along) + x * x + y * y)
        leave[i + 1] = -_arctan(across, abs(along) + next_x * next_x + next_y * next_y)
    return leave, arrive


@kernel
def _arctan(y: float, x: float) -> float:
    """Snell's approximation."""
    return 3 * y / (2 * math.sqrt(x * x + y * y) + x + 1e-12)


@kernel
def _curve(discs: Rows, bounds: Integers, curved: Flags) -> Rows:
    leave, arrive = _bends_rad(discs)
    for stroke in range(len(curved)):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        straight_from = last if curved[stroke] else first
        leave[first] = leave[straight_from : last + 1] = 0.0
        arrive[max(straight_from - 1, first) : last + 1] = 0.0
    flat, pieces = discs.ravel(), np.ones(len(discs), np.int64)
    for i in range(len(discs) - 1):
        dx, dy = flat[3 * i + 3] - flat[3 * i], flat[3 * i + 4] - flat[3 * i + 1]
        # An S strays far less from its chord than an arc does.
        bulge = abs(leave[i] - arrive[i]) / 8 + abs(leave[i] + arrive[i]) / 20
        bulge_mm = math.sqrt(dx * dx + dy * dy) * bulge
        pieces[i] = min(1 + int(math.sqrt(bulge_mm / FLATNESS_MM)), _MAX_PIECES)

    curve, count, first = np.empty((pieces.sum(), 3)), 0, 0
    for stroke in range(1, len(bounds)):
        for i in range(first, bounds[stroke]):
            x, y, radius = discs[i, 0], discs[i, 1], discs[i, 2]
            curve[count, 0], curve[count, 1], curve[count, 2] = x, y, radius
            for piece in range(1, pieces[i]):
                dx, dy, share = discs[i + 1, 0] - x, discs[i + 1, 1] - y, piece / pieces[i]
                aside = share * (1 - share) * ((1 - share) * leave[i] - share * arrive[i])
                curve[count + piece, 0] = x + share * dx - aside * dy
                curve[count + piece, 1] = y + share * dy + aside * dx
                curve[count + piece, 2] = radius + share * (discs[i + 1, 2] - radius)
            count += pieces[i]
        first, bounds[stroke] = bounds[stroke], count
    return curve


@kernel
def _thin(discs: Rows, bounds: Integers) -> None:
    """Drops discs from any run that is as good as straight, in its width too.

    A run strays from its chord by at most a quarter of its length times all its turning.
    """
    flat, onward_mm, turns = discs.ravel(), np.zeros(len(discs)), np.zeros(len(discs))
    for i in range(len(discs) - 2):
        before_mm2 = after_mm2 = along = 1e-18
        for axis in range(3):
            at = 3 * i + axis
            before, after = flat[at + 3] - flat[at], flat[at + 6] - flat[at + 3]
            before_mm2, after_mm2 = before_mm2 + before**2, after_mm2 + after**2
            along += before * after
        onward_mm[i + 1] = math.sqrt(after_mm2)
        turns[i + 1] = math.sqrt(abs(2 - 2 * along / math.sqrt(before_mm2 * after_mm2)))
    if len(discs) > 1:
        onward_mm[0] = math.hypot(
            math.hypot(flat[3] - flat[0], flat[4] - flat[1]), flat[5] - flat[2]
        )

    kept = first = 0
    for stroke in range(1, len(bounds)):
        last, run_mm, turning = bounds[stroke] - 1, 0.0, 0.0
        for i in range(first, last + 1):
            discs[kept, 0], discs[kept, 1], discs[kept, 2] = discs[i, 0], discs[i, 1], discs[i, 2]
            run_mm, turning = run_mm + onward_mm[i], turning + turns[i]
            is_needed = (i == first) | (i == last) | (run_mm * turning > 4 * FLATNESS_MM)
            run_mm, turning = (onward_mm[i], 0.0) if is_needed else (run_mm, turning)
            kept += is_needed
        first, bounds[stroke] = bounds[stroke], kept
