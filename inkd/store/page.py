"""One page in memory: its strokes, their revisions, and what can be undone."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkd_protocols.encoding import unpack_rows
from inkd_protocols.messages import StrokeHeading

UNDO_STEPS = 10_000
# What a stroke or a page costs beside its rows, roughly.
OVERHEAD_BYTES = 1000


@dataclass(slots=True)
class PageStroke:
    heading: StrokeHeading
    order: int
    raw: bytes
    points: bytes
    revision: int = 1
    final: bool = False
    erased: bool = False
    place: int = 0  # among its page's strokes


class Change(NamedTuple):
    """Strokes that were shown or hidden in one step."""

    strokes: list[PageStroke]
    erased: bool


class Page:
    def __init__(self, page_id: str) -> None:
        self.id = page_id
        self.size_bytes = OVERHEAD_BYTES
        self.strokes: dict[str, PageStroke] = {}
        self._placed: list[PageStroke] = []
        # Rows of left, top, right and bottom, with a column for each place.
        self._boxes = np.empty((4, 16), np.float32)
        self._done: deque[Change] = deque(maxlen=UNDO_STEPS)
        self._undone: list[Change] = []

    def snapshot(self) -> list[PageStroke]:
        return [stroke for stroke in self.strokes.values() if not stroke.erased]

    def within(self, left: float, top: float, right: float, bottom: float) -> list[PageStroke]:
        """The shown strokes whose boxes meet this one."""
        lefts, tops, rights, bottoms = self._boxes[:, : len(self._placed)]
        meets = (lefts <= right) & (tops <= bottom) & (rights >= left) & (bottoms >= top)
        strokes = map(self._placed.__getitem__, np.flatnonzero(meets).tolist())
        return [stroke for stroke in strokes if not stroke.erased]

    def add(self, stroke: PageStroke) -> None:
        stroke.place = len(self._placed)
        if stroke.place == self._boxes.shape[1]:
            self._boxes = np.hstack([self._boxes, self._boxes])
        self._placed.append(stroke)
        self._note_box(stroke)
        self.strokes[stroke.heading["stroke"]] = stroke
        self.size_bytes += len(stroke.raw) + len(stroke.points) + OVERHEAD_BYTES
        self._record(Change([stroke], erased=False))

    def revise(self, stroke: PageStroke, points: bytes, final: bool) -> None:
        self.size_bytes += len(points) - len(stroke.points)
        stroke.points, stroke.final = points, final
        stroke.revision += 1
        self._note_box(stroke)

    def erase(self, stroke_ids: Iterable[str]) -> Change | None:
        named = (self.strokes[stroke_id] for stroke_id in dict.fromkeys(stroke_ids))
        strokes = [stroke for stroke in named if not stroke.erased]
        if not strokes:
            return None
        change = _apply(Change(strokes, erased=True))
        self._record(change)
        return change

    def undo(self) -> Change | None:
        if not self._done:
            return None
        change = self._done.pop()
        self._undone.append(change)
        return _apply(Change(change.strokes, not change.erased))

    def redo(self) -> Change | None:
        if not self._undone:
            return None
        change = self._undone.pop()
        self._done.append(change)
        return _apply(change)

    def _note_box(self, stroke: PageStroke) -> None:
        axes = unpack_rows(stroke.points).T[:2].copy()
        self._boxes[:2, stroke.place] = axes.min(axis=1, initial=np.inf)
        self._boxes[2:, stroke.place] = axes.max(axis=1, initial=-np.inf)

    def _record(self, change: Change) -> None:
        self._done.append(change)
        self._undone.clear()


def _apply(change: Change) -> Change:
    for stroke in change.strokes:
        stroke.erased = change.erased
        stroke.revision += 1
    return change
