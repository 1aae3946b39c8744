"""Turns one HID interface's reports into frames and pad keys. No I/O."""

from collections.abc import Mapping
from dataclasses import replace

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.declared import declared_pads, declared_pens, keyboard_reports
from inkd_drivers.tablets.hid.descriptor import Descriptor, parse_descriptor
from inkd_drivers.tablets.hid.layout import PadLayout, PenLayout
from inkd_drivers.tablets.hid.vendor_modes import (
    UCLOGIC_V1,
    VendorMode,
    parameters_in,
    vendor_mode_of,
    vendor_pads,
    vendor_pen,
)
from inkd_drivers.tablets.quirks import Quirk, quirk_for
from inkd_drivers.tablets.tablet import (
    LOWER_BUTTON,
    PRESSURE_WITHOUT_SENSOR,
    THIRD_BUTTON,
    UPPER_BUTTON,
    Frame,
    PadKeys,
    TabletEvent,
    TabletInfo,
)

_WACOM = 0x056A
# Tablets overshoot their range a little at the edges. A position further out is garbage.
_LEAST_SHARE, _MOST_SHARE = -0.05, 1.05
_AWAY = Frame(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, tip=False, near=False, tool="pen")


def why_not_a_hid_pen(descriptor: bytes, vendor: int, product: int) -> str | None:
    try:
        _pens_or_mode(parse_descriptor(descriptor), vendor, quirk_for(vendor, product, ""))
    except TabletError as error:
        return str(error)
    return None


def mode_to_switch_on(descriptor: bytes, vendor: int, product: int) -> VendorMode | None:
    """The vendor mode that this interface needs. Turning it on takes the pen from the desktop."""
    return _pens_or_mode(parse_descriptor(descriptor), vendor, quirk_for(vendor, product, ""))[1]


class HidDecoder:
    def __init__(
        self,
        descriptor: bytes,
        name: str,
        vendor: int,
        product: int,
        usb_strings: Mapping[int, bytes] = {},
    ) -> None:
        quirk, parameters = quirk_for(vendor, product, name), parameters_in(usb_strings)
        parsed = parse_descriptor(descriptor)
        pens, mode = _pens_or_mode(parsed, vendor, quirk)
        pads = list(declared_pads(parsed))
        if mode:
            pens = [vendor_pen(mode, parameters, quirk)]
            pads += vendor_pads(mode)
        elif quirk.vendor_mode == "uclogic" and any(pen.range_may_be_inverted for pen in pens):
            pads += vendor_pads(UCLOGIC_V1)

        # Pads come first: some share the pen's report ID, and differ from it only by their flags.
        self._layouts: dict[int, list[PenLayout | PadLayout]] = {}
        typing = keyboard_reports(parsed)
        layouts: list[PenLayout | PadLayout] = [*pads, *pens]
        for layout in layouts:
            if layout.report_id not in typing:
                self._layouts.setdefault(layout.report_id, []).append(layout)
        self._id_mask = 0xFF if any(parsed.input_bytes) else 0
        self._last = _AWAY
        self._held = 0

        # Wacom's screens declare the picture in one report, the larger sensor in the one in use.
        declared_mm = max((pen.size_mm for pen in pens if pen.size_mm), default=None)
        size_mm = quirk.size_mm or declared_mm or (parameters.size_mm if parameters else None)
        aspect = None if size_mm else next(filter(None, (pen.aspect for pen in pens)), None)
        # Eraser is a button where there is no Invert, and on the pens of these makers.
        has_upper_button = any(
            pen.buttons[1] or (pen.eraser and (not pen.invert or quirk.vendor_mode != "none"))
            for pen in pens
        )
        self.info = TabletInfo(name, "hid", vendor, product, size_mm, aspect, has_upper_button)

    def feed(self, t_s: float, report: bytes) -> TabletEvent | None:
        """Reports that are cut short, or come from anything but the pen and pad, give nothing."""
        layouts = self._layouts.get(report[0] & self._id_mask) if report else None
        if not layouts:
            return None
        bits = int.from_bytes(report, "little")
        for layout in layouts:
            if len(report) < layout.length or bits & layout.when_mask != layout.when:
                continue
            if isinstance(layout, PenLayout):
                return self._pen(t_s, bits, layout)
            held = self._held
            for index, key in enumerate(layout.keys, layout.first):
                held = held | 1 << index if bits & key else held & ~(1 << index)
            if held != self._held:
                self._held = held
                return PadKeys(held)
            if layout.when_mask:
                break
        return None

    def _pen(self, t_s: float, bits: int, pen: PenLayout) -> Frame | None:
        last = self._last
        pressure = pen.pressure.read(bits) if pen.pressure else PRESSURE_WITHOUT_SENSOR
        tip = bits & pen.tip != 0 or not pen.tip

        if bits & pen.range_mask != pen.in_range:
            # A pen that has only just appeared, or presses, is near whatever the bit says.
            if not (pen.range_may_be_inverted and (last is _AWAY or (tip and pressure > 0))):
                return self.leave(t_s)
            layouts = self._layouts[pen.report_id]
            layouts[layouts.index(pen)] = replace(pen, in_range=bits & pen.range_mask)

        x, y = pen.x.read(bits), pen.y.read(bits)
        if not (0 <= x <= 1 and 0 <= y <= 1):
            if not (_LEAST_SHARE <= x <= _MOST_SHARE and _LEAST_SHARE <= y <= _MOST_SHARE):
                return None
            x, y = min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
        if not 0 <= pressure <= 1:
            pressure = 1.0 if pressure > 1 else 0.0

        lower, upper, third = pen.buttons
        buttons = (
            (LOWER_BUTTON if bits & lower else 0)
            | (UPPER_BUTTON if bits & upper else 0)
            | (THIRD_BUTTON if bits & third else 0)
        )
        is_eraser = bits & pen.invert != 0
        if bits & pen.eraser:
            # Many tablets call their upper button Eraser. A real one was announced by Invert,
            # or presses without the tip.
            if is_eraser or last.tool == "eraser" or (pressure > 0 and not tip):
                is_eraser = tip = True
            else:
                buttons |= UPPER_BUTTON
        values = (
            x,
            y,
            t_s,
            pressure if tip or pen.pressure else 0.0,
            pen.tilt_x.read(bits) if pen.tilt_x else 0.0,
            pen.tilt_y.read(bits) if pen.tilt_y else 0.0,
            tip,
            True,
            "eraser" if is_eraser else "pen",
            buttons,
        )
        self._last = tuple.__new__(Frame, values)  # Frame() would add a Python call
        return self._last

    def leave(self, t_s: float) -> Frame | None:
        """Where the pen last was, since the position in a report from out of range is not one."""
        last = self._last
        if not last.near:
            return None
        self._last = _AWAY._replace(x=last.x, y=last.y, t_s=t_s)
        return self._last._replace(tool=last.tool)


def _pens_or_mode(
    descriptor: Descriptor, vendor: int, quirk: Quirk
) -> tuple[list[PenLayout], VendorMode | None]:
    typing = keyboard_reports(descriptor)
    declared = list(declared_pens(descriptor, quirk))
    if pens := [pen for pen in declared if pen.report_id not in typing]:
        return pens, None
    if declared:
        raise TabletError("its pen shares a report with a keyboard; use its evdev node")
    mode = vendor_mode_of(descriptor, quirk)
    if mode and mode.report_id not in typing:
        return [], mode
    cure = "; older Wacom tablets are read through evdev" if vendor == _WACOM else ""
    raise TabletError(f"its report descriptor declares no pen{cure}")
