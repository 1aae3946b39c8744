"""What the kernel made of real tablets, read as a user's file is, against the index."""

import csv

import numpy as np
import pytest

import inkd
from inkd.formats.registry import read_bounded
from inkd_drivers.tablets.evdev_codec import ABS_X, ABS_Y, PadDecoder
from inkd_drivers.tablets.mapping import size_of
from inkd_drivers.tablets.pen_settings import PenSettings
from inkd_drivers.tablets.recordings import decode_pens
from inkd_drivers.tablets.recordings.evemu import read_evemu
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON
from inkd_protocols.ink import TILT_X, TILT_Y, X, Y
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared

DEVICES = SHARED / "data/devices"
# Strokes and eraser strokes, where they rightly differ from the index's count of tip-downs.
EXPLAINED = {
    # One touch is a single frame under the landing pressure.
    "hid/xp-pen-artist-15.6/buttons.pen.evemu.gz": (7, 0),
    # The pen bounces: the tip switch stays on through seven frames with no pressure to speak of.
    "evemu/dell-canvas.evemu.gz": (2, 0),
    # The index counts from HID reports. The kernel calls the last stroke an eraser's.
    "hid/n-trig-1b96-1000/mixed.pen.evemu.gz": (8, 1),
    # The first touch lasts 32 ms, at 0.6% of full pressure.
    "hid/huion-h610/pressure.other.evemu.gz": (1, 0),
    # Pressure drops out for one report at each press or release of a barrel button.
    "hid/xp-pen-deco-03/buttons.other.evemu.gz": (1, 0),
    # One bounce of 16 ms is merged, and three touches stay under 1% of full pressure.
    "hid/veikk-a30/coords.other.evemu.gz": (5, 0),
}


def pen_recordings():
    """Each pen node's recording, by its path within the folder, with its row of the index."""
    if not DEVICES.is_dir():
        return {}
    with (DEVICES / "index.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names = {}
    for row in rows:
        role = "other" if row["format"] == "mouse-mode" else "pen"
        names[row["file"].replace(".hid.gz", f".{role}.evemu.gz")] = row
    return {name: row for name, row in names.items() if (DEVICES / name).exists()}


RECORDINGS = pen_recordings()


def extent_in_index_mm(name):
    heading = read_bounded(DEVICES / name).partition(b"\nE:")[0] + b"\n"
    [node], [(info, _)] = read_evemu(heading), decode_pens(heading)
    size_mm = size_of(info, PenSettings())
    for code, column, side_mm in zip((ABS_X, ABS_Y), ("x_down", "y_down"), size_mm, strict=True):
        least, most, _ = node.axes[code]
        ends = np.clip([int(end) for end in RECORDINGS[name][column].split("..")], least, most)
        yield (ends - least) / (most - least) * side_mm


@pytest.mark.parametrize("name", RECORDINGS)
def test_strokes_agree_with_the_index_and_never_leap(name):
    row = RECORDINGS[name]

    strokes = inkd.read(DEVICES / name)

    counts = len(strokes), sum(stroke.tool == "eraser" for stroke in strokes)
    assert counts == EXPLAINED.get(name, (int(row["strokes"]), int(row["eraser_strokes"])))
    for stroke in strokes:
        assert np.hypot(*np.diff(stroke.samples[:, [X, Y]], axis=0).T).max(initial=0) < 10
        assert np.abs(stroke.samples[:, [TILT_X, TILT_Y]]).max() < 65
    if strokes:
        path_mm = np.vstack([stroke.samples[:, [X, Y]] for stroke in strokes])
        extent_mm = np.column_stack([path_mm.min(axis=0), path_mm.max(axis=0)])
        # The index includes the ends of a touch that are under the landing pressure.
        np.testing.assert_allclose(extent_mm, list(extent_in_index_mm(name)), atol=1)


@pytest.mark.parametrize("kind", ["hid", "pen.evemu"])
def test_a_real_circle_has_its_size_on_the_tablet(kind):
    name = "hid/wacom-intuos-pro-m-pth660/pen-ccw-circle.{}.gz"

    [circle] = inkd.read(DEVICES / name.format(kind))

    for column, field in ((X, "x_down"), (Y, "y_down")):
        low, high = map(int, RECORDINGS[name.format("pen.evemu")][field].split(".."))
        assert np.ptp(circle.samples[:, column]) == pytest.approx((high - low) / 200, abs=0.01)


def test_every_other_node_is_named_and_refused():
    others = {str(path.relative_to(DEVICES)) for path in DEVICES.glob("hid/*/*.evemu.gz")}
    others -= {*RECORDINGS, *(name for name in others if ".pen-fuzz." in name)}

    assert others
    for name in others:
        with pytest.raises(inkd.InkError, match=r"no pen .* \(\w{4}:\w{4}\): it "):
            inkd.read(DEVICES / name)


def test_the_raw_reports_of_an_old_wacom_lead_to_evdev():
    with pytest.raises(inkd.InkError, match=r"PTK-440' \(056a:00b8\).*evdev"):
        inkd.read(DEVICES / "hid/wacom-intuos4-4x6/mixed.hid.gz")


def test_every_pad_has_its_keys_pressed_and_released():
    paths = list(DEVICES.glob("hid/*/*.pad.evemu.gz"))

    assert paths
    for path in paths:
        [node] = read_evemu(read_bounded(path))
        decoder = PadDecoder(node.keys)
        held = [keys.held for event in node.events if (keys := decoder.feed(*event))]
        assert any(held), node.name
        assert not held[-1], node.name


@pytest.mark.parametrize("name", ["huion-hs610/default-buttons.pen", "huion-580/buttons.other"])
def test_both_buttons_are_seen_where_the_kernel_calls_them_something_else(name):
    [(_, frames)] = decode_pens(read_bounded(DEVICES / f"hid/{name}.evemu.gz"))
    assert {frame.buttons for frame in frames} == {0, LOWER_BUTTON, UPPER_BUTTON}
