"""Follows one station: whether it is there, whether anything was lost, and when to ask again.

A broker drops messages without a word when a subscriber falls behind. `synced.count` shows a loss
in a snapshot, and `status.changes` and `status.last_seq` one after it.
"""

import math
from typing import Literal

from inkd.daemon.wall.mirror import Mirror
from inkd_protocols.messages import Message

# A station sends one snapshot a second at most.
FIRST_WAIT_S, LONGEST_WAIT_S = 1.5, 30.0
# A snapshot that has stood still this long was cut short.
STALLED_S = 3.0
# A retained status can outlive its station. One that does not answer for this long is offline.
SILENT_S = 10.0

State = Literal["live", "paused", "syncing", "offline", "too_large"]


class Follower:
    def __init__(self) -> None:
        self.mirror = Mirror()
        self.heard_at = -math.inf
        self._run: str | None = None
        self._is_paused = False
        self._seq = self._last_change_seq = self._changes = 0
        self.lose_touch()

    def lose_touch(self) -> None:
        """The broker has gone. The page stays as it was last seen."""
        self.is_online = False
        self.asks = 0
        self.ask_at = -math.inf
        self._has_snapshot = self._agrees = False
        self._status_id: tuple[str, int] | None = None
        self._snapshot_moved_at = -math.inf
        self._unanswered_since = math.inf

    @property
    def state(self) -> State:
        if not self.is_online:
            return "offline"
        if self.mirror.is_given_up:
            return "too_large"
        if not (self._has_snapshot and self._agrees):
            return "syncing"
        return "paused" if self._is_paused else "live"

    def is_receiving_snapshot(self, now: float) -> bool:
        return now < self._snapshot_moved_at + STALLED_S

    def wants_snapshot(self, now: float) -> bool:
        if now < self.ask_at or self.is_receiving_snapshot(now):
            return False
        # Once even if offline: an earlier run's last will may have replaced the present status.
        return self.state == "syncing" or (self.ask_at == -math.inf and not self.is_online)

    def note_asked(self, now: float) -> None:
        self.ask_at = now + min(FIRST_WAIT_S * 2 ** min(self.asks, 8), LONGEST_WAIT_S)
        self.asks += 1
        self._unanswered_since = min(self._unanswered_since, now)

    def tick(self, now: float) -> None:
        if now > self._unanswered_since + SILENT_S:
            self.is_online, self._unanswered_since = False, math.inf
        if self.state != "syncing" and now > self.ask_at + LONGEST_WAIT_S:
            self.asks = 0

    def hear(self, message: Message, now: float) -> None:
        kind = message["type"]
        if kind == "status":
            self._hear_status(message, now)
            return
        self._note_alive(now)
        if kind == "hello":
            self._begin_snapshot(message, now)
        elif message["run"] != self._run:
            self._agrees = False
            return
        elif kind == "synced":
            self._end_snapshot(message)
        else:
            self.mirror.apply(message)
        if kind in ("stroke", "erase"):
            self._changes += 1
            self._last_change_seq = message["seq"]
            if self.is_receiving_snapshot(now):
                self._snapshot_moved_at = now
        self._seq = message["seq"]

    def _note_alive(self, now: float) -> None:
        self.is_online, self.heard_at, self._unanswered_since = True, now, math.inf

    def _begin_snapshot(self, hello: Message, now: float) -> None:
        self.mirror.brushes = hello["brushes"]
        is_shown = (hello["run"], hello["page"]) == (self._run, self.mirror.page)
        if is_shown and not self.mirror.is_given_up:
            self.mirror.doubt_everything()
        else:
            self.mirror.open(hello["page"])
        self._run, self._changes, self._last_change_seq = hello["run"], 0, 0
        self._has_snapshot, self._agrees, self._snapshot_moved_at = False, True, now

    def _end_snapshot(self, synced: Message) -> None:
        self._has_snapshot = synced["count"] == self._changes
        self._snapshot_moved_at = -math.inf
        if self._has_snapshot:
            self.mirror.drop_doubted()

    def _hear_status(self, status: Message, now: float) -> None:
        """The retained one is fetched again and again, so it may be old news."""
        if self._status_id == (status["run"], status["seq"]):
            return
        self._status_id = (status["run"], status["seq"])
        is_this_run = status["run"] == self._run
        if not status["online"]:
            if is_this_run or self.state in ("syncing", "offline"):
                self.is_online = self._agrees = False
            return
        self._note_alive(now)
        self._is_paused = status["paused"] is True
        if is_this_run and status["seq"] < self._seq:
            return
        self._agrees = (
            is_this_run
            and status["page"] == self.mirror.page["id"]
            and status.get("changes", self._changes) == self._changes
            and self._last_change_seq in (0, status.get("last_seq", self._last_change_seq))
        )
