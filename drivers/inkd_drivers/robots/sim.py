"""The built-in arm, which needs no hardware: its settings and its motion, with no clock."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from inkd_drivers.robots.ranges import ANYWHERE_MM, check_ranges
from inkd_drivers.robots.robot import Position, T, Trajectory, X, Y, Z
from inkd_drivers.robots.timeline import position_in


@dataclass(frozen=True)
class SimSettings:
    speed_up: float = 1.0
    home_mm: Position = (0.0, 0.0, 10.0)

    def __post_init__(self) -> None:
        check_ranges(self, speed_up=(0.001, 1e6), home_mm=ANYWHERE_MM)


class Playback:
    """A queue of trajectories, and the place in it."""

    def __init__(self, position: Position) -> None:
        self._queue: deque[Trajectory] = deque()
        self._played_s = 0.0  # of the first in the queue
        self.position = self.last_queued = position
        self.done_s = self.queued_s = 0.0

    def add(self, trajectory: Trajectory) -> None:
        if not self._queue:
            self.done_s = float(trajectory[0, T])
        self._queue.append(trajectory)
        self.queued_s += float(trajectory[-1, T] - trajectory[0, T])
        self.last_queued = position_in(trajectory[-1])

    def advance(self, elapsed_s: float) -> None:
        self._played_s += elapsed_s
        self.queued_s -= elapsed_s
        while self._queue:
            rows = self._queue[0]
            start_s, end_s = rows[[0, -1], T].tolist()
            self.done_s = min(start_s + self._played_s, end_s)
            x, y, z = (float(np.interp(self.done_s, rows[:, T], rows[:, c])) for c in (X, Y, Z))
            self.position = x, y, z
            if self.done_s < end_s:
                self.queued_s = max(self.queued_s, end_s - self.done_s)
                return
            self._played_s = max(self._played_s - (end_s - start_s), 0.0)
            self._queue.popleft()
        self._played_s = self.queued_s = 0.0

    def stop_at(self, position: Position) -> None:
        self._queue.clear()
        self._played_s = self.queued_s = 0.0
        self.position = self.last_queued = position
