"""A real station and MQTT link in this process, with no neatener, so that a room of them fits."""

import asyncio
import contextlib
import secrets
import time

import aiohttp

from inkd.daemon.broker import parse_broker
from inkd.daemon.hub import Hub
from inkd.daemon.mqtt import MqttLink
from inkd.daemon.status import StatusBeat
from inkd.pipeline.settings import Settings
from inkd.pipeline.station import Station
from inkd.store.notebook import Notebook
from inkd_protocols.encoding import decode
from inkd_protocols.replica import PageReplica
from tests.listening import contents, line
from tests.stations import Requests


class LightStation:
    def __init__(self, name, url, encoding="msgpack", commands=False, robot=None, **tls):
        self.name, run = name, secrets.token_hex(8)
        hub = Hub(name, run, StatusBeat(lambda: hub.publish(self._status())).changed)
        self.station = Station(
            run=run,
            page_mm=(297.0, 210.0),
            settings=Settings(),
            notebook=Notebook(run),
            refiner=Requests(),
            audience=hub,
            unix_time=time.time,
        )
        self.pen = self.station.add_pen("pen")
        self.link = MqttLink(
            parse_broker(url, encoding, commands, **tls), self.station, hub, robot=robot
        )
        self.start()

    def start(self):
        self._task = asyncio.create_task(self.link.run())

    def write(self, samples=None):
        self.pen.touch((line() if samples is None else samples).tolist())
        return self.lift()

    def lift(self):
        self.pen.lift()
        stroke_id = next(reversed(self.station.notebook.current.strokes))
        self.station.revise(stroke_id, None, True)
        return stroke_id

    @property
    def contents(self):
        strokes = self.station.notebook.current.snapshot()
        return [(s.heading["stroke"], s.revision, s.points) for s in strokes]

    async def stop(self):
        self._task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await self._task

    def _status(self):
        return {"type": "status", "online": True, "page": self.station.notebook.current.id}


class WallWatcher:
    """What a browser would be showing."""

    def __init__(self):
        self.pages, self.states, self.is_connected = {}, {}, False

    async def watch(self, url):
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}/ws") as socket:
            async for frame in socket:
                message = decode(frame.data)
                if message["type"] == "wall":
                    self.states, self.is_connected = message["stations"], message["connected"]
                else:
                    self.pages.setdefault(message["station"], PageReplica()).apply(message)

    def shows(self, *stations):
        return all(self.states.get(s.name) == "live" for s in stations) and all(
            s.name in self.pages and contents(self.pages[s.name]) == s.contents for s in stations
        )
