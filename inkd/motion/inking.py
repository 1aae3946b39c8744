"""When the brush goes back to the well: between strokes, unless one needs more than a load."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from inkd.motion.curves import along
from inkd.motion.line import STEP_MM, ramp_mm
from inkd.motion.setup import Setup
from inkd_drivers.robots.robot import Z
from inkd_protocols.ink import Rows

OVERLAP_MM = 0.5  # at a join, both parts have their full depth for this far


def overlap_rows(line: Rows, setup: Setup) -> int:
    """How far back a part must begin, so that the ramps leave no gap and no waist."""
    return math.ceil((ramp_mm(line, setup) + OVERLAP_MM) / STEP_MM) + 1


class Load:
    """The ink in the brush, which starts dry."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._left_mm2 = setup, 0.0

    def with_dips(self, lines: Iterable[Rows]) -> Iterator[Rows | None]:
        """The lines, or their parts, with None for each dip."""
        for line in lines:
            if self._setup.well_mm is None:
                yield line
                continue
            for part in self._parts(line):
                area_mm2 = float(self._areas_mm2(part)[-1])
                if area_mm2 > self._left_mm2:
                    self._left_mm2 = self._setup.load_mm2
                    yield None
                self._left_mm2 -= area_mm2
                yield part

    def _parts(self, line: Rows) -> Iterator[Rows]:
        areas_mm2, overlap, start = self._areas_mm2(line), overlap_rows(line, self._setup), 0
        while True:
            dry = int(areas_mm2.searchsorted(areas_mm2[start] + self._setup.load_mm2))
            end = max(dry, start + 3 * overlap)
            if end + overlap >= len(line):
                yield line[start:]
                return
            yield line[start:end]
            start = end - overlap

    def _areas_mm2(self, line: Rows) -> Rows:
        widths_mm = np.maximum(self._setup.ladder.widths_mm(-line[:, Z]), STEP_MM)
        areas: Rows = (widths_mm * np.diff(along(line), prepend=-widths_mm[0])).cumsum()
        return areas
