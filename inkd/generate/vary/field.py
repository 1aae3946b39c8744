"""Fields that say which way each part of a character moves, and the moving itself.

A field is x and y, in pixels, at knots KNOT_PX apart, the first on the picture's corner.
"""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.linalg import cho_solve_banded, cholesky_banded

from inkd.glyphs.masks import grown, shrunk
from inkd_protocols.ink import Rows

KNOT_PX = 8

Lines = NDArray[np.float32]  # a skeleton, from 0 to 1
Field = NDArray[np.float64]  # 2, rows, columns
Fields = NDArray[np.float64]  # several

_WAYS = ((1, 0), (0, 1), (1, 1), (1, -1))  # from a knot to the next: right, down
_BEND, _STRETCH = (1.0, -2.0, 1.0), (1.0, -1.0)
_BEND_STIFFNESS, _SIDE_STIFFNESS, _GAP_STIFFNESS = 300.0, 25.0, 150.0
_PAPER_SHARE, _SLANT_SHARE = 0.001, 0.1  # of the first, and of the second
_MOST_STRAIN = 0.055
# Stiffness spares the slanting and squashing of the whole, which would then drown the rest.
_WHOLE_SHARE = 0.55
_GAP_PX = 7  # a broader pen could fill this
_LEAST_STEPS = 4


def steadying(lines: Lines) -> Callable[[Fields], Fields]:
    """Gives the nearest fields that move and lengthen strokes, and do little else to them.

    A hand keeps its straight strokes straight, its uprights upright and its brush as wide.
    """
    presence = _presence(lines)
    levels = (lines * 255).astype(np.uint8)
    gaps = (shrunk(grown(levels, _GAP_PX), _GAP_PX) - levels) / np.float32(255)
    gaps = np.asarray(Image.fromarray(gaps).reduce(KNOT_PX))
    factors = []
    for axis in (0, 1):
        crossing = presence[1 - axis] + _SLANT_SHARE * presence[2:].sum(axis=0)
        pairs = crossing[1:] + crossing[:-1]
        held = _GAP_STIFFNESS * gaps + _SIDE_STIFFNESS * (pairs[:, 1:] + pairs[:, :-1]) / 4
        band = _stiffness(_BEND_STIFFNESS * (presence + _PAPER_SHARE), held)
        factors.append(cholesky_banded(band, lower=True))

    def steadied(fields: Fields) -> Fields:
        fields = fields - _WHOLE_SHARE * _as_a_whole(fields, presence.sum(axis=0))
        for axis, factor in enumerate(factors):
            values = fields[:, axis].T
            solved = cho_solve_banded((factor, True), values.reshape(-1, len(fields)))
            values[:] = solved.reshape(values.shape)
        return fields

    return steadied


def bounded(field: Field, lines: Lines) -> Field:
    """A rare field strains the character far more than most, and would make a caricature."""
    (rows, columns), *_ = ndimage.find_objects((lines >= lines.max() / 2).view(np.uint8))
    box = [slice(each.start // KNOT_PX, each.stop // KNOT_PX + 2) for each in (rows, columns)]
    slopes = np.array(np.gradient(field[:, box[0], box[1]], KNOT_PX, axis=(1, 2)))
    return field / max(float(np.sqrt(np.mean(slopes**2))) / _MOST_STRAIN, 1)


def _as_a_whole(fields: Fields, weights: Rows) -> Fields:
    """The affine fields that fit them best."""
    basis = np.array([np.ones(weights.shape), *np.indices(weights.shape)]).reshape(3, -1)
    weighted = basis * (weights.ravel() + _PAPER_SHARE)
    factors = fields.reshape(-1, weights.size) @ np.linalg.solve(weighted @ basis.T, weighted).T
    return np.reshape(factors @ basis, fields.shape)


def _stiffness(unbent: Rows, held: Rows) -> Rows:
    """A banded matrix, against bending each way at each knot and against straining each cell."""
    _, rows, columns = unbent.shape
    # Knots are numbered down the columns, so that a long word makes the band no wider.
    knots = np.arange(rows * columns).reshape(columns, rows).T
    band = np.zeros((2 * rows + 3, knots.size))
    band[0] = 1

    def resist(difference: Sequence[float], firsts: NDArray[np.int_], step: int, by: Rows) -> None:
        for (i, one), (j, other) in combinations_with_replacement(enumerate(difference), 2):
            band[(j - i) * step, firsts + i * step] += one * other * by

    for (right, down), weights in zip(_WAYS, unbent, strict=True):
        inner = np.s_[abs(down) : rows - abs(down), right : columns - right]
        step = right * rows + down
        resist(_BEND, knots[inner] - step, step, weights[inner] / (right**2 + down**2) ** 2)
    for step, across in ((1, rows), (rows, 1)):
        for side in (0, across):
            resist(_STRETCH, knots[:-1, :-1] + side, step, held)
    return band


def _presence(lines: Lines) -> NDArray[np.float64]:
    """For each of the ways, how much of a stroke runs that way by each knot: about 1 on one."""
    down, right = np.gradient(ndimage.gaussian_filter(lines, 1.0))
    energy = right**2 + down**2
    shares = [((x * down - y * right) ** 2 / (x * x + y * y) / (energy + 1e-9)) for x, y in _WAYS]
    tall, wide = (
        (1 - abs(np.arange(side) + 0.5 - np.c_[0 : side + 1 : KNOT_PX]) / KNOT_PX).clip(0)
        for side in lines.shape
    )
    # Without the least, much of it would be subnormal, which processors are slow to multiply.
    weights = np.square(np.square(np.maximum(shares, 1e-4))) * np.sqrt(energy)
    presence: NDArray[np.float64] = tall @ weights @ wide.T
    return presence / KNOT_PX


def drifted(points: Rows, field: Field) -> Rows:
    """Carried along the field in steps too short to pass one another, so that nothing folds."""
    slope = max(abs(np.diff(field, axis=axis)).max() for axis in (1, 2)) / KNOT_PX
    steps = max(int(4 * slope) + 1, _LEAST_STEPS)
    places = points.T / KNOT_PX
    for _ in range(steps):
        places = places + _sampled(field, places) / (KNOT_PX * steps)
    return places.T * KNOT_PX


def box_of(points: Rows) -> tuple[Rows, Rows]:
    """The centre and the sides."""
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, high - low


def _sampled(field: Field, places: Rows) -> Rows:
    return np.array(
        [
            ndimage.map_coordinates(part, places[::-1], order=2, mode="nearest", prefilter=False)
            for part in field
        ]
    )
