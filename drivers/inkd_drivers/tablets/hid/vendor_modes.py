"""Reports that a descriptor declares only as a block of bytes, and whose layout is known.

UC-Logic's two follow recordings. XP-Pen's and VEIKK's follow descriptions, and are untried.
"""

from collections.abc import Mapping
from typing import NamedTuple

from inkd_drivers.tablets.errors import TabletError
from inkd_drivers.tablets.hid.descriptor import Descriptor
from inkd_drivers.tablets.hid.layout import PadLayout, PenLayout, Value
from inkd_drivers.tablets.quirks import Quirk, VendorModeName
from inkd_drivers.tablets.tablet import credible_aspect, credible_size

_FIRST_VENDOR_PAGE = 0xFF00
_V1_STRING, _V2_STRING = 100, 200
# Where a tablet has not given its ranges: room for a 27-inch screen, so that nothing is cut off.
_LARGEST_MM = 600, 340
_USUAL_MAX_PRESSURE = 8191


class Parameters(NamedTuple):
    max_x: int
    max_y: int
    max_pressure: int
    size_mm: tuple[float, float] | None


class VendorMode(NamedTuple):
    """Places are byte numbers, from the report's ID. Flags are a mask and value, from byte 1."""

    family: VendorModeName
    report_id: int
    length: int
    pen_flags: tuple[int, int]
    near_flags: tuple[int, int]
    string: int | None = None  # the USB string that holds the parameters
    switch: bytes = b""  # the output report that turns the mode on, if reading the string does not
    counts_per_mm: int = 0  # where all models have the same
    tip_at: int = 1
    position_bytes: int = 2
    high_bytes_at: int = 0
    tilt_at: int = 0
    tilt_y_sign: int = 1
    pad_flags: tuple[int, int] | None = None
    pad_keys_at: int = 0


_MODES = (
    VendorMode(
        "uclogic",
        report_id=8,
        length=12,
        pen_flags=(0x70, 0x00),
        near_flags=(0x80, 0x80),
        string=_V2_STRING,
        counts_per_mm=200,
        high_bytes_at=8,
        tilt_at=10,
        tilt_y_sign=-1,
        pad_flags=(0xFF, 0xE0),
        pad_keys_at=4,
    ),
    VendorMode(
        "uclogic",
        report_id=7,
        length=8,
        pen_flags=(0xB0, 0x80),
        near_flags=(0x40, 0x00),
        string=_V1_STRING,
        pad_flags=(0xFF, 0xE0),
        pad_keys_at=4,
    ),
    *(
        VendorMode(
            "xp-pen",
            report_id=2,
            length=length,
            pen_flags=(0x90, 0x80),
            near_flags=(0x60, 0x20),
            string=_V1_STRING,
            switch=bytes.fromhex("02 b0 04").ljust(10, b"\0"),
            high_bytes_at=10 if length >= 12 else 0,
            tilt_at=8 if length >= 10 else 0,
            pad_flags=(0xFF, 0xF0),
            pad_keys_at=2,
        )
        for length in (12, 10, 8)
    ),
    VendorMode(
        "veikk",
        report_id=9,
        length=11,
        pen_flags=(0x90FF, 0x8041),
        near_flags=(0x6000, 0x2000),
        switch=bytes.fromhex("09 01 04").ljust(9, b"\0"),
        counts_per_mm=200,
        tip_at=2,
        position_bytes=3,
    ),
)
UCLOGIC_V1 = _MODES[1]


def vendor_mode_of(descriptor: Descriptor, quirk: Quirk) -> VendorMode | None:
    explained = {f.report_id for f in descriptor.inputs if f.usage >> 16 < _FIRST_VENDOR_PAGE}
    for mode in _MODES:
        has_room = descriptor.input_bytes.get(mode.report_id, 0) >= mode.length
        if mode.family == quirk.vendor_mode and has_room and mode.report_id not in explained:
            return mode
    return None


def parameters_in(usb_strings: Mapping[int, bytes]) -> Parameters | None:
    """Each string is a whole descriptor, with its two bytes of length and type."""
    for index, position_bytes in (_V2_STRING, 3), (_V1_STRING, 2):
        string = usb_strings.get(index, b"")
        # Tablets answer for a string that they lack with some text, such as their name.
        if len(string) < 12 or not any(string[3::2]):
            continue
        max_x = _number(string, 2, position_bytes)
        max_y = _number(string, 2 + position_bytes, position_bytes)
        if index == _V1_STRING and len(string) == 14:  # XP-Pen's wider tablets
            max_x |= string[12] << 16
        max_pressure, per_inch = _number(string, 8, 2), _number(string, 10, 2)
        if max_x and max_y and max_pressure and per_inch:
            size_mm = credible_size(*(round(n / per_inch * 25.4, 3) for n in (max_x, max_y)))
            return Parameters(max_x, max_y, max_pressure, size_mm)
    return None


def vendor_pen(mode: VendorMode, given: Parameters | None, quirk: Quirk) -> PenLayout:
    parameters = _completed(mode, given, quirk)
    flags, size = 8 * mode.tip_at, 8 * mode.position_bytes
    mask, high, tilt = (1 << size) - 1, 8 * mode.high_bytes_at, 8 * mode.tilt_at
    return PenLayout(
        report_id=mode.report_id,
        length=mode.length,
        when_mask=mode.pen_flags[0] << 8,
        when=mode.pen_flags[1] << 8,
        x=Value(flags + 8, mask, scale=1 / parameters.max_x, high_shift=high),
        y=Value(flags + 8 + size, mask, scale=1 / parameters.max_y, high_shift=high and high + 8),
        pressure=Value(flags + 8 + 2 * size, 0xFFFF, scale=1 / parameters.max_pressure),
        tilt_x=Value(tilt, 0xFF, 0x80) if tilt else None,
        tilt_y=Value(tilt + 8, 0xFF, 0x80, scale=mode.tilt_y_sign) if tilt else None,
        tip=1 << flags,
        buttons=(2 << flags, 4 << flags, 0),
        range_mask=mode.near_flags[0] << 8,
        in_range=mode.near_flags[1] << 8,
        size_mm=parameters.size_mm,
        aspect=credible_aspect(parameters.max_x, parameters.max_y),
    )


def vendor_pads(mode: VendorMode) -> list[PadLayout]:
    if not mode.pad_flags:
        return []
    mask, flags = (byte << 8 for byte in mode.pad_flags)
    keys = tuple(1 << 8 * mode.pad_keys_at + key for key in range(24))
    return [
        PadLayout(
            report_id=mode.report_id, length=mode.length, when_mask=mask, when=flags, keys=keys
        )
    ]


def _completed(mode: VendorMode, given: Parameters | None, quirk: Quirk) -> Parameters:
    per_mm = mode.counts_per_mm
    max_x, max_y, max_pressure, size_mm = given or Parameters(
        _LARGEST_MM[0] * per_mm, _LARGEST_MM[1] * per_mm, _USUAL_MAX_PRESSURE, None
    )
    max_x, max_y = quirk.max_position or (max_x, max_y)
    if not max_x:
        raise TabletError("it did not give its ranges; set max_position in your quirks file")
    if per_mm and not size_mm:
        size_mm = credible_size(max_x / per_mm, max_y / per_mm)
    return Parameters(max_x, max_y, quirk.max_pressure or max_pressure, size_mm)


def _number(string: bytes, at: int, size: int) -> int:
    return int.from_bytes(string[at : at + size], "little")
