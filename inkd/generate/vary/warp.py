"""A picture carried along a field, with its brushwork."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from inkd.generate.vary.field import Field, box_of, drifted
from inkd.glyphs.form import Coverage
from inkd_protocols.ink import Rows

_MESH_PX = 3  # of the glyph
_STRAY_AREA, _SPECK_AREA = 3, 8  # pixels: what resampling can make, and what it can lose
_AROUND = np.ones((3, 3))


def topology(coverage: Coverage) -> tuple[int, int]:
    """The numbers of pieces and of loops."""
    ink = np.zeros(np.add(coverage.shape, 2), bool)
    ink[1:-1, 1:-1] = coverage > 127
    pieces = ndimage.label(ink, _AROUND)[1]
    # Euler's number, from the corners, edges and squares of the pixels, spares a second labelling.
    tall, wide = ink[1:] | ink[:-1], ink[:, 1:] | ink[:, :-1]
    counts = [np.count_nonzero(each) for each in (wide[1:] | wide[:-1], tall, wide, ink)]
    return pieces, int(pieces - (counts[0] - counts[1] - counts[2] + counts[3]))


def warped(coverage: Coverage, rim: Rows, field: Field) -> Coverage:
    """`rim` is the outline of its glyph, in whose pixels the field is."""
    paper = np.array(coverage.shape[::-1])
    centre, sides = box_of(np.reshape(Image.fromarray(coverage > 127).getbbox() or (), (2, 2)))
    own_middle, own_spans = box_of(rim)
    middle, spans = box_of(drifted(rim, field))
    scale = sides.max() / (own_spans.max() + 1)
    room = 2 * np.minimum(centre, paper - centre)
    fit = np.minimum(sides.max() / (spans.max() + 1), room / (spans + 1))

    # Where each pixel comes from is worked out on a mesh, and interpolated.
    cells = [math.ceil(side / max(_MESH_PX * scale, 1)) + 2 for side in paper]
    mesh = (np.indices(cells[::-1])[::-1].reshape(2, -1).T + 0.5) * paper / cells
    shifts = (drifted((mesh - centre) / fit + middle, -field) - own_middle) * scale + centre - mesh
    sources = np.indices(coverage.shape, np.float32)
    for source, shift in zip(sources[::-1], shifts.T.astype(np.float32), strict=True):
        part = Image.fromarray(shift.reshape(cells[::-1]))
        source += np.array(part.resize(coverage.shape[::-1], Image.Resampling.BILINEAR))
    result: Coverage = ndimage.map_coordinates(coverage, sources, order=1, mode="grid-constant")
    stray = _specks(result, _STRAY_AREA) > 0
    result[stray] = 255 - result[stray]
    _carry_specks(coverage, result, sources)
    return result


def _specks(coverage: Coverage, most_area: int) -> NDArray[np.int32]:
    """A number for each small blot and each pinhole, and 0 elsewhere."""
    ink = coverage > 127
    blots, count = ndimage.label(ink, _AROUND)
    labels = np.where(ink, blots, ndimage.label(~ink)[0] + count)
    return np.where(np.bincount(labels.ravel())[labels] <= most_area, labels, 0)


def _carry_specks(coverage: Coverage, result: Coverage, sources: NDArray[np.float32]) -> None:
    """Copies each to its new place whole, with the pixels round it."""
    labels = ndimage.maximum_filter(_specks(coverage, _SPECK_AREA), 3)
    pixels = np.argwhere(labels)
    _, firsts, owners = np.unique(labels[tuple(pixels.T)], return_index=True, return_inverse=True)
    starts, last = pixels[firsts], np.subtract(coverage.shape, 1)
    ends = starts.astype(float)
    for _ in range(16):
        rows, columns = ends.round().astype(int).clip(0, last).T
        ends += (starts - sources[:, rows, columns].T) / 2
    places = (pixels + (ends.round().astype(int) - starts)[owners]).clip(0, last)
    result[tuple(places.T)] = coverage[tuple(pixels.T)]
