"""Takes a page from the journal through the neatener again, in the neatening process.

That teaches the hand and makes the page polishable. Its revisions are withheld, so nothing moves.
"""

import contextlib
from collections import OrderedDict

from inkd.daemon.neatening.hand_keeper import HandKeeper
from inkd.pipeline.neatener import Neatener, Revision
from inkd.store.journal import open_journal
from inkd.store.kept import KeptStroke
from inkd.store.state import StoreError

STROKES_PER_SLICE = 8
_PEN = "journal"


class Relearning:
    def __init__(self, neatener: Neatener, keeper: HandKeeper) -> None:
        self._neatener = neatener
        self._keeper = keeper
        self._unread: dict[str, set[str]] = {}  # strokes, by page
        self._strokes: OrderedDict[str, KeptStroke] = OrderedDict()
        self._withheld: set[str] = set()
        self._clock: str | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._unread or self._withheld)

    def ask(self, page_id: str, stroke_ids: list[str]) -> None:
        self._unread[page_id] = set(stroke_ids)

    def drop(self, page_id: str, stroke_ids: list[str]) -> None:
        self._unread.pop(page_id, None)
        if not self._withheld.isdisjoint(stroke_ids):
            self._strokes.clear()
            self._neatener.release(_PEN)

    def forget(self, stroke_ids: list[str]) -> None:
        for stroke_id in stroke_ids:
            self._strokes.pop(stroke_id, None)

    def give_up(self) -> None:
        self._unread.clear()
        self._strokes.clear()

    def without_own(self, revisions: list[Revision]) -> list[Revision]:
        return [revision for revision in revisions if revision.stroke_id not in self._withheld]

    def work(self) -> None:
        if not self._strokes:
            self._neatener.release(_PEN)
            self._withheld.clear()
            if self._unread:
                self._read(*self._unread.popitem())
        for _ in range(min(STROKES_PER_SLICE, len(self._strokes))):
            _, stroke = self._strokes.popitem(last=False)
            if stroke.clock != self._clock:
                self._neatener.release(_PEN)
                self._clock = stroke.clock
            self._keeper.expect_old(stroke.id)
            self._neatener.add(_PEN, stroke.id, stroke.rows)

    def _read(self, page_id: str, stroke_ids: set[str]) -> None:
        # The daemon reports a journal that cannot be read.
        with contextlib.suppress(StoreError), open_journal() as journal:
            for stroke in journal.strokes(page_id):
                if stroke.id in stroke_ids and not stroke.erased:
                    self._strokes[stroke.id] = stroke
        self._withheld = set(self._strokes)
        # The hand may have them from earlier today, and a word whose twin is known would not move.
        self._neatener.forget(list(self._strokes))
