"""What every robot driver does. A driver plans nothing, and never moves unless it is told to."""

from typing import NamedTuple, Protocol

from inkd_protocols.errors import InkError
from inkd_protocols.ink import Rows

# A trajectory's columns: seconds; the handle in the machine's own millimetres, right-handed with z
# up; its tilt in degrees; and 1 where the brush touches on the way to this row. Rows are joined by
# straight lines.
T, X, Y, Z, TILT_X, TILT_Y, DOWN = range(7)
COLUMNS = 7

Trajectory = Rows
Position = tuple[float, float, float]


class RobotFault(InkError):
    """The message says what happened, and what to do."""


class ButtonPressed(RobotFault):
    """The machine's own pause button has stopped it. After a `halt` it can go on."""


class Progress(NamedTuple):
    """As the controller last confirmed it, never as it was last sent."""

    position: Position | None  # None from any reset, until homing or `place`
    done_s: float  # the trajectory's time that has been reached
    queued_s: float  # sent, and not yet reached


class Robot(Protocol):
    @property
    def progress(self) -> Progress: ...

    async def connect(self) -> None: ...

    async def watch(self) -> None:
        """Runs from `connect` to `close`, moving or not. It ends only by raising RobotFault.

        A fault stands until `halt`, and then it may be called again.
        """

    def check(self, trajectory: Trajectory) -> None:
        """Raises InkError for what this machine cannot do, such as reach. Needs no connection."""

    async def send(self, trajectory: Trajectory) -> None:
        """Returns when all is queued. Its first row is the last one sent, or the place of rest."""

    async def finish(self) -> None:
        """Waits until all that was sent is done."""

    async def halt(self, lift_z_mm: float) -> bool:
        """Stops, drops the queue and lifts, after a fault too. False if it could not lift."""

    async def home(self) -> None: ...

    async def place(self, position: Position) -> None:
        """Takes the user's word on where the handle is."""

    async def close(self) -> None: ...
