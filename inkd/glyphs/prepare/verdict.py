"""Whether what was taken for ink is writing at all."""

import numpy as np

from inkd.glyphs.masks import (
    Blots,
    Mask,
    grown,
    opened,
    outline_px,
    rim_of,
    shrunk,
    stroke_px,
)
from inkd.glyphs.prepare.tones import INK_LEVEL, Separation
from inkd_protocols.errors import InkError

_LEAST_CONTRAST = 0.06
_MOST_DOTS = 5  # that may hold most of a character's ink


def check_is_writing(ink: Mask, found: Separation) -> None:
    if found.contrast < _LEAST_CONTRAST:
        raise InkError("is blank: nothing stands out from the ground")
    if ink.all() or not ink.any() or sum(_doubts(ink, found)) > 1:
        raise InkError(
            "shows no writing: found no strokes of one tone on a plain ground; "
            "if there are some, crop it to them"
        )


def _doubts(ink: Mask, found: Separation) -> list[float]:
    """Each is 0 for most writing, and 1 where it alone rules writing out."""
    width_px, blots = stroke_px(ink), Blots(ink)
    areas = blots.areas
    ground = grown(ink, 6 * width_px) & ~grown(found.strength > INK_LEVEL, max(0.7 * width_px, 3))
    levels = (found.strength.clip(0, 1) * 255).astype(np.uint8)
    window_px = max(0.5 * width_px, 3)
    steps = (grown(levels, window_px) - shrunk(levels, window_px))[ink & grown(~ink, 3)]
    closed = ~opened(~ink, window_px)
    masses = opened(closed, 4.5 * width_px) & ink
    cells = np.sum(Blots(~ink).areas > 4 * width_px**2)
    # A measure, where doubt begins, and where it is full.
    measures = [
        (found.strength[ground].std() if ground.any() else 1, 0.08, 0.17),  # a busy ground
        (found.strength[ink].std(), 0.22, 0.37),  # ink of many tones
        (np.quantile(steps, 0.2) / 255, 0.52, 0.2),  # edges that fade away
        (found.contrast, 0.35, -0.1),
        (outline_px(ink) * width_px / (2 * areas.sum()), 1.6, 2.1),  # ragged, or uneven in width
        (np.average(areas, weights=areas) / width_px**2, 5.5, 1.5),  # short and fat
        (outline_px(np.pad(ink, 1)) / np.sqrt(areas).sum(), 5.4, 4.5),  # round: a disc has 4.5
        (ground.sum() / areas.sum(), 0.45, 0.05),  # no paper between them
        (cells * areas.max() / areas.sum(), 14, 24),  # an empty grid, or a wall
        (_share_in_tiles(closed), 0.45, 0.8),  # coins, or a chessboard
        (np.sum((blots.sizes == ink.shape[::-1]).any(axis=1)), 3, 5),  # stripes
        (masses.sum() / areas.sum(), 0.05, 0.45),  # far wider than any stroke
        (rim_of(ink).mean(), 0.25, 0.45),  # a pattern that runs off every side
    ]
    return [max(float((value - low) / (high - low)), 0) for value, low, high in measures]


def _share_in_tiles(ink: Mask) -> float:
    """In solid blots that are as wide as they are high, even if their corners touch."""
    blots = Blots(shrunk(ink, 3))
    is_tile = (blots.areas > 0.6 * blots.lengths**2) & (
        blots.areas > 0.05 * blots.areas.max(initial=0)
    )
    return (
        float(blots.areas[is_tile].sum() / blots.areas.sum()) if is_tile.sum() > _MOST_DOTS else 0
    )
