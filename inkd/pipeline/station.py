"""A writing station: a desk with pages to turn, tablets, modes and settings."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from inkd.brush.presets import named
from inkd.pipeline.desk import Desk, stroke_message
from inkd.pipeline.settings import Settings
from inkd.store.page import Page
from inkd_protocols.ink import InkError
from inkd_protocols.messages import (
    PROTOCOL,
    ExhibitState,
    Hello,
    Message,
    Mode,
    PageInfo,
    Synced,
)


class AttachedTablet(Protocol):
    def status(self) -> Message: ...

    def follow_mode(self) -> None:
        """The station's `is_writing` may have changed."""


class Station(Desk):
    def __init__(
        self,
        *,
        page_mm: tuple[float, float],
        keeps_hands: bool = True,
        mode: Mode = "writing",
        **desk: Any,
    ) -> None:
        super().__init__(**desk)
        self.page_mm = page_mm
        self.mode = mode
        self.tablets: dict[str, AttachedTablet] = {}
        self.on_done: Callable[[], None] = lambda: None
        self._keeps_hands = keeps_hands

    def snapshot(self) -> Iterator[Message]:
        page = self.notebook.current
        strokes = list(page.strokes.values())
        yield Hello(
            type="hello",
            protocol=PROTOCOL,
            page=PageInfo(
                id=page.id,
                width=self.page_mm[0],
                height=self.page_mm[1],
                number=self.notebook.number,
                count=len(self.notebook.numbers),
            ),
            settings=self.settings.as_map(),
            brushes={name: brush.texture for name, brush in self.brushes.items()},
            paused=self.paused,
            mode=self.mode,
            exhibit=self.exhibit_status,
        )
        count = 0
        for stroke in strokes:
            # A slow client reads this long after `hello`, and the stroke may be gone by then.
            if not stroke.erased:
                count += 1
                yield stroke_message(stroke)
        yield Synced(type="synced", count=count)

    # An exhibit

    @property
    def exhibit_status(self) -> dict[str, ExhibitState] | None:
        return {"state": self.exhibit} if self.exhibit else None

    def wipe(self) -> None:
        """Leaves one blank page, and no way back to any other. Pens stay as they are."""
        page_ids = list(self.notebook.numbers)
        self.notebook.new_page()
        self.notebook.remove(page_ids)
        self._has_unpolished_ink = False
        self._audience.pages_wiped()

    # Tablets

    @property
    def is_writing(self) -> bool:
        """If not, a tablet's pen belongs to the desktop."""
        return self.mode == "writing" and not self.paused

    def attach_tablet(self, pen: str, tablet: AttachedTablet) -> None:
        self.tablets[pen] = tablet
        self.state_changed()

    def detach_tablet(self, pen: str) -> None:
        del self.tablets[pen]
        self.state_changed()

    def _tell_tablets(self) -> None:
        for tablet in self.tablets.values():
            tablet.follow_mode()
        self.state_changed()

    # Commands

    def new_page(self) -> None:
        if self.exhibit:
            self.on_done()
            return
        self.put_pens_down()
        self.finish_page()
        self.notebook.new_page()
        self._audience.page_changed()

    def open_page(self, page_id: str) -> None:
        """One that is not in memory is only asked for, and writing goes on until it comes."""
        if page_id not in self.notebook.numbers:
            raise InkError(f"there is no page {page_id[:64]!r}")
        if page := self.notebook.pages.get(page_id):
            self.show_page(page)
        else:
            self.notebook.wanted = page_id
            self.state_changed()

    def show_page(self, page: Page) -> None:
        self.put_pens_down()
        self.finish_page()
        self.notebook.open(page)
        self._audience.page_changed()

    def drop_pages(self, page_ids: set[str]) -> None:
        """They were deleted from the journal. A stroke under way goes on to the new page."""
        for page in filter(None, map(self.notebook.pages.get, page_ids)):
            self._refiner.forget(list(page.strokes))
        if self.notebook.current.id in page_ids:
            self.notebook.new_page()
            self.put_pens_down()
            self._audience.page_changed()
        self.notebook.remove(page_ids)

    def previous_page(self) -> None:
        if page := self.notebook.beside(-1):
            self.open_page(page)

    def next_page(self) -> None:
        if page := self.notebook.beside(+1):
            self.open_page(page)

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self._tell_tablets()

    def set_paused(self, paused: bool) -> None:
        if paused:
            self.put_pens_down()
        self.paused = paused
        self._tell_tablets()

    def configure(self, settings: Settings) -> None:
        named(settings.brush, self.brushes)
        if settings.writer != self.settings.writer:
            if not self._keeps_hands:
                raise InkError("the demo keeps nothing, so it has no writers: use `inkd run`")
            self.put_pens_down()
            self.finish_page()
            self.turn += 1
        self.settings = settings
        self._refiner.configure(settings)
        self.state_changed()
