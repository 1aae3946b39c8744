"""A client's two ways to the daemon, made alike."""

import asyncio
import itertools
import socket
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from shutil import which

import aiohttp
import aiomqtt

from inkd_protocols.encoding import decode, encode
from inkd_protocols.messages import Message

STATION = "bench"
PATIENCE_S = 300  # a first start compiles


class Link:
    def __init__(self, send: Callable[[bytes], Awaitable], payloads: AsyncIterator[bytes]) -> None:
        self._send, self._payloads, self._ids = send, payloads, itertools.count()
        self.newest: dict[str, Message] = {}  # of each type
        self.arrived_s: dict[str, float] = {}

    async def until(self, kind: str, holds: Callable[[Message], object] = bool) -> Message:
        """The newest message of its type, once that is as wanted."""
        async with asyncio.timeout(PATIENCE_S):
            while not (kind in self.newest and holds(self.newest[kind])):
                message = decode(await anext(self._payloads))
                assert message["type"] != "error", message
                self.newest[message["type"]] = message
                self.arrived_s[message["type"]] = time.perf_counter()
        return self.newest[kind]

    async def ask(self, kind: str, answer: str = "ok", **fields: object) -> float:
        """Seconds from sending a command to a message of the type `answer`."""
        self.newest.pop(answer, None)
        named = {"id": next(self._ids)} if answer == "ok" else {}
        payload, began_s = encode({"type": kind, **named, **fields}), time.perf_counter()
        await self._send(payload)
        await self.until(answer)
        return self.arrived_s[answer] - began_s


@asynccontextmanager
async def websocket(address: str) -> AsyncIterator[Link]:
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}/ws") as ws:
        yield Link(ws.send_bytes, (frame.data async for frame in ws))


@asynccontextmanager
async def mqtt(port: int) -> AsyncIterator[Link]:
    options = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
    async with aiomqtt.Client("127.0.0.1", port, socket_options=options) as client:
        await client.subscribe(f"inkd/{STATION}/+", 1)
        yield Link(
            lambda payload: client.publish(f"inkd/{STATION}/command", payload, 1),
            (
                each.payload
                async for each in client.messages
                if not each.topic.matches("+/+/command")
            ),
        )


@contextmanager
def broker(folder: Path) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    settings = ["allow_anonymous true", "set_tcp_nodelay true", "max_queued_messages 0"]
    (config := folder / "mosquitto.conf").write_text(
        "\n".join([f"listener {port} 127.0.0.1", *settings, ""])
    )
    command = [which("mosquitto") or "/usr/sbin/mosquitto", "-c", config]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if "running" in line)
            yield port
        finally:
            process.terminate()
