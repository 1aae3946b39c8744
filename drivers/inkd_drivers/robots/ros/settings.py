"""What a user may set for a Universal Robots arm."""

from dataclasses import dataclass

from inkd_drivers.robots.ranges import RATES, TIMEOUTS_S, check_ranges
from inkd_drivers.robots.ros.kinematics import MODELS, Arm
from inkd_protocols.errors import InkError


@dataclass(frozen=True)
class RosSettings:
    # These two have no defaults: a wrong length would drive the brush into the table.
    model: str = ""
    tool_length_mm: float | None = None  # from the flange to the tip, along the flange's axis
    action: str = "/scaled_joint_trajectory_controller/follow_joint_trajectory"
    joint_states: str = "/joint_states"
    joint_prefix: str = ""
    joint_speed_deg_s: float = 60.0
    joint_acceleration_deg_s2: float = 600.0
    lift_speed_mm_s: float = 20.0
    timeout_s: float = 2.0

    def __post_init__(self) -> None:
        check_ranges(self, joint_speed_deg_s=RATES, joint_acceleration_deg_s2=RATES)
        check_ranges(self, tool_length_mm=(1, 2000), lift_speed_mm_s=RATES, timeout_s=TIMEOUTS_S)

    @property
    def arm(self) -> Arm:
        if self.model.lower() not in MODELS or self.tool_length_mm is None:
            raise InkError(
                f"describe the arm under [robot.ros]: set model to one of {', '.join(MODELS)}, "
                "and tool_length_mm to the length from the flange to the brush's tip"
            )
        return Arm(MODELS[self.model.lower()], self.tool_length_mm)
