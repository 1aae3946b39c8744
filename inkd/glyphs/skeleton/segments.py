"""Fuzzy clusters of ink, each stood for by its principal line segment, and joined by thinning."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from inkd.glyphs.form import Coverage
from inkd.glyphs.skeleton.ridge import at_usual_width, followed
from inkd.glyphs.skeleton.specks import Bits, despeckled
from inkd.kernel import Flags, Floats, Integers, kernel
from inkd_protocols.ink import Rows

# A segment is a row of its centre's x and y, its unit direction's, its half length, and the
# radius of the ink at its seed.
_X, _Y, _DX, _DY, _HALF, _RADIUS = range(6)
_ROUNDS, _FITS = 3, 3  # of adding segments, and of fitting them all in each round
_SEED_RADII = 2.0  # between new seeds
_EXPLAINED_RADII, _DRAWN_RADII = 1.4, 2.5
_LONGEST_RADII = 3.0  # as a half length; a longer segment would cut across a curve
_LEAST_MASS = 3.0
_FAR_PX = 12.0


def centre_lines(coverage: Coverage) -> Flags:
    ink, _ = despeckled(at_usual_width(coverage))
    distance, _ = _distances(principal_segments(ink), ink)
    return followed(1 - distance[1:-1, 1:-1], despeckled(coverage)[0])


def principal_segments(ink: Bits) -> Rows:
    depth = distance_transform_edt(ink)
    pixels = np.flatnonzero(ink)
    deepest_first = pixels[np.argsort(-depth.ravel()[pixels], kind="stable")]
    segments = np.empty((0, 6))
    for _ in range(_ROUNDS):
        _, explained = _distances(segments, ink)
        segments = np.vstack([segments, _seeds(deepest_first, depth, explained)])
        for _ in range(_FITS):
            segments = _fitted(segments, depth)
    return segments


@kernel
def _seeds(deepest_first: Integers, depth: Rows, taken: Flags) -> Rows:
    """Segments of no length in the thickest unexplained ink, where they cut the error most."""
    seeds, count = np.zeros((len(deepest_first), 6)), 0
    for at in deepest_first:
        row, column = divmod(at, depth.shape[1])
        if not taken[row, column]:
            seed, count = seeds[count], count + 1
            seed[_X], seed[_Y], seed[_DX], seed[_RADIUS] = column, row, 1, depth[row, column]
            for y, x, _ in _near(seed, _SEED_RADII * seed[_RADIUS] + 1, depth.shape, 0.0):
                taken[y, x] = True
    return seeds[:count]


@kernel
def _fitted(segments: Rows, depth: Rows) -> Rows:
    """One step of fuzzy c-means (m = 1.5), with distances taken to segments instead of points.

    A segment is as thick as its stroke, and deep pixels weigh more, or two would share a stroke
    side by side.
    """
    totals = np.zeros(depth.shape)
    for each in segments:
        for y, x, squared in _near(each, each[_RADIUS] + 1, depth.shape, each[_RADIUS]):
            totals[y, x] += (squared + 1) ** -2
    fitted, count = segments.copy(), 0
    for each in segments:
        mass = mx = my = xx = xy = yy = 0.0
        for y, x, squared in _near(each, each[_RADIUS] + 1, depth.shape, each[_RADIUS]):
            if depth[y, x]:
                membership = (squared + 1) ** -2 / totals[y, x]
                weight = membership * np.sqrt(membership) * depth[y, x]
                dx, dy = x - each[_X], y - each[_Y]
                mass, mx, my = mass + weight, mx + weight * dx, my + weight * dy
                xx, xy, yy = xx + weight * dx * dx, xy + weight * dx * dy, yy + weight * dy * dy
        if mass < _LEAST_MASS:
            continue
        mx, my = mx / mass, my / mass
        xx, xy, yy = xx / mass - mx * mx, xy / mass - mx * my, yy / mass - my * my
        angle = np.arctan2(2 * xy, xx - yy) / 2
        variance = max((xx + yy) / 2 + np.hypot((xx - yy) / 2, xy), 0.0)
        half = min(1.5 * np.sqrt(variance), _LONGEST_RADII * each[_RADIUS])
        centre = each[_X] + mx, each[_Y] + my
        fitted[count] = (*centre, np.cos(angle), np.sin(angle), half, each[_RADIUS])
        count += 1
    return fitted[:count]


@kernel
def _distances(segments: Rows, ink: Bits) -> tuple[Floats, Flags]:
    """Each pixel's distance to the nearest segment, and whether any is near enough to be its."""
    distance, explained = np.full(ink.shape, _FAR_PX, np.float32), np.zeros(ink.shape, np.bool_)
    for each in segments:
        for y, x, squared in _near(each, _DRAWN_RADII * each[_RADIUS] + 1, ink.shape, 0.0):
            distance[y, x] = min(distance[y, x], np.sqrt(squared))
            explained[y, x] |= squared <= (_EXPLAINED_RADII * each[_RADIUS]) ** 2
    return distance, explained


@kernel
def _near(
    segment: Rows, reach: float, shape: tuple[int, ...], thickness: float
) -> list[tuple[int, int, float]]:
    """The row, column and squared distance of each pixel within reach of a segment."""
    cx, cy, dx, dy, half, _ = segment
    wide, high = half * abs(dx) + reach + thickness, half * abs(dy) + reach + thickness
    found = []
    for y in range(max(int(cy - high), 0), min(int(cy + high) + 1, shape[0])):
        for x in range(max(int(cx - wide), 0), min(int(cx + wide) + 1, shape[1])):
            beyond = max(abs((x - cx) * dx + (y - cy) * dy) - half, 0.0)
            beside = max(abs((y - cy) * dx - (x - cx) * dy) - thickness, 0.0)
            squared = beyond**2 + beside**2
            if squared <= reach**2:
                found.append((y, x, squared))
    return found
