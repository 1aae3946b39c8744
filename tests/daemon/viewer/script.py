"""Scripted messages for the viewer, and what its tests share."""

import json
import time

import numpy as np

from inkd.pipeline.settings import Settings

IDS = "all => all.map((element) => element.id)"
HAS_INK = """(canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"""


class Script:
    """Stands in for the daemon, to send what a real one sends only when things go wrong."""

    def __init__(self, tab, site):
        self._tab, self._site = tab, site

    async def start(self):
        def accept(socket):
            self._socket = socket
            socket.on_message(self._hear)
            socket.send(json.dumps(hello()))

        await self._tab.page.route_web_socket("**/ws?format=json&raw=1*", accept)
        await self._tab.open(self._site)

    def _hear(self, text):
        self._tab.note_sent(text)
        if asked := json.loads(text).get("id"):
            self.post({"type": "ok", "id": asked})

    def post(self, *messages):
        for message in messages:
            self._socket.send(json.dumps(message))

    async def send(self, *messages):
        """Returns once the viewer has read them."""
        self.post(*messages)
        await self.refuse(f"read at {time.monotonic()}")

    async def refuse(self, reason):
        self.post({"type": "error", "message": reason})
        await self._tab.until_notice(reason)


def hello(page="p", height=210):
    size = {"width": 297, "height": height, "number": 1, "count": 1}
    settings = Settings().as_map()
    return {"type": "hello", "page": {"id": page, **size}, "settings": settings}


def line(y_mm, left_mm=50, right_mm=90, rows=9, width_mm=1.0):
    return [
        [left_mm + (right_mm - left_mm) * share, y_mm, share, 0.5, 0, 0, width_mm]
        for share in np.linspace(0, 1, rows)
    ]


def stroke(name, points, revision=1, **fields):
    common = {"type": "stroke", "page": "p", "color": "#000000ff", "order": 0, "raw": points}
    return common | {"stroke": name, "points": points, "revision": revision} | fields


def ink(name, points, start=0, **fields):
    common = {"type": "ink", "page": "p", "color": "#000000ff", "pen": "a", "tail": []}
    return common | {"stroke": name, "points": points, "start": start} | fields


def erase(name, revision, page="p"):
    return {"type": "erase", "page": page, "strokes": [{"stroke": name, "revision": revision}]}


def samples(y_mm):
    return np.array(line(y_mm))[:, :6]


def endings(tab):
    return [
        (command["pen"], "cancel" if command.get("cancel") else "up")
        for command in tab.sent
        if command.get("up") or command.get("cancel")
    ]


def rows_sent(tab, pen):
    return np.array([row for sent in tab.sent if sent["pen"] == pen for row in sent["points"]])


async def stop_the_clock(tab):
    await tab.page.clock.install(time=0)
    await tab.page.clock.pause_at(3600)


async def line_height_mm(tab, x_mm):
    """Where the one line between y = 90 and y = 120 crosses x."""
    column = (await tab.darkness(x_mm, 90, 1, 30)).mean(axis=1)
    return 90 + np.average(np.arange(len(column)) + 0.5, weights=column) / tab.px_per_mm
