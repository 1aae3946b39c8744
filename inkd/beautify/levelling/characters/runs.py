"""Recognises a run of Chinese or Japanese characters among the newest strokes.

The evidence is what no alphabet has: square cells of one size, each holding many short strokes
that lie over one another. Kana alone are too like letters to count.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from inkd.beautify.layout import Box, measure
from inkd.beautify.levelling.characters.cells import (
    Cell,
    Grid,
    Mark,
    bounds,
    centre,
    parts_of,
    split,
)
from inkd_protocols.ink import Rows, X, Y

PROBE_STROKES = 20  # two or three characters: enough to show the line's direction and height
DENSE_NEEDED = 3
DENSE_STROKES = 5
STEEPEST_SLOPE = 0.17
SMALLEST_MM, LARGEST_MM = 3.0, 80.0

# In character sizes.
LONGEST_STROKE = 1.6
OFF_LINE = 0.85
WIDEST_SPACE = 3.5
LOOSEST_PITCH = 2.6


class Run(NamedTuple):
    grid: Grid
    marks: list[Mark]  # transposed, for a column


def mark_of(stroke_id: str, samples: Rows) -> Mark:
    box, length_mm = measure(samples)
    across_mm = samples.item(-1, X) - samples.item(0, X)
    down_mm = samples.item(-1, Y) - samples.item(0, Y)
    girth_mm = box.width + box.height
    is_brushlike = length_mm <= 1.35 * girth_mm and max(across_mm, down_mm) >= 0.3 * girth_mm
    return Mark(stroke_id, box, length_mm, is_brushlike)


def find_run(marks: Sequence[Mark]) -> Run | None:
    """The line that the newest strokes lie in, if it is plainly one of characters."""
    probe = marks[-PROBE_STROKES:]
    box = bounds([mark.box for mark in probe])
    is_column = box.height > box.width
    size_mm = min(box.width, box.height)
    if not SMALLEST_MM < size_mm < LARGEST_MM:
        return None
    # Capitals and digits are made of strokes as tall as the line.
    if not is_column and sum(m.box.height > 0.7 * size_mm for m in probe) > 0.35 * len(probe):
        return None
    line = _last_line([mark.transposed() for mark in marks] if is_column else marks, size_mm)
    if len(line) < PROBE_STROKES:
        return None
    heights_mm = sorted(part.box.height for part in parts_of(line, size_mm) for _ in part.marks)
    size_mm = heights_mm[len(line) * 6 // 10]
    if size_mm < SMALLEST_MM:
        return None
    grid = Grid(is_column, size_mm, size_mm, 1.2 * size_mm)
    for needed in (DENSE_NEEDED - 1, DENSE_NEEDED):
        cells = split(line, grid)
        dense = [cell.box for cell in cells if is_dense(cell, grid)]
        if len(dense) < needed:
            return None
        grid.width_mm = median(box.width for box in dense)
        grid.height_mm = median(box.height for box in dense)
        grid.pitch_mm = _pitch_mm(cells, grid)
    slope = centre(dense[-1]) - centre(dense[0])
    is_run = (
        len(dense) >= 0.25 * len(cells)
        and abs(slope.imag) < STEEPEST_SLOPE * slope.real
        and grid.pitch_mm < LOOSEST_PITCH * grid.width_mm
        and all(cell.box.height < 1.5 * grid.height_mm for cell in cells)
    )
    return Run(grid, line) if is_run else None


def is_dense(cell: Cell, grid: Grid) -> bool:
    """Whether a cell can only be a character."""
    box, marks = cell
    if not (
        len(marks) >= DENSE_STROKES
        and 0.65 < box.width / grid.width_mm < 1.35
        and 0.72 < box.height / grid.height_mm < 1.35
    ):
        return False
    if grid.is_column:
        marks = [mark.transposed() for mark in marks]
    size_mm = max(box.width, box.height)
    has_bar = any(m.box.width > max(2 * m.box.height, 0.2 * size_mm) for m in marks)
    # Letters side by side can fill a square, but no one of them has this many strokes.
    by_left = sorted(marks, key=lambda mark: mark.box.left)
    return (
        has_bar
        and max(len(part.marks) for part in parts_of(by_left, 0.0)) >= DENSE_STROKES
        and sum(mark.is_brushlike for mark in marks) >= 0.7 * len(marks)
        and sum(mark.length_mm for mark in marks) > 2.8 * size_mm
        and median(max(mark.box.width, mark.box.height) for mark in marks) < 0.75 * size_mm
    )


def fits_a_character(box: Box, size_mm: float) -> bool:
    return max(box.width, box.height) < LONGEST_STROKE * size_mm


def _last_line(marks: Sequence[Mark], size_mm: float) -> list[Mark]:
    newest = bounds([mark.box for mark in marks[-PROBE_STROKES:]])
    middle_mm, left_mm = centre(newest).imag, marks[-1].box.left
    first = len(marks)
    for mark in reversed(marks):
        box = mark.box
        off_mm = centre(box).imag - middle_mm
        if (
            abs(off_mm) > OFF_LINE * size_mm
            or not fits_a_character(box, size_mm)
            or box.left > left_mm + LONGEST_STROKE * size_mm
            or box.right < left_mm - WIDEST_SPACE * size_mm
        ):
            break
        first, left_mm, middle_mm = first - 1, min(left_mm, box.left), middle_mm + 0.08 * off_mm
    return list(marks[first:])


def _pitch_mm(cells: list[Cell], grid: Grid) -> float:
    steps_mm = [
        centre(second.box).real - centre(first.box).real
        for first, second in pairwise(cells)
        if all(0.6 < cell.box.width / grid.width_mm < 1.4 for cell in (first, second))
    ]
    usual_mm = [step_mm for step_mm in steps_mm if step_mm < 1.45 * min(steps_mm)]
    return sum(usual_mm) / len(usual_mm) if usual_mm else grid.pitch_mm
