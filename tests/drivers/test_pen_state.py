import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd_drivers.tablets.pen_state import (
    MAX_STROKE_SAMPLES,
    PRESSURE_TO_LAND,
    PRESSURE_TO_LIFT,
    Hovered,
    Lifted,
    Moved,
    PenState,
    Report,
)
from inkd_protocols.ink import MAX_COORDINATE_MM, PRESSURE, TILT_X, T, X

BETWEEN_THRESHOLDS = (PRESSURE_TO_LAND + PRESSURE_TO_LIFT) / 2


def at(x_mm, pressure=0.5, *, tip=True, near=True, tool="pen"):
    return Report((x_mm, 0.0, 0.0, pressure, 0.0, 0.0), tip, near, tool)


def events_of(*reports):
    pen = PenState()
    return [event for report in reports for event in pen.report(report)]


def strokes_in(events):
    return [event.stroke for event in events if isinstance(event, Lifted)]


def paths_of(*reports):
    return [stroke.samples[:, X].tolist() for stroke in strokes_in(events_of(*reports))]


@pytest.mark.parametrize(
    "hover",
    [
        pytest.param(at(1, 0.2, tip=False), id="worn nib"),
        pytest.param(at(1, 0.0), id="button that poses as the tip"),
        pytest.param(at(1, BETWEEN_THRESHOLDS), id="graze"),
    ],
)
def test_hover_never_inks(hover):
    assert events_of(hover) == [Hovered(1, 0, "pen", near=True)]


def test_pressure_that_flickers_about_the_landing_threshold_makes_no_dashes():
    flicker = [at(x, BETWEEN_THRESHOLDS if x % 2 else 2 * PRESSURE_TO_LAND) for x in range(6)]

    assert paths_of(*flicker, at(6, tip=False)) == [[0, 1, 2, 3, 4, 5]]


@pytest.mark.parametrize("release", [at(5, tip=False), at(5, 0.0), at(5, near=False)])
def test_any_sign_of_release_keeps_two_dots_apart(release):
    assert paths_of(at(1), release, at(9), release) == [[1], [9]]


def test_leaving_is_told_once():
    events = events_of(at(1, tip=False), at(1, near=False), at(1, near=False))

    assert [event.near for event in events] == [True, False]


def test_a_change_of_tool_ends_the_stroke():
    events = events_of(at(1), at(2, tool="eraser"), at(2, tip=False))

    assert [stroke.tool for stroke in strokes_in(events)] == ["pen", "eraser"]


def test_a_position_that_is_not_a_number_neither_inks_nor_hovers():
    assert events_of(at(math.nan), at(math.inf, tip=False)) == []


def test_a_stroke_that_never_ends_is_cut_and_goes_on_from_the_same_point():
    pen = PenState()
    samples = [at(float(x)).sample for x in range(MAX_STROKE_SAMPLES + 2)]

    first, second = (e for e in pen.touch(samples) + pen.lift() if isinstance(e, Lifted))

    assert (first.cut, second.cut) == (True, False)
    assert len(first.stroke.samples) == MAX_STROKE_SAMPLES
    np.testing.assert_array_equal(second.stroke.samples, samples[-3:])


numbers = st.floats(0, 1) | st.floats()
reports = st.builds(
    Report,
    st.tuples(*[numbers] * 6),
    st.sampled_from([True, True, False]),
    st.sampled_from([True, True, False]),
    st.sampled_from(["pen", "pen", "eraser"]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(reports, max_size=30))
def test_whatever_is_reported_strokes_are_in_range_and_are_what_was_shown(reports):
    pen, shown = PenState(), []
    for event in [event for report in reports for event in pen.report(report)] + pen.lift():
        if isinstance(event, Moved):
            assert event.start == len(shown)
            shown += event.samples
        elif isinstance(event, Lifted):
            samples = event.stroke.samples
            np.testing.assert_array_equal(samples, shown)
            assert (np.abs(samples[:, :T]) <= MAX_COORDINATE_MM).all()
            assert (np.diff(samples[:, T]) >= 0).all()
            assert ((samples[:, PRESSURE] > 0) & (samples[:, PRESSURE] <= 1)).all()
            assert (np.abs(samples[:, TILT_X:]) <= 90).all()
            shown = []
    assert not shown
