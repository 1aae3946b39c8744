"""Reads one pen's event node on the asyncio loop."""

import asyncio
import errno
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_codec import EV_ABS, EV_KEY, Axis, EvdevDecoder, why_not_a_pen
from inkd_drivers.tablets.pen_state import Report

if TYPE_CHECKING:
    from evdev import InputDevice, InputEvent

_EVIOCSCLOCKID = 0x400445A0
_WHERE_TO_LOOK = "the pen's node is the one named Pen or Stylus in /proc/bus/input/devices"
_NO_PERMISSION = (
    "no permission to read it; run `sudo setfacl -m u:$USER:r {path}`, which lasts until the "
    "tablet is unplugged, or join the group `input`, which can also read keyboards"
)
_NOT_A_NODE = "is not an input event node such as /dev/input/event5; " + _WHERE_TO_LOOK
_CURES = {
    errno.ENOENT: "there is no such node; plug the tablet in; " + _WHERE_TO_LOOK,
    errno.EACCES: _NO_PERMISSION,
    errno.EPERM: _NO_PERMISSION,
    errno.ENOTTY: _NOT_A_NODE,
    errno.EINVAL: _NOT_A_NODE,
    errno.ENODEV: "the tablet was unplugged; plug it in again, and see that it has the same node",
}


async def read_pen(
    path: str,
    page_mm: tuple[float, float],
    on_report: Callable[[Report], None],
    on_ready: Callable[[str], None],
) -> None:
    """Calls `on_ready` with the pen's name, then reports until cancelled or a TabletError.

    Times are on the clock of `time.monotonic`. The pen leaves before an error is raised.
    """
    with closing(_open(path)) as device:
        with _explained(path):
            decoder = _decoder_for(path, device, page_mm)
            _use_monotonic_clock(device)
            _catch_up(device, decoder)
        on_ready(device.name)

        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(device.fd, readable.set)
        try:
            while await readable.wait():
                readable.clear()
                for report in _reports(path, device, decoder):
                    on_report(report)
        except TabletError:
            if leaving := decoder.leave():
                on_report(leaving)
            raise
        finally:
            loop.remove_reader(device.fd)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = _CURES.get(error.errno or 0, f"cannot be read: {error.strerror}")
        raise TabletError(f"{path}: {cure.format(path=path)}") from error


def _open(path: str) -> "InputDevice[str]":
    try:
        from evdev import InputDevice
    except ImportError as error:
        raise TabletError(
            f"{path}: evdev sources need Linux and the evdev package; write on the browser pad"
        ) from error
    with _explained(path):
        return InputDevice(path, readonly=True)


def _decoder_for(
    path: str, device: "InputDevice[str]", page_mm: tuple[float, float]
) -> EvdevDecoder:
    capabilities = device.capabilities(absinfo=False)
    keys = capabilities.get(EV_KEY, [])
    infos = {code: device.absinfo(code) for code in capabilities.get(EV_ABS, [])}
    axes = {code: Axis(info.min, info.max, info.resolution) for code, info in infos.items()}
    if reason := why_not_a_pen(keys, axes):
        raise TabletError(f"{path}: {device.name!r} is not a pen: {reason}; {_WHERE_TO_LOOK}")
    return EvdevDecoder(keys, axes, page_mm)


def _use_monotonic_clock(device: "InputDevice[str]") -> None:
    import fcntl  # absent on Windows

    fcntl.ioctl(device.fd, _EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))


def _catch_up(device: "InputDevice[str]", decoder: EvdevDecoder) -> None:
    # Queued events are older than the state read next: a mix of the two is a point never drawn.
    while _waiting_events(device):
        pass
    axes = device.capabilities(absinfo=False)[EV_ABS]
    decoder.set_state(device.active_keys(), {code: device.absinfo(code).value for code in axes})


def _waiting_events(device: "InputDevice[str]") -> list["InputEvent"]:
    with suppress(BlockingIOError):
        return list(device.read())
    return []


def _reports(path: str, device: "InputDevice[str]", decoder: EvdevDecoder) -> Iterator[Report]:
    with _explained(path):
        while events := _waiting_events(device):
            for event in events:
                if report := decoder.feed(event.timestamp(), event.type, event.code, event.value):
                    yield report
            if decoder.needs_state:
                _catch_up(device, decoder)
