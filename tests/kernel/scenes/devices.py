"""Devices of our own making, plugged into the guest's kernel through uhid."""

import asyncio
import ctypes
import os
import struct
from contextlib import suppress
from pathlib import Path

NOBODY = 65534

# As large as the page, so that 100 units are a millimetre on either.
PEN = bytes.fromhex(
    "050d 0902 a101 8501 0920 a100"  # Digitizer, Pen, report 1, Stylus
    "0942 0944 0932 1500 2501 7501 9503 8102 9505 8103"  # tip, barrel, in range, padding
    "a4 0501 7510 9501 6511 550d"  # 16 bits, in thousandths of a centimetre
    "0930 260474 460474 8102"  # X to 29700
    "0931 260852 460852 8102 b4"  # Y to 21000
    "0930 26e803 7510 9501 8102 c0 c0"  # pressure to 1000
)
KEYBOARD = bytes.fromhex("0501 0906 a101 0507 1900 2965 1500 2565 7508 9506 8100 c0")

_CREATE, _INPUT, _DESTROY, _BUS_USB = 11, 12, 1, 3
_IN_OPEN = 0x20


async def until(condition):
    while not (result := condition()):
        await asyncio.sleep(0.05)
    return result


async def until_idle(pid):
    """A report wakes its readers at once, so one that waits in epoll again has read them all."""
    await until(lambda: "poll" in Path(f"/proc/{pid}/wchan").read_text())


def waiting_events(device):
    events = []
    with suppress(BlockingIOError):
        while True:
            events += device.read()
    return events


class Uhid:
    def __init__(self, name, descriptor=PEN):
        self.name, self._descriptor = name, descriptor

    async def __aenter__(self):
        self._fd = os.open("/dev/uhid", os.O_RDWR)
        await self.plug_in()
        return self

    async def __aexit__(self, *_):
        os.close(self._fd)

    async def plug_in(self):
        names = os.fsencode(self.name), b"", b""
        numbers = len(self._descriptor), _BUS_USB, 0x1209, 0x0001, 0, 0
        create = struct.pack("<I128s64s64sHHIIII4096s", _CREATE, *names, *numbers, self._descriptor)
        os.write(self._fd, create)
        self.hidraw = await until(lambda: self._node("hidraw/hidraw*", "/dev"))
        self.event = await until(lambda: self._node("input/input*/event*", "/dev/input"))

    def unplug(self):
        os.write(self._fd, struct.pack("<I", _DESTROY))

    def report(self, x_mm, y_mm, pressure=0, near=True):
        flags = (pressure > 0) | near << 2
        report = struct.pack("<BBHHH", 1, flags, 100 * x_mm, 100 * y_mm, pressure)
        os.write(self._fd, struct.pack("<IH", _INPUT, len(report)) + report)

    def land_and_move(self, y_mm):
        self.report(9, y_mm)
        for x_mm in range(10, 15):
            self.report(x_mm, y_mm, 500)

    def move_and_leave(self, y_mm):
        for x_mm in range(15, 20):
            self.report(x_mm, y_mm, 500)
        self.report(20, y_mm)
        self.report(0, 0, near=False)

    def draw_line(self, y_mm):
        """Ten samples at half pressure, from 10 to 19 mm across."""
        self.land_and_move(y_mm)
        self.move_and_leave(y_mm)

    def _node(self, pattern, folder):
        for uevent in Path("/sys/bus/hid/devices").glob("*/uevent"):
            if os.fsencode(f"HID_NAME={self.name}\n") in uevent.read_bytes():
                nodes = (Path(folder, entry.name) for entry in uevent.parent.glob(pattern))
                return next((str(node) for node in nodes if node.exists()), None)
        return None


class OpenWatch:
    """Notices any process opening one of the nodes, however briefly."""

    def __init__(self, *nodes):
        libc = ctypes.CDLL(None)
        self._fd = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        for node in nodes:
            assert libc.inotify_add_watch(self._fd, node.encode(), _IN_OPEN) > 0

    def finish(self):
        """Whether one was opened."""
        with os.fdopen(self._fd, "rb", buffering=0) as events:
            return bool(events.read(4096))
