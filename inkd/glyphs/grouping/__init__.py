"""Strokes into characters, in rows or columns of any size, or into words if they are letters.

Only geometry counts, and never time: a beginner may rest for a minute inside a character.
"""

from collections.abc import Collection, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from inkd.glyphs.grouping.cuts import MOST_STROKES, Cuts, Floats, Span
from inkd_protocols.ink import Rows

# How many characters back a forgotten dot may be added, and how far outside one, in its sizes.
LATE_REACH, LATE_MARGIN = 24, 0.1
# Of a live pen. No cut this far back is in doubt.
STROKES_KEPT = 120
PENS_KEPT = 32


class Written(NamedTuple):
    id: str
    order: int
    path: Rows


class Group(NamedTuple):
    strokes: list[Written]
    is_word: bool  # it reads better as letters than as a character

    @property
    def paths(self) -> list[Rows]:
        return [stroke.path for stroke in self.strokes]


def grouped(paths: Sequence[Rows]) -> list[list[int]]:
    """The numbers of each character's strokes, in writing order. Paths begin with x and y."""
    writing = _Writing()
    for number, path in enumerate(paths):
        writing.add(Written("", number, path))
    return [[stroke.order for stroke in group.strokes] for group in writing.groups()]


def is_brushlike(points: Rows) -> bool:
    """Open, with few bends, and heading right or down."""
    girth = np.ptp(points, axis=0).sum()
    return bool(length_of(points) <= 1.35 * girth and (points[-1] - points[0]).max() >= 0.3 * girth)


def length_of(points: Rows) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


class Grouping:
    """The same for the newest strokes of live pens, which are each followed on their own."""

    def __init__(self) -> None:
        self._strokes: dict[str, list[Written]] = {}  # by pen, the last used last
        self._writings: dict[str, _Writing] = {}

    def add(self, pen: str, stroke: Written) -> None:
        """One whose erasing is undone takes its old place."""
        strokes = self._strokes[pen] = [*self._strokes.pop(pen, []), stroke]
        strokes.sort(key=attrgetter("order"))
        if strokes[-1] is not stroke:
            self._writings.pop(pen, None)
        if len(strokes) > 2 * STROKES_KEPT:
            self.remove([old.id for old in strokes[:-STROKES_KEPT]])
        if len(self._strokes) > PENS_KEPT:
            self.remove([old.id for old in next(iter(self._strokes.values()))])

    def remove(self, stroke_ids: Collection[str]) -> None:
        gone = set(stroke_ids)
        for pen, strokes in list(self._strokes.items()):
            if any(stroke.id in gone for stroke in strokes):
                strokes[:] = [stroke for stroke in strokes if stroke.id not in gone]
                self._writings.pop(pen, None)
            if not strokes:
                del self._strokes[pen]

    def shed(self, pen: str) -> Group:
        """Takes away the pen's oldest group, and spares the rest being grouped anew if it can."""
        oldest = self.groups(pen)[0]
        stroke_ids = {stroke.id for stroke in oldest.strokes}
        if self._writings[pen].forget_oldest():
            self._strokes[pen] = [each for each in self._strokes[pen] if each.id not in stroke_ids]
        else:
            self.remove(stroke_ids)
        return oldest

    def groups(self, pen: str) -> list[Group]:
        if pen not in self._strokes:
            return []
        writing = self._writings.get(pen) or self._writings.setdefault(pen, _Writing())
        for unread in self._strokes[pen][writing.count :]:
            writing.add(unread)
        return writing.groups()


class _Writing:
    """One pen's strokes. One that goes back into an earlier character joins it."""

    def __init__(self) -> None:
        self.count = 0
        self._cuts = Cuts()
        self._strokes: list[list[Written]] = []  # each that is in `_cuts`, with its late additions

    def add(self, stroke: Written) -> None:
        points = stroke.path[:, :2]
        box = np.concatenate([points.min(axis=0), points.max(axis=0)], dtype=np.float32)
        if host := self._earlier_character_around(box):
            self._strokes[host.start].append(stroke)
        else:
            self._cuts.add(box, is_brushlike(points))
            self._strokes.append([stroke])
        self.count += 1

    def forget_oldest(self) -> bool:
        """False if too few strokes would be left."""
        *_, (_, count, _) = self._cuts.newest_first()
        if len(self._strokes) - count < MOST_STROKES:
            return False
        self._cuts.forget(count)
        self.count -= sum(map(len, self._strokes[:count]))
        del self._strokes[:count]
        return True

    def groups(self) -> list[Group]:
        groups = []
        for start, stop, is_word in self._cuts.newest_first():
            strokes = [stroke for together in self._strokes[start:stop] for stroke in together]
            groups.append(Group(sorted(strokes, key=attrgetter("order")), is_word))
        return groups[::-1]

    def _earlier_character_around(self, box: Floats) -> Span | None:
        spans = list(islice(self._cuts.newest_first(), LATE_REACH))
        if len(spans) < 2:
            return None
        boxes = self._cuts.boxes_of(spans)
        low, high = boxes[:, :2], boxes[:, 2:]
        margin = LATE_MARGIN * (high - low).min(axis=1, keepdims=True)
        holds = ((box[:2] >= low - margin) & (box[2:] <= high + margin)).all(axis=1)
        age = int(holds.argmax())
        return spans[age] if age else None
