"""From a ridge along the centre lines, found at a working size, to a skeleton at the ink's own."""

import numpy as np
from PIL import Image

from inkd.glyphs.form import SIZE_PX, Coverage
from inkd.glyphs.skeleton.specks import Bits, despeckled, stroke_width
from inkd.glyphs.skeleton.template import finished, thinned
from inkd.glyphs.skeleton.thinning import Pixels, ends_beyond, prune, thin_in_order
from inkd.kernel import Flags, Floats

_USUAL_WIDTH_PX, _WIDEST_PX = 7.0, 15.0  # of strokes, at the working size
_SPUR_PX = 2.5  # at the working size
_MISSED_WIDTHS = 1.5
_FLOOR, _LEVELS_PER_UNIT = -12.0, 50


def at_usual_width(coverage: Coverage) -> Coverage:
    """A small picture is enlarged to a glyph's size, and a large one reduced by its strokes."""
    picture, side = Image.fromarray(coverage), max(coverage.shape)
    scale, seen = 1.0, coverage
    for _ in range(3):  # dry brush and grain hide a stroke's width until they are scaled away
        width = max(despeckled(seen)[1], 1) / scale
        wanted = min(max(_USUAL_WIDTH_PX / width, SIZE_PX / side), _WIDEST_PX / width)
        wanted = min(wanted, max(SIZE_PX / side, 1))
        if abs(wanted / scale - 1) < 0.1:
            break
        scale = wanted
        size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
        seen = np.array(picture.resize(size, Image.Resampling.BILINEAR))
    return seen


def resized(values: Floats, shape: tuple[int, ...]) -> Floats:
    # A cubic keeps an enlarged crest smooth, but could turn small positive values negative.
    smoothing = Image.Resampling.BICUBIC if max(shape) > max(values.shape) else Image.Resampling.BOX
    return np.asarray(Image.fromarray(values).resize((shape[1], shape[0]), smoothing))


def followed(ridge: Floats, ink: Bits) -> Flags:
    """The ink, thinned from the ridge's foot to its crest. A line ends where that falls below 0."""
    shape = ink[1:-1, 1:-1].shape
    zoom = max(shape) / max(ridge.shape)
    if zoom < 1:  # a plain mean would flatten the crest
        heights = np.log(resized(np.exp(ridge.clip(_FLOOR, -_FLOOR)), shape) / zoom)
    else:
        heights = resized(ridge, shape)
    order = np.pad(
        ((heights.clip(_FLOOR, -_FLOOR) - _FLOOR) * _LEVELS_PER_UNIT).astype(np.uint16), 1
    )

    def lines_to(anchors: Pixels) -> Bits:
        lines = ink.copy()
        thin_in_order(lines, order, int(-_FLOOR * _LEVELS_PER_UNIT), anchors)
        prune(lines, order, np.inf, 0.0, _SPUR_PX * zoom)
        return lines

    # A stroke that the ridge misses would shrink away, so plain thinning says where it ends. Held
    # at one end, it may then shrink back from the other.
    plain, reach_px = thinned(ink), round(_MISSED_WIDTHS * stroke_width(ink)) + 1
    lines = lines_to(anchors := np.empty(0, np.int32))
    for _ in range(2):
        if not len(missed := ends_beyond(plain, lines, reach_px)):
            break
        lines = lines_to(anchors := np.concatenate([anchors, missed]))
    return finished(lines, ink)
