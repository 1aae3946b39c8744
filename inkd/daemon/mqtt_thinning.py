"""Fits long strokes into a broker's limit on packets, which MQTT 3.1.1 does not tell.

The broker hangs up on a packet that is too large, and each new connection would send it again.
"""

import logging
import math

import numpy as np

from inkd_protocols.encoding import POINT_BYTES, pack_rows, unpack_rows
from inkd_protocols.messages import Message

# Strokes this short are not what a broker objects to.
LEAST_ROWS = 64

log = logging.getLogger(__name__)


class Thinning:
    """Nothing is thinned until two connections in a row have ended under the same stroke."""

    def __init__(self) -> None:
        self._most_rows = math.inf
        self._rows_under_way: dict[str, int] = {}
        self._suspect: str | None = None

    def to_send(self, message: Message) -> Message:
        if message["type"] != "stroke":
            return message
        if (count := len(message["points"]) // POINT_BYTES) > self._most_rows:
            kept = np.linspace(0, count - 1, int(self._most_rows)).round().astype(int)
            message = {**message, "points": pack_rows(unpack_rows(message["points"])[kept])}
        self._rows_under_way[message["stroke"]] = len(message["points"]) // POINT_BYTES
        return message

    def confirm(self, message: Message) -> None:
        if message["type"] == "stroke":
            self._rows_under_way.pop(message["stroke"], None)
            if message["stroke"] == self._suspect:
                self._suspect = None

    def note_lost_connection(self) -> None:
        rows, self._rows_under_way = self._rows_under_way, {}
        longest = max(rows, key=rows.__getitem__, default=None)
        if longest and longest == self._suspect and rows[longest] >= 2 * LEAST_ROWS:
            self._most_rows = rows[longest] // 2
            log.warning(
                "The MQTT broker hangs up on long strokes, so it gets them thinned to %d points: "
                "let it take packets of 1 MiB (max_packet_size), and restart inkd",
                self._most_rows,
            )
        self._suspect = longest
