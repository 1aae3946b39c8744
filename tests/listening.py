"""Writing to a daemon and waiting for what follows, at a websocket client or at mosquitto_sub."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp
import numpy as np

from inkd_protocols.encoding import decode
from tests.programs import PATIENCE_S


def line(y_mm=20.0, count=20, t_s=0.0):
    """Samples of a level stroke from x = 10 to 30 mm."""
    rows = np.tile([0, y_mm, t_s, 0.5, 0, 0], (count, 1))
    rows[:, 0] = np.linspace(10, 30, count)
    rows[:, 2] += 0.008 * np.arange(count)
    return rows


async def read_until(peer, kind, **fields):
    """Every message up to and including the first of this type with these values."""
    messages = []
    async with asyncio.timeout(PATIENCE_S):
        while True:
            messages.append(message := await peer.receive())
            if message["type"] == kind and fields.items() <= message.items():
                return messages


async def next_of(peer, kind, **fields):
    return (await read_until(peer, kind, **fields))[-1]


async def final_page(peer, count):
    """Reads until the peer's page has just this many strokes, all final."""
    async with asyncio.timeout(PATIENCE_S):
        while [stroke["final"] for stroke in peer.page.strokes] != [True] * count:
            await peer.receive()
    return peer.page.strokes


def of_type(messages, kind):
    return [message for message in messages if message["type"] == kind]


def contents(page):
    return [(s["stroke"], s["revision"], s["points"].tobytes()) for s in page.strokes]


class BareClient:
    """For what the Python client would not send, or would hide. Keeps each frame as it came."""

    def __init__(self, socket):
        self.socket = socket
        self.frames = []

    async def send(self, payload):
        await (self.socket.send_str if isinstance(payload, str) else self.socket.send_bytes)(
            payload
        )

    async def receive(self):
        frame = await self.socket.receive()
        if frame.type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
            raise ConnectionError(frame.data)
        self.frames.append(frame.data)
        return decode(frame.data)


@asynccontextmanager
async def bare_client(daemon, query="", **options):
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"{daemon.url}/ws?{query}", **options) as socket,
    ):
        yield BareClient(socket)
