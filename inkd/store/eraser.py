"""Which strokes an eraser's path touches, judged on the ink as it is shown."""

import numpy as np
from numpy.typing import NDArray

from inkd.store.page import Page, PageStroke
from inkd_protocols.encoding import POINT_BYTES, unpack_rows
from inkd_protocols.ink import Rows

REACH_MM = 1.5
_MAX_PROBES = 2000
_PROBES_AT_ONCE = 24


def touched_strokes(page: Page, path: Rows) -> list[str]:
    corners = path[:, 0] + 1j * path[:, 1]
    along_mm = np.append(0, np.abs(np.diff(corners)).cumsum())
    count = min(int(2 * along_mm[-1] / REACH_MM) + 2, _MAX_PROBES)
    probes = np.interp(np.linspace(0, along_mm[-1], count), along_mm, corners)

    touched: dict[int, str] = {}
    for first in range(0, count, _PROBES_AT_ONCE):
        some = probes[first : first + _PROBES_AT_ONCE].astype(np.complex64)
        x, y = some.real, some.imag
        box = x.min() - REACH_MM, y.min() - REACH_MM, x.max() + REACH_MM, y.max() + REACH_MM
        if near := [stroke for stroke in page.within(*box) if stroke.place not in touched]:
            touched.update((hit.place, hit.heading["stroke"]) for hit in _reached(near, some))
    return [touched[place] for place in sorted(touched)]


def _reached(strokes: list[PageStroke], probes: NDArray[np.complex64]) -> list[PageStroke]:
    counts = np.array([len(stroke.points) for stroke in strokes]) // POINT_BYTES
    rows = unpack_rows(b"".join(stroke.points for stroke in strokes))
    starts = rows[:, :2].copy().view(np.complex64).ravel()
    steps = np.diff(starts, append=starts[-1:])
    # A stroke's last point starts a segment of no length, which also serves for a dot.
    steps[counts.cumsum() - 1] = 0

    offsets = probes[:, None] - starts
    shares = np.clip((offsets * steps.conj()).real / (np.abs(steps) ** 2 + 1e-12), 0, 1)
    is_reached = (np.abs(offsets - shares * steps) <= REACH_MM).any(axis=0)
    owners = np.repeat(np.arange(len(strokes)), counts)
    return [strokes[owner] for owner in set(owners[is_reached].tolist())]
