"""What every tablet driver gives, whatever the wire: frames in shares of the tablet's own area."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from inkd_protocols.ink import Tool

Driver = Literal["evdev", "hid", "isdv4", "wacom4"]

# Bits of `Frame.buttons`, from the tip upward.
LOWER_BUTTON, UPPER_BUTTON, THIRD_BUTTON = 1, 2, 4
PRESSURE_WITHOUT_SENSOR = 0.5
_SHORTEST_SIDE_MM, _LONGEST_SIDE_MM, _MOST_ASPECT = 20, 3000, 10


def credible_size(width_mm: float, height_mm: float) -> tuple[float, float] | None:
    """None for a size that no tablet has: its unit is wrong, or its digits are damaged."""
    size_mm = width_mm, height_mm
    return size_mm if all(_SHORTEST_SIDE_MM <= mm <= _LONGEST_SIDE_MM for mm in size_mm) else None


def credible_aspect(width: float, height: float) -> float | None:
    return width / height if max(width, height) <= _MOST_ASPECT * min(width, height) else None


@dataclass(frozen=True, slots=True)
class TabletInfo:
    name: str
    driver: Driver
    vendor: int = 0
    product: int = 0
    size_mm: tuple[float, float] | None = None  # None where the tablet does not say, or lies
    aspect: float | None = None  # width over height, where only that is known
    has_upper_button: bool = True


class Frame(NamedTuple):
    """A pen's state. Only pens make frames: never a finger or a puck."""

    x: float  # 0 at the left edge to 1 at the right
    y: float  # 0 at the top to 1 at the bottom
    t_s: float  # live, on the clock of time.monotonic
    pressure: float  # 0 to 1
    tilt_x: float  # degrees
    tilt_y: float
    tip: bool  # the tablet's own switch, or True if it has none: pressure then decides alone
    near: bool
    tool: Tool
    buttons: int = 0


class PadKeys(NamedTuple):
    """The keys on the tablet itself: bit 0 is the first."""

    held: int


TabletEvent = Frame | PadKeys


class Tablet(Protocol):
    """An open device. Opening one that cannot be used raises a TabletError that names the cure."""

    info: TabletInfo

    async def read(self, on_event: Callable[[TabletEvent], None]) -> None:
        """Until cancelled, or a TabletError. The reader ends any open stroke itself."""

    def grab(self, is_grabbed: bool) -> None:
        """Keeps the pen from the desktop, where the driver can."""

    def close(self) -> None: ...
