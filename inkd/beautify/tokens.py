"""Tokens: overlapping windows on a word's points, and their descriptors for the coarse search."""

import math
from typing import NamedTuple

import numpy as np

from inkd.kernel import Floats, Integers, kernel
from inkd_protocols.ink import Rows

# A track has a column for each point, and these rows: position, tangent, pen state, size unit.
PX, PY, TX, TY, DOWN, UNIT = range(6)
TRACK_ROWS = 6
# A token's frame has these rows: PX and PY for its centroid, and this.
RADIUS = 2

PAD = 60  # half the longest token, and the room that alignment needs
AIR_POINTS = 2
AIR_WEIGHT = np.float32(0.2)

# Row, and the range of cosine frequencies kept of it. Log size makes the last dimension.
_SPECTRUM = ((PX, 1, 8), (PY, 1, 10), (TX, 0, 5), (TY, 0, 5), (DOWN, 0, 5))
DIMENSIONS = sum(high - low for _, low, high in _SPECTRUM) + 1
_SHAPELESS_GAIN = np.float32(0.5)


class TokenKind(NamedTuple):
    """Tokens of one length."""

    window: Floats
    cosines: Floats
    query_stride: int
    store_stride: int
    fellows: int


def token_kind(points: int, query_stride: int, store_stride: int, fellows: int) -> TokenKind:
    phase = np.pi * (np.arange(points) + 0.5) / points
    window = np.sin(phase)
    cosines = np.cos(np.outer(np.arange(max(high for *_, high in _SPECTRUM)), phase))
    # Scaled so that distances between descriptors approach windowed RMS distances.
    cosines *= window / np.sqrt((cosines**2 @ window) * window.sum())[:, None]
    return TokenKind(
        window.astype(np.float32), cosines.astype(np.float32), query_stride, store_stride, fellows
    )


@kernel
def lay_track(points: Rows, ends: Integers, unit_mm: float) -> Floats:
    """Strokes joined by points in the air, and padded so that every token is whole."""
    columns = len(points) + AIR_POINTS * (len(ends) - 1) + 2 * PAD
    track = np.zeros((TRACK_ROWS, columns), np.float32)
    column, stroke = PAD, 0
    for point in range(len(points)):
        x, y = points[point, 0] - points[0, 0], points[point, 1] - points[0, 1]
        if point == ends[stroke]:
            stroke += 1
            dx, dy = x - track[PX, column - 1], y - track[PY, column - 1]
            jump = math.sqrt(dx * dx + dy * dy) + 1e-9
            for _ in range(AIR_POINTS):
                track[PX, column] = track[PX, column - 1] + dx / (AIR_POINTS + 1)
                track[PY, column] = track[PY, column - 1] + dy / (AIR_POINTS + 1)
                track[TX, column], track[TY, column] = dx / jump, dy / jump
                column += 1
        track[PX, column], track[PY, column], track[DOWN, column] = x, y, 1
        track[TX, column], track[TY, column] = points[point, 2], points[point, 3]
        column += 1
    for padding in range(column, columns):
        track[PX, padding], track[PY, padding] = track[PX, column - 1], track[PY, column - 1]
    track[UNIT, :] = unit_mm
    return track


@kernel
def spread_middles(track: Floats, stride: int) -> Integers:
    """The middles of tokens that cover a track evenly, about `stride` apart."""
    points = track.shape[1] - 2 * PAD
    middles = np.empty(max(1, int(points / stride + 0.5)), np.int64)
    for token in range(len(middles)):
        middles[token] = PAD + int((token + 0.5) * points / len(middles))
    return middles


@kernel
def describe(track: Floats, middles: Integers, kind: TokenKind) -> tuple[Floats, Floats]:
    """Each token's descriptor, a few low frequencies of its shape, and its frame."""
    size = len(kind.window)
    descriptors = np.empty((len(middles), DIMENSIONS), np.float32)
    frames = np.empty((len(middles), 3), np.float32)
    for token in range(len(middles)):
        first, frame = middles[token] - size // 2, frames[token]
        _find_frame(track, first, kind.window, frame)
        axis = 0
        for row, low, high in _SPECTRUM:
            values = track[row, first:]
            centre = frame[row] if row <= PY else np.float32(0)
            gain = 1 / frame[RADIUS] if row <= PY else _SHAPELESS_GAIN
            for frequency in range(low, high):
                total = np.float32(0)
                for i in range(size):
                    total += kind.cosines[frequency, i] * (values[i] - centre)
                descriptors[token, axis] = gain * total
                axis += 1
        descriptors[token, axis] = math.log(frame[RADIUS] / track[UNIT, first])
    return descriptors, frames


@kernel
def frames_at(track: Floats, columns: Integers, window: Floats) -> Floats:
    """Of each token's fellows; a column of -1 is none. Storing them would take 17 MB."""
    frames = np.empty((len(columns), columns.shape[1], 3), np.float32)
    for token in range(len(columns)):
        for fellow in range(columns.shape[1]):
            if columns[token, fellow] >= 0:
                first = columns[token, fellow] - len(window) // 2
                _find_frame(track, first, window, frames[token, fellow])
    return frames


@kernel
def _find_frame(track: Floats, first: int, window: Floats, frame: Floats) -> None:
    xs, ys, down = track[PX, first:], track[PY, first:], track[DOWN, first:]
    x0, y0 = xs[len(window) // 2], ys[len(window) // 2]
    total = sum_x = sum_y = squares = np.float32(0)
    for i in range(len(window)):
        weight = window[i] * max(down[i], AIR_WEIGHT)
        x, y = xs[i] - x0, ys[i] - y0
        total += weight
        sum_x += weight * x
        sum_y += weight * y
        squares += weight * (x * x + y * y)
    x, y = sum_x / total, sum_y / total
    frame[PX], frame[PY] = x0 + x, y0 + y
    # The last term keeps a lone dot from being magnified without bound.
    frame[RADIUS] = math.sqrt(abs(squares / total - x * x - y * y)) + 0.05 * track[UNIT, first]
