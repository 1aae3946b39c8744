"""The daemon's routes. `gate.py` says who may use each."""

from collections.abc import Callable

from aiohttp import web

from inkd.daemon.gate import PAGES, ROLE
from inkd.daemon.site import VIEWER
from inkd.daemon.watcher import watched_status
from inkd.daemon.websocket import WebsocketClients
from inkd_protocols.messages import Message


def make_app(clients: WebsocketClients, status: Callable[[], Message]) -> web.Application:
    async def viewer(_: web.Request) -> web.FileResponse:
        return web.FileResponse(VIEWER / "index.html")

    async def health(request: web.Request) -> web.Response:
        if request[ROLE] is None:
            return web.json_response({"online": True})
        whole = status()
        return web.json_response(whole if request[ROLE] == "control" else watched_status(whole))

    app = web.Application()
    for page in PAGES:
        app.router.add_get(page, viewer)
    app.router.add_get("/health", health)
    app.router.add_get("/ws", clients.serve)
    return app
