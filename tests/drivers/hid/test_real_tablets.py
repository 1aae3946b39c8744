"""Real recordings and descriptors, against their index and against what Linux made of them."""

import csv
import gzip
import json
from collections import Counter
from functools import cache

import numpy as np
import pytest

from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.codec import HidDecoder, why_not_a_hid_pen
from inkd_drivers.tablets.hid.declared import declared_pens
from inkd_drivers.tablets.hid.descriptor import parse_descriptor
from inkd_drivers.tablets.mapping import size_of
from inkd_drivers.tablets.pen_settings import PenSettings
from inkd_drivers.tablets.quirks import Quirk
from inkd_drivers.tablets.recordings.decoding import decode_pens
from inkd_drivers.tablets.recordings.hid_recorder import read_hid
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, Frame, PadKeys
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared
DEVICES = SHARED / "data/devices"


def lines_of(name):
    return (DEVICES / name).read_text().splitlines() if SHARED.is_dir() else []


INDEX = {
    row["file"].removeprefix("hid/").removesuffix(".hid.gz"): row
    for row in csv.DictReader(lines_of("index.tsv"), delimiter="\t")
    if row["file"].startswith("hid/")
}
NO_PEN = [name for name in INDEX if INDEX[name]["format"] == "wacom-legacy" or "/touch-" in name]
PENS = [name for name in INDEX if name not in NO_PEN]
DESCRIPTORS = [json.loads(line) for line in lines_of("descriptors.jsonl")]

# The index counts every tip-down. These are the strokes and eraser strokes that inkd makes instead.
EXPLAINED = {
    # Twice the tip opens for a few reports in the middle of a press.
    "huion-hs610/vendor-tilt": (3, 0),
    # The first touch never reaches 1% of full pressure.
    "huion-h610/pressure": (1, 0),
    # One bounce, and three touches below 1% as the pen lifts for the last time.
    "veikk-a30/coords": (5, 0),
    # One touch is a single report below 1%.
    "xp-pen-artist-15.6/buttons": (7, 0),
    # One long press, in which the tip opens for a moment eight times as buttons are worked.
    "xp-pen-deco-03/buttons": (1, 0),
    # Its eraser announces itself with Invert and drops it on contact. Linux calls it an eraser too.
    "n-trig-1b96-1000/mixed": (8, 1),
}
# The counts across and down, where no kernel node gives them. The GT-191 gave none: see the docs.
RANGES = {
    "huion-580/vendor": (32000, 20000),
    "huion-hs610/vendor": (50800, 31750),
    "huion-kamvas-gt191/": (120000, 68000),
    "xp-pen-deco-01/": (25400, 15875),
}
ABS_X, ABS_Y, ABS_PRESSURE, ABS_TILT_X, ABS_TILT_Y = ((3, code) for code in (0, 1, 24, 26, 27))
BTN_TOOL_RUBBER, BTN_TOUCH = (1, 0x141), (1, 0x14A)


def text_of(name):
    return gzip.decompress((DEVICES / INDEX[name]["file"]).read_bytes())


@cache
def decoded(name):
    info, events = max(decode_pens(text_of(name)), key=lambda pen: len(pen.events))
    return info, list(events)


def kernel_file(name):
    paths = (DEVICES / f"hid/{name}.{role}.evemu.gz" for role in ("pen", "other"))
    return next((path for path in paths if path.exists()), None)


def kernel_output(name):
    """Each axis's maximum, and each report's changes. Read here so as to owe nothing to inkd."""
    maxima, changes, frame = {}, {}, {}
    for words in map(
        str.split, gzip.decompress(kernel_file(name).read_bytes()).decode().split("\n")
    ):
        if words[:1] == ["A:"]:
            maxima[3, int(words[1], 16)] = int(words[3])
        elif words[:1] == ["E:"]:
            frame[int(words[2], 16), int(words[3], 16)] = int(words[4])
            if words[-2] == "report":
                changes.setdefault(int(words[-1]), {}).update(frame)
                frame = {}
    return maxima, changes


def ranges_of(name):
    if known := [counts for start, counts in RANGES.items() if name.startswith(start)]:
        return known[0]
    maxima, _ = kernel_output(name)
    return maxima[ABS_X], maxima[ABS_Y]


def is_touching(event):
    return isinstance(event, Frame) and event.near and event.tip and event.pressure > 0


def extent(points):
    return np.array([np.min(points, axis=0), np.max(points, axis=0)])


@pytest.mark.parametrize("name", PENS)
def test_strokes_and_extent_agree_with_the_index(name):
    row, (info, events) = INDEX[name], decoded(name)

    ink = strokes_of(info, events)

    counts = len(ink), sum(stroke.tool == "eraser" for stroke in ink)
    assert counts == EXPLAINED.get(name, (int(row["strokes"]), int(row["eraser_strokes"])))
    touches = np.array([event[:2] for event in events if is_touching(event)])
    if row["strokes"] == "0":
        assert not len(touches)
        return
    indexed = np.array([row[axis].split("..") for axis in ("x_down", "y_down")], float).T
    indexed /= ranges_of(name)
    assert extent(touches) == pytest.approx(indexed)
    # Ink lacks the faintest samples at a stroke's ends.
    inked_mm = extent(np.vstack([stroke.samples[:, :2] for stroke in ink]))
    assert inked_mm == pytest.approx(indexed * size_of(info, PenSettings()), abs=1)


@pytest.mark.parametrize("name", NO_PEN)
def test_touch_surfaces_and_opaque_wacoms_are_refused_with_the_way_to_read_them(name):
    with pytest.raises(TabletError, match=r"declares no pen.*through evdev"):
        decode_pens(text_of(name))


@pytest.mark.parametrize("name", [name for name in PENS if kernel_file(name)])
def test_every_point_agrees_with_the_kernel(name):
    [device] = read_hid(text_of(name))
    decoder = HidDecoder(device.descriptor, device.name, device.vendor, device.product)
    maxima, changes = kernel_output(name)
    # On a mouse's node BTN_TOUCH comes late or stays down for ever, so pressure alone tells.
    touch = ABS_PRESSURE if INDEX[name]["format"] == "mouse-mode" else BTN_TOUCH
    # The kernel cuts the G430's pressure off at the maximum that it wrongly declares.
    full_pressure = 2047 if "g430" in name else maxima[ABS_PRESSURE]
    state, ours, theirs = Counter(), [], []

    for number, (t_s, report) in enumerate(device.reports):
        frame = decoder.feed(t_s, report)
        dict.update(state, changes.get(number, {}))
        if is_touching(frame):
            position = round(frame.x * maxima[ABS_X]), round(frame.y * maxima[ABS_Y])
            pressure = min(round(frame.pressure * full_pressure), maxima[ABS_PRESSURE])
            tilt = frame.tilt_x, frame.tilt_y
            ours.append((number, *position, pressure, *tilt, frame.tool == "eraser"))
        # Without pressure, the kernel's touch is an upper button that is declared as Eraser.
        if state[touch] and state[ABS_PRESSURE] and (frame or number in changes):
            codes = ABS_X, ABS_Y, ABS_PRESSURE, ABS_TILT_X, ABS_TILT_Y, BTN_TOOL_RUBBER
            theirs.append((number, *(state[code] for code in codes)))

    assert ours == theirs
    assert bool(ours) == (INDEX[name]["strokes"] != "0")


@pytest.mark.parametrize(
    "name", ["huion-hs610/default-buttons", "huion-580/vendor-buttons", "xp-pen-deco-03/buttons"]
)
def test_both_barrel_buttons_are_buttons(name):
    _, frames = decoded(name)

    assert {frame.buttons for frame in frames} == {0, LOWER_BUTTON, UPPER_BUTTON}
    assert {frame.tool for frame in frames} == {"pen"}


def test_the_hs610s_thirteen_keys_are_pad_keys():
    _, events = decoded("huion-hs610/vendor-frame-buttons")

    assert sorted(events[::2]) == [PadKeys(1 << key) for key in range(13)]
    assert set(events[1::2]) == {PadKeys(0)}


@pytest.mark.parametrize(
    ("name", "size_mm", "aspect"),
    [
        ("wacom-intuos-pro-m-pth660/pen-ccw-circle", (224, 148), None),
        ("huion-hs610/default-coords", (254, 158.75), None),
        ("huion-580/coords", (203.2, 127), None),
        ("huion-inspiroy-q11k/default-coords", None, None),
        ("veikk-a30/coords", None, 1.6),  # it declares 21 by 28 mm
    ],
)
def test_a_size_is_given_only_where_it_is_credible(name, size_mm, aspect):
    info, _ = decoded(name)

    assert (info.size_mm, info.aspect) == (size_mm, aspect)


@pytest.mark.parametrize("model", DESCRIPTORS, ids=lambda model: model["model"])
def test_every_descriptor_has_a_pen_with_the_kernels_ranges(model):
    descriptor = bytes.fromhex(model["descriptor"])

    pens = list(declared_pens(parse_descriptor(descriptor), Quirk()))

    assert why_not_a_hid_pen(descriptor, 0, 0) is None
    assert all(pen.pressure for pen in pens)  # the Surface Book 2 has fingers that pass for a pen
    for node in model["kernel_pen_nodes"] or ():
        axes = [node["abs"][axis] for axis in ("ABS_X", "ABS_Y", "ABS_PRESSURE")]
        matching = [
            pen
            for pen in pens
            if [[v.offset, round(v.offset + 1 / v.scale)] for v in (pen.x, pen.y, pen.pressure)]
            == [axis[:2] for axis in axes]
        ]
        assert matching
        size_mm = matching[0].size_mm
        per_mm = [axis[1] / side for axis, side in zip(axes, size_mm or (), strict=False)]
        assert (per_mm or [0, 0]) == pytest.approx([axis[2] for axis in axes[:2]], abs=0.51)
        assert any(pen.tilt_x for pen in matching) == ("ABS_TILT_X" in node["abs"])


def test_no_recording_or_descriptor_is_left_out():
    assert (len(PENS), sum(bool(model["kernel_pen_nodes"]) for model in DESCRIPTORS)) == (66, 29)
