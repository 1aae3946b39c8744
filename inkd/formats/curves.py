"""Bézier curves as points close enough together to stand for them."""

import numpy as np

from inkd.formats.reading import check_counts
from inkd_protocols.ink import Rows

TOLERANCE_MM = 0.01
MAX_STEPS = 128


def flatten(nodes: Rows, curved: list[int], controls: Rows) -> Rows:
    """The nodes, with points added on the way to each of those numbered in `curved`.

    `controls` has the two control points of each such cubic, in millimetres like the nodes' x and
    y. Any other column of the nodes changes evenly along a curve.
    """
    if not curved:
        return nodes
    ends = np.array(curved)
    first, last = nodes[ends - 1], nodes[ends]
    a, b, c, d = first[:, :2], controls[:, 0], controls[:, 1], last[:, :2]
    # Wang's bound on how far a chord strays.
    bend_mm = np.maximum(np.hypot(*(a - 2 * b + c).T), np.hypot(*(b - 2 * c + d).T))
    added = np.fmin(np.sqrt(0.75 * bend_mm / TOLERANCE_MM), MAX_STEPS - 1).astype(np.int64)
    check_counts(samples=int(added.sum()))
    curve = np.repeat(np.arange(len(ends)), added)
    step = np.arange(1, len(curve) + 1) - (added.cumsum() - added)[curve]
    t = (step / (added[curve] + 1))[:, None]
    s = 1 - t
    points = s * first[curve] + t * last[curve]
    points[:, :2] = s * s * (s * a[curve] + 3 * t * b[curve]) + t * t * (
        3 * s * c[curve] + t * d[curve]
    )
    return np.insert(nodes, ends[curve], points, axis=0)


def cubic_controls(start: complex, control: complex, end: complex) -> tuple[complex, complex]:
    """Those of the cubic that is the same curve as this quadratic."""
    return (start + 2 * control) / 3, (end + 2 * control) / 3
