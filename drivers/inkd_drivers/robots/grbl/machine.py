"""What a controller's own `$$` settings allow. What it does not report is not checked."""

import math
from collections.abc import Mapping

import numpy as np

from inkd_drivers.robots.grbl.settings import GrblSettings
from inkd_drivers.robots.robot import Position, T, Trajectory, X
from inkd_protocols.errors import InkError

_HOMES_DOWNWARD, _PULL_OFF, _LASER_MODE = 23, 27, 32
# These are for x, and the next two numbers for y and z.
_STEPS_PER_MM, _RATE, _ACCELERATION, _TRAVEL = 100, 110, 120, 130
_COARSEST_MM, _LONGEST_BRAKING_S = 1.0, 30.0
_SLACK_MM, _SLACK_RATIO = 0.01, 1.001
# The controller's setting, ours, and how many of its units make one of ours.
_LIMITS = (_RATE, "speed_mm_s", 60), (_ACCELERATION, "acceleration_mm_s2", 1)


class Machine:
    def __init__(self, settings: Mapping[int, float], axes: int) -> None:
        self._settings, self._axes = settings, range(axes)
        self._homed_range: dict[int, tuple[float, float]] = {}  # in machine coordinates

    @property
    def resolution_mm(self) -> float:
        """How far from a line a true report can be."""
        steps_per_mm = min(self._of(_STEPS_PER_MM, axis) for axis in self._axes)
        return min(max(0.05, 3 / steps_per_mm), _COARSEST_MM)

    @property
    def braking_s(self) -> float:
        times_s = (
            self._settings.get(_RATE + axis, 0.0) / 60 / self._of(_ACCELERATION, axis)
            for axis in self._axes
        )
        return min(max(0.0, *times_s), _LONGEST_BRAKING_S)

    def homed_at(self, position: Position, z_mm: float) -> Position:
        """The handle's own position: x and y count from the low end of their travel."""
        own = [0.0, 0.0, z_mm]
        for axis in self._axes:
            length_mm = self._of(_TRAVEL, axis) - self._settings.get(_PULL_OFF, 0.0)
            if not 0 < length_mm < math.inf:
                continue
            is_low = int(self._settings.get(_HOMES_DOWNWARD, 0)) >> axis & 1
            low = position[axis] - (0.0 if is_low else length_mm)
            self._homed_range[axis] = low, low + length_mm
            if axis < 2:
                own[axis] = position[axis] - low
        return own[0], own[1], own[2]

    def forget_home(self) -> None:
        self._homed_range = {}

    def top(self, offset: Position) -> float:
        """The highest z that is known to be within travel."""
        return self._homed_range.get(2, (0.0, math.inf))[1] - offset[2]

    def why_unfit(self, wanted: GrblSettings) -> str | None:
        if wanted.pen == "servo" and self._settings.get(_LASER_MODE):
            return (
                "it is in laser mode, so lowering the pen would fire a laser, or fail to move a "
                "servo; disconnect any laser, and send it $32=0 from a serial terminal"
            )
        return self._why_too_slow(wanted)

    def _why_too_slow(self, wanted: GrblSettings) -> str | None:
        """With both cures, to be typed as they stand. A low acceleration alone only costs time."""
        to_write: dict[int, int] = {}
        to_set: dict[str, float] = {}
        for axis in self._axes:
            for number, name, factor in _LIMITS:
                name = "z_" * (axis == 2) + name
                need, most = getattr(wanted, name) * factor, self._of(number, axis)
                if need > most * _SLACK_RATIO:
                    to_write[number + axis] = math.ceil(need)
                    to_set[name] = min(math.floor(most / factor * 10) / 10, to_set.get(name, need))
        if not any(_RATE + axis in to_write for axis in self._axes):
            return None
        lines = " ".join(f"${number}={value}" for number, value in sorted(to_write.items()))
        keys = ", ".join(f"{name} = {value:g}" for name, value in to_set.items())
        return (
            "the controller's top speeds are below the robot's settings. If the machine can go "
            f"that fast, send it these from a serial terminal, one a line: {lines}. "
            f"If not, put these under [robot.grbl], one a line: {keys}"
        )

    def check(self, rows: Trajectory, offset: Position, here: Position | None) -> None:
        for axis in self._axes:
            name, values = "xyz"[axis], rows[:, X + axis]
            travel = f"${_TRAVEL + axis}={self._of(_TRAVEL, axis):g}"
            span_mm = np.ptp(np.append(values, here[axis]) if here else values)
            if span_mm > self._of(_TRAVEL, axis) + _SLACK_MM:
                raise InkError(
                    f"the job spans {span_mm:.1f} mm in {name}, "
                    f"more than the controller's travel ({travel})"
                )
            low, high = np.array(self._homed_range.get(axis, (-np.inf, np.inf))) - offset[axis]
            if values.min() < low - _SLACK_MM or values.max() > high + _SLACK_MM:
                raise InkError(
                    f"the job runs from {name} = {values.min():.1f} to {values.max():.1f} mm, and "
                    f"the controller's travel ({travel}) from {low:.1f} to {high:.1f}"
                )
            speed_mm_s = np.abs(np.diff(values) / np.diff(rows[:, T])).max(initial=0.0)
            most_mm_s = self._of(_RATE, axis) / 60
            if speed_mm_s > most_mm_s * _SLACK_RATIO:
                raise InkError(
                    f"the job moves at {speed_mm_s:.1f} mm/s in {name}, and the controller allows "
                    f"{most_mm_s:.1f} (${_RATE + axis}); lower the speed in the robot's settings"
                )

    def _of(self, number: int, axis: int) -> float:
        return abs(self._settings.get(number + axis, 0.0)) or math.inf
