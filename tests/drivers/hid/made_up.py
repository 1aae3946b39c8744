"""Small descriptors and reports of our own, for what must be tested without the recordings."""

import struct

from inkd_drivers.tablets.hid.codec import HidDecoder

DIGITIZER, DESKTOP, BUTTONS, WACOM = "05 0d ", "05 01 ", "05 09 ", "06 0d ff "
END = "c0 "
TIP, BARREL, ERASER, INVERT, SECOND_BARREL, NEAR = 1, 2, 4, 8, 16, 64


def switches(*usages):
    """One byte of flags. Usage 0 means nothing."""
    return "".join(f"09 {usage:02x} " for usage in usages) + "15 00 25 01 75 01 95 08 81 02 "


FLAGS = switches(0x42, 0x44, 0x45, 0x3C, 0x5A, 0, 0x32, 0)
# 20000 by 10000 counts on 200 by 100 mm, between Push and Pop.
POSITION = (
    "a4 05 01 65 11 55 0d 75 10 95 01 "
    "09 30 26 20 4e 46 20 4e 81 02 09 31 26 10 27 46 10 27 81 02 b4 "
)
PRESSURE = "0b 30 00 0d 00 26 e8 03 75 10 95 01 81 02 "  # to 1000, by a four-byte usage
TILT = "09 3d 09 3e 15 c4 25 3c 75 08 95 02 81 02 "


def pen(report_id=2, application="02", tool="20", fields=FLAGS + POSITION + PRESSURE + TILT):
    numbered = f"85 {report_id:02x} " if report_id else ""
    return f"{DIGITIZER}09 {application} a1 01 {numbered}09 {tool} a1 00 {fields}{END}{END}"


def keyboard(report_id):
    numbered = f"85 {report_id:02x} " if report_id else ""
    keys = "05 07 19 00 29 ff 15 00 26 ff 00 75 08 95 09 81 00 "
    return f"{DESKTOP}09 06 a1 01 {numbered}{keys}{END}"


def pad(report_id):
    keys = f"{DIGITIZER}09 39 a1 00 {BUTTONS}19 01 29 08 15 00 25 01 75 01 95 08 81 02 {END}"
    return f"{DESKTOP}09 07 a1 01 85 {report_id:02x} {keys}{END}"


def mouse(fields=POSITION + PRESSURE):
    return f"{DESKTOP}09 02 a1 01 85 02 {BUTTONS}{switches(1, 2, 3, 0)}{fields}{END}"


def opaque(report_id, length):
    block = f"15 00 26 ff 00 75 08 95 {length - 1:02x} 09 01 81 02 "
    return f"06 00 ff 09 01 a1 01 85 {report_id:02x} {block}{END}"


def report(flags, x=5000, y=5000, pressure=0, tilt=(0, 0), report_id=2):
    return struct.pack("<BBHHHbb", report_id, flags, x, y, pressure, *tilt)


def decoder(descriptor, vendor=0x1234, product=1, usb_strings=None):
    return HidDecoder(bytes.fromhex(descriptor), "Made up", vendor, product, usb_strings or {})
