"""A tablet that lost power in a sleep keeps its nodes, but forgets the mode that it was put in."""

import sys
import time

SHORTEST_SLEEP_S = 0.5


def time_asleep_s() -> float:
    """Since the machine started. Only Linux tells, and only there does inkd switch modes."""
    if sys.platform != "linux":
        return 0.0
    return time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()


class SleepWatch:
    def __init__(self) -> None:
        self._asleep_s = time_asleep_s()

    def has_slept(self) -> bool:
        """Since it was last asked."""
        # A stall between the two clocks reads too low, and the next reading is then no sleep.
        before_s, self._asleep_s = self._asleep_s, max(self._asleep_s, time_asleep_s())
        return self._asleep_s - before_s > SHORTEST_SLEEP_S
