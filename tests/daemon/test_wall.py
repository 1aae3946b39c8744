"""`inkd wall` against a real mosquitto."""

import asyncio
import json
import subprocess
import sys

import pytest
from playwright.async_api import async_playwright, expect

from inkd.daemon.wall.subscriber import MAX_PACKET_BYTES
from inkd_protocols.client import connect
from tests.daemon.light_station import WallWatcher
from tests.daemon.viewer_tab import QUIET_CHROMIUM, until
from tests.listening import contents, final_page, line
from tests.programs import PATIENCE_S, eventually, require_program


@pytest.fixture
async def start_wall(start_daemon, broker):
    tasks = []

    def start():
        wall, watcher = start_daemon("--mqtt", broker.url, command="wall"), WallWatcher()
        tasks.append(asyncio.create_task(watcher.watch(wall.url)))
        return wall, watcher

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def test_thirty_stations_through_a_late_start_and_a_restart(start_wall, add_station, broker):
    stations = [add_station(f"s{n}", encoding=["msgpack", "json"][n % 2]) for n in range(30)]
    first_ids = [station.write() for station in stations]
    await eventually(lambda: all(station.link.connected for station in stations))
    wall, watcher = start_wall()
    await eventually(lambda: watcher.shows(*stations))

    await broker.kill()
    await eventually(lambda: set(watcher.states.values()) == {"offline"})
    for station, first_id in zip(stations, first_ids, strict=True):
        station.write(line(40))
        station.station.erase([first_id])
    stations[0].station.new_page()
    await broker.start()
    await eventually(lambda: watcher.shows(*stations))

    await stations[1].stop()
    await eventually(lambda: watcher.states["s1"] == "offline")
    again = add_station("s1")
    again.write(line(60))
    await eventually(lambda: watcher.shows(again))
    await again.stop()
    broker.publish("inkd/s1/status", retain=True)
    await eventually(lambda: "s1" not in watcher.states)
    assert wall.stop() == 0


async def test_a_bad_station_harms_no_other(start_wall, add_station, broker):
    station, (wall, watcher) = add_station("good"), start_wall()
    await eventually(lambda: watcher.shows(station))
    page = {"id": "p", "width": 297, "height": 210}
    hello = json.dumps({"run": "r", "seq": 1, "page": page}).encode()
    broker.publish("inkd/bad/hello", hello)
    broker.publish("inkd/bad/stroke", b"x" * (8 * MAX_PACKET_BYTES))
    broker.publish("inkd/<b>/hello", hello)
    broker.publish("inkd/bad/stroke", b"\xc1")
    broker.publish("inkd/bad/status", b"[]", retain=True)
    station.write()
    await eventually(lambda: watcher.shows(station) and len(watcher.states) == 2)
    assert watcher.states == {"good": "live", "bad": "syncing"}
    assert wall.health()["ignored"] >= 3
    assert "retrying" not in wall.log


async def test_a_real_daemon_in_chromium(start_wall, start_daemon, add_station, broker):
    daemon, _ = start_daemon("--mqtt", broker.url, "--station", "desk"), add_station("__proto__")
    wall, watcher = start_wall()
    path, errors = require_program("chromium", "chromium-browser", "google-chrome"), []
    async with async_playwright() as playwright, connect(daemon.url) as writer:
        browser = await playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        page = await browser.new_page()
        page.on("pageerror", errors.append)
        await page.goto(wall.url)
        live, patience_ms = page.locator("[data-state=live] .name"), 1000 * PATIENCE_S
        await expect(live).to_have_text(["__proto__", "desk"], timeout=patience_ms)
        other, desk = await page.locator(".tile").all()

        def inked(tile, layer):
            script = """(canvas) => canvas.getContext("2d")
                .getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"""
            return tile.locator("canvas").nth(layer).evaluate(script)

        await writer.write(line(), up=False)
        await until(lambda: inked(desk, 1))
        await writer.write([])
        await until(lambda: inked(desk, 0))
        assert not await inked(other, 0)
        await final_page(writer, 1)
        await eventually(lambda: contents(watcher.pages["desk"]) == contents(writer.page))

        width_px = (await desk.bounding_box())["width"]
        await desk.click()
        assert await other.is_hidden() and (await desk.bounding_box())["width"] > width_px
        await page.keyboard.press("Escape")
        assert await other.is_visible()

        # Only a textured stroke is painted pixel by pixel.
        await page.evaluate("""() => {
            const { prototype } = OffscreenCanvasRenderingContext2D;
            prototype.putImageData = () => (window.isTextured = true);
        }""")
        await writer.command("set", settings={"brush": "dry"})
        await writer.write(line(60))
        await until(lambda: page.evaluate("window.isTextured"))
        daemon.process.kill()
        await expect(desk.locator(".state")).to_have_text("offline", timeout=patience_ms)
        assert await inked(desk, 0)
        await browser.close()
    assert errors == []


def test_the_wall_needs_no_numba():
    script = "import sys, inkd.cli.main, inkd.daemon.wall.server; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
