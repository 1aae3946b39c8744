"""Reads a pen's event node, and those of its pad, on the asyncio loop."""

import errno
import logging
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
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
from inkd_drivers.tablets.names import printable
from inkd_drivers.tablets.reading import follow_pen, watching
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
            _use_monotonic_clock(self.device)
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

    def catch_up(self) -> tuple[list[int], dict[int, int]]:
        """The keys that are held now, and each axis's value."""
        with _explained(self.path):
            # Queued events are older than the state read next: a mix is a point never drawn.
            while self.waiting_events():
                pass
            values = {code: self.device.absinfo(code).value for code in self.axes}
            return self.device.active_keys(), values

    def pass_on(
        self, decoder: EvdevDecoder | PadDecoder, on_event: Callable[[TabletEvent], None]
    ) -> None:
        for event in self.waiting_events():
            if decoded := decoder.feed(event.timestamp(), event.type, event.code, event.value):
                on_event(decoded)
            if decoder.needs_state:
                decoder.set_state(*self.catch_up())
                return

    def waiting_events(self) -> list["InputEvent"]:
        try:
            return list(self.device.read())
        except BlockingIOError:
            return []
        except OSError as error:
            raise _with_cure(self.path, error) from error


class EvdevTablet:
    def __init__(self, pen: OpenNode, pads: list[OpenNode]) -> None:
        name, ids = printable(pen.device.name), pen.device.info
        self._pen, self._pads = pen, pads
        self._decoder = EvdevDecoder(name, ids.vendor, ids.product, pen.keys, pen.axes)
        self.info = self._decoder.info

    async def read(self, on_event: Callable[[TabletEvent], None]) -> None:
        pen, decoder = self._pen, self._decoder
        decoder.set_state(*pen.catch_up())
        # A still pen is silent, and one that is down must not be grabbed from under the desktop.
        if (now := decoder.frame(time.monotonic())) and now.tip and now.pressure:
            on_event(now)
        with ExitStack() as pads:
            for pad in self._pads:
                read_keys = partial(pad.pass_on, PadDecoder(pad.keys), on_event)
                pads.enter_context(watching(pad.device.fd, read_keys))
            read_pen = partial(pen.pass_on, decoder, on_event)
            await follow_pen(pen.device.fd, read_pen, decoder.leave, on_event)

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
    return EvdevTablet(pen, open_companions(pad_paths, "The tablet's keys will do nothing"))


def open_companions(paths: Iterable[str], loss: str) -> list[OpenNode]:
    """The pen writes without them, so the `loss` of one is only logged."""
    nodes = []
    for path in paths:
        try:
            nodes.append(OpenNode(path))
        except TabletError as error:
            log.warning("%s. %s", loss, error)
    return nodes


def _with_cure(path: str, error: OSError) -> TabletError:
    cure = _CURES.get(error.errno or 0, f"cannot be read: {error.strerror}")
    return TabletError(f"{path}: {cure.format(path=path)}")


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _with_cure(path, error) from error
    except SystemError as error:  # how evdev's active_keys fails
        raise TabletError(f"{path}: {_CURES[errno.ENODEV]}") from error
    except UnicodeDecodeError as error:
        raise TabletError(
            f"{path}: its name is not UTF-8, which the evdev package cannot take; "
            "name its hid: node as the source; " + _WHERE_TO_LOOK
        ) from error


def _open(path: str) -> "InputDevice[str]":
    try:
        from evdev import InputDevice
    except ImportError as error:
        raise TabletError(
            f"{path}: evdev sources need Linux and the evdev package; write on the browser pad"
        ) from error
    with _explained(path):
        return InputDevice(path)  # `readonly` is newer than Debian's evdev, which a Pi may use


def _use_monotonic_clock(device: "InputDevice[str]") -> None:
    import fcntl  # absent on Windows

    fcntl.ioctl(device.fd, _EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
