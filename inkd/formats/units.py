"""Lengths by their names."""

import math
import re

from inkd_protocols.errors import InkError

MM_PER = {
    "mm": 1.0,
    "cm": 10.0,
    "m": 1000.0,
    "um": 0.001,
    "in": 25.4,
    "pt": 25.4 / 72,
    "pc": 25.4 / 6,
    "px": 25.4 / 96,
    "himetric": 0.01,
}


def parse_unit_mm(unit: str | float) -> float:
    """From `pt`, `0.01mm` or `300dpi`. A bare number is in millimetres."""
    size_mm = math.nan
    if match := re.fullmatch(r"(\d*\.?\d+(?:e-?\d+)?)? ?([a-z]*)", str(unit).strip().lower()):
        number, name = float(match[1] or 1), match[2] or ("mm" if match[1] else "")
        if name != "dpi":
            size_mm = number * MM_PER.get(name, math.nan)
        elif match[1] and number:
            size_mm = MM_PER["in"] / number
    if not 0 < size_mm < math.inf:
        raise InkError(f"{unit!r} is not a unit; give one such as mm, pt, px, 0.01mm or 300dpi")
    return size_mm
