"""Where a stroke stands: whether it is writing or drawing, and whether it begins a word."""

import math
from typing import NamedTuple

import numpy as np

from inkd.beautify.scale import WritingScale
from inkd.kernel import kernel
from inkd_protocols.ink import Rows, X, Y

# In heights of tall writing.
DRAWING_HEIGHT = 1.8
RULE_LENGTH = 2.5
RULE_STRAIGHTNESS = 1.15  # length over width
# Ink this many times longer than its box is round is shading, or a crossing-out.
SCRIBBLE_PERIMETERS = 6.0

# In size units. No word is this long, and the work on a stroke grows with its length.
LONGEST_STROKE = 1500

# In size units: how far from a word its own strokes may lie.
WORD_LEFT, WORD_ABOVE, WORD_BELOW = 2.0, 2.5, 1.5
FIRST_GAP, LEAST_GAP, GREATEST_GAP = 0.7, 0.4, 2.0
_WIDEST_GAP_COUNTED = 3.0
_GAPS_KEPT = 100
_GAPS_NEEDED = 12


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def joined(self, other: "Box") -> "Box":
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )


@kernel
def measure(samples: Rows) -> tuple[Box, float]:
    """The stroke's box and its length."""
    x, y, length_mm = samples[:, X], samples[:, Y], 0.0
    for row in range(1, len(samples)):
        length_mm += math.sqrt((x[row] - x[row - 1]) ** 2 + (y[row] - y[row - 1]) ** 2)
    return Box(x.min(), y.min(), x.max(), y.max()), length_mm


def is_drawing(box: Box, length_mm: float, scale: WritingScale) -> bool:
    is_rule = box.width > RULE_LENGTH * scale.tall_mm and length_mm < RULE_STRAIGHTNESS * box.width
    is_scribble = length_mm > SCRIBBLE_PERIMETERS * 2 * (box.width + box.height + scale.unit_mm)
    is_huge = (
        box.height > DRAWING_HEIGHT * scale.tall_mm or length_mm > LONGEST_STROKE * scale.unit_mm
    )
    return is_rule or is_scribble or is_huge


@kernel
def touches(samples: Rows, drawing: Rows, reach_mm: float) -> bool:
    """Whether a stroke comes near a drawing's line, as an arrow's head does. Both are thinned."""
    step = len(drawing) // 256 + 1
    for row in range(0, len(samples), len(samples) // 64 + 1):
        for start in range(0, len(drawing), step):
            end = min(start + step, len(drawing) - 1)
            x, y = samples[row, X] - drawing[start, X], samples[row, Y] - drawing[start, Y]
            dx, dy = drawing[end, X] - drawing[start, X], drawing[end, Y] - drawing[start, Y]
            along = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-12), 0.0), 1.0)
            if (x - along * dx) ** 2 + (y - along * dy) ** 2 < reach_mm**2:
                return True
    return False


class WordGaps:
    """Tells the gaps between words from those inside them, by the writer's own habit."""

    def __init__(self) -> None:
        self._gaps_units = np.zeros(_GAPS_KEPT)
        self._count = 0
        self._threshold_units = FIRST_GAP

    def continues(self, word: Box, stroke: Box, unit_mm: float) -> bool:
        """Also learns from the gap."""
        if (
            stroke.right < word.left - WORD_LEFT * unit_mm
            or stroke.bottom < word.top - WORD_ABOVE * unit_mm
            or stroke.top > word.bottom + WORD_BELOW * unit_mm
            or _begins_line_below(word, stroke, unit_mm)
        ):
            return False
        gap_units = (stroke.left - word.right) / unit_mm
        self._gaps_units[self._count % _GAPS_KEPT] = min(max(gap_units, 0), _WIDEST_GAP_COUNTED)
        self._count += 1
        if self._count >= _GAPS_NEEDED and self._count % 4 == 0:
            threshold = _otsu(np.sort(self._gaps_units[: self._count]))
            self._threshold_units = min(max(threshold, LEAST_GAP), GREATEST_GAP)
        return gap_units <= self._threshold_units


def _begins_line_below(word: Box, stroke: Box, unit_mm: float) -> bool:
    """As in a list, whose ascenders reach up among the descenders of the word before."""
    return (
        word.width > 1.5 * word.height > 1.5 * unit_mm
        and stroke.left < word.left + word.width / 3
        and stroke.height > 0.7 * unit_mm
        and stroke.top + stroke.bottom > 2 * word.bottom + unit_mm
    )


@kernel
def _otsu(ranked: Rows) -> float:
    """Midway between the means of the two groups that differ most."""
    total, below, best, threshold = ranked.sum(), 0.0, -1.0, 0.0
    for count in range(1, len(ranked)):
        below += ranked[count - 1]
        low, high = below / count, (total - below) / (len(ranked) - count)
        contrast = count * (len(ranked) - count) * (high - low) ** 2
        if contrast > best:
            best, threshold = contrast, (low + high) / 2
    return threshold
