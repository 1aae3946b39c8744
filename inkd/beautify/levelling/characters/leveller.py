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
# After this many strokes elsewhere, the writer has left the last character, and then the run.
STRAYS_TO_END_LINE, STRAYS_TO_END_RUN = 3, 60

# In character sizes.
NEXT_LINE_REACH = 5.0
CLEAR_OF_DRAWINGS = 0.5


class CharacterLines:
    """One pen's characters on one page. Methods return shifts from as written, in mm, x + iy.

    A stroke moves at most once. One that was let go where it was, because its line was not yet
    known or the pen rested, may still do so.
    """

    def __init__(self, strength: float) -> None:
        self.strength = strength
        self._line: Line | None = None
        self._held: set[str] = set()
        self._strays: list[Mark] = []  # the newest strokes that are in no line
        self._stray_count = 0
        self._next_line: list[Mark] = []  # where the next line would be, not yet known as one
        self._brushlike: deque[bool] = deque(maxlen=PROBE_STROKES)
        self._drawings: deque[Box] = deque(maxlen=DRAWINGS_KEPT)

    def add(self, stroke_id: str, samples: Rows, is_drawing: bool) -> dict[str, complex]:
        mark = mark_of(stroke_id, samples)
        if self._line is None:
            return self._let_go(self._add_stray(mark, is_drawing), stroke_id)
        return self._let_go(self._add_near_line(self._line, mark, is_drawing), stroke_id)

    def holds(self, stroke_id: str) -> bool:
        return stroke_id in self._held

    def rest(self) -> dict[str, complex]:
        """Lets go of all that is held. The last character may be half written, so it stays."""
        shifts = dict.fromkeys(self._held, 0j)
        self._held.clear()
        return shifts

    def finish(self) -> dict[str, complex]:
        """The writing is over, so the last character can take its place too."""
        return self.rest() | self._look_for_run() | self._end_line()

    def _let_go(self, shifts: dict[str, complex], newest: str) -> dict[str, complex]:
        """Adds the held strokes that will not move after all."""
        if self._line is None and not self._held:
            return shifts
        waiting = self._line.open_marks + self._next_line if self._line else []
        held = {mark.stroke_id for mark in waiting} & {*self._held, newest}
        shifts, self._held = dict.fromkeys(self._held - held, 0j) | shifts, held
        return shifts

    def _add_near_line(self, line: Line, mark: Mark, is_drawing: bool) -> dict[str, complex]:
        block = line.block
        aligned = mark.transposed() if block.grid.is_column else mark
        if self._next_line and self._continues_next_line(line, aligned.box):
            return self._add_to_next_line(line, mark, aligned)
        if line.continues(aligned.box):
            self._give_up_next_line(block)
            self._strays, self._stray_count = [], 0
            shifts = self._on_page(line.add(aligned))
            if len(line.open_marks) > STROKES_KEPT:
                self._line = None  # no character is that dense
            return shifts

        # An underline or a frame ends the characters that it marks.
        shifts = {} if fits_a_character(aligned.box, block.grid.size_mm) else self._end_line()
        begins_line = self._begins_next_line(line, aligned.box)
        if (shift_mm := late_mark_shift(aligned.box, block, begins_line)) is not None:
            return shifts | self._on_page({mark.stroke_id: shift_mm})
        self._give_up_next_line(block)
        if begins_line:
            return shifts | self._add_to_next_line(line, mark, aligned)
        block.obstacles.append(aligned.box)
        return shifts | self._add_stray(mark, is_drawing)

    def _add_stray(self, mark: Mark, is_drawing: bool) -> dict[str, complex]:
        if is_drawing:
            self._drawings.append(mark.box)
        self._strays.append(mark)
        del self._strays[:-STROKES_KEPT]
        self._brushlike.append(mark.is_brushlike)
        self._stray_count += 1
        shifts = self._end_line() if self._stray_count == STRAYS_TO_END_LINE else {}
        if self._stray_count == STRAYS_TO_END_RUN:
            self._line, self._next_line = None, []
        if self._stray_count % STROKES_BETWEEN_LOOKS == 0:
            shifts |= self._look_for_run()
        return shifts

    def _look_for_run(self) -> dict[str, complex]:
        if (
            self.strength == 0
            or len(self._strays) < PROBE_STROKES
            or self._brushlike.count(True) < BRUSHLIKE_NEEDED
            or (run := find_run(self._strays)) is None
        ):
            return {}
        grid = run.grid
        others = [*self._drawings, *(mark.box for mark in self._strays[: -len(run.marks)])]
        if grid.is_column:
            others = [transposed(box) for box in others]
        extent = bounds([mark.box for mark in run.marks])
        if any(
            not fits_a_character(box, grid.size_mm)
            and box.height > grid.height_mm / 2
            and clearance_mm(box, extent) < CLEAR_OF_DRAWINGS * grid.size_mm
            for box in others
        ):
            return {}  # a table's entry or a figure's label
        block = Block(grid)
        block.obstacles.extend(box for box in others if clearance_mm(box, extent) > 0)
        if self._line and self._line.block.grid.is_column == grid.is_column:
            block.placed = self._line.block.placed
        return self._begin(Line(block, run.marks, None))

    def _begin(self, line: Line) -> dict[str, complex]:
        self._line, self._next_line = line, []
        self._strays, self._stray_count = [], 0
        return self._on_page(line.advance())

    def _end_line(self) -> dict[str, complex]:
        return self._on_page(self._line.end()) if self._line else {}

    def _begins_next_line(self, line: Line, box: Box) -> bool:
        grid = line.block.grid
        across = (centre(box).imag - line.middle_mm) / grid.height_mm
        return (
            fits_a_character(box, grid.size_mm)
            and 0.5 < (abs(across) if grid.is_column else across) < NEXT_LINE_REACH
            and abs(box.left - line.start_mm) < WIDEST_SPACE * grid.width_mm
        )

    def _continues_next_line(self, line: Line, box: Box) -> bool:
        grid, so_far = line.block.grid, bounds([mark.box for mark in self._next_line])
        # The first strokes of a character may lie at its very edge.
        slack_mm = max(grid.height_mm - so_far.height, 0) / 2
        return (
            fits_a_character(box, grid.size_mm)
            and abs(centre(box).imag - centre(so_far).imag) < OFF_LINE * grid.height_mm + slack_mm
            and -2 * grid.width_mm < box.left - so_far.right < WIDEST_SPACE * grid.pitch_mm
        )

    def _add_to_next_line(self, line: Line, mark: Mark, aligned: Mark) -> dict[str, complex]:
        """One dense character of the run's size shows that the run goes on."""
        grid = line.block.grid
        self._next_line.append(aligned)
        if any(is_dense(cell, grid) for cell in split(self._next_line, grid)[:-1]):
            return self._end_line() | self._begin(Line(line.block, self._next_line, line.middle_mm))
        return self._add_stray(mark, False)

    def _give_up_next_line(self, block: Block) -> None:
        block.obstacles.extend(mark.box for mark in self._next_line)
        self._next_line = []

    def _on_page(self, shifts: dict[str, complex]) -> dict[str, complex]:
        if self._line and self._line.block.grid.is_column:
            shifts = {key: complex(shift.imag, shift.real) for key, shift in shifts.items()}
        return {key: self.strength * shift for key, shift in shifts.items()}
