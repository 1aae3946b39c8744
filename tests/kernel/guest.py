"""Runs inside the virtual machine: plays devices through uinput, and writes down what it saw."""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

from evdev import AbsInfo, UInput, ecodes

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_device import read_pen
from inkd_drivers.tablets.pen_state import Lifted, PenState
from inkd_protocols.client import connect

INKD = Path(sys.executable).with_name("inkd")
# The page's own size, so that 100 units are a millimetre on it.
PAGE_MM = (297.0, 210.0)
NOBODY = 65534


def plug_in_pen():
    axes = [
        (ecodes.ABS_X, AbsInfo(0, 0, 29700, 0, 0, 100)),
        (ecodes.ABS_Y, AbsInfo(0, 0, 21000, 0, 0, 100)),
        (ecodes.ABS_PRESSURE, AbsInfo(0, 0, 1000, 0, 0, 0)),
    ]
    keys = [ecodes.BTN_TOOL_PEN, ecodes.BTN_TOUCH]
    return UInput({ecodes.EV_KEY: keys, ecodes.EV_ABS: axes}, name="Test Pen")


def frame(device, **values):
    for name, value in values.items():
        kind = ecodes.EV_ABS if name.startswith("ABS") else ecodes.EV_KEY
        device.write(kind, ecodes.ecodes[name], value)
    device.syn()


def press_at(device, x_mm, y_mm):
    frame(device, BTN_TOOL_PEN=1, BTN_TOUCH=1, ABS_X=100 * x_mm, ABS_Y=100 * y_mm, ABS_PRESSURE=500)


def take_away(device):
    frame(device, BTN_TOOL_PEN=0, BTN_TOUCH=0, ABS_X=0, ABS_Y=0, ABS_PRESSURE=0)


async def start_inkd(device):
    arguments = ["run", "--port", "0", "--source", f"evdev:{device.device.path}"]
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(INKD, *arguments, stdout=pipe, stderr=pipe)


class Reading:
    """`read_pen` at work on a device."""

    def __init__(self, device):
        self.reports, self.names = [], []
        self.task = asyncio.create_task(
            read_pen(device.device.path, PAGE_MM, self.reports.append, self.names.append)
        )

    async def until(self, condition):
        while not condition():
            if self.task.done():
                self.task.result()
            await asyncio.sleep(0.01)

    async def error(self):
        try:
            await self.task
        except TabletError as error:
            return str(error)

    def ended_strokes(self):
        pen = PenState()
        events = [event for report in self.reports for event in pen.report(report)]
        return [event.stroke.samples.tolist() for event in events if isinstance(event, Lifted)]


async def daemon():
    with plug_in_pen() as pen:
        process = await start_inkd(pen)
        address = (await process.stdout.readline()).decode().strip()
        async for line in process.stderr:
            print(line.decode(), end="")
            if b"Test Pen" in line:
                break
        async with connect(address, topics=["stroke"], raw=True, encoding="json") as client:
            while (await client.receive())["type"] != "synced":
                pass
            frame(pen, BTN_TOOL_PEN=1, ABS_X=500, ABS_Y=500)
            for x_mm in range(10, 20):
                press_at(pen, x_mm, 50)
            take_away(pen)
            while (message := await client.receive())["type"] != "stroke":
                pass
        process.terminate()
        return {"raw": message["raw"].tolist(), "status": await process.wait()}


async def keyboard():
    with UInput({ecodes.EV_KEY: range(1, 89)}, name="Test Keyboard") as keys:
        process = await start_inkd(keys)
        _, errors = await process.communicate()
        return {"node": keys.device.path, "status": process.returncode, "errors": errors.decode()}


async def already_down():
    with plug_in_pen() as pen:
        press_at(pen, 10, 20)
        open_files = len(list(Path("/proc/self/fd").iterdir()))
        reading = Reading(pen)
        await reading.until(lambda: reading.names)
        before_s = time.monotonic()
        frame(pen, ABS_X=1100)
        after_s = time.monotonic()
        # Holds up the loop, so that the time of reading is not the time of the event.
        time.sleep(0.1)
        await reading.until(lambda: reading.reports)
        reading.task.cancel()
        await asyncio.wait([reading.task])
        return {
            "names": reading.names,
            "report": reading.reports[0],
            "sent_between_s": [before_s, after_s],
            "files_left_open": len(list(Path("/proc/self/fd").iterdir())) - open_files,
        }


async def overflow():
    with plug_in_pen() as pen:
        reading = Reading(pen)
        await reading.until(lambda: reading.names)
        press_at(pen, 10, 10)
        await reading.until(lambda: reading.reports)
        # The loop does not run meanwhile, so the lift is lost from the kernel's buffer.
        take_away(pen)
        for step in range(1000):
            press_at(pen, 200 + step % 2, 100)
        await reading.until(reading.ended_strokes)
        frame(pen, ABS_X=20200)
        take_away(pen)
        await reading.until(lambda: len(reading.ended_strokes()) == 2)
        reading.task.cancel()
        return reading.ended_strokes()


async def unplugged():
    with plug_in_pen() as pen:
        reading = Reading(pen)
        await reading.until(lambda: reading.names)
        press_at(pen, 10, 10)
        await reading.until(lambda: reading.reports)
    return {"error": await reading.error(), "strokes": reading.ended_strokes()}


async def no_permission():
    with plug_in_pen() as pen:
        os.seteuid(NOBODY)
        try:
            return {"node": pen.device.path, "error": await Reading(pen).error()}
        finally:
            os.seteuid(0)


async def main(folder):
    for scene in (already_down, overflow, unplugged, no_permission, keyboard, daemon):
        (folder / f"{scene.__name__}.json").write_text(json.dumps(await scene()))
        os.sync()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
