import re
from dataclasses import dataclass
from typing import Literal

from inkd_drivers.robots.ranges import ANYWHERE_MM, RATES, TIMEOUTS_S, check_ranges
from inkd_protocols.errors import InkError

# Spindle and coolant words only: they wait for motion, move no axis and hold no real-time byte.
_PEN_WORD = r"(M0?[345789]|S\d{1,5}(\.\d{1,3})?)"
_PEN_COMMAND = re.compile(rf"{_PEN_WORD}( ?{_PEN_WORD}){{0,3}}", re.ASCII)


@dataclass(frozen=True)
class GrblSettings:
    pen: Literal["z", "servo"] = "z"
    pen_up: str = "M5"
    pen_down: str = "M3 S1000"
    pen_wait_s: float = 0.15  # for the servo to arrive
    lift_speed_mm_s: float = 8.0  # of the z axis, after a stop and at the start of a file
    home_z_mm: float = 10.0  # the handle's z after homing
    baud: int = 115200
    timeout_s: float = 5.0
    # The planner's limits, which the controller's own must allow. 0 asks for nothing.
    speed_mm_s: float = 0.0
    acceleration_mm_s2: float = 0.0
    z_speed_mm_s: float = 0.0
    z_acceleration_mm_s2: float = 0.0

    def __post_init__(self) -> None:
        for name, command in ("pen_up", self.pen_up), ("pen_down", self.pen_down):
            if not _PEN_COMMAND.fullmatch(command):
                raise InkError(
                    f"{name} must be a command such as 'M3 S90' or 'M5', not {command!r}"
                )
        check_ranges(self, pen_wait_s=(0, 5), lift_speed_mm_s=RATES, home_z_mm=ANYWHERE_MM)
        check_ranges(self, baud=(300, 4_000_000), timeout_s=TIMEOUTS_S)

    @property
    def axes(self) -> int:
        """How many the controller drives."""
        return 3 if self.pen == "z" else 2
