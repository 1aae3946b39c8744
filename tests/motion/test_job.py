import numpy as np
import pytest

from inkd.motion import moves, safety
from inkd.motion.job import plan
from inkd.motion.layout import ALIGNMENTS, Layout, placed
from inkd.motion.setup import DRIVERS, Setup
from inkd_drivers.robots.robot import DOWN, T, X, Y, Z
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Stroke
from tests.motion.rates import assert_safe
from tests.motion.strokes import (
    BRUSH,
    WELL,
    marks,
    marks_of,
    setup_with,
    stroke_through,
    touching,
    widest_at,
)

ELL = stroke_through((30, 30), (30, 70), (50, 70))
PEN = setup_with(pen="servo")


def box(job, sheet=0):
    points = np.vstack(marks(job, sheet))[:, :2]
    return np.r_[points.min(axis=0), points.max(axis=0)]


def row_of_characters(count):
    """工 and 十 by turns, 10 mm high."""
    shapes = [
        [((1, 0), (9, 0)), ((5, 0), (5, 10)), ((0, 10), (10, 10))],
        [((0, 4), (10, 4)), ((5, 0), (5, 10))],
    ]
    return [
        stroke_through(*np.add(ends, (14 * n, 0))) for n in range(count) for ends in shapes[n % 2]
    ]


def test_with_no_settings_ink_keeps_its_size_and_place_with_y_up():
    job = plan([ELL])
    rows = touching(job)
    assert rows[[0, -1]][:, [X, Y]] == pytest.approx(np.array([(30, 180), (50, 140)]), abs=0.3)
    assert -3 <= rows[:, Z].min() < -1 and rows[:, Z].max() < 0.3 and not job.remarks


@pytest.mark.parametrize("kind", DRIVERS)
@pytest.mark.parametrize("rotation_deg", [0, 90, -135])
def test_writing_is_never_mirrored(kind, rotation_deg):
    rows = touching(plan([ELL], setup_with(kind), Layout(rotation_deg=rotation_deg)))[:, [X, Y]]
    (x1, y1), (x2, y2) = rows[len(rows) // 2] - rows[0], rows[-1] - rows[0]
    assert x1 * y2 - y1 * x2 > 100  # seen from above, an L turns left


def test_depth_follows_sloping_paper():
    setup = setup_with(touched_mm=[[0, 0, 10], [200, 0, 14], [0, 200, 8]])
    rows = touching(plan([stroke_through((20, 20), (250, 180))], setup))[20:-20]
    assert 10 + 0.02 * rows[:, X] - 0.01 * rows[:, Y] - rows[:, Z] == pytest.approx(1.45, abs=0.01)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        (Layout(align="centre", paper="a5"), (95, 54, 115, 94)),
        (Layout(align="bottom-right", margin_mm=20), (257, 150, 277, 190)),
        (Layout(align="top-left", rotation_deg=90), (10, 10, 50, 30)),
        (Layout(align="top-left", character_mm=100), (10, 10, 60, 110)),
        (Layout(scale=4), (120, 40, 200, 200)),
    ],
)
def test_layout(layout, expected):
    assert box(plan([ELL], PEN, layout)) == pytest.approx(expected, abs=0.15)


def test_large_ink_shrinks_and_says_so():
    job = plan([stroke_through((-500, 0), (54, 0))], PEN)
    assert box(job)[[0, 2]] == pytest.approx((10, 287)) and "50%" in job.remarks[0]


def test_long_work_is_split_between_characters():
    job = plan(row_of_characters(10), PEN, Layout(character_mm=50))
    assert [len(sheet.pieces) for sheet in job.sheets] == [10, 10, 5]
    assert all(box(job, n)[[1, 3]] == pytest.approx((10, 60), abs=0.1) for n in range(3))
    assert "3 sheets" in job.remarks[0]
    assert len(job.remaining(1, job.sheets[1].duration_s).sheets) == 1


def test_columns_taller_than_the_paper_share_their_sheets():
    corners = [(-50 * column, 50 * row) for column in range(4) for row in range(6)]
    discs = [np.array([(x, y, 1), (x + 40, y + 40, 1)], float) for x, y in corners]

    sheets = placed(discs, (297, 210), Layout(scale=1), characters=range(24))

    assert [{stroke % 6 for stroke in sheet.strokes} for sheet in sheets] == [{0, 1, 2}, {3, 4, 5}]


@pytest.mark.parametrize(
    ("table", "layout", "words"),
    [
        ({}, Layout(character_mm=300), "would be 150 x 300 mm.*choose a smaller size"),
        ({}, Layout(paper="a3", align="right"), "nothing was drawn.*outside the workspace.*paper"),
        ({"reach_mm": [200, 300]}, Layout(), "too near the arm's base"),
        ({**WELL, "well_mm": [400, 100, 5]}, Layout(), "outside the workspace.*move the well"),
        ({**WELL, "well_mm": [260, 100, -9]}, Layout(), "move the well"),
        ({**WELL, "paper": "a4"}, Layout(), "the well is on the paper"),
        ({"speed_mm_s": 0.1}, Layout(scale=3), "m of ink at most"),
    ],
)
def test_a_job_is_refused_whole_with_cause_and_cure(table, layout, words):
    with pytest.raises(InkError, match=words):
        plan([ELL] * 30, setup_with(**table), layout)


def test_the_outline_is_lifted_and_surrounds_the_ink():
    rows = plan([ELL]).outline()
    assert rows[:, Z] == pytest.approx(3) and not rows[:, DOWN].any()
    corners = np.r_[rows[:, [X, Y]].min(axis=0), rows[:, [X, Y]].max(axis=0)]
    assert corners == pytest.approx((30, 140, 50, 180), abs=0.01)


def test_order_is_kept_unless_travel_is_to_be_shortened():
    lefts = [20, 200, 40, 220, 60, 240]
    ink = [stroke_through((x, 50), (x + 10, 50)) for x in lefts]
    kept, short = plan(ink, PEN), plan(ink, PEN, Layout(shorten_travel=True))
    assert [round(mark[0, 0]) for mark in marks(kept)] == lefts
    assert [round(mark[0, 0]) for mark in marks(short)] == sorted(lefts)
    assert short.duration_s < kept.duration_s / 2


@pytest.mark.parametrize("table", [{}, BRUSH, {"pen": "servo"}])
@pytest.mark.parametrize("clock_error_s", [0, 0.3, -0.3])
def test_what_remains_leaves_no_gap_and_goes_no_further(table, clock_error_s):
    ink = [stroke_through((20, 50), (120, 50)), stroke_through((140, 50), (170, 50))]
    job, xs = plan(ink, setup_with(**table)), np.arange(15, 175, 0.05)
    rows = job.sheets[0].trajectory
    for stop in np.linspace(40, len(rows) - 80, 9).astype(int):
        done_s = rows[stop, T] + clock_error_s
        rest = job.remaining(0, done_s, (*rows[stop, [X, Y]], 3)).sheets[0].trajectory
        safety.check(rest, job.setup.workspace, job.setup.limits)
        assert rest[0, Z] == pytest.approx(3) and rest[-1, T] == rows[-1, T]
        again = marks_of([rest], job.setup)
        both = widest_at(marks_of([rows[: stop + 1]], job.setup) + again, xs)
        wanted = widest_at(marks(job), xs)
        assert (np.abs(both - wanted) > 0.15 * wanted.max()).sum() <= 8
        assert again[0][0, 0] > min(rows[stop, X] - 16, 139)


def test_travel_lifts_before_it_moves():
    rows = moves.travel((50, 50, -1), (100, 50, 3), setup_with())
    assert rows[rows[:, X] > 50 + 1e-9, Z] == pytest.approx(3)


def wild_ink(rng):
    ink = []
    for _ in range(rng.integers(1, 4)):
        samples = rng.normal(size=(rng.choice([1, 2, 3, 12]), 6)).cumsum(axis=0)
        samples *= [*10 ** rng.uniform(-4, 3) * rng.choice([0, 1, 1, 1], 2), 0.1, 1, 60, 60]
        samples[:, :2] += rng.choice([0, 100, 1e4])
        if rng.random() < 0.04:
            samples[0, rng.integers(6)] = rng.choice([np.nan, np.inf, 1e300])
        ink.append(Stroke(samples))
    widths = [10 ** rng.uniform(-3, 2, len(s.samples)) if rng.random() < 0.4 else None for s in ink]
    return ink, widths


def wild_settings(rng):
    def some(choices):
        odd = [0, -1, np.nan, np.inf, 1e300]
        return {
            name: odd[rng.integers(5)] if rng.random() < 0.02 else value
            for name, value in choices.items()
            if rng.random() < 0.35
        }

    def size(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    corners = np.array([(5, 5, 0), (205, 5, 0), (5, 205, 0)]) + rng.uniform(-4, 4, (3, 3))
    table = {
        **{name: size(20, 5000) for name in ("speed_mm_s", "z_speed_mm_s", "load_mm2")},
        **{name: size(50, 1e5) for name in ("acceleration_mm_s2", "z_acceleration_mm_s2")},
        **{name: size(0.5, 50) for name in ("lift_mm", "depth_mm", "pressure_width_mm")},
        **{name: size(0.01, 50) for name in ("landing_mm", "leaving_mm", "lightest_mm")},
        **{name: size(0.01, 0.9) for name in ("lighten", "smoothing_mm")},
        "trail_per_depth": size(0.05, 2),
        "ladder_mm": np.sort(rng.uniform(0, 15, (3, 2)), axis=0).tolist(),
        "touched_mm": corners.tolist(),
        "pen": "servo",
    }
    layout = {
        rng.choice(["scale", "character_mm"]): size(0.5, 50),
        "margin_mm": size(0.01, 40),
        "rotation_deg": rng.uniform(-360, 360),
        "align": rng.choice(list(ALIGNMENTS)),
        "shorten_travel": True,
        "rhythm": True,
    }
    return some(table) | (WELL if rng.random() < 0.1 else {}), some(layout)


def test_no_ink_or_settings_yield_an_unsafe_job(count=300):
    planned = 0
    for seed in range(count):
        rng = np.random.default_rng(seed)
        (ink, widths), (table, layout) = wild_ink(rng), wild_settings(rng)
        try:
            job = plan(ink, Setup.of(rng.choice(list(DRIVERS)), table), Layout(**layout), widths)
        except InkError:
            continue
        planned += 1
        rest = job.remaining(0, rng.uniform(0, job.sheets[0].duration_s), rng.uniform(0, 200, 3))
        for sheet in job.sheets + rest.sheets:
            assert_safe(sheet.trajectory, job.setup)
    assert planned > count / 2
