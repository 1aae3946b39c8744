"""Marks that have the ink's tone and are not writing: margins, cracks, ruled lines and specks."""

import numpy as np

from inkd.glyphs.masks import Blots, Mask, grown, opened, stroke_px, weighted_quantile
from inkd.glyphs.prepare.tones import INK_LEVEL, Separation

_PAGE_BLOTS = 14  # a single character seldom has more parts


def writing_in(found: Separation, width_px: float) -> Mask:
    ink = found.strength > INK_LEVEL
    ink &= _sheet(ink, found.margin, width_px)
    width_px = stroke_px(ink)
    ink &= ~_fine_rules(ink, width_px)
    ink &= ~_heavy_rules(ink, width_px)
    return _without_specks(ink, found.strength > 0.75, width_px)


def _sheet(ink: Mask, margin: Mask, width_px: float) -> Mask:
    """Without the mount, the table, a caption beyond them, or a wide crack that runs in."""
    wide = Blots(opened(ink | margin, 3 * width_px + 2) | margin)
    size = np.array(ink.shape[::-1])
    is_long = (wide.sizes > 0.9 * size).any(axis=1) | (wide.lengths > 20 * width_px)
    outside = wide.mask_of(wide.at_edge & is_long)
    if not outside.any():
        return ~outside
    for turn in range(4):
        _widen_strip(np.rot90(outside, turn), np.rot90(ink | margin, turn))
    inside = Blots(~grown(outside, max(0.6 * width_px, 5)))
    return inside.mask_of(inside.areas > 0.15 * inside.areas.max(initial=0))


def _widen_strip(outside: Mask, inky: Mask) -> None:
    """Takes a margin at the top down to the sheet's straight edge, past any caption in it."""
    shares = inky.mean(axis=1)
    edge = int((shares < 0.35).argmax())
    if (
        outside[0].mean() > 0.9
        and edge > 4
        and shares[edge - 4] > shares[edge : edge + 3].min() + 0.45
    ):
        outside[:edge] = True


def _fine_rules(ink: Mask, width_px: float) -> Mask:
    """A practice grid at any angle. It is far finer than the strokes, but so is a hairline."""
    strokes = opened(ink, max(0.45 * width_px, 3))
    if width_px < 4 or strokes.sum() <= 0.4 * ink.sum():
        return np.zeros_like(ink)
    thick = Blots(strokes)  # some are only the knots where lines cross
    fine = Blots(ink & ~grown(thick.mask_of(thick.lengths > 1.5 * width_px), 3))
    extent_px = max(np.ptp(np.flatnonzero(ink.any(axis=axis))) for axis in (0, 1))
    is_line = fine.lengths > 2.5 * width_px
    is_frame = fine.sizes.min(axis=1) > 0.8 * extent_px
    is_long = fine.lengths > 50 * width_px
    is_ruled = is_frame.any() or is_long.any() or (is_line & fine.at_edge).sum() >= 4
    return fine.mask_of(is_line & is_ruled)


def _heavy_rules(ink: Mask, width_px: float) -> Mask:
    """On a page, the straight runs in whatever is several characters long."""
    blots = Blots(ink)
    lengths = blots.lengths[blots.lengths > 3 * width_px]
    rules = np.zeros_like(ink)
    if len(lengths) < _PAGE_BLOTS:
        return rules
    part_px = float(np.quantile(lengths, 0.8))
    is_long = blots.lengths > max(3.5 * part_px, 25 * width_px)
    if not is_long.any():
        return rules
    long = blots.mask_of(is_long)
    run_px = max(2 * part_px, 14 * width_px)
    for along in (np.array([0, 1]), np.array([1, 0])):
        across = 1 - along
        line = opened(grown(long, across * max(0.04 * run_px, 3)), along * run_px)
        # A stroke that crosses the line is thicker there than the line is.
        rules |= line & long & ~opened(long, across * (2.5 * width_px + 2))
    scraps = Blots(long & ~rules)
    is_scrap = (scraps.lengths > 3.5 * part_px) | (scraps.sizes.min(axis=1) < width_px)
    return rules | scraps.mask_of(is_scrap)


def _without_specks(ink: Mask, full: Mask, width_px: float) -> Mask:
    """Beside a stroke, only the smallest marks go. Further off, a mark must be a fair dot."""
    blots = Blots(ink)
    if not blots.count:
        return ink
    strength = blots.shares_in(full)
    dot_area = min(width_px**2, weighted_quantile(blots.areas, blots.areas, 0.5) / 4)
    is_stroke = (blots.areas >= 1.5 * dot_area) & (strength > 0.05)
    is_dot = (blots.areas >= np.where(strength > 0.3, 0.25, 0.7) * dot_area) & (blots.areas > 2)
    is_faint_rule = (strength <= 0.05) & (blots.lengths > 8 * blots.sizes.min(axis=1))
    is_kept = is_stroke
    for _ in range(2):  # a dry brush leaves one scrap after another
        is_near = blots.shares_in(grown(blots.mask_of(is_kept), 6 * width_px)) > 0
        is_kept = is_stroke | is_near & is_dot & ~is_faint_rule
    return blots.mask_of(is_kept)
