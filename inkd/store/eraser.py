"""Which strokes an eraser's path touches, judged on the ink as it is shown."""

import numpy as np

from inkd.store.page import Page
from inkd_protocols.encoding import unpack_rows
from inkd_protocols.ink import Rows

REACH_MM = 1.5
_MAX_PROBES = 2000
_PROBES_AT_ONCE = 64


def touched_strokes(page: Page, path: Rows) -> list[str]:
    strokes = page.snapshot()
    if not strokes:
        return []
    rows = [unpack_rows(stroke.points) for stroke in strokes]
    owner = np.repeat(np.arange(len(rows)), [len(points) for points in rows])
    starts = np.concatenate(rows)[:, :2].copy().view(np.complex64).ravel()
    # A stroke's last point starts a segment of no length, which also serves for a dot.
    ends = np.where(owner == np.roll(owner, -1), np.roll(starts, -1), starts)
    ends[-1] = starts[-1]

    corners = path[:, 0] + 1j * path[:, 1]
    along_mm = np.append(0, np.abs(np.diff(corners)).cumsum())
    count = min(int(2 * along_mm[-1] / REACH_MM) + 2, _MAX_PROBES)
    probes = np.interp(np.linspace(0, along_mm[-1], count), along_mm, corners)

    touched: set[int] = set()
    slack_mm = np.abs(ends - starts) + REACH_MM
    for first in range(0, count, _PROBES_AT_ONCE):
        some = probes[first : first + _PROBES_AT_ONCE]
        centre = some.mean()
        near = np.abs(starts - centre) <= slack_mm + np.abs(some - centre).max()
        step, offset = ends[near] - starts[near], some[:, None] - starts[near]
        share = np.clip((offset * step.conj()).real / (np.abs(step) ** 2 + 1e-12), 0, 1)
        touched.update(owner[near][(np.abs(offset - share * step) <= REACH_MM).any(axis=0)])
    return [strokes[index].heading["stroke"] for index in sorted(touched)]
