"""The strokes that a following robot has yet to draw, and where they belong on its paper."""

from collections import OrderedDict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkd_protocols.encoding import POINT_BYTES, unpack_rows
from inkd_protocols.ink import InkError, Rows
from inkd_protocols.messages import Message

MAX_STROKES = 5000
# One levelling comes as a burst of revisions, and a stroke is not taken in the middle of one.
QUIET_S = 0.1
MARKS_A_STROKE, MARKED_STROKES = 16, 200
NEAR_MM = 2.0  # drawn ink within about this has an equal say in where a new stroke goes


@dataclass(slots=True, eq=False)
class Waiting:
    stroke: str
    page: str
    packed: bytes = b""
    is_lifted: bool = False
    is_final: bool = False
    is_taken: bool = False  # its rows no longer change, unless the pen adds to them
    first_row: int = 0  # those before it were drawn before a pause

    @property
    def rows(self) -> Rows:
        return unpack_rows(self.packed).astype(np.float64)


class Backlog:
    """For one arming. It is given only fresh ink, and a stroke that has left never comes back."""

    def __init__(self, is_wet: bool) -> None:
        self.is_wet = is_wet
        self.waiting: OrderedDict[str, Waiting] = OrderedDict()
        self.quiet_at = 0.0
        self._gone: set[str] = set()
        # For the latest drawn strokes: places along each as it is now, and as it was drawn.
        self._marks: OrderedDict[str, Rows] = OrderedDict()

    def note(self, message: Message, now_s: float) -> None:
        if message["type"] == "erase":
            for erased in message["strokes"]:
                self.remove(erased["stroke"])
            return
        name = message["stroke"]
        self.quiet_at = now_s + QUIET_S
        if name in self._marks:
            self._marks[name][0] = _marks_along(unpack_rows(message["points"]).astype(np.float64))
        if name in self._gone:
            return
        stroke = self.waiting.setdefault(name, Waiting(name, message["page"]))
        if len(self.waiting) > MAX_STROKES:
            raise InkError(f"the robot fell more than {MAX_STROKES:,} strokes behind the pen")
        if message["type"] == "ink":
            if message["start"] * POINT_BYTES != len(stroke.packed):
                raise InkError("part of a stroke was lost on its way to the robot")
            stroke.packed += message["points"]
        elif self.is_wet:
            stroke.packed += b"" if stroke.is_lifted else message["points"][len(stroke.packed) :]
            stroke.is_lifted = True
        elif not stroke.is_taken:
            stroke.packed, stroke.page = message["points"], message["page"]
            stroke.is_lifted, stroke.is_final = True, message["final"]

    def remove(self, name: str) -> None:
        self.waiting.pop(name, None)
        self._gone.add(name)

    def new_sheet(self) -> None:
        self._marks.clear()

    def take(self, stroke: Waiting) -> None:
        """Settles a final stroke's rows, where they fit the ink that is on the paper.

        Levelling may have moved its neighbours since they were drawn. It is moved back with them,
        but not with the line above, whose unevenness would then run down the whole page.
        """
        if stroke.is_taken:
            return
        rows = stroke.rows
        published = _marks_along(rows)
        if self._marks:
            marks = np.array(list(self._marks.values()))
            now, drawn = marks[_are_beside(marks[:, 0], published)].swapaxes(0, 1).reshape(2, -1, 2)
            if (drawn != now).any():
                rows[:, :2] += _shifts(rows[:, :2], now, drawn - now)
        self._marks[stroke.stroke] = np.array([published, _marks_along(rows)])
        if len(self._marks) > MARKED_STROKES:
            self._marks.popitem(last=False)
        stroke.packed, stroke.is_taken = rows.astype("<f4").tobytes(), True


def _marks_along(rows: Rows) -> Rows:
    gone_mm = np.r_[0, np.hypot(*np.diff(rows[:, :2], axis=0).T).cumsum()]
    places = np.linspace(0, gone_mm[-1], MARKS_A_STROKE)
    return np.column_stack([np.interp(places, gone_mm, column) for column in rows[:, :2].T])


def _are_beside(strokes: Rows, new: Rows) -> NDArray[np.bool_]:
    """Which strokes' marks come within a usual stroke's size of the new one's middle."""
    reach_mm = max(float(np.median(np.ptp(strokes, axis=1).max(axis=1))), NEAR_MM)
    gaps_mm = np.linalg.norm(strokes - new.mean(axis=0), axis=2)
    are_beside = np.asarray(gaps_mm.min(axis=1) <= reach_mm)
    # The last may be a character's first dot, which says nothing of the character's size.
    are_beside[-1] |= gaps_mm[-1].min() <= np.ptp(new, axis=0).max()
    return are_beside


def _shifts(points: Rows, marks: Rows, shifts: Rows) -> Rows:
    """An inverse-distance mean: smooth, and never more than the largest of `shifts`."""
    total, weight = np.zeros_like(points), np.zeros(len(points))
    for mark, shift in zip(marks, shifts, strict=True):
        nearness = (((points - mark) ** 2).sum(axis=1) + NEAR_MM**2) ** -2.0
        total += nearness[:, None] * shift
        weight += nearness
    total /= weight[:, None]
    return total
