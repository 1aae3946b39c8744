"""Splits a line of Chinese or Japanese strokes into cells, each of which moves as one.

Columns are transposed first, so here every line runs left to right. A cell is usually one
character. Where the boundary between two is in doubt they share a cell, and neither is torn.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from inkd.beautify.layout import Box

# In character sizes.
TOUCHING = 0.12  # neighbours may overlap this much and still be told apart
SMALL = 0.62  # punctuation and small kana
WIDEST_GROUP = 1.7

MOST_PARTS = 6  # 州
SURE_OF_CUT = 0.99


class Mark(NamedTuple):
    """What is kept of a stroke."""

    stroke_id: str
    box: Box
    length_mm: float
    is_brushlike: bool  # open, with few bends, and heading right or down

    def transposed(self) -> "Mark":
        return self._replace(box=transposed(self.box))


class Cell(NamedTuple):
    box: Box
    marks: list[Mark]


@dataclass(slots=True)
class Grid:
    """The writer's usual character: its width along the line, its height across, and the step."""

    is_column: bool
    width_mm: float
    height_mm: float
    pitch_mm: float

    @property
    def size_mm(self) -> float:
        return max(self.width_mm, self.height_mm)

    def is_small(self, box: Box) -> bool:
        return box.width < SMALL * self.width_mm and box.height < SMALL * self.height_mm


def transposed(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def centre(box: Box) -> complex:
    return complex(box.left + box.right, box.top + box.bottom) / 2


def shifted(box: Box, shift_mm: complex) -> Box:
    x, y = shift_mm.real, shift_mm.imag
    return Box(box.left + x, box.top + y, box.right + x, box.bottom + y)


def clearance_mm(box: Box, other: Box) -> float:
    """Negative where the boxes overlap."""
    return max(
        other.left - box.right,
        box.left - other.right,
        other.top - box.bottom,
        box.top - other.bottom,
    )


def bounds(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def parts_of(marks: Sequence[Mark], width_mm: float) -> list[Cell]:
    """Runs of strokes that no cut across the line can separate: 川 has three."""
    parts: list[Cell] = []
    for mark in marks:
        box, members = mark.box, [mark]
        while parts and parts[-1].box.right > box.left + min(TOUCHING * width_mm, box.width / 2):
            earlier = parts.pop()
            box, members = earlier.box.joined(box), earlier.marks + members
        parts.append(Cell(box, members))
    return parts


def split(marks: Sequence[Mark], grid: Grid, before: Box | None = None) -> list[Cell]:
    """The cells, of which the last may be half written.

    Every grouping of the parts is weighed, forward and backward, for the odds of each cut.
    """
    parts = parts_of(marks, grid.width_mm)
    count = len(parts)
    groups = _groups(parts, grid)
    ending: dict[int, list[int]] = defaultdict(list)
    links: list[list[tuple[int, float]]] = []
    forward: list[float] = []
    for number, (start, stop, box, cost) in enumerate(groups):
        is_open = stop == count
        links.append(
            [
                (earlier, math.exp(-cost - _step_cost(groups[earlier].box, box, grid, is_open)))
                for earlier in ending[start]
            ]
        )
        if start == 0:
            forward.append(
                math.exp(-cost - (_step_cost(before, box, grid, is_open) if before else 0))
            )
        else:
            forward.append(sum(forward[earlier] * weight for earlier, weight in links[-1]))
        ending[stop].append(number)
    backward = [float(group.stop == count) for group in groups]
    for number in reversed(range(len(groups))):
        for earlier, weight in links[number]:
            backward[earlier] += weight * backward[number]

    total = sum(forward[number] for number in ending[count])
    cells, first = [], 0
    for stop in range(1, count + 1):
        odds = sum(forward[number] * backward[number] for number in ending[stop])
        if stop == count or odds > SURE_OF_CUT * total:
            members = parts[first:stop]
            box = bounds([part.box for part in members])
            cells.append(Cell(box, [mark for part in members for mark in part.marks]))
            first = stop
    return cells


class _Group(NamedTuple):
    start: int
    stop: int
    box: Box
    cost: float


def _groups(parts: list[Cell], grid: Grid) -> list[_Group]:
    """Each run of parts that could be one character."""
    groups = []
    for start, part in enumerate(parts):
        box, gaps_cost = part.box, 0.0
        for stop in range(start + 1, len(parts) + 1):
            width = box.width / grid.width_mm
            cost = gaps_cost + _misfit(width - 1.1, 0.11, 12)
            cost += _misfit(box.height / grid.height_mm - 1.1, 0.11, 6)
            if stop < len(parts):
                cost += _misfit(0.85 - width, 0.16, 2.5)
            groups.append(_Group(start, stop, box, cost))
            if stop == len(parts) or stop - start == MOST_PARTS:
                break
            gap = (parts[stop].box.left - box.right) / grid.width_mm
            gaps_cost += min(max(8 * gap, 0), 2.5) + _misfit(gap - 0.55, 0.1, 8)
            box = box.joined(parts[stop].box)
            if box.width > WIDEST_GROUP * grid.width_mm:
                break
    return groups


def _step_cost(before: Box, box: Box, grid: Grid, is_open: bool) -> float:
    step_mm = centre(box) - centre(before)
    # What is still to be written can only move the centre on.
    unwritten_mm = max(grid.width_mm - box.width, 0) / 2 if is_open else 0
    has_small = grid.is_small(before) or (grid.is_small(box) and not is_open)
    usual_gap_mm = grid.pitch_mm - grid.width_mm
    tightness = (0.6 * usual_gap_mm - (box.left - before.right)) / grid.width_mm
    return (
        _misfit(1 - (step_mm.real + unwritten_mm) / grid.pitch_mm, 0.13, 4 if has_small else 10)
        + _misfit(step_mm.real / grid.pitch_mm - 1, 0.15, 1 if has_small else 3)
        + min(max(12 * tightness, 0), 5)
        + _misfit(abs(step_mm.imag) / grid.height_mm, 0.18, 0.5 if has_small else 4)
    )


def _misfit(excess: float, deviation: float, most: float) -> float:
    return min((excess / deviation) ** 2 / 2, most) if excess > 0 else 0.0
