"""Finds the pens and pad keys among the fields of a descriptor."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from inkd_drivers.tablets.hid.descriptor import Descriptor, Field
from inkd_drivers.tablets.hid.layout import PadLayout, PenLayout, Value
from inkd_drivers.tablets.quirks import Quirk
from inkd_drivers.tablets.tablet import credible_aspect, credible_size

_KEYBOARD_PAGE, _BUTTON_PAGE, _DIGITIZER_PAGE, _WACOM_PAGE = 0x07, 0x09, 0x0D, 0xFF0D
_POINTER, _MOUSE, _KEYBOARD, _X, _Y = 0x1_0001, 0x1_0002, 0x1_0006, 0x1_0030, 0x1_0031
_LEFT_CLICK, _RIGHT_CLICK, _MIDDLE_CLICK = 0x9_0001, 0x9_0002, 0x9_0003
_KEYPAD, _FUNCTION_BUTTONS, _FUNCTION_KEYS = 0x1_0007, 0xC_0036, 0xD_0039
_DIGITIZER, _PEN, _TOUCH_SCREEN, _TOUCH_PAD = 0xD_0001, 0xD_0002, 0xD_0004, 0xD_0005
_STYLUS, _PUCK, _FINGER = 0xD_0020, 0xD_0021, 0xD_0022
_PRESSURE, _IN_RANGE, _INVERT, _TILT_X, _TILT_Y = 0xD_0030, 0xD_0032, 0xD_003C, 0xD_003D, 0xD_003E
_TIP, _BARREL, _ERASER, _TABLET_PICK = 0xD_0042, 0xD_0044, 0xD_0045, 0xD_0046
_SECOND_BARREL, _THIRD_BARREL = 0xD_005A, 0xD_005D
_WACOM_REPORT_VALID = 0xFF0D_01D0
_PEN_USAGES = {
    *(_X, _Y, _PRESSURE, _TILT_X, _TILT_Y, _IN_RANGE, _TIP, _INVERT, _ERASER),
    *(_BARREL, _SECOND_BARREL, _THIRD_BARREL, _TABLET_PICK),
    *(_LEFT_CLICK, _RIGHT_CLICK, _MIDDLE_CLICK, _WACOM_REPORT_VALID),
}
_MAY_HOLD_A_PEN = _DIGITIZER, _PEN, _MOUSE, _POINTER
_WACOM_POSITION = {0xFF0D_0130: _X, 0xFF0D_0131: _Y}
_WACOM_PAD_KEYS = range(0xFF0D_0910, 0xFF0D_0930)

_MM_PER_UNIT = {0x11: 10.0, 0x13: 25.4}
_DEGREES_PER_UNIT = {0x14: 1.0, 0x12: math.degrees(1)}
_MOST_COUNTS_PER_MM = 1000  # the finest sensors have 200; a range stretched to 32767 gives 430
# Report ID, length and in-range bit in UC-Logic's first protocol. Vendor mode inverts the bit.
_UCLOGIC_V1_SHAPE = 7, 8, 1 << 14


def keyboard_reports(descriptor: Descriptor) -> set[int]:
    """The IDs of the reports that can carry typing."""
    return {
        field.report_id
        for field in descriptor.inputs
        if field.usage >> 16 == _KEYBOARD_PAGE or _KEYBOARD in field.collections
    }


def declared_pens(descriptor: Descriptor, quirk: Quirk) -> Iterator[PenLayout]:
    for report_id, fields in _by_report(descriptor).items():
        found = _pen_fields(fields)
        if not found:
            continue
        masks = defaultdict(int, {usage: field.mask for usage, field in found.items()})
        x, y, length = found[_X], found[_Y], descriptor.input_bytes[report_id]
        max_x, max_y = quirk.max_position or (None, None)
        width, height = _span(x, max_x), _span(y, max_y)
        yield PenLayout(
            report_id=report_id,
            length=_bytes_holding(masks.values()),
            when_mask=masks[_WACOM_REPORT_VALID],
            when=masks[_WACOM_REPORT_VALID],
            x=_share(x, max_x),
            y=_share(y, max_y),
            pressure=_share(found[_PRESSURE], quirk.max_pressure) if _PRESSURE in found else None,
            tilt_x=_degrees(found[_TILT_X]) if _TILT_X in found else None,
            tilt_y=_degrees(found[_TILT_Y]) if _TILT_Y in found else None,
            tip=masks[_TIP] or masks[_LEFT_CLICK],
            buttons=(
                masks[_BARREL] | masks[_RIGHT_CLICK],
                masks[_SECOND_BARREL] | masks[_TABLET_PICK] | masks[_MIDDLE_CLICK],
                masks[_THIRD_BARREL],
            ),
            eraser=masks[_ERASER],
            invert=masks[_INVERT],
            range_mask=masks[_IN_RANGE],
            in_range=masks[_IN_RANGE] & -masks[_IN_RANGE],
            range_may_be_inverted=(report_id, length, masks[_IN_RANGE]) == _UCLOGIC_V1_SHAPE,
            size_mm=_size_mm(x, y),
            # Equal ranges mean that both axes were stretched to fit the same numbers.
            aspect=credible_aspect(width, height) if width != height else None,
        )


def declared_pads(descriptor: Descriptor) -> Iterator[PadLayout]:
    first = 0
    for report_id, fields in _by_report(descriptor).items():
        if keys := tuple(field.mask for field in fields if _is_pad_key(field)):
            length = _bytes_holding(keys)
            yield PadLayout(report_id=report_id, length=length, keys=keys, first=first)
            first += len(keys)


def _bytes_holding(masks: Iterable[int]) -> int:
    """Linux takes a report that is shorter than declared, and hidraw passes it on as it came."""
    return (max(masks).bit_length() + 7) // 8


def _pen_fields(fields: list[Field]) -> dict[int, Field]:
    """One report's fields by their standard usage, or nothing if they are not a pen's."""
    found: dict[int, Field] = {}
    for field in fields:
        has_range = field.bits == 1 or field.maximum > field.minimum
        if has_range and _standard(field.usage) in _PEN_USAGES and _may_be_a_pens(field):
            found.setdefault(_standard(field.usage), field)
    if not all(axis in found and found[axis].bits > 1 for axis in (_X, _Y)):
        return {}
    if _PRESSURE in found and found[_PRESSURE].bits == 1:
        del found[_PRESSURE]
    # Without pressure, an absolute mouse is a touch screen or a virtual machine's pointer.
    is_mouse = found[_X].collections[0] in (_MOUSE, _POINTER)
    return found if _PRESSURE in found or (_TIP in found and not is_mouse) else {}


def _by_report(descriptor: Descriptor) -> dict[int, list[Field]]:
    reports = defaultdict(list)
    for field in descriptor.inputs:
        if not (field.is_array or field.is_relative):
            reports[field.report_id].append(field)
    return reports


def _standard(usage: int) -> int:
    if usage >> 8 == _WACOM_PAGE << 8:
        return _DIGITIZER_PAGE << 16 | usage & 0xFF
    return _WACOM_POSITION.get(usage, usage)


def _may_be_a_pens(field: Field) -> bool:
    around = set(map(_standard, field.collections))
    if around & {_FINGER, _PUCK, _FUNCTION_KEYS}:
        return False
    if around & {_TOUCH_SCREEN, _TOUCH_PAD}:
        return _STYLUS in around
    return _STYLUS in around or _standard(field.collections[0]) in _MAY_HOLD_A_PEN


def _is_pad_key(field: Field) -> bool:
    is_on_pad = not {_KEYPAD, _FUNCTION_KEYS, _FUNCTION_BUTTONS}.isdisjoint(
        map(_standard, field.collections)
    )
    is_button = field.usage >> 16 == _BUTTON_PAGE
    return field.bits == 1 and (field.usage in _WACOM_PAD_KEYS or (is_on_pad and is_button))


def _value(field: Field, offset: float, scale: float) -> Value:
    sign = 1 << field.bits - 1 if field.minimum < 0 else 0
    return Value(field.shift, (1 << field.bits) - 1, sign, offset, scale)


def _span(field: Field, maximum: int | None = None) -> int:
    return max((maximum or field.maximum) - field.minimum, 1)


def _share(field: Field, maximum: int | None) -> Value:
    return _value(field, field.minimum, 1 / _span(field, maximum))


def _physical_span(field: Field) -> float:
    return (field.physical_maximum - field.physical_minimum or _span(field)) * 10.0**field.exponent


def _size_mm(x: Field, y: Field) -> tuple[float, float] | None:
    width, height = (_physical_span(axis) * _MM_PER_UNIT.get(axis.unit, 0) for axis in (x, y))
    is_too_fine = any(
        _span(axis) > mm * _MOST_COUNTS_PER_MM for axis, mm in ((x, width), (y, height))
    )
    # A square is a placeholder: Huion declares one for every model.
    if is_too_fine or width == height:
        return None
    return credible_size(round(width, 3), round(height, 3))


def _degrees(field: Field) -> Value:
    span = _physical_span(field) * _DEGREES_PER_UNIT.get(field.unit, 0)
    if not 30 <= span <= 360:
        # With no usable unit, tablets send degrees, or hundredths where the range has room.
        span = _span(field) / (100 if _span(field) > 1000 else 1)
    upright = 0 if field.minimum < 0 else (field.minimum + field.maximum + 1) // 2
    return _value(field, upright, span / _span(field))
