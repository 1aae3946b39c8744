"""Turns wet ink into `particles` frames, while someone listens and something moves.

The particles are in a process of their own, as numba compiles with the GIL held. It is asked for
one frame at a time, so a slow machine makes fewer frames and never a queue of them.
"""

import asyncio

from inkd.daemon.children import Conversation, Supervisor, is_set_within
from inkd.daemon.hub import Hub
from inkd.pipeline.station import Station
from inkd_protocols.encoding import POINT_BYTES
from inkd_protocols.messages import Message
from inkd_protocols.particles import FRAMES_PER_S, LAYOUT

FRAME_S = 1 / FRAMES_PER_S
# The most that a frame's other fields come to.
HEADING_BYTES = 450
# Of ink that waits for the child, only the newest is kept.
MAX_STROKES, MAX_STROKE_BYTES = 16, 2048 * POINT_BYTES
MAX_STEPS_AT_ONCE = 6
LEAST_SHARE, SHARE_GAIN = 0.1, 0.05
# The child sleeps through a writer's pauses.
LINGER_S = 60.0
NICENESS = 10


def particle_budget(bytes_s: float) -> int:
    """So many that no client is sent more than this, even as base64 at the full frame rate."""
    return int((bytes_s * FRAME_S - HEADING_BYTES) * 3 / 4 / LAYOUT.itemsize)


def next_share(share: float, took_s: float) -> float:
    """Of the particles, how many to give birth to. A frame should take half its time at most."""
    affordable = max(FRAME_S / max(2 * took_s, FRAME_S), LEAST_SHARE)
    return share + SHARE_GAIN * (affordable - share)


class ParticleStream:
    def __init__(self, station: Station, hub: Hub, bytes_s: float) -> None:
        self._station = station
        self._hub = hub
        self._budget = particle_budget(bytes_s)
        self._page = station.notebook.current.id
        self._stirred = asyncio.Event()
        self._share = 1.0
        self._frames = 0
        self._shown: Message | None = None  # the last frame, unless it was empty
        # For the next request.
        self._clears = False
        self._erased: list[str] = []
        self._pours: dict[str, tuple[str, float, bytearray]] = {}
        self._is_asking = False
        hub.listeners.append(self._note)

    def follow_station(self) -> None:
        """The page may have turned, the station paused, or the last listener gone."""
        page = self._station.notebook.current.id
        if page != self._page or self._station.paused or not self._hub.particle_listeners:
            self._page, self._clears = page, True
            self._pours.clear()
            self._show_nothing()
            self._stirred.set()

    async def run(self) -> None:
        supervisor = Supervisor("particles", str(self._budget), niceness=NICENESS)
        while await self._stirred.wait():
            self._stirred.clear()
            if self._pours:
                async with supervisor.child() as child:
                    await self._serve(child)
                self._is_asking = False
                self._show_nothing()

    def _note(self, message: Message) -> None:
        """On wet ink's own path, so it only takes note."""
        if not self._hub.particle_listeners:
            return
        if message["type"] == "ink":
            if (pour := self._pours.get(message["stroke"])) is None:
                wetness = 1 - self._station.brushes[message["brush"]].dryness / 2
                pour = self._pours[message["stroke"]] = message["color"], wetness, bytearray()
                if len(self._pours) > MAX_STROKES:
                    del self._pours[next(iter(self._pours))]
                self._stirred.set()
            pour[2].extend(message["points"])
            del pour[2][:-MAX_STROKE_BYTES]
        elif message["type"] == "erase":
            erased = [entry["stroke"] for entry in message["strokes"]]
            for stroke in erased:
                self._pours.pop(stroke, None)
            if self._shown or self._is_asking:
                self._erased += erased

    async def _serve(self, child: Conversation) -> None:
        await child.ask([True, [], {}, 0, self._share])  # so that its start is not timed as a frame
        while self._hub.particle_listeners:
            if self._pours:
                await self._animate(child)
                continue
            self._stirred.clear()
            if not await is_set_within(self._stirred, LINGER_S):
                return

    async def _animate(self, child: Conversation) -> None:
        clock = asyncio.get_running_loop().time
        due = clock()
        while self._pours or self._shown or self._erased:
            asked_at = clock()
            missed = max(int((asked_at - due) / FRAME_S), 0)
            due += (1 + missed) * FRAME_S
            steps = min(1 + missed, MAX_STEPS_AT_ONCE)
            request = [self._clears, self._erased, self._pours, steps, self._share]
            self._clears, self._erased, self._pours = False, [], {}
            self._is_asking = True
            frame = await child.ask(request)
            self._is_asking = False
            # One that was made before an erase or a page turn would show what is gone.
            if not (self._clears or self._erased):
                self._show(frame)
            self._share = next_share(self._share, clock() - asked_at)
            await asyncio.sleep(due - clock())

    def _show(self, frame: Message) -> None:
        if frame["count"] or self._shown:
            self._frames += 1
            self._shown = frame if frame["count"] else None
            self._hub.publish({**frame, "frame": self._frames})

    def _show_nothing(self) -> None:
        if self._shown:
            self._show({**self._shown, "count": 0, "data": b""})
