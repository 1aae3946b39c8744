"""Whether a work is in one hand. A judge needs no other enrolled hand.

Scores are 1 for writing that is typical of the hand, and 0 at the threshold. Chance counts for
less in a longer work, so its threshold lies nearer to the hand.
"""

import math
from typing import NamedTuple

import numpy as np

from inkd.style.hands.space import Arrays, thinned
from inkd_protocols.ink import Rows

_MOST_EXAMPLES = 600
_RIDGE = 5.0
_NEAREST_STRANGERS = 5
_LEAST_LEAD = 0.25  # over those strangers, as a share of the hand's own response
_FOLDS = 6


class Scores(NamedTuple):
    genuine: float
    plausible: float  # against a laxer threshold, which few of the hand's own works miss


class GlyphJudge(NamedTuple):
    """A direction in the space: 1 at the hand, and 0 at the cohort's hands most like it."""

    direction: Rows
    offset: float
    spread: float  # of the hand's own characters

    @classmethod
    def of(cls, points: Rows, cohort: Arrays) -> "GlyphJudge":
        """Ridge regression against the cohort, whose variances lie along the space's axes."""
        own = (thinned(points, _MOST_EXAMPLES) - cohort["centre"]) / cohort["spreads"]
        inverse = np.linalg.inv(own @ own.T + _RIDGE * len(own) * np.eye(len(own)))
        weights = inverse.sum(axis=1)
        left_out = 1 - weights / np.diag(inverse)
        direction = weights @ own / cohort["spreads"]
        strangers = np.sort((cohort["hands"] - cohort["centre"]) @ direction)[-_NEAREST_STRANGERS:]
        usual = max(left_out.mean(), 1e-3)
        lead = max(usual - strangers.mean(), _LEAST_LEAD * usual)
        offset = cohort["centre"] @ direction + usual - lead
        return cls(direction / lead, float(offset / lead), float(left_out.std() / lead))

    def is_vague(self, count: int) -> bool:
        """Whether chance alone often carries a work of this length half way to the strangers."""
        return self.spread / math.sqrt(count) > 0.65

    def likeness(self, points: Rows) -> Rows:
        return points @ self.direction - self.offset

    def scores(self, points: Rows, handicaps: Rows | float = 0.0) -> Scores:
        """A character that is simpler than the enrolled ones is excused, and counts for less."""
        handicaps = np.maximum(handicaps, np.zeros(len(points)))
        weights = np.square(1 - handicaps)
        likeness = float(np.average(self.likeness(points) + handicaps, weights=weights))
        chance = 1 / math.sqrt(max(weights.sum(), 1))
        # Half way to the strangers for a character, and a quarter for a long work; but further
        # for a hand that varies so widely that it would often fail its own test.
        allowed = max(0.25 + 0.25 * chance, self.spread * (0.25 + 0.6 * chance))
        laxer = max(0.1 + 1.8 * self.spread * chance, allowed)
        return Scores(1 - (1 - likeness) / allowed, 1 - (1 - likeness) / laxer)


def pen_scores(enrolled: Rows, questioned: Rows) -> Scores:
    """How far the work's mean lies from the hand's, beyond what chance would give.

    There is no cohort of real pen writers to ship, so the hand's own variation is the yardstick.
    """
    known = (np.isnan(enrolled).mean(axis=0) < 0.5) & ~np.isnan(questioned).all(axis=0)
    own = thinned(enrolled, _MOST_EXAMPLES)[:, known]
    own = np.where(np.isnan(own), np.nanmean(enrolled[:, known], axis=0), own)
    folds = np.arange(len(own)) % _FOLDS
    noise = np.mean(
        [
            _unexplained(own[folds != fold], own[folds == fold]) / (1 + 1 / np.sum(folds != fold))
            for fold in np.unique(folds)
        ]
    )
    apart = _unexplained(own, np.nanmean(questioned[:, known], axis=0)[None])
    excess = float(apart / max(noise, 1e-4)) - 1 / len(own) - 1 / len(questioned)
    chance = 1 / math.sqrt(len(questioned))
    return Scores(1 - excess / (0.08 + 0.12 * chance), 1 - excess / (0.1 + 0.7 * chance**2))


def _unexplained(own: Rows, others: Rows) -> float:
    """Their mean squared distance from the hand, less the ways in which it varies itself."""
    spread, offsets = own - own.mean(axis=0), others - own.mean(axis=0)
    products = spread @ spread.T
    ridge = (np.trace(products) / len(own) + 1e-9) * np.eye(len(own))
    rest = offsets - offsets @ spread.T @ np.linalg.solve(products + ridge, spread)
    return float(np.square(rest).sum(axis=1).mean())
