"""From a picture to strokes, to a plan, to a simulated brush's marks, laid over the picture.

The brush follows the fit of Wang and others (IROS 2020). `--quick` takes other glyphs, for tuning.
"""

import time
import tracemalloc
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.tracing import brushwork
from inkd.brush.raster import paint
from inkd.motion.curves import along, at
from inkd.motion.job import plan
from inkd.motion.layout import Layout
from inkd.motion.line import XY
from inkd.motion.marks import trace_of
from inkd.motion.setup import Setup
from inkd.pipeline.tracing import ink_of
from inkd_drivers.robots.robot import DOWN
from inkd_protocols.ink import Stroke

SIZE_MM, CORNER_MM = 100.0, 30.0
BRUSH = Setup(ladder_mm=((1, 0.9), (11, 12.8)), depth_mm=11.1, trail_per_depth=0.35)


def planned(ink, setup):
    """The job at 100 mm, and the scale and shift from the picture to its page."""
    discs = np.vstack(
        [
            np.column_stack([s.samples[:, :2], w / 2])
            for s, w in zip(ink, ink.widths_mm, strict=True)
        ]
    )
    low, high = (discs[:, :2] - discs[:, 2:]).min(0), (discs[:, :2] + discs[:, 2:]).max(0)
    scale = SIZE_MM / (high - low).max()
    shift = CORNER_MM / scale - low
    moved = [Stroke(s.samples + np.r_[shift, np.zeros(4)]) for s in ink]
    return plan(moved, setup, Layout(scale=scale), ink.widths_mm), scale, shift


def marks(job, scale, shift, brush, shape, zoom=1):
    ink, widths = trace_of([job.sheets[0].trajectory], brush)
    discs = [
        np.column_stack([s.samples[:, :2] / scale - shift, w / scale / 2]) * zoom
        for s, w in zip(ink, widths, strict=True)
    ]
    paper = np.zeros((shape[0] * zoom, shape[1] * zoom, 1), np.uint8)
    bounds = np.cumsum([0, *map(len, discs)])
    paint(paper, np.vstack(discs), bounds, np.full((len(discs), 2), 255.0))
    return paper[..., 0] > 127


def overlap(coverage, placed_job, brush):
    drawn, written = marks(*placed_job, brush, coverage.shape), coverage > 127
    return (drawn & written).sum() / (drawn | written).sum()


def wobble(job):
    """How often in 100 mm the handle's heading swings back by over 3 degrees, within 4 mm."""
    swings, length_mm = 0, 0.0
    for piece in job.sheets[0].pieces:
        rows = piece.trajectory[piece.trajectory[:, DOWN] > 0]
        places = along(rows)
        steps = np.diff(at(rows, places, np.arange(0, places[-1], 0.25))[:, XY], axis=0)
        if len(steps) > 16:
            heading = gaussian_filter1d(np.unwrap(np.arctan2(*steps.T)), 1, mode="nearest")
            turns = np.flatnonzero(np.diff(np.sign(np.diff(heading)))) + 1
            sizes = abs(np.diff(heading[turns]))
            swings += ((sizes > np.radians(3)) & (np.diff(turns) < 16)).sum()
            length_mm += places[-1]
    return 100 * swings / max(length_mm, 1)


def against_pictures(cases):
    """Each case is a coverage and its traced ink."""
    rows = []
    for coverage, ink in cases:
        job = planned(ink, BRUSH)
        trails = (replace(BRUSH, trail_per_depth=BRUSH.trail_per_depth * k) for k in (0.75, 1.25))
        rows.append(
            [
                overlap(coverage, job, BRUSH),
                overlap(coverage, planned(ink, replace(BRUSH, trail_per_depth=0)), BRUSH),
                *(overlap(coverage, job, brush) for brush in trails),
                wobble(job[0]),
                wobble(planned(ink, replace(BRUSH, smoothing_mm=0))[0]),
                any("wider" in remark for remark in job[0].remarks),
            ]
        )
    return np.array(rows)


def summary(rows):
    names = "iou", "uncompensated", "trail_25_shorter", "trail_25_longer"
    figures = dict(zip(names, np.median(rows, axis=0), strict=False))
    figures |= {"iou_p10": np.percentile(rows[:, 0], 10), "reported_too_wide": rows[:, -1].mean()}
    figures |= {"wobble": rows[:, 4].mean(), "wobble_unsmoothed": rows[:, 5].mean()}
    return {name: round(float(value), 3) for name, value in figures.items()}


def growth(count):
    """Process time and peak memory, for this many strokes of 20 mm."""
    shares = np.linspace(0, 1, 60)
    wave = np.column_stack([15 * shares, 2 * np.sin(9 * shares), shares, shares, *[0 * shares] * 2])
    ink = [
        Stroke(wave + np.r_[20 + n % 15 * 17, 20 + n // 15 % 28 * 6, n, 0, 0, 0])
        for n in range(count)
    ]
    began = time.process_time()
    plan(ink)
    spent_s = time.process_time() - began
    tracemalloc.start()
    plan(ink)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "ms_a_stroke": round(spent_s / count * 1000, 2),
        "kb_a_stroke": round(peak / count / 1000),
    }


def measure(shared, quick):
    by_script = {
        script: against_pictures([(coverage, ink_of(coverage)) for coverage, _ in cases])
        for script, cases in brushwork(shared, 8 if quick else 30, 2 + quick).items()
    }
    return {
        **{script: summary(rows) for script, rows in by_script.items()},
        "all": summary(np.vstack(list(by_script.values()))),
        **{f"{count}_strokes": growth(count) for count in (100, 200 if quick else 1600)},
    }
