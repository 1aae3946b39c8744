import gzip
from pathlib import Path

import pytest

from inkd_drivers.tablets import sysfs
from inkd_drivers.tablets.discovery import find_tablets
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.opening import open_tablet, why_unreadable
from inkd_drivers.tablets.recordings.evemu import read_evemu
from tests.drivers.hid.made_up import opaque
from tests.machine import (
    KEYBOARD,
    KEYBOARD_REPORTS,
    MOUSE,
    PAD,
    PEN,
    PEN_AS_MOUSE,
    PEN_REPORTS,
    TOUCH,
    Machine,
)
from tests.shared_data import SHARED, needs_shared


def pens():
    return [[pen.path for pen in tablet.pens] for tablet in find_tablets()]


@pytest.mark.parametrize(
    ("bitmap", "word_bits"), [("c03 0 0 0 0 2", 64), ("c03 0 0 0 0 0 0 0 0 0 2", 32)]
)
def test_bitmaps_are_in_the_words_of_the_host(bitmap, word_bits):
    assert sysfs.bits_of(bitmap + "\n", word_bits) == {1, 0x140, 0x141, 0x14A, 0x14B}


def test_a_tablet_is_one_pen_with_its_pad_whatever_else_it_offers():
    machine = Machine()
    machine.plug("Tablet", descriptor=PEN_REPORTS)
    _, pen = machine.plug("Tablet", PEN, descriptor=PEN_REPORTS)
    _, pad, _, _ = machine.plug("Tablet", PAD, TOUCH, KEYBOARD)

    (tablet,) = find_tablets()

    assert pens() == [[pen]]
    assert tablet.companions_of(tablet.main) == (pad,)


def test_twins_keep_their_own_pads():
    machine = Machine()
    plugged = [machine.plug("Twin", PEN, PAD, port=port)[1:] for port in ("1-1", "1-2")]

    assert [[t.main.path, *t.companions_of(t.main)] for t in find_tablets()] == plugged


def test_devices_behind_one_bluetooth_adapter_are_not_one_tablet():
    machine = Machine()
    for link in ("hci0:1", "hci0:2"):
        machine.plug("Wireless", PEN, below=f"bluetooth/hci0/{link}")

    assert len(find_tablets()) == 2


def test_hidraw_serves_where_the_kernel_gives_no_pen():
    hidraw, _ = Machine().plug("Tablet", MOUSE, descriptor=PEN_REPORTS)

    assert pens() == [[hidraw]]


def test_a_pen_that_may_pose_as_a_mouse_is_heard_in_either_mode():
    _, mouse, pen, pad = Machine().plug("Tablet", PEN_AS_MOUSE, PEN, PAD, descriptor=PEN_REPORTS)
    (tablet,) = find_tablets()

    assert pens() == [[pen, mouse]]
    assert [tablet.companions_of(node) for node in tablet.pens] == [(pad,), ()]


def test_a_vendor_mode_is_the_last_resort_and_says_that_it_needs_the_usb_device():
    machine = Machine()
    [vendor_mode] = machine.plug("Huion", descriptor=bytes.fromhex(opaque(8, 12)), vendor=0x256C)
    for name, number in (("busnum", 1), ("devnum", 7)):
        (machine.root / "sys/devices/usb1/1-1" / name).write_text(f"{number}\n")
    [tablet] = find_tablets()
    usb_node = machine.root / "dev/bus/usb/001/007"

    assert pens() == [[vendor_mode]]
    assert f"setfacl -m u:$USER:rw {usb_node}" in why_unreadable(tablet.main)
    usb_node.parent.mkdir(parents=True)
    usb_node.touch()
    assert why_unreadable(tablet.main) is None

    [plain] = machine.plug("Huion", descriptor=PEN_REPORTS, vendor=0x256C)
    assert pens() == [[plain]]


def test_other_devices_are_no_tablets():
    machine = Machine()
    machine.plug("Keyboard", KEYBOARD, descriptor=KEYBOARD_REPORTS, port="1-1")
    machine.plug("Open Mouse", MOUSE, port="1-2")
    machine.plug("Wacom Finger", TOUCH, vendor=0x056A, port="1-3")
    machine.plug("Touch screen", PEN_AS_MOUSE, port="1-5")
    machine.plug("QEMU USB Tablet", MOUSE, port="1-6")
    machine.plug("Garbage", descriptor=b"\xa1\xb4\x27", port="1-4")

    assert find_tablets() == []


def test_a_device_that_vanishes_during_the_search_hides_no_other():
    machine = Machine()
    machine.plug("Going", PEN, port="1-1")
    _, staying = machine.plug("Staying", PEN, port="1-2")
    (machine.root / "sys/class/input/event0/device/id/vendor").unlink()

    assert pens() == [[staying]]


def test_a_replug_under_the_same_node_names_changes_the_fingerprint():
    machine = Machine()
    nodes, before = machine.plug("Tablet", PEN), sysfs.fingerprint()
    machine.unplug()

    assert machine.plug("Tablet", PEN) == nodes
    assert sysfs.fingerprint() != before


async def test_a_keyboard_is_refused_unopened():
    hidraw, event = Machine().plug("Keys", KEYBOARD, descriptor=KEYBOARD_REPORTS)
    (link := Path(f"{event}-kbd")).symlink_to(event)

    # A pipe that was opened would fail in another way.
    for spec in (f"evdev:{link}", f"hid:{hidraw}"):
        with pytest.raises(TabletError, match="'Keys' is not a pen"):
            await open_tablet(spec)


@needs_shared
def test_the_pens_and_pads_of_real_tablets_are_told_apart():
    machine, expected = Machine(), []
    for port, model in enumerate(sorted((SHARED / "data/devices/hid").iterdir())):
        nodes = {}
        for role in ("pen", "pad", "touch"):
            for path in sorted(model.glob(f"*.{role}.evemu.gz"))[:1]:
                (seen,) = read_evemu(gzip.decompress(path.read_bytes()).partition(b"\nE:")[0])
                nodes[role] = machine.plug("Real", (seen.keys, seen.axes), port=f"1-{port}")[1]
        if "pen" in nodes:
            expected.append([nodes[role] for role in ("pen", "pad") if role in nodes])

    assert len(expected) > 20
    assert [[t.main.path, *t.companions_of(t.main)] for t in find_tablets()] == expected
