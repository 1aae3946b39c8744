"""One row of characters as it is written, or one column, transposed: where each cell goes."""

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

MOST_OPEN_STROKES = 96
CELLS_KEPT = 400

# In character sizes.
LEAST_GAP = 0.06
FREE_SHIFT, GREATEST_SHIFT = 0.4, 1.2  # beyond the first, spacing leans back toward the pen
TELLING_SHIFT = 0.25  # large enough for the next strokes to show which position they aim at
NUDGE_REACH = 0.5  # a line that starts further than this from its place was meant to

SPACE_PITCHES = 1.45
NUDGE = 0.6
GRID_MEMORY = 24  # characters

# In nats, for aiming at shown ink.
AIM_PRIOR, AIM_SURE, AIM_LIMIT = -2.0, 3.0, 6.0
WARY_RESTS = 8


class Placed(NamedTuple):
    written: Box
    shift_mm: complex

    @property
    def shown(self) -> Box:
        return shifted(self.written, self.shift_mm)

    def as_shown(self) -> "Placed":
        return Placed(self.shown, 0j)


@dataclass(slots=True)
class Block:
    """What the lines of one run share."""

    grid: Grid
    obstacles: deque[Box] = field(default_factory=lambda: deque(maxlen=CELLS_KEPT))
    placed: deque[Placed] = field(default_factory=lambda: deque(maxlen=CELLS_KEPT))
    steps_seen: int = 3
    line_pitch_mm: float | None = None
    margin_mm: float | None = None
    aims_at_shown: float = 0.0  # log odds
    wary_rests: int = 0  # still to come, since the writer last rested inside a character

    def follow(self, earlier: "Block") -> None:
        """Takes over the writer's habits, and the ink to keep clear of."""
        self.aims_at_shown, self.wary_rests = earlier.aims_at_shown, earlier.wary_rests
        if earlier.grid.is_column == self.grid.is_column:
            self.placed = earlier.placed


class Line:
    def __init__(self, block: Block, marks: list[Mark], above_mm: float | None) -> None:
        """`above_mm` is the middle of the line before."""
        self.block = block
        self.open_marks = marks
        self._before: Placed | None = None  # the last closed cell
        self._anchor: Placed | None = None  # the last that was one whole character
        self._rested_shift_mm = 0j  # of the open cell, until it is clear where the writer aims
        self._drift_mm = 0j

        cells, _ = split(marks, block.grid)
        whole = [centre(cell.box).imag for cell in cells if self._is_whole(cell.box)]
        self.middle_mm = median(whole) if whole else centre(cells[0].box).imag
        self.start_mm = cells[0].box.left
        self._first_shift_mm = self._nudge_to_margin(cells[0].box)
        if above_mm is not None:
            self.middle_mm += self._nudge_to_pitch(self.middle_mm - above_mm)
        self._reach = bounds([cell.box for cell in cells[-2:]])

    def holds(self, stroke_id: str) -> bool:
        return any(
            m.stroke_id == stroke_id and m.shift_mm is None for m in reversed(self.open_marks)
        )

    def cells(self) -> list[Placed]:
        """Of the whole run, just after a rest."""
        last = (
            [Placed(bounds([m.box for m in self.open_marks]), self._rested_shift_mm)]
            if self.open_marks
            else []
        )
        return [*self.block.placed, *last]

    def continues(self, box: Box) -> bool:
        grid, at = self.block.grid, centre(box)
        behind_mm = self._reach.right - 2.5 * grid.width_mm
        if self._before:
            behind_mm = self._before.written.right - TOUCHING * grid.width_mm
        return fits_a_character(box, max(grid.width_mm, grid.height_mm)) and any(
            behind_mm < aimed.real < self._reach.right + WIDEST_SPACE * grid.pitch_mm
            and abs(aimed.imag - centre(self._reach).imag) < OFF_LINE * grid.height_mm
            for aimed in (at, at - self._rested_shift_mm)
        )

    def add(self, mark: Mark, strength: float) -> dict[str, complex]:
        self.open_marks.append(mark)
        if len(self.open_marks) > MOST_OPEN_STROKES:
            return self.end(strength)
        if mark.box.right <= self._reach.right:
            return {}
        self._reach = self._reach._replace(right=mark.box.right)
        return self.advance(strength)

    def advance(self, strength: float) -> dict[str, complex]:
        """Places the cells that no later stroke can join."""
        cells, evidence = self._read()
        if len(cells) > 1 and cells[-1].box.width < 0.7 * self.block.grid.width_mm:
            cells[-2:] = [Cell(cells[-2].box, cells[-2].marks + cells[-1].marks)]
        if len(cells) < 2:
            return {}
        return self._close(cells, len(cells) - 1, evidence, strength)

    def rest(self, strength: float) -> dict[str, complex]:
        """Places everything. The last cell stays open, for it may be half written."""
        if not self.open_marks or self.open_marks[-1].shift_mm is not None:
            return {}
        cells, evidence = self._read()
        placements = self._close(cells, len(cells) - 1, evidence, strength)
        last = cells[-1]
        shift_mm = last.shift_mm
        if shift_mm is None:
            shift_mm = self._resting_shift(last, strength)
        self.block.wary_rests = max(self.block.wary_rests - 1, 0)
        self.open_marks = [mark._replace(shift_mm=shift_mm) for mark in last.marks]
        self._rested_shift_mm = shift_mm
        self._drift_mm = self._before.shift_mm if self._before else 0j
        return placements | _placements(last, shift_mm)

    def end(self, strength: float) -> dict[str, complex]:
        if not self.open_marks:
            return {}
        cells, evidence = self._read()
        return self._close(cells, len(cells), evidence, strength)

    def _read(self) -> tuple[list[Cell], float | None]:
        """The open cells, and after a rest the log odds that the writer has aimed at shown ink."""
        grid, before = self.block.grid, self._before
        cells, misfit = split(self.open_marks, grid, before.written if before else None)
        if not self._rested_shift_mm or self.open_marks[-1].shift_mm is not None:
            return cells, None
        shown = [
            mark._replace(box=shifted(mark.box, mark.shift_mm), shift_mm=0j)
            if mark.shift_mm
            else mark
            for mark in self.open_marks
        ]
        shown_cells, shown_misfit = split(shown, grid, before.shown if before else None)
        evidence = misfit - shown_misfit
        return shown_cells if self._is_aimed_at_shown(evidence) else cells, evidence

    def _is_aimed_at_shown(self, evidence: float) -> bool:
        return evidence + self.block.aims_at_shown + AIM_PRIOR > 0

    def _close(
        self, cells: list[Cell], count: int, evidence: float | None, strength: float
    ) -> dict[str, complex]:
        block = self.block
        if evidence is not None:
            if self._is_aimed_at_shown(evidence):
                self._before = self._before and self._before.as_shown()
                self._anchor = self._anchor and self._anchor.as_shown()
            # Only drift tells. A character that merely strayed is followed, on paper too, by one
            # that is back on the line.
            if min(abs(self._drift_mm), abs(self._rested_shift_mm)) > self._telling_mm:
                odds = block.aims_at_shown + _clamp(evidence, AIM_SURE)
                block.aims_at_shown = _clamp(odds, AIM_LIMIT)
        if any(cell.shift_mm is not None and cell.marks[-1].shift_mm is None for cell in cells):
            block.wary_rests = WARY_RESTS
        self._rested_shift_mm = 0j
        placements: dict[str, complex] = {}
        for cell in cells[:count]:
            shift_mm = cell.shift_mm
            if shift_mm is None:
                shift_mm = self._cleared(cell.box, self._wanted_shift(cell.box, strength))
            placements |= _placements(cell, shift_mm)
            self._note(Placed(cell.box, shift_mm))
        self.open_marks = [mark for cell in cells[count:] for mark in cell.marks]
        newest = [cell.box for cell in cells[-2:]]
        self._reach = bounds([*newest, self._before.written] if self._before else newest)
        return placements

    def _note(self, cell: Placed) -> None:
        block, grid, box = self.block, self.block.grid, cell.written
        if self._is_whole(box):
            weight = 1 / min(block.steps_seen + 1, GRID_MEMORY)
            if (step_mm := self._plain_step_mm(box)) is not None:
                block.steps_seen += 1
                grid.pitch_mm += weight * (step_mm - grid.pitch_mm)
            if box.width > 0.7 * grid.width_mm and box.height > 0.7 * grid.height_mm:
                grid.width_mm += weight * (box.width - grid.width_mm)
                grid.height_mm += weight * (box.height - grid.height_mm)
            self._anchor = cell
        self._before = cell
        block.placed.append(cell)

    def _is_whole(self, box: Box) -> bool:
        grid = self.block.grid
        return (
            not grid.is_small(box)
            and box.width < 1.45 * grid.width_mm
            and box.height < 1.45 * grid.height_mm
        )

    def _plain_step_mm(self, box: Box) -> float | None:
        """From the character before, unless a space or punctuation lies between."""
        if self._anchor is None or self._anchor != self._before:
            return None
        step_mm = centre(box).real - centre(self._anchor.written).real
        return step_mm if 0.6 < step_mm / self.block.grid.pitch_mm < SPACE_PITCHES else None

    def _carried_shift(self, strength: float) -> complex:
        return self._before.shift_mm if self._before else complex(strength * self._first_shift_mm)

    def _wanted_shift(self, box: Box, strength: float) -> complex:
        grid, carried_mm = self.block.grid, self._carried_shift(strength)
        if grid.is_small(box) or box.height > 1.45 * grid.height_mm:
            return carried_mm
        along_mm = carried_mm.real
        if self._is_whole(box) and (step_mm := self._plain_step_mm(box)) is not None:
            excess_mm = along_mm - _clamp(along_mm, FREE_SHIFT * grid.width_mm)
            along_mm += strength * (grid.pitch_mm - step_mm) - 0.15 * excess_mm
        return complex(
            _clamp(along_mm, GREATEST_SHIFT * grid.width_mm),
            _clamp(strength * (self.middle_mm - centre(box).imag), GREATEST_SHIFT * grid.height_mm),
        )

    def _resting_shift(self, cell: Cell, strength: float) -> complex:
        """An unfinished cell is safest unmoved: then its written and shown positions agree."""
        block, carried_mm = self.block, self._carried_shift(strength)
        is_on_paper = block.aims_at_shown < -AIM_SURE
        if self._looks_finished(cell) and (is_on_paper or not block.wary_rests):
            shift_mm = self._wanted_shift(cell.box, strength)
        elif is_on_paper or abs(carried_mm) > self._telling_mm:
            shift_mm = carried_mm
        else:
            shift_mm = 0j
        return self._cleared(cell.box, shift_mm)

    def _looks_finished(self, cell: Cell) -> bool:
        """Characters fill their cell, and most end toward its bottom right."""
        grid, box, last = self.block.grid, cell.box, cell.marks[-1].box
        if not (0.75 < box.width / grid.width_mm < 1.45 and box.height > 0.72 * grid.height_mm):
            return False
        short_of_end = (box.right - last.right) / box.width
        short_of_side = (box.bottom - last.bottom) / box.height
        return short_of_end + short_of_side < 0.55

    def _cleared(self, box: Box, shift_mm: complex) -> complex:
        """The nearest shift that crowds nothing more than the writer did."""
        block = self.block
        least_mm = LEAST_GAP * block.grid.width_mm
        along_mm = shift_mm.real
        if before := self._before:
            gap_mm = min(box.left - before.written.right, least_mm)
            along_mm = max(along_mm, before.shown.right + gap_mm - box.left)
        reach_mm = 3 * GREATEST_SHIFT * block.grid.height_mm
        near = [
            (other.shown, min(clearance_mm(box, other.written), least_mm))
            for other in (*block.placed, *(Placed(obstacle, 0j) for obstacle in block.obstacles))
            if other.written.top - reach_mm < box.bottom
            and other.written.bottom + reach_mm > box.top
            and other.written.right + reach_mm > box.left
            and other.written.left - reach_mm < box.right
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

    @property
    def _telling_mm(self) -> float:
        return TELLING_SHIFT * self.block.grid.height_mm


def _placements(cell: Cell, shift_mm: complex) -> dict[str, complex]:
    return {mark.stroke_id: shift_mm for mark in cell.marks if mark.shift_mm is None}


def _clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
