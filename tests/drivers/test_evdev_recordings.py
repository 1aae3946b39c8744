"""The decoder and the pen state machine on what real tablets sent."""

import numpy as np
import pytest

from inkd_drivers.tablets.evdev_codec import ABS_X, EV_KEY, EvdevDecoder, why_not_a_pen
from inkd_drivers.tablets.pen_state import Lifted, PenState
from inkd_protocols.ink import TILT_X, TILT_Y, X, Y
from tests.drivers.evemu import DEVICES, load, pen_recordings
from tests.shared_data import needs_shared

pytestmark = needs_shared

PAGE_MM = (297, 210)
RECORDINGS = pen_recordings()
# Strokes and eraser strokes, where they rightly differ from the index's count of tip-downs.
EXPLAINED = {
    # One touch is a single frame under the landing pressure.
    "hid/xp-pen-artist-15.6/buttons.pen.evemu.gz": (7, 0),
    # The pen bounces: the tip switch stays on through seven frames with no pressure to speak of.
    "evemu/dell-canvas.evemu.gz": (2, 0),
    # The index counts from HID reports. The kernel calls the last stroke an eraser's.
    "hid/n-trig-1b96-1000/mixed.pen.evemu.gz": (8, 1),
}


def strokes_of(recording):
    decoder, pen = EvdevDecoder(recording.keys, recording.axes, PAGE_MM), PenState()
    # A recording has no opening state, but a key that is first seen released was held.
    first = {code: value for _, kind, code, value in reversed(recording.events) if kind == EV_KEY}
    decoder.set_state([code for code, value in first.items() if not value], {})
    reports = filter(None, (decoder.feed(*event) for event in recording.events))
    events = [event for report in reports for event in pen.report(report)] + pen.lift()
    return [event.stroke for event in events if isinstance(event, Lifted)]


@pytest.mark.parametrize("name", RECORDINGS)
def test_strokes_agree_with_the_index_and_never_leap(name):
    recording, row = load(DEVICES / name), RECORDINGS[name]
    assert why_not_a_pen(recording.keys, recording.axes) is None

    strokes = strokes_of(recording)

    counts = len(strokes), sum(stroke.tool == "eraser" for stroke in strokes)
    assert counts == EXPLAINED.get(name, (int(row["strokes"]), int(row["eraser_strokes"])))
    for stroke in strokes:
        path_mm = stroke.samples[:, [X, Y]]
        assert np.hypot(*np.diff(path_mm, axis=0).T).max(initial=0) < 10
        assert (path_mm >= 0).all()
        assert (path_mm <= np.add(PAGE_MM, 1e-9)).all()
        assert np.abs(stroke.samples[:, [TILT_X, TILT_Y]]).max() < 65


def test_a_real_circle_has_the_extent_in_the_index():
    name = "hid/wacom-intuos-pro-m-pth660/pen-ccw-circle.pen.evemu.gz"
    recording = load(DEVICES / name)

    [circle] = strokes_of(recording)

    mm_per_unit = PAGE_MM[0] / recording.axes[ABS_X].maximum
    for column, field in ((X, "x_down"), (Y, "y_down")):
        low, high = map(int, RECORDINGS[name][field].split(".."))
        assert np.ptp(circle.samples[:, column]) == pytest.approx((high - low) * mm_per_unit)


@pytest.mark.parametrize("role", ["pad", "touch", "other"])
def test_pads_touch_surfaces_and_mice_are_refused(role):
    nodes = [load(path) for path in DEVICES.glob(f"hid/*/*.{role}.evemu.gz")]

    assert nodes
    assert all(why_not_a_pen(node.keys, node.axes) for node in nodes)
