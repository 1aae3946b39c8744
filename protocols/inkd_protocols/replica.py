"""A client's copy of the page, kept by the protocol's rules. It works for MQTT too."""

from collections.abc import Iterable

from inkd_protocols.messages import Message


def styles_after(styles: Iterable[Message], message: Message) -> list[Message]:
    """A `style` replaces those that share a stroke with it, and an `erase` ends them."""
    if message["type"] == "erase":
        strokes, new = {erased["stroke"] for erased in message["strokes"]}, []
    else:
        strokes, new = set(message["strokes"]), [message]
    return [style for style in styles if strokes.isdisjoint(style["strokes"])] + new


def _is_revision(change: object) -> bool:
    match change:
        case {"stroke": str(), "revision": int()}:
            return True
    return False


class PageReplica:
    def __init__(self) -> None:
        self.page: Message | None = None
        self.synced = False
        self.styles: list[Message] = []  # one for each character, the latest last
        self.verdict: Message | None = None
        self._strokes: dict[str, Message] = {}
        self._revisions: dict[str, int] = {}

    @property
    def strokes(self) -> list[Message]:
        """The newest `stroke` message of each stroke on the page, in writing order."""
        return sorted(self._strokes.values(), key=lambda stroke: stroke["order"])

    def apply(self, message: Message) -> None:
        """Ignores what lacks the fields of its type, as a command on the same broker does."""
        match message:
            case {"type": "hello", "page": {"id": str()}}:
                self.page, self.synced = message["page"], False
                self._strokes, self._revisions = {}, {}
                self.styles, self.verdict = [], None
            case {"type": "synced"}:
                self.synced = True
            case {"page": page} if self.page is None or page == self.page["id"]:
                self._change(message)

    def _change(self, message: Message) -> None:
        match message:
            case {"type": "stroke", "order": int()} if _is_revision(message):
                if self._supersedes(message):
                    self._strokes[message["stroke"]] = message
            case {"type": "erase", "strokes": [*strokes]} if all(map(_is_revision, strokes)):
                for erased in filter(self._supersedes, strokes):
                    self._strokes.pop(erased["stroke"], None)
                self.styles = styles_after(self.styles, message)
            case {"type": "style", "strokes": [*ids]} if all(isinstance(s, str) for s in ids):
                self.styles = styles_after(self.styles, message)
            case {"type": "verdict"}:
                self.verdict = message

    def _supersedes(self, change: Message) -> bool:
        if change["revision"] <= self._revisions.get(change["stroke"], -1):
            return False
        self._revisions[change["stroke"]] = change["revision"]
        return True
