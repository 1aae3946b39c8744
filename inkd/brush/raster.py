"""Trails as antialiased pixels.

A stroke's coverage is the greatest of its pieces', and is laid on the paper once, so translucent
ink does not darken where it crosses itself. Only pixels near the ink are ever visited.
"""

import math

import numpy as np
from numpy.typing import NDArray

from inkd.kernel import Integers, kernel
from inkd_protocols.ink import Rows

Pixels = NDArray[np.uint8]


@kernel
def paint(paper: Pixels, discs: Rows, bounds: Integers, colors: Rows) -> None:
    """`paper` is rows × columns × channels, and `discs` are in its pixels.

    Each stroke's row of `colors` is those channels and then alpha, all from 0 to 255.
    """
    coverage = np.zeros(paper.shape[:2], np.uint8)
    # The columns that the stroke in hand has touched in each row.
    lefts, rights = np.full(len(paper), paper.shape[1]), np.zeros(len(paper), np.int64)
    for stroke in range(len(bounds) - 1):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        top, bottom = len(paper), 0
        for i in range(first, max(last, first + 1)):
            above, below = _cover(coverage, lefts, rights, discs[i], discs[min(i + 1, last)])
            top, bottom = min(top, above), max(bottom, below)
        for row in range(top, bottom):
            for column in range(lefts[row], rights[row]):
                if coverage[row, column]:
                    share = coverage[row, column] * colors[stroke, -1] / 255**2
                    for channel in range(paper.shape[2]):
                        old = float(paper[row, column, channel])
                        new = old + share * (colors[stroke, channel] - old)
                        paper[row, column, channel] = int(new + 0.5)
                    coverage[row, column] = 0
            lefts[row], rights[row] = paper.shape[1], 0


@kernel
def _cover(
    coverage: Pixels, lefts: Integers, rights: Integers, start: Rows, end: Rows
) -> tuple[int, int]:
    """Adds the hull of two discs, and returns the range of rows that it reaches."""
    x, y, radius = start[0] - 0.5, start[1] - 0.5, start[2]
    dx, dy, growth = end[0] - start[0], end[1] - start[1], end[2] - radius
    if dx * dx + dy * dy <= growth**2:  # the larger disc swallows the other
        if growth > 0:
            x, y, radius = x + dx, y + dy, end[2]
        dx = dy = growth = 0.0
    reach = max(radius, end[2]) + 0.5
    per_length2 = 1 / (dx * dx + dy * dy + 1e-12)
    # On a taper, the disc that comes nearest to a pixel lies towards the wide end.
    lean = growth * per_length2 / math.sqrt(max(dx * dx + dy * dy - growth**2, 1e-12))
    per_dy = 1 / dy if abs(dy) > 1e-9 else 1e9
    top = max(math.ceil(y + min(dy, 0.0) - reach), 0)
    bottom = min(math.floor(y + max(dy, 0.0) + reach) + 1, len(coverage))
    for row in range(top, bottom):
        down = row - y
        one = dx * min(max((down - reach) * per_dy, 0.0), 1.0)
        other = dx * min(max((down + reach) * per_dy, 0.0), 1.0)
        left = max(math.ceil(x + min(one, other) - reach), 0)
        right = min(math.floor(x + max(one, other) + reach) + 1, coverage.shape[1])
        lefts[row], rights[row] = min(lefts[row], left), max(rights[row], right)
        for column in range(left, right):
            if coverage[row, column] == 255:
                continue
            across = column - x
            share = (across * dx + down * dy) * per_length2 + lean * abs(across * dy - down * dx)
            share = min(max(share, 0.0), 1.0)
            away = math.sqrt((across - share * dx) ** 2 + (down - share * dy) ** 2)
            half_width = radius + share * growth
            # The part of the pixel between both edges, so that a hairline fades as it should.
            covered = min(half_width - away, 0.5) + min(half_width + away, 0.5)
            coverage[row, column] = max(coverage[row, column], int(255 * covered + 0.5))
    return top, bottom
