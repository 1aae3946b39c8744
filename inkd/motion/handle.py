"""Where the handle goes, so that the tip follows a line. Paths are in the machine's coordinates."""

import math

import numpy as np

from inkd.motion.curves import headings, smoothed
from inkd.motion.line import STEP_MM, TILTS, XY, XYZ, ramped, step_of
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import DOWN, Z
from inkd_protocols.ink import Rows

_SWING = 0.35  # the handle swings round a corner over about this share of the trail


def stroke_path(line: Rows, setup: Setup) -> Rows:
    """From lifted to lifted. The tip is towed, so the handle leads it along its heading."""
    path = ramped(line, setup).copy()
    if setup.is_servo or len(path) < 3:
        return in_machine(np.vstack([lifted(path[0], setup), path, lifted(path[-1], setup)]), setup)
    if setup.trail_per_depth:
        path[:, XY] += _leads_mm(path, setup)
    landing = glide(path[0], path[1], setup.landing_mm, setup)[::-1]
    path[0, DOWN] = 0
    leaving = glide(path[-1], path[-2], setup.leaving_mm, setup)
    return in_machine(np.concatenate([landing, path, leaving]), setup)


def _leads_mm(path: Rows, setup: Setup) -> Rows:
    trails_mm, (across, up) = -path[:, Z] * setup.trail_per_depth, headings(path).T
    angles = smoothed(np.unwrap(np.arctan2(up, across)), _SWING * trails_mm.max() / step_of(path))
    leads_mm: Rows = trails_mm[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return leads_mm


def glide(end: Rows, inner: Rows, run_mm: float, setup: Setup) -> Rows:
    """On from a path's end with no kink, up to the lifted height; at the bed's edge, just up."""
    step_mm = math.dist(end[XY], inner[XY])
    if run_mm < STEP_MM or step_mm < 1e-9:
        return lifted(end, setup)[None]
    slope, rise_mm = max(end[Z] - inner[Z], 0) / step_mm, setup.lift_mm - end[Z]
    run_mm = min(run_mm, rise_mm / max(slope, 1e-9))
    count = math.ceil(max(run_mm, rise_mm) / STEP_MM)
    shares, rows = np.arange(1, count + 1) / count, lifted(end, setup)[None].repeat(count, axis=0)
    rows[:, XY] += shares[:, None] * (end[XY] - inner[XY]) * (run_mm / step_mm)
    rows[:, Z] = end[Z] + slope * run_mm * shares + (rise_mm - slope * run_mm) * shares**2
    x, y, _ = setup.plane.to_machine(rows[-1, XYZ])
    left, bottom, right, top = setup.bed_mm
    return rows if left <= x <= right and bottom <= y <= top else lifted(end, setup)[None]


def lifted(row: Rows, setup: Setup) -> Rows:
    row = row.copy()
    row[Z], row[DOWN] = setup.lift_mm, 0
    return row


def in_machine(rows: Rows, setup: Setup) -> Rows:
    path = rows.copy()
    path[:, XYZ] = setup.plane.to_machine(rows[:, XYZ])
    if setup.tilt_deg:
        cosine, sine = setup.plane.axes[0, :2] / math.hypot(*setup.plane.axes[0, :2])
        path[:, TILTS] = rows[:, TILTS] @ [[cosine, sine], [-sine, cosine]]
    return path
