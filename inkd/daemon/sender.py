"""Writes an outbox to a websocket, so that no backlog of strokes stands in front of wet ink.

Not on the event loop, where clients take turns; and not in the buffers between here and a slow
client, which are kept nearly empty.
"""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

from aiohttp import WSMsgType, web

from inkd_protocols.messages import Message
from inkd_protocols.particles import thinned

# Sending without having to wait never yields, so long runs are broken up.
MESSAGES_PER_TURN = 8
# A stroke and a reply do not wait for a turn.
MESSAGES_AT_ONCE = 2
# The time that strokes may spend queued on the way, which is what they cost wet ink.
QUEUEING_S = 0.01
# One late pong is more likely a busy client, or Wi-Fi, than a queue.
ROUND_TRIPS_JUDGED = 4
LEAST_WINDOW_BYTES, MOST_WINDOW_BYTES = 2 << 10, 1 << 20
# With fewer, strokes go in bursts, which queue even on a link that is mostly idle.
PINGS_PER_WINDOW = 16
# Ordinary writing stays below this rate, and needs no pings.
FREE_BYTES_S = 32 << 10
# A client that has never answered a ping is waited for this long, and then not paced.
FIRST_PONG_S = 0.5


class Pending(Protocol):
    def take_wet(self) -> Message | None: ...

    def take_dry(self) -> Message | None: ...


class Turns:
    """Lets one sender go on in each pass of the event loop, however many have a backlog."""

    def __init__(self) -> None:
        self._waiting: dict[Callable[[], None], None] = {}

    def ask(self, grant: Callable[[], None]) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_soon(self._grant_one)
        self._waiting[grant] = None

    def _grant_one(self) -> None:
        grant = next(iter(self._waiting))
        del self._waiting[grant]
        grant()
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._grant_one)


class Window:
    """How many bytes of strokes may be on their way.

    A pong says that the client has read up to its ping, whichever kernel, router or proxy held
    the bytes. The window grows while round trips stay near the shortest, and shrinks otherwise.
    """

    def __init__(self) -> None:
        self._size = float(LEAST_WINDOW_BYTES)
        self._unpinged = 0.0
        self._sent_at = 0.0
        self._pings: deque[tuple[float, float]] = deque()  # when, and the bytes before it
        self._shortest_s = math.inf
        self._round_trips_s: deque[float] = deque(maxlen=ROUND_TRIPS_JUDGED)

    @property
    def has_heard(self) -> bool:
        return self._shortest_s < math.inf

    @property
    def size(self) -> int:
        return int(self._size)

    def is_open(self, now: float) -> bool:
        # With no ping out, nothing would come to open it.
        if not self._pings or (not self.has_heard and now >= self._pings[0][0] + FIRST_PONG_S):
            return True
        return self._unpinged + sum(size for _, size in self._pings) < self._size

    def needs_ping(self, size: int, now: float) -> bool:
        """Notes that a message was sent."""
        if len(self._pings) > 2 and not self.has_heard:
            return False
        self._unpinged = size + max(self._unpinged - FREE_BYTES_S * (now - self._sent_at), 0)
        self._sent_at = now
        if self._unpinged < max(self._size / PINGS_PER_WINDOW, LEAST_WINDOW_BYTES / 2):
            return False
        self._pings.append((now, self._unpinged))
        self._unpinged = 0
        return True

    def note_pong(self, now: float) -> None:
        if not self._pings:
            return
        was_full = not self.is_open(now)
        pinged_at, read_bytes = self._pings.popleft()
        self._round_trips_s.append(now - pinged_at)
        round_trip_s = min(self._round_trips_s)
        self._shortest_s = min(self._shortest_s, round_trip_s)
        if round_trip_s > self._shortest_s + QUEUEING_S:
            self._size = max(self._size - read_bytes / 4, LEAST_WINDOW_BYTES)
        elif was_full:
            self._size = min(self._size + min(read_bytes, self._size) / 2, MOST_WINDOW_BYTES)


class Sender:
    """The socket must have `autoping=False`, and be read through `receive`."""

    def __init__(self, socket: web.WebSocketResponse, opcode: WSMsgType, turns: Turns) -> None:
        self._socket = socket
        self._opcode = opcode
        self._turns = turns
        self._window = Window()
        # The first message begins a snapshot, which is work, and viewers often come all at once.
        self._allowance = 0
        self._ready = asyncio.Event()
        self.wake = self._ready.set

    async def receive(self) -> bytes | str | None:
        """The client's next message, or None once it has gone."""
        while True:
            frame = await self._socket.receive()
            if frame.type is WSMsgType.PONG:
                self._window.note_pong(time.monotonic())
                self.wake()
            elif frame.type is WSMsgType.PING:
                with contextlib.suppress(ConnectionError):
                    await self._socket.pong(frame.data)
            else:
                return frame.data if frame.type in (WSMsgType.BINARY, WSMsgType.TEXT) else None

    async def run(
        self,
        pending: Pending,
        encode: Callable[[Message], bytes],
        take_frame: Callable[[], Message | None] = lambda: None,
    ) -> None:
        with contextlib.suppress(ConnectionError):
            while await self._ready.wait():
                self._ready.clear()
                while True:
                    if message := pending.take_wet():
                        await self._socket.send_frame(encode(message), self._opcode)
                        continue
                    is_free = self._may_send_dry()
                    if is_free and (message := self._take_dry(pending)):
                        await self._send_dry(encode(message))
                    elif is_free and (message := take_frame()):
                        # A slow link gets few particles, which wet ink then need not wait for.
                        await self._send_dry(encode(thinned(message, self._window.size)))
                    else:
                        break

    def _may_send_dry(self) -> bool:
        if not self._window.is_open(time.monotonic()):
            return False
        if not self._allowance:
            self._turns.ask(self._take_turn)
        return self._allowance > 0

    def _take_dry(self, pending: Pending) -> Message | None:
        message = pending.take_dry()
        self._allowance = self._allowance - 1 if message else MESSAGES_AT_ONCE
        return message

    def _take_turn(self) -> None:
        self._allowance = MESSAGES_PER_TURN
        self.wake()

    async def _send_dry(self, payload: bytes) -> None:
        await self._socket.send_frame(payload, self._opcode)
        if self._window.needs_ping(len(payload), time.monotonic()):
            if not self._window.has_heard:
                asyncio.get_running_loop().call_later(2 * FIRST_PONG_S, self.wake)
            await self._socket.ping()
