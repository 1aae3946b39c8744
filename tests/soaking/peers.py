"""The daemon's peers, and the ways in which they misbehave."""

import asyncio
import contextlib
import subprocess

import aiohttp

from inkd_protocols.encoding import load_map
from inkd_protocols.messages import TOPICS
from tests.drivers.serial.simulated import Isdv4, Pen
from tests.mosquitto import Mosquitto
from tests.programs import require_program
from tests.soaking.ledger import Witness


class Tablet:
    """Behind a link, as under /dev/serial/by-id. Its clock is the wall's: it cannot be hurried."""

    def __init__(self, link):
        self.link = link
        self._plugged = contextlib.ExitStack()

    def plug(self):
        self._device = self._plugged.enter_context(Isdv4())
        self.link.symlink_to(self._device.path)

    def unplug(self):
        self.link.unlink(missing_ok=True)
        self._plugged.close()

    @property
    def is_started(self):
        return self._device.is_started

    async def write(self, number, lifts=True):
        for step in range(20):
            self._device.play([Pen(2000 + 600 * number + 10 * step, 18000 + step**2, 500)])
            await asyncio.sleep(0.005)
        if lifts:
            self._device.play([Pen(0, 0, near=False)])


class Broker:
    """Keeps sessions on disk, or the subscriber would lose what comes before it is back."""

    def __init__(self, folder):
        self.witness = Witness()
        self._mosquitto = Mosquitto(folder)
        self._settings = (
            "allow_anonymous true",
            "persistence true",
            f"persistence_location {folder}/",
        )
        self.url = self._mosquitto.url

    async def start(self):
        await self._mosquitto.start(*self._settings)

    async def stop(self):
        self._mosquitto.process.terminate()
        await asyncio.to_thread(self._mosquitto.process.wait)

    async def listen(self, subscribed):
        command = [
            require_program("mosquitto_sub"),
            "-h",
            "127.0.0.1",
            "-c",
            "-i",
            "soak",
            "-q",
            "1",
        ]
        command += ["-p", str(self._mosquitto.port), "-F", "%t %x"]
        for topic in ("inkd/+/stroke", "inkd/+/erase", "test/ready"):
            command += ["-t", topic]
        process = await asyncio.create_subprocess_exec(
            *command, stdout=subprocess.PIPE, limit=1 << 24
        )
        try:
            async for line in process.stdout:
                topic, payload = line.decode().split()
                subscribed.set()
                if topic.startswith("inkd"):
                    self.witness.hear(load_map(bytes.fromhex(payload)))
        finally:
            process.kill()
            await process.communicate()


class Audience:
    def __init__(self, session, url):
        self.witness = Witness()
        self.heard = asyncio.Event()
        self.seen = set()  # types of message
        self._session, self._url = session, url

    async def connect(self, topics):
        query = {"topics": ",".join(topics)}
        return await self._session.ws_connect(f"{self._url}/ws", params=query)

    async def follow(self, socket):
        """The one client that stays all day, and keeps up."""
        async for frame in socket:
            self.witness.hear(message := load_map(frame.data))
            if message["type"] != "matches" or message["matches"]:
                self.seen.add(message["type"])
            self.heard.set()

    async def pass_by(self, encoding):
        """Takes everything until it is cancelled, and then goes without a goodbye."""
        async with aiohttp.ClientSession() as session:
            query = {"topics": ",".join(TOPICS), "format": encoding}
            async for _ in await session.ws_connect(f"{self._url}/ws", params=query):
                pass
