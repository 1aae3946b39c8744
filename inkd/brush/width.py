"""The one width function, so that screen, export and robot agree.

`follow` runs as it is for wet ink, since the daemon never waits for numba, and compiled for files.
Its filters work in seconds and millimetres, not in samples, so the report rate does not matter.
"""

import math
from typing import Any

import numpy as np

from inkd.brush.presets import Brush
from inkd_protocols.ink import PRESSURE, Rows, T

USUAL_MM_S = 60.0  # at this speed the width is the pressure's alone
_RESTING_MM_S = 6.0
_SPEED_S = 0.03
_HEADING_MM = 0.6
_POOLING_S, _SETTLING_S = 0.4, 0.6
_FLAT_DEGREES = 60.0
_DOT_SHARE = 0.5
_STEADY_PRESSURE = 1e-4

Nib = tuple[float, ...]  # what `follow` remembers from one call to the next
LIFTED: Nib = (0.0,) * 13


def follow(brush: Brush, nib: Nib, values: Any, bounds: Any, widths_mm: Any) -> Nib:
    """Fills in the widths of strokes, as wet ink has them. Lists and arrays both do.

    `values` are the samples end to end, and stroke i is those from bounds[i] to bounds[i + 1].
    The first stroke goes on from `nib`, and the last one's nib is returned.
    """
    thinnest, widest, stiffness, by_speed, by_speed_alone, by_tilt, flatness, angle = brush[:8]
    entry_mm, pooling = brush.entry_mm, brush.pooling
    is_down, x0, y0, t0, pressure0, is_mouse, vx, vy, hx, hy, travelled, pool, unsure = nib
    edge_x, edge_y = math.cos(math.radians(angle)), -math.sin(math.radians(angle))
    for stroke in range(len(bounds) - 1):
        if stroke:
            is_down = 0.0
        for i in range(bounds[stroke], bounds[stroke + 1]):
            at = 6 * i
            x, y, t, pressure = values[at], values[at + 1], values[at + 2], values[at + 3]
            if not is_down:
                is_down, x0, y0, t0, pressure0, is_mouse = 1.0, x, y, t, pressure, 1.0
                vx = vy = hx = hy = travelled = pool = 0.0
                unsure = 1.0
            dx, dy, dt = x - x0, y - y0, t - t0 if t > t0 else 0.0
            x0, y0, t0 = x, y, t0 + dt
            if abs(pressure - pressure0) > _STEADY_PRESSURE:
                is_mouse = 0.0
            spread, speed = pressure * (1 - stiffness + stiffness * pressure), USUAL_MM_S
            if is_mouse or by_speed or pooling:
                # Velocity, not speed, is smoothed, so that a sensor's jitter cancels. Until time
                # has passed the filter is `unsure`, and takes the speed to be the usual one.
                per_s = 1 / (_SPEED_S + dt / 2 if dt < 2 * _SPEED_S else dt)
                kept = 1 - dt * per_s
                unsure *= kept
                if unsure < 1:
                    vx, vy = kept * vx + dx * per_s, kept * vy + dy * per_s
                    speed = math.sqrt(vx * vx + vy * vy) + USUAL_MM_S * unsure
                slowness = (USUAL_MM_S - speed) / (USUAL_MM_S + speed)
                spread *= 1 + slowness * (by_speed_alone if is_mouse else by_speed)
            if by_tilt:
                lean = (values[at + 4] ** 2 + values[at + 5] ** 2) / _FLAT_DEGREES**2
                spread *= 1 + by_tilt * min(lean, 1.0)
            if flatness or entry_mm or pooling:
                step_mm = math.sqrt(dx * dx + dy * dy)
                if flatness:
                    kept = math.exp(-step_mm / _HEADING_MM)
                    pull = (1 - kept) / (step_mm + 1e-12)
                    hx, hy = kept * hx + pull * dx, kept * hy + pull * dy
                    spread *= 1 - flatness * (1 - abs(hx * edge_y - hy * edge_x))
                if pooling:
                    # It gathers while the brush rests, and is left behind within a few widths.
                    resting = 1 / (1 + (speed / _RESTING_MM_S) ** 2)
                    gain, loss = resting * dt / _POOLING_S, step_mm / (widest + 1e-9)
                    if gain + loss:
                        pool += (gain / (gain + loss) - pool) * (1 - math.exp(-gain - loss))
                    spread *= 1 + 2 * pooling * pool
                if travelled < entry_mm:
                    # A brush that is set down and held spreads too.
                    travelled = min(travelled + step_mm + dt * entry_mm / _SETTLING_S, entry_mm)
                    spread *= 1 - (1 - travelled / entry_mm) ** 2
            widths_mm[i] = thinnest + (widest - thinnest) * spread
    return is_down, x0, y0, t0, pressure0, is_mouse, vx, vy, hx, hy, travelled, pool, unsure


def along_mm(rows: Rows) -> Rows:
    """How far along the stroke each row is."""
    along = np.zeros(len(rows))
    np.cumsum(np.hypot(*(rows[1:, :2] - rows[:-1, :2]).T), out=along[1:])
    return along


def at_pen_up(brush: Brush, samples: Rows, widths_mm: Rows) -> Rows:
    """The widths with what only the whole stroke can tell."""
    if not (brush.entry_mm or brush.exit_mm or brush.nib):
        return widths_mm
    along, spread_mm = along_mm(samples), widths_mm - brush.thinnest_mm
    # A taper needs rows to lie on: without them, a ruled line would be all taper.
    if len(along) > 1 and along[1] > 2 * max(brush.entry_mm, brush.widest_mm):
        spread_mm[0] = spread_mm[1]
    # A brush that leaves on the move draws out to a point; one that stopped first stays blunt.
    times_s = np.maximum.accumulate(samples[:, T])
    last_mm = along[-1] - np.interp(times_s[-1] - 2 * _SPEED_S, times_s, along)
    haste = last_mm / (2 * _SPEED_S * USUAL_MM_S) if times_s[-1] > times_s[0] else 1.0
    taper_mm = min(brush.exit_mm * min(haste, 3.0), along[-1] / 2)
    if taper_mm and along[-1] - along[-2] <= 2 * taper_mm:
        left = np.minimum((along[-1] - along) / taper_mm, 1)
        spread_mm *= left * (2 - left)
    # A tap is over before the brush has spread, but must leave a dot.
    if along[-1] < brush.widest_mm / 2:
        dot_mm = _DOT_SHARE * samples[:, PRESSURE].max() * (brush.widest_mm - brush.thinnest_mm)
        spread_mm = np.maximum(spread_mm, dot_mm)
    return brush.thinnest_mm + spread_mm


def carried(widths_mm: Rows, before: Rows, after: Rows) -> Rows:
    """For a stroke whose rows were moved or added to, with the old rows' times kept."""
    if len(before) == len(after):
        return widths_mm
    times_s = np.maximum.accumulate(before[:, T])
    if times_s[-1] > times_s[0]:
        old, new = times_s - times_s[0], after[:, T] - after[0, T]
    else:
        old, new = along_mm(before), along_mm(after)
        new *= old[-1] / (new[-1] or 1)
    return np.asarray(np.interp(new, old, widths_mm))
