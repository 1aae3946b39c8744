"""Tells running text from formulas, tables, labels and rows of lone letters."""

from collections.abc import Iterable
from statistics import median_low

from inkd.beautify.layout import Box
from inkd.beautify.levelling.text.line import Line
from inkd.beautify.levelling.text.placing import LEAST_TAB, TAB_GAPS
from inkd.beautify.levelling.text.word import Kind

# A paragraph shows itself by a line of this width with text beneath it, or by one longer line.
PARAGRAPH_WIDTH, PARAGRAPH_WORDS = 18.0, 3
LONE_WIDTH, LONE_WORDS = 40.0, 6
SHORT_SEQUEL_WIDTH = 30.0  # of a first line with only a word or two beneath it
WORDS_BENEATH = 2

STEEPEST = 0.16
LEAST_ON_GUIDES = 0.55
MOST_FLATS = 0.25
WIDEST_USUAL_GAP = 4.5
COLUMN_GAP, COLUMN_SLIP = 1.8, 0.7
CLEAR_OF_DRAWINGS, LABEL_REACH = 1.0, 8.0

LEAST_PITCH, MOST_PITCH = 1.5, 16.0
MOST_INDENT, WRAPPED_INDENT = 10.0, 3.0
# A line that ends this close to the furthest one was full.
RAGGED = 14.0


def words_in(line: Line) -> int:
    return sum(word.kind == Kind.WORD for word in line.words)


def is_long(line: Line, width: float, words: int) -> bool:
    return line.box.width >= width * line.habit.height_mm.value and words_in(line) >= words


def is_beneath(line: Line, above: Line) -> bool:
    height_mm = line.habit.height_mm.value
    first, upper = line.words[0], above.words[0]
    pitch = (first.guides.baseline_mm.item(0) - upper.guides.baseline_mm.item(0)) / height_mm
    indent = abs(line.box.left - above.box.left) / height_mm
    return line.habit is above.habit and LEAST_PITCH < pitch < MOST_PITCH and indent < MOST_INDENT


def is_wrapped(line: Line, above: Line) -> bool:
    """Whether the line takes up a sentence that ran out of room."""
    height_mm = line.habit.height_mm.value
    return (
        above.box.right > line.habit.right_mm - RAGGED * height_mm
        and abs(line.box.left - above.box.left) < WRAPPED_INDENT * height_mm
    )


def is_clean(line: Line, drawings: Iterable[Box]) -> bool:
    """Whether nothing in the line speaks against its being text."""
    words, kinds = line.words, [word.kind for word in line.words]
    lettered = [word.guides for word in words if word.is_letters]
    flats = sum(trace.is_flat for word in words for trace in word.traces)
    return (
        len(lettered) > 0.6 * (len(words) - 1)
        and kinds.count(Kind.WORD) >= 0.4 * (len(words) - 2)
        and kinds.count(Kind.WORD) >= 4 * kinds.count(Kind.FORMULA)
        and flats <= 1 + MOST_FLATS * len(line.pieces)
        and sum(g.feet + g.heads - LEAST_ON_GUIDES * g.turns for g in lettered) > -1
        and not (_is_sloped(line) or _has_columns(line) or _is_by_drawing(line, drawings))
    )


def _is_sloped(line: Line) -> bool:
    first, last = line.words[0].guides, line.words[-1].guides
    rise_mm = abs(last.baseline_mm.item(-1) - first.baseline_mm.item(0))
    return rise_mm > STEEPEST * line.box.width + 0.3 * line.habit.height_mm.value


def _has_columns(line: Line) -> bool:
    height_mm, later = line.habit.height_mm.value, line.words[1:]
    gaps = [word.gap_mm / height_mm for word in later]
    if not gaps:
        return False
    usual = median_low(gaps)
    known = line.habit.gap_mm.value / height_mm
    if usual > max(WIDEST_USUAL_GAP, 2 * known):
        return True
    if max(gaps) > max(TAB_GAPS * max(usual, known), LEAST_TAB):
        return True
    if len(gaps) < 2 or usual < COLUMN_GAP or not line.above:
        return False
    lefts_mm = [word.box.left for word in line.above.words[1:]]
    return all(
        any(abs(word.box.left - left_mm) < COLUMN_SLIP * height_mm for left_mm in lefts_mm)
        for word in later
    )


def _is_by_drawing(line: Line, drawings: Iterable[Box]) -> bool:
    box, height_mm = line.box, line.habit.height_mm.value
    # A few words near a figure are its label, unless they go on from a paragraph.
    may_be_label = box.width < LONE_WIDTH * height_mm and not (
        line.above and line.above.is_levelled
    )
    return any(
        max(
            box.left - other.right,
            other.left - box.right,
            box.top - other.bottom,
            other.top - box.bottom,
        )
        < height_mm
        * (LABEL_REACH if may_be_label and other.height > height_mm else CLEAR_OF_DRAWINGS)
        for other in drawings
    )
