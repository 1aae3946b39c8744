"""Bare aiohttp relays, the floor for the daemon's latency. Prints its address, as inkd does.

python -m benchmarks.relay plain|queued
"""

import asyncio
import sys

from aiohttp import web

sockets: set[web.WebSocketResponse] = set()
queues: set[asyncio.Queue[bytes]] = set()


async def plain(request: web.Request) -> web.WebSocketResponse:
    """Sends to the others at once, so one frozen client would stop everyone."""
    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(request)
    sockets.add(socket)
    async for frame in socket:
        for other in sockets:
            if other is not socket:
                await other.send_bytes(frame.data)
    sockets.remove(socket)
    return socket


async def queued(request: web.Request) -> web.WebSocketResponse:
    """Gives each client a queue and a writer task."""
    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(request)
    queue: asyncio.Queue[bytes] = asyncio.Queue()
    queues.add(queue)

    async def write() -> None:
        while True:
            await socket.send_bytes(await queue.get())

    writer = asyncio.create_task(write())
    async for frame in socket:
        for other in queues:
            if other is not queue:
                other.put_nowait(frame.data)
    queues.remove(queue)
    writer.cancel()
    return socket


async def serve(kind: str) -> None:
    app = web.Application()
    app.router.add_get("/ws", {"plain": plain, "queued": queued}[kind])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
