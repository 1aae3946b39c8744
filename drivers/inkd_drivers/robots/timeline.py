"""Straight moves, and how far along them a plotter has confirmed itself to be."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkd_drivers.robots.polyline import nearest
from inkd_drivers.robots.robot import (
    TILT_X,
    TILT_Y,
    Position,
    Progress,
    T,
    Trajectory,
    X,
    Z,
)
from inkd_protocols.errors import InkError


class Move(NamedTuple):
    start: Position
    end: Position
    start_s: float
    end_s: float


def moves_between(rows: Trajectory) -> Iterator[Move]:
    for (start_s, *start), (end_s, *end) in pairwise(rows[:, : Z + 1].tolist()):
        yield Move(tuple(start), tuple(end), start_s, end_s)


def plotter_rows(trajectory: Trajectory) -> Trajectory:
    """Without rows that take no time. Refuses what no machine of three axes can follow."""
    if not np.isfinite(trajectory).all():
        raise InkError("the trajectory holds a value that is not a number")
    if trajectory[:, TILT_X : TILT_Y + 1].any():
        raise InkError("this robot cannot tilt the brush; turn tilt off")
    steps = np.diff(trajectory, axis=0)
    takes_time = steps[:, T] > 0
    if (np.abs(steps[~takes_time, T : Z + 1]) > 1e-6).any():
        raise InkError("the trajectory jumps, or goes back in time")
    return trajectory[np.r_[True, takes_time]]


class Timeline:
    """The machine reports the first `axes` only: a servo's height is taken from the plan."""

    def __init__(self, position: Position, axes: int, done_s: float = 0.0) -> None:
        self.position, self.done_s, self._axes = position, done_s, axes
        self._moves: deque[Move] = deque()

    @property
    def progress(self) -> Progress:
        queued_s = sum(move.end_s - move.start_s for move in self._moves)
        if self._moves:
            queued_s -= self.done_s - self._moves[0].start_s
        return Progress(self.position, self.done_s, queued_s)

    @property
    def end(self) -> Position:
        return self._moves[-1].end if self._moves else self.position

    @property
    def lowest_z_mm(self) -> float:
        """The lowest that the handle can be, wherever in the queue it has got to."""
        return min([self.position[2], *(move.end[2] for move in self._moves)])

    def gap_mm(self, first: Position, second: Position) -> float:
        return math.dist(first[: self._axes], second[: self._axes])

    def add(self, move: Move) -> None:
        if not self._moves:
            self.done_s = move.start_s
        self._moves.append(move)

    def complete(self, but_last: int = 0) -> None:
        while len(self._moves) > but_last:
            move = self._moves.popleft()
            self.position = move.end
            self.done_s = self._moves[0].start_s if self._moves else move.end_s

    def drop_queue(self) -> None:
        self._moves.clear()

    def confirm(self, reported: Position, within_mm: float) -> bool:
        """False if it is off the path. Where the path crosses itself, the earlier pass counts."""
        lines = np.array([move[:2] for move in self._moves]).reshape(-1, 2, 3)
        starts, ends = lines[..., : self._axes].swapaxes(0, 1)
        gaps_mm, shares = nearest(np.array(reported[: self._axes]), starts, ends)
        if (is_near := gaps_mm <= within_mm).any():
            index = int(is_near.argmax())
            self.complete(but_last=len(self._moves) - index)
            move, share, (start, end) = self._moves[0], float(shares[index]), lines[index]
            x, y, z = (start + share * (end - start)).tolist()
            self.position = x, y, z
            self.done_s = max(self.done_s, move.start_s + share * (move.end_s - move.start_s))
            return True
        return self.gap_mm(self.position, reported) <= within_mm


def position_in(row: Trajectory) -> Position:
    x, y, z = row[X : Z + 1].tolist()
    return x, y, z
