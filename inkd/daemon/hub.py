"""Hands each message to every subscriber, and stamps it as it leaves."""

import itertools
from collections.abc import Callable, Iterable

from inkd.daemon.outbox import Outbox
from inkd_protocols.encoding import Encoding, encode
from inkd_protocols.messages import Message


class Hub:
    def __init__(self, station: str, run: str, state_changed: Callable[[], None]) -> None:
        self.station = station
        self.run = run
        self.seqs = itertools.count(1)
        self.state_changed = state_changed
        self.listeners: list[Callable[[Message], None]] = []
        self.on_wipe: list[Callable[[], None]] = []
        self.after_snapshot: Callable[[], Iterable[Message]] = tuple
        self.outboxes: list[Outbox] = []
        self.particle_listeners = 0
        self._past_drops = {"ink": 0, "overflows": 0}

    @property
    def drops(self) -> dict[str, int]:
        return {
            "ink": self._past_drops["ink"] + sum(box.dropped_ink for box in self.outboxes),
            "overflows": self._past_drops["overflows"] + sum(b.overflows for b in self.outboxes),
        }

    @property
    def clients(self) -> dict[str, int]:
        kinds = [outbox.client for outbox in self.outboxes]
        return {kind: kinds.count(kind) for kind in ("control", "watch", "mqtt")}

    @property
    def has_unsent_changes(self) -> bool:
        return any(outbox.has_changes for outbox in self.outboxes)

    def subscribe(self, outbox: Outbox) -> None:
        self.outboxes.append(outbox)
        outbox.after_snapshot = self.after_snapshot
        self.particle_listeners += outbox.wants_particles

    def unsubscribe(self, outbox: Outbox) -> None:
        self.outboxes.remove(outbox)
        self._past_drops["ink"] += outbox.dropped_ink
        self._past_drops["overflows"] += outbox.overflows
        outbox.start_over()  # or its pages would stay until the next full garbage collection
        if outbox.wants_particles:
            self.particle_listeners -= 1
            self.state_changed()

    def publish(self, message: Message) -> None:
        for outbox in self.outboxes:
            outbox.put(message)
        for listener in self.listeners:
            listener(message)

    def page_changed(self) -> None:
        for outbox in self.outboxes:
            outbox.turn_page()
        self.state_changed()

    def pages_wiped(self) -> None:
        for outbox in self.outboxes:
            outbox.start_over()
        for forget in self.on_wipe:
            forget()
        self.page_changed()


class Stamper:
    """One connection's encoder.

    Wet ink overtakes strokes in an outbox, so `seq` is given on leaving: it rises for everyone.
    """

    def __init__(self, hub: Hub, encoding: Encoding, *, raw: bool = False) -> None:
        self._hub = hub
        self._encoding: Encoding = encoding
        self._raw = raw
        self._last_change_seq = 0
        self._changes_since_hello = 0

    def encode(self, message: Message) -> bytes:
        hub, kind = self._hub, message["type"]
        stamped = {**message, "station": hub.station, "run": hub.run, "seq": next(hub.seqs)}
        if kind in ("stroke", "erase"):
            self._last_change_seq = stamped["seq"]
            self._changes_since_hello += 1
            if not self._raw:
                stamped.pop("raw", None)
        elif kind == "hello":
            self._changes_since_hello = 0
        elif kind == "status" and message["online"]:
            stamped["last_seq"] = self._last_change_seq
            stamped["changes"] = self._changes_since_hello
        return encode(stamped, self._encoding)
