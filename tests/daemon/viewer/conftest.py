"""Chromium, a tab in it, and a scripted daemon."""

import pytest_asyncio

from tests.daemon.viewer.script import Script
from tests.daemon.viewer_tab import chromium, new_tab


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="session")
async def tab(browser, request):
    tab = await new_tab(browser, device_scale_factor=getattr(request, "param", 1))
    yield tab
    await tab.page.context.close()
    assert tab.faults == []


@pytest_asyncio.fixture(loop_scope="session")
async def script(tab):
    script = Script(tab)
    await script.start()
    return script
