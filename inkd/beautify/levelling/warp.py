"""How levelling moves a stroke. It is kept, so that a stroke that is redone lands in its place."""

from typing import NamedTuple

import numpy as np

from inkd.kernel import kernel
from inkd_protocols.ink import Rows, X, Y

# The rows of a warp's knots: each one's x, the written baseline there, and that baseline's move.
AT, BASELINE, MOVE_X, MOVE_Y = range(4)


class Warp(NamedTuple):
    """Carries a baseline to its place, and scales and shears the ink about it."""

    knots: Rows
    growth: float = 0.0
    shear: float = 0.0

    def move_at(self, x_mm: float, y_mm: float) -> complex:
        x, y = warped(np.array([[x_mm, y_mm]]), self, 1.0)[0].tolist()
        return complex(x - x_mm, y - y_mm)


def shifted(move_mm: complex, baseline_mm: float = 0.0) -> Warp:
    return Warp(np.array([[0.0], [baseline_mm], [move_mm.real], [move_mm.imag]]))


@kernel
def warped(samples: Rows, warp: Warp, share: float) -> Rows:
    moved, knots, before = samples.copy(), warp.knots, 0
    last = knots.shape[1] - 1
    for row in range(len(samples)):
        x = samples[row, X]
        while before > 0 and knots[AT, before] > x:
            before -= 1
        while before < last and knots[AT, before + 1] <= x:
            before += 1
        after = min(before + 1, last)
        s = min(max((x - knots[AT, before]) / (knots[AT, after] - knots[AT, before] + 1e-9), 0), 1)
        below = samples[row, Y] - (1 - s) * knots[BASELINE, before] - s * knots[BASELINE, after]
        move_x = (1 - s) * knots[MOVE_X, before] + s * knots[MOVE_X, after]
        move_y = (1 - s) * knots[MOVE_Y, before] + s * knots[MOVE_Y, after]
        moved[row, X] += share * (move_x + warp.shear * below)
        moved[row, Y] += share * (move_y + warp.growth * below)
    return moved
