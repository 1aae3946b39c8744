"""One page in memory: its strokes, their revisions, and what can be undone."""

from collections import OrderedDict, deque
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
    samples: bytes = b""  # the raw ink at full precision
    turn: int = 0  # whose it is: see the journal's Desk


# What was done (write, erase, undo or redo), and to which strokes if it is one of the first two.
Step = tuple[str, list[PageStroke]]


class Change(NamedTuple):
    """Strokes that were shown or hidden in one step."""

    strokes: list[PageStroke]
    erased: bool


class Page:
    def __init__(self, page_id: str, number: int = 0) -> None:
        self.id = page_id
        self.number = number  # rises in the order made
        # What the journal has yet to take.
        self.unsaved_strokes: deque[PageStroke] = deque()
        self.unsaved_shapes: OrderedDict[int, PageStroke] = OrderedDict()  # by place
        self.unsaved_steps: deque[Step] = deque(maxlen=10 * UNDO_STEPS)
        self.size_bytes = OVERHEAD_BYTES
        self.strokes: dict[str, PageStroke] = {}
        self._placed: list[PageStroke] = []
        # Rows of left, top, right and bottom, with a column for each place.
        self._boxes = np.empty((4, 16), np.float32)
        self._done: deque[Change] = deque(maxlen=UNDO_STEPS)
        self._undone: list[Change] = []

    @property
    def is_saved(self) -> bool:
        return not (self.unsaved_strokes or self.unsaved_shapes or self.unsaved_steps)

    @property
    def next_order(self) -> int:
        return self._placed[-1].order + 1 if self._placed else 0

    def snapshot(self) -> list[PageStroke]:
        return [stroke for stroke in self.strokes.values() if not stroke.erased]

    def within(self, left: float, top: float, right: float, bottom: float) -> list[PageStroke]:
        """The shown strokes whose boxes meet this one."""
        lefts, tops, rights, bottoms = self._boxes[:, : len(self._placed)]
        meets = (lefts <= right) & (tops <= bottom) & (rights >= left) & (bottoms >= top)
        strokes = map(self._placed.__getitem__, np.flatnonzero(meets).tolist())
        return [stroke for stroke in strokes if not stroke.erased]

    def add(self, stroke: PageStroke) -> None:
        self.lay(stroke)
        self.unsaved_strokes.append(stroke)
        self._step("write", [stroke])

    def lay(self, stroke: PageStroke) -> None:
        """For a stroke that the journal has already."""
        stroke.place = len(self._placed)
        if stroke.place == self._boxes.shape[1]:
            self._boxes = np.hstack([self._boxes, self._boxes])
        self._placed.append(stroke)
        self._note_box(stroke)
        self.strokes[stroke.heading["stroke"]] = stroke
        self.size_bytes += len(stroke.raw) + len(stroke.points) + len(stroke.samples)
        self.size_bytes += OVERHEAD_BYTES

    def revise(self, stroke: PageStroke, points: bytes, final: bool) -> None:
        self.size_bytes += len(points) - len(stroke.points)
        stroke.points, stroke.final = points, final
        stroke.revision += 1
        self.unsaved_shapes[stroke.place] = stroke
        self._note_box(stroke)

    def erase(self, stroke_ids: Iterable[str]) -> Change | None:
        named = (self.strokes[stroke_id] for stroke_id in dict.fromkeys(stroke_ids))
        strokes = [stroke for stroke in named if not stroke.erased]
        return self._apply(self._step("erase", strokes)) if strokes else None

    def undo(self) -> Change | None:
        return self._apply(self._step("undo", []))

    def redo(self) -> Change | None:
        return self._apply(self._step("redo", []))

    def retrace(self, kind: str, strokes: list[PageStroke]) -> Change | None:
        """Takes one step in the history alone, and returns what it would change."""
        if kind in ("write", "erase"):
            self._done.append(Change(strokes, erased=kind == "erase"))
            self._undone.clear()
            return self._done[-1]
        if kind == "undo" and self._done:
            self._undone.append(change := self._done.pop())
            return Change(change.strokes, not change.erased)
        if kind == "redo" and self._undone:
            self._done.append(self._undone.pop())
            return self._done[-1]
        return None

    def take_unsaved(self, most: int) -> tuple[list[PageStroke], list[PageStroke], list[Step]]:
        """New strokes first, then changed ones, and the steps of the history."""
        strokes, shapes, steps = self.unsaved_strokes, self.unsaved_shapes, self.unsaved_steps
        written = [strokes.popleft() for _ in range(min(most, len(strokes)))]
        for stroke in written:
            shapes.pop(stroke.place, None)
        revised = [shapes.popitem(False)[1] for _ in range(min(most - len(written), len(shapes)))]
        return written, revised, [steps.popleft() for _ in range(min(most, len(steps)))]

    def save_again(self) -> None:
        """For a new journal."""
        self.unsaved_strokes = deque(self._placed)

    def _step(self, kind: str, strokes: list[PageStroke]) -> Change | None:
        if change := self.retrace(kind, strokes):
            self.unsaved_steps.append((kind, strokes))
        return change

    def _apply(self, change: Change | None) -> Change | None:
        if change:
            for stroke in change.strokes:
                stroke.erased = change.erased
                stroke.revision += 1
                self.unsaved_shapes[stroke.place] = stroke
        return change

    def _note_box(self, stroke: PageStroke) -> None:
        axes = unpack_rows(stroke.points).T[:2].copy()
        self._boxes[:2, stroke.place] = axes.min(axis=1, initial=np.inf)
        self._boxes[2:, stroke.place] = axes.max(axis=1, initial=-np.inf)
