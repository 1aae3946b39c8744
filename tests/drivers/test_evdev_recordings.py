"""The evdev decoders on what real tablets sent. tests/formats holds their strokes to the index."""

import gzip

import pytest

from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.evdev_codec import PadDecoder, why_not_a_pen
from inkd_drivers.tablets.recordings import decode_recording
from inkd_drivers.tablets.recordings.evemu import read_evemu
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared

DEVICES = SHARED / "data/devices/hid"


def nodes(pattern):
    found = [read_evemu(gzip.decompress(path.read_bytes()))[0] for path in DEVICES.glob(pattern)]
    assert found
    return found


def decoded(name):
    return decode_recording(gzip.decompress((DEVICES / f"{name}.evemu.gz").read_bytes()))


@pytest.mark.parametrize("role", ["pad", "touch"])
def test_pads_and_touch_surfaces_are_refused(role):
    assert all(why_not_a_pen(node.keys, node.axes) for node in nodes(f"*/*.{role}.evemu.gz"))


def test_every_pad_has_its_keys_pressed_and_released():
    for node in nodes("*/*.pad.evemu.gz"):
        decoder = PadDecoder(node.keys)
        held = [keys.held for event in node.events if (keys := decoder.feed(*event))]
        assert any(held), node.name
        assert not held[-1], node.name


@pytest.mark.parametrize("name", ["huion-hs610/default-buttons.pen", "huion-580/buttons.other"])
def test_both_buttons_are_seen_where_the_kernel_calls_them_something_else(name):
    _, frames = decoded(name)
    assert {frame.buttons for frame in frames} == {0, LOWER_BUTTON, UPPER_BUTTON}


@pytest.mark.parametrize(
    ("name", "count"), [("huion-580/pressure.other", 2), ("ugee-m708-v2/pressure.pen", 2)]
)
def test_a_still_pen_stays_down_through_its_silence(name, count):
    assert len(strokes_of(*decoded(name))) == count
