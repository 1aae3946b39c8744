"""Sixteen things that users of tablets complain of, from frames to the page."""

import asyncio
import math
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd.daemon.sources import open_sources
from inkd.pipeline.settings import Settings
from inkd_drivers.tablets import evdev_codec as codes
from inkd_drivers.tablets.contact import strokes_of
from inkd_drivers.tablets.pen_settings import PenSettings, TabletSettings
from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, Frame, PadKeys
from inkd_protocols.ink import PRESSURE, WIDTH, X, Y
from tests.daemon.viewer_tab import until
from tests.drivers.serial.simulated import Isdv4, Pen
from tests.pens import INFO, Hand, ends, hand_at, shown
from tests.stations import Bench


@pytest.fixture
def bench():
    return Bench()


@pytest.fixture
def station(bench):
    return bench.station


@pytest.fixture
def hand(station):
    return hand_at(station)


async def running(bench, *paths):
    sources = await open_sources([f"isdv4:{path}" for path in paths], speed=1)
    return [asyncio.create_task(source.run(bench.context())) for source in sources]


async def stopped(tasks):
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


def dash(y):
    return [Pen(1000, y), Pen(1000, y, 500), Pen(1100, y, 500)]


async def test_01_ink_resumes_after_a_replug(bench, tmp_path, monkeypatch):
    """For other sources, and after a sleep, see tests/daemon/test_auto.py."""
    monkeypatch.setattr("inkd.daemon.sources.REOPEN_S", 0.05)
    port = tmp_path / "port"
    with Isdv4() as first, Isdv4() as second:
        port.symlink_to(first.path)
        tasks = await running(bench, port)
        await until(lambda: bench.station.tablets)
        port.unlink()
        first.unplug()
        await until(lambda: not bench.station.tablets)
        port.symlink_to(second.path)
        await until(lambda: bench.station.tablets and second.is_started)
        second.play([*dash(1000), Pen(1100, 1000)])
        await until(lambda: shown(bench.station))
        await stopped(tasks)


async def test_02_a_vanished_tablet_closes_its_stroke_and_harms_no_other(bench):
    station = bench.station
    with Isdv4() as lost, Isdv4() as kept:
        tasks = await running(bench, lost.path, kept.path)
        await until(lambda: lost.is_started and kept.is_started)
        lost.play(dash(1000))
        kept.play(dash(9000))
        await until(lambda: sum(pen.is_down for pen in station.pens.values()) == 2)
        lost.unplug()
        await until(lambda: len(station.pens) == 1)
        assert len(shown(station)) == 1
        await stopped(tasks)
    assert [(len(rows), np.ptp(rows[:, Y])) for rows in shown(station)] == [(2, 0), (2, 0)]


# 3 and 4, permissions and one stream for each tablet, are in test_discovery.py and
# daemon/test_auto.py. That the desktop keeps its pointer is in daemon/test_tablet_pen.py.


@pytest.mark.parametrize(
    ("pressures", "state"),
    [
        pytest.param([0.2], {"tip": False}, id="worn nib, honest switch"),
        pytest.param([0.12, 0.125, 0.118], {}, id="worn nib that closes the switch"),
        pytest.param([0, 0.008, 0.003], {}, id="flicker"),
        pytest.param([0], {"buttons": UPPER_BUTTON}, id="button that poses as the tip"),
    ],
)
def test_05_hover_never_inks(station, hand, pressures, state):
    def hover(left_mm):
        for step in range(40):
            hand.at(left_mm + step, 50, pressures[step % len(pressures)], **state)

    hover(10)
    hand.move(50, 60, 50, 0.6)
    hover(61)
    hand.leave()
    assert ends(station) == [(50, 60, 50)]


def test_05_a_pen_that_lands_as_it_arrives_is_not_taken_for_a_worn_one(station, hand):
    for x_mm in range(10, 40):
        hand.at(x_mm, 50, 0.05 + x_mm / 500)
    hand.leave()
    assert ends(station) == [(10, 39, 50)]


@pytest.mark.parametrize(
    "between",
    [
        pytest.param(lambda hand: hand.at(20, 50, 0.0), id="no pressure"),
        pytest.param(lambda hand: hand.at(20, 50, 0.5, tip=False), id="switch"),
        pytest.param(Hand.leave, id="out of range"),
        pytest.param(lambda hand: setattr(hand, "t_s", hand.t_s + 0.2), id="release missed"),
    ],
)
def test_06_a_missed_release_never_joins_two_strokes(station, hand, between):
    hand.move(10, 20, 50, 0.5)
    between(hand)
    hand.move(25, 35, 50, 0.5)
    hand.leave()
    assert ends(station) == [(10, 20, 50), (25, 35, 50)]


def test_06_but_a_still_pen_may_be_silent(station, hand):
    hand.move(10, 20, 50, 0.5)
    hand.t_s += 0.874
    hand.move(21, 30, 50, 0.5)
    hand.leave()
    assert ends(station) == [(10, 30, 50)]


@pytest.mark.parametrize("garbage", [{"pressure": 0.9}, {"pressure": 0}, {"tool": "eraser"}])
def test_06_a_garbage_report_neither_draws_nor_cuts(station, hand, garbage):
    hand.at(10, 50)
    hand.at(290, 200, **garbage)
    hand.move(10, 20, 50, 0.5)
    hand.at(290, 200, **garbage)
    hand.move(21, 30, 50, 0.5)
    hand.at(290, 200, **garbage)
    hand.leave()
    assert ends(station) == [(10, 30, 50)]
    assert len(shown(station)[0]) == 21


shares = st.floats(0, 1)
mostly = st.sampled_from([True, True, True, False])
steps_s = st.sampled_from([-1, 0, 0.005, 0.1, 9])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(shares, shares, steps_s, shares, mostly, mostly), max_size=40))
def test_06_no_frames_draw_a_line_across_the_page(rows):
    times_s = np.cumsum([row[2] for row in rows]).tolist()
    frames = [
        Frame(x, y, t_s, pressure, 0, 0, tip, near, "pen")
        for (x, y, _, pressure, tip, near), t_s in zip(rows, times_s, strict=True)
    ]
    for stroke in strokes_of(INFO, frames):
        assert np.hypot(*np.diff(stroke.samples[:, [X, Y]], axis=0).T).max(initial=0) <= 50.001


@pytest.mark.parametrize(("frames_up", "count"), [(12, 2), (2, 1)], ids=["two dots", "a bounce"])
def test_07_two_quick_dots_stay_two_with_their_own_sizes(station, hand, frames_up, count):
    for pressure in [0, 0.2, *[0] * frames_up, 0.9, 0]:
        hand.at(50, 50, pressure)
    hand.leave()
    dots = shown(station, "points")
    assert len(dots) == count
    assert dots[-1][-1, WIDTH] > 2 * dots[0][0, WIDTH]


def test_08_quick_strokes_have_no_hooks(station, hand):
    hand.at(48, 47)
    for x_mm in range(50, 71, 2):
        hand.at(x_mm, 50, 0.4)
    hand.at(69, 53)
    hand.leave()
    [points] = shown(station, "points")
    assert points[:, Y] == pytest.approx(50)
    assert points[[0, -1], X] == pytest.approx([50, 70])
    assert (np.diff(points[:, X]) > 0).all()


def test_09_nothing_carries_over_between_strokes(station, hand):
    hand.line(50, 0.1)
    for x_mm in range(100, 10, -5):
        hand.at(x_mm, 50, 1.0)
    hand.line(50, 0.1)
    first, _, again = shown(station, "points")
    np.testing.assert_allclose(again, first, atol=1e-5)


def circle(hand, radius_mm, count):
    for turn in np.linspace(0, math.tau, count):
        hand.at(150 + radius_mm * math.cos(turn), 100 + radius_mm * math.sin(turn), 0.5)
    hand.leave()


def test_10_slow_lines_are_not_jagged(station, hand):
    """That fast curves are not polygons is in daemon/viewer/test_drawing.py: round ink."""
    for step, noise_mm in enumerate(np.random.default_rng(0).normal(0, 0.05, 400)):
        hand.at(10 + step / 40, 50 + noise_mm, 0.5)
    hand.leave()
    raw, wet = (np.diff(shown(station, rows)[0][:, Y]).std() for rows in ("raw", "points"))
    assert wet < 0.6 * raw


def test_11_smoothing_can_be_off_and_keeps_small_writing_its_size(station, hand):
    for smoothing in (0, 0.5):
        station.configure(Settings(smoothing=smoothing))
        circle(hand, radius_mm=1, count=40)
    (raw_off, raw_on), (off, on) = shown(station), shown(station, "points")
    np.testing.assert_allclose(off, raw_off, atol=1e-5)
    np.testing.assert_allclose(raw_on, raw_off, atol=1e-5)
    assert np.abs(on - raw_on).max() > 1e-3
    assert all(2 <= side_mm < 2.2 for side_mm in np.ptp(on[:, [X, Y]], axis=0))


def test_12_a_sample_is_shown_at_once_and_costs_no_more_on_a_full_page(bench, hand):
    def calls_for_a_line():
        calls = []
        hand.at(10, 50)
        bench.drain()
        for x_mm in range(10, 30):
            sys.setprofile(lambda *_: calls.append(None))
            hand.at(x_mm, 50, 0.5)
            sys.setprofile(None)
            assert [message["start"] for message in bench.drain()] == [x_mm - 10]
        hand.leave()
        return len(calls)

    on_a_blank_page = calls_for_a_line()
    for _ in range(100):
        hand.line(80)
    assert calls_for_a_line() == pytest.approx(on_a_blank_page, rel=0.05)


@pytest.mark.parametrize("erasing", [{"buttons": LOWER_BUTTON}, {"tool": "eraser"}])
@pytest.mark.parametrize("flickers", [False, True])
def test_13_an_eraser_released_before_it_lifts_leaves_no_mark(station, hand, erasing, flickers):
    hand.line(50)
    hand.move(10, 20, 50, 0.5, **erasing)
    if flickers:
        hand.leave()
    hand.move(21, 25, 50, 0.5)
    hand.move(26, 46, 50)
    hand.move(46, 55, 50, 0.5)
    hand.leave()
    assert ends(station) == [(46, 55, 50)]


def test_13_a_button_squeezed_while_writing_erases_nothing(station, hand):
    hand.move(10, 20, 50, 0.5)
    hand.move(21, 30, 50, 0.5, buttons=LOWER_BUTTON)
    hand.leave()
    assert ends(station) == [(10, 30, 50)]


@pytest.mark.parametrize(
    ("tool", "count"),
    [
        (codes.BTN_TOOL_PEN, 1),
        (codes.BTN_TOOL_FINGER, 0),
        (codes.BTN_TOOL_MOUSE, 0),
        (codes.BTN_0, 0),
    ],
)
def test_14_fingers_pads_and_pucks_never_ink(tool, count):
    axes = {codes.ABS_X: codes.Axis(0, 100), codes.ABS_Y: codes.Axis(0, 100)}
    decoder = codes.EvdevDecoder("Old", 0, 0, {codes.BTN_TOOL_PEN, codes.BTN_TOUCH, tool}, axes)
    events = [(codes.EV_KEY, tool, 1), (codes.EV_KEY, codes.BTN_TOUCH, 1), (codes.EV_SYN, 0, 0)]
    decoded = filter(None, [decoder.feed(0, *event) for event in events])
    assert len(strokes_of(decoder.info, [*decoded, PadKeys(0)])) == count


def test_15_threshold_and_curve_are_set_for_each_pen():
    chosen = TabletSettings(
        PenSettings(), {"firm": {"pressure_threshold": 0.3, "pressure_curve": 2}}
    )
    frames = []
    for pressure in (0, 0.2, 0.5, 0):
        Hand(frames.append).at(50, 50, pressure)

    [usual], [firm] = (strokes_of(INFO, frames, chosen.of(name)) for name in ("Any", "A Firm Pen"))

    assert usual.samples[:, PRESSURE] == pytest.approx([0.2, 0.5])
    assert firm.samples[:, PRESSURE] == pytest.approx([0.25])


@pytest.mark.parametrize(
    ("info", "chosen", "diameter_mm"),
    [
        pytest.param(INFO, {}, 20, id="its own size"),
        pytest.param(replace(INFO, size_mm=None, aspect=297 / 210), {}, 20, id="aspect only"),
        pytest.param(replace(INFO, size_mm=(90, 90)), {"tablet_size": "594x420"}, 20, id="a lie"),
        pytest.param(INFO, {"tablet_area": "100,50,99,100"}, 42, id="an area"),
        pytest.param(INFO, {"rotation": 90}, 20 * 210 / 297, id="upright"),
    ],
)
def test_16_circles_stay_round(station, info, chosen, diameter_mm):
    """Sizes for shared USB ids are read from the tablet, or are quirks: see hid/."""
    circle(hand_at(station, info, **chosen), radius_mm=10, count=101)
    [rows] = shown(station)
    assert np.ptp(rows[:, [X, Y]], axis=0) == pytest.approx([diameter_mm] * 2, rel=1e-3)


@pytest.mark.parametrize(
    ("rotation", "corner_mm", "tilt"),
    [(0, (0, 0), (10, 0)), (90, (100, 0), (0, 10)), (180, (200, 100), (-10, 0))],
)
def test_16_a_turned_tablet_turns_its_places_and_its_tilt(rotation, corner_mm, tilt):
    frame = Frame(0, 0, 0, 0.5, 10, 0, True, True, "pen")
    [dot] = strokes_of(replace(INFO, size_mm=(200, 100)), [frame], PenSettings(rotation=rotation))
    assert dot.samples[0] == pytest.approx([*corner_mm, 0, 0.5, *tilt])
