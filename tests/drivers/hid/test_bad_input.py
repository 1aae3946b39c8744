"""Random and truncated descriptors and reports."""

import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.codec import HidDecoder, why_not_a_hid_pen
from inkd_drivers.tablets.tablet import Frame
from tests.drivers.hid.made_up import NEAR, TIP, decoder, keyboard, mouse, opaque, pad, pen, report

HUION = 0x256C
SOUND = [bytes.fromhex(text) for text in (pen() + pad(4) + keyboard(3), mouse(), opaque(8, 12))]
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@st.composite
def damaged_descriptors(draw):
    data = bytearray(draw(st.sampled_from(SOUND)))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 2))] = draw(st.binary(max_size=5))
    return bytes(data)


def reports_of(*ids):
    bodies = st.binary(max_size=8) | st.binary(min_size=9, max_size=20)
    return st.builds(lambda id_, body: bytes([id_]) + body, st.sampled_from(ids), bodies)


@seeded
@given(
    damaged_descriptors() | st.binary(max_size=200),
    st.lists(reports_of(2, 3, 4, 8) | st.binary(max_size=3), max_size=10),
    st.dictionaries(st.sampled_from([100, 200]), st.binary(max_size=20)),
)
def test_any_descriptor_is_refused_or_gives_frames_in_range(descriptor, reports, strings):
    if why_not_a_hid_pen(descriptor, HUION, 1):
        with pytest.raises(TabletError):
            HidDecoder(descriptor, "", HUION, 1, strings)
        return
    tablet = HidDecoder(descriptor, "", HUION, 1, strings)
    assert all(side > 0 for side in tablet.info.size_mm or ())
    for data in [*reports, report(NEAR | TIP, 1, 1, 1)]:
        if isinstance(frame := tablet.feed(0, data), Frame):
            assert all(0 <= share <= 1 for share in (frame.x, frame.y, frame.pressure))
            assert math.isfinite(frame.tilt_x + frame.tilt_y)


def test_a_descriptor_cut_anywhere_is_a_pen_only_once_it_has_a_position():
    whole = SOUND[0]
    position_ends = whole.index(b"\xb4")

    pens = [n for n in range(len(whole)) if why_not_a_hid_pen(whole[:n], 1, 1) is None]

    assert min(pens) == position_ends


@pytest.mark.parametrize(
    "items",
    [
        "75 01 97 ff ff ff ff 09 30 81 02",
        "75 00 97 ff ff ff ff " + "09 30 81 02 " * 1000,
        "77 ff ff ff ff 95 00 " + "09 30 81 02 " * 1000,
        "75 01 95 40 " + "1b 00 00 00 00 2b ff ff ff ff 81 02 " * 330,
        "75 01 95 40 " + "08 80 " * 2000,
        "75 01 95 40 05 09 09 01 0b 39 00 0d 00 a0 05 01 09 07 a0 05 09 " + "08 80 " * 2000,
        "a4 " * 4000,
    ],
    ids=["count", "empty count", "size", "usage range", "fields", "pad keys", "pushes"],
)
def test_huge_counts_take_little_memory(items):
    descriptor = bytes.fromhex(items if len(items) < 50 else f"05 0d 09 02 a1 01 {items}")
    with_pen = bytes.fromhex(pen(1, fields="") + "85 09") + descriptor[:3900] + SOUND[1]
    tracemalloc.start()
    try:
        for data in descriptor, with_pen:
            if why_not_a_hid_pen(data, 1, 1) is None:
                HidDecoder(data, "", 1, 1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak < 4_000_000


false_touches = st.builds(
    report, st.just(NEAR | TIP), st.integers(0, 20000), st.integers(0, 10000), st.just(500)
)


@seeded
@given(st.dictionaries(st.integers(0, 39), reports_of(2) | false_touches, max_size=12))
def test_garbage_among_good_reports_draws_no_line_across_the_page(garbage):
    tablet = decoder(pen())
    good = [report(NEAR | TIP, 1000 + 20 * n, 1000, 300 + 10 * n) for n in range(60)]
    events = [tablet.feed(n / 200, garbage.get(n, data)) for n, data in enumerate(good)]

    ink = strokes_of(tablet.info, filter(None, events))

    steps_mm = np.concatenate([np.hypot(*np.diff(s.samples[:, :2], axis=0).T) for s in ink])
    assert steps_mm.max() <= 50
    assert ink[-1].samples[-1, :2] == pytest.approx((21.8, 10))
