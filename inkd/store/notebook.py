"""The pages in their order, and those of them that are in memory, within a budget."""

import itertools
import logging
from collections.abc import Callable, Collection, Mapping

from inkd.store.page import Page

PAGE_BYTES = 256 << 20
NOTEBOOK_BYTES = 512 << 20
# Of closed pages that the journal could bring back.
CACHE_BYTES = 2 << 20
MAX_PAGES = 1000

log = logging.getLogger(__name__)


class Notebook:
    def __init__(
        self, run: str, page_bytes: int = PAGE_BYTES, notebook_bytes: int = NOTEBOOK_BYTES
    ) -> None:
        self._page_ids = (f"{run}-p{number}" for number in itertools.count(1))
        self._page_bytes = page_bytes
        self._closed_bytes = notebook_bytes - page_bytes
        self.current = Page(next(self._page_ids), 1)
        self.pages = {self.current.id: self.current}  # in memory, the longest unopened first
        self.numbers = {self.current.id: 1}  # of every page, in the order made
        self.wanted: str | None = None  # to be opened once the journal has read it
        self.is_kept: Callable[[Page], bool] = lambda page: False
        self.on_unload: Callable[[Page], None] = lambda page: None

    @property
    def is_page_full(self) -> bool:
        return self.current.size_bytes >= self._page_bytes

    @property
    def number(self) -> int:
        """The current page's place among those that are kept, in the order made, from 1."""
        return list(self.numbers).index(self.current.id) + 1

    def beside(self, step: int) -> str | None:
        in_order = list(self.numbers)
        place = in_order.index(self.wanted or self.current.id) + step
        return in_order[place] if 0 <= place < len(in_order) else None

    def new_page(self) -> None:
        page = Page(next(self._page_ids), max(self.numbers.values(), default=0) + 1)
        self.numbers[page.id] = page.number
        self.open(page)

    def adopt(self, numbers: Mapping[str, int]) -> None:
        """The journal's pages come before those that it does not know."""
        own = [self.pages[key] for key in self.numbers if key in self.pages and key not in numbers]
        self.numbers = dict(numbers)
        for number, page in enumerate(own, max(numbers.values(), default=0) + 1):
            self.numbers[page.id] = page.number = number
        if self.wanted not in self.numbers:
            self.wanted = None

    def remove(self, page_ids: Collection[str]) -> None:
        """Not the current page."""
        for page_id in page_ids:
            if page := self.pages.pop(page_id, None):
                self.on_unload(page)
            self.numbers.pop(page_id, None)
        if self.wanted in page_ids:
            self.wanted = None

    def open(self, page: Page) -> None:
        self.wanted = None
        self.pages.pop(page.id, None)
        closed = list(self.pages.values())
        closed_bytes = sum(other.size_bytes for other in closed)
        # The page just left stays, for revisions on their way. First go those that cost no ink.
        for other in sorted(closed[:-1], key=lambda o: bool(o.strokes) and not self.is_kept(o)):
            is_kept = self.is_kept(other)
            budget = CACHE_BYTES if is_kept else self._closed_bytes
            if closed_bytes <= budget and len(self.pages) < MAX_PAGES:
                continue
            closed_bytes -= self.pages.pop(other.id).size_bytes
            self.on_unload(other)
            if not is_kept:
                del self.numbers[other.id]
                if other.strokes:
                    log.warning("Page %s no longer fits in memory and cannot be reopened", other.id)
        self.pages[page.id] = self.current = page
