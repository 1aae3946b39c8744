"""永, which holds the eight basic strokes, as our own brush motion."""

import numpy as np

from inkd.pipeline.synthetic.curves import Knot, curve_through
from inkd.pipeline.synthetic.movement import SAMPLE_INTERVAL_S
from inkd_protocols.ink import Ink, Stroke

_LIFT_S = 0.25
_EASING_S = 0.009
# Each stroke's knots: x and y in a square of 100, pressure, and speed in those units a second.
# A pressure below 0 marks a corner.
_YONG = [
    [(42, 4, 0.05, 80), (48, 7.2, 0.46, 70), (53.2, 11.6, 0.7, 45), (55, 14.6, -0.62, 22),
     (50.5, 16.8, 0.28, 90), (43.5, 20.6, 0.02, 170)],
    [(27.5, 28.4, 0.1, 80), (34, 32.2, -0.6, 35), (41, 30.6, 0.46, 90), (47.5, 28, 0.36, 80),
     (50.4, 26, -0.22, 40), (53.8, 30, -0.62, 26), (52.4, 34, 0.68, 60), (51.6, 54, 0.58, 130),
     (52.4, 73, 0.68, 125), (52.6, 84.5, 0.76, 70), (51.4, 92.4, -0.44, 26), (46.8, 88.4, 0.58, 80),
     (36, 83, 0.03, 190)],
    [(8, 50, 0.1, 80), (15.5, 54.2, -0.66, 35), (24, 52.2, 0.5, 100), (33.5, 48.2, 0.34, 100),
     (37.6, 45.6, -0.2, 40), (41.4, 48.6, -0.52, 28), (37.8, 53, 0.6, 70), (28, 67.5, 0.58, 160),
     (18, 76.8, 0.42, 210), (7, 83, 0.04, 260)],
    [(72, 26.5, 0.1, 80), (77.6, 33.6, -0.66, 30), (73.2, 37, 0.68, 80), (64, 44.4, 0.4, 160),
     (55, 50, 0.08, 200)],
    [(53, 46, 0.2, 80), (59, 54.4, 0.36, 100), (67, 64.2, 0.58, 115), (75.6, 72.8, 0.82, 100),
     (82.4, 78, -0.92, 45), (89.5, 78.6, 0.56, 140), (99, 77.8, 0.04, 230)],
]  # fmt: skip


def write_yong(size_mm: float = 60.0, left_mm: float = 0.0, top_mm: float = 0.0) -> Ink:
    ink, start_s = [], 0.0
    for stroke in _YONG:
        knots = [Knot(complex(x, y), is_corner=pressure < 0) for x, y, pressure, _ in stroke]
        path = curve_through(knots)
        # The curve has as many points between any two knots.
        places, numbers = np.linspace(0, len(knots) - 1, len(path)), np.arange(len(knots))
        pressure, speed = (np.interp(places, numbers, c) for c in np.abs(stroke).T[2:])
        reached_s = np.cumsum(np.abs(np.diff(path, prepend=path[0])) / speed)
        t_s = np.arange(0, reached_s[-1] + SAMPLE_INTERVAL_S, SAMPLE_INTERVAL_S)
        # A hand has mass: nothing changes in an instant.
        offsets_s = np.linspace(-2, 2, 9) * _EASING_S
        point, pressure = (
            np.interp(t_s[:, None] + offsets_s, reached_s, values).mean(axis=1)
            for values in (path * size_mm / 100 + complex(left_mm, top_mm), pressure)
        )
        upright = np.zeros((len(t_s), 2))
        ink.append(Stroke(np.c_[point.real, point.imag, start_s + t_s, pressure, upright]))
        start_s += t_s[-1] + _LIFT_S
    return ink
