"""Whether a stroke was aimed at the words as they are shown, or at where they were written.

A writer who watches the screen does the first. One who writes on paper over the tablet does the
second, and so does every recording. Misfits are negative log-likelihoods.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkd.beautify.layout import Box
from inkd.beautify.levelling.text.line import Line
from inkd.beautify.levelling.text.traces import IS_SHARP, IS_TOP, Trace
from inkd.beautify.levelling.text.word import TALLEST, Word
from inkd.beautify.levelling.warp import warped
from inkd_protocols.ink import Rows, X, Y

# Where the middle of a late mark may lie, below the baseline.
HIGHEST_MARK, LOWEST_MARK, LOWEST_UNDERLINE = -3.2, 0.3, 1.5
WORST_MISFIT = 5.0
LONG_MARK = 2.5
FIRMEST_BELIEF, MOST_EVIDENCE, BELIEF_WEIGHT = 5.0, 2.0, 0.6
# A writer who stops before a mark has had time to look.
AFTER_REST = 0.3


class Marked(NamedTuple):
    """The words that a mark lies on."""

    misfit: float
    first: Word
    last: Word


class Aim:
    """Remembers which the writer has done so far."""

    def __init__(self) -> None:
        self._belief = 0.0

    def is_at_shown(self, written_misfit: float, shown_misfit: float, has_rested: bool) -> bool:
        evidence = written_misfit - shown_misfit
        leaning = BELIEF_WEIGHT * self._belief + (AFTER_REST if has_rested else -AFTER_REST)
        self._belief += min(max(evidence, -MOST_EVIDENCE), MOST_EVIDENCE)
        self._belief = min(max(self._belief, -FIRMEST_BELIEF), FIRMEST_BELIEF)
        return evidence + leaning > 0


def going_on_misfit(trace: Trace, line: Line, is_shown: bool) -> float:
    """Of a stroke taken as more of the line's last word, or as the start of the next."""
    word, habit, box = line.words[-1], line.habit, trace.box
    height_mm = habit.height_mm.value
    gap_mm = box.left - _box(word, is_shown).right
    next_word = _misfit(math.log(max(gap_mm / habit.gap_mm.value, 1e-3)), 0.45)
    same_word = 0.7 + _misfit(gap_mm / height_mm - 0.1, 0.4)
    below = (box.bottom - _baseline_mm(word, word.box.right, is_shown)) / height_mm
    return min(min(next_word, same_word) + min(_misfit(below, 0.3), 2.0), WORST_MISFIT)


def marked(trace: Trace, lines: Sequence[Line], is_shown: bool) -> Marked | None:
    """Where a stroke fits best as a dot, bar, underline, strike or ring."""
    found = (_marked_in(trace, line, is_shown) for line in lines if _is_near(trace.box, line))
    return min(filter(None, found), key=lambda own: own.misfit, default=None)


def _is_near(box: Box, line: Line) -> bool:
    reach_mm = TALLEST * line.habit.height_mm.value
    return box.height < reach_mm and line.box.top - reach_mm < box.top < line.box.bottom + reach_mm


def _marked_in(trace: Trace, line: Line, is_shown: bool) -> Marked | None:
    box, height_mm = trace.box, line.habit.height_mm.value
    boxes = {word: _box(word, is_shown) for word in line.words}
    first = min(boxes, key=lambda word: abs(boxes[word].left - box.left))
    last = min(boxes, key=lambda word: abs(boxes[word].right - box.right))
    overhang = math.hypot(boxes[first].left - box.left, boxes[last].right - box.right) / height_mm
    x_mm, y_mm = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    word = min(boxes, key=lambda word: max(boxes[word].left - x_mm, x_mm - boxes[word].right))
    below = (y_mm - _baseline_mm(word, x_mm, is_shown)) / height_mm
    whole_words = _misfit(overhang, 0.8) + min(_misfit(below - 0.5, 0.4), _misfit(below + 0.5, 0.3))

    if trace.is_flat and LOWEST_MARK <= below < LOWEST_UNDERLINE and whole_words < WORST_MISFIT:
        return Marked(whole_words, first, last)
    beside_mm = max(boxes[word].left - x_mm, x_mm - boxes[word].right)
    if not HIGHEST_MARK < below < LOWEST_MARK or beside_mm > line.habit.gap_mm.value:
        return None
    if box.width > LONG_MARK * height_mm and boxes[first].left <= boxes[last].left:
        return Marked(min(whole_words, WORST_MISFIT), first, last)
    turns = warped(word.turns, word.warp, 1.0) if is_shown else word.turns
    return Marked(_stem_misfit(trace, turns, height_mm), word, word)


def _stem_misfit(trace: Trace, turns: Rows, height_mm: float) -> float:
    """A dot stands above a sharp top, and a bar crosses just below one."""
    tops, box = turns[turns[:, IS_TOP] > 0], trace.box
    across = ((box.left + box.right) / 2 - tops[:, X]) / height_mm
    down = ((box.top + box.bottom) / 2 - tops[:, Y]) / height_mm - (0.6 if trace.is_flat else -0.7)
    misfits = 0.5 * ((across - 0.1) / 0.35) ** 2 + 0.5 * (down / 0.4) ** 2
    return float(np.min(misfits + 1.5 * (1 - tops[:, IS_SHARP]), initial=WORST_MISFIT))


def _box(word: Word, is_shown: bool) -> Box:
    return word.shown_box if is_shown and word.placed else word.box


def _baseline_mm(word: Word, x_mm: float, is_shown: bool) -> float:
    written_mm = float(np.interp(x_mm, word.guides.knots_mm, word.guides.baseline_mm))
    return written_mm + (word.warp.move_at(x_mm, written_mm).imag if is_shown else 0.0)


def _misfit(error: float, spread: float) -> float:
    return 0.5 * (error / spread) ** 2
