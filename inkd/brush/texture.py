"""Brush ink on paper, as pixels: hairs that run dry, a darker rim, and ink creeping along fibres.

It is procedural, not a simulation of flow. The paper's grain belongs to the page and the hairs to
the stroke, and both come from one seeded table, so a picture repeats at any resolution.
"""

import math

import numpy as np

from inkd.brush.presets import Brush
from inkd.brush.raster import Pixels
from inkd.brush.width import USUAL_MM_S, along_mm
from inkd.kernel import Floats, kernel
from inkd_protocols.ink import Rows, T

_CHANCE = np.random.default_rng(0).random((256, 256), np.float32)
STEP_MM = 0.5  # between the places at which the brush's wetness is known
BLEED_WIDTHS = 0.2
_LOAD_WIDTHS = 9.0  # how far a load of ink goes
_DEPTH, _INKED, _WET, _RADIUS = range(4)
_FIBRE_WAYS = 7


def brush_stroke(
    paper: Pixels,
    corner_mm: Rows,
    per_mm: float,
    discs: Rows,
    samples: Rows,
    brush: Brush,
    color: Rows,
    seed: int,
) -> None:
    """Lays one trail's `discs` on the paper. Its `samples` say how fast the brush went."""
    marks = _marks(discs, samples, brush)
    reach_mm = marks[:, 2:3] * (1 + 2 * BLEED_WIDTHS) + 2 / per_mm
    low, high = (marks[:, :2] - reach_mm).min(axis=0), (marks[:, :2] + reach_mm).max(axis=0)
    (left, top), (right, bottom) = (
        np.clip((side - corner_mm) * per_mm, 0, paper.shape[1::-1]).astype(int)
        for side in (low, high)
    )
    x_mm, y_mm = corner_mm + (np.array([left, top]) + 0.5) / per_mm
    fields = np.zeros((bottom - top, right - left, 4), np.float32)
    _sweep(fields, marks, x_mm, y_mm, per_mm, _CHANCE, 37.0 * seed)
    _soak(paper, top, left, fields, x_mm, y_mm, per_mm, _CHANCE, color, brush.bleed, brush.edge)


def _marks(discs: Rows, samples: Rows, brush: Brush) -> Rows:
    """Rows of x, y, radius, distance along, wetness and dryness. None depends on later ink."""
    disc_mm, sample_mm = along_mm(discs), along_mm(samples)
    along = np.union1d(disc_mm, np.arange(0, disc_mm[-1], STEP_MM))
    along = along[np.diff(along, prepend=-1) > 1e-3]
    x, y, radius = (np.interp(along, disc_mm, column) for column in discs.T)
    radius[0] = discs[disc_mm <= 1e-3, 2].max()
    times_s = np.maximum.accumulate(samples[:, T])
    slowness = np.full(len(along), 0.5)
    if times_s[-1] > times_s[0]:
        span_mm = max(brush.widest_mm / 2, STEP_MM)
        taken_s = np.interp(along + STEP_MM, sample_mm, times_s)
        taken_s -= np.interp(along - span_mm, sample_mm, times_s, left=times_s[0] - 0.05)
        slowness = taken_s / (taken_s + span_mm / USUAL_MM_S)
    spent = 1 - np.exp(-along / (_LOAD_WIDTHS * brush.widest_mm + STEP_MM))
    dry = brush.dryness * np.clip(2.6 * (1 - slowness) + 0.7 * spent - 1.0, 0, 0.88)
    return np.column_stack([x, y, radius, along, slowness * (1 - 0.5 * spent), dry])


@kernel
def _noise(chance: Floats, x: float, y: float) -> float:
    """Smooth, from 0 to 1, with features about 1 apart."""
    column, row = math.floor(x), math.floor(y)
    u, v = x - column, y - row
    u, v = u * u * (3 - 2 * u), v * v * (3 - 2 * v)
    left, right, above, below = column & 255, (column + 1) & 255, row & 255, (row + 1) & 255
    upper = chance[above, left] + u * (chance[above, right] - chance[above, left])
    lower = chance[below, left] + u * (chance[below, right] - chance[below, left])
    return float(upper + v * (lower - upper))


@kernel
def _ramp(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@kernel
def _hairs(chance: Floats, across: float, along: float, seed: float, pixel: float) -> float:
    """How well stocked the hair is at `across`, from -1 to 1. Those finer than a pixel blend."""
    across = across + 0.12 * (_noise(chance, along / 7 + seed, 2 * across) - 0.5) + seed
    tufts = _noise(chance, 2.6 * across, along / 26 + seed) - 0.5
    locks = _noise(chance, 8 * across, along / 13 + 90) - 0.5
    hairs = _noise(chance, 23 * across, along / 6 + 170) - 0.5
    return 0.5 + 0.5 * tufts + 0.5 * locks + 0.42 * hairs * _ramp(1.5 - 15 * pixel)


@kernel
def _sweep(
    fields: Floats, marks: Rows, x0: float, y0: float, per_mm: float, chance: Floats, seed: float
) -> None:
    """For each pixel near the stroke: its depth within it, and what the hairs left there."""
    pixel, last = 1 / per_mm, len(marks) - 1
    for i in range(max(last, 1)):
        x, y, radius, along, wet, dry = marks[i]
        to_x, to_y, to_radius, _, to_wet, to_dry = marks[min(i + 1, last)]
        length = max(math.hypot(to_x - x, to_y - y), 1e-9)
        ux, uy = ((to_x - x) / length, (to_y - y) / length) if last else (1.0, 0.0)
        onward = marks[min(i + 2, last)]
        next_x, next_y = onward[0] - to_x, onward[1] - to_y
        slope = min(max((to_radius - radius) / length, -0.999), 0.999)
        lean = slope / math.sqrt(1 - slope * slope)
        reach = max(radius, to_radius) * (1 + 2 * BLEED_WIDTHS) + 2 * pixel
        top = max(int((min(y, to_y) - reach - y0) * per_mm), 0)
        bottom = min(int((max(y, to_y) + reach - y0) * per_mm) + 1, fields.shape[0])
        left = max(int((min(x, to_x) - reach - x0) * per_mm), 0)
        right = min(int((max(x, to_x) + reach - x0) * per_mm) + 1, fields.shape[1])
        for row in range(top, bottom):
            for column in range(left, right):
                px, py = x0 + column * pixel - x, y0 + row * pixel - y
                ahead, aside = px * ux + py * uy, px * uy - py * ux
                share = _ramp((ahead + lean * abs(aside)) / length)
                half = radius + share * (to_radius - radius)
                depth = half - math.sqrt((ahead - share * length) ** 2 + aside * aside)
                if depth < -2 * BLEED_WIDTHS * half - 2 * pixel:
                    continue
                if not fields[row, column, _RADIUS] or depth > fields[row, column, _DEPTH]:
                    fields[row, column, _DEPTH], fields[row, column, _RADIUS] = depth, half
                    fields[row, column, _WET] = wet + share * (to_wet - wet)
                # Only the piece abreast of a pixel inks it: the round ends of its neighbours
                # would fill the streaks in.
                is_passed = (px + x - to_x) * next_x + (py + y - to_y) * next_y > 0
                if (ahead < 0 and i) or (ahead > length and is_passed):
                    continue
                share = _ramp(ahead / length)
                half = radius + share * (to_radius - radius)
                is_joint = ahead > length and i + 1 < last
                if is_joint:
                    aside = math.copysign(math.hypot(aside, ahead - length), aside)
                across, inked = aside / (half + pixel), 1.0
                thirst = dry + share * (to_dry - dry)
                if thirst > 0:
                    far = along + (length if is_joint else ahead)
                    stock = _hairs(chance, across, far, seed, pixel / (half + pixel))
                    tooth = _noise(chance, 5.5 * (px + x), 5.5 * (py + y)) - 0.5
                    # The outer hairs go first, and a thin line keeps together.
                    need = thirst * (0.72 + 0.3 * min(across * across, 1.0)) * _ramp(0.45 + half)
                    inked = _ramp(
                        0.5 + (stock + 0.2 * tooth - need + 0.03) * min(9, 4 + per_mm / 3)
                    )
                    inked = max(inked, 1 - 8 * thirst)
                # Off the side of this piece, ink counts only if no other piece passes over.
                ranked = 1 + inked if abs(across) < 1 else inked / 2 + 0.25
                fields[row, column, _INKED] = max(fields[row, column, _INKED], ranked)


@kernel
def _fibres(chance: Floats, x: float, y: float) -> float:
    """Near 1 on a fibre: short threads that lie every way."""
    most = 0.0
    for way in range(_FIBRE_WAYS):
        cos, sin = math.cos(way * math.pi / _FIBRE_WAYS), math.sin(way * math.pi / _FIBRE_WAYS)
        most = max(
            most, _noise(chance, 1.5 * (x * cos + y * sin) + 31 * way, 11 * (y * cos - x * sin))
        )
    return _ramp((most - 0.68) / 0.32) ** 2


@kernel
def _soak(
    paper: Pixels,
    top: int,
    left: int,
    fields: Floats,
    x0: float,
    y0: float,
    per_mm: float,
    chance: Floats,
    color: Rows,
    bleed: float,
    edge: float,
) -> None:
    for row in range(fields.shape[0]):
        for column in range(fields.shape[1]):
            radius = fields[row, column, _RADIUS]
            if not radius:
                continue
            depth, wet = fields[row, column, _DEPTH], fields[row, column, _WET]
            inked = fields[row, column, _INKED]
            inked = inked - 1 if inked >= 1 else 2 * inked - 0.5 if inked else 1.0
            x, y = x0 + column / per_mm, y0 + row / per_mm
            waves = _noise(chance, 0.55 * x + 7, 0.55 * y) - 0.5
            ripples = _noise(chance, 2.2 * x, 2.2 * y + 50) - 0.5
            grain = _noise(chance, 7 * x + 99, 7 * y) - 0.5
            depth += min(radius, 1.0) * (0.16 * waves + 0.1 * ripples + 0.06 * grain)

            creep = bleed * 2 * BLEED_WIDTHS * radius * wet * math.sqrt(wet)
            halo = 0.0
            if creep > 0 and depth < creep:
                fibre = _fibres(chance, x + 0.2 * ripples, y + 0.08 * grain)
                fibre = 0.25 + (fibre - 0.25) * _ramp(per_mm / 16)  # finer than a pixel, they blend
                depth += creep * 0.2 * fibre
                front = creep * max(0.55 + 0.7 * waves + 0.4 * ripples + 0.3 * fibre, 0.0)
                halo = _ramp((depth + front) * per_mm) * _ramp(1 + depth / (front + 1e-6) * 0.45)
                halo *= (0.36 + 0.3 * fibre) * _ramp(creep * per_mm)
            covered = _ramp(min(depth * per_mm + 0.5, 2 * radius * per_mm))
            # Drying carries pigment to the rim, but it lies deep where the brush rested.
            inland = 1 - math.exp(-max(depth, 0.0) / 0.4)
            cloud = _noise(chance, 0.3 * x, 0.3 * y + 120) + 0.25 * ripples + 0.2 * grain
            tone = 1 - 0.25 * edge * inland * _ramp(1.55 - 1.4 * wet + 0.6 * (cloud - 0.5))
            share = inked * (covered * tone + (1 - covered) * halo) * color[-1] / 255
            for channel in range(paper.shape[2]):
                old = float(paper[top + row, left + column, channel])
                paper[top + row, left + column, channel] = int(
                    old + share * (color[channel] - old) + 0.5
                )
