"""Serves the wall's page and its websocket, until it is told to stop."""

import asyncio
import contextlib
import gc
import signal

from aiohttp import WSMsgType, web

from inkd.daemon.broker import Broker
from inkd.daemon.gate import ROLE
from inkd.daemon.sender import Sender, Turns
from inkd.daemon.signals import call_on_signals
from inkd.daemon.site import VIEWER, Announce, Site, listening
from inkd.daemon.wall.room import Room, Viewer
from inkd.daemon.wall.subscriber import follow_broker
from inkd_protocols.encoding import encode

# A browser has nothing to say to the wall.
MAX_FRAME_BYTES = 1024


def make_app(room: Room) -> web.Application:
    turns = Turns()

    async def page(_: web.Request) -> web.FileResponse:
        return web.FileResponse(VIEWER / "wall/index.html")

    async def health(request: web.Request) -> web.Response:
        facts = {**room.summary(), "ignored": room.ignored}
        return web.json_response(facts if request[ROLE] else {"type": "wall"})

    async def watch(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, autoping=False, max_msg_size=MAX_FRAME_BYTES)
        await socket.prepare(request)
        sender = Sender(socket, WSMsgType.TEXT, turns)
        viewer = Viewer(sender.wake)
        room.admit(viewer)
        writer = asyncio.create_task(sender.run(viewer, lambda message: encode(message, "json")))
        try:
            while await sender.receive() is not None:
                await asyncio.sleep(0)
        finally:
            room.dismiss(viewer)
            writer.cancel()
        return socket

    app = web.Application()
    app.router.add_get("/", page)
    app.router.add_get("/health", health)
    app.router.add_get("/ws", watch)
    return app


async def serve_wall(broker: Broker, site: Site, announce: Announce) -> None:
    """Until SIGINT or SIGTERM."""
    room = Room()
    async with listening(make_app(room), site, announce):
        gc.freeze()
        following = asyncio.create_task(follow_broker(broker, room))
        call_on_signals(following.cancel, signal.SIGINT, signal.SIGTERM)
        with contextlib.suppress(asyncio.CancelledError):
            await following
