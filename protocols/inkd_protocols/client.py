"""A small websocket client.

async with connect("http://127.0.0.1:8765") as client:
    async for message in client:
        print(message["type"], len(client.page.strokes))
"""

import itertools
import ssl
from collections import deque
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from os import PathLike
from typing import Any

import aiohttp
import numpy as np
from numpy.typing import ArrayLike
from yarl import URL

from inkd_protocols.commands import CommandError
from inkd_protocols.encoding import Encoding, decode, encode, pack_rows
from inkd_protocols.ink import SAMPLE_COLUMNS, T
from inkd_protocols.messages import Message
from inkd_protocols.replica import PageReplica

# Well within the daemon's limit on a command's size.
_ROWS_PER_COMMAND = 4096


class Client:
    """For one task at a time. `page` holds all that has been received so far."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.page = PageReplica()
        self._socket = socket
        self._unread: deque[Message] = deque()
        self._ids = itertools.count(1)

    async def __aiter__(self) -> AsyncIterator[Message]:
        """Every message until the daemon closes the connection."""
        while True:
            try:
                message = await self.receive()
            except ConnectionError:
                return
            yield message

    async def receive(self) -> Message:
        return self._unread.popleft() if self._unread else await self._read()

    async def command(self, kind: str, **fields: Any) -> None:
        """Waits for the answer, and raises CommandError if the daemon refuses."""
        command_id = next(self._ids)
        await self._socket.send_bytes(encode({"type": kind, "id": command_id, **fields}))
        while True:
            message = await self._read()
            if message["type"] == "ok" and message["id"] == command_id:
                return
            if message["type"] == "error" and message["id"] in (command_id, None):
                raise CommandError(message["code"], message["message"])
            self._unread.append(message)

    async def advice(self, master: str | None = None) -> Message:
        """The enrolled hands' names, and how the newest character differs from `master`'s."""
        await self.command("advice", master=master)
        answer = next(each for each in reversed(self._unread) if each["type"] == "advice")
        self._unread = deque(each for each in self._unread if each is not answer)
        return answer

    async def write(self, samples: ArrayLike, *, up: bool = True, **fields: Any) -> None:
        """Draws rows of x, y, t, pressure, tilt_x, tilt_y."""
        rows = np.asarray(samples, dtype=float)
        if rows.size and rows.shape[-1] != SAMPLE_COLUMNS:
            raise ValueError(f"expected rows of {SAMPLE_COLUMNS} columns, not {rows.shape}")
        # As lists, since float32 could not hold a Unix time.
        points = rows.reshape(-1, SAMPLE_COLUMNS).tolist()
        for first in range(0, max(len(points), 1), _ROWS_PER_COMMAND):
            end = first + _ROWS_PER_COMMAND
            lifts = up and end >= len(points)
            await self.command("pen", points=points[first:end], up=lifts, **fields)

    async def plot(self, strokes: Sequence[ArrayLike], **fields: Any) -> None:
        """Gives the armed robot a job: for each stroke, rows of seven columns."""
        arrays = [np.asarray(stroke) for stroke in strokes]
        rows = np.concatenate(arrays, dtype=float)
        rows[:, T] -= rows[0, T]  # float32 could not hold a Unix time
        for first in range(0, len(rows), _ROWS_PER_COMMAND):
            points = pack_rows(rows[first : first + _ROWS_PER_COMMAND])
            await self.command("robot", action="load", start=first, points=points)
        await self.command("robot", action="plot", counts=list(map(len, arrays)), **fields)

    async def _read(self) -> Message:
        frame = await self._socket.receive()
        if frame.type not in (aiohttp.WSMsgType.BINARY, aiohttp.WSMsgType.TEXT):
            raise ConnectionError(f"inkd closed the connection (code {self._socket.close_code})")
        message = decode(frame.data)
        self.page.apply(message)
        return message


@asynccontextmanager
async def connect(
    address: str = "http://127.0.0.1:8765",
    *,
    topics: Iterable[str] | None = None,
    raw: bool = False,
    encoding: Encoding = "msgpack",
    token: str | None = None,
    ca: str | PathLike[str] | None = None,
) -> AsyncIterator[Client]:
    """`address` is the one that the daemon prints, or a link. `ca` is a PEM file to trust.

    Raises PermissionError if the token is missing or wrong.
    """
    query = {"format": encoding, "raw": str(int(raw))}
    if topics is not None:
        query["topics"] = ",".join(topics)
    url = URL(address).with_path("/ws", keep_query=True).update_query(query)
    # As a header it stays out of a proxy's log, and out of errors that quote the URL.
    token, url = token or url.query.get("token"), url.without_query_params("token")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    trust = ssl.create_default_context(cafile=ca) if ca else True
    async with aiohttp.ClientSession() as session:
        try:
            socket = await session.ws_connect(url, headers=headers, ssl=trust)
        except aiohttp.WSServerHandshakeError as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                raise PermissionError("inkd wants a valid token: see `inkd links`") from None
            raise
        async with socket:
            yield Client(socket)
