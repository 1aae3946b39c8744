"""Tells a tablet to send its pen's reports, where no kernel driver has. These calls block."""

import ctypes
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from inkd_drivers.tablets import sysfs
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.codec import mode_to_switch_on
from inkd_drivers.tablets.hid.descriptor import parse_descriptor
from inkd_drivers.tablets.hid.vendor_modes import VendorMode, parameters_in
from inkd_drivers.tablets.quirks import quirk_for

_WACOM_DATA_MODE, _WACOM_PEN_DATA = 0xFF0D_1002, 2
_DEVICE_TO_HOST, _GET_DESCRIPTOR, _STRING, _US_ENGLISH = 0x80, 6, 3, 0x0409
_TIMEOUT_MS = 1000


class _ControlTransfer(ctypes.Structure):
    """usbdevfs_ctrltransfer, of linux/usbdevice_fs.h."""

    _fields_ = (
        ("request_type", ctypes.c_uint8),
        ("request", ctypes.c_uint8),
        ("value", ctypes.c_uint16),
        ("index", ctypes.c_uint16),
        ("length", ctypes.c_uint16),
        ("timeout_ms", ctypes.c_uint32),
        ("data", ctypes.c_void_p),
    )


_USBDEVFS_CONTROL = 0xC000_5500 | ctypes.sizeof(_ControlTransfer) << 16


def switch_on(device: Any, node: sysfs.HidrawNode) -> dict[int, bytes]:
    """`device` is hidapi's. Returns the USB strings that the decoder needs."""
    _ask_wacom_for_pen_data(device, node.descriptor)
    mode = mode_to_switch_on(node.descriptor, node.vendor, node.product)
    if mode is None:
        return {}
    # The ranges come first, so that a tablet which cannot be used is left as it was.
    if obstacle := why_not_switched(node):
        raise TabletError(obstacle)
    strings, reason = {}, "it does not give its ranges"
    if mode.string:
        try:
            strings[mode.string] = read_usb_string(_usb_node(node), mode.string)
        except OSError as error:
            reason = f"its ranges cannot be read over USB ({error.strerror})"
    if not (parameters_in(strings) or (_has_ranges(node) and (mode.switch or strings))):
        raise TabletError(f"{reason}; {_other_cures(mode)}")
    if mode.switch and device.write(mode.switch) < 0:
        raise TabletError("it refused its vendor mode; use another of its nodes")
    return strings


def why_not_switched(node: sysfs.HidrawNode) -> str | None:
    """What keeps a pen's node from its vendor mode, as far as that shows without opening it."""
    mode = mode_to_switch_on(node.descriptor, node.vendor, node.product)
    if mode is None or (mode.switch and _has_ranges(node)):
        return None
    if not mode.string:
        return f"its vendor mode does not give its ranges; {_other_cures(mode)}"
    try:
        usb_node = _usb_node(node)
    except OSError:
        return f"its vendor mode needs a USB cable; or {_other_cures(mode)}"
    if os.access(usb_node, os.R_OK | os.W_OK):
        return None
    return (
        "its vendor mode needs the whole USB device, which the system service is never given; as "
        f"a user, run `sudo setfacl -m u:$USER:rw {shlex.quote(str(usb_node))}`, "
        f"or {_other_cures(mode)}"
    )


def _has_ranges(node: sysfs.HidrawNode) -> bool:
    return quirk_for(node.vendor, node.product, node.name).max_position is not None


def _other_cures(mode: VendorMode) -> str:
    by_quirk = "set max_position in your quirks file, or " if mode.switch else ""
    return f"{by_quirk}use another of its nodes, which `inkd devices` lists"


def read_usb_string(usb_node: Path, index: int) -> bytes:
    """Through usbfs, since hidraw cannot ask for a string and libusb is not needed for one."""
    import fcntl  # absent on Windows

    answer = ctypes.create_string_buffer(255)
    request = _DEVICE_TO_HOST, _GET_DESCRIPTOR, _STRING << 8 | index, _US_ENGLISH, len(answer)
    transfer = _ControlTransfer(*request, _TIMEOUT_MS, ctypes.addressof(answer))
    with usb_node.open("r+b", buffering=0) as device:
        length = fcntl.ioctl(device, _USBDEVFS_CONTROL, bytearray(transfer))
    return answer.raw[:length]


def _usb_node(node: sysfs.HidrawNode) -> Path:
    folder = sysfs.physical_device(node)
    bus, number = (int((folder / name).read_text()) for name in ("busnum", "devnum"))
    return sysfs.device_root() / f"dev/bus/usb/{bus:03}/{number:03}"


def _ask_wacom_for_pen_data(device: Any, descriptor: bytes) -> None:
    parsed = parse_descriptor(descriptor)
    for field in parsed.features:
        if field.usage != _WACOM_DATA_MODE or not field.report_id:
            continue
        length = parsed.feature_bytes[field.report_id]
        # A tablet that will not say is left alone: the kernel's driver has nearly always set it.
        with suppress(OSError):
            now = int.from_bytes(device.get_feature_report(field.report_id, length), "little")
            wanted = now & ~field.mask | _WACOM_PEN_DATA << field.shift & field.mask
            if wanted != now:
                device.send_feature_report(wanted.to_bytes(length, "little"))
