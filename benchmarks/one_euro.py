"""The baseline for wet ink: the 1-euro filter of Casiez, Roussel and Vogel, and linear prediction.

Both take many strokes at once, as rows of x, y, t with a flag on the first row of each stroke.
"""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from inkd_protocols.ink import Rows

# What inkd assumes too when a stroke has shown no interval yet.
_FIRST_INTERVAL_S = 0.008


@numba.njit
def steps_s(times_s: Rows, lands: NDArray[np.bool_], blend: float) -> Rows:
    """The interval before each sample. A `blend` below 1 evens out an uneven clock."""
    steps = np.full(len(times_s), _FIRST_INTERVAL_S)
    for i in range(1, len(times_s)):
        if not lands[i]:
            elapsed_s = times_s[i] - times_s[i - 1]
            share = 1.0 if lands[i - 1] else blend
            step_s = steps[i - 1] + share * (elapsed_s - steps[i - 1])
            steps[i] = step_s if step_s > 1e-6 else steps[i - 1]
    return steps


@numba.njit
def _blend(cutoff_hz: float, step_s: float) -> float:
    return 1.0 / (1.0 + 1.0 / (math.tau * cutoff_hz * step_s))


@numba.njit
def one_euro(
    points: Rows,
    steps: Rows,
    lands: NDArray[np.bool_],
    min_cutoff_hz: float,
    beta_hz_s_mm: float,
    speed_cutoff_hz: float,
) -> Rows:
    """Filtered x, y. One cutoff, from the speed in the plane, serves both axes."""
    filtered = np.empty((len(points), 2))
    x = y = vx = vy = 0.0
    for i in range(len(points)):
        if lands[i]:
            x, y, vx, vy = points[i, 0], points[i, 1], 0.0, 0.0
        else:
            dx, dy, step_s = points[i, 0] - x, points[i, 1] - y, steps[i]
            blend = _blend(speed_cutoff_hz, step_s)
            vx += blend * (dx / step_s - vx)
            vy += blend * (dy / step_s - vy)
            blend = _blend(min_cutoff_hz + beta_hz_s_mm * math.sqrt(vx * vx + vy * vy), step_s)
            x += blend * dx
            y += blend * dy
        filtered[i, 0], filtered[i, 1] = x, y
    return filtered


@numba.njit
def velocities(points: Rows, steps: Rows, lands: NDArray[np.bool_], cutoff_hz: float) -> Rows:
    """Low-passed differences, in mm/s."""
    result = np.zeros((len(points), 2))
    for i in range(1, len(points)):
        if not lands[i]:
            blend = _blend(cutoff_hz, steps[i])
            for axis in range(2):
                measured = (points[i, axis] - points[i - 1, axis]) / steps[i]
                result[i, axis] = result[i - 1, axis] + blend * (measured - result[i - 1, axis])
    return result
