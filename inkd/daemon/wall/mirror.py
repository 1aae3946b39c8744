"""The wall's copy of one station's page, and the outboxes of those who watch it."""

from collections.abc import Iterator

from inkd.daemon.outbox import Outbox
from inkd_protocols.messages import Message

# What a stroke costs beside its rows, roughly.
OVERHEAD_BYTES = 700
MAX_WET_STROKES = 64

_NO_PAGE: Message = {"id": "", "width": 297.0, "height": 210.0}


class Mirror:
    """A snapshot of the page already shown is merged in, so one cut short takes nothing away."""

    def __init__(self) -> None:
        self.outboxes: set[Outbox] = set()
        self.page = _NO_PAGE
        self.brushes: Message = {}
        self.size_bytes = 0
        self.is_given_up = False
        self._strokes: dict[str, Message] = {}
        self._revisions: dict[str, int] = {}
        self._wet: set[str] = set()
        # What was here before the snapshot under way, and has not come again in it.
        self._doubted: set[str] = set()

    def snapshot(self) -> Iterator[Message]:
        strokes = list(self._strokes.values())
        yield {"type": "hello", "page": self.page, "brushes": self.brushes}
        yield from strokes
        yield {"type": "synced", "count": len(strokes)}

    def open(self, page: Message) -> None:
        self.page, self.size_bytes, self.is_given_up = page, 0, False
        self._strokes, self._revisions, self._doubted = {}, {}, set()
        self._start_viewers_over()

    def give_up(self) -> None:
        """Frees the page, and keeps nothing until the next is opened."""
        self.open(self.page)
        self.is_given_up = True

    def doubt_everything(self) -> None:
        self._doubted = self._revisions.keys() | self._wet

    def drop_doubted(self) -> None:
        """After a whole snapshot: what it did not hold has been erased."""
        for stroke_id in self._doubted:
            self._forget(stroke_id)
        if self._doubted:
            self._start_viewers_over()
        self._doubted = set()

    def apply(self, message: Message) -> None:
        if message["page"] != self.page["id"] or self.is_given_up:
            return
        if message["type"] == "ink":
            self._add_ink(message)
        elif message["type"] == "erase":
            if strokes := [erased for erased in message["strokes"] if self._supersedes(erased)]:
                self._publish({**message, "strokes": strokes})
        elif self._supersedes(message):
            self._strokes[message["stroke"]] = message
            self.size_bytes += len(message["points"])
            self._publish(message)

    def _add_ink(self, message: Message) -> None:
        if message["stroke"] in self._revisions:
            return
        # Ink that no stroke ever follows would pile up in the browser.
        if len(self._wet) >= MAX_WET_STROKES and message["stroke"] not in self._wet:
            self._start_viewers_over()
        self._wet.add(message["stroke"])
        self._publish(message)

    def _supersedes(self, change: Message) -> bool:
        stroke_id = change["stroke"]
        self._doubted.discard(stroke_id)
        if change["revision"] <= self._revisions.get(stroke_id, -1):
            return False
        self._forget(stroke_id)
        self._revisions[stroke_id] = change["revision"]
        self.size_bytes += OVERHEAD_BYTES
        return True

    def _forget(self, stroke_id: str) -> None:
        self._wet.discard(stroke_id)
        if self._revisions.pop(stroke_id, None) is not None:
            self.size_bytes -= OVERHEAD_BYTES
        if stroke := self._strokes.pop(stroke_id, None):
            self.size_bytes -= len(stroke["points"])

    def _publish(self, message: Message) -> None:
        for outbox in self.outboxes:
            outbox.put(message)

    def _start_viewers_over(self) -> None:
        self._wet.clear()
        for outbox in self.outboxes:
            outbox.start_over()
