"""One page in memory: its strokes, their revisions, and what can be undone."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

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


class Change(NamedTuple):
    """Strokes that were shown or hidden in one step."""

    strokes: list[PageStroke]
    erased: bool


class Page:
    def __init__(self, page_id: str) -> None:
        self.id = page_id
        self.size_bytes = OVERHEAD_BYTES
        self.strokes: dict[str, PageStroke] = {}
        self._done: deque[Change] = deque(maxlen=UNDO_STEPS)
        self._undone: list[Change] = []

    def snapshot(self) -> list[PageStroke]:
        return [stroke for stroke in self.strokes.values() if not stroke.erased]

    def add(self, stroke: PageStroke) -> None:
        self.strokes[stroke.heading["stroke"]] = stroke
        self.size_bytes += len(stroke.raw) + len(stroke.points) + OVERHEAD_BYTES
        self._record(Change([stroke], erased=False))

    def revise(self, stroke: PageStroke, points: bytes, final: bool) -> None:
        self.size_bytes += len(points) - len(stroke.points)
        stroke.points, stroke.final = points, final
        stroke.revision += 1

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

    def _record(self, change: Change) -> None:
        self._done.append(change)
        self._undone.clear()


def _apply(change: Change) -> Change:
    for stroke in change.strokes:
        stroke.erased = change.erased
        stroke.revision += 1
    return change
