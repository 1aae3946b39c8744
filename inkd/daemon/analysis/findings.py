"""Publishes what analysis finds, once, and keeps what still holds to send after a snapshot."""

from inkd.daemon.hub import Hub
from inkd.daemon.outbox import MAX_STYLES
from inkd_protocols.messages import Message, no_matches, no_verdict
from inkd_protocols.replica import styles_after


class Findings:
    def __init__(self, hub: Hub, page: str) -> None:
        self._hub = hub
        self._styles: list[Message] = []
        self._verdict: Message | None = None
        self._matches: Message | None = None
        self._page = page

    def current(self) -> list[Message]:
        return [*self._styles, *filter(None, (self._verdict, self._matches))]

    def show(self, message: Message) -> None:
        if message["type"] == "style":
            if any(style["strokes"] == message["strokes"] for style in self._styles):
                return
            self._styles = styles_after(self._styles, message)[-MAX_STYLES:]
        elif message["type"] == "verdict":
            if message == (self._verdict or no_verdict(self._page)):
                return
            self._verdict = message
        else:
            # With no library, words and drawings are not worth a message.
            is_news = self._matches or message["strokes"] or message["library"]
            if not is_news or message == self._matches:
                return
            self._matches = message
        self._hub.publish(message)

    def turn_page(self, page: str) -> None:
        self._page, self._styles = page, []
        self.show(no_verdict(page))
        self._clear_matches()

    def erase(self, message: Message) -> None:
        self._styles = styles_after(self._styles, message)
        self._clear_matches()

    def _clear_matches(self) -> None:
        if self._matches:
            self.show(no_matches(self._page, self._matches["library"]))
