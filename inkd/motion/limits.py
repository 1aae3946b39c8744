"""How fast a robot may go."""

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from inkd_drivers.robots.ranges import RATES, check_ranges
from inkd_protocols.ink import Rows

# A timed trajectory keeps this near to its path, and passes this near to every point of it.
TOLERANCE_MM = 0.1
# The part of that which is lost by joining rows with straight lines.
CHORD_MM = 0.0125
MAX_STEP_S = 0.01


@dataclass(frozen=True)
class Limits:
    """Each bounds the length of a vector: x and y together, z alone, and both tilts together."""

    speed_mm_s: float = 50.0
    acceleration_mm_s2: float = 500.0
    z_speed_mm_s: float = 25.0
    z_acceleration_mm_s2: float = 500.0
    tilt_speed_deg_s: float = 45.0
    tilt_acceleration_deg_s2: float = 360.0

    def __post_init__(self) -> None:
        check_ranges(self, **{field.name: RATES for field in fields(self)})

    @cached_property
    def speeds(self) -> Rows:
        return np.array([self.speed_mm_s, self.z_speed_mm_s, self.tilt_speed_deg_s], float)

    @cached_property
    def accelerations(self) -> Rows:
        of_axes = self.acceleration_mm_s2, self.z_acceleration_mm_s2, self.tilt_acceleration_deg_s2
        return np.array(of_axes, float)

    @property
    def step_s(self) -> float:
        """The longest time between two rows."""
        return min(MAX_STEP_S, math.sqrt(8 * CHORD_MM / self.acceleration_mm_s2))
