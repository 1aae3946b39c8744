"""The daemon's end of the process that neatens strokes.

A process, and not a thread: numba compiles with the GIL held, for many seconds the first time.
"""

import asyncio
import contextlib
import itertools
from collections import deque
from collections.abc import Callable
from typing import Any

from inkd.daemon.children import Conversation, Supervisor
from inkd.daemon.latency import PEN_UP_TO_REVISION
from inkd.pipeline.settings import Settings
from inkd.store.page import Page
from inkd_protocols.ink import Rows

# For a child to store the hand. Longer than the store waits for a lock.
SAVING_S = 5.0
LATENCIES_KEPT = 256

Revise = Callable[[str, bytes | None, bool], None]


class NeateningProcess:
    """A `Refiner`. Requests made while the child is starting wait for it."""

    def __init__(self, settings: Settings, state_changed: Callable[[], None]) -> None:
        self.ready = self._is_dormant = False
        self._has_ink = asyncio.Event()
        self.hand: dict[str, Any] | None = None
        self.writer_id: int | None = None  # in the store of hands
        self.settled = asyncio.Event()
        self.settled.set()
        self._settings = settings
        # Those in force when the backlog began: its strokes may be another writer's.
        self._first_settings = settings
        self._state_changed = state_changed
        self._loop = asyncio.get_running_loop()
        self._child: Conversation | None = None
        self._backlog: list[object] = []
        # Strokes that are not final, with the time of pen-up until their first revision.
        self._pending: dict[str, float | None] = {}
        self._latencies_s: deque[float] = deque(maxlen=LATENCIES_KEPT)
        self._polish_numbers = itertools.count(1)
        self._polishes: dict[int, list[str]] = {}  # unfinished, each with a stroke of its page

    @property
    def is_starting(self) -> bool:
        return not (self.ready or self._is_dormant)

    @property
    def is_polishing(self) -> bool:
        return bool(self._polishes)

    @property
    def pending(self) -> int:
        return len(self._pending)

    def latency_ms(self) -> dict[str, float] | None:
        """From pen-up to the first neat revision, over the latest strokes."""
        if not self._latencies_s:
            return None
        ranked = sorted(self._latencies_s)
        shares = {"p50": 0.5, "p99": 0.99}
        return {k: round(1000 * ranked[int(v * len(ranked))], 2) for k, v in shares.items()}

    def add(self, pen: str, stroke_id: str, samples: Rows) -> None:
        self._pending[stroke_id] = self._loop.time() if self.ready else None
        self.settled.clear()
        self._has_ink.set()
        self._ask("add", pen, stroke_id, samples.tobytes())

    def settle(self, pen: str) -> None:
        self._ask("settle", pen)

    def release(self, pen: str) -> None:
        self._ask("release", pen)

    def forget(self, stroke_ids: list[str]) -> None:
        self._ask("forget", stroke_ids)

    def polish(self, stroke_ids: list[str]) -> None:
        self._polishes[number := next(self._polish_numbers)] = stroke_ids[:1]
        self.settled.clear()
        self._has_ink.set()
        self._ask("polish", number, stroke_ids)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._ask("configure", settings.as_map())

    def relearn(self, page_id: str, stroke_ids: list[str]) -> None:
        """Has the child learn these from the journal, so that they can be polished."""
        self._ask("relearn", page_id, stroke_ids)

    def drop(self, page: Page) -> None:
        """It has left memory. If it is opened again, it is relearned."""
        self._ask("drop", page.id, list(page.strokes))

    def may_revise(self, page: Page) -> bool:
        awaited = itertools.chain(self._pending, *self._polishes.values())
        return not page.strokes.keys().isdisjoint(awaited)

    def wake(self) -> None:
        """Has the child look at the store, which it does not watch while nothing happens."""
        if self.ready and self._settings.writer is not None:
            self._ask("wake")

    def start_over(self) -> None:
        """Forgets the hand, for another writer."""
        self._ask("start_over")

    async def run(self, revise: Revise, awaits_ink: bool = False) -> None:
        """One that `awaits_ink` may never be needed, and starts no child until it is."""
        if awaits_ink:
            self._is_dormant = True
            await self._has_ink.wait()
            self._is_dormant = False
        supervisor = Supervisor("neatening")
        while True:
            async with supervisor.child() as child:
                await self._serve(child, revise)
            self._polishes.clear()
            self._first_settings = self._settings
            # Not sent again, in case one of them was the cause.
            for stroke_id in list(self._pending):
                self._note(stroke_id, final=True)
                revise(stroke_id, None, True)
            self.settled.set()
            self._state_changed()

    async def _serve(self, child: Conversation, revise: Revise) -> None:
        child.tell(("configure", self._first_settings.as_map()))
        for request in self._backlog:
            child.tell(request)
        self._child, self._backlog = child, []
        try:
            while True:
                answer = await child.answer()
                for stroke_id, points, final in answer["revisions"]:
                    self._note(stroke_id, final)
                    revise(stroke_id, points, final)
                if "state" in answer:
                    self._note_state(**answer["state"])
                await asyncio.sleep(0)  # reading what has already come does not yield
        except asyncio.CancelledError:
            if self.ready:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(child.child.communicate(b""), SAVING_S)
            raise
        finally:
            self.ready, self._child = False, None

    def _ask(self, *request: object) -> None:
        if self._child:
            self._child.tell(request)
        else:
            self._backlog.append(request)

    def _note_state(self, polishes: int, hand: dict[str, Any] | None, writer: int | None) -> None:
        self.ready, self.hand, self.writer_id = True, hand, writer
        self._polishes = {n: stroke for n, stroke in self._polishes.items() if n > polishes}
        self._note_if_settled()
        self._state_changed()

    def _note_if_settled(self) -> None:
        if not (self._pending or self.is_polishing):
            self.settled.set()

    def _note(self, stroke_id: str, final: bool) -> None:
        if stroke_id not in self._pending:
            return
        if (lifted_at := self._pending.pop(stroke_id)) is not None:
            self._latencies_s.append(self._loop.time() - lifted_at)
            PEN_UP_TO_REVISION.observe(self._latencies_s[-1])
        if not final:
            self._pending[stroke_id] = None
        self._note_if_settled()
