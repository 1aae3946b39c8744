"""Strokes and erases that the broker has not acknowledged, kept while it is away.

A snapshot makes up for the current page only. These make up for pages that were turned.
"""

import logging
from collections import OrderedDict
from collections.abc import Container
from itertools import islice

from inkd_protocols.messages import Message

MAX_BYTES = 32 << 20
# What a message costs beside its rows, roughly.
OVERHEAD_BYTES = 600

log = logging.getLogger(__name__)


class Unconfirmed:
    """Each stroke's newest change. Past the bound, the oldest are given up."""

    def __init__(self) -> None:
        self._changes: OrderedDict[str, Message] = OrderedDict()
        self._size_bytes = 0
        self._given_up: set[str] = set()

    def put(self, message: Message) -> None:
        if message["type"] == "stroke":
            self._keep(message["stroke"], message)
        elif message["type"] == "erase":
            for erased in message["strokes"]:
                self._keep(erased["stroke"], {**message, "strokes": [erased]})

    def confirm(self, message: Message) -> None:
        if message["type"] in ("stroke", "erase"):
            for change in message.get("strokes", [message]):
                kept = self._changes.get(change["stroke"])
                if kept and kept.get("strokes", [kept])[0]["revision"] <= change["revision"]:
                    self._drop(change["stroke"])

    def oldest(self, count: int, pages: Container[str]) -> list[Message]:
        """Those of any other page are forgotten: it has been deleted."""
        while changes := dict(islice(self._changes.items(), count)):
            for stroke_id, change in changes.items():
                if change["page"] not in pages:
                    self._drop(stroke_id)
            if kept := [change for change in changes.values() if change["page"] in pages]:
                return kept
        return []

    def clear(self) -> None:
        self._changes.clear()
        self._given_up.clear()
        self._size_bytes = 0

    def report_losses(self, current_page: str) -> None:
        for page in self._given_up - {current_page}:
            log.warning("Too much ink waited for the broker: part of page %s is not sent", page)
        self._given_up.clear()

    def _keep(self, stroke_id: str, message: Message) -> None:
        if stroke_id in self._changes:
            self._drop(stroke_id)
        self._changes[stroke_id] = message
        self._size_bytes += _size_bytes(message)
        while self._size_bytes > MAX_BYTES:
            self._given_up.add(self._drop(next(iter(self._changes)))["page"])

    def _drop(self, stroke_id: str) -> Message:
        message = self._changes.pop(stroke_id)
        self._size_bytes -= _size_bytes(message)
        return message


def _size_bytes(message: Message) -> int:
    return OVERHEAD_BYTES + len(message.get("points", b"")) + len(message.get("raw", b""))
