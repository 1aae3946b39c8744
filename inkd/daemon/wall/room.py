"""Every station on the broker, within one memory budget, and everyone who watches them."""

import logging
import re
from collections.abc import Callable
from functools import partial

from inkd.daemon.outbox import Outbox
from inkd.daemon.wall.checked import read_message
from inkd.daemon.wall.follower import LONGEST_WAIT_S, Follower
from inkd.daemon.wall.mirror import Mirror
from inkd_protocols.messages import DEFAULT_TOPICS, Message

MAX_STATIONS = 128
PAGE_BYTES = 128 << 20
ROOM_BYTES = 512 << 20

_STATION_NAME = re.compile(r"[a-z0-9_-]{1,64}")

log = logging.getLogger(__name__)


class Viewer:
    """One browser's outboxes, one for each station. They take turns."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._summary: Message | None = None
        self._outboxes: dict[str, Outbox] = {}
        self._wet: dict[str, None] = {}
        self._dry: dict[str, None] = {}

    def watch(self, name: str, mirror: Mirror) -> None:
        self._outboxes[name] = Outbox(DEFAULT_TOPICS, mirror.snapshot, partial(self._note, name))
        mirror.outboxes.add(self._outboxes[name])

    def leave(self, name: str, mirror: Mirror) -> None:
        mirror.outboxes.remove(self._outboxes.pop(name))
        self._wet.pop(name, None)
        self._dry.pop(name, None)

    def tell(self, summary: Message) -> None:
        self._summary = summary
        self._wake()

    def take_wet(self) -> Message | None:
        summary, self._summary = self._summary, None
        return summary or self._take(self._wet, Outbox.take_wet)

    def take_dry(self) -> Message | None:
        if message := self._take(self._dry, Outbox.take_dry):
            # Wet ink may have been waiting for this, a `hello`.
            self._wet[message["station"]] = None
        return message

    def _note(self, name: str) -> None:
        self._wet[name] = self._dry[name] = None
        self._wake()

    def _take(
        self, waiting: dict[str, None], take: Callable[[Outbox], Message | None]
    ) -> Message | None:
        while waiting:
            del waiting[name := next(iter(waiting))]
            if message := take(self._outboxes[name]):
                waiting[name] = None
                return {**message, "station": name}
        return None


class Room:
    def __init__(self) -> None:
        self.stations: dict[str, Follower] = {}
        self.ignored = 0
        self._is_connected = False
        self._size_bytes = 0
        self._viewers: set[Viewer] = set()
        self._told = self.summary()

    def summary(self) -> Message:
        states = {name: station.state for name, station in self.stations.items()}
        return {"type": "wall", "connected": self._is_connected, "stations": states}

    def admit(self, viewer: Viewer) -> None:
        self._viewers.add(viewer)
        viewer.tell(self.summary())
        for name, station in self.stations.items():
            viewer.watch(name, station.mirror)

    def dismiss(self, viewer: Viewer) -> None:
        self._viewers.remove(viewer)
        for name, station in self.stations.items():
            viewer.leave(name, station.mirror)

    def set_connected(self, is_connected: bool) -> None:
        self._is_connected = is_connected
        for station in self.stations.values():
            station.lose_touch()
        self._tell_viewers()

    def hear(self, name: str, kind: str, payload: bytes, now: float) -> None:
        # Clearing its retained status is how a station is taken off a broker.
        if kind == "status" and not payload:
            if name in self.stations:
                self._remove(name)
            return
        message = read_message(kind, payload)
        if not (message and (station := self.stations.get(name) or self._add(name, message))):
            self.ignored += 1
            return
        self._size_bytes -= station.mirror.size_bytes
        station.hear(message, now)
        self._size_bytes += station.mirror.size_bytes
        if station.mirror.size_bytes > PAGE_BYTES:
            self._give_up(name)
        while self._size_bytes > ROOM_BYTES:
            self._give_up(max(self.stations, key=lambda n: self.stations[n].mirror.size_bytes))

    def tick(self, now: float) -> list[str]:
        """The stations to ask for a snapshot now."""
        for station in self.stations.values():
            station.tick(now)
        self._tell_viewers()
        is_busy = any(station.is_receiving_snapshot(now) for station in self.stations.values())
        names = []
        for name, station in sorted(self.stations.items(), key=lambda item: item[1].ask_at):
            # Many snapshots at once are what gets one cut short, so second tries go one by one.
            must_wait = is_busy and station.asks and now < station.ask_at + LONGEST_WAIT_S
            if station.wants_snapshot(now) and not must_wait:
                station.note_asked(now)
                names.append(name)
                is_busy = True
        return names

    def _add(self, name: str, message: Message) -> Follower | None:
        if message["type"] not in ("hello", "status") or not _STATION_NAME.fullmatch(name):
            return None
        if len(self.stations) >= MAX_STATIONS:
            offline = [name for name, station in self.stations.items() if not station.is_online]
            if not (offline and message.get("online", True)):
                return None
            self._remove(min(offline, key=lambda name: self.stations[name].heard_at))
        station = self.stations[name] = Follower()
        for viewer in self._viewers:
            viewer.watch(name, station.mirror)
        return station

    def _remove(self, name: str) -> None:
        mirror = self.stations.pop(name).mirror
        self._size_bytes -= mirror.size_bytes
        for viewer in self._viewers:
            viewer.leave(name, mirror)
        self._told = {}

    def _give_up(self, name: str) -> None:
        log.warning("The page of station %s is too large for the wall, and is not shown", name)
        mirror = self.stations[name].mirror
        self._size_bytes -= mirror.size_bytes
        mirror.give_up()

    def _tell_viewers(self) -> None:
        if (summary := self.summary()) != self._told:
            self._told = summary
            for viewer in self._viewers:
                viewer.tell(summary)
