"""Opens a tablet by its spec, with the nodes that go with it, or says what stands in the way."""

import asyncio
import shlex
from pathlib import Path

from inkd_drivers.tablets.discovery import Device, TabletNode, find_node, is_permitted, why_no_pen
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.evdev_device import open_evdev
from inkd_drivers.tablets.hid.device import open_hid
from inkd_drivers.tablets.hid.switching import why_not_switched
from inkd_drivers.tablets.serial import open_isdv4, open_wacom4
from inkd_drivers.tablets.sysfs import HidrawNode
from inkd_drivers.tablets.tablet import Tablet

SPECS = "evdev:PATH, hid:PATH, isdv4:PORT or wacom4:PORT"
_SEE_DEVICES = "`inkd devices` lists the tablets and their sources"


async def open_tablet(spec: str) -> Tablet:
    match spec.split(":", 1):
        case ["isdv4", port] if port:
            return await open_isdv4(port)
        case ["wacom4", port] if port:
            return await open_wacom4(port)
    return await open_node(*await asyncio.to_thread(locate, spec))


def locate(spec: str) -> tuple[Device, TabletNode]:
    """The node that an evdev: or hid: spec names, which stays unopened."""
    kind, _, path = spec.partition(":")
    if kind not in ("evdev", "hid") or not path:
        raise TabletError(f"unknown tablet {spec!r}: use {SPECS}; {_SEE_DEVICES}")
    if not Path(path).exists():
        raise TabletError(f"{path}: there is no such node; plug the tablet in; {_SEE_DEVICES}")
    if (found := find_node(path)) is None:
        raise TabletError(f"{path}: is not an input event or hidraw node of Linux; {_SEE_DEVICES}")
    if not found[1].spec.startswith(kind):
        raise TabletError(f"{path}: is another kind of node; name it as {found[1].spec}")
    return found


async def open_node(device: Device, node: TabletNode) -> Tablet:
    if reason := why_no_pen(node):
        raise TabletError(f"{node.path}: {node.name!r} is not a pen: {reason}; {_SEE_DEVICES}")
    check_open_to_us(node)
    open_driver = open_hid if isinstance(node, HidrawNode) else open_evdev
    return await open_driver(node.path, device.companions_of(node))


def check_open_to_us(node: TabletNode) -> None:
    if obstacle := why_closed(node):
        raise TabletError(obstacle)


def why_closed(node: TabletNode) -> str | None:
    """The node and the cure, or None if it may be opened."""
    if is_permitted(node):
        return None
    if not Path(node.path).exists():
        return (
            f"{node.path}: Linux has the device, but its node is missing; "
            "in a container or sandbox, pass the node in"
        )
    rights = "rw" if isinstance(node, HidrawNode) else "r"
    return (
        f"{node.path}: no permission to read it; `inkd service install` adds udev rules for most "
        f"tablets, or until it is unplugged: sudo setfacl -m u:$USER:{rights} "
        + shlex.quote(node.path)
    )


def why_unreadable(node: TabletNode) -> str | None:
    """For a pen or a pad: as `why_closed`, or what its vendor mode lacks."""
    if obstacle := why_closed(node):
        return obstacle
    if isinstance(node, HidrawNode) and (obstacle := why_not_switched(node)):
        return f"{node.path}: {obstacle}"
    return None


def why_unknown(device: Device) -> str:
    return (
        "it looks like a tablet, but inkd finds no pen on it; for a bug report, write on it "
        f"during: inkd record {device.main.spec if len(device.hidraws) == 1 else ''}".rstrip()
        + " -o tablet.hid.gz"
    )
