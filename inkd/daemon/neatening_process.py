"""The daemon's end of the process that neatens strokes.

A process, and not a thread: numba compiles with the GIL held, for many seconds the first time.
"""

import asyncio
import contextlib
import logging
import sys
from collections import deque
from collections.abc import Callable

import msgpack

from inkd.pipeline.settings import Settings
from inkd_protocols.ink import Rows

RESTART_S = 1.0
LATENCIES_KEPT = 256
_READ_BYTES = 1 << 16

log = logging.getLogger(__name__)


class NeateningProcess:
    """A `Refiner`. Requests made while the child is starting wait for it."""

    def __init__(self, settings: Settings, state_changed: Callable[[], None]) -> None:
        self.ready = False
        self.settled = asyncio.Event()
        self.settled.set()
        self._settings = settings
        self._state_changed = state_changed
        self._loop = asyncio.get_running_loop()
        self._requests: asyncio.StreamWriter | None = None
        self._backlog: list[bytes] = []
        # Strokes that are not final, with the time of pen-up until their first revision.
        self._pending: dict[str, float | None] = {}
        self._latencies_s: deque[float] = deque(maxlen=LATENCIES_KEPT)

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

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._ask("configure", settings.as_map())

    def start_over(self) -> None:
        """Forgets the hand, for another writer."""
        self._ask("start_over")

    async def run(self, revise: Callable[[str, bytes | None, bool], None]) -> None:
        while True:
            status = await self._run_child(revise)
            log.error("The neatening process ended (status %d); starting another", status)
            # Not sent again, in case one of them was the cause.
            for stroke_id in list(self._pending):
                self._note(stroke_id, final=True)
                revise(stroke_id, None, True)
            self._state_changed()
            await asyncio.sleep(RESTART_S)

    async def _run_child(self, revise: Callable[[str, bytes | None, bool], None]) -> int:
        child = await asyncio.create_subprocess_exec(
            # -P: a folder named inkd in the working directory is not to be imported.
            *(sys.executable, "-P", "-m", "inkd.daemon.neatening_child"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # Ctrl-C is for the daemon, which settles the ink before it stops the child.
            start_new_session=True,
        )
        assert child.stdin is not None and child.stdout is not None
        try:
            self._requests = child.stdin
            self._ask("configure", self._settings.as_map())
            child.stdin.writelines(self._backlog)
            self._backlog.clear()
            answers = msgpack.Unpacker()
            while chunk := await child.stdout.read(_READ_BYTES):
                answers.feed(chunk)
                for answer in answers:
                    if answer == "ready":
                        self.ready = True
                        self._state_changed()
                    else:
                        stroke_id, points, final = answer
                        self._note(stroke_id, final)
                        revise(stroke_id, points, final)
        except asyncio.CancelledError:
            with contextlib.suppress(ProcessLookupError):
                child.kill()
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

    def _note(self, stroke_id: str, final: bool) -> None:
        if stroke_id not in self._pending:
            return
        if (lifted_at := self._pending.pop(stroke_id)) is not None:
            self._latencies_s.append(self._loop.time() - lifted_at)
        if not final:
            self._pending[stroke_id] = None
        elif not self._pending:
            self.settled.set()
