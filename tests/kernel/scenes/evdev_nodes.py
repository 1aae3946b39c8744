"""The evdev driver on pens made through uinput."""

import asyncio
import os
import time
from contextlib import asynccontextmanager, closing
from pathlib import Path

from evdev import AbsInfo, UInput, ecodes

from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_device import OpenNode, open_evdev
from tests.kernel.scenes.devices import NOBODY, Uhid, until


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


@asynccontextmanager
async def reading(tablet):
    """Gives the frames so far, and the task that reads them."""
    frames = []
    with closing(tablet):
        task = asyncio.create_task(tablet.read(frames.append))
        await asyncio.sleep(0)
        try:
            yield frames, task
        finally:
            task.cancel()
            await asyncio.wait([task])


async def error_of(awaitable):
    try:
        await awaitable
    except TabletError as error:
        return str(error)


async def already_down():
    with plug_in_pen() as pen:
        press_at(pen, 10, 20)
        open_files = len(list(Path("/proc/self/fd").iterdir()))
        tablet = await open_evdev(pen.device.path)
        async with reading(tablet) as (frames, _):
            frames.clear()
            before_s = time.monotonic()
            frame(pen, ABS_X=1100)
            after_s = time.monotonic()
            # Holds up the loop, so that the time of reading is not the time of the event.
            time.sleep(0.1)
            await until(lambda: frames)
        return {
            "name": tablet.info.name,
            "size_mm": tablet.info.size_mm,
            "frame": frames[0],
            "sent_between_s": [before_s, after_s],
            "files_left_open": len(list(Path("/proc/self/fd").iterdir())) - open_files,
        }


async def overflow():
    with plug_in_pen() as pen:
        tablet = await open_evdev(pen.device.path)
        async with reading(tablet) as (frames, _):
            press_at(pen, 10, 10)
            await until(lambda: frames)
            # The loop does not run meanwhile, so the lift is lost from the kernel's buffer.
            take_away(pen)
            for step in range(1000):
                press_at(pen, 11 + step % 2, 10)
            await until(lambda: len(frames) > 1)
            press_at(pen, 13, 10)
            take_away(pen)
            await until(lambda: len(frames) > 2 and not frames[-1].near)
        return [stroke.samples.tolist() for stroke in strokes_of(tablet.info, frames)]


async def unplugged():
    with plug_in_pen() as pen:
        async with reading(await open_evdev(pen.device.path)) as (frames, task):
            press_at(pen, 10, 10)
            await until(lambda: frames)
            pen.close()
            return {"error": await error_of(task), "near": [each.near for each in frames]}


async def no_permission():
    with plug_in_pen() as pen:
        os.seteuid(NOBODY)
        try:
            return {"node": pen.device.path, "error": await error_of(open_evdev(pen.device.path))}
        finally:
            os.seteuid(0)


async def unplugged_before_reading():
    with plug_in_pen() as pen:
        node = OpenNode(pen.device.path)
    node.axes, node.waiting_events = {}, list  # so that asking for the keys is what fails
    with closing(node):
        return await error_of(asyncio.to_thread(node.catch_up))


async def misnamed():
    async with Uhid("Pen \udcff") as pen:
        return await error_of(open_evdev(pen.event))


SCENES = [already_down, overflow, unplugged, unplugged_before_reading, misnamed, no_permission]
