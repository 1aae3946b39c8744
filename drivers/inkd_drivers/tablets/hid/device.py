"""Reads one hidraw node on the asyncio loop."""

import asyncio
import errno
import os
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial

from inkd_drivers.tablets import sysfs
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_device import OpenNode, open_companions
from inkd_drivers.tablets.hid.codec import HidDecoder, why_not_a_hid_pen
from inkd_drivers.tablets.hid.descriptor import MAX_REPORT_BYTES
from inkd_drivers.tablets.hid.switching import switch_on
from inkd_drivers.tablets.reading import follow_pen
from inkd_drivers.tablets.tablet import Tablet, TabletEvent

# Linux keeps this many unread reports, and drops newer ones without a word.
QUEUED_REPORTS = 63

_WHERE_TO_LOOK = "`inkd devices` lists the pens"
_UNPLUGGED = "the tablet was unplugged; plug it in again"
_CURES = {
    errno.EACCES: "no permission to use it; `inkd doctor` names the cure",
    errno.EIO: _UNPLUGGED,
    errno.ENODEV: _UNPLUGGED,
}


class HidTablet:
    def __init__(self, path: str, fd: int, decoder: HidDecoder, siblings: list[OpenNode]) -> None:
        self._path, self._fd, self._decoder, self._siblings = path, fd, decoder, siblings
        self.info = decoder.info

    async def read(self, on_event: Callable[[TabletEvent], None]) -> None:
        await follow_pen(self._fd, partial(self._pass_on, on_event), self._decoder.leave, on_event)

    def _pass_on(self, on_event: Callable[[TabletEvent], None]) -> None:
        """A read gives one report. All are taken, or a busy loop would fall behind the pen."""
        for _ in range(QUEUED_REPORTS):
            try:
                report = os.read(self._fd, MAX_REPORT_BYTES)
            except BlockingIOError:
                return
            except OSError as error:
                raise _with_cure(self._path, error) from error
            # hidraw gives no times of its own.
            if event := self._decoder.feed(time.monotonic(), report):
                on_event(event)
        # The queue was full, so a lift may have been lost.
        if leaving := self._decoder.leave(time.monotonic()):
            on_event(leaving)

    def grab(self, is_grabbed: bool) -> None:
        """hidraw has no grab, but still hears a tablet whose event nodes are grabbed."""
        for node in self._siblings:
            node.grab(is_grabbed)

    def close(self) -> None:
        for node in self._siblings:
            node.close()
        if self._fd >= 0:
            os.close(self._fd)
            self._fd = -1


async def open_hid(path: str, event_paths: Iterable[str] = ()) -> Tablet:
    """`event_paths` are the nodes through which the same pen moves the pointer."""
    try:
        decoder = await asyncio.to_thread(_set_up, path)
        # hidapi does not give out its file descriptor, and reading through it would take a thread.
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError as error:
        raise _with_cure(path, error) from error
    except TabletError as error:
        raise TabletError(f"{path}: {error}") from error
    siblings = open_companions(event_paths, "Writing will also move the pointer")
    return HidTablet(path, fd, decoder, siblings)


def _set_up(path: str) -> HidDecoder:
    target = os.path.realpath(path)
    node = next((n for n in sysfs.hidraw_nodes() if os.path.realpath(n.path) == target), None)
    if node is None:
        raise TabletError(f"is not a hidraw node such as /dev/hidraw2; {_WHERE_TO_LOOK}")
    # Asked of sysfs, so that a keyboard is never opened.
    if reason := why_not_a_hid_pen(node.descriptor, node.vendor, node.product):
        raise TabletError(f"{node.name!r} is not a pen: {reason}; {_WHERE_TO_LOOK}")
    os.close(os.open(path, os.O_RDWR | os.O_NONBLOCK))  # hidapi's errors give no reason

    import hidraw  # never `hid`: that back end takes the device from the kernel's driver

    with closing(hidraw.device()) as device:
        device.open_path(os.fsencode(path))
        node = replace(node, descriptor=bytes(device.get_report_descriptor()))
        usb_strings = switch_on(device, node)
    return HidDecoder(node.descriptor, node.name, node.vendor, node.product, usb_strings)


def _with_cure(path: str, error: OSError) -> TabletError:
    cure = _CURES.get(error.errno or 0, f"cannot be used: {error.strerror or error}")
    return TabletError(f"{path}: {cure}")
