"""Chromium, a tab in it, and a scripted daemon."""

import pytest_asyncio
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from inkd.daemon.site import VIEWER
from tests.daemon.viewer.script import Script
from tests.daemon.viewer_tab import chromium, new_tab


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def site():
    """The viewer's files, with no daemon behind them."""

    async def index(_):
        return web.FileResponse(VIEWER / "index.html")

    async def access(_):
        return web.json_response({"role": "control"})

    app = web.Application()
    app.add_routes([web.get("/", index), web.get("/access", access), web.static("/viewer", VIEWER)])
    async with Server(app) as server:
        yield str(server.make_url("/"))


@pytest_asyncio.fixture(loop_scope="session")
async def tab(browser, request):
    tab = await new_tab(browser, device_scale_factor=getattr(request, "param", 1))
    yield tab
    await tab.page.context.close()
    assert tab.faults == []


@pytest_asyncio.fixture(loop_scope="session")
async def script(tab, site):
    script = Script(tab, site)
    await script.start()
    return script
