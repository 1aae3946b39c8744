"""The shape that a round nib of changing width leaves, as polygons to fill by the nonzero rule.

A polygon runs up one side of the stroke and down the other, along the tangents between
neighbouring discs. On the outside of a turn it follows the disc; on the inside it passes through
the centre. It is thereby a sum of pieces that all wind the same way, so a cusp or a crossing
cannot cancel into a hole, and no corner lies outside the nib's reach.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkd.brush.width import width_mm
from inkd_protocols.ink import PRESSURE, Rows, X, Y

# Chords stay within 2 % of the radius.
_ARC_STEP_RAD = np.pi / 8
# A turn this slight needs only one corner on each side.
_SLIGHT_TURN_RAD = 0.2


def outlines(strokes: Sequence[Rows]) -> list[Rows]:
    """For each stroke's samples, a closed polygon: rows of x and y in millimetres."""
    if not strokes:
        return []
    discs, is_first = _discs(strokes)
    is_last = np.roll(is_first, -1)

    # The tangents to the next disc touch at `spread` either side of the heading. It is 0 or pi
    # where one disc swallows the other, which is also what closes the two ends.
    dx, dy, growth = (np.roll(discs, -1, axis=0) - discs).T
    heading_out = np.where(is_last, 0.0, np.arctan2(dy, dx))
    tangent_mm = np.sqrt(np.maximum(dx**2 + dy**2 - growth**2, 0.0))
    spread_out = np.where(is_last, 0.0, np.arctan2(tangent_mm, -growth))
    heading_in = np.where(is_first, heading_out, np.roll(heading_out, 1))
    spread_in = np.where(is_first, np.pi, np.roll(spread_out, 1))
    turn = np.where(is_last, 0.0, (heading_out - heading_in + np.pi) % (2 * np.pi) - np.pi)

    room_rad = np.minimum(tangent_mm, np.roll(tangent_mm, 1)) / discs[:, 2]
    narrowing = spread_in - spread_out
    up = _side(discs, is_first, heading_in + spread_in, narrowing - turn, room_rad, direction=-1)
    down = _side(discs, is_first, heading_in - spread_in, narrowing + turn, room_rad, direction=1)
    return [np.concatenate((one, other[::-1])) for one, other in zip(up, down, strict=True)]


def _discs(strokes: Sequence[Rows]) -> tuple[Rows, NDArray[np.bool_]]:
    """Rows of x, y and radius for all strokes at once, and which rows begin a stroke."""
    samples = np.concatenate(strokes, dtype=np.float64)
    discs = np.column_stack((samples[:, X], samples[:, Y], width_mm(samples[:, PRESSURE]) / 2))
    is_first = np.zeros(len(discs), np.bool_)
    is_first[np.cumsum([0, *map(len, strokes[:-1])])] = True
    is_new = is_first | (discs != np.roll(discs, 1, axis=0)).any(axis=1)
    return discs[is_new], is_first[is_new]


def _side(
    discs: Rows,
    is_first: NDArray[np.bool_],
    start: Rows,
    sweep: Rows,
    room_rad: Rows,
    direction: int,
) -> list[Rows]:
    """One side of each stroke. A disc shows `sweep` radians of its rim; less than 0 is inside."""
    # In a turn tighter than the nib, corners on the inside would run backwards.
    is_slight = (np.abs(sweep) < _SLIGHT_TURN_RAD) & (sweep >= -room_rad)
    is_inside = (sweep < 0) & ~is_slight
    arc_corners = np.ceil(sweep / _ARC_STEP_RAD).astype(np.intp) + 1
    corners = np.select([is_slight, is_inside], [1, 3], arc_corners)
    offsets = corners.cumsum() - corners

    disc = np.repeat(np.arange(len(discs)), corners)
    step_rad = direction * sweep / np.maximum(corners - 1, 1)
    first_rad = start + np.where(is_slight, step_rad / 2, 0.0)
    angle = first_rad[disc] + step_rad[disc] * (np.arange(len(disc)) - offsets[disc])
    radius_mm = discs[disc, 2]
    radius_mm[offsets[is_inside] + 1] = 0.0
    x_mm = discs[disc, X] + radius_mm * np.cos(angle)
    y_mm = discs[disc, Y] + radius_mm * np.sin(angle)
    return np.split(np.column_stack((x_mm, y_mm)), offsets[is_first][1:])
