"""Linux input events to frames, with no I/O, so that a recording decodes like a device."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from inkd_drivers.tablets.quirks import quirk_for
from inkd_drivers.tablets.tablet import (
    LOWER_BUTTON,
    PRESSURE_WITHOUT_SENSOR,
    THIRD_BUTTON,
    UPPER_BUTTON,
    Frame,
    PadKeys,
    TabletEvent,
    TabletInfo,
    credible_aspect,
    credible_size,
)

# Codes from linux/input-event-codes.h, named here because the evdev package is for Linux only.
EV_SYN, EV_KEY, EV_ABS = 0x00, 0x01, 0x03
SYN_REPORT, SYN_DROPPED = 0x00, 0x03
ABS_X, ABS_Y, ABS_PRESSURE, ABS_TILT_X, ABS_TILT_Y = 0x00, 0x01, 0x18, 0x1A, 0x1B
ABS_MT_POSITION_X = 0x35
BTN_0, BTN_BASE, BTN_A = 0x100, 0x126, 0x130
BTN_LEFT, BTN_RIGHT, BTN_MIDDLE = 0x110, 0x111, 0x112
BTN_TOOL_PEN, BTN_TOOL_RUBBER, BTN_TOOL_BRUSH, BTN_TOOL_PENCIL = 0x140, 0x141, 0x142, 0x143
BTN_TOOL_AIRBRUSH, BTN_TOOL_FINGER, BTN_TOOL_MOUSE, BTN_TOOL_LENS = 0x144, 0x145, 0x146, 0x147
BTN_STYLUS3, BTN_TOUCH, BTN_STYLUS, BTN_STYLUS2 = 0x149, 0x14A, 0x14B, 0x14C

_TYPING_KEYS = frozenset(range(0x01, 0x54))  # Escape to the keypad's point
_PENS = {BTN_TOOL_PEN, BTN_TOOL_RUBBER, BTN_TOOL_BRUSH, BTN_TOOL_PENCIL, BTN_TOOL_AIRBRUSH}
_NOT_PENS = {BTN_TOOL_FINGER, BTN_TOOL_MOUSE, BTN_TOOL_LENS}
_PEN_BUTTONS = {BTN_STYLUS: LOWER_BUTTON, BTN_STYLUS2: UPPER_BUTTON, BTN_STYLUS3: THIRD_BUTTON}
_MOUSE_MODE_BUTTONS = {BTN_RIGHT: LOWER_BUTTON, BTN_MIDDLE: UPPER_BUTTON}
# In the order in which the kernel numbers a pad's keys.
_PAD_KEYS = (*range(BTN_0, BTN_0 + 10), *range(BTN_A, BTN_A + 6), BTN_BASE, BTN_BASE + 1)
# A Bamboo's pad has these in their place. On a pen's node they are the puck's.
_MOUSE_KEYS = range(BTN_LEFT, BTN_LEFT + 8)
# Huion, Ugee and UC-Logic declare the upper button as the eraser.
_VENDORS_OF_FALSE_ERASERS = {0x256C, 0x28BD, 0x5543}
# What the end of a tilt axis stands for when it has no unit: Wacom's range.
_FULL_TILT_DEG = 64.0


class Axis(NamedTuple):
    """`resolution` is in units per millimetre, for tilt per radian, and 0 if it is not known."""

    minimum: int
    maximum: int
    resolution: int = 0


class _Scale(NamedTuple):
    """Takes a raw value, held within its axis, to a frame's units."""

    axis: Axis
    raw_zero: float
    gain: float

    def convert(self, raw: int) -> float:
        return (min(max(raw, self.axis.minimum), self.axis.maximum) - self.raw_zero) * self.gain


def can_type(keys: Collection[int]) -> bool:
    return not _TYPING_KEYS.isdisjoint(keys)


def why_not_a_pen(keys: Collection[int], axes: Mapping[int, Axis]) -> str | None:
    """Judges a node by the keys and axes that it declares. None means that it is a pen."""
    has_pressure = _has_range(axes.get(ABS_PRESSURE))
    if can_type(keys):
        return "it is a keyboard"
    if ABS_MT_POSITION_X in axes or (BTN_TOOL_FINGER in keys and BTN_TOOL_PEN not in keys):
        return "it is a touch surface"
    # Before their vendor's switch, some tablets are an absolute mouse with pressure.
    if BTN_TOOL_PEN not in keys and not (BTN_LEFT in keys and has_pressure):
        return "it has no pen tool"
    if not all(_has_range(axes.get(code)) for code in (ABS_X, ABS_Y)):
        return "it reports no position"
    if BTN_TOUCH not in keys and not has_pressure:
        return "it reports neither contact nor pressure"
    return None


def is_pad(keys: Collection[int], axes: Mapping[int, Axis]) -> bool:
    """Whether a node that belongs to a tablet holds its keys, and is no keyboard or mouse."""
    if can_type(keys) or BTN_TOOL_PEN in keys or ABS_PRESSURE in axes:
        return False
    return BTN_0 in keys or (BTN_STYLUS in keys and any(code in keys for code in _MOUSE_KEYS))


class PadDecoder:
    """A pad's node, or the pad's keys on a pen's node."""

    needs_state = False

    def __init__(self, keys: Collection[int]) -> None:
        codes = _PAD_KEYS if BTN_TOOL_PEN in keys else (*_PAD_KEYS, *_MOUSE_KEYS)
        self._bits = {code: 1 << n for n, code in enumerate(c for c in codes if c in keys)}
        self._held = self._told = 0

    def set_state(self, held_keys: Collection[int], raw_values: Mapping[int, int]) -> None:
        self._held = sum(bit for code, bit in self._bits.items() if code in held_keys)
        self.needs_state = False

    def feed(self, t_s: float, kind: int, code: int, value: int) -> PadKeys | None:
        if kind == EV_KEY and (bit := self._bits.get(code)):
            self._held = self._held | bit if value else self._held & ~bit
        elif kind == EV_SYN and code == SYN_DROPPED:
            self.needs_state = True
        elif kind == EV_SYN and code == SYN_REPORT and self._held != self._told:
            self._told = self._held
            return PadKeys(self._held)
        return None


class EvdevDecoder:
    """One node that `why_not_a_pen` accepts."""

    def __init__(
        self, name: str, vendor: int, product: int, keys: Collection[int], axes: Mapping[int, Axis]
    ) -> None:
        self._is_mouse_mode = BTN_TOOL_PEN not in keys
        # In mouse mode BTN_TOUCH can stay down for ever.
        self._has_tip_switch = BTN_TOUCH in keys and not self._is_mouse_mode
        self._button_bits = _MOUSE_MODE_BUTTONS if self._is_mouse_mode else _PEN_BUTTONS
        has_upper = BTN_STYLUS2 in keys or self._is_mouse_mode
        self._has_false_eraser = vendor in _VENDORS_OF_FALSE_ERASERS and not has_upper
        self._scales = _scales(axes)
        self._pad = PadDecoder(() if self._is_mouse_mode else keys)
        self._held: set[int] = set()
        self._buttons = 0
        # Only changes are sent, so the rest of each frame is remembered here.
        self._values = {code: scale.convert(0) for code, scale in self._scales.items()}
        self._last_near: Frame | None = None
        self._is_frame_broken = False
        self.needs_state = False
        size_mm, aspect = _shape(axes[ABS_X], axes[ABS_Y])
        self.info = TabletInfo(
            name=name,
            driver="evdev",
            vendor=vendor,
            product=product,
            size_mm=quirk_for(vendor, product, name).size_mm or size_mm,
            aspect=aspect,
            has_upper_button=has_upper or self._has_false_eraser,
        )

    def set_state(self, held_keys: Collection[int], raw_values: Mapping[int, int]) -> None:
        """Gives the node's present state: on opening it, and whenever `needs_state` is set.

        A recording has none to give. It goes on with the frame after the broken one.
        """
        self._held = set(held_keys)
        self._note_buttons()
        self._pad.set_state(held_keys, raw_values)
        for code in self._scales.keys() & raw_values.keys():
            self._values[code] = self._scales[code].convert(raw_values[code])
        self.needs_state = self._is_frame_broken = False

    def feed(self, t_s: float, kind: int, code: int, value: int) -> TabletEvent | None:
        """Takes one event. A frame comes at the end of a report with a pen near or leaving."""
        if kind == EV_ABS:
            if scale := self._scales.get(code):
                self._values[code] = scale.convert(value)
        elif kind == EV_KEY:
            (self._held.add if value else self._held.discard)(code)
            self._note_buttons()
            self._pad.feed(t_s, kind, code, value)
        elif kind == EV_SYN and code == SYN_REPORT:
            if not self._is_frame_broken:
                return self._pad.feed(t_s, kind, code, value) or self.frame(t_s)
            self._is_frame_broken = False
        elif kind == EV_SYN and code == SYN_DROPPED:
            # The pen may have lifted and landed elsewhere among the lost events.
            self.needs_state = self._is_frame_broken = True
            return self.leave(t_s)
        return None

    def leave(self, t_s: float) -> Frame | None:
        """Takes the pen away from where it last was: the leaving frame's own axes may be zeroed."""
        last, self._last_near = self._last_near, None
        return last and last._replace(t_s=t_s, pressure=0.0, tip=False, near=False, buttons=0)

    def frame(self, t_s: float) -> Frame | None:
        """The pen as it is now."""
        held, values, buttons = self._held, self._values, self._buttons
        if not self._is_mouse_mode and (held.isdisjoint(_PENS) or not held.isdisjoint(_NOT_PENS)):
            return self.leave(t_s)
        pressure = values.get(ABS_PRESSURE, PRESSURE_WITHOUT_SENSOR)
        tip = BTN_TOUCH in held or not self._has_tip_switch
        is_eraser = BTN_TOOL_RUBBER in held
        if is_eraser and self._has_false_eraser and tip and not pressure:
            is_eraser, tip, buttons = False, False, buttons | UPPER_BUTTON
        self._last_near = Frame(
            values[ABS_X],
            values[ABS_Y],
            t_s,
            pressure,
            values.get(ABS_TILT_X, 0.0),
            values.get(ABS_TILT_Y, 0.0),
            tip,
            True,
            "eraser" if is_eraser else "pen",
            buttons,
        )
        return self._last_near

    def _note_buttons(self) -> None:
        self._buttons = sum(bit for code, bit in self._button_bits.items() if code in self._held)


def _has_range(axis: Axis | None) -> bool:
    return axis is not None and axis.maximum > axis.minimum


def _scales(axes: Mapping[int, Axis]) -> dict[int, _Scale]:
    scales = {}
    for code, axis in axes.items():
        if code in (ABS_X, ABS_Y, ABS_PRESSURE) and _has_range(axis):
            scales[code] = _Scale(axis, axis.minimum, 1 / (axis.maximum - axis.minimum))
        elif code in (ABS_TILT_X, ABS_TILT_Y) and _has_range(axis):
            scales[code] = _tilt_scale(axis)
    return scales


def _shape(x: Axis, y: Axis) -> tuple[tuple[float, float] | None, float | None]:
    """The size in millimetres, or else the aspect, or neither."""
    width, height = x.maximum - x.minimum, y.maximum - y.minimum
    if x.resolution <= 0 or y.resolution <= 0:
        # Huion stretches both axes to one range, whatever the tablet's shape.
        return None, None if width == height else credible_aspect(width, height)
    across, down = width / x.resolution, height / y.resolution
    # wacom_serial4 gives lines per inch.
    size_mm = credible_size(across, down) or credible_size(25.4 * across, 25.4 * down)
    return size_mm, None if size_mm else credible_aspect(across, down)


def _tilt_scale(axis: Axis) -> _Scale:
    # Older Wacoms count from 0, with upright in the middle.
    upright = 0 if axis.minimum < 0 else (axis.minimum + axis.maximum + 1) // 2
    if axis.resolution > 0:
        return _Scale(axis, upright, math.degrees(1 / axis.resolution))
    return _Scale(axis, upright, _FULL_TILT_DEG / (upright - axis.minimum))
