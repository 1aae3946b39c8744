"""Chromium, a tab in it, and a scripted daemon."""

import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.daemon.viewer.script import Script
from tests.daemon.viewer_tab import QUIET_CHROMIUM, Tab
from tests.programs import PATIENCE_S, require_program


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    path = require_program("chromium", "chromium-browser", "google-chrome")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="module")
async def tab(browser, request):
    context = await browser.new_context(
        viewport={"width": 900, "height": 720},
        device_scale_factor=getattr(request, "param", 1),
        has_touch=True,
    )
    context.set_default_timeout(1000 * PATIENCE_S)
    expect.set_options(timeout=1000 * PATIENCE_S)
    page = await context.new_page()
    tab = Tab(page, await context.new_cdp_session(page))
    yield tab
    await context.close()
    assert tab.errors == []


@pytest_asyncio.fixture(loop_scope="module")
async def script(tab):
    script = Script(tab)
    await script.start()
    return script
