"""Plays a recording through the decoders that live tablets use."""

from collections.abc import Sequence
from typing import NamedTuple

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_codec import (
    ABS_X,
    ABS_Y,
    BTN_TOOL_LENS,
    BTN_TOOL_PEN,
    EV_ABS,
    EV_KEY,
    EvdevDecoder,
    why_not_a_pen,
)
from inkd_drivers.tablets.hid.codec import HidDecoder
from inkd_drivers.tablets.recordings.evemu import EvemuRecording, InputEvent, read_evemu
from inkd_drivers.tablets.recordings.hid_recorder import HidRecording, read_hid
from inkd_drivers.tablets.recordings.lines import tagged_lines
from inkd_drivers.tablets.tablet import TabletEvent, TabletInfo

_TOOLS = range(BTN_TOOL_PEN, BTN_TOOL_LENS + 1)


class RecordedPen(NamedTuple):
    info: TabletInfo
    events: list[TabletEvent]


def decode_pens(data: bytes) -> list[RecordedPen]:
    """Every pen in a recording of either kind. If there is none, the error says what there is."""
    pens, refusals = [], []
    for device in _devices(data):
        try:
            pens.append(_hid(device) if isinstance(device, HidRecording) else _evdev(device))
        except TabletError as error:
            refusals.append(f"{device.name!r} ({device.vendor:04x}:{device.product:04x}): {error}")
    if not pens:
        if isinstance(device, HidRecording):
            refusals.append("If it is a pen, record it through evdev: inkd record -o pen.evemu")
        raise TabletError("holds no pen that inkd can decode. " + ". ".join(refusals))
    return pens


def _devices(data: bytes) -> Sequence[HidRecording | EvemuRecording]:
    first = next((tag for tag, _ in tagged_lines(data) if tag in ("R", "B", "E")), None)
    if first == "E":
        raise TabletError(
            "has events but no description of the device above them: keep the recorder's whole "
            "output, or put the output of evemu-describe first"
        )
    if devices := first and (read_hid(data) if first == "R" else read_evemu(data)):
        return devices
    raise TabletError("is not the UTF-8 text of hid-recorder, evemu-record or `inkd record`")


def _hid(device: HidRecording) -> RecordedPen:
    decoder = HidDecoder(
        device.descriptor, device.name, device.vendor, device.product, device.usb_strings
    )
    events = (decoder.feed(t_s, report) for t_s, report in device.reports)
    return RecordedPen(decoder.info, [event for event in events if event is not None])


def _evdev(device: EvemuRecording) -> RecordedPen:
    if reason := why_not_a_pen(device.keys, device.axes):
        raise TabletError(reason)
    decoder = EvdevDecoder(device.name, device.vendor, device.product, device.keys, device.axes)
    decoder.set_state(*_opening_state(device.events))
    events = (decoder.feed(*event) for event in device.events)
    return RecordedPen(decoder.info, [event for event in events if event is not None])


def _opening_state(events: list[InputEvent]) -> tuple[set[int], dict[int, int]]:
    """A live node is asked for its state. Here it is inferred, since only changes are recorded."""
    first = {(kind, code): value for _, kind, code, value in reversed(events)}
    held = {code for (kind, code), value in first.items() if kind == EV_KEY and not value}
    if not any((EV_KEY, tool) in first for tool in _TOOLS):
        held.add(BTN_TOOL_PEN)  # near from start to end
    return held, {code: first[EV_ABS, code] for code in (ABS_X, ABS_Y) if (EV_ABS, code) in first}
