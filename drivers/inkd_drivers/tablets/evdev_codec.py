"""Linux input events to pen reports, with no I/O, so that a recording decodes like a device."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from inkd_drivers.tablets.pen_state import Report
from inkd_protocols.ink import Sample, Tool

# Codes from linux/input-event-codes.h, named here because the evdev package is for Linux only.
EV_SYN, EV_KEY, EV_ABS = 0x00, 0x01, 0x03
SYN_REPORT, SYN_DROPPED = 0x00, 0x03
ABS_X, ABS_Y, ABS_PRESSURE, ABS_TILT_X, ABS_TILT_Y = 0x00, 0x01, 0x18, 0x1A, 0x1B
ABS_MT_POSITION_X = 0x35
KEY_A, KEY_SPACE = 0x1E, 0x39
BTN_TOOL_PEN, BTN_TOOL_RUBBER, BTN_TOOL_BRUSH, BTN_TOOL_PENCIL = 0x140, 0x141, 0x142, 0x143
BTN_TOOL_AIRBRUSH, BTN_TOOL_MOUSE, BTN_TOOL_LENS, BTN_TOUCH = 0x144, 0x146, 0x147, 0x14A

_PENS = {BTN_TOOL_PEN, BTN_TOOL_RUBBER, BTN_TOOL_BRUSH, BTN_TOOL_PENCIL, BTN_TOOL_AIRBRUSH}
_PUCKS = {BTN_TOOL_MOUSE, BTN_TOOL_LENS}
_PRESSURE_WITHOUT_SENSOR = 0.5
# What the end of a tilt axis stands for when it has no unit: Wacom's range.
_FULL_TILT_DEG = 64.0


class Axis(NamedTuple):
    """`resolution` is in units per millimetre, for tilt per radian, and 0 if it is not known."""

    minimum: int
    maximum: int
    resolution: int = 0


class _Scale(NamedTuple):
    """Takes a raw value, held within its axis, to page units."""

    axis: Axis
    raw_zero: float
    gain: float

    def convert(self, raw: int) -> float:
        return (min(max(raw, self.axis.minimum), self.axis.maximum) - self.raw_zero) * self.gain


def why_not_a_pen(keys: Collection[int], axes: Mapping[int, Axis]) -> str | None:
    """Judges a node by the keys and axes that it declares. None means that it is a pen."""
    if KEY_A in keys and KEY_SPACE in keys:
        return "it is a keyboard"
    if ABS_MT_POSITION_X in axes:
        return "it is a touch surface"
    if BTN_TOOL_PEN not in keys:
        return "it has no pen tool"
    if not all(_has_range(axes.get(code)) for code in (ABS_X, ABS_Y)):
        return "it reports no position"
    if BTN_TOUCH not in keys and not _has_range(axes.get(ABS_PRESSURE)):
        return "it reports neither contact nor pressure"
    return None


class EvdevDecoder:
    """One node that `why_not_a_pen` accepts. Its area is centred on the page, aspect kept."""

    def __init__(
        self, keys: Collection[int], axes: Mapping[int, Axis], page_mm: tuple[float, float]
    ) -> None:
        self._scales = _scales(axes, page_mm)
        self._has_tip_switch = BTN_TOUCH in keys
        self._held: set[int] = set()
        # Only changes are sent, so the rest of each frame is remembered here.
        self._values = {code: scale.convert(0) for code, scale in self._scales.items()}
        self._last_near: Report | None = None
        self.needs_state = False

    def set_state(self, held_keys: Collection[int], raw_values: Mapping[int, int]) -> None:
        """Gives the node's present state: on opening it, and whenever `needs_state` is set."""
        self._held = set(held_keys)
        for code in self._scales.keys() & raw_values.keys():
            self._values[code] = self._scales[code].convert(raw_values[code])
        self.needs_state = False

    def feed(self, t_s: float, kind: int, code: int, value: int) -> Report | None:
        """Takes one event. A report comes at the end of a frame with a pen near or leaving."""
        if self.needs_state:
            return None
        if kind == EV_ABS:
            if scale := self._scales.get(code):
                self._values[code] = scale.convert(value)
        elif kind == EV_KEY:
            (self._held.add if value else self._held.discard)(code)
        elif kind == EV_SYN and code == SYN_REPORT:
            return self._end_frame(t_s)
        elif kind == EV_SYN and code == SYN_DROPPED:
            # The pen may have lifted and landed elsewhere among the lost events.
            self.needs_state = True
            return self.leave()
        return None

    def leave(self) -> Report | None:
        """Takes the pen away from where it last was: the leaving frame's own axes may be zeroed."""
        last, self._last_near = self._last_near, None
        return last._replace(tip=False, near=False) if last else None

    def _end_frame(self, t_s: float) -> Report | None:
        held, values = self._held, self._values
        if held.isdisjoint(_PENS) or not held.isdisjoint(_PUCKS):
            return self.leave()
        sample: Sample = (
            values[ABS_X],
            values[ABS_Y],
            t_s,
            values.get(ABS_PRESSURE, _PRESSURE_WITHOUT_SENSOR),
            values.get(ABS_TILT_X, 0.0),
            values.get(ABS_TILT_Y, 0.0),
        )
        tool: Tool = "eraser" if BTN_TOOL_RUBBER in held else "pen"
        tip = BTN_TOUCH in held or not self._has_tip_switch
        self._last_near = Report(sample, tip, True, tool)
        return self._last_near


def _has_range(axis: Axis | None) -> bool:
    return axis is not None and axis.maximum > axis.minimum


def _scales(axes: Mapping[int, Axis], page_mm: tuple[float, float]) -> dict[int, _Scale]:
    size = _size(axes[ABS_X], axes[ABS_Y]) or page_mm
    zoom = min(page_mm[0] / size[0], page_mm[1] / size[1])
    scales = {}
    for code, length, page_length_mm in zip((ABS_X, ABS_Y), size, page_mm, strict=True):
        axis = axes[code]
        gain = length * zoom / (axis.maximum - axis.minimum)
        margin_mm = max(page_length_mm - length * zoom, 0.0) / 2
        scales[code] = _Scale(axis, axis.minimum - margin_mm / gain, gain)
    if _has_range(axes.get(ABS_PRESSURE)):
        axis = axes[ABS_PRESSURE]
        scales[ABS_PRESSURE] = _Scale(axis, axis.minimum, 1 / (axis.maximum - axis.minimum))
    for code in (ABS_TILT_X, ABS_TILT_Y):
        if _has_range(axes.get(code)):
            scales[code] = _tilt_scale(axes[code])
    return scales


def _size(x: Axis, y: Axis) -> tuple[float, float] | None:
    """Width and height in a common unit, millimetres if possible. None if the shape is unknown."""
    width, height = x.maximum - x.minimum, y.maximum - y.minimum
    if x.resolution > 0 and y.resolution > 0:
        return width / x.resolution, height / y.resolution
    # Huion stretches both axes to one range, whatever the tablet's shape.
    return None if width == height else (width, height)


def _tilt_scale(axis: Axis) -> _Scale:
    # Older Wacoms count from 0, with upright in the middle.
    upright = 0 if axis.minimum < 0 else (axis.minimum + axis.maximum + 1) // 2
    if axis.resolution > 0:
        return _Scale(axis, upright, math.degrees(1 / axis.resolution))
    return _Scale(axis, upright, _FULL_TILT_DEG / (upright - axis.minimum))
