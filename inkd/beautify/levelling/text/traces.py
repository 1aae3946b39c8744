"""A stroke as levelling sees it: evenly spaced points, and where it turns at a top or bottom."""

import math
from typing import NamedTuple

import numpy as np

from inkd.beautify.layout import Box, measure
from inkd.beautify.levelling.warp import Warp, warped
from inkd.kernel import kernel
from inkd_protocols.ink import Rows, X, Y

POINTS_PER_HEIGHT = 7
MOST_POINTS = 2000
LEAST_RUN, FULL_RUN = 0.22, 0.6
SMALL = 0.5
FAR_MM = 1e9

# After X and Y, a turn has these columns.
IS_TOP, WEIGHT, IS_SHARP = 2, 3, 4
# A stem begins at a guide line and ends on one; a lead-in or an exit flick lies anywhere.
STEM_END, FLICK_END = 0.8, 0.2


class Piece(NamedTuple):
    """A finished stroke, as it comes from token means."""

    stroke_id: str
    samples: Rows
    is_drawing: bool


class Trace(NamedTuple):
    piece: Piece
    box: Box
    points: Rows
    turns: Rows
    is_small: bool  # a dot, an accent or a bar: it says nothing of the guide lines
    is_flat: bool  # a bar, a dash or an underline

    def moved(self, warp: Warp) -> "Trace":
        points = warped(self.points, warp, 1.0)
        turns = warped(self.turns, warp, 1.0)
        return self._replace(box=measure(points)[0], points=points, turns=turns)


def trace_of(piece: Piece, height_mm: float) -> Trace:
    box, length_mm = measure(piece.samples)
    points, turns = _follow(piece.samples, length_mm, height_mm)
    is_flat = box.width > max(SMALL * height_mm, 3 * box.height) and length_mm < 1.2 * box.width
    is_small = is_flat or max(box.width, box.height) < SMALL * height_mm
    # The arms of × end between the guide lines.
    is_arm = box.width > 0.7 * box.height and length_mm < 1.1 * math.hypot(box.width, box.height)
    return Trace(piece, box, points, turns[:0] if is_small or is_arm else turns, is_small, is_flat)


@kernel
def _follow(samples: Rows, length_mm: float, height_mm: float) -> tuple[Rows, Rows]:
    count = min(int(length_mm / height_mm * POINTS_PER_HEIGHT) + 2, MOST_POINTS)
    points = np.empty((count, 2))
    points[:, X], points[:, Y] = samples[-1, X], samples[-1, Y]
    point, along_mm = 0, 0.0
    for row in range(1, len(samples)):
        dx, dy = samples[row, X] - samples[row - 1, X], samples[row, Y] - samples[row - 1, Y]
        step_mm = math.sqrt(dx * dx + dy * dy)
        along_mm += step_mm
        while point < count - 1 and point * length_mm / (count - 1) < along_mm:
            back = (along_mm - point * length_mm / (count - 1)) / step_mm
            points[point, X] = samples[row, X] - back * dx
            points[point, Y] = samples[row, Y] - back * dy
            point += 1
    return points, _turns(points, height_mm)


@kernel
def _turns(points: Rows, height_mm: float) -> Rows:
    y, places = points[:, Y], np.empty(len(points) + 1, np.int64)
    count = highest = lowest = heading = 0
    for point in range(len(points)):
        highest = point if y[point] < y[highest] else highest
        lowest = point if y[point] > y[lowest] else lowest
        if heading <= 0 and y[point] > y[highest] + LEAST_RUN * height_mm:
            places[count], heading, lowest = highest, 1, point
            count += 1
        elif heading >= 0 and y[point] < y[lowest] - LEAST_RUN * height_mm:
            places[count], heading, highest = lowest, -1, point
            count += 1
    if heading:
        places[count] = lowest if heading > 0 else highest
        count += 1

    turns, last = np.empty((count, 5)), len(points) - 1
    for turn in range(count):
        place = places[turn]
        before, after = y[places[max(turn - 1, 0)]], y[places[min(turn + 1, count - 1)]]
        is_top = before + after > 2 * y[place]
        weight = min(max(abs(before - y[place]), abs(after - y[place])) / FULL_RUN / height_mm, 1)
        if place <= 1 or place >= last - 1:
            weight *= STEM_END if is_top == (place <= 1) else FLICK_END
        spread_mm = abs(points[min(place + 2, last), X] - points[max(place - 2, 0), X])
        turns[turn, X], turns[turn, Y] = points[place, X], y[place]
        turns[turn, IS_TOP], turns[turn, WEIGHT] = is_top, weight
        turns[turn, IS_SHARP] = spread_mm < 0.3 * height_mm
    return turns


@kernel
def distance_mm(points: Rows, others: Rows, upright: float) -> float:
    """The shortest, with vertical distances multiplied by `upright`."""
    least, left_mm, right_mm = FAR_MM**2, others[:, X].min(), others[:, X].max()
    # From the end that is usually nearer, so that the rest can be skipped.
    is_left = points[0, X] < others[0, X]
    for step in range(len(points)):
        point = len(points) - 1 - step if is_left else step
        if max(left_mm - points[point, X], points[point, X] - right_mm, 0.0) ** 2 >= least:
            continue
        for other in range(len(others)):
            dx = points[point, X] - others[other, X]
            dy = upright * (points[point, Y] - others[other, Y])
            least = min(least, dx * dx + dy * dy)
    return math.sqrt(least)


@kernel
def closing_mm(fixed: Rows, moving: Rows, gap_mm: float) -> float:
    """The move along x that brings ink from the right to just `gap_mm` from other ink.

    It is -FAR_MM if the two would pass each other.
    """
    move_mm, left_mm = -FAR_MM, moving[:, X].min()
    for point in range(len(fixed) - 1, -1, -1):
        if gap_mm - (left_mm - fixed[point, X]) <= move_mm:
            continue
        for other in range(len(moving)):
            reach = gap_mm**2 - (fixed[point, Y] - moving[other, Y]) ** 2
            apart_mm = moving[other, X] - fixed[point, X]
            if reach > 0 and gap_mm - apart_mm > move_mm:
                move_mm = max(move_mm, math.sqrt(reach) - apart_mm)
    return move_mm
