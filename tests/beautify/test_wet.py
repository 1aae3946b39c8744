"""What wet ink promises, at the report rates of real devices."""

import numpy as np
import pytest

from benchmarks import wet_ink
from inkd.beautify.wet import LONGEST_TAIL_MM, TAIL_S, WetInk
from tests.shared_data import SHARED, needs_shared

at_every_rate = pytest.mark.parametrize("rate_hz", [48, 133, 240, 1000])


def clock(rate_hz, seconds=1.0):
    return np.arange(round(rate_hz * seconds) + 1) / rate_hz


def loops(t):
    """A row of cursive e's, four a second, starting from rest."""
    phase = 2 * np.pi * 4 * (t - 0.05 * -np.expm1(-t / 0.05))
    return np.column_stack([0.6 * phase + 1.5 * np.sin(phase), 3 * np.cos(phase)])


def noise(count, size_mm=0.08):
    return np.random.default_rng(0).normal(0, size_mm, (count, 2))


def follow(points, t, smoothing=0.5):
    """The committed points, and the tail after each."""
    wet, committed, tails = WetInk(smoothing), [], []
    for (x, y), t_s in zip(points.tolist(), t.tolist(), strict=True):
        committed.append(wet.advance(x, y, t_s))
        tails.append(wet.tail())
    return np.array(committed), tails


def smooth(points, t, smoothing=0.5):
    return follow(points, t, smoothing)[0]


def distances(a, b):
    return np.linalg.norm(a - b, axis=-1)


def jitter(t, smoothing=0.5):
    """The share of sensor noise that reaches the ink."""
    added = noise(len(t))
    passed = smooth(loops(t) + added, t, smoothing) - smooth(loops(t), t, smoothing)
    return passed.std() / added.std()


def test_the_landing_point_is_unchanged_and_has_no_tail():
    wet = WetInk()
    assert wet.tail() == []
    assert wet.advance(0.1, 0.7, 0.0) == (0.1, 0.7)
    assert wet.tail() == []


@pytest.mark.parametrize("smoothing", [0.0, 1e-300])
def test_off_is_off(smoothing):
    t = clock(200)
    points = loops(t) + noise(len(t))
    assert (smooth(points, t, smoothing) == points).all()


@pytest.mark.parametrize("rate_hz", [100, 200, 500])
def test_smoothing_is_the_same_at_any_rate(rate_hz):
    def tremor_passed(t):
        tremor = np.outer(0.05 * np.sin(2 * np.pi * 22 * t), [0, 1])
        line = np.outer(30 * t, [1, 0])
        return smooth(line + tremor, t)[:, 1].std() / tremor[:, 1].std()

    fine_t, t = clock(1000), clock(rate_hz)
    fine = smooth(loops(fine_t), fine_t)[:: 1000 // rate_hz]
    assert distances(smooth(loops(t), t), fine).max() < 0.1
    assert tremor_passed(t) == pytest.approx(tremor_passed(fine_t), rel=0.2)


@pytest.mark.parametrize(("rate_hz", "most"), [(133, 0.85), (240, 0.7), (1000, 0.5)])
def test_jitter_falls(rate_hz, most):
    assert jitter(clock(rate_hz, 3)) < most


def test_more_smoothing_leaves_less_jitter():
    shares = [jitter(clock(200, 3), smoothing) for smoothing in (0.1, 0.3, 0.5, 0.7, 1.0)]
    assert (np.diff(shares) < 0).all()


@at_every_rate
def test_the_ink_keeps_up_with_handwriting(rate_hz):
    t = clock(rate_hz)
    mean_speed_mm_s = distances(loops(t)[1:], loops(t)[:-1]).sum() / t[-1]
    assert distances(smooth(loops(t), t), loops(t)).mean() / mean_speed_mm_s < 0.002


@at_every_rate
def test_a_corner_taken_at_full_speed_is_neither_cut_nor_overshot(rate_hz):
    t = clock(rate_hz)
    apex_s = t[len(t) // 2]
    points = 60 * np.column_stack([np.minimum(t, apex_s), np.maximum(t - apex_s, 0)])
    ink = smooth(points, t)
    assert distances(ink, points[len(t) // 2]).min() < 0.1
    assert ink[:, 0].max() - points[:, 0].max() < 0.25


@at_every_rate
def test_a_stroke_starts_without_a_hook_and_ends_where_the_pen_stops(rate_hz):
    t = clock(rate_hz, 0.3)
    share = np.minimum(t / 0.2, 1)
    points = np.outer(10 * share**3 * (10 - 15 * share + 6 * share**2), [1, 0])
    ink, tails = follow(points, t)
    assert ink[:, 0].min() >= 0
    assert ink[:, 0].max() < 10.1
    assert max(tail[-1][0] for tail in tails if tail) < 10.2
    assert distances(ink[-1], points[-1]) < 0.02
    assert tails[-1] == []


@at_every_rate
def test_a_dot_stays_a_dot(rate_hz):
    t = clock(rate_hz, 0.5)
    points = noise(len(t), 0.03)
    ink, tails = follow(points, t)
    assert distances(ink, 0).max() <= distances(points, 0).max()
    assert sum(map(bool, tails)) < 0.05 * len(t)


def test_the_ink_follows_when_time_stands_still():
    t = clock(125)
    assert distances(smooth(loops(t), 0 * t), loops(t)).mean() < 0.06


def test_bursts_that_share_a_timestamp_give_the_ink_of_an_even_clock():
    t = clock(500, 2)
    added = noise(len(t))
    even = smooth(loops(t) + added, t)
    bursty = smooth(loops(t) + added, t[np.arange(len(t)) // 4 * 4])
    assert distances(bursty, even).mean() < 0.5 * distances(added, 0).mean()


def test_neither_unix_time_nor_the_place_on_the_page_matters():
    t = clock(200)
    points = loops(t) + noise(len(t))
    assert smooth(points + 5000, t + 1.8e9) - 5000 == pytest.approx(smooth(points, t), abs=1e-3)


def test_motion_is_forgotten_over_a_pause():
    wet = WetInk()
    for t_s in clock(200, 0.2):
        wet.advance(100 * t_s, 0.0, t_s)
    assert wet.tail()
    assert wet.advance(20.0, 0.0, 1.2) == (20.0, 0.0)
    assert wet.tail() == []


@at_every_rate
def test_the_tail_covers_most_of_the_way_to_where_the_pen_will_be(rate_hz):
    t = clock(rate_hz)
    ink, tails = follow(loops(t) + noise(len(t), 0.02), t)
    tips = np.array([tail[-1][:2] if tail else at for at, tail in zip(ink, tails, strict=True)])
    future = loops(t + TAIL_S)
    assert distances(tips, future).mean() < 0.35 * distances(ink, future).mean()


def test_asking_for_the_tail_changes_nothing():
    t = clock(200)
    unasked = WetInk()
    ink = [unasked.advance(x, y, t_s) for (x, y), t_s in zip(loops(t), t, strict=True)]
    assert (smooth(loops(t), t) == ink).all()


@pytest.mark.parametrize("smoothing", [0.0, 0.01, 0.5, 1.0])
def test_wild_input_keeps_the_ink_at_the_pen_and_the_tail_short(smoothing):
    random = np.random.default_rng(3)
    runs = random.integers(1, 60, 200)
    steps_mm = np.repeat(random.choice([0, 0.26, 3, 15, 1e4], len(runs)), runs)
    intervals_s = np.repeat(random.choice([0, 1e-9, 0.001, 0.02, 0.099, 1], len(runs)), runs)
    points = np.cumsum(steps_mm[:, None] * random.normal(size=(runs.sum(), 2)), axis=0)
    t = np.cumsum(intervals_s * random.integers(0, 2, runs.sum()))
    ink, tails = follow(points, t, smoothing)
    assert distances(ink, points).max() <= 0.7 * smoothing + 1e-6
    assert any(tails)
    for at, t_s, tail in zip(ink, t, tails, strict=True):
        assert len(tail) <= 3
        for x, y, tail_s in tail:
            assert distances(at, (x, y)) <= LONGEST_TAIL_MM + 1e-6
            assert t_s < tail_s <= t_s + TAIL_S


def test_the_benchmark_reads_a_known_delay_and_a_known_jitter():
    t = clock(200, 3)
    trial = wet_ink.make_trial([np.column_stack([loops(t), t])])
    outputs = [loops(t - 0.004) + share * trial.noise for share in (0.6, -0.6)]
    assert wet_ink.jitter(trial, *outputs) == pytest.approx(0.6)
    assert wet_ink.lags_ms(trial, *outputs) == pytest.approx({"shift": 4, "distance": 4}, rel=0.03)


@needs_shared
def test_recorded_words_lag_less_than_under_a_tuned_one_euro_filter():
    figures = wet_ink.compare(
        wet_ink.make_trial(wet_ink.recorded_strokes(SHARED, "nici-words", 3000))
    )
    assert figures["lag_ms"]["shift"]["ratio"] < 0.5
    assert figures["lag_ms"]["distance"]["ratio"] < 0.6
    assert figures["tail_error_mm"]["all"]["ratio"] < 1
