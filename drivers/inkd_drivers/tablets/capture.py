"""Writes down what a node sends, undecoded, as evemu or hid-recorder text. Never a typed key."""

import asyncio
import errno
import io
import os
import time
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from typing import IO

from inkd_drivers.tablets.discovery import Device, TabletNode, is_keyboard, is_pad
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_codec import EV_ABS, EV_KEY, EV_SYN, SYN_REPORT
from inkd_drivers.tablets.evdev_device import OpenNode
from inkd_drivers.tablets.hid.declared import keyboard_reports
from inkd_drivers.tablets.hid.descriptor import MAX_REPORT_BYTES, parse_descriptor
from inkd_drivers.tablets.recordings.evemu import evemu_heading, evemu_line
from inkd_drivers.tablets.recordings.hid_recorder import hid_heading, hid_line
from inkd_drivers.tablets.sysfs import EventNode, HidrawNode

_DIGITIZER_PAGES = (0x0D, 0xFF0D)


class Capture:
    """One node's recording. The file is whole whenever `run` ends."""

    def __init__(self, device: Device, node: TabletNode, file: IO[bytes], max_bytes: int) -> None:
        if reason := why_not_recorded(device, node):
            raise TabletError(f"{node.path}: {node.name!r} is not recorded: {reason}")
        self.node = node
        self.reports = 0
        self._device = device
        self._file = file
        self._max_bytes = max_bytes

    async def run(self) -> None:
        """Until it is cancelled, the tablet is unplugged, or the file is full."""
        try:
            if isinstance(self.node, EventNode):
                await self._copy_events(self.node)
            else:
                await self._copy_reports(self.node)
        except OSError as error:
            if error.errno not in (errno.ENODEV, errno.EIO):
                raise TabletError(f"{self.node.path}: {error.strerror}") from error

    async def _copy_events(self, node: EventNode) -> None:
        with closing(OpenNode(node.path)) as opened:
            device, axes = opened.device, opened.axes
            ids = node.bus, node.vendor, node.product, node.version
            self._write(
                evemu_heading(node.name, *ids, node.capabilities, axes, device.input_props())
            )
            # Only changes are sent, so the recording opens with the state that they change.
            held_keys, values = opened.catch_up()
            state = [(EV_ABS, *axis) for axis in values.items()]
            state += [(EV_KEY, key, 1) for key in held_keys]
            self._write("".join(evemu_line(0, *event) for event in [*state, (EV_SYN, 0, 0)]))
            start_s, frame = None, ""
            async for _ in self._while_there_is_room(device.fd):
                with suppress(BlockingIOError):
                    for event in device.read():
                        start_s = start_s or event.timestamp()
                        t_s = event.timestamp() - start_s
                        frame += evemu_line(t_s, event.type, event.code, event.value)
                        if (event.type, event.code) == (EV_SYN, SYN_REPORT):
                            self._keep(frame)
                            frame = ""

    async def _copy_reports(self, node: HidrawNode) -> None:
        wanted, start_s = _safe_first_bytes(self._device, node), None
        with io.FileIO(os.open(node.path, os.O_RDONLY | os.O_NONBLOCK)) as file:
            self._write(
                hid_heading(node.descriptor, node.name, node.bus, node.vendor, node.product)
            )
            async for _ in self._while_there_is_room(file.fileno()):
                report, now_s = file.read(MAX_REPORT_BYTES), time.monotonic()
                if report == b"":
                    return
                if report and report[0] in wanted:
                    start_s = start_s or now_s
                    self._keep(hid_line(now_s - start_s, report))

    async def _while_there_is_room(self, fd: int) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        while self._file.tell() < self._max_bytes:
            readable = asyncio.Event()
            loop.add_reader(fd, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(fd)
            yield

    def _write(self, text: str) -> None:
        self._file.write(text.encode())

    def _keep(self, text: str) -> None:
        self._write(text)
        self.reports += 1


def why_not_recorded(device: Device, node: TabletNode) -> str | None:
    if isinstance(node, EventNode):
        if is_keyboard(node):
            return "it is a keyboard"
        is_of_a_tablet = device.pens or device.is_unknown_tablet or is_pad(node)
        points = bool(node.capabilities[EV_ABS])
        return None if is_of_a_tablet or points else "it is no part of a tablet"
    return None if _safe_first_bytes(device, node) else "its reports may hold a keyboard's keys"


def is_grabbed(node: TabletNode) -> bool:
    """Whether another program keeps its events to itself. Only trying to grab it tells."""
    if isinstance(node, EventNode) and not is_keyboard(node):
        from evdev import InputDevice

        try:
            with closing(InputDevice(node.path)) as device:
                device.grab()  # which closing undoes
        except (OSError, UnicodeDecodeError) as error:
            return getattr(error, "errno", None) == errno.EBUSY
    return False


def _safe_first_bytes(device: Device, node: HidrawNode) -> set[int]:
    """A report begins with its ID, if the device numbers them."""
    keyboards = [event for event in device.events if is_keyboard(event)]
    try:
        descriptor = parse_descriptor(node.descriptor)
    except TabletError:
        return set(range(256)) if device.is_from_a_tablet_maker and not keyboards else set()
    typing = keyboard_reports(descriptor)
    if not (typing or keyboards):
        return set(range(256))
    if device.is_from_a_tablet_maker:
        # A vendor mode sends reports that are not declared.
        safe = set(range(256)) - set(typing)
    else:
        # A keyboard's own vendor reports can spell out its keys, so only the pen's are kept.
        pens = [field for field in descriptor.inputs if field.usage >> 16 in _DIGITIZER_PAGES]
        safe = {field.report_id for field in pens} - set(typing)
    if any(descriptor.input_bytes):
        return safe
    return set(range(256)) if 0 in safe else set()
