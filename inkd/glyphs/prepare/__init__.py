"""From the pixels of a photograph, scan or rubbing to ink on blank paper."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkd.glyphs.form import INK_PX, SIZE_PX, Coverage, Glyph, framed
from inkd_protocols.errors import InkError

_LEAST_SIDE_PX = 8
_LEAST_LINE_PX = 1.6  # in the glyph
_AMPLE_STROKE_PX = 9
_AMPLE_PIXELS = 700_000


def as_glyph(pixels: NDArray[np.uint8]) -> Glyph | None:
    """The picture untouched, if it is a glyph already: black on white or white on black."""
    if pixels.shape[:2] != (SIZE_PX, SIZE_PX):
        return None
    if pixels.ndim == 3:
        if (pixels[..., 0] != pixels[..., 1]).any():
            return None
        pixels = pixels[..., 0]
    glyph = 255 - pixels if pixels[0, 0] > 127 else pixels.copy()
    ink = glyph > 127
    rows, columns = (np.flatnonzero(ink.any(axis=axis)) for axis in (1, 0))
    if not rows.size:
        return None
    low, high = np.array([[rows[0], columns[0]], [rows[-1] + 1, columns[-1] + 1]])
    if not -10 <= (high - low).max() - INK_PX <= 6 or np.abs(low + high - SIZE_PX).max() > 6:
        return None
    outline = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    greys = np.count_nonzero((glyph > 8) & (glyph < 224))
    is_solid = ink[low[0] : high[0], low[1] : high[1]].mean() > 0.9 and (high - low).min() > 60
    # Greys belong at the edges of strokes, and noise is all edges.
    return glyph if greys < 2.5 * outline and outline < 0.35 * ink.size and not is_solid else None


def glyph_of(coverage: Coverage) -> Glyph:
    """Framed, with a line that would fade away at that size made just wide enough."""
    from inkd.glyphs.masks import grown, outline_px

    ink = coverage > 127
    width_px = 2.5 * np.count_nonzero(ink) / outline_px(np.pad(ink, 1))
    lack_px = _LEAST_LINE_PX * max(coverage.shape) / INK_PX - width_px
    return framed(grown(coverage, lack_px + 1) if lack_px >= 1 else coverage)


def prepared(pixels: NDArray[np.uint8]) -> Coverage:
    """The writing alone. It has fewer pixels than the picture where the strokes are very wide."""
    # These import scipy, which a glyph does not need.
    from inkd.glyphs.masks import Blots, grown
    from inkd.glyphs.prepare.marks import writing_in
    from inkd.glyphs.prepare.tones import INK_LEVEL, separated, surveyed
    from inkd.glyphs.prepare.verdict import check_is_writing

    if min(pixels.shape[:2]) < _LEAST_SIDE_PX:
        raise InkError(f"is too small to hold writing: under {_LEAST_SIDE_PX} pixels a side")
    image = Image.fromarray(pixels)
    survey = surveyed(image)
    spare = math.ceil(math.sqrt(image.width * image.height / _AMPLE_PIXELS))
    factor = max(min(int(survey.stroke_px / _AMPLE_STROKE_PX), spare), 1)
    survey = survey._replace(stroke_px=survey.stroke_px / factor)
    found = separated(image.reduce(factor), survey)
    ink = writing_in(found, survey.stroke_px)
    check_is_writing(ink, found)

    coverage = ((found.strength - INK_LEVEL) * 640 + 128).clip(0, 255).astype(np.uint8)
    coverage[~(ink | grown(ink, 3) & (coverage < 128))] = 0
    gaps = Blots(~ink)
    coverage[gaps.mask_of(gaps.areas < (0.2 * survey.stroke_px) ** 2)] = 255
    return coverage
