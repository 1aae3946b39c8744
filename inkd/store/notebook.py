"""The pages of one run, within a memory budget."""

import itertools
import logging

from inkd.store.page import Page

PAGE_BYTES = 256 << 20
NOTEBOOK_BYTES = 512 << 20
MAX_PAGES = 1000

log = logging.getLogger(__name__)


class Notebook:
    def __init__(
        self, run: str, page_bytes: int = PAGE_BYTES, notebook_bytes: int = NOTEBOOK_BYTES
    ) -> None:
        self._page_ids = (f"{run}-p{number}" for number in itertools.count(1))
        self._page_bytes = page_bytes
        self._closed_bytes = notebook_bytes - page_bytes
        self.current = Page(next(self._page_ids))
        self.pages = {self.current.id: self.current}  # the longest unopened first
        self._in_order = [self.current]

    @property
    def is_page_full(self) -> bool:
        return self.current.size_bytes >= self._page_bytes

    @property
    def number(self) -> int:
        """The current page's place among those that are kept, in the order made, from 1."""
        return self._in_order.index(self.current) + 1

    def beside(self, step: int) -> Page | None:
        number = self.number + step
        return self._in_order[number - 1] if 1 <= number <= len(self._in_order) else None

    def new_page(self) -> None:
        self._in_order.append(Page(next(self._page_ids)))
        self.open(self._in_order[-1])

    def open(self, page: Page) -> None:
        self.pages.pop(page.id, None)
        closed = list(self.pages.values())
        excess_bytes = sum(other.size_bytes for other in closed) - self._closed_bytes
        # Blank pages go first, so that turning many of them costs no ink.
        for other in sorted(closed[:-1], key=lambda other: bool(other.strokes)):
            if excess_bytes <= 0 and len(self.pages) < MAX_PAGES:
                break
            excess_bytes -= self.pages.pop(other.id).size_bytes
            self._in_order.remove(other)
            if other.strokes:
                log.warning("Page %s no longer fits in memory and cannot be reopened", other.id)
        self.pages[page.id] = self.current = page
