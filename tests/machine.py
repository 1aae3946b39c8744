"""A sys/ and dev/ in a temporary folder, laid out as Linux does it. Each node is a named pipe."""

import itertools
import os
import shutil
from pathlib import Path

from inkd_drivers.tablets.sysfs import WORD_BITS

# Keys, then absolute axes.
PEN = {0x140, 0x141, 0x14A, 0x14B}, {0x00, 0x01, 0x18}
PAD = {0x100, 0x101, 0x14B}, {0x00, 0x01, 0x28}
TOUCH = {0x145, 0x14A}, {0x00, 0x01, 0x2F, 0x35, 0x36}
PEN_AS_MOUSE = {0x110, 0x111, 0x14A}, {0x00, 0x01, 0x18}
MOUSE = {0x110, 0x111}, set()
KEYBOARD = set(range(1, 128)), set()

# Report 2: tip and in-range bits, then x, y and pressure as 16 bits each, all up to 1000.
PEN_REPORTS = bytes.fromhex(
    "050d 0902 a101 8502 0920 a100 0942 0932 1500 2501 7501 9502 8102 9506 8103"
    "0501 0930 0931 26e803 7510 9502 8102 050d 0930 9501 8102 c0 c0"
)
KEYBOARD_REPORTS = bytes.fromhex("0501 0906 a101 8501 0507 1900 2965 1500 2565 7508 9507 8100 c0")
VENDOR_REPORTS = bytes.fromhex("0642ff 0901 a101 8555 0902 1500 26ff00 7508 9507 8102 c0")


class Machine:
    def __init__(self):
        self.root = Path(os.environ["INKD_DEVICE_ROOT"])
        self._numbers = itertools.count(1)
        for folder in ("sys/class/input", "sys/class/hidraw", "sys/bus/hid/devices", "dev/input"):
            (self.root / folder).mkdir(parents=True)

    def plug(self, name, *inputs, descriptor=VENDOR_REPORTS, vendor=0x1234, port="1-1", below=""):
        """One interface of the USB device at `port`. Gives its hidraw and event nodes."""
        number = next(self._numbers)
        interface = self.root / f"sys/devices/usb1/{port}/{port}:1.{0 if below else number}"
        hid = interface / below / f"0003:{vendor:04X}:0001.{number:04X}"
        _write(interface / "bInterfaceNumber", "00\n")
        _write(hid / "uevent", f"HID_ID=0003:{vendor:08X}:00000001\nHID_NAME={name}\nHID_PHYS=\n")
        (hid / "report_descriptor").write_bytes(descriptor)
        (self.root / "sys/bus/hid/devices" / hid.name).symlink_to(hid)
        nodes = [self._node("hidraw", "hidraw", hid, hid / "hidraw", "dev")]
        for keys, axes in inputs:
            device = hid / f"input/input{next(self._numbers)}"
            ids = {"bustype": 3, "vendor": vendor, "product": 1, "version": 0x100}
            for field, value in ids.items():
                _write(device / "id" / field, f"{value:04x}\n")
            bitmaps = {"ev": {0, 1, 3}, "key": keys, "abs": axes, "rel": (), "msc": ()}
            for kind, codes in bitmaps.items():
                _write(device / "capabilities" / kind, _bitmap(codes))
            _write(device / "name", f"{name}\n")
            (device / "device").symlink_to(hid)
            nodes.append(self._node("input", "event", device, device, "dev/input"))
        return nodes

    def unplug(self, port="1-1"):
        shutil.rmtree(self.root / "sys/devices/usb1" / port)
        for link in [*self.root.glob("sys/class/*/*"), *self.root.glob("sys/bus/hid/devices/*")]:
            if not link.exists():
                link.unlink()
                for node in self.root.glob(f"dev/**/{link.name}"):
                    node.unlink()

    def _node(self, kind, stem, parent, folder, dev):
        links = (self.root / f"sys/class/{kind}/{stem}{number}" for number in itertools.count())
        link = next(link for link in links if not link.is_symlink())
        (folder / link.name).mkdir(parents=True)
        (folder / link.name / "device").symlink_to(parent)
        os.mkfifo(node := self.root / dev / link.name)
        link.symlink_to(folder / link.name)
        return str(node)


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _bitmap(codes):
    bits = sum(1 << code for code in codes)
    shifts = range(0, bits.bit_length() or 1, WORD_BITS)
    return " ".join(f"{bits >> shift & (1 << WORD_BITS) - 1:x}" for shift in shifts[::-1]) + "\n"
