"""A hand's commonest words, found by shape alone, each with its mean. They are for showing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkd.beautify.word import WrittenWord
from inkd.kernel import Integers, kernel
from inkd_protocols.ink import Rows

STEP_UNITS = 0.15
MAX_POINTS = 300
# Dots, commas and dashes have less ink than this, and would crowd out the words.
LEAST_INK_UNITS = 2.5
COARSE_POINTS = 32
CANDIDATES = 48
TANGENT_WEIGHT = 0.3
# The greatest distance from a cluster's centre, as a share of the centre's radius.
REACH = 0.27
_TANGENT_X, _TANGENT_Y = 2, 3


class Cluster(NamedTuple):
    """Words as strokes of x and y, centred on 0, all of one size, in size units."""

    mean: list[Rows]
    members: list[list[Rows]]


class _Trace(NamedTuple):
    points: Rows  # evenly spaced x, y and weighted tangent; centred, with a radius of 1
    breaks: Integers
    radius_units: float

    def strokes(self, points: Rows) -> list[Rows]:
        return np.split(points[:, :2], self.breaks)


def commonest_clusters(words: Sequence[WrittenWord], count: int) -> list[Cluster]:
    """The largest first. Each has at least two members."""
    traces = [trace for trace in map(_trace, words) if trace is not None]
    fellows = _fellows(traces) if traces else []
    clusters: list[Cluster] = []
    while len(clusters) < count and any(fellows):
        centre = max(range(len(traces)), key=lambda n: (len(fellows[n]), -sum(fellows[n].values())))
        members = [centre, *sorted(fellows[centre], key=fellows[centre].__getitem__)]
        clusters.append(_cluster([traces[n] for n in members]))
        taken = set(members)
        fellows = [
            {} if n in taken else {other: own[other] for other in own if other not in taken}
            for n, own in enumerate(fellows)
        ]
    return clusters


def _trace(word: WrittenWord) -> _Trace | None:
    paths = [(samples[:, 0] + 1j * samples[:, 1]) / word.unit_mm for samples in word.strokes]
    alongs = [np.append(0, np.abs(np.diff(path)).cumsum()) for path in paths]
    if (length := sum(along[-1] for along in alongs)) < LEAST_INK_UNITS:
        return None
    step = max(STEP_UNITS, length / MAX_POINTS)
    even = [
        np.interp(np.linspace(0, along[-1], int(along[-1] / step) + 2), along, path)
        for path, along in zip(paths, alongs, strict=True)
    ]
    tangents = TANGENT_WEIGHT * np.exp(1j * np.angle(np.concatenate(list(map(np.gradient, even)))))
    places = np.concatenate(even)
    radius = float(places.std())
    places = (places - places.mean()) / radius
    points = np.column_stack([places.real, places.imag, tangents.real, tangents.imag])
    # In a long word one wrong letter hardly shows against the radius, so places count for more.
    points[:, _TANGENT_X:] /= math.sqrt(radius)
    return _Trace(points, np.cumsum([len(path) for path in even[:-1]], dtype=np.int64), radius)


def _fellows(traces: list[_Trace]) -> list[dict[int, float]]:
    """For each word, the others within reach, and their distances."""
    picks = np.linspace(0, 1, COARSE_POINTS)
    coarse = np.array([t.points[(picks * (len(t.points) - 1)).astype(int), :2] for t in traces])
    coarse = coarse.reshape(len(traces), -1)
    squares = (coarse**2).sum(axis=1)
    fellows: list[dict[int, float]] = [{} for _ in traces]
    for own, trace in enumerate(traces):
        for other in np.argsort(squares - 2 * coarse @ coarse[own])[: CANDIDATES + 1].tolist():
            if other == own or other in fellows[own]:
                continue
            radius = (trace.radius_units + traces[other].radius_units) / 2
            distance = _align(trace.points, traces[other].points)[0] * math.sqrt(radius)
            if distance < REACH:
                fellows[own][other] = fellows[other][own] = distance
    return fellows


def _cluster(members: list[_Trace]) -> Cluster:
    centre = members[0]
    mean = centre.points
    for _ in range(2):
        mean = np.mean([_align(mean, member.points)[1] for member in members], axis=0)
    radius = float(np.median([member.radius_units for member in members]))
    return Cluster(
        [_smoothed(path) for path in centre.strokes(radius * mean)],
        [member.strokes(radius * member.points) for member in members],
    )


def _smoothed(path: Rows) -> Rows:
    """Alignment leaves steps."""
    return np.vstack([path[:1], (path[:-2] + 2 * path[1:-1] + path[2:]) / 4, path[-1:]])


@kernel
def _align(own: Rows, other: Rows) -> tuple[float, Rows]:
    """Dynamic time warping: the RMS distance, and the other's place for each of own's points."""
    costs = np.full((len(own) + 1, len(other) + 1), 1e30)
    costs[0, 0] = 0
    for i in range(len(own)):
        for j in range(len(other)):
            cost = 0.0
            for axis in range(_TANGENT_Y + 1):
                cost += (own[i, axis] - other[j, axis]) ** 2
            costs[i + 1, j + 1] = cost + min(costs[i, j], costs[i, j + 1], costs[i + 1, j])

    aligned, counts = np.zeros_like(own), np.zeros((len(own), 1))
    i, j = len(own) - 1, len(other) - 1
    while i >= 0 and j >= 0:
        for axis in range(_TANGENT_Y + 1):
            aligned[i, axis] += other[j, axis]
        counts[i, 0] += 1
        if costs[i, j] <= min(costs[i, j + 1], costs[i + 1, j]):
            i, j = i - 1, j - 1
        elif costs[i, j + 1] < costs[i + 1, j]:
            i -= 1
        else:
            j -= 1
    return math.sqrt(2 * costs[-1, -1] / (len(own) + len(other))), aligned / counts
