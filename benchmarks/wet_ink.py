"""Wet ink against a 1-euro filter at equal jitter, on recorded strokes with their own clocks.

The recording, untouched, is the pen. Each filter sees it twice: with white sensor noise added, and
with the same noise subtracted. Half the difference of the two outputs is the noise that got
through (jitter); their mean is the line that the filter draws, which trails the pen (lag).

inkd runs with its shipped constants, which were fitted on none of these writers. The baseline is
tuned on the very strokes that it is scored on: once for each measure of lag, and once for the
tail's mean error.
"""

import gzip
import itertools
import json
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from benchmarks.one_euro import one_euro, steps_s, velocities
from inkd.beautify.wet import TAIL_S, WetInk
from inkd_protocols.ink import Rows

# About what rounding to the pixels of a 96 dpi screen does.
NOISE_MM = 0.08
# How near to a turn or to pen-up a sample must be to count as a corner or an end.
NEAR_S = 0.03
CORNER_LEG_MM = 0.2

# Each set's millimetres per unit and its reported writers. The rest may be tuned on.
# tegaki states no size: its smallest step is taken as a screen pixel.
SETS = {
    "nici-words": (1.0, "*", slice(None)),
    "svc2004": (0.01, "*", slice(1, None, 2)),
    "wacom-pages": (1.0, "*", slice(None)),
    "tegaki": (0.08, "latin*", slice(None)),
    "digilets": (1.0, "*", slice(1, None, 2)),
}

# The baseline's search. Beta is given per Hz of minimum cutoff, which is solved for the jitter.
BETAS_S_MM = (0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0)
SPEED_CUTOFFS_HZ = (1.0, 3.0, 8.0, 20.0, 100.0)
CLOCK_BLENDS = (1.0, 0.3)
VELOCITY_CUTOFFS_HZ = (5.0, 10.0, 20.0, 40.0, 80.0, 1e6)
VELOCITY_GAINS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2)

Flags = NDArray[np.bool_]
Figures = dict[str, float]


@dataclass(frozen=True)
class Trial:
    """Strokes joined end to end, a row for each sample."""

    pen: Rows
    times_s: Rows
    lands: Flags
    noise: Rows
    velocity: Rows
    future: Rows
    regions: dict[str, Flags]


def recorded_strokes(shared: Path, name: str, samples: int) -> list[Rows]:
    """Whole strokes of x, y, t, drawn evenly from the set's reported writers."""
    mm_per_unit, pattern, writers = SETS[name]
    random = np.random.default_rng(1)
    strokes = []
    for path in sorted((shared / "data/ink" / name).glob(f"{pattern}.jsonl.gz"))[writers]:
        with gzip.open(path, "rt") as file:
            lines = file.readlines()
        for index in random.permutation(len(lines))[:200]:
            strokes += json.loads(lines[index])["strokes"]
    chosen = []
    for index in random.permutation(len(strokes)):
        stroke = np.array(strokes[index], float)[:, :3] * (mm_per_unit, mm_per_unit, 1e-3)
        if len(stroke) > 1 and (np.diff(stroke[:, 2]) >= 0).all():
            chosen.append(stroke)
            samples -= len(stroke)
        if samples <= 0:
            break
    return chosen


def _lengths(vectors: Rows) -> Rows:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def make_trial(strokes: list[Rows], noise_mm: float = NOISE_MM) -> Trial:
    def pen_after(delay_s: float) -> Rows:
        """Where the pen is then; after pen-up it stays at the stroke's end."""
        return np.hstack(
            [
                [np.interp(s[:, 2] + delay_s, s[:, 2], s[:, axis]) for axis in (0, 1)]
                for s in strokes
            ]
        ).T

    rows = np.vstack(strokes)
    pen = rows[:, :2].copy()
    before, after = pen - pen_after(-NEAR_S), pen_after(NEAR_S) - pen
    has_legs = np.minimum(_lengths(before), _lengths(after)) > CORNER_LEG_MM
    return Trial(
        pen=pen,
        times_s=rows[:, 2].copy(),
        lands=np.concatenate([np.arange(len(s)) == 0 for s in strokes]),
        noise=np.random.default_rng(2).normal(0, noise_mm, pen.shape),
        velocity=(pen_after(0.01) - pen_after(-0.01)) / 0.02,
        future=pen_after(TAIL_S),
        regions={
            "all": np.ones(len(pen), bool),
            "corners": has_legs & ((before * after).sum(axis=1) < 0),
            "ends": np.concatenate([s[-1, 2] - s[:, 2] < NEAR_S for s in strokes]),
        },
    )


def run_inkd(trial: Trial, sensed: Rows, smoothing: float) -> tuple[Rows, Rows]:
    """The committed point and the tip of the ink, tail included, after each sample."""
    committed, tips = [], []
    wet = WetInk(smoothing)
    for (x_mm, y_mm), t_s, lands in zip(
        sensed.tolist(), trial.times_s.tolist(), trial.lands.tolist(), strict=True
    ):
        if lands:
            wet = WetInk(smoothing)
        committed.append(wet.advance(x_mm, y_mm, t_s))
        tail = wet.tail()
        tips.append(tail[-1][:2] if tail else committed[-1])
    return np.array(committed), np.array(tips)


def jitter(trial: Trial, plus: Rows, minus: Rows) -> float:
    """RMS of the noise that got through, as a share of the noise put in."""
    return math.sqrt(((plus - minus) ** 2).sum() / (trial.noise**2).sum()) / 2


def lags_ms(trial: Trial, plus: Rows, minus: Rows) -> Figures:
    """The least-squares time shift, and the mean distance to the pen over its mean speed.

    Running ahead cancels trailing behind in the first. In the second every error counts.
    """
    behind = trial.pen - (plus + minus) / 2
    return {
        "shift": 1e3 * float((behind * trial.velocity).sum() / (trial.velocity**2).sum()),
        "distance": 1e3 * float(_lengths(behind).sum() / _lengths(trial.velocity).sum()),
    }


def _cutoff_for(excess_jitter: Callable[[float], float]) -> float | None:
    """The highest cutoff that meets the jitter. A very low one holds the first point's noise."""
    for log_hz in np.arange(6.0, -6.0, -1.0):
        if excess_jitter(math.exp(log_hz)) < 0:
            return math.exp(brentq(lambda x: excess_jitter(math.exp(x)), log_hz, 16.0, xtol=2e-3))
    return None


def one_euros_at(trial: Trial, wanted_jitter: float) -> Iterator[tuple[Rows, Rows, Rows]]:
    """For each setting that reaches this jitter: its two outputs, and the intervals it used."""
    sensed = (trial.pen + trial.noise, trial.pen - trial.noise)

    def outputs(steps: Rows, beta: float, speed_hz: float, cutoff_hz: float) -> list[Rows]:
        return [
            one_euro(points, steps, trial.lands, cutoff_hz, beta * cutoff_hz, speed_hz)
            for points in sensed
        ]

    for blend, beta, speed_hz in itertools.product(CLOCK_BLENDS, BETAS_S_MM, SPEED_CUTOFFS_HZ):
        setting = (steps_s(trial.times_s, trial.lands, blend), beta, speed_hz)
        cutoff_hz = _cutoff_for(
            lambda hz, setting=setting: jitter(trial, *outputs(*setting, hz)) - wanted_jitter
        )
        if cutoff_hz is not None:
            plus, minus = outputs(*setting, cutoff_hz)
            yield plus, minus, setting[0]


def tip_errors_mm(trial: Trial, tips: Rows) -> Figures:
    """Distance from the tip of the ink to where the pen is `TAIL_S` later."""
    errors = _lengths(tips - trial.future)
    means = {name: float(errors[region].mean()) for name, region in trial.regions.items()}
    return means | {"p99": float(np.percentile(errors, 99))}


def best_linear_tips(trial: Trial, filters: list[tuple[Rows, Rows, Rows]]) -> Rows:
    """The extrapolation with the least mean error, over filters, velocity estimates and gains."""

    def candidates() -> Iterator[Rows]:
        for (filtered, _, steps), cutoff_hz in itertools.product(filters, VELOCITY_CUTOFFS_HZ):
            for source in (filtered, trial.pen + trial.noise):
                reach = TAIL_S * velocities(source, steps, trial.lands, cutoff_hz)
                yield from (filtered + gain * reach for gain in VELOCITY_GAINS)

    return min(candidates(), key=lambda tips: _lengths(tips - trial.future).sum())


def _side_by_side(ours: Figures, theirs: Figures) -> dict[str, Figures]:
    return {
        name: {
            "inkd": round(ours[name], 3),
            "one_euro": round(theirs[name], 3),
            "ratio": round(ours[name] / theirs[name], 3),
        }
        for name in ours
    }


def compare(trial: Trial, smoothing: float = 0.5, with_tail: bool = True) -> dict[str, object]:
    plus, tips = run_inkd(trial, trial.pen + trial.noise, smoothing)
    minus, _ = run_inkd(trial, trial.pen - trial.noise, smoothing)
    our_jitter, our_lags = jitter(trial, plus, minus), lags_ms(trial, plus, minus)
    scored = [(lags_ms(trial, *found[:2]), found) for found in one_euros_at(trial, our_jitter)]
    least_lags = {name: min(lags[name] for lags, _ in scored) for name in our_lags}
    figures: dict[str, object] = {
        "samples": len(trial.pen),
        "jitter": round(our_jitter, 3),
        "lag_ms": _side_by_side(our_lags, least_lags),
    }
    if with_tail:
        # The filters nearest to the pen, by either measure, are the best to extrapolate from.
        nearest = [
            found
            for name in our_lags
            for _, found in sorted(scored, key=lambda entry: entry[0][name])[:3]
        ]
        figures["tail_error_mm"] = _side_by_side(
            tip_errors_mm(trial, tips), tip_errors_mm(trial, best_linear_tips(trial, nearest))
        )
    return figures


def microseconds_per_sample(strokes: list[Rows]) -> float:
    """`advance` and `tail` together, in processor time: the best of five runs."""
    samples = [stroke.tolist() for stroke in strokes]
    best_s = math.inf
    for _ in range(5):
        started_s = time.process_time()
        for stroke in samples:
            wet = WetInk()
            for x_mm, y_mm, t_s in stroke:
                wet.advance(x_mm, y_mm, t_s)
                wet.tail()
        best_s = min(best_s, time.process_time() - started_s)
    return round(1e6 * best_s / sum(map(len, samples)), 2)


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    """`pooled` is the headline: as many samples from each set, and one baseline for them all."""
    sets = {name: recorded_strokes(shared, name, 1500 if quick else 8000) for name in SETS}
    strokes = [stroke for chosen in sets.values() for stroke in chosen]
    pooled = make_trial(strokes)
    figures: dict[str, object] = {
        "noise_mm": NOISE_MM,
        "tail_ms": 1e3 * TAIL_S,
        "microseconds_per_sample": microseconds_per_sample(strokes),
        "pooled": compare(pooled),
    }
    if not quick:
        figures["by_set"] = {name: compare(make_trial(chosen)) for name, chosen in sets.items()}
        figures["by_smoothing"] = {
            str(smoothing): compare(pooled, smoothing, with_tail=False) for smoothing in (0.25, 1.0)
        }
        figures["by_noise_mm"] = {
            str(noise_mm): compare(make_trial(strokes, noise_mm)) for noise_mm in (0.02, 0.16)
        }
    return figures
