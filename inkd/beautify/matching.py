"""The fine match: a token aligned with each candidate, and how unlike the two then are."""

import math
from typing import NamedTuple

import numpy as np

from inkd.beautify.tokens import AIR_WEIGHT, DOWN, PX, PY, RADIUS, TX, TY, UNIT
from inkd.kernel import Floats, Integers, kernel

# Alignment. A candidate may run ahead or behind within a band this wide.
BAND = 16
ALIGN_TANGENT = np.float32(0.1)
ALIGN_PEN = np.float32(0.3)
ALIGN_WARP = np.float32(0.1)

# Weights in the squared distance, beside that of position.
TANGENT = np.float32(0.1)
PEN = np.float32(0.1)
SIZE = 0.4
# In a word of so few points, size may be all that tells a letter from its capital.
LONE_POINTS, LONE_SIZE = 45, 1.4
LOOKS = 0.03
# Instances of one letter differ much in slant and proportion, so that part counts for less.
AFFINE_FORGIVEN = 0.7
# Past this ratio of size units, the candidate may be the same writing at another size.
RESIZED = 1.28

NO_MATCH = 9.0
_WORTH_A_LOOK = 0.4
_GRID = 12
_CELLS_PER_RADIUS = 2.5
_MISFIT = 2


class Matches(NamedTuple):
    offsets: Floats  # token, fellow, row, point: x and y from own point to the fellow's, and misfit
    distances: Floats  # token, fellow
    sizes: Floats  # token, fellow: the fellow's radius over the token's


@kernel
def match(
    track: Floats,
    middles: Integers,
    frames: Floats,
    stored: Floats,
    columns: Integers,
    fellow_frames: Floats,
    window: Floats,
) -> Matches:
    """`columns` has each token's candidates, as columns of `stored`; -1 for none."""
    size, (tokens, fellows) = len(window), columns.shape
    offsets = np.empty((tokens, fellows, 3, size), np.float32)
    distances = np.full((tokens, fellows), np.float32(NO_MATCH))
    sizes = np.empty((tokens, fellows), np.float32)
    own, aligned = np.empty((DOWN + 1, size), np.float32), np.empty((DOWN + 1, size), np.float32)
    other = np.empty((DOWN + 1, size + BAND), np.float32)
    costs, weights = np.empty((size, BAND + 2), np.float32), np.empty(size, np.float32)
    looks = np.empty((2, _GRID * _GRID), np.float32)
    size_weight = LONE_SIZE if track[DOWN].sum() < LONE_POINTS else SIZE
    for token in range(tokens):
        radius, unit_mm = frames[token, RADIUS], track[UNIT, 0]
        _normalise(track, middles[token] - size // 2, frames[token], own)
        _weigh(own, window, weights)
        _render(own, window, looks[0])
        # A long token is measured partly in units, or one wrong letter would hardly count.
        position_weight = np.float32(radius / unit_mm)
        for fellow in range(fellows):
            column = columns[token, fellow]
            if column < 0:
                continue
            frame = fellow_frames[token, fellow]
            _normalise(stored, column - size // 2 - BAND // 2, frame, other)
            _align(own, other, costs, aligned)
            ratio = _superpose(own, aligned, weights) * frame[RADIUS] / radius
            ratio = _fair_ratio(ratio, unit_mm / stored[UNIT, column])
            result = offsets[token, fellow]
            squared = _compare(own, aligned, weights, position_weight, result[_MISFIT])
            squared -= (
                AFFINE_FORGIVEN * float(position_weight) * _affine_part(own, aligned, weights)
            )
            squared = max(squared, 0.0) + size_weight * math.log(ratio) ** 2
            if squared > _WORTH_A_LOOK**2:
                continue
            _render(aligned, window, looks[1])
            distances[token, fellow] = math.sqrt(squared + LOOKS * _unlikeness(looks))
            sizes[token, fellow] = gain = np.float32(ratio)
            for row in (PX, PY):
                for i in range(size):
                    result[row, i] = radius * (gain * aligned[row, i] - own[row, i])
    return Matches(offsets, distances, sizes)


@kernel
def _normalise(track: Floats, first: int, frame: Floats, into: Floats) -> None:
    for row in range(DOWN + 1):
        centre = frame[row] if row <= PY else np.float32(0)
        gain = np.float32(1) / frame[RADIUS] if row <= PY else np.float32(1)
        values = track[row, first:]
        for i in range(into.shape[1]):
            into[row, i] = (values[i] - centre) * gain


@kernel
def _weigh(own: Floats, window: Floats, weights: Floats) -> None:
    total = np.float32(0)
    for i in range(len(window)):
        weights[i] = window[i] * max(own[DOWN, i], AIR_WEIGHT)
        total += weights[i]
    for i in range(len(window)):
        weights[i] /= total


@kernel
def _align(own: Floats, other: Floats, costs: Floats, aligned: Floats) -> None:
    """Dynamic programming: each own point takes the other's point 0, 1 or 2 on from the last.

    No cell then depends on its own row, so a row of the band is one vector operation.
    """
    size = own.shape[1]
    for i in range(size):
        x, y, tx, ty, down = own[PX, i], own[PY, i], own[TX, i], own[TY, i], own[DOWN, i]
        for band in range(BAND):
            j = np.uint64(i + band)  # unsigned, to spare numba's test for a negative index
            costs[i, band + 1] = (
                (other[PX, j] - x) ** 2
                + (other[PY, j] - y) ** 2
                + ALIGN_TANGENT * ((other[TX, j] - tx) ** 2 + (other[TY, j] - ty) ** 2)
                + ALIGN_PEN * (other[DOWN, j] - down) ** 2
            )
        costs[i, 0] = costs[i, BAND + 1] = 1e30
    for i in range(1, size):
        above, row = costs[i - 1], costs[i]
        for band in range(BAND):
            row[band + 1] += min(above[band + 1], min(above[band], above[band + 2]) + ALIGN_WARP)

    band = 1
    for end in range(2, BAND + 1):
        if costs[size - 1, end] < costs[size - 1, band]:
            band = end
    for i in range(size - 1, -1, -1):
        for channel in range(DOWN + 1):
            aligned[channel, i] = other[channel, i + band - 1]
        if i:
            stay, lower, higher = costs[i - 1, band], costs[i - 1, band - 1], costs[i - 1, band + 1]
            if min(lower, higher) + ALIGN_WARP < stay:
                band += -1 if lower < higher else 1


@kernel
def _superpose(own: Floats, aligned: Floats, weights: Floats) -> float:
    """Gives `aligned` the centroid and radius of `own`. Returns how much larger it was."""
    x = y = spread = own_spread = np.float32(0)
    for i in range(len(weights)):
        x += weights[i] * aligned[PX, i]
        y += weights[i] * aligned[PY, i]
        spread += weights[i] * (aligned[PX, i] ** 2 + aligned[PY, i] ** 2)
        own_spread += weights[i] * (own[PX, i] ** 2 + own[PY, i] ** 2)
    ratio = math.sqrt((abs(spread - x * x - y * y) + 1e-4) / (own_spread + 1e-4))
    gain = np.float32(1 / ratio)
    for i in range(len(weights)):
        aligned[PX, i], aligned[PY, i] = (aligned[PX, i] - x) * gain, (aligned[PY, i] - y) * gain
    return ratio


@kernel
def _fair_ratio(ratio: float, units_ratio: float) -> float:
    """The size ratio in millimetres or, if the writer has since changed size, in units."""
    if max(units_ratio, 1 / units_ratio) < RESIZED:
        return ratio
    in_units = ratio * units_ratio
    return in_units if max(in_units, 1 / in_units) < max(ratio, 1 / ratio) else ratio


@kernel
def _compare(
    own: Floats, aligned: Floats, weights: Floats, position_weight: np.float32, misfits: Floats
) -> float:
    total = np.float32(0)
    for i in range(len(weights)):
        dx, dy = aligned[PX, i] - own[PX, i], aligned[PY, i] - own[PY, i]
        misfits[i] = (
            position_weight * (dx * dx + dy * dy)
            + TANGENT * ((aligned[TX, i] - own[TX, i]) ** 2 + (aligned[TY, i] - own[TY, i]) ** 2)
            + PEN * (aligned[DOWN, i] - own[DOWN, i]) ** 2
        )
        total += weights[i] * misfits[i]
    return float(total)


@kernel
def _affine_part(own: Floats, aligned: Floats, weights: Floats) -> float:
    """How much of the squared offset the best linear map explains."""
    xx = yy = np.float32(0.05)  # keeps the map defined for a straight line
    xy = dx_x = dx_y = dy_x = dy_y = np.float32(0)
    for i in range(len(weights)):
        x, y = weights[i] * own[PX, i], weights[i] * own[PY, i]
        dx, dy = aligned[PX, i] - own[PX, i], aligned[PY, i] - own[PY, i]
        xx, xy, yy = xx + x * own[PX, i], xy + x * own[PY, i], yy + y * own[PY, i]
        dx_x, dx_y, dy_x, dy_y = dx_x + dx * x, dx_y + dx * y, dy_x + dy * x, dy_y + dy * y
    explained = yy * (dx_x**2 + dy_x**2) + xx * (dx_y**2 + dy_y**2)
    explained -= 2 * xy * (dx_x * dx_y + dy_x * dy_y)
    return float(explained / (xx * yy - xy * xy))


@kernel
def _render(token: Floats, window: Floats, picture: Floats) -> None:
    """A small blurred picture, to tell apart like movements that leave unlike shapes."""
    picture[:] = 0
    for i in range(len(window)):
        if token[DOWN, i]:
            x = min(max(token[PX, i] * _CELLS_PER_RADIUS + (_GRID - 1) / 2, 0), _GRID - 1.001)
            y = min(max(token[PY, i] * _CELLS_PER_RADIUS + (_GRID - 1) / 2, 0), _GRID - 1.001)
            cell, right, below = int(y) * _GRID + int(x), x - int(x), y - int(y)
            picture[cell] += window[i] * (1 - right) * (1 - below)
            picture[cell + 1] += window[i] * right * (1 - below)
            picture[cell + _GRID] += window[i] * (1 - right) * below
            picture[cell + _GRID + 1] += window[i] * right * below


@kernel
def _unlikeness(pictures: Floats) -> float:
    """From 0, for ink that lies alike, to 1, for ink with nothing in common."""
    shared, first, second = np.float32(0), np.float32(1e-9), np.float32(1e-9)
    for cell in range(pictures.shape[1]):
        shared += np.sqrt(pictures[0, cell] * pictures[1, cell])
        first, second = first + pictures[0, cell], second + pictures[1, cell]
    return max(1 - float(shared) / math.sqrt(first * second), 0.0)
