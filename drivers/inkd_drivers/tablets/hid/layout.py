"""Where things lie in a report. Masks and shifts apply to it as one little-endian number."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Value:
    shift: int
    mask: int  # after the shift
    sign: int = 0  # the sign bit, if it has one
    offset: float = 0.0
    scale: float = 1.0
    high_shift: int = 0  # some vendors send bits 16 to 23 apart from the rest

    def read(self, report: int) -> float:
        count = report >> self.shift & self.mask
        if self.high_shift:
            count |= (report >> self.high_shift & 0xFF) << 16
        return ((count ^ self.sign) - self.sign - self.offset) * self.scale


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    """Describes the reports of this ID, at least this long, whose `when_mask` bits are `when`."""

    report_id: int
    length: int
    when_mask: int = 0
    when: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class PenLayout(Layout):
    """Position and pressure read as 0 to 1, tilt as degrees. A switch that it lacks has mask 0."""

    x: Value
    y: Value
    pressure: Value | None
    tilt_x: Value | None = None
    tilt_y: Value | None = None
    tip: int
    buttons: tuple[int, int, int]
    eraser: int = 0
    invert: int = 0
    range_mask: int = 0
    in_range: int = 0  # what the bits of `range_mask` are while the pen is near
    range_may_be_inverted: bool = False
    size_mm: tuple[float, float] | None = None
    aspect: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PadLayout(Layout):
    keys: tuple[int, ...]
    first: int = 0  # how many keys earlier reports hold
