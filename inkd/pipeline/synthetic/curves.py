"""From the notation of `letters` to smooth curves. A point is the complex number x + iy."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Curve = NDArray[np.complex128]

_STEPS = np.linspace(0.0, 1.0, 17)[1:]


@dataclass(frozen=True, slots=True)
class Knot:
    point: complex
    heading_rad: float | None = None
    is_corner: bool = False


def parse_path(path: str) -> list[list[Knot]]:
    """The knots of each pen-down run."""
    runs: list[list[Knot]] = [[]]
    for word in path.split():
        if word == "/":
            runs.append([])
        elif word == "|":
            runs[-1][-1] = replace(runs[-1][-1], is_corner=True)
        else:
            position, _, heading = word.partition("@")
            x, y = map(float, position.split(","))
            runs[-1].append(Knot(complex(x, y), math.radians(float(heading)) if heading else None))
    return [run for run in runs if run]


def curve_through(knots: list[Knot]) -> Curve:
    """A dense polyline through two or more knots, smooth except at the corners."""
    pieces = [np.array([knots[0].point])]
    start = 0
    for end in range(1, len(knots)):
        if knots[end].is_corner or end == len(knots) - 1:
            pieces.append(_spline(knots[start : end + 1]))
            start = end
    return np.concatenate(pieces)


def _spline(knots: list[Knot]) -> Curve:
    """Hobby's spline: cubic pieces whose curvature nearly agrees where they meet."""
    points = np.array([knot.point for knot in knots])
    chords = np.diff(points)
    turns = np.concatenate([[0.0], np.angle(chords[1:] / chords[:-1]), [0.0]])
    departures = _departure_angles(knots, chords, turns)
    leave, arrive = departures[:-1], -turns[1:] - departures[1:]

    # These handle lengths give a circular arc when the two angles are equal.
    handle = chords / (3 * np.cos((np.abs(leave) + np.abs(arrive)) / 4) ** 2)
    first = points[:-1] + handle * np.exp(1j * leave)
    second = points[1:] - handle * np.exp(-1j * arrive)
    ahead, behind = _STEPS, 1 - _STEPS
    pieces = (
        np.outer(points[:-1], behind**3)
        + np.outer(first, 3 * behind**2 * ahead)
        + np.outer(second, 3 * behind * ahead**2)
        + np.outer(points[1:], ahead**3)
    )
    return np.asarray(pieces, dtype=np.complex128).ravel()


def _departure_angles(
    knots: list[Knot], chords: Curve, turns: NDArray[np.float64]
) -> NDArray[np.float64]:
    """At each knot, the angle from the next chord (for the last knot, its own) to the curve."""
    last = len(chords)
    stiffness = 1 / np.abs(chords)
    system = np.zeros((last + 1, last + 1))
    target = np.zeros(last + 1)
    for i, knot in enumerate(knots):
        if knot.heading_rad is not None:
            system[i, i] = 1
            target[i] = np.angle(np.exp(1j * knot.heading_rad) / chords[min(i, last - 1)])
        elif i == 0:
            system[i, :2] = 2, 1
            target[i] = -turns[1]
        elif i == last:
            system[i, -2:] = 1, 2
        else:
            before, after = stiffness[i - 1], stiffness[i]
            system[i, i - 1 : i + 2] = before, 2 * (before + after), after
            target[i] = -2 * before * turns[i] - after * turns[i + 1]
    return np.linalg.solve(system, target).astype(np.float64)
