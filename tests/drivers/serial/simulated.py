"""Serial tablets on a pty. Each understands the host, and is understood, only at its own rate."""

import asyncio
import math
import os
import random
import termios
import tty
from typing import NamedTuple


class Pen(NamedTuple):
    """In the tablet's own units."""

    x: int
    y: int
    pressure: int = 0
    near: bool = True
    eraser: bool = False
    lower: bool = False
    upper: bool = False
    tilt: tuple = (0, 0)


def scribble(top_pressure):
    """A loop, a loop with the lower button held, and one with the eraser: 20 samples each."""
    motion = []
    for number, held in enumerate([{}, {"lower": True}, {"eraser": True}]):
        for step in range(24):
            x = round(1500 + 1000 * number + 401 * math.cos(step / 4))
            y = round(2000 + 401 * math.sin(step / 4))
            pressure = top_pressure * (step + 4) // 25 if 2 <= step < 22 else 0
            motion.append(Pen(x, y, pressure, **held))
        motion.append(Pen(0, 0, near=False))
    return motion


class OnPty:
    def __enter__(self):
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.path = os.ttyname(self.slave)
        self.is_started = False
        self._noise = random.Random(0)
        asyncio.get_running_loop().add_reader(self.master, self._listen)
        return self

    def __exit__(self, *_):
        self.unplug()
        os.close(self.slave)

    def unplug(self):
        if self.master is not None:
            asyncio.get_running_loop().remove_reader(self.master)
            os.close(self.master)
            self.master = None

    def set_host_baud(self):
        """What inputattach does for the kernel's drivers."""
        settings = termios.tcgetattr(self.slave)
        settings[4:6] = [self._speed] * 2
        termios.tcsetattr(self.slave, termios.TCSANOW, settings)

    def say(self, data):
        os.write(self.master, data)

    def play(self, motion):
        if self.is_started:
            self.say(b"".join(map(self.packet, motion)))

    @property
    def _speed(self):
        return getattr(termios, f"B{self.baud}")

    def _listen(self):
        data = os.read(self.master, 1024)
        if termios.tcgetattr(self.master)[5] == self._speed:
            for byte in data:
                self.hear(bytes([byte]))
        else:
            # The worst that a wrong rate can do: noise in the shape of an ISDV4 reply.
            self.say(bytes([0xC0, *self._noise.choices(range(8, 128), k=10)]))


class Isdv4(OnPty):
    size, top_pressure = (24780, 18630), 1023

    def __init__(self, baud=38400, top_tilt=(0, 0)):
        self.baud, self.top_tilt = baud, top_tilt

    def hear(self, command):
        if command == b"*":
            limits = Pen(*self.size, self.top_pressure, tilt=self.top_tilt[::-1])
            self.say(b"\xc0" + self.packet(limits)[1:] + b"\x00\x01")
        elif command in b"01":
            self.is_started = command == b"1"

    @staticmethod
    def packet(pen):
        flags = f"10{pen.near:d}00{pen.eraser or pen.upper:d}{pen.lower:d}{pen.pressure > 0:d}"
        x, y, z = f"{pen.x:016b}", f"{pen.y:016b}", f"{pen.pressure:010b}"
        fields = [flags, x[:7], x[7:14], y[:7], y[7:14], z[3:], x[14:] + y[14:] + z[:3]]
        return bytes([*(int(bits, 2) for bits in fields), *pen.tilt])


class Wacom4(OnPty):
    def __init__(
        self,
        identity="UD-1212-R00 V1.3-4\r",
        *,
        size=(15240, 15240),
        pressure_bits=8,
        ignores=(),
        baud=9600,
        baud_after_reset=9600,
    ):
        self.identity, self.size, self.ignores = identity, size, ignores
        self.baud, self.baud_after_reset = baud, baud_after_reset
        self.pressure_bits, self.top_pressure = pressure_bits, 2**pressure_bits - 1
        self.commands = []
        self._heard = ""

    def hear(self, byte):
        self._heard += byte.decode()
        if self._heard not in ("$", "#", "~#") and byte != b"\r":
            return
        command, self._heard = self._heard.strip(), ""
        if command in self.ignores:
            return
        self.commands.append(command)
        match command:
            case "$":
                self.baud, self.commands = self.baud_after_reset, []
            case "~#":
                self.say(f"~#{self.identity}".encode())
            case "~R":
                self.say(b"~RE202C100,000,02,2540,2540\r")
            case "~C":
                self.say(f"~C{self.size[0]:05},{self.size[1]:05}\r".encode())
            case "ST" | "SP":
                self.is_started = command == "ST"

    def packet(self, pen):
        x, y = f"{pen.x:016b}", f"{pen.y:016b}"
        signed = (pen.pressure - 2 ** (self.pressure_bits - 1)) % 2**self.pressure_bits
        z = f"{signed:0{self.pressure_bits}b}".ljust(9, "0")
        keys = f"{pen.eraser:d}{pen.upper:d}" if "ET" in self.identity else f"0{pen.eraser:d}"
        keys += f"{pen.lower:d}{pen.pressure > 0:d}"
        flags = f"1{pen.near:d}10{'1' in keys:d}{z[8]}{x[:2]}"
        fields = [flags, x[2:9], x[9:], keys + z[7] + y[:2], y[2:9], y[9:], z[:7]]
        tilts = [tilt % 128 for tilt in pen.tilt] if "FM1" in self.commands else []
        return bytes([*(int(bits, 2) for bits in fields), *tilts])


def wacom4_models():
    """One of each kind that packs its packets differently, or answers differently."""
    return {
        "digitizer": Wacom4(),
        "old digitizer": Wacom4("UD-0608-R00 V1.2-0\r", size=(10240, 7680), pressure_bits=7),
        "graphire": Wacom4("ET-0405-R00 V1.1-0\r", size=(5103, 3711), pressure_bits=9),
        "penpartner": Wacom4("CT-0405-R00,V1.3-5\r", size=(5040, 3780)),
        "cintiq": Wacom4("PL-550-R00 V2.0-0\r", size=(6144, 4608), pressure_bits=9),
    }
