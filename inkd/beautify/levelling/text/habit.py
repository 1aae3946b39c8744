"""The size, slant and spacing that a writer keeps to."""

import math
from bisect import bisect_left, insort
from collections import deque
from itertools import accumulate

WORDS_KEPT = 150
FIRST_GAP = 1.5
# A word gap is wider than this share of the usual one, within these bounds.
SPACE_SHARE, LEAST_SPACE, MOST_SPACE = 0.5, 0.45, 1.8


class Median:
    def __init__(self, guess: float) -> None:
        self.value = guess
        self._recent: deque[float] = deque()
        self._ranked: list[float] = []

    def note(self, value: float) -> None:
        self._recent.append(value)
        insort(self._ranked, value)
        if len(self._recent) > WORDS_KEPT:
            del self._ranked[bisect_left(self._ranked, self._recent.popleft())]
        self.value = self._typical(self._ranked)

    def _typical(self, ranked: list[float]) -> float:
        return (ranked[(len(ranked) - 1) // 2] + ranked[len(ranked) // 2]) / 2

    def __len__(self) -> int:
        return len(self._recent)


class WordGap(Median):
    """The median gap between words, although some of the gaps noted lie inside words."""

    def _typical(self, ranked: list[float]) -> float:
        # Most of the blank paper in a line lies between its words, however many gaps do not.
        blank = list(accumulate(ranked))
        wide = ranked[bisect_left(blank, 0.55 * blank[-1])]
        return super()._typical(ranked[bisect_left(ranked, 0.45 * wide) :])


class Habit:
    def __init__(self, unit_mm: float) -> None:
        self.unit_mm = unit_mm
        self.height_mm = Median(unit_mm)
        self.span_mm = Median(unit_mm)
        self.gap_mm = WordGap(FIRST_GAP * unit_mm)
        self.slant = Median(0.0)
        self.pitch_mm = Median(0.0)
        self.margins_mm: deque[float] = deque(maxlen=8)
        self.right_mm = -math.inf  # the furthest that a line has gone

    @property
    def is_learned(self) -> bool:
        return len(self.height_mm) > 0

    @property
    def space_mm(self) -> float:
        """Ink further apart than this belongs to two words."""
        height_mm = self.height_mm.value
        usual_mm = SPACE_SHARE * self.gap_mm.value
        return min(max(usual_mm, LEAST_SPACE * height_mm), MOST_SPACE * height_mm)
