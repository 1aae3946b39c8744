"""GRBL 1.1h's replies as recorded from grbl-sim, with its buffers. Moves have no acceleration."""

import math
import re
import time
from collections import deque

import numpy as np

from tests.robots.fakes.plotter import FakePlotter

BANNER = "Grbl 1.1h ['$' for help]"
SETTINGS = {10: 1, 13: 0, 20: 0, 22: 1, 23: 3, 27: 1, 100: 80, 101: 80, 102: 400}
SETTINGS |= {110: 12000, 111: 12000, 112: 6000, 120: 1000, 121: 1000, 122: 1000}
SETTINGS |= {130: 500, 131: 500, 132: 100}
RECEIVE_BYTES, BLOCKS, LINE_BYTES = 127, 15, 80
_BRAKING_S = 0.05


class FakeGrbl(FakePlotter):
    """Besides the usual faults it has `alarm`, a limit switch."""

    kind = "grbl"

    def __init__(
        self, speed_up=20.0, settings=None, *, is_locked=False, work_offset=(0, 0, 0), startup=""
    ):
        super().__init__(speed_up)
        self.settings = SETTINGS | (settings or {})
        self.banner, self.options = BANNER, "V,15,128"
        self.resets_on_open, self.reports_inches = True, bool(self.settings[13])
        self.spindle = 0.0
        self.pen_changes = []  # (the spindle's speed, the position)
        self._starts_locked, self._startup = is_locked, startup
        self._work_offset = np.array(work_offset, float)
        self._zero = np.zeros(3)  # the true position of MPos 0
        self._is_locked, self._boots_at_s = is_locked, None
        self._clear()

    @property
    def is_moving(self):
        return bool(self._blocks) and self._braking_s != 0 and not self._is_locked

    def opened(self):
        if self.resets_on_open:
            self.power_cycle(boot_s=0)

    def power_cycle(self, boot_s=0.4):
        """The bootloader hears nothing."""
        with self._lock:
            self._zero, self._is_locked = np.array(self.position), self._starts_locked
            self._clear()
            self._boots_at_s = time.monotonic() + boot_s

    def press_button(self):
        with self._lock:
            self._hold()

    def receive(self, data):
        if self._boots_at_s:
            if time.monotonic() >= self._boots_at_s:
                self._boots_at_s = None
                self._greet()
            return
        for byte in data:
            if byte == 0x18:
                self._soft_reset()
            elif self._is_blocked:
                continue
            elif byte == ord("?"):
                self._report()
            elif byte == ord("!"):
                self._hold()
            elif byte == ord("~"):
                self._braking_s = None
            else:
                self._received += chr(byte)
                if len(self._received) > RECEIVE_BYTES:
                    self.complain("the receive buffer overflowed")
        self._parse()

    def advance(self, elapsed_s):
        if self._braking_s is not None:
            elapsed_s = min(elapsed_s, self._braking_s)
            self._braking_s -= elapsed_s
        while self._blocks and elapsed_s > 0:
            target, speed_mm_s = self._blocks[0]
            needs_s = math.dist(self.position, target) / speed_mm_s
            if needs_s <= elapsed_s:
                self.go(self._blocks.popleft()[0].tolist())
            else:
                self.go((self.position + (target - self.position) * elapsed_s / needs_s).tolist())
            elapsed_s -= needs_s
        if not self._blocks:
            self._dwelt_s += max(elapsed_s, 0)

    def _line(self, text):
        self.say(f"{text}\r\n")

    def _clear(self):
        self._received, self._blocks = "", deque()
        self._braking_s, self._dwelt_s, self._is_blocked = None, 0.0, False
        self._feed, self._scale, self._is_relative = None, 1.0, False
        self._target, self._reports = np.array(self.position), 0
        self._set_spindle(0.0)

    def _greet(self):
        self._clear()
        self._line(f"\r\n{self.banner}")
        if self._is_locked:
            self._line("[MSG:'$H'|'$X' to unlock]")
        else:
            self._run_startup()

    def _run_startup(self):
        if self._startup:
            self._line(f">{self._startup}:{self._gcode(self._startup)}")

    def _soft_reset(self):
        if self.is_moving:
            self._is_locked = True
            self._line("ALARM:3")
        self._greet()

    def _hold(self):
        if self._braking_s is None and not self._is_locked:
            self._braking_s = _BRAKING_S if self._blocks else 0

    def _report(self):
        state = "Alarm" if self._is_locked else "Run" if self._blocks else "Idle"
        if self._braking_s is not None:
            state = "Hold:1" if self._braking_s else "Hold:0"
        steps_per_mm = np.array([self.settings.get(100 + axis, 80) for axis in range(3)])
        position = np.round((self.position - self._zero) * steps_per_mm) / steps_per_mm
        mask = self.settings[10]
        fields = [state, f"MPos:{self._numbers(position)}"]
        if not mask & 1:
            fields[1] = f"WPos:{self._numbers(position - self._work_offset)}"
        if mask & 2:
            fields.append(f"Bf:{BLOCKS - len(self._blocks)},{128 - len(self._received)}")
        fields.append("FS:3000,0" if self._blocks else "FS:0,0")
        extra = {0: f"WCO:{self._numbers(self._work_offset)}", 1: "Ov:100,100,100"}
        fields += filter(None, [extra.get(self._reports % 10)])
        self._reports += 1
        self._line(f"<{'|'.join(fields)}>")

    def _numbers(self, mm):
        return ",".join(f"{v / 25.4:.4f}" if self.reports_inches else f"{v:.3f}" for v in mm)

    def _parse(self):
        while (end := re.search("[\r\n]", self._received)) and self._braking_s is None:
            line = self._received[: end.start()].replace(" ", "").upper()
            if self._must_wait(line):
                return
            self._received, self._dwelt_s = self._received[end.end() :], 0.0
            self.commands.append(line)
            self._answer(line)

    def _must_wait(self, line):
        if self._is_locked:
            return False
        if dwell := re.fullmatch(r"G4P([\d.]+)", line):
            return bool(self._blocks) or self._dwelt_s < float(dwell[1])
        return len(self._blocks) >= (1 if re.match("[MS]", line) else BLOCKS)

    def _answer(self, line):
        match self.fault_of_next_move() if re.search("G1[XYZ]", line) else None:
            case "error":
                self._line("error:2")
            case "alarm":
                self._clear()
                self._is_locked = self._is_blocked = True
                self._line("ALARM:1\r\n[MSG:Reset to continue]")
            case "reset":
                self.power_cycle()
            case "garbled":
                self._gcode(line)
                self._line("o\xeb")
            case "missing":
                self._gcode(line)
            case _:
                self._line(self._system(line) if line.startswith("$") else self._gcode(line))

    def _system(self, line):
        if self._blocks:
            return "error:8"
        if line == "$I":
            self._line(f"[VER:1.1h.20190830:]\r\n[OPT:{self.options}]")
        elif line == "$$":
            for number, value in self.settings.items():
                self._line(f"${number}={value}" if number < 24 else f"${number}={value:.3f}")
        elif line == "$H" and self.settings[22]:
            self._home()
        else:
            return "error:5" if line == "$H" else "error:3"
        return "ok"

    def _home(self):
        """The switches are where it stood at the start."""
        self.go((0.0, 0.0, 0.0))
        self._target, self._is_locked, pull_off = np.zeros(3), False, self.settings[27]
        for axis in range(3):
            is_low = self.settings[23] >> axis & 1
            self._zero[axis] = self.settings[130 + axis] - pull_off if is_low else pull_off
        self._run_startup()

    def _gcode(self, line):
        if len(line) >= LINE_BYTES:
            return "error:11"
        if line and self._is_locked:
            return "error:9"
        if not re.fullmatch(r"([A-Z]-?(\d+\.?\d*|\.\d+))*", line):
            return "error:2"
        pairs = [(word[0], float(word[1:])) for word in re.findall("[A-Z][^A-Z]+", line)]
        words, codes = dict(pairs), {value for letter, value in pairs if letter == "G"}
        if codes - {1, 4, 17, 20, 21, 53, 54, 90, 91, 94} or words.keys() - set("GXYZFMSP"):
            return "error:20"
        self._scale = 25.4 if 20 in codes else 1.0 if 21 in codes else self._scale
        self._is_relative = 91 in codes or (self._is_relative and 90 not in codes)
        self._feed = words["F"] * self._scale if "F" in words else self._feed
        if "M" in words:
            self._set_spindle(words.get("S", self.spindle) if words["M"] == 3 else 0.0)
        if words.keys() & set("XYZ"):
            if not self._feed:
                return "error:22"
            base = self._target if self._is_relative else self._zero + self._work_offset
            base, self._target = self._zero if 53 in codes else base, self._target.copy()
            for axis, letter in enumerate("XYZ"):
                if letter in words:
                    self._target[axis] = base[axis] + words[letter] * self._scale
            self._blocks.append((self._target, self._feed / 60))
        return "ok"

    def _set_spindle(self, speed):
        if speed != self.spindle:
            self.spindle = speed
            self.pen_changes.append((speed, self.position))
