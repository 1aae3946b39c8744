"""What PDF, PNG and SVG have in common: a sheet's trails, their colours and the page round them."""

from typing import NamedTuple

import numpy as np

from inkd.brush.presets import PEN, Brush
from inkd.brush.trail import Trails, brushed_mm, trails
from inkd.formats.document import Look, Sheet
from inkd_protocols.ink import Rows

MARGIN_MM = 5.0
EMPTY_PAGE_MM = (297.0, 210.0)
HAIRLINE_MM = 0.05  # a line of no width would vanish


class Drawing(NamedTuple):
    trails: Trails
    colors: list[str]  # #rrggbbaa, for each trail
    brushed: dict[int, tuple[Brush, Rows]]  # the brush and samples of each trail with a texture
    corner_mm: Rows  # left and top
    size_mm: Rows


def draw(sheet: Sheet) -> Drawing:
    """A picture has no place for eraser strokes."""
    looks = sheet.each_look()
    shown = [(s.samples, look) for s, look in zip(sheet.ink, looks, strict=True) if s.tool == "pen"]
    ink = trails(
        [samples for samples, _ in shown],
        [_widths_mm(samples, look) for samples, look in shown],
        [_is_curved(look) for _, look in shown],
    )
    ink.discs[:, 2] = np.maximum(ink.discs[:, 2], HAIRLINE_MM / 2)
    colors = [look.color for _, look in shown]
    brushed = {n: (look.brush, s) for n, (s, look) in enumerate(shown) if look.brush.is_textured}
    return Drawing(ink, colors, brushed, *_page_mm(ink.discs, sheet.size_mm))


def _widths_mm(samples: Rows, look: Look) -> Rows | None:
    """None for the built-in pen, whose widths `trails` finds for a whole page at once."""
    is_known = look.widths_mm is not None or look.brush == PEN
    return look.widths_mm if is_known else brushed_mm(look.brush, samples)


def _is_curved(look: Look) -> bool:
    # Opaque ink that is not writing was ruled, and keeps its corners.
    return not look.is_polyline and (look.is_writing or look.is_highlighter)


def _page_mm(discs: Rows, size_mm: tuple[float, float] | None) -> tuple[Rows, Rows]:
    if not len(discs):
        return np.zeros(2), np.array(size_mm or EMPTY_PAGE_MM, float)
    centres, reach_mm = np.ascontiguousarray(discs[:, :2].T), discs[:, 2] + MARGIN_MM
    low, high = (centres - reach_mm).min(axis=1), (centres + reach_mm).max(axis=1)
    if size_mm:
        # By the nib's centre, so that A4 stays A4 when a line only touches its edge.
        low = np.where(centres.min(axis=1) < -HAIRLINE_MM, low, 0.0)
        high = np.where(centres.max(axis=1) > np.add(size_mm, HAIRLINE_MM), high, size_mm)
    return low, high - low
