"""evdev against a real kernel. scenes/evdev_nodes.py plays the scenes that are judged here."""

import numpy as np
import pytest

from inkd_drivers.tablets.tablet import Frame
from inkd_protocols.ink import X, Y


def test_a_pen_that_is_down_before_the_node_is_opened_inks_where_it_is(seen_in_guest):
    seen = seen_in_guest("already_down")

    frame = Frame(*seen["frame"])
    assert seen["size_mm"] == [297, 210]
    assert (297 * frame.x, 210 * frame.y, frame.pressure) == pytest.approx((11, 20, 0.5))
    assert (frame.tip, frame.near, frame.tool) == (True, True, "pen")
    assert seen["name"] == "Test Pen"


def test_times_are_the_kernels_on_the_monotonic_clock(seen_in_guest):
    seen = seen_in_guest("already_down")

    before_s, after_s = seen["sent_between_s"]
    assert before_s - 1e-6 <= Frame(*seen["frame"]).t_s <= after_s


def test_cancelling_closes_the_node(seen_in_guest):
    assert seen_in_guest("already_down")["files_left_open"] == 0


def test_an_overflow_draws_nothing_across_the_gap_and_ink_resumes(seen_in_guest):
    before, after = (np.array(stroke)[:, [X, Y]] for stroke in seen_in_guest("overflow"))

    np.testing.assert_allclose(before, [[10, 10]])
    np.testing.assert_allclose(after[-1], [13, 10])


def test_unplugging_ends_the_stroke_and_says_so(seen_in_guest):
    seen = seen_in_guest("unplugged")

    assert "unplugged" in seen["error"]
    assert seen["near"] == [True, False]


def test_the_evdev_packages_odd_errors_are_explained(seen_in_guest):
    assert "was unplugged" in seen_in_guest("unplugged_before_reading")
    assert "not UTF-8" in seen_in_guest("misnamed")


def test_no_permission_names_the_node_and_the_cure(seen_in_guest):
    seen = seen_in_guest("no_permission")

    assert seen["error"].startswith(f"{seen['node']}: no permission")
    assert f"setfacl -m u:$USER:r {seen['node']}" in seen["error"]
