"""An AxiDraw's EBB, from its command reference: one move runs, one waits, a third blocks."""

from collections import deque

from tests.robots.fakes.plotter import FakePlotter

_LONGEST_BLOCK_S = 0.025  # any longer, and a stop would be kept waiting
_QUEUED = ("SM", "S2", "EM")


class FakeEbb(FakePlotter):
    """x and y are right-handed, and z is the pen's height."""

    kind = "ebb"

    def __init__(self, speed_up=20.0, version="2.8.1", *, has_power=True, says_ok=True):
        super().__init__(speed_up)
        self.version, self.has_power = version, has_power
        self.position = (0.0, 0.0, -1.0)  # the last program left the pen down
        self.path = [self.position]
        self.is_button_held = False
        self._motors = [0.0, 0.0]
        self.power_cycle()
        self._says_ok = says_ok

    @property
    def is_moving(self):
        return bool(self._queue)

    def power_cycle(self):
        with self._lock:
            self._received, self._queue = "", deque()
            self._zero, self._layer = list(self._motors), 0
            self._says_ok, self._was_pressed, self.holds_motors = True, False, False

    def press_button(self):
        self._was_pressed = True

    def receive(self, data):
        self._received += data.decode()
        while "\r" in self._received:
            command, rest = self._received.split("\r", 1)
            if command[:2] in _QUEUED and len(self._queue) >= 2:
                (left_s, _, _), (_, _, height) = self._queue
                # Only a height, which takes no time, may keep a move waiting in the parser.
                if height is None or left_s > _LONGEST_BLOCK_S or rest[:2] in _QUEUED:
                    self.complain(f"{command} overflowed the queue")
                return
            self._received = rest
            if command:
                self.commands.append(command)
                self._answer(command)

    def advance(self, elapsed_s):
        while self._queue and elapsed_s > 0:
            left_s, steps, z = entry = self._queue[0]
            share = min(elapsed_s / left_s, 1.0) if left_s else 1.0
            for motor in range(2):
                self._motors[motor] += steps[motor] * share
                steps[motor] *= 1 - share
            first, second = self._motors
            # The board's y is (first - second) / 2, and runs down the page.
            z = self.position[2] if z is None else z
            self.go(((first + second) / 160, (second - first) / 160, z))
            entry[0], elapsed_s = left_s - elapsed_s, elapsed_s - left_s
            if share == 1:
                self._queue.popleft()

    def _answer(self, command):
        name, *numbers = command.split(",")
        fault = self.fault_of_next_move() if name == "SM" else None
        if fault == "reset":
            return self.power_cycle()
        if fault == "error":
            return self.say("!5 Err: Need comma next, found: 'x'\r\nOK\r\n")
        self.say(self._obey(name, [int(number) for number in numbers]) or "")
        if name not in ("V", "QG") and self._says_ok:
            self.say({"garbled": "O\xcb\r\n", "missing": ""}.get(fault, "OK\r\n"))
        return None

    def _obey(self, name, numbers):
        match name, *numbers:
            case ["V"]:
                return f"EBBv13_and_above EB Firmware Version {self.version}\r\n"
            case ["QG"]:
                pressed, self._was_pressed = self._was_pressed or self.is_button_held, False
                busy = 0x0E * bool(self._queue) | (len(self._queue) > 1)
                return f"{0x20 * pressed | busy:02X}\r\n"
            case ["QS"]:
                first, second = (round(self._motors[n] - self._zero[n]) for n in range(2))
                return f"{first},{second}\n\r"
            case ["QL"]:
                return f"{self._layer}\r\n"
            case ["QC"]:
                return f"0394,{300 * self.has_power:04}\r\n"
            case ["ES"]:
                was_moving, self._queue = self.is_moving, deque()
                self._motors = [round(steps) for steps in self._motors]
                return f"{was_moving:d},0,0,0,0\n\r"
            case "SM", ms, first, second:
                if ms <= 0 or max(abs(first), abs(second)) > 25 * ms:
                    self.complain(f"SM,{ms},{first},{second} is past the board's limits")
                self._queue.append([ms / 1000, [first, second], None])
            case "S2", pulse, 4, _, ms:
                self._queue.append([ms / 1000, [0, 0], (pulse - 9855) / 1797.6 - 4])
            case "EM", mode, _:
                self.holds_motors, self._zero = bool(mode), list(self._motors)
            case ["CS"]:
                self._zero = list(self._motors)
            case "SL", layer:
                self._layer = layer
            case "CU", 1, says_ok:
                self._says_ok = says_ok
            case "CU", 10, 0 if self.version >= "3":
                pass
            case _:
                return f"!8 Err: Unknown command '{name}'\r\n"
        return None
