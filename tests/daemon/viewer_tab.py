"""The viewer in a real browser tab, seen through screenshots and driven by input events."""

import asyncio
import contextlib
import io
import json

import numpy as np
from PIL import Image
from playwright.async_api import async_playwright, expect

from tests.programs import PATIENCE_S, require_program

PAGE_WIDTH_MM = 297
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    # Each window would render an address bar's popups. This replaces Playwright's own list.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,MediaRouter,OptimizationHints,"
    "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,LensOverlay,PaintHolding,"
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,DestroyProfileOnBrowserClose",
]
RED, GREEN, BLUE = range(3)


async def until(probe):
    """Waits for `probe`, plain or async, to give something true, and returns that."""
    wait_s = 0.01
    async with asyncio.timeout(PATIENCE_S):
        while True:
            result = probe()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(wait_s := min(2 * wait_s, 0.2))  # screenshots are dear


@contextlib.asynccontextmanager
async def chromium():
    path = require_program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=1000 * PATIENCE_S)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        yield browser
        await browser.close()


async def new_tab(browser, size=(900, 720), **options):
    viewport = dict(zip(("width", "height"), size, strict=True))
    context = await browser.new_context(viewport=viewport, has_touch=True, **options)
    context.set_default_timeout(1000 * PATIENCE_S)
    page = await context.new_page()
    return Tab(page, await context.new_cdp_session(page))


class Tab:
    def __init__(self, page, devtools):
        self.page = page
        self.sent = []
        self.errors = []
        self._devtools = devtools
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("websocket", lambda socket: socket.on("framesent", self.note_sent))

    @property
    def faults(self):
        """Errors, but for the browser's own remarks on a daemon that is away or says no."""
        remarks = ("WebSocket connection", "net::ERR_", "status of 401")
        return [error for error in self.errors if not any(map(error.__contains__, remarks))]

    def note_sent(self, text):
        if (command := json.loads(text))["type"] != "ping":
            self.sent.append(command)

    async def open(self, url):
        await self.page.goto(url)
        await self.page.wait_for_selector("body[data-user]")
        await self.measure()

    async def measure(self):
        """Finds the page on screen. Positions in mm hold until the view moves."""
        await self.next_frame()
        paper = await self.page.locator("#paper").bounding_box()
        self._origin_px = np.array([paper["x"], paper["y"]])
        self.px_per_mm = paper["width"] / PAGE_WIDTH_MM

    async def next_frame(self):
        await self.page.evaluate("new Promise(requestAnimationFrame)")

    def at(self, x_mm, y_mm):
        x, y = self._origin_px + self.px_per_mm * np.array([x_mm, y_mm])
        return {"x": x, "y": y}

    async def darkness(self, left_mm, top_mm, width_mm, height_mm):
        """The device pixels of a part of the page, from 0 for paper to 1 for black."""
        size = {"width": width_mm * self.px_per_mm, "height": height_mm * self.px_per_mm}
        png = await self.page.screenshot(clip=self.at(left_mm, top_mm) | size, caret="initial")
        return (1 - np.asarray(Image.open(io.BytesIO(png)).convert("L")) / 254).clip(0, 1)

    async def has_ink(self, x_mm, y_mm):
        return (await self.darkness(x_mm - 1, y_mm - 1, 2, 2)).max() > 0.4

    async def until_ink(self, x_mm, y_mm):
        await until(lambda: self.has_ink(x_mm, y_mm))

    async def until_blank(self, x_mm, y_mm):
        async def is_blank():
            return not await self.has_ink(x_mm, y_mm)

        await until(is_blank)

    async def until_colour(self, channel):
        """Waits for pure red (0), green (1) or blue (2) anywhere in the window."""

        async def is_shown():
            png = await self.page.screenshot(caret="initial")
            pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
            return (pixels == 255 * np.eye(3)[channel]).all(axis=2).any()

        await until(is_shown)

    async def until_notice(self, words):
        async def says_so():
            notice = self.page.locator("#notice")
            if not words:
                return await notice.is_hidden()
            return await notice.is_visible() and words in await notice.text_content()

        await until(says_so)

    async def pointer(self, action, x_mm, y_mm, kind="mouse", **details):
        """`action` is "hover", "down", "drag" or "up"."""
        event = {"down": "mousePressed", "up": "mouseReleased"}.get(action, "mouseMoved")
        state = {
            "type": event,
            "pointerType": kind,
            "button": "none" if action == "hover" else "left",
            "buttons": int(action in ("down", "drag")),
        }
        await self._devtools.send("Input.dispatchMouseEvent", state | self.at(x_mm, y_mm) | details)

    async def draw_line(self, y_mm, kind="mouse", **details):
        """From x = 50 to 90."""
        for action, x_mm in [("down", 50), ("drag", 70), ("drag", 90), ("up", 90)]:
            await self.pointer(action, x_mm, y_mm, kind, **details)

    async def touch(self, event, *contacts_mm, radius_px=10, **details):
        points = [
            {"id": i, "radiusX": radius_px, "radiusY": radius_px, **self.at(*contact)}
            for i, contact in enumerate(contacts_mm)
        ]
        await self._devtools.send(
            "Input.dispatchTouchEvent", {"type": event, "touchPoints": points, **details}
        )
