"""Where a Magician reaches: half a ring, whose width depends on the height."""

import numpy as np
from numpy.typing import NDArray

from inkd_drivers.robots.polyline import subdivided
from inkd_drivers.robots.robot import Trajectory, X, Z
from inkd_drivers.robots.timeline import plotter_rows
from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

_REAR_ARM_MM, _FOREARM_MM = 135.0, 147.0
_REAR_ARM_RANGE = np.radians([0, 85])  # forwards from upright
_FOREARM_RANGE = np.radians([-10, 90])  # downwards from level
# From the wrist to the tool: what the guide's 320 mm of reach implies, and what the maker's
# examples set. A point has to be within reach by both.
_TOOL_OFFSETS_MM = 38.5, 59.7
_STEP_MM = 1.0


def check(trajectory: Trajectory) -> None:
    _check_points(plotter_rows(trajectory)[:, X : Z + 1])
    # A line between two points of a ring can cross its hole.
    _check_points(subdivided(trajectory, _STEP_MM)[:, X : Z + 1])


def reaches(points: Rows) -> NDArray[np.bool_]:
    x, y, z = points.T
    near, far = (_wrist_reaches(np.hypot(x, y) - offset, z) for offset in _TOOL_OFFSETS_MM)
    return np.asarray((x >= 0) & near & far)


def _wrist_reaches(radius: Rows, z: Rows) -> NDArray[np.bool_]:
    with np.errstate(all="ignore"):  # too far gives NaN, which is in no range
        span = np.hypot(radius, z)
        cosine = (_REAR_ARM_MM**2 + span**2 - _FOREARM_MM**2) / (2 * _REAR_ARM_MM * span)
        rear = np.arctan2(radius, z) - np.arccos(cosine)
    fore = np.arctan2(_REAR_ARM_MM * np.cos(rear) - z, radius - _REAR_ARM_MM * np.sin(rear))
    return np.asarray(
        (np.clip(rear, *_REAR_ARM_RANGE) == rear) & (np.clip(fore, *_FOREARM_RANGE) == fore)
    )


def _check_points(points: Rows) -> None:
    if not len(outside := points[~reaches(points)]):
        return
    x, y, z = outside[0]
    radii = np.arange(400.0)
    ring = radii[reaches(np.column_stack([radii, 0 * radii, np.full_like(radii, z)]))]
    there = f"from {ring[0]:.0f} to {ring[-1]:.0f} mm in front of it" if len(ring) else "nowhere"
    raise InkError(
        f"({x:.0f}, {y:.0f}, {z:.0f}) mm is out of the Dobot's reach: at that height it reaches "
        f"{there}; move the paper, or write smaller"
    )
