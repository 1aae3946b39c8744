"""A word's baseline, x-height and slant."""

import math
from typing import NamedTuple

import numpy as np

from inkd.beautify.levelling.text.traces import IS_TOP, POINTS_PER_HEIGHT, WEIGHT
from inkd.kernel import kernel
from inkd_protocols.ink import Rows, X, Y

STEP = 0.07
OFFSETS = 20  # steps each way from the middle of the ink
LOWEST_STEPS, TALLEST_STEPS = 9, 22
SLOPES = np.linspace(-0.18, 0.18, 7)
KNOT_SPACING = 0.5
BEND_WIDTH = 1.0
BEND_DOUBT = 0.3
LOWEST_FIRST = 4.0
HIGHEST_SMALL = 1.5

# A bottom lies on the baseline, or is a descender's or a join's; a top lies on the x-line, or is an
# ascender's or a small loop's. These are their log-likelihoods, by steps below their line.
_REACH = 64
_BELOW = STEP * np.arange(-_REACH, _REACH + 1)


def _bell(middle: float, spread: float) -> Rows:
    return np.asarray(np.exp(-0.5 * ((_BELOW - middle) / spread) ** 2) / spread)


_BOTTOMS = np.log(0.7 * _bell(0, 0.13) + 0.12 * _bell(1.2, 0.5) + 0.15 * _bell(-0.4, 0.35) + 0.02)
_TOPS = np.log(0.55 * _bell(0, 0.16) + 0.3 * _bell(-1.1, 0.5) + 0.12 * _bell(0.4, 0.35) + 0.02)


class Guides(NamedTuple):
    knots_mm: Rows
    baseline_mm: Rows
    height_mm: float
    feet: float  # the weight of the bottoms on the baseline
    heads: float  # and of the tops on the x-line
    turns: float  # and of all tops and bottoms


@kernel
def fit_guides(
    points: Rows, turns: Rows, height_mm: float, expected_mm: float, doubt: float
) -> Guides:
    """`expected_mm` is where the baseline should begin, give or take `doubt`."""
    left_mm, right_mm = points[:, X].min(), points[:, X].max()
    x_mm, y_mm = (left_mm + right_mm) / 2, points[:, Y].mean() + 0.5 * height_mm
    across, down = (turns[:, X] - x_mm) / height_mm, (turns[:, Y] - y_mm) / height_mm
    half, expected = (right_mm - x_mm) / height_mm, (expected_mm - y_mm) / height_mm
    offset, slope, height = _best_lines(turns, across, down, half, expected, doubt)

    below = down - offset - slope * across
    on_line = turns[:, WEIGHT] * (1 - turns[:, IS_TOP]) * np.exp(-(((below - 0.1) / 0.5) ** 4))
    knots = np.linspace(-half - 1e-6, half + 1e-6, int(2 * half / KNOT_SPACING) + 2)
    feet = on_line.sum()
    # The eye follows the lowest feet: joins hang above them.
    on_line *= np.exp(LOWEST_FIRST * np.minimum(below, 0.3))
    level = (on_line * below).sum() / (on_line.sum() + 0.1)
    baseline = np.empty(len(knots))
    for knot in range(len(knots)):
        bend, total = 0.0, BEND_DOUBT
        for turn in range(len(turns)):
            apart = (across[turn] - knots[knot]) / BEND_WIDTH
            if abs(apart) < 4:
                weight = on_line[turn] * math.exp(-0.5 * apart**2)
                bend, total = bend + weight * (below[turn] - level), total + weight
        baseline[knot] = offset + slope * knots[knot] + level + bend / total

    tall = np.interp(across, knots, baseline) - down
    on_line = turns[:, WEIGHT] * turns[:, IS_TOP] * np.exp(-(((tall - height) / 0.4) ** 4))
    heads = on_line.sum()
    height = ((on_line * tall).sum() + 0.01 * height) / (heads + 0.01)
    return Guides(
        x_mm + knots * height_mm,
        y_mm + baseline * height_mm,
        height * height_mm,
        feet,
        heads,
        turns[:, WEIGHT].sum(),
    )


@kernel
def _best_lines(
    turns: Rows, across: Rows, down: Rows, half: float, expected: float, doubt: float
) -> tuple[float, float, float]:
    """The offset, slope and distance apart of the two straight lines that fit best."""
    lines = np.arange(-OFFSETS - TALLEST_STEPS, OFFSETS + 1)
    best, found = -1e18, (0.0, 0.0, 1.0)
    for slope in SLOPES:
        bottoms, tops = np.zeros(len(lines)), np.zeros(len(lines))
        for turn in range(len(turns)):
            scores, table = (tops, _TOPS) if turns[turn, IS_TOP] else (bottoms, _BOTTOMS)
            steps = round((down[turn] - slope * across[turn]) / STEP) + _REACH
            for line in range(len(lines)):
                entry = min(max(steps - lines[line], 0), 2 * _REACH)
                scores[line] += turns[turn, WEIGHT] * table[entry]
        for line in range(TALLEST_STEPS, len(lines)):
            offset = STEP * lines[line]
            jump = (offset - slope * half - expected) / doubt
            score = bottoms[line] - 2 * math.log(1 + jump**2 / 4)
            score -= 0.5 * (slope / 0.06) ** 2 + 0.5 * ((offset - 0.1) / 0.7) ** 2
            for steps in range(LOWEST_STEPS, TALLEST_STEPS + 1):
                both = score + tops[line - steps] - 0.5 * ((STEP * steps - 1) / 0.22) ** 2
                if both > best:
                    best, found = both, (offset, slope, STEP * steps)
    return found


@kernel
def small_letter_span_mm(points: Rows, guides: Guides, usual_mm: float) -> float:
    """The height of the band that holds most of the ink; 0 with an ascender or a descender.

    For a word of small letters this is how large it looks, whatever their tops do.
    """
    above = np.interp(points[:, X], guides.knots_mm, guides.baseline_mm) - points[:, Y]
    height_mm = min(guides.height_mm, usual_mm)
    if above.max() > HIGHEST_SMALL * height_mm or above.min() < -0.6 * height_mm:
        return 0.0
    above.sort()
    return float(above[int(0.93 * len(above))] - above[int(0.07 * len(above))])


_SLANTS = np.tan(np.radians(np.arange(-40.0, 61.0, 4.0)))
_COLUMNS_PER_HEIGHT = 8
STEM_POINTS, STEM_SPREAD = 6, 0.2


@kernel
def fit_slant(points: Rows, height_mm: float) -> tuple[float, float]:
    """The shear that stacks the ink best, and the share by which it beats the usual shear."""
    x = (points[:, X] - points[:, X].min()) * (_COLUMNS_PER_HEIGHT / height_mm)
    y = (points[:, Y] - points[:, Y].mean()) * (_COLUMNS_PER_HEIGHT / height_mm)
    margin = 2 * np.abs(y).max() + 2
    columns, stacked = np.empty(int(x.max() + 2 * margin) + 4), np.zeros(len(_SLANTS))
    for slant in range(len(_SLANTS)):
        columns[:] = 0
        for point in range(len(x)):
            at = x[point] + _SLANTS[slant] * y[point] + margin
            column, over = int(at), at - int(at)
            columns[column] += 1 - over
            columns[column + 1] += over
        for column in range(1, len(columns) - 1):
            stacked[slant] += (columns[column - 1] + 2 * columns[column] + columns[column + 1]) ** 2
    weights = (stacked / stacked.max()) ** 30
    angle = (weights * np.arctan(_SLANTS)).sum() / weights.sum()
    return math.tan(angle), stacked.max() / stacked.mean() - 1


@kernel
def stem_support(points: Rows, height_mm: float, slant: float, usual: float) -> float:
    """The length of straight downstrokes that lean as `slant` does, less those that lean as usual.

    The stacking of ink alone is misled by diagonals, as in v, z and 1.
    """
    votes = 0.0
    for point in range(len(points) - STEM_POINTS):
        across = points[point, X] - points[point + STEM_POINTS, X]
        down = points[point + STEM_POINTS, Y] - points[point, Y]
        chord = math.sqrt(across * across + down * down) / height_mm * POINTS_PER_HEIGHT
        if down > abs(across) and 0.88 * STEM_POINTS < chord <= STEM_POINTS:
            off, off_usual = abs(across / down - slant), abs(across / down - usual)
            if min(off, off_usual) < STEM_SPREAD:
                votes += 1 if off < off_usual else -1
    return votes / POINTS_PER_HEIGHT
