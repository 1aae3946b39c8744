"""Follows one pen down a page, and levels the lines that turn out to be running text."""

from collections import deque
from collections.abc import Sequence

from inkd.beautify.layout import Box, measure
from inkd.beautify.levelling.text import gate
from inkd.beautify.levelling.text.aim import WORST_MISFIT, Aim, going_on_misfit, marked
from inkd.beautify.levelling.text.habit import Habit
from inkd.beautify.levelling.text.line import Line, Warps
from inkd.beautify.levelling.text.placing import carried
from inkd.beautify.levelling.text.traces import Piece, Trace, trace_of
from inkd.beautify.scale import WritingScale

LINES_KEPT = 200
DRAWINGS_KEPT = 64
GAPS_FOR_GUESS = 4
# Of the first lines: each reading finds the words better, and so their size and gaps.
READINGS = 2
STRAY_STROKES = 2
# The size of the writing may change by this ratio before it counts as another hand: a habit that
# is only a guess gives way sooner than one that has been learned.
GUESS_SLACK, HABIT_SLACK = 1.15, 1.45


class Paragraphs:
    """Methods return the warps of the strokes that they place. A stroke is placed at most once."""

    def __init__(self) -> None:
        self.strength = 1.0
        self._scale = WritingScale()
        self._habit = Habit(self._scale.unit_mm)
        self._line: Line | None = None
        self._levelled: deque[Line] = deque(maxlen=LINES_KEPT)
        self._drawings: deque[Box] = deque(maxlen=DRAWINGS_KEPT)
        self._aim = Aim()
        self._moment = 0
        self._has_rested = False

    @property
    def is_in_text(self) -> bool:
        return self._line is not None and self._line.is_levelled

    def add(self, pieces: Sequence[Piece]) -> Warps:
        """Strokes that became final together."""
        warps: Warps = {}
        for piece in pieces:
            if not piece.is_drawing:
                self._scale.note_writing(piece.samples, measure(piece.samples)[0].height)
        if not self._habit.is_learned and self._has_resized(GUESS_SLACK):
            self._habit = Habit(self._scale.unit_mm)
            self._rewrite()
        for piece in pieces:
            warps |= self._add(trace_of(piece, self._habit.height_mm.value))
        warps |= self._place()
        self._moment += 1
        return warps

    def rest(self) -> None:
        """The pen has stopped for long enough that the writer has seen every move."""
        self._has_rested = True

    def finish(self) -> Warps:
        return self._place(has_ended=True)

    def forget(self, stroke_ids: set[str]) -> None:
        """Erased ink leaves room for what is written in its place."""
        for line in [*self._levelled, *self._open_lines()]:
            line.remove(stroke_ids)
        self._levelled = deque((line for line in self._levelled if line.words), LINES_KEPT)
        while self._line and not self._line.words:
            self._line = self._line.above
        while self._line and self._line.above and not self._line.above.words:
            self._line.above = self._line.above.above

    def leave_line(self) -> None:
        """What is being written is not for this leveller."""
        self._line = None

    def _add(self, trace: Trace) -> Warps:
        line = self._line
        if line and not self._may_be_mark(trace, line):
            if self._has_rested and line.is_levelled:
                self._follow_aim(trace, line)
            if line.takes(trace):
                self._has_rested = False
                return {}
        warps = self._place()
        if (mark_warps := self._add_mark(trace)) is not None:
            return warps | mark_warps
        if self._line and self._line.takes(trace):
            return warps
        if trace.piece.is_drawing:
            self._drawings.append(trace.box)
            return warps
        warps |= self._place(has_ended=True)
        if self._has_resized(HABIT_SLACK):
            self._habit = Habit(self._scale.unit_mm)
        above = self._line
        if above and not above.is_levelled and len(above.pieces) <= STRAY_STROKES:
            above = above if gate.words_in(above) else above.above
        if above and above.above:
            above.above.above = None
        self._line = Line(self._habit, trace_of(trace.piece, self._habit.height_mm.value), above)
        self._has_rested = False
        return warps

    def _may_be_mark(self, trace: Trace, line: Line) -> bool:
        last = line.words[-1]
        if trace.is_flat and trace.box.left < last.box.left - self._habit.gap_mm.value:
            return True
        is_after_move = self._has_rested and line.is_levelled
        return (
            is_after_move
            and trace.is_small
            and trace.box.left < min(last.box.right, last.shown_box.right)
        )

    def _follow_aim(self, trace: Trace, line: Line) -> None:
        written, shown = (going_on_misfit(trace, line, is_shown) for is_shown in (False, True))
        is_at_last_word = min(written, shown) < WORST_MISFIT or any(
            found.last is line.words[-1]
            for is_shown in (False, True)
            if (found := marked(trace, [line], is_shown))
        )
        if is_at_last_word and self._aim.is_at_shown(written, shown, True):
            line.words[-1].adopt()

    def _add_mark(self, trace: Trace) -> Warps | None:
        """None if the stroke is no mark, and no warp if it stays where it is for now."""
        for line in self._open_lines():
            if marked(trace, [line], is_shown=False):
                line.marks.append(trace.piece)
                return {}
        written, shown = (marked(trace, self._levelled, is_shown) for is_shown in (False, True))
        if written is None:
            return None if shown is None else {}
        # The first stroke after a word is what sets it moving.
        is_unseen = not self._has_rested and written.first.placed_at >= self._moment - 1
        shown_misfit = shown.misfit if shown else 2 * WORST_MISFIT
        if not is_unseen and self._aim.is_at_shown(written.misfit, shown_misfit, self._has_rested):
            return {}
        return {trace.piece.stroke_id: carried(trace, written.first, written.last)}

    def _open_lines(self) -> list[Line]:
        """Those that may still be recognised as text, the upper one first."""
        lines = [self._line.above, self._line] if self._line else []
        return [line for line in lines if line and line.words and not line.is_levelled]

    def _place(self, has_ended: bool = False) -> Warps:
        if (line := self._line) is None:
            return {}
        line.fit()
        if line.is_levelled:
            return line.place(self.strength, self._moment)
        if not self._habit.is_learned and len(line.words) > GAPS_FOR_GUESS:
            space_mm = self._habit.space_mm
            line.guess_gaps()
            if any(space_mm < word.gap_mm < self._habit.space_mm for word in line.words):
                self._rewrite()
        if not (count := self._recognise(line, has_ended)):
            return {}
        if not self._habit.is_learned:
            for _ in range(READINGS):
                self._habit = Habit(self._habit.unit_mm)
                for known in self._open_lines()[-count:]:
                    known.teach(self._habit)
                self._rewrite()
        warps: Warps = {}
        for known in self._open_lines()[-count:]:
            warps |= self._level(known)
        return warps

    def _recognise(self, line: Line, has_ended: bool) -> int:
        """How many lines have just shown themselves to be text: none, this one, or two."""
        above, words = line.above, gate.words_in(line)
        if above and not gate.is_beneath(line, above):
            above = None
        if above and above.is_levelled:
            needed = (0 if has_ended else 1) if gate.is_wrapped(line, above) else gate.WORDS_BENEATH
            return int(words >= needed and gate.is_clean(line, self._drawings))
        if not words or not gate.is_clean(line, self._drawings):
            return 0
        is_short = words < gate.PARAGRAPH_WORDS
        width = gate.SHORT_SEQUEL_WIDTH if is_short else gate.PARAGRAPH_WIDTH
        if (
            above
            and (has_ended or not is_short)
            and gate.is_long(above, width, gate.PARAGRAPH_WORDS)
            and gate.is_clean(above, self._drawings)
        ):
            return 2
        return int(gate.is_long(line, gate.LONE_WIDTH, gate.LONE_WORDS))

    def _level(self, line: Line) -> Warps:
        above = line.above
        if above and not (above.is_levelled and gate.is_beneath(line, above)):
            above = None
        line.level(self.strength, above, above is not None and gate.is_wrapped(line, above))
        self._levelled.append(line)
        warps = line.place(self.strength, self._moment)
        for piece in line.marks:
            trace = trace_of(piece, self._habit.height_mm.value)
            if found := marked(trace, [line], is_shown=False):
                warps[piece.stroke_id] = carried(trace, found.first, found.last)
        return warps

    def _has_resized(self, slack: float) -> bool:
        return not 1 / slack < self._scale.unit_mm / self._habit.unit_mm < slack

    def _rewrite(self) -> None:
        """Reads the open lines again, now that more is known of the hand."""
        for line in self._open_lines():
            line.reread(self._habit)
