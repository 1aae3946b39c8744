"""How far a sample lies from the enrolled ones, given how far they lie from each other.

The constants are round numbers, chosen on the tuning half of SVC2004 (docs/performance.md).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkd.style.dynamics.blur import blurred
from inkd.style.dynamics.motion import Motion
from inkd.style.dynamics.warping import BLUR_POINTS, Warp
from inkd_protocols.ink import Rows

# A few samples from one sitting say little about how much a writer varies, so their spread is
# drawn towards the usual one.
USUAL_MISFIT, USUAL_DEVIATION = 0.25, 0.25
_SHARES = np.array([0.75, 0.25])  # of the two in a distance
_PRIOR_SAMPLES, _MOST_TRUST = 2, 0.6
_TIGHTEST = 0.75  # of the usual spread; near copies of one sample would refuse everything

_SWING_WEIGHT = 0.1
# The channels hardly notice an even change of pace. Past this log ratio of times, it counts.
_FREE_TEMPO = 0.3

# The log distance at which a sample stops being genuine, and what one reference alone adds to it.
_LIMIT, _LIMIT_WITHOUT_PRESSURE, _LONE = 0.33, 0.27, 0.18
_SCORE_UNIT = 0.25


class Template(NamedTuple):
    """All the references, at each point of one of them."""

    mean: Rows
    deviations: Rows
    weights: Rows  # high where the writer is steady


class Evidence:
    def __init__(
        self, references: Sequence[Motion], table: Sequence[list[Warp]], with_pressure: bool
    ) -> None:
        """A row of `table` has every reference at the points of one."""
        self.references, self.with_pressure = references, with_pressure
        self.templates = [_template(row) for row in table]
        count = len(references)
        self._limit = (_LIMIT if with_pressure else _LIMIT_WITHOUT_PRESSURE) + _LONE / count
        if count > 1:
            misfits = [_misfit(row[:own] + row[own + 1 :]) for own, row in enumerate(table)]
            deviation = np.mean([template.deviations.mean() for template in self.templates])
            deviation *= math.sqrt(count / (count - 1)) / USUAL_DEVIATION
            trust = min((count - 1) / (count - 1 + _PRIOR_SAMPLES), _MOST_TRUST)
            spreads = np.maximum([np.mean(misfits), deviation], _TIGHTEST)
            self._limit += trust * float(np.log(spreads) @ _SHARES)

    def score(self, sample: Motion, warps: Sequence[Warp]) -> float:
        """`warps` has the sample at the points of each reference."""
        deviations = [
            float((abs(warp.channels - template.mean) * template.weights).mean()) / USUAL_DEVIATION
            for warp, template in zip(warps, self.templates, strict=True)
        ]
        distance = float(np.log(np.maximum([_misfit(warps), _typical(deviations)], 0.3)) @ _SHARES)
        tempo = _nearest(sample.seconds, [own.seconds for own in self.references])
        distance += max(tempo - _FREE_TEMPO, 0)
        if self.with_pressure:
            swings = [own.pressure_swing for own in self.references]
            distance += _SWING_WEIGHT * _nearest(sample.pressure_swing, swings)
        return (self._limit - distance) / _SCORE_UNIT


def _template(warps: Sequence[Warp]) -> Template:
    stack = np.array([warp.channels for warp in warps])
    mean = stack.mean(axis=0)
    deviations = blurred(abs(stack - mean).mean(axis=0), BLUR_POINTS)
    weights = 1 / (deviations + deviations.mean() / 2 + 1e-3)
    return Template(mean, deviations, weights / weights.mean())


def _misfit(warps: Sequence[Warp]) -> float:
    return _typical([warp.misfit for warp in warps]) / USUAL_MISFIT


def _typical(distances: Sequence[float]) -> float:
    """Halfway from the nearest to the mean, as a writer may have two ways of signing."""
    return (min(distances) + sum(distances) / len(distances)) / 2


def _nearest(value: float, others: Sequence[float]) -> float:
    return min(abs(math.log(value / other)) for other in others)
