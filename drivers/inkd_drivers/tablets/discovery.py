"""Which tablets are plugged in, and through which nodes to read each. Only sysfs is read."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from inkd_drivers.tablets import evdev_codec, sysfs
from inkd_drivers.tablets.evdev_codec import ABS_MT_POSITION_X, BTN_TOOL_PEN, EV_ABS, EV_KEY, Axis
from inkd_drivers.tablets.hid.codec import mode_to_switch_on, why_not_a_hid_pen
from inkd_drivers.tablets.sysfs import EventNode, HidrawNode

TabletNode = EventNode | HidrawNode

# Wacom (two), Huion and Gaomon, XP-Pen and Ugee, UC-Logic, VEIKK, Waltop, Hanvon, Aiptek.
_TABLET_MAKERS = {0x056A, 0x0531, 0x256C, 0x28BD, 0x5543, 0x2FEB, 0x172F, 0x0B57, 0x08CA}
_TABLET_WORDS = re.compile(r"\b(pen ?tablet|graphics? tablet|pen|stylus)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Device:
    """The nodes of one physical device, be it a tablet or not."""

    events: tuple[EventNode, ...]
    hidraws: tuple[HidrawNode, ...]
    pens: tuple[TabletNode, ...]  # a tablet speaks through one at a time, depending on its mode

    @property
    def nodes(self) -> tuple[TabletNode, ...]:
        return self.events + self.hidraws

    @property
    def main(self) -> TabletNode:
        """The node that names the device."""
        return (self.pens or self.hidraws or self.events)[0]

    @property
    def label(self) -> str:
        return f"{self.main.name} ({self.main.vendor:04x}:{self.main.product:04x})"

    @property
    def pads(self) -> tuple[EventNode, ...]:
        return tuple(filter(is_pad, self.events))

    @property
    def is_from_a_tablet_maker(self) -> bool:
        return self.main.vendor in _TABLET_MAKERS

    @property
    def is_unknown_tablet(self) -> bool:
        """It has no pen that inkd can read, but its maker or name is a tablet's."""
        # A tablet's touch surface or remote can be a USB device of its own.
        if self.pens or self.pads or any(map(_is_touch, self.events)):
            return False
        return bool(self.hidraws) and _sounds_like_a_tablet(self.main)

    def companions_of(self, pen: TabletNode) -> tuple[str, ...]:
        """What is opened with a pen: its pad, or for hidraw the nodes that move the pointer."""
        if isinstance(pen, HidrawNode):
            siblings = [node for node in self.events if node.interface == pen.interface]
            nodes = [node for node in siblings if _is_pen(node)]
        else:
            # Only the first pen takes the pads, or each key would count twice.
            nodes = list(self.pads) if pen == self.main else []
        return tuple(node.path for node in nodes if is_permitted(node))

    def node_at(self, path: str) -> TabletNode | None:
        """`path` may be a link, as those in /dev/input/by-id are."""
        target = os.path.realpath(path)
        return next((node for node in self.nodes if os.path.realpath(node.path) == target), None)


class Whereabouts:
    """Follows a node that was named by its path: after a replug, Linux may give it another."""

    def __init__(self, path: str) -> None:
        self._path = path
        found = find_node(path)
        self._marks = found and _marks_of(found[1])

    def among(self, devices: list[Device]) -> tuple[Device, TabletNode] | None:
        """The same model in the same USB socket, or else whatever has the path now."""
        at_path = _node_at(self._path, devices)
        # Two interfaces of one tablet can look alike, so the path comes first.
        nodes = [at_path] if at_path else []
        nodes += [(device, node) for device in devices for node in device.nodes]
        return next((found for found in nodes if _marks_of(found[1]) == self._marks), at_path)


def _marks_of(node: TabletNode) -> tuple[object, ...]:
    declared = node.descriptor if isinstance(node, HidrawNode) else node.capabilities
    return sysfs.physical_device(node), node.name, node.vendor, node.product, declared


def find_devices() -> list[Device]:
    nodes: list[TabletNode] = [*sysfs.event_nodes(), *sysfs.hidraw_nodes()]
    groups: dict[Path, list[TabletNode]] = defaultdict(list)
    for node in nodes:
        groups[sysfs.physical_device(node)].append(node)
    return [_device_of(group) for group in groups.values()]


def find_tablets() -> list[Device]:
    """Unknown ones too: those have no `pens`."""
    return [device for device in find_devices() if device.pens or device.is_unknown_tablet]


def find_node(path: str) -> tuple[Device, TabletNode] | None:
    return _node_at(path, find_devices())


def _node_at(path: str, devices: list[Device]) -> tuple[Device, TabletNode] | None:
    for device in devices:
        if node := device.node_at(path):
            return device, node
    return None


def is_permitted(node: TabletNode) -> bool:
    # A hidraw node is also written to, to switch the tablet's mode.
    return os.access(node.path, os.R_OK | (os.W_OK if isinstance(node, HidrawNode) else 0))


def why_no_pen(node: TabletNode) -> str | None:
    if isinstance(node, HidrawNode):
        return why_not_a_hid_pen(node.descriptor, node.vendor, node.product)
    return evdev_codec.why_not_a_pen(node.capabilities[EV_KEY], _axes(node))


def is_keyboard(node: EventNode) -> bool:
    return evdev_codec.can_type(node.capabilities[EV_KEY])


def is_pad(node: EventNode) -> bool:
    return evdev_codec.is_pad(node.capabilities[EV_KEY], _axes(node))


def _axes(node: EventNode) -> dict[int, Axis]:
    # sysfs gives no ranges; opening the node checks those.
    return dict.fromkeys(node.capabilities[EV_ABS], Axis(0, 1))


def _is_pen(node: TabletNode) -> bool:
    return why_no_pen(node) is None


def _is_touch(node: EventNode) -> bool:
    return ABS_MT_POSITION_X in node.capabilities[EV_ABS]


def _sounds_like_a_tablet(node: TabletNode) -> bool:
    return node.vendor in _TABLET_MAKERS or bool(_TABLET_WORDS.search(node.name))


def _device_of(nodes: list[TabletNode]) -> Device:
    events = tuple(node for node in nodes if isinstance(node, EventNode))
    hidraws = tuple(node for node in nodes if isinstance(node, HidrawNode))
    usable = list(filter(_is_pen, events))
    pens = [node for node in usable if BTN_TOOL_PEN in node.capabilities[EV_KEY]]
    # A pen that poses as a mouse looks like some touch screens, which must not be grabbed.
    posing = [node for node in usable if node not in pens and (pens or _sounds_like_a_tablet(node))]
    raw = tuple(filter(_is_pen, hidraws))
    # A vendor mode silences the tablet's other interfaces, so it is the last resort.
    plain = tuple(n for n in raw if not mode_to_switch_on(n.descriptor, n.vendor, n.product))
    return Device(events, hidraws, (*pens, *posing) or plain or raw)
