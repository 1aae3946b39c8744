"""Many pages as one: for a format, a replay or a list of strokes, which has no pages."""

import numpy as np

from inkd.formats.document import Document, Sheet
from inkd_protocols.ink import MAX_COORDINATE_MM, SAMPLE_COLUMNS, Ink, InkError, Rows, Stroke

PAGE_GAP_MM = 20.0


def stacked(document: Document) -> Sheet:
    """Each page beneath the one before it. The first stays where it is."""
    sheets = document.sheets
    if len(sheets) == 1:
        return sheets[0]
    ink = [
        stroke
        for sheet, offset_mm in zip(sheets, page_offsets_mm(sheets), strict=True)
        for stroke in moved(sheet.ink, offset_mm)
    ]
    if not any(sheet.looks for sheet in sheets):
        return Sheet(ink)
    return Sheet(ink, [look for sheet in sheets for look in sheet.each_look()])


def page_offsets_mm(sheets: list[Sheet]) -> list[Rows]:
    offsets: list[Rows] = []
    free_mm, right_mm = np.zeros(2), 0.0
    for sheet in sheets:
        low, high = extent_mm(sheet)
        # Some hundred pages down, coordinates run out, and a new column begins.
        if free_mm[1] + high[1] - low[1] > MAX_COORDINATE_MM:
            free_mm = np.array([right_mm + PAGE_GAP_MM, 0.0])
        offset = free_mm - low if offsets else np.zeros(2)
        if offsets and (offset + high).max() > MAX_COORDINATE_MM:
            raise InkError(f"the pages lie too far apart to fit {MAX_COORDINATE_MM:,.0f} mm")
        offsets.append(offset)
        right_mm = max(right_mm, offset[0] + high[0])
        free_mm[1] = offset[1] + high[1] + PAGE_GAP_MM
    return offsets


def extent_mm(sheet: Sheet) -> tuple[Rows, Rows]:
    """The corners of what holds the origin, the paper and the ink, which may stray off it."""
    paper = np.array([(0.0, 0.0), sheet.size_mm or (0.0, 0.0)])
    points = np.concatenate([paper, *(stroke.samples[:, :2] for stroke in sheet.ink)])
    return points.min(axis=0), points.max(axis=0)


def moved(ink: Ink, offset_mm: Rows) -> Ink:
    if not offset_mm.any():
        return ink
    step = np.pad(offset_mm, (0, SAMPLE_COLUMNS - 2))
    return [Stroke(stroke.samples + step, stroke.tool) for stroke in ink]
