"""One line of writing: its strokes are gathered into words and, once it is levelled, placed."""

from statistics import median

from inkd.beautify.levelling.text import placing
from inkd.beautify.levelling.text.habit import Habit, WordGap
from inkd.beautify.levelling.text.traces import Piece, Trace, distance_mm, trace_of
from inkd.beautify.levelling.text.word import TALLEST, Kind, Word
from inkd.beautify.levelling.warp import MOVE_X, Warp, shifted, warped
from inkd_protocols.ink import Y

# From the middle of the last word, to that of a stroke that goes on with the line.
REACH, NEXT_LINE = 3.8, 1.9
FURTHEST_GAP = 10.0
MOST_STROKES, MOST_WORD_POINTS = 600, 3000
# A dot lies far above its letter, and near it all the same.
DOT_UPRIGHT = 0.3

OPERAND_FEET = 2.7  # ink with fewer, after a sign, goes with that sign
SLOPE_DOUBT = 10.0

PARAGRAPH_PITCH = 1.3  # a pitch this many times the usual one is meant
MOST_PITCH_MOVE = 1.2
MARGIN_SLIP, WRAPPED_MARGIN_SLIP = 1.2, 2.2

Warps = dict[str, Warp]


class Line:
    def __init__(self, habit: Habit, first: Trace, above: "Line | None") -> None:
        self.habit = habit
        self.above = above  # the line written just before
        self.words = [Word(first, 0.0)]
        self.box = first.box
        self.pieces = [first.piece]
        self.marks: list[Piece] = []  # added out of turn, before the line was levelled
        self.baseline_mm: float | None = None  # once it is levelled
        self._written_baseline_mm = 0.0
        self._indent_mm = 0.0

    @property
    def is_levelled(self) -> bool:
        return self.baseline_mm is not None

    @property
    def middle_mm(self) -> float:
        """Halfway up the small letters, where the line ends."""
        for word in reversed(self.words):
            if word.is_fitted:
                return word.guides.baseline_mm.item(-1) - self.habit.height_mm.value / 2
        return float(self.words[-1].points[:, Y].mean())

    def takes(self, trace: Trace) -> bool:
        """Adds the stroke, if it goes on with the line."""
        height_mm, box, last = self.habit.height_mm.value, trace.box, self.words[-1]
        usual_gap_mm = self.habit.gap_mm.value
        below = ((box.top + box.bottom) / 2 - self.middle_mm) / height_mm
        reaches_line = box.top < self.middle_mm + 0.5 * height_mm
        # A first bar or dot shows little of where the line lies, and no next line begins far along.
        has_only_mark = len(self.pieces) == 1 and last.traces[0].is_small
        is_far_along = box.left > self.box.left + FURTHEST_GAP * height_mm
        lowest = REACH if has_only_mark or is_far_along else NEXT_LINE
        if (
            not (-REACH < below < lowest or (below > 0 and reaches_line))
            or box.height > TALLEST * height_mm
            or box.left > last.box.right + max(FURTHEST_GAP * height_mm, 4 * usual_gap_mm)
            or len(self.pieces) >= MOST_STROKES
            or len(last.points) >= MOST_WORD_POINTS
        ):
            return False
        upright = DOT_UPRIGHT if trace.is_small else 1.0
        gap_mm = distance_mm(trace.points, last.points, upright)
        if gap_mm > self.habit.space_mm and box.right > last.box.right + 0.2 * height_mm:
            self.fit()
            self.words.append(Word(trace, gap_mm))
        elif (word := self._nearest(trace, gap_mm, upright)) is last or (word and not word.placed):
            word.add(trace)
        else:
            return False
        self.box = self.box.joined(box)
        self.pieces.append(trace.piece)
        return True

    def _nearest(self, trace: Trace, last_gap_mm: float, upright: float) -> Word | None:
        slack_mm, nearest, least_mm = self.habit.space_mm, self.words[-1], last_gap_mm
        for word in reversed(self.words[:-1]):
            if word.box.right < trace.box.left - least_mm:
                break
            if (gap_mm := distance_mm(trace.points, word.points, upright)) < least_mm:
                nearest, least_mm = word, gap_mm
        return nearest if trace.box.right > nearest.box.left - slack_mm else None

    def fit(self) -> None:
        height_mm = self.habit.height_mm.value
        for number, word in enumerate(self.words):
            if word.is_fitted:
                continue
            before = self.words[number - 1] if number else None
            is_led = before and (number > 1 or before.is_letters)
            word.fit(height_mm, before.guides.baseline_mm.item(-1) if before and is_led else None)
            if before and not word.placed:
                word.gap_mm = distance_mm(before.points, word.points, 1.0)

    def remove(self, stroke_ids: set[str]) -> None:
        self.marks = [piece for piece in self.marks if piece.stroke_id not in stroke_ids]
        if any(piece.stroke_id in stroke_ids for piece in self.pieces):
            self.pieces = [piece for piece in self.pieces if piece.stroke_id not in stroke_ids]
            self.words = [word for word in self.words if word.remains_without(stroke_ids)]

    def reread(self, habit: Habit) -> None:
        first, *rest = (trace_of(piece, habit.height_mm.value) for piece in self.pieces)
        self.habit, self.words, self.pieces = habit, [Word(first, 0.0)], [first.piece]
        self.marks += [trace.piece for trace in rest if not self.takes(trace)]
        self.fit()

    def level(self, strength: float, above: "Line | None", is_wrapped: bool) -> None:
        """Chooses where the line lies, from what there is of it and the line above."""
        habit, height_mm = self.habit, self.habit.height_mm.value
        written_mm = median(float(word.guides.baseline_mm.mean()) for word in self.words)
        self.baseline_mm = self._written_baseline_mm = written_mm
        if above and above.baseline_mm is not None:
            pitch_mm = written_mm - above._written_baseline_mm
            shown_mm = written_mm - above.baseline_mm
            habit.pitch_mm.note(pitch_mm)
            if min(pitch_mm, shown_mm) < PARAGRAPH_PITCH * habit.pitch_mm.value:
                most_mm = MOST_PITCH_MOVE * height_mm
                self.baseline_mm += min(max(habit.pitch_mm.value - shown_mm, -most_mm), most_mm)

        left_mm = self.box.left
        margin_mm = min(habit.margins_mm, key=lambda x: abs(x - left_mm), default=left_mm)
        if (
            abs(margin_mm - left_mm)
            > (WRAPPED_MARGIN_SLIP if is_wrapped else MARGIN_SLIP) * height_mm
        ):
            margin_mm = left_mm
        habit.margins_mm.append(margin_mm)
        self._indent_mm = strength * (margin_mm - left_mm)

    def place(self, strength: float, moment: int) -> Warps:
        warps: Warps = {}
        self.habit.right_mm = max(self.habit.right_mm, self.box.right)
        for number, word in enumerate(self.words):
            if word.placed < len(word.traces):
                before = self.words[number - 1] if number else None
                if not word.placed:
                    self._learn(word, before)
                word.warp = self._warp(word, before, strength)
                word.shown = warped(word.points, word.warp, 1.0)
                for trace in word.traces[word.placed :]:
                    warp = placing.carried(trace, word, word) if trace.is_small else word.warp
                    warps[trace.piece.stroke_id] = warp
                word.placed, word.placed_at = len(word.traces), moment
                word.placed_right_mm = word.box.right
        return warps

    def guess_gaps(self) -> None:
        """Before anything is known of the hand, the line's own gaps tell its words apart."""
        self.habit.gap_mm = WordGap(self.habit.gap_mm.value)
        for word in self.words[1:]:
            self.habit.gap_mm.note(word.gap_mm)

    def teach(self, habit: Habit) -> None:
        self.habit = habit
        for before, word in zip([None, *self.words], self.words, strict=False):
            self._learn(word, before)

    def _learn(self, word: Word, before: Word | None) -> None:
        habit = self.habit
        if word.kind == Kind.WORD and word.guides.heads >= 1:
            habit.height_mm.note(word.guides.height_mm)
        if word.kind == Kind.WORD and word.span_mm:
            habit.span_mm.note(word.span_mm)
        if word.kind == Kind.WORD and word.stacking > placing.STEMS_NEEDED:
            habit.slant.note(word.slant)
        if before and before.is_letters and word.is_letters:
            habit.gap_mm.note(word.gap_mm)

    def _slope(self) -> float:
        """Of the line as written, so far."""
        guides = [word.guides for word in self.words if word.placed and not word.is_rigid]
        if not guides:
            return 0.0
        first, last = guides[0], guides[-1]
        across_mm = last.knots_mm.item(-1) - first.knots_mm.item(0)
        fall_mm = last.baseline_mm.item(-1) - first.baseline_mm.item(0)
        return fall_mm / (across_mm + SLOPE_DOUBT * self.habit.height_mm.value)

    def _warp(self, word: Word, before: Word | None, strength: float) -> Warp:
        assert self.baseline_mm is not None
        if word.placed:
            return placing.extended(word, self.baseline_mm, self.habit, strength)
        is_operand = before is not None and before.is_rigid and word.guides.feet < OPERAND_FEET
        if is_operand or not word.is_letters:
            word.is_rigid = True
            if before:
                return placing.following(word, before, strength * self._slope())
            rise_mm = strength * (self.baseline_mm - self._written_baseline_mm)
            return shifted(complex(self._indent_mm, rise_mm))
        warp = placing.shaped(word, self.baseline_mm, self.habit, strength)
        warp.knots[MOVE_X] += (
            placing.spaced(word, before, warp, self.habit, strength) if before else self._indent_mm
        )
        if word.kind == Kind.WORD:
            warp.knots[MOVE_X] += placing.easing_mm(warp, strength)
        return warp
