"""One row of characters as it is written, or one column, transposed: where each cell goes.

A cell moves only once the next is under way. Until then it may be half written, and nothing
tells whether a writer would aim the rest at where it was or at where it is shown.
"""

from collections import deque
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from inkd.beautify.layout import Box
from inkd.beautify.levelling.characters.cells import (
    TOUCHING,
    Cell,
    Grid,
    Mark,
    bounds,
    centre,
    clearance_mm,
    shifted,
    split,
)
from inkd.beautify.levelling.characters.runs import OFF_LINE, WIDEST_SPACE, fits_a_character

CELLS_KEPT = 400
GRID_MEMORY = 24  # characters

# In character sizes.
UNDER_WAY = 0.7
FULL_SIZE, OVERSIZE = 0.75, 1.45  # of a whole character: punctuation and small kana are smaller
LEAST_GAP = 0.06
TAB = 1.8  # what follows a gap this wide may be aligned with something else
LEAST_SHIFT = 0.1  # even in print, the centres of characters' boxes scatter
FREE_SHIFT, GREATEST_SHIFT = 0.4, 1.2  # beyond the first, spacing leans back toward the pen
NUDGE_REACH = 0.5  # a line that starts further than this from its place was meant to

SPACE_PITCHES = 1.45
NUDGE = 0.6


class Placed(NamedTuple):
    written: Box
    shift_mm: complex

    @property
    def shown(self) -> Box:
        return shifted(self.written, self.shift_mm)


@dataclass(slots=True)
class Block:
    """What the lines of one run share."""

    grid: Grid
    obstacles: deque[Box] = field(default_factory=lambda: deque(maxlen=CELLS_KEPT))
    placed: deque[Placed] = field(default_factory=lambda: deque(maxlen=CELLS_KEPT))
    steps_seen: int = 3
    line_pitch_mm: float | None = None
    margin_mm: float | None = None


class Line:
    def __init__(self, block: Block, marks: list[Mark], above_mm: float | None) -> None:
        """`above_mm` is the middle of the line before."""
        self.block = block
        self.open_marks = marks
        self._before: Placed | None = None  # the last closed cell

        cells = split(marks, block.grid)
        whole = [centre(cell.box).imag for cell in cells[:-1] if self._is_whole(cell.box)]
        self.middle_mm = median(whole) if whole else centre(cells[0].box).imag
        self.start_mm = cells[0].box.left
        self._first_shift_mm = self._nudge_to_margin(cells[0].box)
        if above_mm is not None:
            self.middle_mm += self._nudge_to_pitch(self.middle_mm - above_mm)
        self._reach = bounds([cell.box for cell in cells[-2:]])

    def continues(self, box: Box) -> bool:
        grid, at = self.block.grid, centre(box)
        behind_mm = self.start_mm - grid.width_mm
        if self._before:
            behind_mm = self._before.written.right - TOUCHING * grid.width_mm
        return (
            fits_a_character(box, grid.size_mm)
            and behind_mm < at.real < self._reach.right + WIDEST_SPACE * grid.pitch_mm
            and abs(at.imag - centre(self._reach).imag)
            < OFF_LINE * grid.height_mm + self._reach.height / 4
        )

    def add(self, mark: Mark) -> dict[str, complex]:
        self.open_marks.append(mark)
        return self.advance() if mark.box.right > self._reach.right else {}

    def advance(self) -> dict[str, complex]:
        """Places the cells that no later stroke can join."""
        cells = self._open_cells()
        self._reach = bounds([cell.box for cell in cells[-2:]])
        is_under_way = cells[-1].box.width > UNDER_WAY * self.block.grid.width_mm
        placements = self._close(cells, max(len(cells) - (1 if is_under_way else 2), 0))
        if self._before:
            self._reach = self._reach.joined(self._before.written)
        return placements

    def end(self) -> dict[str, complex]:
        cells = self._open_cells() if self.open_marks else []
        return self._close(cells, len(cells))

    def _open_cells(self) -> list[Cell]:
        before = self._before.written if self._before else None
        return split(self.open_marks, self.block.grid, before)

    def _close(self, cells: list[Cell], count: int) -> dict[str, complex]:
        placements: dict[str, complex] = {}
        for number, (box, marks) in enumerate(cells[:count], 1):
            following = cells[number].box if number < len(cells) else None
            shift_mm = self._cleared(box, self._wanted_shift(box), following)
            placements |= {mark.stroke_id: shift_mm for mark in marks}
            self._learn_grid(box)
            self._before = Placed(box, shift_mm)
            self.block.placed.append(self._before)
        self.open_marks = [mark for cell in cells[count:] for mark in cell.marks]
        return placements

    def _learn_grid(self, box: Box) -> None:
        block, grid = self.block, self.block.grid
        weight = 1 / min(block.steps_seen + 1, GRID_MEMORY)
        if (step_mm := self._plain_step_mm(box)) is not None:
            block.steps_seen += 1
            grid.pitch_mm += weight * (step_mm - grid.pitch_mm)
        width, height = box.width / grid.width_mm, box.height / grid.height_mm
        if min(width, height) > FULL_SIZE and max(width, height) < OVERSIZE:
            grid.width_mm += weight * (box.width - grid.width_mm)
            grid.height_mm += weight * (box.height - grid.height_mm)

    def _is_whole(self, box: Box) -> bool:
        grid = self.block.grid
        return FULL_SIZE < max(box.width / grid.width_mm, box.height / grid.height_mm) < OVERSIZE

    def _plain_step_mm(self, box: Box) -> float | None:
        """From one whole character to the next, unless a space lies between."""
        if not (self._before and self._is_whole(self._before.written) and self._is_whole(box)):
            return None
        step_mm = centre(box).real - centre(self._before.written).real
        return step_mm if 0.6 < step_mm / self.block.grid.pitch_mm < SPACE_PITCHES else None

    def _wanted_shift(self, box: Box) -> complex:
        grid, before = self.block.grid, self._before
        carried_mm = before.shift_mm if before else complex(self._first_shift_mm)
        width, height = box.width / grid.width_mm, box.height / grid.height_mm
        if max(width, height) < FULL_SIZE or height > OVERSIZE:
            return carried_mm
        if before and box.right - before.written.left < OVERSIZE * grid.width_mm:
            return carried_mm  # the two may be one character
        along_mm = carried_mm.real
        if (step_mm := self._plain_step_mm(box)) is not None:
            excess_mm = along_mm - _clamp(along_mm, FREE_SHIFT * grid.width_mm)
            along_mm += grid.pitch_mm - step_mm - 0.15 * excess_mm
        elif before and box.left - before.written.right > TAB * grid.width_mm:
            along_mm = 0.0
        shift_mm = complex(
            _clamp(along_mm, GREATEST_SHIFT * grid.width_mm),
            _clamp(self.middle_mm - centre(box).imag, GREATEST_SHIFT * grid.height_mm),
        )
        return shift_mm if abs(shift_mm) > LEAST_SHIFT * grid.size_mm else 0j

    def _cleared(self, box: Box, shift_mm: complex, following: Box | None) -> complex:
        """The nearest shift that crowds nothing more than the writer did."""
        block = self.block
        least_mm = LEAST_GAP * block.grid.width_mm
        along_mm = shift_mm.real
        if following:  # which is under the pen, where it was written
            along_mm = min(along_mm, max(following.left - box.right - least_mm, 0))
        if before := self._before:
            gap_mm = min(box.left - before.written.right, least_mm)
            along_mm = max(along_mm, before.shown.right + gap_mm - box.left)
        reach_mm = 3 * GREATEST_SHIFT * block.grid.size_mm
        near = [
            (shifted(other, moved_mm), min(gap_mm, least_mm))
            for other, moved_mm in (*block.placed, *((ink, 0j) for ink in block.obstacles))
            if (gap_mm := clearance_mm(box, other)) < reach_mm
        ]

        def crowding_mm(candidate_mm: complex) -> float:
            moved = shifted(box, candidate_mm)
            return sum(max(gap_mm - clearance_mm(moved, other) - 1e-9, 0) for other, gap_mm in near)

        wanted_mm = complex(along_mm, shift_mm.imag)
        if crowding_mm(wanted_mm) == 0:
            return wanted_mm
        steps = sorted(range(-12, 13), key=abs)
        return min([*(wanted_mm + 1j * least_mm * step for step in steps), 0j], key=crowding_mm)

    def _nudge_to_margin(self, first: Box) -> float:
        block = self.block
        reach_mm = NUDGE_REACH * block.grid.width_mm
        if block.margin_mm is None or first.left < block.margin_mm - reach_mm:
            block.margin_mm = first.left
        # A narrow character sits in the middle of its cell.
        off_mm = block.margin_mm - min(first.left, centre(first).real - block.grid.width_mm / 2)
        return NUDGE * off_mm if abs(off_mm) < reach_mm and self._is_whole(first) else 0.0

    def _nudge_to_pitch(self, step_mm: float) -> float:
        block = self.block
        off_mm = (block.line_pitch_mm or step_mm) - step_mm
        if block.line_pitch_mm is None or off_mm * step_mm > 0.5 * step_mm**2:
            block.line_pitch_mm = step_mm
        elif abs(off_mm) < NUDGE_REACH * block.grid.height_mm:
            block.line_pitch_mm -= 0.3 * off_mm
            return NUDGE * off_mm
        return 0.0


def _clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
