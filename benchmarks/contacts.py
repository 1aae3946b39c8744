"""What touches what in a word or a character: its loops, junctions and dots, before and after.

Lengths are mm, on a page scaled so that its median item is ITEM_HEIGHT_MM tall.
"""

from collections import Counter
from itertools import combinations

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from benchmarks.labelled import Glyph, Line, Page, at_own_times, evenly, glyph_of
from inkd_protocols.ink import Ink

ITEM_HEIGHT_MM = 6.0
PEN_MM = 0.3
PIXEL_MM = 0.06
SMALLEST_LOOP_MM2 = 0.1
SAME_LOOP_MM = 1.5
DOT_MM = 1.0


class Contacts:
    """Counts over any number of pages."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._dots_mm: list[float] = []

    def add(self, page: Page, neat: Ink) -> None:
        heights = [np.ptp(np.concatenate(glyph_of(item, page.ink)).imag) for item in page.items]
        zoom, paired = ITEM_HEIGHT_MM / np.median(heights), at_own_times(page.ink, neat)
        for item in page.items:
            old, new, new_paired = (
                [zoom * line for line in glyph_of(item, ink)] for ink in (page.ink, neat, paired)
            )
            self._count_loops(loops(old), loops(new))
            self._count_junctions(old, new)
            if set(item.label) & set("ij"):
                self._dots_mm += dot_wanders(old, new_paired)

    def figures(self) -> dict[str, object]:
        counts = self._counts
        p50, p99 = np.percentile(self._dots_mm, [50, 99]).round(2).tolist()
        return {
            "loops": counts["loops"],
            "loops_lost": round(counts["lost"] / counts["loops"], 4),
            "loops_gained": round(counts["gained"] / counts["loops"], 4),
            "junctions": counts["junctions"],
            "junctions_parted": round(counts["parted"] / counts["junctions"], 4),
            "dots": len(self._dots_mm),
            "dot_wander_mm": {"p50": p50, "p99": p99},
        }

    def _count_loops(self, old: Line, new: Line) -> None:
        differ = np.abs(np.subtract.outer(old, new)) > SAME_LOOP_MM
        kept = int((~differ[linear_sum_assignment(differ)]).sum())
        self._counts.update(loops=len(old), lost=len(old) - kept, gained=len(new) - kept)

    def _count_junctions(self, old: Glyph, new: Glyph) -> None:
        for a, b in combinations(range(len(old)), 2):
            if gap(old[a], old[b]) < PEN_MM:
                parted = gap(new[a], new[b]) > PEN_MM + PIXEL_MM
                self._counts.update(junctions=1, parted=int(parted))


def loops(glyph: Glyph) -> Line:
    """The centre of each region of paper that the drawn ink encloses."""
    points = np.concatenate([evenly(line, PIXEL_MM / 2) for line in glyph])
    corner = complex(points.real.min(), points.imag.min()) - PEN_MM * (1 + 1j)
    points = (points - corner) / PIXEL_MM
    radius = PEN_MM / 2 / PIXEL_MM
    span = np.arange(-int(radius) - 1, int(radius) + 2)
    pixels = points.round()[:, None] + np.add.outer(span, 1j * span).ravel()
    inked = pixels[np.abs(pixels - points[:, None]) <= radius]
    paper = np.ones((int(inked.imag.max()) + 2, int(inked.real.max()) + 2), bool)
    paper[inked.imag.astype(int), inked.real.astype(int)] = False
    regions, _ = ndimage.label(paper)
    rows, columns = np.nonzero(regions > 1)  # 1 is the paper all round
    own = regions[rows, columns]
    areas = np.bincount(own)
    centres = np.bincount(own, columns) + 1j * np.bincount(own, rows)
    is_loop = areas * PIXEL_MM**2 >= SMALLEST_LOOP_MM2
    return corner + PIXEL_MM * centres[is_loop] / areas[is_loop]


def gap(a: Line, b: Line) -> float:
    """Between two centre lines; only known to be large if they are far apart across the page."""
    across = max(a.real.min() - b.real.max(), b.real.min() - a.real.max())
    if across > 2 * PEN_MM:
        return float(across)
    return float(np.abs(np.subtract.outer(evenly(a, 2 * PIXEL_MM), evenly(b, PIXEL_MM))).min())


def dot_wanders(old: Glyph, new: Glyph) -> list[float]:
    """How far each dot has moved against the nearest ink of a larger stroke. Rows correspond."""
    is_dot = [np.hypot(np.ptp(line.real), np.ptp(line.imag)) < DOT_MM for line in old]
    if all(is_dot):
        return []
    stems, moved = (
        np.concatenate([line for line, dot in zip(glyph, is_dot, strict=True) if not dot])
        for glyph in (old, new)
    )
    return [
        abs((after - before).mean() - (moved - stems)[np.abs(stems - before.mean()).argmin()])
        for before, after, dot in zip(old, new, is_dot, strict=True)
        if dot
    ]
