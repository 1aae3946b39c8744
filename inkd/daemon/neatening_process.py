"""The daemon's end of the process that neatens strokes.

A process, and not a thread: numba compiles with the GIL held, for many seconds the first time.
"""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Callable
from typing import Any

import msgpack

from inkd.daemon.children import kill_child, start_child
from inkd.daemon.latency import PEN_UP_TO_REVISION
from inkd.pipeline.settings import Settings
from inkd_protocols.ink import Rows

# The wait doubles with each child that dies young.
FIRST_RESTART_S, LAST_RESTART_S = 1.0, 30.0
YOUNG_S = 120.0
# For a child to store the hand. Longer than the store waits for a lock.
SAVING_S = 5.0
LATENCIES_KEPT = 256
_READ_BYTES = 1 << 16

log = logging.getLogger(__name__)


class NeateningProcess:
    """A `Refiner`. Requests made while the child is starting wait for it."""

    def __init__(self, settings: Settings, state_changed: Callable[[], None]) -> None:
        self.ready = False
        self.hand: dict[str, Any] | None = None
        self.writer_id: int | None = None  # in the store of hands
        self.settled = asyncio.Event()
        self.settled.set()
        self._settings = settings
        # Those in force when the backlog began: its strokes may be another writer's.
        self._first_settings = settings
        self._state_changed = state_changed
        self._loop = asyncio.get_running_loop()
        self._requests: asyncio.StreamWriter | None = None
        self._backlog: list[bytes] = []
        # Strokes that are not final, with the time of pen-up until their first revision.
        self._pending: dict[str, float | None] = {}
        self._latencies_s: deque[float] = deque(maxlen=LATENCIES_KEPT)
        self._polishes_asked = self._polishes_done = 0

    @property
    def is_polishing(self) -> bool:
        return self._polishes_done < self._polishes_asked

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
        self._ask("add", pen, stroke_id, samples.tobytes())

    def settle(self, pen: str) -> None:
        self._ask("settle", pen)

    def release(self, pen: str) -> None:
        self._ask("release", pen)

    def forget(self, stroke_ids: list[str]) -> None:
        self._ask("forget", stroke_ids)

    def polish(self, stroke_ids: list[str]) -> None:
        self._polishes_asked += 1
        self.settled.clear()
        self._ask("polish", self._polishes_asked, stroke_ids)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._ask("configure", settings.as_map())

    def relearn(self, page_id: str, turn: int, run: str) -> None:
        """Has the child learn what earlier runs wrote on this page in this writer's turn."""
        self._ask("relearn", page_id, turn, run)

    def wake(self) -> None:
        """Has the child look at the store, which it does not watch while nothing happens."""
        if self.ready and self._settings.writer is not None:
            self._ask("wake")

    def start_over(self) -> None:
        """Forgets the hand, for another writer."""
        self._ask("start_over")

    async def run(self, revise: Callable[[str, bytes | None, bool], None]) -> None:
        wait_s = FIRST_RESTART_S
        while True:
            started_at = self._loop.time()
            status = await self._run_child(revise)
            if self._loop.time() - started_at > YOUNG_S:
                wait_s = FIRST_RESTART_S
            log.error(
                "The neatening process ended (status %d); starting another in %g s", status, wait_s
            )
            self._polishes_done = self._polishes_asked
            self._first_settings = self._settings
            # Not sent again, in case one of them was the cause.
            for stroke_id in list(self._pending):
                self._note(stroke_id, final=True)
                revise(stroke_id, None, True)
            self.settled.set()
            self._state_changed()
            await asyncio.sleep(wait_s)
            wait_s = min(2 * wait_s, LAST_RESTART_S)

    async def _run_child(self, revise: Callable[[str, bytes | None, bool], None]) -> int:
        child = await start_child("inkd.daemon.neatening_child")
        assert child.stdin is not None and child.stdout is not None
        try:
            self._requests = child.stdin
            self._ask("configure", self._first_settings.as_map())
            child.stdin.writelines(self._backlog)
            self._backlog.clear()
            answers = msgpack.Unpacker()
            while chunk := await child.stdout.read(_READ_BYTES):
                answers.feed(chunk)
                for answer in answers:
                    if isinstance(answer, dict):
                        self._note_state(**answer)
                    else:
                        stroke_id, points, final = answer
                        self._note(stroke_id, final)
                        revise(stroke_id, points, final)
        except asyncio.CancelledError:
            if self.ready:
                child.stdin.close()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(child.stdout.read(), SAVING_S)
            kill_child(child)
            raise
        finally:
            self.ready, self._requests = False, None
            child.stdin.close()
            status = await child.wait()
        return status

    def _ask(self, *request: object) -> None:
        if self._requests is None:
            self._backlog.append(msgpack.packb(request))
        elif not self._requests.is_closing():
            self._requests.write(msgpack.packb(request))

    def _note_state(self, polishes: int, hand: dict[str, Any] | None, writer: int | None) -> None:
        self.ready, self.hand, self.writer_id = True, hand, writer
        self._polishes_done = max(self._polishes_done, polishes)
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
