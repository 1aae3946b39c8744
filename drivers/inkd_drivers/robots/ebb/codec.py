"""A trajectory as EBB commands, and the board's irregular replies. No I/O."""

import math
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkd_drivers.robots.ebb.settings import EbbSettings
from inkd_drivers.robots.robot import Position, RobotFault, T, Trajectory, X, Y, Z
from inkd_drivers.robots.timeline import Move, moves_between, plotter_rows
from inkd_protocols.errors import InkError

STOP = b"ES\r"
BUSY, QUEUE_FULL, BUTTON = 0x0F, 0x01, 0x20  # in the answer to QG

_PEN_PIN = 4  # RP4 is B1, the pen servo's header
_MOST_STEPS_PER_MS = 25
_SLICES_MS = (20, 10, 5)  # the longest that stays within the tolerance is used
_TOLERANCE_MM = 0.06
_VERSION = re.compile(r"Firmware Version (\d{1,3})\.(\d{1,3})\.(\d{1,3})")
_PAIR = r"-?\d{1,10},-?\d{1,10}"  # of 32 bits
_REPLIES = {
    "QG": ["[0-9A-F]{2}"],
    "QS": [_PAIR, "OK"],
    "QC": [_PAIR, "OK"],
    "QL": [r"\d{1,3}", "OK"],
}

Steps = tuple[int, int]


class Slice(NamedTuple):
    move: Move
    duration_ms: int


def check(trajectory: Trajectory, settings: EbbSettings) -> None:
    rows = plotter_rows(trajectory)
    low, high = rows[:, Z].min(), rows[:, Z].max()
    if low < settings.lowest_z_mm - 1e-6 or high > settings.highest_z_mm + 1e-6:
        raise InkError(
            f"the job needs z from {low:.1f} to {high:.1f} mm, and the pen's servo reaches from "
            f"{settings.lowest_z_mm:g} to {settings.highest_z_mm:g}"
        )
    steps = np.abs(np.diff(rows, axis=0))
    speed_mm_s = ((steps[:, X] + steps[:, Y]) / steps[:, T]).max(initial=0.0)
    # Rounding can add a step to a slice.
    most_mm_s = (_MOST_STEPS_PER_MS - 1) * 1000 / settings.steps_per_mm
    if speed_mm_s > most_mm_s:
        raise InkError(
            f"the job drives a motor at {speed_mm_s:.0f} mm/s, and the EBB allows {most_mm_s:.0f}; "
            "lower the speed in the robot's settings"
        )


def slices_of(trajectory: Trajectory) -> Iterator[Slice]:
    """Whole milliseconds each. The clock is stretched to fit them, never squeezed."""
    rows = plotter_rows(trajectory)
    times, duration_s = rows[:, T], rows[-1, T] - rows[0, T]
    if len(rows) < 2:
        return
    total_ms = max(math.ceil(duration_s * 1000 - 1e-6), 1)
    for slice_ms in _SLICES_MS:
        edges_ms = np.linspace(0, total_ms, math.ceil(total_ms / slice_ms) + 1).round()
        edges_s = times[0] + edges_ms / total_ms * duration_s
        x, y, z = (np.interp(edges_s, times, rows[:, column]) for column in (X, Y, Z))
        off_x, off_y = np.interp(times, edges_s, x), np.interp(times, edges_s, y)
        if np.hypot(off_x - rows[:, X], off_y - rows[:, Y]).max() <= _TOLERANCE_MM:
            break
    durations_ms = np.diff(edges_ms).astype(int).tolist()
    yield from map(Slice, moves_between(np.column_stack([edges_s, x, y, z])), durations_ms)


class Carriage:
    """Counts steps from `origin`, so that rounding never adds up.

    The board's y runs down the page, and ours up it: its x + y and x - y change places.
    """

    def __init__(self, settings: EbbSettings, origin: Position) -> None:
        self._settings, self._origin = settings, origin
        self.steps: Steps = (0, 0)  # where the commands so far end
        self._pulse = 0

    def commands(self, piece: Slice) -> list[str]:
        x, y, z = piece.move.end
        x, y, scale = x - self._origin[0], y - self._origin[1], self._settings.steps_per_mm
        before, self.steps = self.steps, (round((x - y) * scale), round((x + y) * scale))
        move = f"SM,{piece.duration_ms},{self.steps[0] - before[0]},{self.steps[1] - before[1]}"
        return [move] if self._pulse_at(z) == self._pulse else [self.height(z), move]

    def height(self, z_mm: float, wait_ms: int = 0) -> str:
        self._pulse = self._pulse_at(z_mm)
        return f"S2,{self._pulse},{_PEN_PIN},0,{wait_ms}"

    def position_at(self, steps: Steps) -> Position:
        """The board does not report z."""
        x, y, z = self._origin
        scale = 2 * self._settings.steps_per_mm
        return x + (steps[0] + steps[1]) / scale, y + (steps[1] - steps[0]) / scale, z

    def _pulse_at(self, z_mm: float) -> int:
        settings = self._settings
        heights = settings.lowest_z_mm, settings.highest_z_mm
        return round(np.interp(z_mm, heights, (settings.lowest_pulse, settings.highest_pulse)))


class Dialogue:
    def __init__(self) -> None:
        self.version: tuple[int, ...] | None = None  # until it is heard, all else is skipped
        self.answers: dict[str, str] = {}
        self.awaited: deque[tuple[str, str]] = deque()

    def start_over(self) -> bytes:
        """Whatever replies are still on their way, the version comes after them."""
        self.version = None
        self.awaited.clear()
        return b"V\r"

    def say(self, *commands: str) -> bytes:
        for command in commands:
            self.awaited += ((command, reply) for reply in _REPLIES.get(command, ["OK"]))
        return "".join(f"{command}\r" for command in commands).encode("ascii")

    def hear(self, line: str) -> None:
        if self.version is None:
            if version := _VERSION.search(line):
                self.version = tuple(map(int, version.groups()))
            return
        command, reply = self.awaited.popleft() if self.awaited else ("nothing", "")
        if line.startswith("!"):
            raise RobotFault(f"the EBB answered {command} with {line[:80]!a}; check the cable")
        if not re.fullmatch(reply, line):
            raise RobotFault(
                f"a reply was garbled or lost: {line[:40]!a} came for {command}; check the cable"
            )
        if reply != "OK":
            self.answers[command] = line

    def numbers(self, query: str) -> list[int]:
        return [int(each, 16 if query == "QG" else 10) for each in self.answers[query].split(",")]
