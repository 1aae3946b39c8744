"""Ink for tests, and distances between one ink and another."""

import numpy as np
from scipy.spatial import KDTree

from inkd_protocols.ink import Stroke


def stroke_of(path, start_s=0.0, period_s=0.008):
    """`path` is complex: x + iy."""
    path = np.atleast_1d(np.asarray(path, complex))
    samples = np.zeros((len(path), 6))
    samples[:, 0], samples[:, 1] = path.real, path.imag
    samples[:, 2] = start_s + period_s * np.arange(len(path))
    samples[:, 3] = 0.5
    return Stroke(samples)


def path_of(stroke):
    return stroke.samples[:, 0] + 1j * stroke.samples[:, 1]


def circle(centre, radius_mm, count=120):
    return centre + radius_mm * np.exp(2j * np.pi * np.linspace(0, 1, count))


def transformed(ink, scale=1.0, shift=0j, later_s=0.0):
    factor, offset = (scale, scale, 1, 1, 1, 1), (shift.real, shift.imag, later_s, 0, 0, 0)
    return [Stroke(stroke.samples * factor + offset, stroke.tool) for stroke in ink]


def end_s(ink):
    return ink[-1].samples[-1, 2]


def dense(ink, step_mm=0.05):
    points = []
    for path in map(path_of, ink):
        along = np.append(0, np.abs(np.diff(path)).cumsum())
        points.append(
            np.interp(np.linspace(0, along[-1], int(along[-1] / step_mm) + 1), along, path)
        )
    joined = np.concatenate(points)
    return np.column_stack([joined.real, joined.imag])


def gaps_mm(ink, other, centred=False):
    a, b = (points - centred * points.mean(axis=0) for points in (dense(ink), dense(other)))
    return np.concatenate([KDTree(a).query(b)[0], KDTree(b).query(a)[0]])


def shape_error_mm(ink, other):
    return float(np.sqrt(np.mean(gaps_mm(ink, other, centred=True) ** 2)))


def moved_mm(ink, other):
    """The furthest that any stroke lies from its counterpart."""
    return max(gaps_mm([a], [b]).max() for a, b in zip(ink, other, strict=True))


def unsteady_copies(word, count, seed=0, error_mm=0.22):
    """The word again and again, a line each, with a slow error along the path."""
    rng, copies = np.random.default_rng(seed), []
    for number in range(count):
        copy = transformed(word, shift=20j * number, later_s=number * (end_s(word) + 1))
        for stroke in copy:
            along = np.append(0, np.abs(np.diff(path_of(stroke))).cumsum())
            for axis in range(2):
                waves = np.cos(np.outer(along, rng.normal(0, 0.3, 8)) + rng.uniform(0, 7, 8))
                stroke.samples[:, axis] += error_mm * waves.sum(axis=1) / 2
        copies.append(copy)
    return copies


def joined(inks):
    return [stroke for ink in inks for stroke in ink]


def width_mm(pressure):
    """The pen's, where speed has no say."""
    return 0.2 + 0.6 * pressure
