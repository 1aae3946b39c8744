"""Xournal saves a ruled shape as a pen stroke like any other, so only its form gives it away."""

import numpy as np

from inkd_protocols.ink import Rows

_MOST_CORNERS = 10  # an arrow with two heads
# A pen reports far more often than this, on average over a stroke.
_RULED_STEP_MM = 2.5
_CLOSED_MM = 0.01
_ELLIPSE_TOLERANCE = 0.002


def is_ruled(path_mm: Rows) -> bool:
    """For a stroke of even width: a line, an arrow, axes, a polygon or an ellipse."""
    if len(path_mm) <= _MOST_CORNERS:
        return bool(
            np.hypot(*np.diff(path_mm, axis=0).T).sum() > _RULED_STEP_MM * (len(path_mm) - 1)
        )
    return bool(abs(path_mm[0] - path_mm[-1]).max() < _CLOSED_MM) and _is_ellipse(path_mm)


def _is_ellipse(path_mm: Rows) -> bool:
    if not 0 < (size_mm := np.ptp(path_mm, axis=0).max()) < np.inf:
        return False
    x, y = ((path_mm - path_mm.mean(axis=0)) / size_mm).T
    terms = np.column_stack([x * x, x * y, y * y, x, y])
    conic = np.linalg.lstsq(terms, np.ones(len(x)))[0]
    return bool(abs(terms @ conic - 1).max() < _ELLIPSE_TOLERANCE)
