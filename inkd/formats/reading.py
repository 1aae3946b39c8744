"""Steps that the readers of other programs' files share."""

from collections import Counter

import numpy as np

from inkd.formats.ink_csv import DEFAULT_PRESSURE, DEFAULT_SAMPLE_INTERVAL_S, DEFAULT_STROKE_GAP_S
from inkd.formats.ranges import check_sample_count
from inkd_protocols.ink import (
    PRESSURE,
    SAMPLE_COLUMNS,
    Ink,
    InkError,
    Rows,
    Stroke,
    T,
)

MAX_STROKES = 500_000
Y_UP_REMARK = "took y to point up; --flip-y turns the ink over"

_FEWEST_PRESSURE_LEVELS = 1024


def check_counts(samples: int = 0, strokes: int = 0) -> None:
    check_sample_count(samples)
    if strokes > MAX_STROKES:
        raise InkError(f"is over the limit of {MAX_STROKES:,} strokes; split it")


def untimed_ink(paths: list[Rows]) -> Ink:
    """From rows of x, y and perhaps pressure, timed as a CSV without `t` is."""
    ink, t_s = [], 0.0
    for path in paths:
        samples = np.zeros((len(path), SAMPLE_COLUMNS))
        samples[:, :2] = path[:, :2]
        samples[:, T] = (t_s + DEFAULT_SAMPLE_INTERVAL_S * np.arange(len(path))).round(3)
        samples[:, PRESSURE] = path[:, 2] if path.shape[1] > 2 else DEFAULT_PRESSURE
        ink.append(Stroke(samples))
        t_s = samples[-1, T] + DEFAULT_STROKE_GAP_S
    return ink


def scale_pressures(strokes: list[Rows]) -> list[str]:
    """In place, for a file that does not give the pen's range. Returns remarks."""
    highest, full = np.max([samples[:, PRESSURE].max() for samples in strokes], initial=0), 1
    if highest > 1:
        full = max(_FEWEST_PRESSURE_LEVELS, 2 ** np.ceil(np.log2(highest))) - 1
    for samples in strokes:
        samples[:, PRESSURE] = (samples[:, PRESSURE] / full).clip(0, 1)
    return [f"took {full:.10g} for full pressure"] if full > 1 else []


def tilts_deg(clockwise_from_top_deg: Rows, altitude_deg: Rows) -> Rows:
    """Columns of tilt_x and tilt_y, from where the pen's far end points."""
    azimuth, altitude = np.radians(clockwise_from_top_deg), np.radians(altitude_deg)
    lean = np.cos(altitude) * [np.sin(azimuth), -np.cos(azimuth)]
    tilts: Rows = np.degrees(np.arctan2(lean, np.abs(np.sin(altitude)))).T
    return tilts


def left_out(counts: Counter[str]) -> list[str]:
    listed = ", ".join(f"{what} ({count:,})" for what, count in counts.items() if count)
    return [f"left out: {listed}"] if listed else []
