"""Ink: millimetres on the page with y down, seconds, pressure 0..1, tilt in degrees."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from inkd_protocols.errors import InkError as InkError

X, Y, T, PRESSURE, TILT_X, TILT_Y, WIDTH = range(7)
SAMPLE_COLUMNS = 6  # what a pen reports
POINT_COLUMNS = 7  # what is published: a sample and its width

# Up to here the float32 on the wire still holds a position to 0.01 mm.
MAX_COORDINATE_MM = 100_000.0
# Room for Unix time in seconds.
MAX_TIME_S = 1e11

Sample = tuple[float, float, float, float, float, float]
Rows = NDArray[np.float64]
Tool = Literal["pen", "eraser"]


@dataclass(frozen=True, slots=True, eq=False)
class Stroke:
    """One pen-down run: at least one row of x, y, t, pressure, tilt_x, tilt_y."""

    samples: Rows
    tool: Tool = "pen"


Ink = list[Stroke]


def is_usable(x_mm: float, y_mm: float, t_s: float) -> bool:
    """False for NaN too, which fails every comparison."""
    return (
        -MAX_COORDINATE_MM <= x_mm <= MAX_COORDINATE_MM
        and -MAX_COORDINATE_MM <= y_mm <= MAX_COORDINATE_MM
        and -MAX_TIME_S <= t_s <= MAX_TIME_S
    )
