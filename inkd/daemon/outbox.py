"""What one subscriber has yet to receive: bounded, with wet ink ahead of everything else."""

from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count

from inkd.daemon.latency import WetTimer
from inkd_protocols.encoding import POINT_BYTES
from inkd_protocols.messages import Message
from inkd_protocols.replica import styles_after

MAX_INK_MESSAGES = 256
MAX_INK_BYTES = 512 * POINT_BYTES
MAX_CHANGES = 4096
# For a client that is a whole page behind, so that a frozen one does not hold on to old pages.
MAX_STALLED_CHANGES = 512
MAX_REPLIES = 1024
MAX_STYLES = 64
# A new page's `hello`, and so its wet ink, waits for no more than this many of the old page's.
MAX_CHANGES_BEFORE_HELLO = 32

_SNAPSHOT: Message = {"type": "snapshot"}


class Outbox:
    """Wet ink may be dropped. Strokes and erases are not: past the bound, a snapshot follows."""

    def __init__(
        self,
        topics: frozenset[str],
        snapshot: Callable[[], Iterator[Message]],
        wake: Callable[[], None],
        client: str = "control",
    ) -> None:
        self.client = client
        self._timer = WetTimer(client)
        self.dropped_ink = 0
        self.overflows = 0
        self.topics = topics
        self.after_snapshot: Callable[[], Iterable[Message]] = tuple
        self._take_snapshot = snapshot
        self._wake = wake
        self._ink: deque[Message] = deque()
        self._hovers: dict[str, Message] = {}
        self._changes: OrderedDict[Hashable, Message] = OrderedDict()
        self._erase_keys = count()
        self._snapshot: Iterator[Message] = iter(())
        self._replies: deque[Message] = deque(maxlen=MAX_REPLIES)
        self._status: Message | None = None
        self._styles: list[Message] = []
        self._findings: dict[str, Message] = {}  # the newest `verdict` and `matches`
        self._frame: Message | None = None
        self.wants_particles = "particles" in topics
        self._awaits_hello = False
        self.turn_page()

    @property
    def has_changes(self) -> bool:
        return bool(self._changes)

    @property
    def backlog(self) -> tuple[int, int]:
        """Of wet ink, and of strokes and erases."""
        return len(self._ink), len(self._changes)

    def put(self, message: Message) -> None:
        kind = message["type"]
        if kind == "erase":
            self._styles = styles_after(self._styles, message)
        if kind not in self.topics:
            return
        if kind == "ink":
            self._put_ink(message)
        elif kind == "hover":
            self._hovers[message["pen"]] = message
        elif kind == "status":
            self._status = message
        elif kind == "style":
            self._styles = styles_after(self._styles, message)[-MAX_STYLES:]
        elif kind in ("verdict", "matches"):
            self._findings[kind] = message
        elif kind == "particles":
            self._frame = message
        else:
            if kind == "erase" and self._frame and self._frame["count"]:
                self._frame = None  # it would follow the erase, and another is coming
            self._put_change(message)
        self._wake()

    def reply(self, message: Message) -> None:
        self._replies.append(message)
        self._wake()

    def resync(self) -> None:
        """Queues a snapshot. It is taken when its turn comes, so many requests make one."""
        self._changes.setdefault("snapshot", _SNAPSHOT)
        self._wake()

    def turn_page(self) -> None:
        """Queues a snapshot that wet ink must wait for, and so gives up one that is under way."""
        if self._awaits_hello and len(self._changes) > MAX_STALLED_CHANGES:
            self.overflows += 1
            self._changes.clear()
        self._snapshot = iter(())
        self._styles, self._findings = [], {}
        self.resync()
        if len(self._changes) > MAX_CHANGES_BEFORE_HELLO:
            self._changes.move_to_end("snapshot", last=False)
        self._awaits_hello = True
        self._drop_ink()

    def start_over(self) -> None:
        """Sends a snapshot in place of every change that waits."""
        self._changes.clear()
        self.turn_page()

    def take_wet(self) -> Message | None:
        # A client ignores the ink of a page that it has not been told of.
        if self._awaits_hello:
            return None
        if self._timer.is_running:
            self._timer.asked()
        if self._ink:
            return self._ink.popleft()
        return self._hovers.pop(next(iter(self._hovers))) if self._hovers else None

    def take_dry(self) -> Message | None:
        """Replies and status come last, so that a client has by then seen what they speak of."""
        if message := next(self._snapshot, None):
            return message
        if self._changes:
            _, message = self._changes.popitem(last=False)
            if message is not _SNAPSHOT:
                return message
            if not self._awaits_hello:
                self._drop_ink()
            self._awaits_hello = False
            self._snapshot = self._take_snapshot()
            hello = next(self._snapshot)
            if "stroke" not in self.topics:
                self._snapshot = iter([{"type": "synced", "count": 0}])
            for finding in self.after_snapshot():
                self.put(finding)
            return hello
        if self._styles:
            return self._styles.pop(0)
        if self._findings:
            return self._findings.pop(next(iter(self._findings)))
        if self._replies:
            return self._replies.popleft()
        status, self._status = self._status, None
        return status

    def take_frame(self) -> Message | None:
        """The newest particles, for a sender that has nothing else to send."""
        if self._changes:
            return None
        frame, self._frame = self._frame, None
        return frame

    def _drop_ink(self) -> None:
        """Coming after `hello`, it could be the ink of a stroke that was erased before it."""
        self.dropped_ink += len(self._ink)
        self._ink.clear()
        self._timer.is_running = False

    def _put_ink(self, message: Message) -> None:
        if self._ink:
            last = self._ink[-1]
            size = len(last["points"])
            follows = last["start"] + size // POINT_BYTES == message["start"]
            if last["stroke"] == message["stroke"] and follows and size < MAX_INK_BYTES:
                points = last["points"] + message["points"]
                self._ink[-1] = {**message, "start": last["start"], "points": points}
                return
            if len(self._ink) == MAX_INK_MESSAGES:
                self._ink.popleft()
                self.dropped_ink += 1
        else:
            self._timer.queued()
        self._ink.append(message)

    def _put_change(self, message: Message) -> None:
        key = ("stroke", message["stroke"]) if "stroke" in message else next(self._erase_keys)
        self._changes[key] = message
        if len(self._changes) > MAX_CHANGES:
            # Not `start_over`: the page is the same, so wet ink need not wait for its `hello`.
            self.overflows += 1
            self._changes.clear()
            self._snapshot = iter(())
            self.resync()
            if self._awaits_hello:
                self._drop_ink()
