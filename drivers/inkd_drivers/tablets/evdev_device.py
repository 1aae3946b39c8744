"""Reads a pen's event node, and those of its pad, on the asyncio loop."""

import asyncio
import errno
import logging
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_codec import (
    EV_ABS,
    EV_KEY,
    Axis,
    EvdevDecoder,
    PadDecoder,
    why_not_a_pen,
)
from inkd_drivers.tablets.tablet import Tablet, TabletEvent

if TYPE_CHECKING:
    from evdev import InputDevice, InputEvent

_EVIOCSCLOCKID = 0x400445A0
_WHERE_TO_LOOK = "`inkd devices` lists the pens"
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
    errno.ENODEV: "the tablet was unplugged; plug it in again",
    errno.EBUSY: "another program has grabbed it, such as a second inkd, evtest or a remapper, "
    "and is given all that the pen does; stop that program (`fuser -v {path}` names it)",
}

log = logging.getLogger(__name__)


class OpenNode:
    """An open node. Its errors name it, and the cure."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.device = _open(path)
        self._is_grabbed = False
        with ExitStack() as on_failure, _explained(path):
            on_failure.callback(self.close)
            capabilities = self.device.capabilities(absinfo=False)
            infos = {code: self.device.absinfo(code) for code in capabilities.get(EV_ABS, [])}
            use_monotonic_clock(self.device)
            on_failure.pop_all()
        self.keys = set(capabilities.get(EV_KEY, []))
        self.axes = {
            code: Axis(info.min, info.max, info.resolution) for code, info in infos.items()
        }

    def grab(self, is_grabbed: bool) -> None:
        if is_grabbed != self._is_grabbed:
            with _explained(self.path):
                (self.device.grab if is_grabbed else self.device.ungrab)()
            self._is_grabbed = is_grabbed

    def close(self) -> None:
        """The kernel ends a grab with its file, even if the process is killed."""
        self.device.close()

    def catch_up(self, decoder: EvdevDecoder | PadDecoder) -> None:
        with _explained(self.path):
            # Queued events are older than the state read next: a mix is a point never drawn.
            while self._waiting_events():
                pass
            values = {code: self.device.absinfo(code).value for code in self.axes}
            decoder.set_state(self.device.active_keys(), values)

    def pass_on(
        self, decoder: EvdevDecoder | PadDecoder, on_event: Callable[[TabletEvent], None]
    ) -> None:
        for event in self._waiting_events():
            if decoded := decoder.feed(event.timestamp(), event.type, event.code, event.value):
                on_event(decoded)
            if decoder.needs_state:
                self.catch_up(decoder)
                return

    def _waiting_events(self) -> list["InputEvent"]:
        try:
            return list(self.device.read())
        except BlockingIOError:
            return []
        except OSError as error:
            raise _with_cure(self.path, error) from error


class EvdevTablet:
    def __init__(self, pen: OpenNode, pads: list[OpenNode]) -> None:
        ids = pen.device.info
        self._pen, self._pads = pen, pads
        self._decoder = EvdevDecoder(pen.device.name, ids.vendor, ids.product, pen.keys, pen.axes)
        self.info = self._decoder.info

    async def read(self, on_event: Callable[[TabletEvent], None]) -> None:
        loop = asyncio.get_running_loop()
        failure: asyncio.Future[None] = loop.create_future()

        def on_readable(node: OpenNode, decoder: EvdevDecoder | PadDecoder) -> None:
            try:
                node.pass_on(decoder, on_event)
            except TabletError as error:
                loop.remove_reader(node.device.fd)
                if node is self._pen and not failure.done():
                    failure.set_exception(error)

        self._pen.catch_up(self._decoder)
        # A still pen is silent, and one that is down must not be grabbed from under the desktop.
        if (now := self._decoder.frame(time.monotonic())) and now.tip and now.pressure:
            on_event(now)
        loop.add_reader(self._pen.device.fd, on_readable, self._pen, self._decoder)
        for pad in self._pads:
            loop.add_reader(pad.device.fd, on_readable, pad, PadDecoder(pad.keys))
        try:
            await failure
        except TabletError:
            if leaving := self._decoder.leave(time.monotonic()):
                on_event(leaving)
            raise
        finally:
            for node in (self._pen, *self._pads):
                loop.remove_reader(node.device.fd)

    def grab(self, is_grabbed: bool) -> None:
        self._pen.grab(is_grabbed)
        for pad in self._pads:
            # A remapper that holds the pad keeps its keys, and the pen still writes.
            with suppress(TabletError):
                pad.grab(is_grabbed)

    def close(self) -> None:
        for node in (self._pen, *self._pads):
            node.close()


async def open_evdev(path: str, pad_paths: Iterable[str] = ()) -> Tablet:
    """Times are on the clock of `time.monotonic`. A pad that cannot be read is done without."""
    pen = OpenNode(path)
    if reason := why_not_a_pen(pen.keys, pen.axes):
        with closing(pen):
            name = pen.device.name
            raise TabletError(f"{path}: {name!r} is not a pen: {reason}; {_WHERE_TO_LOOK}")
    return EvdevTablet(pen, list(_open_pads(pad_paths)))


def _open_pads(paths: Iterable[str]) -> Iterator[OpenNode]:
    for path in paths:
        try:
            yield OpenNode(path)
        except TabletError as error:
            log.warning("The tablet's keys will do nothing. %s", error)


def _with_cure(path: str, error: OSError) -> TabletError:
    cure = _CURES.get(error.errno or 0, f"cannot be read: {error.strerror}")
    return TabletError(f"{path}: {cure.format(path=path)}")


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _with_cure(path, error) from error


def _open(path: str) -> "InputDevice[str]":
    try:
        from evdev import InputDevice
    except ImportError as error:
        raise TabletError(
            f"{path}: evdev sources need Linux and the evdev package; write on the browser pad"
        ) from error
    with _explained(path):
        return InputDevice(path, readonly=True)


def use_monotonic_clock(device: "InputDevice[str]") -> None:
    import fcntl  # absent on Windows

    fcntl.ioctl(device.fd, _EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
