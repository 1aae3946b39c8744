"""How far the ascenders and descenders of a labelled word stand out from its short letters."""

from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from benchmarks.labelled import Glyph, Line

ASCENDING, DESCENDING, SHORT = "bdfhklt", "gjpqy", "aceimnorsuvwx"
# In x-heights beyond the guide line: less than this was no clear extender to begin with.
CLEAR = 0.5


class Landmarks(NamedTuple):
    """Rows of the word's joined strokes."""

    ascenders: list[int]
    x_line: list[int]
    baseline: list[int]
    descenders: list[int]


def find_landmarks(label: str, glyph: Glyph) -> Landmarks | None:
    """The label says how many of the highest and lowest turns are extenders."""
    ascending, descending, short = (
        sum(letter in letters for letter in label) for letters in (ASCENDING, DESCENDING, SHORT)
    )
    # An f or a z may or may not descend.
    if short < 2 or not ascending + descending or set(label) & set("fz"):
        return None
    tops, bottoms = _turns(glyph, -1), _turns(glyph, 1)
    marks = Landmarks(
        tops[:ascending],
        tops[ascending:][: short + descending],
        bottoms[descending:][: short + ascending],
        bottoms[:descending],
    )
    return marks if min(len(marks.x_line), len(marks.baseline)) >= 2 else None


def reaches(marks: Landmarks, glyph: Glyph) -> tuple[Line, Line, float]:
    """Ascenders over the x-line and descenders under the baseline, in x-heights; the x-height."""
    points = np.concatenate(glyph)
    steps = np.concatenate(
        [np.subtract.outer(points[own], points[own]).ravel() for own in marks[1:3]]
    )
    steps = steps[steps.real > 0.3 * np.ptp(points.real)]
    slope = np.median(steps.imag / steps.real) if len(steps) > 2 else 0.0
    heights = slope * points.real - points.imag
    x_line, baseline = np.median(heights[marks.x_line]), np.median(heights[marks.baseline])
    x_height = max(x_line - baseline, 1e-3)
    above, below = heights[marks.ascenders] - x_line, baseline - heights[marks.descenders]
    return above / x_height, below / x_height, x_height


def _turns(glyph: Glyph, sign: int) -> list[int]:
    """Tops (-1) or bottoms (1), the furthest first. Dots and bars are too flat to have any."""
    heights = sign * np.concatenate(glyph).imag
    rows, first = [], 0
    for line in glyph:
        own = heights[first : first + len(line)]
        peaks, _ = find_peaks(np.r_[own.min(), own, own.min()], prominence=0.15 * np.ptp(heights))
        rows += (first + peaks - 1).tolist()
        first += len(line)
    return sorted(rows, key=lambda row: -heights[row])
