"""The one width function, so that screen, export and robot agree."""

from typing import TypeVar

from inkd_protocols.ink import Rows

Pressure = TypeVar("Pressure", float, Rows)

LIGHTEST_MM = 0.2
HEAVIEST_MM = 0.8


def width_mm(pressure: Pressure) -> Pressure:
    """The line's width at one sample, or at a whole column of them."""
    return LIGHTEST_MM + (HEAVIEST_MM - LIGHTEST_MM) * pressure
