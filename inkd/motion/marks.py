"""A simulated brush: the marks that a trajectory leaves. It has not been held to a real one."""

from collections.abc import Iterable

import numpy as np

from inkd.motion.curves import along, at
from inkd.motion.line import STEP_MM, XY, XYZ
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import DOWN, T, Trajectory, Z
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink, Rows, Stroke

PEN_WIDTH_MM = 0.4  # of a servo's pen, which has no ladder


def trace_of(
    trajectories: Iterable[Trajectory], setup: Setup, paper_mm: tuple[float, float] | None = None
) -> tuple[Ink, list[Rows]]:
    """Strokes and their widths, on a page of the paper's size, with y down."""
    height_mm = (paper_mm or setup.paper_mm)[1]
    ink, widths_mm = [], []
    for trajectory in trajectories:
        edges = np.flatnonzero(np.diff(trajectory[:, DOWN] > 0, prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2):
            rows = trajectory[max(start - 1, 0) : stop].copy()
            rows[:, XYZ] = setup.plane.to_paper(rows[:, XYZ])
            rows = _dense(rows)
            if not len(rows := rows[rows[:, Z] <= 1e-6]):
                continue
            depths_mm = (-rows[:, Z]).clip(0, setup.ladder.deepest_mm)
            samples = np.zeros((len(rows), SAMPLE_COLUMNS))
            samples[:, :2] = _towed(rows[:, XY], depths_mm * setup.trail_per_depth) * (1, -1)
            samples[:, 1] += height_mm
            samples[:, 2], samples[:, 3] = rows[:, T], depths_mm / setup.ladder.deepest_mm
            ink.append(Stroke(samples))
            widths = setup.ladder.widths_mm(depths_mm)
            widths_mm.append(np.full_like(widths, PEN_WIDTH_MM) if setup.is_servo else widths)
    return ink, widths_mm


def _dense(rows: Rows) -> Rows:
    places = along(rows)
    places[1:] += abs(rows[1:, Z] - rows[:-1, Z]).cumsum()
    return at(rows, places, np.union1d(places, np.arange(0, places[-1], STEP_MM)))


def _towed(handles: Rows, trails_mm: Rows) -> Rows:
    """The tip stays where it is until the hairs are taut, and then is pulled towards the handle."""
    if not trails_mm.any():
        return handles
    tips, tip = [], complex(*handles[0])
    for handle, trail_mm in zip((handles @ (1, 1j)).tolist(), trails_mm.tolist(), strict=True):
        if (gap_mm := abs(tip - handle)) > trail_mm:
            tip = handle + (tip - handle) * trail_mm / gap_mm
        tips.append((tip.real, tip.imag))
    return np.array(tips)
