"""How much of a line a stopped robot had drawn. In doubt it is less, so that no gap is left."""

import numpy as np

from inkd.motion.curves import along
from inkd.motion.handle import stroke_path
from inkd.motion.line import XY
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import DOWN, Position, T, Trajectory
from inkd_protocols.ink import Rows

_ON_PATH_MM = 0.2
_DOUBT_S = 1.0  # how far a controller's time may be from that of its position


def drawn_rows(trajectory: Trajectory, line: Rows, done_s: float, setup: Setup) -> int:
    touching = trajectory[trajectory[:, DOWN] > 0]
    if not len(touching) or done_s >= touching[-1, T]:
        return len(line)
    path = stroke_path(line, setup)
    planned, timed = along(path[path[:, DOWN] > 0]), along(touching)
    # Timing rounds corners, so its path is a little shorter.
    share = np.interp(done_s, touching[:, T], timed) / max(timed[-1], 1e-9)
    return min(int(planned.searchsorted(share * planned[-1])), len(line) - 1)


def time_at(trajectory: Trajectory, about_s: float, position: Position) -> float:
    """That time if it was there then, or else its first pass. A halt lifts, so z says nothing."""
    times_s = about_s + np.arange(-_DOUBT_S, _DOUBT_S, 0.001)
    x, y = (np.interp(times_s, trajectory[:, T], column) for column in trajectory[:, XY].T)
    near = np.hypot(x - position[0], y - position[1]) < _ON_PATH_MM
    passes = np.flatnonzero(np.diff(near, prepend=False, append=False)).reshape(-1, 2)
    if near[len(near) // 2] or not len(passes):
        return about_s
    return float(np.clip(about_s, *times_s[passes[0] - (0, 1)]))
