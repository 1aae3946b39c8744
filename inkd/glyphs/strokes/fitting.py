"""Smooth paths and widths whose discs touch the ink's outline.

A skeleton is jagged, is pulled aside at junctions and stops short of tips. So each point of the
outline draws the nearest disc's rim to itself, against a penalty on bending. Inside a crossing
there is no outline, and a stroke carries straight on at its own width.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, ndimage

from inkd.glyphs.form import Coverage
from inkd.glyphs.strokes.paths import along, spaced, unit
from inkd.glyphs.strokes.pieces import Indices
from inkd_protocols.ink import Rows

_STEP_PX = 1.5
_ROUNDS = 8
_BENDING = np.array([30.0, 30.0, 6.0])  # of x, y and radius
_CORNER_PX, _SUPPLEST = 0.15, 0.15  # a corner, as a second difference; its share of the penalty
_SWELLING = np.array([0.0, 0.0, 0.6])
_DAMPING = 0.15
_OUTLIER_PX = 2.0
_THINNEST_PX = 0.5
_FINER = 4


def fitted_to(coverage: Coverage, paths: Sequence[Rows]) -> list[Rows]:
    """Rows of x, y and radius, in and out."""
    outline = _outline(coverage)
    # A dot's skeleton may be one pixel. It is written down and to the right.
    lines = [p if along(p)[-1] else p[0] + [(-0.5, -0.5, 0), (0.5, 0.5, 0)] for p in paths]
    for _ in range(_ROUNDS):
        lines = [spaced(line, _STEP_PX) for line in lines]
        counts = [len(line) for line in lines]
        discs = _moved(np.concatenate(lines), np.repeat(np.arange(len(lines)), counts), outline)
        lines = np.split(discs, np.cumsum(counts[:-1], dtype=int))
    return [ndimage.zoom(line, (_FINER, 1), mode="nearest") for line in lines]


def _outline(coverage: Coverage) -> Rows:
    """Where the coverage passes one half, between each two pixels."""
    level, points = np.pad(coverage, 1) - 127.5, []
    for dx, dy in ((1, 0), (0, 1)):
        onward = np.roll(level, (-dy, -dx), (0, 1))
        ys, xs = np.nonzero(level * onward < 0)
        shares = level[ys, xs] / (level[ys, xs] - onward[ys, xs])
        points.append(np.column_stack([xs + dx * shares, ys + dy * shares]) - 0.5)
    return np.concatenate(points)


def _nearest_rims(points: Rows, discs: Rows) -> tuple[Indices, Rows]:
    """For each point, the disc that it is least far outside, and how far."""
    middle = discs[:, :2].mean(axis=0)  # about which single precision is enough
    these, those = points - middle, discs[:, :2] - middle
    left = np.column_stack([-2 * these, (these**2).sum(axis=1), np.ones(len(these))])
    right = np.column_stack([those, np.ones(len(those)), (those**2).sum(axis=1)])
    beyond = left.astype(np.float32) @ right.T.astype(np.float32)  # each distance, squared
    np.sqrt(np.abs(beyond, out=beyond), out=beyond)
    beyond -= discs[:, 2].astype(np.float32)
    nearest = beyond.argmin(axis=1)
    return nearest, beyond[np.arange(len(points)), nearest]


def _moved(discs: Rows, strokes: Indices, outline: Rows) -> Rows:
    """One step of Gauss and Newton. With x, y and radius interleaved, the system is banded."""
    nearest, misses = _nearest_rims(outline, discs)
    weights = 1 / (1 + (misses.clip(0) / _OUTLIER_PX) ** 2)
    normals = unit(outline - discs[nearest, :2])
    slopes = np.column_stack([normals, np.ones(len(outline))])
    reaches = (normals * outline).sum(axis=1)

    bands, sums = np.zeros((7, len(discs), 3)), _DAMPING * discs
    bands[0] = _DAMPING
    for a in range(3):
        sums[:, a] += np.bincount(nearest, weights * slopes[:, a] * reaches, len(discs))
        for b in range(a, 3):
            products = weights * slopes[:, a] * slopes[:, b]
            bands[b - a, :, a] += np.bincount(nearest, products, len(discs))
    # A real corner is let be, and a mere wobble is ironed out.
    bends = np.diff(discs[:, :2], 2, axis=0) * (strokes[2:] == strokes[:-2])[:, None]
    bends = ndimage.gaussian_filter1d(bends, 1, axis=0)
    stiffness = (1 / (1 + (bends**2).sum(axis=1) / _CORNER_PX**2)).clip(_SUPPLEST)
    swelling = np.tile(_SWELLING, (len(discs) - 1, 1))
    for stencil, penalties in (((1, -2, 1), np.outer(stiffness, _BENDING)), ((1, -1), swelling)):
        span = len(stencil) - 1
        firsts = np.flatnonzero(strokes[:-span] == strokes[span:])
        for a in range(span + 1):
            for b in range(a, span + 1):
                bands[3 * (b - a), firsts + a] += stencil[a] * stencil[b] * penalties[firsts]
    moved: Rows = linalg.solveh_banded(bands.reshape(7, -1), sums.ravel(), lower=True)
    moved = moved.reshape(-1, 3)
    moved[:, 2] = moved[:, 2].clip(_THINNEST_PX)
    return moved
