"""Each simulated serial tablet is read twice: by inkd's driver, and by the kernel's."""

import asyncio
import fcntl
import os
import struct
import termios
import threading
from contextlib import closing, suppress
from pathlib import Path

from evdev import InputDevice, ecodes

from inkd_drivers.tablets.evdev_device import open_evdev
from inkd_drivers.tablets.serial import open_isdv4, open_wacom4
from tests.drivers.serial.simulated import Isdv4, scribble, wacom4_models
from tests.kernel.scenes.devices import NOBODY, until, waiting_events
from tests.kernel.scenes.evdev_nodes import error_of, reading

_N_MOUSE, _SPIOCSTYPE, _SERIO_W8001, _SERIO_WACOM_IV = 2, 0x40087101, 0x39, 0x3E


def tablets():
    return {"isdv4": Isdv4(), **wacom4_models()}


async def by_inkd(simulated):
    open_port = open_isdv4 if isinstance(simulated, Isdv4) else open_wacom4
    with simulated:
        tablet = await open_port(simulated.path)
        async with reading(tablet) as (frames, _):
            await until(lambda: simulated.is_started)
            simulated.play(scribble(simulated.top_pressure))
            await until(lambda: sum(not frame.near for frame in frames) == 3)
    return {"size_mm": tablet.info.size_mm, "rows": rows_of(frames)}


def rows_of(frames):
    return [
        [f.x, f.y, f.pressure, f.tip, f.tool == "eraser", f.buttons & 1] for f in frames if f.near
    ]


def attach(simulated):
    """As inputattach does. The kernel's driver has the port for as long as the read lasts."""

    def hold():
        with suppress(OSError):
            os.read(simulated.slave, 0)

    simulated.set_host_baud()
    protocol = _SERIO_W8001 if isinstance(simulated, Isdv4) else _SERIO_WACOM_IV
    fcntl.ioctl(simulated.slave, termios.TIOCSETD, struct.pack("i", _N_MOUSE))
    fcntl.ioctl(simulated.slave, _SPIOCSTYPE, struct.pack("L", protocol))
    threading.Thread(target=hold, daemon=True).start()


def serial_nodes():
    events = Path("/sys/bus/serio/devices").glob("*/input/input*/event*")
    nodes = {Path("/dev/input", event.name) for event in events}
    return {node for node in nodes if node.exists()}


async def by_kernel(simulated):
    """The kernel's values are taken as they come, with no code of inkd's in between."""
    others = serial_nodes()
    with simulated:
        attach(simulated)
        [node] = await until(lambda: serial_nodes() - others)
        with closing(InputDevice(node)) as device:
            axes = [ecodes.ABS_X, ecodes.ABS_Y, ecodes.ABS_PRESSURE]
            keys = [ecodes.BTN_TOUCH, ecodes.BTN_TOOL_RUBBER, ecodes.BTN_STYLUS]
            tops = {axis: device.absinfo(axis).max for axis in axes}
            # wacom_serial4 gives lines to the inch where units to the millimetre belong.
            unit_mm = 1 if isinstance(simulated, Isdv4) else 25.4
            size_mm = [unit_mm * tops[a] / device.absinfo(a).resolution for a in axes[:2]]
            tablet = await open_evdev(str(node))
            async with reading(tablet) as (frames, _):
                await until(lambda: simulated.is_started)
                rows, state = [], dict.fromkeys([*axes, *keys, ecodes.BTN_TOOL_PEN], 0)
                for pen in scribble(simulated.top_pressure):
                    simulated.play([pen])
                    events = []
                    while not events:
                        await asyncio.sleep(0.001)
                        events = waiting_events(device)
                    state |= {event.code: event.value for event in events if event.type}
                    if state[ecodes.BTN_TOOL_PEN] or state[ecodes.BTN_TOOL_RUBBER]:
                        rows.append([state[a] / tops[a] for a in axes] + [state[k] for k in keys])
                await until(lambda: not frames[-1].near)
    await until(lambda: not node.exists())
    attached = {"size_mm": tablet.info.size_mm, "rows": rows_of(frames)}
    return {"kernel": {"size_mm": size_mm, "rows": rows}, "attached": attached}


async def serial():
    ours = dict(
        zip(tablets(), await asyncio.gather(*map(by_inkd, tablets().values())), strict=True)
    )
    return {name: {"inkd": ours[name], **await by_kernel(each)} for name, each in tablets().items()}


async def closed_port():
    with Isdv4() as simulated:
        os.seteuid(NOBODY)
        try:
            return {"port": simulated.path, "error": await error_of(open_isdv4(simulated.path))}
        finally:
            os.seteuid(0)


SCENES = [serial, closed_port]
