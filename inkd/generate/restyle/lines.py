"""What the generator is given: a character's centre lines, in the proportions of a style."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from inkd.glyphs.form import INK_PX, SIZE_PX, Glyph, fitted
from inkd.glyphs.skeleton import skeleton
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

Lines = NDArray[np.bool_]  # SIZE_PX square, one pixel wide

_STEEPEST = 0.45  # the slope up to which an edge counts as level, or as upright
_DOUBT = 0.05  # of all edges, taken to be square, so that 人 has no slant to speak of
_SHEAR_GAIN, _MOST_SHEAR = 1.6, 0.2  # curves and corners make a slope seem less than it is
# A character keeps some of its own aspect, and all of it past this: 一 stays flat.
_USUAL_ASPECT, _ASPECT_LOST = 0.35, 0.6
_STEP_PX, _PASSES = 2.5, 10
_CORNER, _CORNER_STEPS = math.radians(50), 3


class Proportions(NamedTuple):
    aspect: float  # the logarithm of width over height
    rise: float  # the slope of level strokes, up to the right
    lean: float  # the slope of upright strokes, with their tops to the right


def proportions_of(glyph: Glyph) -> Proportions:
    left, top, right, bottom = _box(glyph)
    small = np.asarray(Image.fromarray(glyph).reduce(2), np.float32)
    wide = small[:, :-2] + 2 * small[:, 1:-1] + small[:, 2:]
    tall = small[:-2] + 2 * small[1:-1] + small[2:]
    down, across = wide[2:] - wide[:-2], tall[:, 2:] - tall[:, :-2]
    doubt = _DOUBT * (down**2 + across**2).sum() + 1

    def slope(main: NDArray[np.float32], other: NDArray[np.float32]) -> float:
        counted = main * (np.abs(other) < _STEEPEST * np.abs(main))
        return float((counted * other).sum() / ((counted * main).sum() + doubt))

    aspect = math.log((right - left) / (bottom - top))
    return Proportions(aspect, slope(down, across), slope(across, down))


def reshaping(glyph: Glyph, wanted: Proportions) -> Rows:
    """The matrix that gives a glyph's x and y those proportions."""
    own = proportions_of(glyph)
    lost = _ASPECT_LOST * min(max(own.aspect, -_USUAL_ASPECT), _USUAL_ASPECT)
    stretch = math.exp(wanted.aspect - lost)
    shears = [wanted.rise * stretch - own.rise, wanted.lean / stretch - own.lean]
    rise, lean = np.clip(_SHEAR_GAIN * np.array(shears), -_MOST_SHEAR, _MOST_SHEAR)
    return np.array([[stretch, -lean * stretch], [-rise, 1.0]])


def reshaped(glyph: Glyph, matrix: Rows, ink_px: float = INK_PX) -> Glyph:
    _box(glyph)
    rows, columns = np.divmod(np.flatnonzero(glyph > 127), SIZE_PX)
    points = matrix @ np.array([columns + 0.5, rows + 0.5])
    low, high = points.min(axis=1), points.max(axis=1)
    back = np.linalg.inv(matrix)
    scale = ((high - low).max() + 1) / ink_px
    corner = back @ ((low + high) / 2 - scale * SIZE_PX / 2)
    terms = np.column_stack([back * scale, corner]).ravel().tolist()
    picture, affine = Image.fromarray(glyph), Image.Transform.AFFINE
    return np.array(picture.transform(picture.size, affine, terms, Image.Resampling.BILINEAR))


def lines_of_glyph(glyph: Glyph, wanted: Proportions) -> Lines:
    return skeleton(reshaped(glyph, reshaping(glyph, wanted)), "template")


def lines_of_paths(paths: Sequence[Rows], glyph: Glyph, wanted: Proportions) -> Lines:
    """`glyph` is the picture of the paths."""
    matrix = reshaping(glyph, wanted)
    paper = Image.new("1", (SIZE_PX, SIZE_PX))
    pen = ImageDraw.Draw(paper)
    for path in _steadied(fitted([path[:, :2] @ matrix.T for path in paths])):
        pen.line(np.floor(path).ravel().tolist(), 1)
    return np.asarray(paper.convert("L")) > 0


def _steadied(paths: Sequence[Rows]) -> list[Rows]:
    """Without the tremor of a hand on glass, which a brush does not have. Corners stay."""
    even = [_evenly(path[:, 0] + 1j * path[:, 1]) for path in paths]
    points, counts = np.concatenate(even), np.array([len(path) for path in even])
    ends = counts.cumsum()
    firsts, lasts = np.repeat(ends - counts, counts), np.repeat(ends - 1, counts)
    at = np.arange(len(points))
    before, after = np.maximum(at - _CORNER_STEPS, firsts), np.minimum(at + _CORNER_STEPS, lasts)
    turns = np.abs(np.angle((points[after] - points) * (points - points[before]).conj()))
    turns[(at == firsts) | (at == lasts)] = 0
    is_corner = (turns > _CORNER) & (turns >= np.roll(turns, 1)) & (turns >= np.roll(turns, -1))
    freedom = np.where(is_corner | (at == firsts) | (at == lasts), 0, 1 / 3)[1:-1]
    for _ in range(_PASSES):
        points[1:-1] += freedom * (points[:-2] + points[2:] - 2 * points[1:-1])
    return np.split(np.column_stack([points.real, points.imag]), ends[:-1])


def _evenly(path: NDArray[np.complex128]) -> NDArray[np.complex128]:
    along = np.concatenate([[0], np.abs(path[1:] - path[:-1]).cumsum()])
    count = int(along[-1] / _STEP_PX) + 2
    stops = np.arange(count) * along[-1] / (count - 1)
    return np.asarray(np.interp(stops, along, path))


def _box(glyph: Glyph) -> tuple[int, int, int, int]:
    if (box := Image.fromarray(glyph > 127).getbbox()) is None:
        raise InkError("there is no ink in it")
    return box
