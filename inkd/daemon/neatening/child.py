"""The process that neatens strokes: msgpack requests on stdin, revisions on stdout.

Polishing and the store wait until every pen rests, and give way to the next stroke.
"""

import contextlib
import gc
import itertools
import os
import queue
import signal
import sys
import threading
import time
from collections import OrderedDict
from typing import Any

import msgpack
import numpy as np

from inkd.daemon.logs import log_to_stderr
from inkd.daemon.neatening.hand_keeper import HandKeeper
from inkd.daemon.neatening.relearning import Relearning
from inkd.pipeline.live_pen import published_points
from inkd.pipeline.neaten_ink import neaten_ink
from inkd.pipeline.neatener import Neatener, Revision
from inkd.pipeline.settings import Settings
from inkd.pipeline.synthetic import write_text
from inkd.store.writers import Writers
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink, Stroke

# Few enough that the next stroke hardly waits for a polish.
STROKES_PER_SLICE = 12
# The daemon takes an answer in one pass of its loop.
REVISIONS_PER_ANSWER = 8
SYNC_S = 1.0
# After its last request, the process watches the store for this long, and then sleeps.
AWAKE_S = 3.0
# A stroke may arrive while the store is locked, so the wait is short and seldom repeated.
BUSY_S = 1.0
RETRY_S = 5.0
_READ_BYTES = 1 << 16


class Worker:
    def __init__(self) -> None:
        self._neatener = Neatener(Settings())
        self._keeper = HandKeeper(self._neatener, Writers(BUSY_S))
        self._relearning = Relearning(self._neatener, self._keeper)
        self._writing: set[str] = set()
        self._unpolished: OrderedDict[str, None] = OrderedDict()
        self._polishes_asked = self._polishes_done = 0
        self._sync_at = self._sleeps_at = 0.0

    @property
    def state(self) -> dict[str, object]:
        keeper = self._keeper
        return {"polishes": self._polishes_done, "hand": keeper.state, "writer": keeper.writer_id}

    @property
    def next_chore_s(self) -> float | None:
        """How long until there is work that needs no request."""
        # Polishing closes open words, so in mid-word it would cut them into pieces.
        if self._writing:
            return None
        if self._keeper.is_recalling or self._polishes_done < self._polishes_asked:
            return 0
        if self._relearning.is_busy:
            return 0
        is_awake = self._sync_at < self._sleeps_at or self._keeper.has_failed
        if self._keeper.is_storing and is_awake:
            return max(self._sync_at - time.monotonic(), 0)
        return None

    def do_chore(self) -> list[Revision]:
        if self._keeper.is_storing and time.monotonic() >= self._sync_at:
            return self._relearning.without_own(self._sync())
        if self._keeper.is_recalling:
            self._keeper.recall_some()
            return []
        if self._relearning.is_busy:
            self._relearning.work()
            return []
        return self._polish_some()

    def carry_out(self, requests: list[list[Any]]) -> list[Revision]:
        # The hand may have been forgotten meanwhile, and must then not shape this ink.
        was_asleep = self._keeper.is_storing and not self._writing and self.next_chore_s is None
        revisions = self._sync() if was_asleep else []
        revisions += [revision for request in requests for revision in self._carry_out(request)]
        self._sleeps_at = max(time.monotonic(), self._sync_at) + AWAKE_S
        # Drafts are made last, since the next stroke outdates them, and go first, the newest ahead:
        # levelling may have moved a whole line, and the writer is looking at the pen.
        return self._relearning.without_own(self._neatener.drafts()[::-1] + revisions)

    def close(self) -> None:
        self._keeper.close()

    def _sync(self) -> list[Revision]:
        revisions = self._keeper.sync()
        self._sync_at = time.monotonic() + (RETRY_S if self._keeper.has_failed else SYNC_S)
        return revisions

    def _carry_out(self, request: list[Any]) -> list[Revision]:
        match request:
            case ["wake"]:
                return []
            case ["add", pen, stroke_id, packed]:
                self._writing.add(pen)
                samples = np.frombuffer(packed).reshape(-1, SAMPLE_COLUMNS).copy()
                return self._neatener.add(pen, stroke_id, samples)
            case ["settle", pen]:
                self._writing.discard(pen)
                return self._neatener.settle(pen)
            case ["release", pen]:
                self._writing.discard(pen)
                return self._neatener.release(pen)
            case ["forget", stroke_ids]:
                revisions = self._neatener.forget(stroke_ids)
                self._keeper.erase(stroke_ids)
                self._relearning.forget(stroke_ids)
                return revisions
            case ["relearn", page_id, stroke_ids]:
                self._relearning.ask(page_id, stroke_ids)
                return []
            case ["drop", page_id, stroke_ids]:
                self._relearning.drop(page_id, stroke_ids)
                self._neatener.drop(stroke_ids)
                return []
            case ["polish", number, stroke_ids]:
                self._polishes_asked = number
                self._unpolished.update(dict.fromkeys(stroke_ids))
                return []
            case ["start_over"]:
                return self._neatener.forget_all()
            case ["configure", settings]:
                return self._configure(Settings(**settings))
        raise ValueError(f"unknown request {request[0]!r}")

    def _configure(self, settings: Settings) -> list[Revision]:
        revisions = []
        if not self._keeper.is_for(settings.writer):
            self._relearning.give_up()
            # The last chance: the hand is about to go.
            while self._unpolished:
                revisions += self._polish_some()
            revisions += self._keeper.switch(settings.writer)
        return revisions + self._neatener.configure(settings)

    def _polish_some(self) -> list[Revision]:
        some = list(itertools.islice(self._unpolished, STROKES_PER_SLICE))
        revisions = self._neatener.polish(some) if some else []
        for stroke_id in some:
            del self._unpolished[stroke_id]
        if not self._unpolished:
            self._polishes_done = self._polishes_asked
        return revisions


def serve() -> None:
    # A service manager signals every process. This one ends with its input, once it has saved.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    log_to_stderr()
    # Compiles or loads every kernel before the first real stroke.
    neaten_ink(_warm_up_ink(), Settings(), polish=True)
    gc.freeze()

    chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_input, args=[chunks], daemon=True).start()
    worker = Worker()
    with contextlib.suppress(BrokenPipeError):
        _work(worker, chunks)
    worker.close()


def _work(worker: Worker, chunks: queue.SimpleQueue[bytes]) -> None:
    requests, reported = msgpack.Unpacker(), None
    while True:
        try:
            chunk = chunks.get(timeout=worker.next_chore_s)
        except queue.Empty:
            revisions = worker.do_chore()
        else:
            if not chunk:
                return
            requests.feed(chunk)
            revisions = worker.carry_out(list(requests))
        for first in range(0, len(revisions), REVISIONS_PER_ANSWER):
            some = revisions[first : first + REVISIONS_PER_ANSWER]
            _answer(revisions=[(r.stroke_id, published_points(r.samples), r.final) for r in some])
        if worker.state != reported:
            _answer(revisions=[], state=(reported := worker.state))


def _answer(**fields: object) -> None:
    sys.stdout.buffer.write(msgpack.packb(fields))
    sys.stdout.buffer.flush()


def _read_input(chunks: queue.SimpleQueue[bytes]) -> None:
    while chunk := os.read(sys.stdin.fileno(), _READ_BYTES):
        chunks.put(chunk)
    chunks.put(b"")


def _warm_up_ink() -> Ink:
    """A drawing, then a line long enough to be levelled, with a pause after every stroke."""
    rule = np.array([[0.0, 0, 0, 0, 0, 0], [200, 0, 0, 0, 0, 0]])
    line = write_text("the mill " * 5, sloppiness=0)
    return [Stroke(rule), *(Stroke(stroke.samples * (1, 1, 100, 1, 1, 1)) for stroke in line)]


if __name__ == "__main__":
    serve()
