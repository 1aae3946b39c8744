"""Paths as rows of x and y, with any further columns carried along."""

from collections.abc import Sequence

import numpy as np

from inkd_protocols.ink import Rows


def along(path: Rows) -> Rows:
    steps = path[1:, :2] - path[:-1, :2]
    return np.concatenate([[0.0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])


def at(path: Rows, measure: Rows, places: Rows) -> Rows:
    """The rows at these `places` on a `measure` that rises along the path."""
    return np.array([np.interp(places, measure, column) for column in path.T]).T


def evenly(path: Rows, count: int) -> Rows:
    distances = along(path)
    return at(path, distances, np.arange(count) * (distances[-1] / (count - 1)))


def spaced(path: Rows, step: float) -> Rows:
    distances = along(path)
    steps = max(round(distances[-1] / step), 2)
    return at(path, distances, np.arange(steps + 1) * (distances[-1] / steps))


def unit(vectors: Rows) -> Rows:
    units: Rows = vectors / (np.hypot(vectors[..., 0], vectors[..., 1])[..., None] + 1e-9)
    return units


def between(these: Rows, those: Rows) -> Rows:
    """The distance from each of these points to each of those."""
    across, down = (these[..., axis, None] - those[:, axis] for axis in (0, 1))
    distances: Rows = np.sqrt(across * across + down * down)
    return distances


def corners(path: Rows, tolerance: float) -> list[int]:
    """The rows that Douglas and Peucker's simplification keeps."""
    offsets = path[:, :2] - path[0, :2]
    chord = offsets[-1]
    shares = (offsets @ chord / (chord @ chord + 1e-9)).clip(0, 1)
    strays = np.hypot(*(offsets - shares[:, None] * chord).T)
    far = int(strays.argmax())
    if strays[far] <= tolerance:
        return [0, len(path) - 1]
    rest = corners(path[far:], tolerance)[1:]
    return corners(path[: far + 1], tolerance) + [far + row for row in rest]


def mismatches(these: Sequence[Rows], those: Sequence[Rows]) -> Rows:
    """The mean gap between two pens that draw a path of each in step: [forwards, backwards]."""
    first, second = (np.array([evenly(p[:, :2], 16) for p in paths]) for paths in (these, those))
    gaps = np.array([first, first[:, ::-1]])[:, :, None] - second
    means: Rows = np.linalg.norm(gaps, axis=-1).mean(axis=-1)
    return means
