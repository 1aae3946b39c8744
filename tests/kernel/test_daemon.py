"""A running daemon against a real kernel. scenes/daemon.py plays the tablets."""

import numpy as np
import pytest

from inkd_protocols.ink import PRESSURE, T, X, Y

every_route = pytest.mark.parametrize("route", ["evdev", "hid", "auto"])


def assert_lines(strokes, *lines):
    """Each line is its height in millimetres and its number of samples."""
    assert len(strokes) == len(lines)
    for stroke, (y_mm, count) in zip(strokes, lines, strict=True):
        drawn = [[10 + step, y_mm, 0.5] for step in range(count)]
        np.testing.assert_allclose(np.array(stroke["raw"])[:, [X, Y, PRESSURE]], drawn, atol=1e-3)


@every_route
def test_unplugging_keeps_the_open_stroke_and_plugging_in_inks_again(seen_in_guest, route):
    seen = seen_in_guest("daemon")[route]["replug"]

    assert_lines(seen["before"], (10, 10), (20, 5))
    assert_lines(seen["after"], (30, 10))


@every_route
def test_writing_mode_keeps_the_pen_from_the_desktop_and_pointer_mode_gives_it_back(
    seen_in_guest, route
):
    seen = seen_in_guest("daemon")[route]["modes"]

    assert seen["at first"] == seen["writing"] == {"strokes": 1, "desktop hears": False}
    assert seen["pointer"] == {"strokes": 0, "desktop hears": True}


@every_route
def test_a_step_of_the_wall_clock_changes_no_order_and_cuts_no_stroke(seen_in_guest, route):
    seen = seen_in_guest("daemon")[route]["clock_steps"]

    assert_lines(seen["strokes"], (50, 10), (60, 10), (70, 10))
    first, second, _ = (stroke["started"] for stroke in seen["strokes"])
    assert second < first, "the daemon's wall clock did not step"
    for stroke in seen["strokes"]:
        times_s = np.array(stroke["raw"])[:, T]
        assert np.all(np.diff(times_s) > 0)
        assert np.ptp(times_s) < seen["took_s"]


def test_each_tablet_is_one_stream_and_the_keyboard_is_never_opened(seen_in_guest):
    seen = seen_in_guest("daemon")

    assert sorted(name.split()[2] for name in seen["tablets"]) == ["auto", "evdev", "hid"]
    assert seen["opened"] == {"keyboard": False, "pen": True}


def test_the_daemon_stops_cleanly_with_tablets_open(seen_in_guest):
    seen = seen_in_guest("daemon")

    assert seen["status"] == 0
    assert "Traceback" not in seen["output"]
