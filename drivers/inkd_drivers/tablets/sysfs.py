"""What Linux says of its input devices in sysfs, which anyone may read. No node is opened."""

import os
import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from inkd_drivers.tablets.names import printable

# The kernel prints a bitmap in the reader's own longs: 32 bits for a 32-bit Python on any kernel.
WORD_BITS = 8 * struct.calcsize("l")
_CAPABILITY_FILES = {"ev": 0, "key": 1, "rel": 2, "abs": 3, "msc": 4}

AnyNode = TypeVar("AnyNode", bound="Node")


@dataclass(frozen=True)
class Node:
    path: str
    name: str
    bus: int
    vendor: int
    product: int
    interface: Path  # in sysfs: the HID device, port or virtual device that it belongs to


@dataclass(frozen=True)
class EventNode(Node):
    version: int
    capabilities: Mapping[int, frozenset[int]]  # codes by event type; under 0, the types

    @property
    def spec(self) -> str:
        return f"evdev:{self.path}"


@dataclass(frozen=True)
class HidrawNode(Node):
    descriptor: bytes

    @property
    def spec(self) -> str:
        return f"hid:{self.path}"


def device_root() -> Path:
    """The folder that holds sys/ and dev/."""
    return Path(os.environ.get("INKD_DEVICE_ROOT", "/"))


def has_input_devices() -> bool:
    return (device_root() / "sys/class/input").is_dir()


def fingerprint() -> list[set[str]]:
    """Cheap, and changed by any replug: node names are reused, but input and HID numbers never."""
    root, listings = device_root(), []
    for folder in ("sys/class/input", "sys/class/hidraw", "sys/bus/hid/devices"):
        with suppress(OSError):
            listings.append(set(os.listdir(f"{root}/{folder}")))  # noqa: PTH208 (names are enough)
    return listings


def event_nodes() -> list[EventNode]:
    return _read_each("input/event*", _event_node)


def hidraw_nodes() -> list[HidrawNode]:
    return _read_each("hidraw/hidraw*", _hidraw_node)


def physical_device(node: Node) -> Path:
    """The USB device of a node on one of its interfaces; otherwise the node's own parent."""
    # No further up: a Bluetooth tablet lies below a USB adapter, along with keyboards.
    for folder in (node.interface, node.interface.parent):
        if (folder / "bInterfaceNumber").exists():
            return folder.parent
    return node.interface


def bits_of(bitmap: str, word_bits: int = WORD_BITS) -> frozenset[int]:
    """A bitmap is hexadecimal words without padding, the highest first."""
    words = [int(word, 16) for word in reversed(bitmap.split())]
    return frozenset(
        place * word_bits + bit
        for place, word in enumerate(words)
        for bit in range(word.bit_length())
        if word >> bit & 1
    )


def _read_each(pattern: str, read: Callable[[Path], AnyNode]) -> list[AnyNode]:
    links = (device_root() / "sys/class").glob(pattern)
    nodes = []
    for link in sorted(links, key=lambda link: (len(link.name), link.name)):
        with suppress(OSError, ValueError, KeyError):  # unplugged while it was being read
            nodes.append(read(link))
    return nodes


def _event_node(link: Path) -> EventNode:
    device = (link / "device").resolve()
    bus, vendor, product, version = (
        int(_text(device / "id" / field), 16)
        for field in ("bustype", "vendor", "product", "version")
    )
    capabilities = {
        kind: bits_of(_text(device / "capabilities" / name))
        for name, kind in _CAPABILITY_FILES.items()
    }
    parent = device / "device"  # one made through uinput has none
    interface = parent.resolve() if parent.exists() else device
    path, name = str(device_root() / "dev/input" / link.name), _name(_text(device / "name"))
    return EventNode(path, name, bus, vendor, product, interface, version, capabilities)


def _hidraw_node(link: Path) -> HidrawNode:
    device = (link / "device").resolve()
    # Backward, so that a line break in the name cannot replace the HID_ID above it.
    lines = reversed(_text(device / "uevent").split("\n"))
    fields = dict(line.partition("=")[::2] for line in lines)
    bus, vendor, product = (int(number, 16) for number in fields["HID_ID"].split(":"))
    path, name = str(device_root() / "dev" / link.name), _name(fields["HID_NAME"])
    descriptor = (device / "report_descriptor").read_bytes()
    return HidrawNode(path, name, bus, vendor, product, device, descriptor)


def _text(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


def _name(text: str) -> str:
    return printable(text) or "Unnamed device"
