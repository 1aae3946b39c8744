"""The errors of a hand in a hurry."""

import numpy as np
from numpy.typing import NDArray

_WAVES = 8


class MotorNoise:
    """Random errors. Every `spread` is a standard deviation at sloppiness 1."""

    def __init__(self, seed: int, sloppiness: float) -> None:
        self.sloppiness = sloppiness
        self._random = np.random.default_rng(seed)

    def slip(self, spread: float) -> float:
        # Clipped, since one wild letter would make a word illegible.
        return self.sloppiness * spread * min(max(self._random.normal(), -2.0), 2.0)

    def offset(self, spread_x: float, spread_y: float) -> complex:
        return complex(self.slip(spread_x), self.slip(spread_y))

    def wander(
        self, along: NDArray[np.float64], spread: float, period: float
    ) -> NDArray[np.float64]:
        """A smooth error at each place or time in `along`, swinging about once a `period`."""
        rates = 2 * np.pi / period * self._random.uniform(0.5, 1.5, _WAVES)
        phases = self._random.uniform(0, 2 * np.pi, _WAVES)
        waves: NDArray[np.float64] = np.sin(np.outer(along, rates) + phases).sum(axis=1)
        return waves * float(self.sloppiness * spread * np.sqrt(2 / _WAVES))
