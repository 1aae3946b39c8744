"""How large the writing is, tracked as it arrives."""

import numpy as np

from inkd.beautify.kernel import kernel
from inkd_protocols.ink import Rows, Y

RUNS_KEPT = 300
STROKES_KEPT = 100
UNIT_PERCENTILE = 35  # of rises and falls, weighted by their height
SMALLEST_UNIT_MM = 0.5
# Until the page shows otherwise, tall letters are taken to be no taller than this.
FIRST_TALL_MM = 10.0
FIRST_STROKES = 10
# Each oversized stroke counts as this much taller than tall, so larger writing slowly wins.
CREEP = 1.15
# The unit holds still within this ratio, so that equal letters are sampled alike.
SLACK = 1.08


class WritingScale:
    """`unit_mm` is about an x-height, and `tall_mm` the height of the taller strokes."""

    def __init__(self) -> None:
        self.unit_mm = 3.0
        self.tall_mm = FIRST_TALL_MM
        self._runs_mm = np.zeros(RUNS_KEPT)
        self._heights_mm = np.zeros(STROKES_KEPT)
        self._runs = self._strokes = self._runs_judged = 0

    def note_drawing(self) -> None:
        self._note_height(CREEP * self.tall_mm)

    def note_writing(self, samples: Rows, height_mm: float) -> None:
        self._note_height(height_mm)
        self._runs = _note_runs(samples, self._runs_mm, self._runs)
        if self._runs - self._runs_judged > min(self._runs, RUNS_KEPT) // 16:
            self._runs_judged = self._runs
            unit_mm = max(_typical_run(self._runs_mm[: self._runs]), SMALLEST_UNIT_MM)
            if not 1 / SLACK < unit_mm / self.unit_mm < SLACK:
                self.unit_mm = unit_mm

    def _note_height(self, height_mm: float) -> None:
        self._heights_mm[self._strokes % STROKES_KEPT] = height_mm
        self._strokes += 1
        if self._strokes % FIRST_STROKES == 0:
            ranked = np.sort(self._heights_mm[: self._strokes])
            self.tall_mm = max(float(ranked[len(ranked) * 9 // 10]), self.unit_mm)


@kernel
def _note_runs(samples: Rows, runs_mm: Rows, count: int) -> int:
    """Adds the heights of the stroke's rises and falls to a ring, ignoring mere jitter."""
    y = samples[:, Y]
    jitter_mm = max(0.3, 0.05 * (y.max() - y.min()))
    low = high = y[0]
    heading = 0
    for value in y:
        turned_down = heading > 0 and value < high - jitter_mm
        turned_up = heading < 0 and value > low + jitter_mm
        if turned_down or turned_up:
            runs_mm[count % len(runs_mm)] = high - low
            count += 1
            low, high = (value, high) if turned_down else (low, value)
            heading = -heading
        low, high = min(low, value), max(high, value)
        if heading == 0 and high - low > jitter_mm:
            heading = 1 if value == high else -1
    if heading:
        runs_mm[count % len(runs_mm)] = high - low
        count += 1
    return count


def _typical_run(runs_mm: Rows) -> float:
    ranked = np.sort(runs_mm)
    total = ranked.cumsum()
    return float(ranked[total.searchsorted(UNIT_PERCENTILE / 100 * total[-1])])
