from dataclasses import dataclass

from inkd_drivers.robots.ranges import ANYWHERE_MM, TIMEOUTS_S, check_ranges
from inkd_protocols.errors import InkError

_PULSES = (1, 36_000)  # the board cuts a longer one to its slot of 3 ms


@dataclass(frozen=True)
class EbbSettings:
    # The pen's height at each end of the servo's swing. By default z = 0 is 40% of the way up.
    lowest_z_mm: float = -4.0
    highest_z_mm: float = 6.0
    # The pulse at each end, in twelfths of a microsecond.
    lowest_pulse: int = 9855
    highest_pulse: int = 27831
    steps_per_mm: float = 80.0
    timeout_s: float = 2.0

    def __post_init__(self) -> None:
        check_ranges(self, lowest_z_mm=ANYWHERE_MM, highest_z_mm=ANYWHERE_MM, timeout_s=TIMEOUTS_S)
        check_ranges(self, lowest_pulse=_PULSES, highest_pulse=_PULSES, steps_per_mm=(1, 10_000))
        if self.lowest_z_mm >= self.highest_z_mm:
            raise InkError("lowest_z_mm must be below highest_z_mm")
        if self.lowest_pulse == self.highest_pulse:
            raise InkError("lowest_pulse and highest_pulse must differ")
