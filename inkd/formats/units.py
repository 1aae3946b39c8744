"""Lengths by their names."""

import math
import re

import numpy as np

from inkd_protocols.ink import InkError, Rows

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

_USUAL_STROKE_MM = 7.0
_LIKELY_UNITS = ("mm", "px", "0.1mm", "0.01mm", "0.001mm", "cm", "100mm")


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


def guess_unit(paths: list[Rows]) -> tuple[str, float]:
    """The unit, by name and in millimetres, that gives these strokes the size of handwriting."""
    spread = paths[:: len(paths) // 1000 + 1]
    sizes = [size for path in spread if 0 < (size := np.ptp(path[:, :2], axis=0).max()) < math.inf]
    best = math.log(_USUAL_STROKE_MM) - math.log(np.median(sizes)) if sizes else 0.0
    name = min(_LIKELY_UNITS, key=lambda unit: abs(math.log(parse_unit_mm(unit)) - best))
    return name, parse_unit_mm(name)
