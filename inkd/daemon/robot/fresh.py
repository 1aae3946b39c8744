"""Picks out, from all that a station publishes, the ink that a robot may draw."""

from collections.abc import Callable

from inkd.pipeline.station import Station
from inkd_protocols.messages import Message

_FIELDS = ("type", "stroke", "page", "color", "start", "order", "revision", "final", "points")


class FreshInk:
    """Only strokes that began after this was made, and only until they are first erased."""

    def __init__(self, station: Station, is_wet: bool, send: Callable[[Message], None]) -> None:
        self._station, self._is_wet, self._send = station, is_wet, send
        self._pages: dict[str, str] = {}  # of each fresh stroke
        self._written_on: set[str] = set()

    def note(self, message: Message) -> None:
        """On wet ink's own path, so it only takes note."""
        kind = message["type"]
        if kind == "erase":
            self._erase([entry["stroke"] for entry in message["strokes"]], message["page"])
        elif kind in ("ink", "stroke"):
            # An idle exhibit's ink is its own replay of a work.
            begins = kind == "ink" and not message["start"] and self._station.exhibit != "idle"
            # A viewer kept this while it had no connection, and nobody expects a move now.
            begins = begins and not message["pen"].endswith(":late")
            if begins or message["stroke"] in self._pages:
                self._pages[message["stroke"]] = message["page"]
                self._written_on.add(message["page"])
                if self._is_wet or kind == "stroke":
                    self._send({name: message[name] for name in _FIELDS if name in message})

    def follow_station(self) -> None:
        """A page that was deleted, or wiped by an exhibit, takes its strokes with it."""
        pages = self._station.notebook.numbers
        for gone in [page for page in self._written_on if page not in pages]:
            self._written_on.remove(gone)
            self._erase([stroke for stroke, page in self._pages.items() if page == gone], gone)

    def _erase(self, strokes: list[str], page: str) -> None:
        if erased := [{"stroke": s, "revision": 0} for s in strokes if self._pages.pop(s, None)]:
            self._send({"type": "erase", "page": page, "strokes": erased})
