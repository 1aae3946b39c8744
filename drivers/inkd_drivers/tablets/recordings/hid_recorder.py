"""The text of hid-recorder: the descriptor and raw reports of one or more HID interfaces."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from inkd_drivers.tablets.names import printable
from inkd_drivers.tablets.recordings.lines import (
    COMMENT,
    check_device_count,
    read_lines,
    seconds,
    uncommented,
)

# Not hid-recorder's own: the parameters of a UC-Logic tablet, which no report holds.
_USB_STRING = re.compile(r"\s*usb-string\s+(\d+):((?:\s+[0-9a-fA-F]{2})+)")


@dataclass(slots=True)
class HidRecording:
    descriptor: bytes = b""
    name: str = ""
    vendor: int = 0
    product: int = 0
    usb_strings: dict[int, bytes] = field(default_factory=dict)
    reports: list[tuple[float, bytes]] = field(default_factory=list)


def hid_heading(descriptor: bytes, name: str, bus: int, vendor: int, product: int) -> str:
    """Whole lines, each with its newline."""
    return (
        f"R: {len(descriptor)} {descriptor.hex(' ')}\n"
        f"N: {printable(name)}\n"
        f"I: {bus:x} {vendor:04x} {product:04x}\n"
    )


def hid_line(t_s: float, report: bytes) -> str:
    """`t_s` counts from the first report: hid-replay waits that long."""
    return f"E: {t_s:013.6f} {len(report)} {report.hex(' ')}\n"


def read_hid(data: bytes) -> list[HidRecording]:
    devices: defaultdict[int, HidRecording] = defaultdict(HidRecording)
    index = 0

    def take(tag: str, text: str) -> None:
        nonlocal index
        if tag == "E":
            time, report = text.split(maxsplit=1)
            if not devices[index].descriptor:
                raise ValueError
            devices[index].reports.append((seconds(time), _counted_bytes(report)))
        elif tag == COMMENT:
            if found := _USB_STRING.fullmatch(text):
                devices[index].usb_strings[int(found[1])] = bytes.fromhex(found[2])
        elif tag == "D":
            index = int(uncommented(text))
        elif tag == "R":
            # Files joined end to end would have one tablet's reports read as another's.
            if devices[index].descriptor:
                raise ValueError
            devices[index].descriptor = _counted_bytes(text)
        elif tag == "N":
            devices[index].name = printable(text)
        elif tag == "I":
            _bus, vendor, product = (int(word, 16) for word in uncommented(text).split())
            # Old recorders print ids from 8000 up with their sign extended.
            devices[index].vendor, devices[index].product = vendor & 0xFFFF, product & 0xFFFF
        check_device_count(len(devices))

    read_lines(data, take)
    return [device for device in devices.values() if device.descriptor]


def _counted_bytes(text: str) -> bytes:
    count, *digits = uncommented(text).split(maxsplit=1)
    data = bytes.fromhex("".join(digits))
    if len(data) != int(count):
        raise ValueError
    return data
