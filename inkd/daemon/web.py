"""The HTTP side: the viewer, `/health` and `/ws`, for this machine's own pages only."""

import ipaddress
from collections.abc import Callable
from pathlib import Path

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from yarl import URL

from inkd.daemon.websocket import WebsocketClients
from inkd_protocols.messages import Message

VIEWER = Path(__file__).parent / "viewer"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def make_app(clients: WebsocketClients, status: Callable[[], Message]) -> web.Application:
    async def viewer(_: web.Request) -> web.FileResponse:
        return web.FileResponse(VIEWER / "index.html")

    async def health(_: web.Request) -> web.Response:
        return web.json_response(status())

    app = web.Application(middlewares=[_only_our_own_pages])
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/", viewer)
    app.router.add_get("/health", health)
    app.router.add_get("/ws", clients.serve)
    app.router.add_static("/viewer/", VIEWER)
    return app


@web.middleware
async def _only_our_own_pages(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Any web page may open a websocket to loopback, or rebind its own name to it."""
    host = request.headers.get(hdrs.HOST, "").lower()
    try:
        name = URL(f"http://{host}").host or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        raise web.HTTPForbidden(text="inkd answers only to localhost and loopback addresses")
    if request.headers.get(hdrs.ORIGIN, f"http://{host}").lower() != f"http://{host}":
        raise web.HTTPForbidden(text="inkd answers only to pages that it serves itself")
    return await handler(request)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
