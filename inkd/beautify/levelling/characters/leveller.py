"""Follows the pen from line to line, and tells characters from all other ink."""

from collections import deque

from inkd.beautify.layout import Box
from inkd.beautify.levelling.characters.cells import (
    Mark,
    bounds,
    centre,
    clearance_mm,
    split,
    transposed,
)
from inkd.beautify.levelling.characters.line import Block, Line
from inkd.beautify.levelling.characters.marks import late_mark_shift
from inkd.beautify.levelling.characters.runs import (
    OFF_LINE,
    PROBE_STROKES,
    WIDEST_SPACE,
    find_run,
    fits_a_character,
    is_dense,
    mark_of,
)
from inkd_protocols.ink import Rows

STROKES_KEPT = 160
DRAWINGS_KEPT = 64
STROKES_BETWEEN_LOOKS = 4
BRUSHLIKE_NEEDED = 13  # of the probe's strokes
# After this many strokes elsewhere, the writer has left the run.
MOST_STRAY_STROKES = 40

# In character sizes.
NEXT_LINE_REACH = 5.0
CLEAR_OF_DRAWINGS = 0.5


class CharacterLines:
    """One pen's characters on one page. Methods return placements: final shifts in mm, x + iy.

    Strokes are given as written. Each is placed at most once.
    """

    def __init__(self, strength: float) -> None:
        self.strength = strength
        self._line: Line | None = None
        self._has_left_line = False
        self._strays: list[Mark] = []  # the newest strokes that are in no line
        self._stray_count = 0
        self._next_line: list[Mark] = []  # where the next line would be, not yet known as one
        self._brushlike: deque[bool] = deque(maxlen=PROBE_STROKES)
        self._drawings: deque[Box] = deque(maxlen=DRAWINGS_KEPT)

    def add(self, stroke_id: str, samples: Rows, is_drawing: bool) -> dict[str, complex]:
        mark = mark_of(stroke_id, samples)
        if (line := self._line) is None:
            return self._add_stray(mark, is_drawing)
        aligned = mark.transposed() if line.block.grid.is_column else mark
        if self._next_line and self._continues_next_line(line, aligned.box):
            return self._add_to_next_line(line, aligned)
        if not self._has_left_line and line.continues(aligned.box):
            self._strays, self._stray_count = [], 0
            return self._on_page(line.add(aligned, self.strength))

        placements = self._on_page(line.rest(self.strength))
        begins_line = self._begins_next_line(line, aligned.box)
        shift_mm = late_mark_shift(aligned, line.block, line.cells(), begins_line)
        if shift_mm is not None:
            return placements | self._on_page({stroke_id: shift_mm})
        placements |= self._give_up_next_line()
        if begins_line:
            self._has_left_line = True
            return placements | self._add_to_next_line(line, aligned)
        line.block.obstacles.append(aligned.box)
        if self._stray_count >= MOST_STRAY_STROKES:
            self._line = None
        return placements | self._add_stray(mark, is_drawing)

    def holds(self, stroke_id: str) -> bool:
        return self._line is not None and (
            self._line.holds(stroke_id)
            or any(m.stroke_id == stroke_id and m.shift_mm is None for m in self._next_line)
        )

    def rest(self) -> dict[str, complex]:
        """Places all that is held."""
        placements = self._look_for_run() if self._may_be_run() else {}
        placements |= self._leave_next_line_unmoved()
        if self._line:
            placements |= self._on_page(self._line.rest(self.strength))
        return placements

    def _add_stray(self, mark: Mark, is_drawing: bool) -> dict[str, complex]:
        if is_drawing:
            self._drawings.append(mark.box)
        self._note_stray(mark)
        if self._stray_count % STROKES_BETWEEN_LOOKS or not self._may_be_run():
            return {}
        return self._look_for_run()

    def _note_stray(self, mark: Mark) -> None:
        self._strays.append(mark)
        self._brushlike.append(mark.is_brushlike)
        self._stray_count += 1
        if len(self._strays) > STROKES_KEPT:
            del self._strays[0]

    def _may_be_run(self) -> bool:
        return (
            self.strength > 0
            and len(self._strays) >= PROBE_STROKES
            and self._brushlike.count(True) >= BRUSHLIKE_NEEDED
        )

    def _look_for_run(self) -> dict[str, complex]:
        if (run := find_run(self._strays)) is None:
            return {}
        grid = run.grid
        others = [*self._drawings, *(mark.box for mark in self._strays[: -len(run.marks)])]
        if grid.is_column:
            others = [transposed(box) for box in others]
        extent = bounds([mark.box for mark in run.marks])
        size_mm = max(grid.width_mm, grid.height_mm)
        if any(
            not fits_a_character(box, size_mm)
            and box.height > grid.height_mm / 2
            and clearance_mm(box, extent) < CLEAR_OF_DRAWINGS * size_mm
            for box in others
        ):
            return {}  # a table's entry or a figure's label
        block = Block(grid)
        block.obstacles.extend(box for box in others if clearance_mm(box, extent) > 0)
        if self._line:
            block.follow(self._line.block)
        return self._begin(Line(block, run.marks, None))

    def _begin(self, line: Line) -> dict[str, complex]:
        taken = {mark.stroke_id for mark in line.open_marks}
        self._next_line = [mark for mark in self._next_line if mark.stroke_id not in taken]
        placements = self._give_up_next_line()
        self._line, self._has_left_line = line, False
        self._strays, self._stray_count = [], 0
        return placements | self._on_page(line.advance(self.strength))

    def _begins_next_line(self, line: Line, box: Box) -> bool:
        grid = line.block.grid
        across = (centre(box).imag - line.middle_mm) / grid.height_mm
        return (
            fits_a_character(box, max(grid.width_mm, grid.height_mm))
            and 0.5 < (abs(across) if grid.is_column else across) < NEXT_LINE_REACH
            and abs(box.left - line.start_mm) < WIDEST_SPACE * grid.width_mm
        )

    def _continues_next_line(self, line: Line, box: Box) -> bool:
        grid, so_far = line.block.grid, bounds([mark.box for mark in self._next_line])
        # The first strokes of a character may lie at its very edge.
        slack_mm = max(grid.height_mm - so_far.height, 0) / 2
        return (
            len(self._next_line) < MOST_STRAY_STROKES
            and fits_a_character(box, max(grid.width_mm, grid.height_mm))
            and abs(centre(box).imag - centre(so_far).imag) < OFF_LINE * grid.height_mm + slack_mm
            and -2 * grid.width_mm < box.left - so_far.right < WIDEST_SPACE * grid.pitch_mm
        )

    def _add_to_next_line(self, line: Line, mark: Mark) -> dict[str, complex]:
        """One dense character of the run's size shows that the run goes on."""
        grid = line.block.grid
        self._next_line.append(mark)
        self._note_stray(mark.transposed() if grid.is_column else mark)
        cells, _ = split(self._next_line, grid)
        if any(is_dense(cell, grid) for cell in cells[:-1]):
            line.end(self.strength)  # all placed when the pen left it
            return self._begin(Line(line.block, self._next_line, line.middle_mm))
        return self._look_for_run() if self._may_be_run() else {}

    def _leave_next_line_unmoved(self) -> dict[str, complex]:
        held = {mark.stroke_id: 0j for mark in self._next_line if mark.shift_mm is None}
        if held:
            self._next_line = [mark._replace(shift_mm=0j) for mark in self._next_line]
            self._strays = [
                mark._replace(shift_mm=0j) if mark.stroke_id in held else mark
                for mark in self._strays
            ]
        return held

    def _give_up_next_line(self) -> dict[str, complex]:
        placements = self._leave_next_line_unmoved()
        if self._line:
            self._line.block.obstacles.extend(mark.box for mark in self._next_line)
        self._next_line = []
        return placements

    def _on_page(self, placements: dict[str, complex]) -> dict[str, complex]:
        if self._line and self._line.block.grid.is_column:
            return {key: complex(shift.imag, shift.real) for key, shift in placements.items()}
        return placements
