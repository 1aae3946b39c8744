"""The gate that every move passes. It refuses, and never clamps."""

import math
from dataclasses import dataclass

import numpy as np

from inkd.motion.limits import MAX_STEP_S, Limits
from inkd_drivers.robots.robot import COLUMNS, DOWN, TILT_X, TILT_Y, T, Trajectory, X, Y, Z
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

# Room for rounding alone.
ROUNDING_MM = 1e-6
ROUNDING_RATIO = 1 + 1e-4

AXES = (("in x and y", "mm"), ("in z", "mm"), ("in tilt", "degrees"))
_OF_AXES = np.eye(len(AXES))[[0, 0, 1, 2, 2]]  # which of those x, y, z and the two tilts are in


class UnsafeMove(InkError):
    """Nothing of the move may be sent."""


@dataclass(frozen=True)
class Workspace:
    """Where the handle may be: in a box, in a ring round x = y = 0, and above a floor.

    Timing may leave a path by TOLERANCE_MM, though never its bounding box. So a path has to keep
    that far from the ring's edges and from the floor, and may touch the box.
    """

    low_mm: tuple[float, float, float]
    high_mm: tuple[float, float, float]
    # The paper's z is the first, plus the second times x, plus the third times y.
    paper: tuple[float, float, float] = (0.0, 0.0, 0.0)
    floor_depth_mm: float = 0.0  # beneath the paper
    reach_mm: tuple[float, float] = (0.0, math.inf)
    max_tilt_deg: float = 0.0

    def __post_init__(self) -> None:
        finite = (*self.low_mm, *self.high_mm, *self.paper, self.floor_depth_mm, self.max_tilt_deg)
        if not np.isfinite(finite).all():
            raise InkError("the workspace must be given in finite numbers")
        if np.greater(self.low_mm, self.high_mm).any():
            raise InkError("the workspace's low corner must not be above its high corner")
        if not 0 <= self.reach_mm[0] < self.reach_mm[1]:
            raise InkError("the arm's reach must be an inner radius and a greater outer one")

    def paper_z_mm(self, rows: Rows) -> Rows:
        """Beneath each of a path's rows."""
        return self.paper[0] + self.paper[1] * rows[..., X] + self.paper[2] * rows[..., Y]


def check(
    trajectory: Trajectory,
    workspace: Workspace,
    limits: Limits,
    previous: Trajectory | None = None,
    *,
    ends_at_rest: bool = True,
) -> None:
    """Raises UnsafeMove, which says what is wrong and where.

    The trajectory must start where `previous`, the last move, ended; a single row will do for a
    place of rest. It takes over that move's velocity if it carries on its clock, and otherwise
    starts from rest. Only a live piece may end in motion.
    """
    check_places(trajectory, workspace)
    if ((trajectory[:, DOWN] != 0) & (trajectory[:, DOWN] != 1)).any():
        raise UnsafeMove("the move does not say whether the brush is up or down")
    if (trajectory[1:, T] <= trajectory[:-1, T]).any():
        raise UnsafeMove("the move's times do not rise")
    lead_in = trajectory[:0]
    if previous is not None:
        jump = np.abs(trajectory[0, X:DOWN] - previous[-1, X:DOWN]).max()
        if not jump <= ROUNDING_MM:
            raise UnsafeMove(
                f"the move starts at {_place(trajectory[0])}, "
                f"but the last one ended at {_place(previous[-1])}"
            )
        if previous[-1, T] == trajectory[0, T]:
            lead_in = previous[-2:-1]
    _check_rates(np.concatenate([lead_in, trajectory]), limits, not len(lead_in), ends_at_rest)


def check_places(path: Rows, workspace: Workspace, margin_mm: float = 0.0) -> None:
    """The rows and the lines between them. The margin is kept from the ring and the floor."""
    if path.ndim != 2 or path.shape[1] != COLUMNS or not len(path):
        raise UnsafeMove(f"a move must be one or more rows of {COLUMNS} numbers")
    if not np.isfinite(path).all():
        raise UnsafeMove("the move holds a number that is not finite")
    places = path[:, X : Z + 1]
    beyond_mm = np.maximum(workspace.low_mm - places, places - workspace.high_mm).max(axis=1)
    _refuse(path, beyond_mm, "mm outside the workspace")
    depth_mm = workspace.paper_z_mm(path) - path[:, Z]
    _refuse(path, depth_mm + margin_mm - workspace.floor_depth_mm, "mm below the depth floor")
    tilt_deg = np.hypot(path[:, TILT_X], path[:, TILT_Y])
    _refuse(path, tilt_deg - workspace.max_tilt_deg, "degrees past the greatest tilt")
    inner_mm, outer_mm = workspace.reach_mm
    if outer_mm < math.inf:
        radius_mm = np.hypot(path[:, X], path[:, Y])
        _refuse(path, radius_mm + margin_mm - outer_mm, "mm beyond the arm's reach")
    if inner_mm:
        # The ring's hole is the one bound that a line can cross between two good rows.
        nearest = _nearest_to_base(path)
        inside_mm = inner_mm + margin_mm - np.hypot(nearest[:, X], nearest[:, Y])
        _refuse(nearest, inside_mm, "mm too near the arm's base")


def _nearest_to_base(path: Rows) -> Rows:
    steps = np.diff(path, axis=0, append=path[-1:])
    towards = -(path[:, X] * steps[:, X] + path[:, Y] * steps[:, Y])
    squares = np.maximum(steps[:, X] ** 2 + steps[:, Y] ** 2, ROUNDING_MM**2)
    nearest: Rows = path + np.clip(towards / squares, 0, 1)[:, None] * steps
    return nearest


def _refuse(path: Rows, excess: Rows, what: str) -> None:
    worst = excess.argmax()
    if not excess[worst] <= ROUNDING_MM:
        raise UnsafeMove(f"the move goes {excess[worst]:.3g} {what}, at {_place(path[worst])}")


@np.errstate(over="ignore", invalid="ignore")
def _check_rates(rows: Trajectory, limits: Limits, from_rest: bool, to_rest: bool) -> None:
    if len(rows) < 2:
        return
    steps = rows[1:] - rows[:-1]
    steps_s = steps[:, T]
    velocities = steps[:, X:DOWN] / steps_s[:, None]
    _refuse_rates(rows, velocities, limits.speeds, "speed", "s")
    # A long step does not make the change of velocity at its ends any gentler.
    halves_s = np.concatenate([[0], np.minimum(steps_s, MAX_STEP_S) / 2, [0]])
    padded = np.zeros((len(velocities) + 2, velocities.shape[1]))
    padded[1:-1] = velocities
    changes = padded[1:] - padded[:-1]
    accelerations = changes / (halves_s[:-1] + halves_s[1:])[:, None]
    known = slice(0 if from_rest else 1, None if to_rest else -1)
    _refuse_rates(rows[known], accelerations[known], limits.accelerations, "acceleration", "s2")


def _refuse_rates(rows: Rows, rates: Rows, limits: Rows, what: str, per: str) -> None:
    sizes = np.sqrt(rates**2 @ _OF_AXES)
    is_kept = sizes <= limits * ROUNDING_RATIO
    if not is_kept.all():
        row, axis = np.argwhere(~is_kept)[0]
        name, unit = AXES[axis]
        raise UnsafeMove(
            f"the move's {what} {name} is {sizes[row, axis]:.5g} {unit}/{per} "
            f"at {_place(rows[row])}, over the limit of {limits[axis]:g}"
        )


def _place(row: Rows) -> str:
    return f"x {row[X]:.6g}, y {row[Y]:.6g}, z {row[Z]:.6g}"
