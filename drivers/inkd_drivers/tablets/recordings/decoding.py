"""Plays a recording through the decoders that live tablets use."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_codec import (
    ABS_X,
    ABS_Y,
    BTN_TOOL_LENS,
    BTN_TOOL_PEN,
    BTN_TOUCH,
    EV_ABS,
    EV_KEY,
    EV_SYN,
    SYN_DROPPED,
    SYN_REPORT,
    EvdevDecoder,
    why_not_a_pen,
)
from inkd_drivers.tablets.recordings.evemu import EvemuRecording, InputEvent, read_evemu
from inkd_drivers.tablets.recordings.hid_recorder import HidRecording, read_hid
from inkd_drivers.tablets.recordings.lines import tagged_lines
from inkd_drivers.tablets.tablet import TabletEvent, TabletInfo

WACOM = 0x056A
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
            name = device.name or "a device with no name"
            refusals.append(f"{name} ({device.vendor:04x}:{device.product:04x}): {error}")
    if not pens:
        raise TabletError("holds no pen that inkd can decode. " + ". ".join(refusals))
    return pens


def decode_recording(data: bytes) -> tuple[TabletInfo, Iterator[TabletEvent]]:
    """The pen that says most, for a caller that follows only one."""
    info, events = max(decode_pens(data), key=lambda pen: len(pen.events))
    return info, iter(events)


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
    from inkd_drivers.tablets.hid import HidDecoder, why_not_a_hid_pen

    if reason := why_not_a_hid_pen(device.descriptor, device.vendor, device.product):
        raise TabletError(reason)
    decoder = HidDecoder(
        device.descriptor, device.name, device.vendor, device.product, device.usb_strings
    )
    events = (decoder.feed(t_s, report) for t_s, report in device.reports)
    return RecordedPen(decoder.info, [event for event in events if event is not None])


def _evdev(device: EvemuRecording) -> RecordedPen:
    if reason := why_not_a_pen(device.keys, device.axes):
        raise TabletError(reason)
    decoder = EvdevDecoder(device.name, device.vendor, device.product, device.keys, device.axes)
    held: set[int] = set()
    if not any(kind == EV_KEY and code in _TOOLS for _, kind, code, _ in device.events):
        held.add(BTN_TOOL_PEN)  # near from start to end
    decoded = []
    for run in _unbroken_runs(device.events):
        held, position = _state_before(run, held)
        decoder.set_state(held, position)
        decoded += [decoder.feed(*event) for event in run]
        for _, kind, code, value in run:
            if kind == EV_KEY:
                (held.add if value else held.discard)(code)
    return RecordedPen(decoder.info, [event for event in decoded if event is not None])


def _unbroken_runs(events: list[InputEvent]) -> Iterator[list[InputEvent]]:
    """Each run ends where the kernel dropped events. The rest of that frame is left out."""
    run: list[InputEvent] = []
    is_torn = False
    for event in events:
        if is_torn:
            is_torn = event[1:3] != (EV_SYN, SYN_REPORT)
            continue
        run.append(event)
        if event[1:3] == (EV_SYN, SYN_DROPPED):
            yield run
            run, is_torn = [], True
    yield run


def _state_before(run: list[InputEvent], held: set[int]) -> tuple[set[int], dict[int, int]]:
    """A live node is asked for its state. Here it is inferred, since only changes are recorded."""
    first = {(kind, code): value for _, kind, code, value in reversed(run)}
    keys = dict.fromkeys(held - {BTN_TOUCH}, True)
    keys |= {code: not value for (kind, code), value in first.items() if kind == EV_KEY}
    position = {code: first[EV_ABS, code] for code in (ABS_X, ABS_Y) if (EV_ABS, code) in first}
    return {code for code, is_held in keys.items() if is_held}, position
