"""evdev against a real kernel. guest.py plays the scenes that are judged here."""

import numpy as np
import pytest

from inkd_protocols.ink import PRESSURE, X, Y


def test_a_pen_reaches_a_websocket_client_of_the_daemon(seen_in_guest):
    seen = seen_in_guest("daemon")

    expected = [[x_mm, 50, 0.5] for x_mm in range(10, 20)]
    np.testing.assert_allclose(np.array(seen["raw"])[:, [X, Y, PRESSURE]], expected, atol=1e-4)
    assert seen["status"] == 0


def test_the_daemon_refuses_a_keyboard(seen_in_guest):
    seen = seen_in_guest("keyboard")

    assert seen["status"] == 1
    assert f"{seen['node']}: 'Test Keyboard' is not a pen: it is a keyboard" in seen["errors"]
    assert "Traceback" not in seen["errors"]


def test_a_pen_that_is_down_before_the_node_is_opened_inks_where_it_is(seen_in_guest):
    seen = seen_in_guest("already_down")

    (x_mm, y_mm, _, pressure, _, _), tip, near, tool = seen["report"]
    assert (x_mm, y_mm, pressure) == pytest.approx((11, 20, 0.5))
    assert (tip, near, tool) == (True, True, "pen")
    assert seen["names"] == ["Test Pen"]


def test_times_are_the_kernels_on_the_monotonic_clock(seen_in_guest):
    seen = seen_in_guest("already_down")

    (_, _, t_s, *_), *_ = seen["report"]
    before_s, after_s = seen["sent_between_s"]
    assert before_s - 1e-6 <= t_s <= after_s


def test_cancelling_closes_the_node(seen_in_guest):
    assert seen_in_guest("already_down")["files_left_open"] == 0


def test_an_overflow_draws_nothing_across_the_gap_and_ink_resumes(seen_in_guest):
    before, after = (np.array(stroke)[:, [X, Y]] for stroke in seen_in_guest("overflow"))

    np.testing.assert_allclose(before, [[10, 10]])
    np.testing.assert_allclose(after, [[202, 100]])


def test_unplugging_ends_the_stroke_and_says_so(seen_in_guest):
    seen = seen_in_guest("unplugged")

    assert "unplugged" in seen["error"]
    assert len(seen["strokes"]) == 1


def test_no_permission_names_the_node_and_the_cure(seen_in_guest):
    seen = seen_in_guest("no_permission")

    assert seen["error"].startswith(f"{seen['node']}: no permission")
    assert f"setfacl -m u:$USER:r {seen['node']}" in seen["error"]
