"""A writing desk: pens, the strokes that they leave on the open page, and changes to those."""

import itertools
from collections.abc import Callable
from typing import Protocol

from inkd.brush.presets import BUILT_IN, Brushes, named
from inkd.pipeline.echoes import Echoes
from inkd.pipeline.live_pen import LivePen, published_points
from inkd.pipeline.refiner import Refiner
from inkd.pipeline.settings import Settings
from inkd.store.eraser import touched_strokes
from inkd.store.notebook import Notebook
from inkd.store.page import Change, Page, PageStroke
from inkd_protocols.encoding import unpack_rows
from inkd_protocols.ink import InkError, Rows, Stroke
from inkd_protocols.messages import (
    Erased,
    EraseMessage,
    ExhibitState,
    Message,
    StrokeHeading,
    StrokeMessage,
)

# All that an exhibit obeys, from any client, button or key.
_IDLE_ACTIONS = frozenset({"pen", "sync", "done", "new_page"})
_VISITOR_ACTIONS = _IDLE_ACTIONS | {"erase", "undo", "redo", "polish"}


class Audience(Protocol):
    def publish(self, message: Message) -> None: ...

    def page_changed(self) -> None:
        """Everyone needs a snapshot."""

    def pages_wiped(self) -> None:
        """As `page_changed`, and nothing that still waits to be sent may be."""

    def state_changed(self) -> None:
        """Something that `status` reports is out of date."""


class Desk:
    def __init__(
        self,
        *,
        run: str,
        settings: Settings,
        notebook: Notebook,
        refiner: Refiner,
        audience: Audience,
        unix_time: Callable[[], float],
        polishes: bool = False,
        brushes: Brushes = BUILT_IN,
    ) -> None:
        """One that `polishes` does so unasked, whenever the page seems to be finished."""
        named(settings.brush, brushes)
        self.brushes = brushes
        self.settings = settings
        self.paused = False
        self.echoes = Echoes()
        self.pens: dict[str, LivePen] = {}
        self.exhibit: ExhibitState | None = None
        self.before_stroke: Callable[[str], None] = lambda pen: None
        self.on_stroke: Callable[[], None] = lambda: None
        self.on_landing: Callable[[], None] = lambda: None
        self.on_take_back: Callable[[str], None] = lambda stroke_id: None
        self.turn = 0  # rises whenever the writer changes
        self.notebook = notebook
        self.publish = audience.publish
        self.state_changed = audience.state_changed
        self._refiner = refiner
        self._audience = audience
        self._unix_time = unix_time
        self._polishes = polishes
        self._has_unpolished_ink = False
        self._stroke_ids = (f"{run}-{number}" for number in itertools.count(1))
        self._order = -1

    def allows(self, action: str) -> bool:
        allowed = _IDLE_ACTIONS if self.exhibit == "idle" else _VISITOR_ACTIONS
        return self.exhibit is None or action in allowed

    def add_pen(self, name: str) -> LivePen:
        self.pens[name] = LivePen(name, self)
        return self.pens[name]

    def remove_pen(self, pen: LivePen) -> None:
        self._put_down(pen)
        self.echoes.forget(pen)
        del self.pens[pen.name]

    def put_pens_down(self) -> None:
        for pen in self.pens.values():
            self._put_down(pen)

    def _put_down(self, pen: LivePen) -> None:
        pen.leave()
        self._refiner.release(pen.name)

    def begin_stroke(self, pen: str) -> StrokeHeading:
        self.before_stroke(pen)
        if self.notebook.is_page_full:
            self.finish_page()
            self.notebook.new_page()
            self._audience.page_changed()
        self.on_landing()
        return StrokeHeading(
            stroke=next(self._stroke_ids),
            page=self.notebook.current.id,
            pen=pen,
            started=self._unix_time(),
            brush=self.settings.brush,
            color=self.settings.color,
        )

    def end_stroke(self, heading: StrokeHeading, stroke: Stroke, points: bytes) -> None:
        # The page may have filled up under another pen since this one landed.
        heading["page"] = self.notebook.current.id
        self._order = max(self._order + 1, self.notebook.current.next_order)
        written = PageStroke(heading, self._order, published_points(stroke.samples, points), points)
        written.samples, written.turn = stroke.samples.tobytes(), self.turn
        # An idle exhibit's ink is someone's work, which is neither neatened nor learned.
        written.final = self.exhibit == "idle"
        self.notebook.current.add(written)
        self.publish(stroke_message(written))
        if written.final:
            return
        self._refiner.add(heading["pen"], heading["stroke"], stroke.samples)
        self._has_unpolished_ink = True
        self.state_changed()
        self.on_stroke()

    def take_back(self, heading: StrokeHeading) -> None:
        erased = Erased(stroke=heading["stroke"], revision=1)
        self.publish(EraseMessage(type="erase", page=heading["page"], strokes=[erased]))
        self.on_take_back(heading["stroke"])

    def rub_out(self, path: Rows) -> None:
        if self.allows("erase"):
            self.erase(touched_strokes(self.notebook.current, path))

    def rest(self, pen: str) -> None:
        self._refiner.settle(pen)

    def finish_page(self) -> None:
        """The input has ended, the page is about to turn, or the pens have long been still."""
        if self._polishes and self._has_unpolished_ink:
            self.polish()

    def revise(self, stroke_id: str, points: bytes | None, final: bool) -> None:
        """The refiner's answer. With no `points`, the shape stays. The widths always do."""
        for page in reversed(self.notebook.pages.values()):
            if (stroke := page.strokes.get(stroke_id)) is not None:
                if points is not None:
                    points = published_points(unpack_rows(points), stroke.raw)
                if final and stroke.final and points in (None, stroke.points):
                    return
                page.revise(stroke, points or stroke.points, final)
                if not stroke.erased:
                    self.publish(stroke_message(stroke))
                break
        self.state_changed()

    def erase(self, stroke_ids: list[str]) -> None:
        page = self.notebook.current
        for stroke_id in stroke_ids:
            if stroke_id not in page.strokes:
                raise InkError(f"no stroke {stroke_id[:64]!r} is on this page")
        self._announce(page, page.erase(stroke_ids))

    def undo(self) -> None:
        self._announce(self.notebook.current, self.notebook.current.undo())

    def redo(self) -> None:
        self._announce(self.notebook.current, self.notebook.current.redo())

    def polish(self) -> None:
        self._has_unpolished_ink = False
        # Erased strokes too, so that an undo brings back ink like its neighbours.
        self._refiner.polish(list(self.notebook.current.strokes))
        self.state_changed()

    def _announce(self, page: Page, change: Change | None) -> None:
        if change is None:
            return
        if change.erased:
            erased = [
                Erased(stroke=stroke.heading["stroke"], revision=stroke.revision)
                for stroke in change.strokes
            ]
            self.publish(EraseMessage(type="erase", page=page.id, strokes=erased))
            self._refiner.forget([entry["stroke"] for entry in erased])
        else:
            for stroke in change.strokes:
                self.publish(stroke_message(stroke))
        self.state_changed()


def stroke_message(stroke: PageStroke) -> StrokeMessage:
    return {
        "type": "stroke",
        **stroke.heading,
        "order": stroke.order,
        "revision": stroke.revision,
        "final": stroke.final,
        "points": stroke.points,
        "raw": stroke.raw,
    }
