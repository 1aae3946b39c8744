"""Fields for a skeleton, from noise at three scales."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from inkd.generate.vary.field import KNOT_PX, Fields, Lines
from inkd.glyphs.form import Glyph
from inkd.glyphs.model import Model, shipped

COARSEST_PX = 4 * KNOT_PX  # a skeleton's sides are multiples of this

Pyramid = Callable[[Lines, int, np.random.Generator], Fields]


def lines_of(glyph: Glyph) -> Lines:
    """The ridge of the distance to the paper: a soft skeleton that needs no numba."""
    depth = ndimage.distance_transform_edt(glyph > 127).astype(np.float32)
    lines: Lines = (-1.5 * ndimage.gaussian_laplace(depth, 1.0) - 0.2).clip(0, 1)
    return lines


def learned(
    lines: Lines, count: int, rng: np.random.Generator, model: Model | None = None
) -> Fields:
    """How far one of the masters might have moved each part, `count` times over."""
    noises = {
        name: rng.standard_normal(
            (count, 2, *(side // apart + 1 for side in lines.shape)), np.float32
        )
        for name, apart in (("coarse", COARSEST_PX), ("middle", 2 * KNOT_PX), ("fine", KNOT_PX))
    }
    (fields,) = (model or shipped("vary"))(lines=np.tile(lines, (count, 1, 1, 1)), **noises)
    return fields.astype(float)
