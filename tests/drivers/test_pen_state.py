import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd_drivers.tablets.pen_state import MAX_STROKE_SAMPLES, Lifted, Moved, PenState
from inkd_protocols.ink import MAX_COORDINATE_MM, PRESSURE, TILT_X, T


def test_a_change_of_tool_ends_the_stroke():
    pen, sample = PenState(), (1, 1, 0, 0.5, 0, 0)

    events = pen.touch([sample]) + pen.touch([sample], "eraser") + pen.lift()

    assert [e.stroke.tool for e in events if isinstance(e, Lifted)] == ["pen", "eraser"]


def test_a_stroke_that_never_ends_is_cut_and_goes_on_from_the_same_point():
    pen = PenState()
    samples = [(float(x), 0, 0, 0.5, 0, 0) for x in range(MAX_STROKE_SAMPLES + 2)]

    first, second = (e for e in pen.touch(samples) + pen.lift() if isinstance(e, Lifted))

    assert (first.cut, second.cut) == (True, False)
    assert len(first.stroke.samples) == MAX_STROKE_SAMPLES
    np.testing.assert_array_equal(second.stroke.samples, samples[-3:])


numbers = st.floats(0, 1) | st.floats()
touches = st.tuples(
    st.lists(st.tuples(*[numbers] * 6), max_size=3), st.sampled_from(["pen", "eraser"])
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(touches, max_size=30))
def test_whatever_is_reported_strokes_are_in_range_and_are_what_was_shown(touches):
    pen, shown = PenState(), []
    for event in [event for touch in touches for event in pen.touch(*touch)] + pen.lift():
        if isinstance(event, Moved):
            assert event.start == len(shown)
            shown += event.samples
        elif isinstance(event, Lifted):
            samples = event.stroke.samples
            np.testing.assert_array_equal(samples, shown)
            assert (np.abs(samples[:, :T]) <= MAX_COORDINATE_MM).all()
            assert (np.diff(samples[:, T]) >= 0).all()
            assert ((samples[:, PRESSURE] >= 0) & (samples[:, PRESSURE] <= 1)).all()
            assert (np.abs(samples[:, TILT_X:]) <= 90).all()
            shown = []
    assert not shown
