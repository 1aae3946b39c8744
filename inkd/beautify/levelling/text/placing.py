"""Where a word goes: onto its line, one usual gap on, at the usual size and slant."""

import numpy as np

from inkd.beautify.levelling.text.guides import stem_support
from inkd.beautify.levelling.text.habit import Habit
from inkd.beautify.levelling.text.traces import FAR_MM, Trace, closing_mm
from inkd.beautify.levelling.text.word import Kind, Word
from inkd.beautify.levelling.warp import AT, BASELINE, MOVE_X, MOVE_Y, Warp, shifted, warped
from inkd_protocols.ink import Rows, X

MOST_RISE = 3.0
MOST_LEFT = 3.4
# In usual gaps. The writer is already at the next word, which must not be run into.
MOST_RIGHT = 0.7
# Gaps are evened to a little less than usual, since there is more room to the left.
TIGHTENING = 0.95
# In usual gaps. A narrower gap may lie inside a word, and widening it would split the word.
SURE_GAP, SURE_BY_LETTER = 0.65, 0.9
TAB_GAPS, LEAST_TAB = 2.6, 4.0

MOST_GROWTH = 0.2
SPANS_NEEDED = 5
# A word is widened or narrowed by up to this much, toward ending where it was written.
MOST_STRETCH = 0.05
# Writing this many times the usual height is capitals, digits or emphasis.
OTHER_SIZE = 1.45
MOST_SHEAR = 0.2
STEMS_NEEDED = 0.1
LEAST_STEMS, SURE_STEMS = 0.8, 1.2
PRINT_TURNS = 3.8  # in a stroke


def is_tab(gap_mm: float, habit: Habit) -> bool:
    return gap_mm > max(TAB_GAPS * habit.gap_mm.value, LEAST_TAB * habit.height_mm.value)


def shaped(word: Word, baseline_mm: float, habit: Habit, strength: float) -> Warp:
    """Everything but the move along the line. The word's left end stays."""
    guides, growth, shear = word.guides, 0.0, 0.0
    ratio = guides.height_mm / habit.height_mm.value
    if word.span_mm and len(habit.span_mm) >= SPANS_NEEDED:
        ratio = word.span_mm / habit.span_mm.value
    if guides.turns >= 3 and 1 / OTHER_SIZE < ratio < OTHER_SIZE:
        # Capitals, digits and ascenders tell nothing of the x-height.
        doubt = 0.2 + 0.4 * max(guides.turns - guides.feet - guides.heads, 0.0)
        sureness = guides.heads / (guides.heads + doubt) * guides.feet / (guides.feet + 0.1)
        growth = strength * _within(ratio**-sureness - 1, MOST_GROWTH)
    if guides.turns >= 3:
        stems = stem_support(word.points, habit.height_mm.value, word.slant, habit.slant.value)
        # Joined writing has loops for stems, and few diagonals to mislead.
        joined = (len(word.turns) / len(word.bodies) - PRINT_TURNS) / 2
        sureness = min(max((stems - LEAST_STEMS) / SURE_STEMS, joined, 0.0), 1.0)
        shear = strength * _within(sureness * (word.slant - habit.slant.value), MOST_SHEAR)
    knots = np.empty((4, len(guides.knots_mm)))
    knots[AT], knots[BASELINE] = guides.knots_mm, guides.baseline_mm
    knots[MOVE_X] = growth * (guides.knots_mm - word.box.left)
    knots[MOVE_Y] = strength * _rise_mm(guides.baseline_mm, baseline_mm, habit)
    return Warp(knots, growth, shear * (1 + growth))


def following(word: Word, before: Word, slope: float) -> Warp:
    """A sign keeps its place beside the word before, less the fall of the line between them."""
    baseline_mm = before.guides.baseline_mm.item(-1)
    move_mm = before.warp.move_at(before.box.right, baseline_mm)
    return shifted(move_mm - 1j * slope * (word.box.right - before.box.right), baseline_mm)


def carried(mark: Trace, first: Word, last: Word) -> Warp:
    """A dot moves whole, and a bar stays straight: each end moves with the word that it is on."""
    (left_mm, left_y_mm), (right_mm, right_y_mm) = mark.points[
        [mark.points[:, X].argmin(), mark.points[:, X].argmax()]
    ].tolist()
    left, right = first.warp.move_at(left_mm, left_y_mm), last.warp.move_at(right_mm, right_y_mm)
    if not mark.is_flat and first is last:
        return shifted((left + right) / 2)
    return Warp(
        np.array([[left_mm, right_mm], [0, 0], [left.real, right.real], [left.imag, right.imag]])
    )


def extended(word: Word, baseline_mm: float, habit: Habit, strength: float) -> Warp:
    """For more of a word that is partly placed: the same warp, which then finds the line again."""
    old, guides = word.warp, word.guides
    knots = np.array([np.interp(guides.knots_mm, old.knots[AT], row) for row in old.knots])
    beyond_mm = np.maximum(guides.knots_mm - word.placed_right_mm, 0)
    knots[AT] = guides.knots_mm
    knots[MOVE_X] += old.growth * beyond_mm
    if word.is_letters:
        share = np.minimum(beyond_mm / (1.5 * habit.height_mm.value), 1)
        rise_mm = strength * _rise_mm(guides.baseline_mm, baseline_mm, habit)
        knots[MOVE_Y] += share * (rise_mm - knots[MOVE_Y])
    return old._replace(knots=knots)


def spaced(word: Word, before: Word, warp: Warp, habit: Habit, strength: float) -> float:
    """How far the word moves along the line, in mm."""
    usual_mm, height_mm = habit.gap_mm.value, habit.height_mm.value
    if is_tab(word.gap_mm, habit):
        return 0.0
    sure_mm = usual_mm * (SURE_GAP if word.kind == before.kind == Kind.WORD else SURE_BY_LETTER)
    sureness = (word.gap_mm - habit.space_mm) / max(sure_mm - habit.space_mm, 1e-6)
    if before.is_rigid:
        sureness = 0.0
    sureness = strength * min(max(sureness, 0.0), 1.0) ** 2
    wanted_mm = word.gap_mm + sureness * (TIGHTENING * usual_mm - word.gap_mm)

    points = warped(word.points, warp, 1.0)
    move_mm = closing_mm(before.shown, points, wanted_mm)
    kept_mm = closing_mm(before.shown, points, word.gap_mm)
    if min(move_mm, kept_mm) == -FAR_MM:
        return before.warp.knots.item(MOVE_X, -1)
    room_mm = MOST_RIGHT * usual_mm - warp.knots.item(MOVE_X, -1)
    # The bounds on the move give way before a gap gets worse than it was.
    narrowest_mm, widest_mm = sorted((move_mm, kept_mm))
    return min(max(min(move_mm, room_mm), narrowest_mm, -MOST_LEFT * height_mm), widest_mm)


def easing_mm(warp: Warp, strength: float) -> Rows:
    """For each knot, the further move that keeps shifts from adding up along a line."""
    along_mm: Rows = warp.knots[AT] - warp.knots.item(AT, 0)
    stretch = _within(-warp.knots.item(MOVE_X, -1) / along_mm.item(-1), strength * MOST_STRETCH)
    return stretch * along_mm


def _rise_mm(written_mm: Rows, baseline_mm: float, habit: Habit) -> Rows:
    rise_mm = baseline_mm - written_mm
    middle_mm = rise_mm.item(len(rise_mm) // 2)
    return rise_mm + (_within(middle_mm, MOST_RISE * habit.height_mm.value) - middle_mm)


def _within(value: float, bound: float) -> float:
    return min(max(value, -bound), bound)
