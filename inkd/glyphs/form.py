"""The one form in which every model and measure sees a character."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

SIZE_PX = 128
INK_PX = 116  # the ink's longer side
PEN_PX = 6.0

Coverage = NDArray[np.uint8]  # 0 is paper and 255 is ink, at any size
Glyph = Coverage  # SIZE_PX square, cropped to its ink and centred, with the aspect kept

_OVERSAMPLING = 3


def framed(coverage: Coverage) -> Glyph:
    box = Image.fromarray(coverage > 127).getbbox()
    if box is None:
        raise InkError("there is no ink in it")
    ink = Image.fromarray(coverage).crop(box)
    width, height = (max(round(side * INK_PX / max(ink.size)), 1) for side in ink.size)
    paper = Image.new("L", (SIZE_PX, SIZE_PX))
    corner = (SIZE_PX - width) // 2, (SIZE_PX - height) // 2
    paper.paste(ink.resize((width, height), Image.Resampling.BICUBIC), corner)
    return np.array(paper)


def fitted(paths: Sequence[Rows], width_px: float = PEN_PX) -> list[Rows]:
    """The x and y of pen paths, in the pixels of their glyph."""
    points = np.concatenate(paths)[:, :2]
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (INK_PX - width_px) / max((high - low).max(), 1e-9)
    return [(path[:, :2] - (low + high) / 2) * scale + SIZE_PX / 2 for path in paths]


def drawn(paths: Sequence[Rows], width_px: float = PEN_PX) -> Glyph:
    """Pen paths of any size, as a round pen draws them."""
    return penned(fitted(paths, width_px), width_px, (SIZE_PX, SIZE_PX))


def penned(paths: Sequence[Rows], width_px: float, size: tuple[int, int]) -> Coverage:
    """Paths that are in pixels already. A disc swept over hairlines costs less than one a point."""
    width, height = (side * _OVERSAMPLING for side in size)
    across = max(round(width_px * _OVERSAMPLING), 1)
    # Flat, so that each step is one pass. What wraps round falls in the spare columns.
    pitch = width + across
    run = np.zeros((height + across) * pitch, np.uint8)
    x, y = _pixels_along([path * _OVERSAMPLING + (across / 2 - 1) for path in paths])
    run[(y * pitch + x)[(x >= 0) & (x < pitch) & (y >= 0) & (y < height + across)]] = 255
    ink, length = np.zeros(height * pitch, np.uint8), 1
    for chord, start, row in _chords(across):
        while length < chord:
            step = min(length, chord - length)
            run, length = run[:-step] | run[step:], length + step
        ink |= run[row * pitch + start :][: len(ink)]
    picture = Image.fromarray(ink.reshape(height, pitch))
    return np.array(picture.reduce(_OVERSAMPLING, (0, 0, width, height)))


def _pixels_along(paths: Sequence[Rows]) -> list[NDArray[np.intp]]:
    points = np.rint(np.concatenate(paths))
    steps = np.abs(points[1:] - points[:-1]).max(axis=1)
    steps[np.cumsum([len(path) for path in paths[:-1]], dtype=int) - 1] = 1  # the pen is lifted
    along = np.concatenate([[0], steps.cumsum()])
    stops = np.arange(along[-1] + 1)
    return [np.rint(np.interp(stops, along, axis)).astype(np.intp) for axis in points.T]


@functools.cache
def _chords(across: int) -> list[tuple[int, int, int]]:
    """The length, start and number of each row of a disc, shortest first."""
    offsets = np.arange(across) - (across - 1) / 2
    disc = np.hypot(offsets, offsets[:, None]) <= across / 2
    return sorted((int(each.sum()), int(each.argmax()), row) for row, each in enumerate(disc))
