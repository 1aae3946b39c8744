"""What has been said to a GRBL controller, and what it has answered. No I/O."""

import re
from collections import deque

from inkd_drivers.robots.robot import ButtonPressed, Position, RobotFault

REPORT, HOLD, RESET = b"?", b"!", b"\x18"
HOME = "$H"
WAIT = "G4P0.01"  # answered once motion has ended
AT_REST = ("Hold:0", "Door:0", "Door:1", "Alarm", "Sleep", "Check")
LOCKED = (
    "the controller is locked by an alarm; home it, or if it has no switches, "
    "switch it off and on again"
)

_NUMBER = r"-?\d{1,6}(?:\.\d{1,9})?"  # a longer one is garbled, and could overflow
_TRIPLE = rf"({_NUMBER}),({_NUMBER})(?:,({_NUMBER}))?"  # FluidNC may have two axes, or six
_STATUS = re.compile(rf"<([A-Z][a-z]{{1,9}}(?::\d)?)\|([MW])Pos:{_TRIPLE}([,|][^<>]*)?>")
_WORK_OFFSET = re.compile(rf"\|WCO:{_TRIPLE}[,|>]")
_SETTING = re.compile(rf"\$(\d{{1,4}})=({_NUMBER})")
_RECEIVE_BYTES = re.compile(r"\[OPT:[^,]*,\d+,(\d{1,6}).*")
_BANNER = re.compile(r"Grbl\w* \d")
_REMARK = re.compile(r"\[.*\]|\$.*=.*|>.*:ok")
_REPORTS_INCHES = 13
_INCH_DECIMALS = 4  # FluidNC has no $13, and shows its unit only so
_PROMPTLY_S = 0.5  # short, since a wet brush may be resting on the paper

_ERRORS = {
    "5": "homing is turned off ($22); place the handle instead",
    "8": "it is busy",
    "9": LOCKED,
    "20": "it does not know the command",
}
_ALARMS = {
    "1": "a limit switch was hit",
    "2": "a move would have left its travel",
    "3": "it was reset while moving",
    **dict.fromkeys("6789", "homing failed"),
    "14": "it has not been homed",  # FluidNC's
}
_FIND_ORIGIN = "its position is lost: home it, or touch the origin again"


class Dialogue:
    def __init__(self) -> None:
        self.settings: dict[int, float] = {}
        self.state: str | None = None  # None until the first report after a reset
        self.unanswered: deque[str] = deque()
        self.reports = 0
        self.idle_reports = 0  # in a row, since a line was last sent or answered
        self.is_position_kept = False
        self.is_reset_awaited = False
        self.is_blocked = False  # after an alarm it may answer nothing but a reset
        self._capacity = 127
        self._reported, self._decimals = (0.0, 0.0, 0.0), 0
        self._work_offset: Position | None = None

    @property
    def position(self) -> Position:
        """In machine coordinates and millimetres, whatever the reports are in."""
        is_inches = self.settings.get(_REPORTS_INCHES, self._decimals == _INCH_DECIMALS)
        scale = 25.4 if is_inches else 1.0
        x, y, z = self._reported
        return x * scale, y * scale, z * scale

    @property
    def is_homing(self) -> bool:
        return HOME in self.unanswered

    def patience_s(self, timeout_s: float) -> float:
        """How long the oldest line may rightly keep an idle controller from answering."""
        line = self.unanswered[0]
        if line.startswith("G4P"):
            return float(line[3:]) + _PROMPTLY_S
        return _PROMPTLY_S if line.startswith("G") else timeout_s

    def fits(self, line: str) -> bool:
        """A line alone always does, since the controller reads it as it comes."""
        waiting_bytes = sum(len(each) + 1 for each in (*self.unanswered, line))
        return not self.unanswered or waiting_bytes <= self._capacity

    def say(self, line: str) -> bytes:
        self.unanswered.append(line)
        self.idle_reports = 0
        return f"{line}\n".encode("ascii")

    def hear(self, line: str) -> None:
        if line == "ok" and self.unanswered:
            self.unanswered.popleft()
            self.idle_reports = 0
        elif status := _STATUS.fullmatch(line):
            self._hear_status(status)
        elif setting := _SETTING.fullmatch(line):
            self.settings[int(setting[1])] = float(setting[2])
        elif options := _RECEIVE_BYTES.fullmatch(line):
            self._capacity = min(self._capacity, int(options[1]) - 1)
        elif error := re.fullmatch(r"error:([\w ]{1,80})", line, re.ASCII):
            refused = self.unanswered.popleft() if self.unanswered else "a line"
            why = _ERRORS.get(error[1], "check the cable, and the pen commands")
            raise RobotFault(f"the controller answered {refused} with {line}: {why}")
        elif alarm := re.fullmatch(r"ALARM:(\d{1,3})", line):
            self.is_position_kept, self.is_blocked = False, True
            raise RobotFault(f"{line}: {_ALARMS.get(alarm[1], 'it stopped')}; {_FIND_ORIGIN}")
        elif _BANNER.match(line):
            self._hear_banner()
        elif not _REMARK.fullmatch(line):
            raise RobotFault(f"a garbled reply, {line[:40]!a}; check the cable and the baud rate")

    def _hear_banner(self) -> None:
        was_awaited = self.is_reset_awaited
        self.unanswered.clear()
        self.state, self.is_reset_awaited, self.is_blocked = None, False, False
        if not was_awaited:
            self.is_position_kept = False
            raise RobotFault(f"the controller was reset; {_FIND_ORIGIN}")

    def _hear_status(self, status: re.Match[str]) -> None:
        # The offset comes with the first report after a reset or a change, and seldom otherwise.
        if offset := _WORK_OFFSET.search(status[0]):
            self._work_offset = _triple(*offset.groups())
        if (origin := self._work_offset if status[2] == "W" else (0.0, 0.0, 0.0)) is None:
            return
        before, self.state = self.state, status[1]
        x, y, z = _triple(*status.group(3, 4, 5))
        self._reported = x + origin[0], y + origin[1], z + origin[2]
        self._decimals = len(status[3].partition(".")[2])
        self.reports += 1
        self.idle_reports = self.idle_reports + 1 if self.state in ("Idle", "Alarm") else 0
        self.is_blocked &= self.state == "Alarm"
        if self.state == "Alarm":
            self.is_position_kept = False
            if before not in (None, "Alarm"):
                raise RobotFault(LOCKED)
        elif self.state.startswith("Hold"):
            raise ButtonPressed("its hold button was pressed")
        elif self.state not in ("Idle", "Run", "Home"):
            raise RobotFault(f"the controller went into {self.state}, by its own button or door")


def _triple(x: str, y: str, z: str | None) -> Position:
    return float(x), float(y), float(z or 0)
