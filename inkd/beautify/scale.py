"""How large the writing is, tracked as it arrives."""

import numpy as np

from inkd.kernel import kernel
from inkd_protocols.ink import Rows, X, Y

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
# When the latest runs differ from the unit by this ratio, the writer has changed size.
RECENT_RUNS, OTHER_SIZE = 36, 1.65
# So many oversized strokes in a row, with so many rises and falls, are writing after all.
LARGE_STROKES, LARGE_RUNS = 3, 12
TALLEST_MM = 200.0


class WritingScale:
    """`unit_mm` is about an x-height, and `tall_mm` the height of the taller strokes."""

    def __init__(self) -> None:
        self.unit_mm = 3.0
        self.tall_mm = FIRST_TALL_MM
        self._runs_mm = np.zeros(RUNS_KEPT)
        self._heights_mm = np.zeros(STROKES_KEPT)
        self._runs = self._strokes = self._runs_judged = 0
        self._large: list[tuple[Rows, int]] = []  # strokes, and how many runs each has

    def note_drawing(self) -> None:
        self._note_height(CREEP * self.tall_mm)

    def grows_to(self, samples: Rows) -> bool:
        """Notes a stroke too large for writing. Returns whether it shows the writing has grown."""
        path = samples[:, X] + 1j * samples[:, Y]
        if _is_outline(path):
            return False
        self.note_drawing()
        runs = _note_runs(samples, np.empty(1), 0)
        if not 2 <= runs <= RUNS_KEPT or np.ptp(path.imag) > TALLEST_MM:
            return False
        if self._large and not _follows(samples, self._large[-1][0]):
            self._large.clear()
        self._large.append((samples, runs))
        if len(self._large) < LARGE_STROKES or sum(runs for _, runs in self._large) < LARGE_RUNS:
            return False
        heights_mm = [float(np.ptp(own[:, Y])) for own, _ in self._large]
        self._runs = self._strokes = self._runs_judged = 0
        self.tall_mm = max(heights_mm)
        for (own, _), height_mm in zip(self._large[:-1], heights_mm, strict=False):
            self.note_writing(own, height_mm)
        self._large.clear()
        return True

    def note_writing(self, samples: Rows, height_mm: float) -> None:
        self._note_height(height_mm)
        self._runs = _note_runs(samples, self._runs_mm, self._runs)
        if self._runs - self._runs_judged > min(self._runs // 16, RECENT_RUNS // 3):
            self._forget_another_size()
            self._runs_judged = self._runs
            unit_mm = _typical_run(self._runs_mm[: self._runs])
            if not 1 / SLACK < unit_mm / self.unit_mm < SLACK:
                self.unit_mm = unit_mm

    def _forget_another_size(self) -> None:
        if self._runs <= RECENT_RUNS:
            return
        recent_mm = self._runs_mm.take(np.arange(self._runs - RECENT_RUNS, self._runs), mode="wrap")
        ratio = _typical_run(recent_mm) / self.unit_mm
        if not 1 / OTHER_SIZE < ratio < OTHER_SIZE:
            # The older half may still be of the old size.
            self._runs = RECENT_RUNS // 2
            self._runs_mm[: self._runs] = recent_mm[-self._runs :]
            self._strokes, self.tall_mm = 0, ratio * self.tall_mm

    def _note_height(self, height_mm: float) -> None:
        self._heights_mm[self._strokes % STROKES_KEPT] = height_mm
        self._strokes += 1
        if self._strokes % FIRST_STROKES == 0:
            ranked = np.sort(self._heights_mm[: self._strokes])
            self.tall_mm = max(float(ranked[len(ranked) * 9 // 10]), self.unit_mm)


def _is_outline(path: Rows) -> bool:
    """Whether a stroke goes once round, like a circle, a box or a star."""
    perimeter_mm = 2 * (np.ptp(path.real) + np.ptp(path.imag))
    is_closed = np.abs(path[len(path) * 2 // 3 :] - path[0]).min() < 0.1 * perimeter_mm
    return bool(is_closed and np.abs(np.diff(path)).sum() < 1.35 * perimeter_mm)


def _follows(samples: Rows, earlier: Rows) -> bool:
    """Whether a stroke stands beside an earlier one, as on a line of writing."""
    (left, top), (right, bottom) = earlier[:, :2].min(axis=0), earlier[:, :2].max(axis=0)
    (x0, y0), (x1, y1) = samples[:, :2].min(axis=0), samples[:, :2].max(axis=0)
    is_level = min(bottom, y1) - max(top, y0) > 0.3 * min(bottom - top, y1 - y0)
    gap_mm = max(x0 - right, left - x1)
    is_beside = -0.5 * min(right - left, x1 - x0) < gap_mm < 4 * max(bottom - top, y1 - y0)
    return bool(is_level and is_beside)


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
    return max(
        float(ranked[total.searchsorted(UNIT_PERCENTILE / 100 * total[-1])]), SMALLEST_UNIT_MM
    )
