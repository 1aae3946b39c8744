"""Keeps the journal in step with the station, a batch at a time, off the live path.

A journal that fails stops nothing: changes wait in their pages, and `status` says why.
"""

import asyncio
import contextlib
import dataclasses
import logging
import math
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from inkd.daemon.journal_file import JournalFile, as_kept, heading_fields, read_page
from inkd.daemon.neatening.process import NeateningProcess
from inkd.pipeline.station import Station
from inkd.store.kept import Batch, Desk, KeptStroke
from inkd.store.page import Page
from inkd.store.state import Damaged, DiskFull, StoreError, TooNew, sole_daemon
from inkd.store.writers import Writers

# Each bounds how long the loop spends on one batch, or how often it makes one.
STROKES_PER_BATCH = 128
REST_S = 0.005
PIECE_S = 0.9  # so that with the saving, an open stroke loses under a second
RETRY_S = 1.0
LOW_BYTES = 200_000_000
FULL_BYTES = 100_000

Answer = TypeVar("Answer")

log = logging.getLogger(__name__)


class JournalKeeper:
    def __init__(
        self,
        station: Station,
        neatening: NeateningProcess,
        status_changed: Callable[[], None],
    ) -> None:
        self._station, self._neatening = station, neatening
        self._notebook = station.notebook
        self._status_changed = status_changed
        self._loop = asyncio.get_running_loop()
        self._file = JournalFile()
        self._thread = ThreadPoolExecutor(1, "journal")
        self._woken, self._wanted = asyncio.Event(), asyncio.Event()
        self._is_open = self._must_look = self._is_stopping = False
        self._desk = Desk(0, None, None, 0)  # as last saved
        self._start = 0
        self._writer_id: int | None = None
        self._known: set[str] = set()  # pages that the journal has
        self._batch: Batch | None = None  # on its way, or to be tried again
        self._withdrawn: list[str] = []
        self._pieces_at = math.inf
        self._error: StoreError | None = None
        self._damage: Damaged | None = None  # yet to be dealt with
        self._loss: str | None = None
        self._free_bytes: int | None = None
        self._told: str | None = None
        station.on_landing, station.on_take_back = self._note_landing, self._withdraw
        self._notebook.is_kept = self._is_kept

    def status(self) -> dict[str, Any]:
        state, error = self._condition()
        pages = self._notebook.pages.values()
        unsaved = sum(len(page.unsaved_strokes) + len(page.unsaved_shapes) for page in pages)
        unsaved += len(self._batch.written) + len(self._batch.revised) if self._batch else 0
        return {"state": state, "error": error, "free_bytes": self._free_bytes, "unsaved": unsaved}

    def wake(self) -> None:
        self._woken.set()
        if self._notebook.wanted:
            self._wanted.set()

    def look(self) -> None:
        """For what other processes do: filling the disk, and deleting pages."""
        self._free_bytes, self._must_look = self._file.free_bytes(), True
        self.wake()

    @contextlib.asynccontextmanager
    async def keeping(self) -> AsyncIterator[None]:
        """Brings back the page and the writer, and on leaving saves what is left."""
        with sole_daemon(), self._thread:
            try:
                await self._restore()
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._keep_saving())
                    reading = tasks.create_task(self._keep_reading())
                    yield
                    reading.cancel()
                    self._is_stopping = True
                    self.wake()
            finally:
                await self._in_thread(self._file.close)

    async def _restore(self) -> None:
        await self._attempt(self._open)
        if isinstance(self._error, TooNew):
            raise self._error
        self._restore_writer()
        blank, last = self._notebook.current, self._desk.page
        # Twice, since the first reading may be what finds the journal damaged.
        for _ in range(2):
            if self._notebook.current is blank and last in self._known:
                self._notebook.wanted = last
                await self._read_wanted()
            if self._notebook.current is not blank:
                self._notebook.remove([blank.id])
            await self._attempt(self._save)

    def _restore_writer(self) -> None:
        station, was = self._station, self._desk.writer
        with contextlib.suppress(StoreError):  # the hand's own status tells of it
            store, name = Writers(), station.settings.writer
            found = (
                store.find(name) if name else next((w for w in store.all() if w.id == was), None)
            )
            self._writer_id = found.id if found else None
            if found and not name:
                log.info("The last writer is back. To change: inkd writers switch")
                station.configure(dataclasses.replace(station.settings, writer=found.name))
        is_same = self._writer_id == was and (was is not None or station.settings.writer is None)
        station.turn = self._desk.turn + (not is_same)

    async def _keep_saving(self) -> None:
        while True:
            due_at = self._pieces_at if self._pieces_at < math.inf else None
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(due_at):
                    await self._woken.wait()
            self._woken.clear()
            is_last = self._is_stopping
            await self._attempt(self._save)
            has_more = not all(page.is_saved for page in self._notebook.pages.values())
            if is_last and (self._error or not has_more):
                if has_more or self._batch:
                    log.error("Stopping with ink that could not be saved: %s", self._error)
                return
            if has_more or self._error or self._is_stopping:
                self._woken.set()
            await asyncio.sleep(RETRY_S if self._error and not self._is_stopping else REST_S)

    async def _keep_reading(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            await self._read_wanted()

    async def _read_wanted(self) -> None:
        notebook = self._notebook
        if (page_id := notebook.wanted) is None:
            return
        try:
            page, unsound = await read_page(page_id, notebook.numbers[page_id], self._start)
        except StoreError as error:
            self._loss = f"Page {page_id} could not be read: {error}"
            self._damage = error if isinstance(error, Damaged) else None
            if notebook.wanted == page_id:
                notebook.wanted = None
        else:
            if unsound:
                self._loss = f"The journal is damaged: page {page_id} lacks {unsound} stroke(s)."
            if notebook.wanted == page_id:
                self._station.show_page(page)
                own = [key for key, s in page.strokes.items() if s.turn == self._station.turn]
                self._neatening.relearn(page_id, own)
        self.wake()

    async def _attempt(self, work: Callable[[], Any]) -> None:
        try:
            try:
                if damage := self._damage:
                    self._damage = None
                    raise damage
                await work()
            except Damaged as error:
                await self._in_thread(self._file.set_aside, error)
                self._is_open, self._batch = False, None
                self._known.clear()
                for page in self._notebook.pages.values():
                    page.save_again()
                await work()
            self._error = None
        except StoreError as error:
            self._error, self._free_bytes = error, await self._in_thread(self._file.free_bytes)
        if (told := self._condition()[1]) != self._told:
            log.warning("%s", told or "The journal is in order again")
            self._told = told
            self._status_changed()

    async def _open(self) -> None:
        self._desk, numbers = await self._in_thread(self._file.open)
        self._start = max(self._start, self._desk.start + 1)
        self._known, self._is_open = set(numbers), True
        self._notebook.adopt(numbers)

    async def _save(self) -> None:
        if not self._is_open:
            self._pieces_at = math.inf
            await self._open()
        batch = self._batch or self._take_batch()
        if batch == Batch(self._desk, batch.pages) and not self._must_look:
            return
        self._batch, self._must_look, known = batch, False, list(self._known)
        gone, self._free_bytes = await self._in_thread(
            lambda: (self._file.save(batch, known), self._file.free_bytes())
        )
        self._batch, self._desk = None, batch.desk
        self._known.update(page[0] for page in batch.pages)
        if gone:
            self._known -= gone
            self._station.drop_pages(gone)

    def _take_batch(self) -> Batch:
        station, current = self._station, self._notebook.current
        if self._neatening.ready:
            self._writer_id = self._neatening.writer_id
        batch = Batch(Desk(self._start, current.id, self._writer_id, station.turn))
        batch.withdrawn, self._withdrawn = self._withdrawn, []
        pages = [p for p in self._notebook.pages.values() if p is current or not p.is_saved]
        room = STROKES_PER_BATCH
        for page in reversed(pages):
            batch.pages.append((page.id, page.number, *station.page_mm))
            written, revised, steps = page.take_unsaved(room)
            batch.written += map(as_kept, written)
            batch.revised += map(as_kept, revised)
            batch.steps += [(page.id, kind, strokes) for kind, strokes in steps]
            room -= len(written) + len(revised)
        if self._loop.time() >= self._pieces_at:
            pieces = [piece for pen in station.pens.values() if (piece := pen.take_piece())]
            for heading, samples, points in pieces:
                fields = heading_fields({**heading, "page": current.id})
                batch.pieces.append(KeptStroke(*fields, station.turn, None, samples, points))
            is_down = any(pen.is_down for pen in station.pens.values())
            self._pieces_at = self._loop.time() + PIECE_S if is_down else math.inf
        return batch

    def _note_landing(self) -> None:
        if self._pieces_at == math.inf:
            self._pieces_at = self._loop.time() + PIECE_S
            self.wake()

    def _withdraw(self, stroke_id: str) -> None:
        self._withdrawn.append(stroke_id)
        self.wake()

    def _is_kept(self, page: Page) -> bool:
        is_on_its_way = self._batch and any(page.id == other[0] for other in self._batch.pages)
        is_done = page.is_saved and not (is_on_its_way or self._neatening.may_revise(page))
        return page.id in self._known and is_done

    def _condition(self) -> tuple[str, str | None]:
        free = math.inf if self._free_bytes is None else self._free_bytes
        if isinstance(self._error, DiskFull) or (self._error and free < FULL_BYTES):
            return "full", "The disk is full. Ink is kept in memory until there is room again."
        if self._error:
            return "failed", f"Ink is not being saved, and is kept in memory: {self._error}"
        if self._file.damaged:
            return "damaged", (
                f"The journal was damaged, and is kept as {self._file.damaged.name}. "
                "New ink is being saved, but old pages may be missing."
            )
        if self._loss:
            return "damaged", self._loss
        if free < LOW_BYTES:
            return "low", f"The disk is nearly full: under {LOW_BYTES // 10**6} MB are free."
        return "ok", None

    async def _in_thread(self, work: Callable[..., Answer], *arguments: object) -> Answer:
        return await self._loop.run_in_executor(self._thread, work, *arguments)
