"""ISDV4, the protocol of the digitizers built into tablet PCs."""

import re
from typing import NamedTuple

from inkd_drivers.tablets.tablet import LOWER_BUTTON, UPPER_BUTTON, Frame, TabletInfo, credible_size
from inkd_protocols.ink import Tool

STOP, START, QUERY = b"0", b"1", b"*"
REPLY = re.compile(rb"[\xc0-\xcf\xe0-\xef][\x00-\x7f]{10}")

_IS_REPLY, _NEAR, _IS_FINGER, _ERASER_OR_UPPER, _LOWER, _TIP = 0x40, 0x20, 0x10, 0x04, 0x02, 0x01
_UNITS_PER_MM = 100


class Limits(NamedTuple):
    x: int
    y: int
    pressure: int
    tilt_x: int
    tilt_y: int


def limits_in(answer: bytes) -> Limits | None:
    """None unless there is a reply to QUERY that a tablet could have meant."""
    if not (found := REPLY.search(answer)):
        return None
    reply = found[0]
    limits = Limits(*_position_and_pressure(reply), tilt_x=reply[8], tilt_y=reply[7])
    has_area = credible_size(limits.x / _UNITS_PER_MM, limits.y / _UNITS_PER_MM)
    return limits if has_area and limits.pressure else None


def _position_and_pressure(packet: bytes) -> tuple[int, int, int]:
    _, x_high, x_middle, y_high, y_middle, pressure_low, rest = packet[:7]
    return (
        x_high * 512 + x_middle * 4 + (rest >> 5),
        y_high * 512 + y_middle * 4 + (rest >> 3 & 3),
        (rest & 7) * 128 + pressure_low,
    )


class Isdv4Codec:
    lengths: tuple[int, ...] = (9,)

    def __init__(self, limits: Limits) -> None:
        self.size_mm = (limits.x / _UNITS_PER_MM, limits.y / _UNITS_PER_MM)
        self.info = TabletInfo("Wacom ISDV4", "isdv4", size_mm=self.size_mm)
        self._limits = limits
        self._may_be_eraser = True

    def decode(self, t_s: float, packet: bytes) -> Frame | None:
        flags, limits = packet[0], self._limits
        if flags & (_IS_REPLY | _IS_FINGER):
            return None
        near, shared_bit = bool(flags & _NEAR), bool(flags & _ERASER_OR_UPPER)
        # The bit means the eraser only if it has been set ever since the pen came into range.
        is_eraser = shared_bit and self._may_be_eraser
        self._may_be_eraser = is_eraser or not near
        tool: Tool = "eraser" if is_eraser else "pen"
        buttons = LOWER_BUTTON if flags & _LOWER else 0
        if shared_bit and not is_eraser:
            buttons |= UPPER_BUTTON
        tilt = (0, 0)
        if limits.tilt_x and limits.tilt_y:
            tilt = (packet[7] - (limits.tilt_x + 1) // 2, packet[8] - (limits.tilt_y + 1) // 2)
        x, y, pressure = _position_and_pressure(packet)
        shares = (x / limits.x, y / limits.y, t_s, min(pressure / limits.pressure, 1.0))
        return Frame(*shares, *tilt, bool(flags & _TIP), near, tool, buttons)
