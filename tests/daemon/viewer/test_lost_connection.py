"""Ink that is written while the network or the daemon is away."""

import asyncio
import contextlib

import pytest

from inkd_protocols.client import connect
from tests.daemon.viewer_tab import until
from tests.listening import final_page, next_of

pytestmark = pytest.mark.asyncio(loop_scope="session")


class Wifi:
    """A relay on loopback, which can hold back what a connection carries without closing it."""

    def __init__(self, port):
        self.accepts = True
        self._port = port
        self._gates = {"up": [], "down": []}
        self._sockets, self._others = [], []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()

    def hold(self, way):
        self.accepts = False
        for gate in self._gates[way]:
            gate.clear()
        # The browser would try each of the page's idle connections in turn, for seconds.
        for writer in self._others:
            writer.close()

    def release(self):
        for gate in self._gates["up"] + self._gates["down"]:
            gate.set()

    def cut(self):
        self.accepts = False
        self.release()
        for writer in self._sockets + self._others:
            writer.close()

    async def _relay(self, from_tab, to_tab):
        with contextlib.suppress(OSError), contextlib.closing(to_tab):
            if (request := await from_tab.read(1 << 16)) and self.accepts:
                from_inkd, to_inkd = await asyncio.open_connection("127.0.0.1", self._port)
                to_inkd.write(request)
                (self._sockets if request.startswith(b"GET /ws") else self._others).append(to_tab)
                await asyncio.gather(
                    self._carry("up", from_tab, to_inkd), self._carry("down", from_inkd, to_tab)
                )

    async def _carry(self, way, reader, writer):
        self._gates[way].append(gate := asyncio.Event())
        gate.set()
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while (data := await reader.read(1 << 16), await gate.wait())[0]:
                writer.write(data)


def lines(client):
    """Each stroke's pen, height, and first and last x."""
    return [
        (each["pen"].split(":")[1], *(round(each["raw"][at]) for at in [(0, 1), (0, 0), (-1, 0)]))
        for each in client.page.strokes
    ]


async def test_every_stroke_arrives_whole_and_once(tab, start_daemon):
    daemon = start_daemon("--source", "none")

    async def is_pale(y_mm):
        return 0.15 < (await tab.darkness(69, y_mm - 1, 2, 2)).max() < 0.5

    async with Wifi(daemon.port) as wifi:
        await tab.open(wifi.url)
        async with connect(daemon.url, raw=True) as other:
            # One stroke arrives unanswered, half of the next, and nothing of the third.
            wifi.hold("down")
            await tab.draw_line(60)
            await next_of(other, "stroke")
            await tab.pointer("down", 50, 80)
            await next_of(other, "ink", start=0)
            await tab.pointer("drag", 70, 80)
            await next_of(other, "ink", start=1)
            wifi.hold("up")
            await tab.pointer("drag", 90, 80)
            await tab.pointer("up", 90, 80)
            await tab.draw_line(100)
            await tab.until_notice("What you write here is kept")
            assert await tab.page.locator("#undo").is_disabled()
            await tab.draw_line(120)
            await until(lambda: is_pale(100))
            await until(lambda: is_pale(120))

            wifi.accepts = True
            await final_page(other, 4)
            wifi.release()  # the old connection delivers what it held
            await tab.until_ink(70, 120)
            await other.command("sync")
            whole = [("mouse", 60, 50, 90), *[("late", y_mm, 50, 90) for y_mm in (80, 100, 120)]]
            assert lines(other) == whole

            wifi.cut()
            await tab.until_notice("No connection")
            await tab.draw_line(140)
            await other.command("new_page")
            wifi.accepts = True
            await tab.until_notice("waits for its page")
            await other.command("sync")
            assert lines(other) == []
            await tab.page.keyboard.press("[")
            await final_page(other, 5)
            await tab.until_notice("")

        await asyncio.to_thread(daemon.stop)
        await tab.until_notice("No connection")
        await tab.draw_line(160)
        await asyncio.to_thread(start_daemon, "--source", "none", "--port", daemon.port)
        async with connect(daemon.url, raw=True) as other:
            await final_page(other, 6)
            assert lines(other) == [*whole, ("late", 140, 50, 90), ("late", 160, 50, 90)]
        await tab.until_ink(70, 60)
        await tab.until_notice("")
        await tab.page.close()
