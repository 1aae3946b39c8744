"""The text of evemu-record: what an evdev node declares, and its events."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from inkd_drivers.tablets.evdev_codec import EV_KEY, EV_SYN, Axis
from inkd_drivers.tablets.names import printable
from inkd_drivers.tablets.recordings.lines import (
    check_device_count,
    read_lines,
    seconds,
    uncommented,
)

InputEvent = tuple[float, int, int, int]  # time, kind, code, value

_ROW_BYTES = 8
_KEY_BYTES = 96  # KEY_CNT bits
_INT32 = range(-(2**31), 2**31)


@dataclass(slots=True)
class EvemuRecording:
    name: str = ""
    vendor: int = 0
    product: int = 0
    key_bitmap: bytes = b""
    axes: dict[int, Axis] = field(default_factory=dict)
    events: list[InputEvent] = field(default_factory=list)

    @property
    def keys(self) -> set[int]:
        bits = int.from_bytes(self.key_bitmap, "little")
        return {code for code in range(bits.bit_length()) if bits >> code & 1}


def evemu_heading(
    name: str,
    bus: int,
    vendor: int,
    product: int,
    version: int,
    capabilities: Mapping[int, Collection[int]],
    axes: Mapping[int, Axis],
    properties: Collection[int] = (),
) -> str:
    """Whole lines, each with its newline. `capabilities` has the codes of each kind of event."""
    lines = [
        "# EVEMU 1.3",
        f"N: {printable(name)}",
        f"I: {bus:04x} {vendor:04x} {product:04x} {version:04x}",
        *(f"P: {row}" for row in _bitmap_rows(properties)),
    ]
    # The kernel's bitmap for kind 0 lists the kinds.
    for kind, codes in sorted({**capabilities, EV_SYN: {EV_SYN, *capabilities}}.items()):
        lines += [f"B: {kind:02x} {row}" for row in _bitmap_rows(codes)]
    for code, axis in sorted(axes.items()):
        lines.append(f"A: {code:02x} {axis.minimum} {axis.maximum} 0 0 {axis.resolution}")
    return "\n".join(lines) + "\n"


def evemu_line(t_s: float, kind: int, code: int, value: int) -> str:
    return f"E: {t_s:.6f} {kind:04x} {code:04x} {value:04d}\n"


def read_evemu(data: bytes) -> list[EvemuRecording]:
    """One recording, or several where files were joined end to end."""
    devices: list[EvemuRecording] = []

    def take(tag: str, text: str) -> None:
        if tag == "N":
            devices.append(EvemuRecording(printable(text)))
            check_device_count(len(devices))
        elif tag in "EIBA":
            if not devices:
                raise ValueError
            _take_fields(devices[-1], tag, uncommented(text).split())

    read_lines(data, take)
    return devices


def _take_fields(device: EvemuRecording, tag: str, fields: list[str]) -> None:
    match tag, fields:
        case "E", [time, kind, code, value]:
            device.events.append((seconds(time), int(kind, 16), int(code, 16), _int32(value)))
        case "I", [_bus, vendor, product, _version]:
            device.vendor, device.product = int(vendor, 16), int(product, 16)
        case "B", [kind, *row] if len(row) == _ROW_BYTES:
            if int(kind, 16) == EV_KEY:
                device.key_bitmap = (device.key_bitmap + bytes.fromhex(" ".join(row)))[:_KEY_BYTES]
        # The resolution came with version 1.2.
        case "A", [code, minimum, maximum, _fuzz, _flat, *resolution] if len(resolution) <= 1:
            device.axes[int(code, 16)] = Axis(*map(_int32, [minimum, maximum, *resolution]))
        case _:
            raise ValueError


def _int32(text: str) -> int:
    if (value := int(text)) not in _INT32:
        raise ValueError
    return value


def _bitmap_rows(codes: Collection[int]) -> list[str]:
    rows = max(codes, default=0) // (8 * _ROW_BYTES) + 1
    data = sum(1 << code for code in set(codes)).to_bytes(rows * _ROW_BYTES, "little")
    return [data[start : start + _ROW_BYTES].hex(" ") for start in range(0, len(data), _ROW_BYTES)]
