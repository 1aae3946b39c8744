"""What a user may set for a Dobot Magician."""

from dataclasses import dataclass

from inkd_drivers.robots.ranges import RATES, TIMEOUTS_S, check_ranges


@dataclass(frozen=True)
class DobotSettings:
    # The arm blends one line into the next by itself, within these two.
    acceleration_mm_s2: float = 200.0
    corner_speed_mm_s: float = 20.0
    lift_speed_mm_s: float = 20.0
    timeout_s: float = 2.0

    def __post_init__(self) -> None:
        check_ranges(self, acceleration_mm_s2=RATES, corner_speed_mm_s=RATES)
        check_ranges(self, lift_speed_mm_s=RATES, timeout_s=TIMEOUTS_S)
