"""The daemon's hold on the journal. `JournalFile` blocks, and so has a thread of its own."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from inkd.pipeline.live_pen import published_points
from inkd.store.journal import Journal, journal_path, open_journal
from inkd.store.kept import Batch, Desk, KeptStroke
from inkd.store.page import Page, PageStroke
from inkd.store.state import Damaged, store_errors
from inkd_protocols.messages import StrokeHeading

BUSY_S = 1.0
# A larger journal would hold up the start. Its damage shows when that part is used.
CHECKED_BYTES = 32 << 20
ROWS_PER_TURN = 8

Row = TypeVar("Row")


class Contents(NamedTuple):
    desk: Desk
    numbers: dict[str, int]


class JournalFile:
    def __init__(self) -> None:
        self.path = journal_path()
        self.damaged: Path | None = None  # where it was set aside
        self._needs_salvage = False
        self._stack = ExitStack()
        self._journal: Journal | None = None

    def open(self) -> Contents:
        self.close()
        with store_errors(self.path):
            self._journal = journal = self._stack.enter_context(open_journal(BUSY_S))
            if self.path.stat().st_size < CHECKED_BYTES:
                journal.check()
            journal.use_wal()
            if self.damaged and self._needs_salvage:
                journal.salvage(self.damaged)
                self._needs_salvage = False
            return Contents(journal.desk(), journal.numbers())

    def close(self) -> None:
        self._journal = None
        self._stack.close()

    def save(self, batch: Batch, known: list[str]) -> set[str]:
        assert self._journal is not None
        with store_errors(self.path):
            return self._journal.save(batch, known)

    def set_aside(self, error: Damaged) -> None:
        """Once in a run: a disk that damages every journal is not to be filled with them."""
        if self.damaged:
            raise error
        kept = self.path.with_stem(f"journal.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
        with store_errors(self.path):
            self.close()
            with suppress(FileNotFoundError):
                Path(f"{self.path}-wal").rename(f"{kept}-wal")
            Path(f"{self.path}-shm").unlink(missing_ok=True)
            self.path.rename(kept)
        self.damaged, self._needs_salvage = kept, True

    def free_bytes(self) -> int | None:
        try:
            return shutil.disk_usage(self.path.parent).free
        except OSError:
            return None


async def read_page(page_id: str, number: int, start: int) -> tuple[Page, int]:
    """With every stroke final, and how many were too damaged to read.

    It is built on the loop, in turns: a thread that did so would keep the GIL from wet ink.
    """

    def read() -> tuple[list[KeptStroke], list[tuple[str, list[str]]], int]:
        with open_journal(BUSY_S) as journal:
            strokes = list(journal.strokes(page_id, start))
            return strokes, list(journal.steps(page_id)), journal.unsound

    rows, steps, unsound = await asyncio.to_thread(read)
    page, unended = Page(page_id, number), []
    async for kept in _in_turns(rows):
        stroke = _on_page(kept)
        if kept.order is None:
            unended.append(stroke)
            continue
        page.lay(stroke)
        if not stroke.final:
            page.revise(stroke, stroke.points, final=True)
    async for kind, ids in _in_turns(steps):
        strokes = [page.strokes[key] for key in ids if key in page.strokes]
        if strokes or not ids:
            page.retrace(kind, strokes)
    for stroke in unended:
        stroke.order, stroke.final = page.next_order, True
        page.add(stroke)
    return page, unsound


async def _in_turns(rows: list[Row]) -> AsyncIterator[Row]:
    for number, row in enumerate(rows, 1):
        yield row
        if number % ROWS_PER_TURN == 0:
            await asyncio.sleep(0)


def as_kept(stroke: PageStroke) -> KeptStroke:
    return KeptStroke(
        *heading_fields(stroke.heading),
        *(stroke.turn, stroke.order, stroke.samples, stroke.points),
        *(stroke.revision, stroke.final, stroke.erased),
    )


def heading_fields(h: StrokeHeading) -> tuple[str, str, str, float, str, str]:
    return h["stroke"], h["page"], h["pen"], h["started"], h["brush"], h["color"]


def _on_page(kept: KeptStroke) -> PageStroke:
    heading = StrokeHeading(
        stroke=kept.id,
        page=kept.page,
        pen=kept.pen,
        started=kept.started,
        brush=kept.brush,
        color=kept.color,
    )
    return PageStroke(
        heading=heading,
        order=kept.order or 0,
        raw=published_points(kept.rows, kept.points),
        points=kept.points,
        revision=kept.revision,
        final=bool(kept.final),
        erased=bool(kept.erased),
        samples=kept.samples,
        turn=kept.turn,
    )
