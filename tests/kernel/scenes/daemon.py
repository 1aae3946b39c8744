"""One `inkd run`, with a tablet on each route: named by evdev, named by hidraw, and found later."""

import asyncio
import re
import sys
import time
from contextlib import AsyncExitStack, closing
from pathlib import Path

from aiohttp import ClientSession
from evdev import InputDevice

from inkd_protocols.client import connect
from tests.kernel.scenes.commands import Inkd
from tests.kernel.scenes.devices import KEYBOARD, OpenWatch, Uhid, until_idle, waiting_events

DAY_S = 86400


class Running:
    """The daemon, as a websocket client sees it."""

    def __init__(self, pid, address, http):
        self._pid, self._address, self._http = pid, address, http
        self._seen = set()

    async def until_reading(self, pen, is_reading=True):
        while is_reading != any(name.startswith(pen.name) for name in await self.tablet_names()):
            await asyncio.sleep(0.2)
        await until_idle(self._pid)

    async def tablet_names(self):
        async with self._http.get("/health") as response:
            return [tablet["name"] for tablet in (await response.json())["tablets"]]

    async def set_mode(self, mode):
        async with connect(self._address, topics=["stroke"]) as client:
            await client.command("mode", mode=mode)

    async def catch_up(self):
        await until_idle(self._pid)

    async def new_strokes(self):
        """All that were written since the last call, from a snapshot."""
        await self.catch_up()
        async with connect(self._address, topics=["stroke"], raw=True, encoding="json") as client:
            strokes = []
            while (message := await client.receive())["type"] != "synced":
                if message["type"] == "stroke" and message["stroke"] not in self._seen:
                    self._seen.add(message["stroke"])
                    fields = {name: message[name] for name in ("order", "started")}
                    strokes.append(fields | {"raw": message["raw"].tolist()})
        return sorted(strokes, key=lambda stroke: stroke["order"])


async def replug(inkd, pen):
    pen.draw_line(10)
    await inkd.catch_up()
    pen.land_and_move(20)
    await inkd.catch_up()
    pen.unplug()
    await inkd.until_reading(pen, False)
    before = await inkd.new_strokes()
    await pen.plug_in()
    await inkd.until_reading(pen)
    pen.draw_line(30)
    return {"before": before, "after": await inkd.new_strokes()}


async def modes(inkd, pen):
    seen = {}
    with closing(InputDevice(pen.event)) as desktop:
        for mode in ("at first", "pointer", "writing"):
            if mode != "at first":
                await inkd.set_mode(mode)
            pen.draw_line(40)
            strokes = await inkd.new_strokes()
            seen[mode] = {"strokes": len(strokes), "desktop hears": bool(waiting_events(desktop))}
    return seen


async def clock_steps(inkd, pen):
    started_s = time.monotonic()
    for y_mm, step_s in ((50, -DAY_S), (60, 2 * DAY_S), (70, -DAY_S)):
        pen.land_and_move(y_mm)
        await inkd.catch_up()
        time.clock_settime(time.CLOCK_REALTIME, time.time() + step_s)
        pen.move_and_leave(y_mm)
        await inkd.catch_up()
    return {"strokes": await inkd.new_strokes(), "took_s": time.monotonic() - started_s}


async def start_inkd(*sources):
    # The daemon's children never answer: compiling would take the guest minutes, and raw ink
    # does not wait for it.
    idle = Path("/tmp/idle")
    idle.write_text("#!/busybox/busybox sh\nexec /busybox/busybox sleep 100000\n")
    idle.chmod(0o755)
    sys.executable = str(idle)
    run = Inkd("run", "--port", 0, *(f"--source={source}" for source in sources))
    await run.until_it_says("http://")
    assert run.process.is_alive(), run.output
    return run, re.search(r"http://\S+", run.output)[0]


async def daemon():
    async with AsyncExitStack() as stack:
        plug_in = stack.enter_async_context
        keyboard = await plug_in(Uhid("Test Keyboard", KEYBOARD))
        keyboard_watch = OpenWatch(keyboard.event, keyboard.hidraw)
        pens = {route: await plug_in(Uhid(f"Tablet for {route}")) for route in ("evdev", "hid")}
        pen_watch = OpenWatch(pens["evdev"].event)
        run, address = await start_inkd(
            "auto", f"evdev:{pens['evdev'].event}", f"hid:{pens['hid'].hidraw}"
        )
        stack.callback(lambda: print(run.output))
        stack.callback(run.process.kill)
        http = await stack.enter_async_context(ClientSession(address))
        inkd = Running(run.process.pid, address, http)
        await inkd.until_reading(pens["hid"])
        pens["auto"] = await plug_in(Uhid("Tablet for auto"))

        seen = {}
        for route, pen in pens.items():
            await inkd.until_reading(pen)
            seen[route] = {
                act.__name__: await act(inkd, pen) for act in (replug, modes, clock_steps)
            }
        seen["tablets"] = await inkd.tablet_names()
        seen["opened"] = {"keyboard": keyboard_watch.finish(), "pen": pen_watch.finish()}
        run.process.terminate()
        return seen | await run.result()


SCENES = [daemon]
