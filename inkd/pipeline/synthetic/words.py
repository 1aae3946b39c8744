"""The shape of one word, in x-heights with y up, starting at the origin."""

import math
from dataclasses import dataclass, replace

import numpy as np

from inkd.pipeline.synthetic.curves import Curve, Knot, curve_through, parse_path
from inkd.pipeline.synthetic.letters import LETTERS, Letter
from inkd.pipeline.synthetic.noise import MotorNoise

_SLANT = 0.2  # rightward per unit of height
_LETTER_GAP = 0.05


@dataclass(frozen=True, slots=True)
class Word:
    curves: list[Curve]  # one for each stroke, in writing order
    width: float


@dataclass(frozen=True, slots=True)
class _Pose:
    """Where one letter stands, and how it is stretched and leans."""

    origin: complex
    width: float
    height: float
    lean: float

    def place(self, knot: Knot, error: complex) -> Knot:
        x, y = knot.point.real, knot.point.imag
        point = complex(x * self.width + y * self.lean, y * self.height)
        return replace(knot, point=self.origin + point + error)


def shape_word(text: str, noise: MotorNoise) -> Word:
    letters = [LETTERS[character] for character in text]
    runs: list[list[Knot]] = []
    marks: list[list[Knot]] = []
    x = 0.0
    is_joined = False
    for letter, following in zip(letters, [*letters[1:], None], strict=True):
        joins_next = (
            letter.flick is not None and following is not None and following.lead_in is not None
        )
        pose = _Pose(
            origin=x + noise.offset(0.025, 0.045),
            width=math.exp(noise.slip(0.1)),
            height=math.exp(noise.slip(0.075)),
            lean=noise.slip(0.055),
        )
        body = _place(_path_of(letter, is_joined, joins_next), pose, noise)
        if is_joined:
            runs[-1] += body.pop(0)
        runs += body
        marks += [_misplace(mark, noise) for mark in _place(letter.marks, pose, noise)]
        x += letter.advance * pose.width + _LETTER_GAP
        is_joined = joins_next

    size = math.exp(noise.slip(0.065))
    stretch = math.exp(noise.slip(0.05))
    slant = _SLANT + noise.slip(0.06)
    turn = np.exp(1j * noise.slip(0.05 / math.sqrt(x)))
    curves = [
        size * turn * (stretch * curve.real + (slant + 1j) * curve.imag)
        for curve in map(curve_through, runs + marks)
    ]
    return Word(curves, x * size * stretch)


def _path_of(letter: Letter, is_joined: bool, joins_next: bool) -> str:
    path = letter.body
    if is_joined:
        path = f"{letter.lead_in} {path.split(maxsplit=1)[1]}"
    if letter.flick is not None and not joins_next:
        path = f"{path} {letter.flick}"
    return path


def _place(path: str, pose: _Pose, noise: MotorNoise) -> list[list[Knot]]:
    """Each run lands a little off, and its error drifts as the pen travels."""
    placed = []
    for run in parse_path(path):
        points = np.array([knot.point for knot in run])
        travelled = np.cumsum(np.abs(np.diff(points, prepend=points[0])))
        errors = (
            noise.offset(0.02, 0.02)
            + noise.wander(travelled, 0.045, period=2.6)
            + 1j * noise.wander(travelled, 0.055, period=2.6)
        )
        placed.append([pose.place(knot, error) for knot, error in zip(run, errors, strict=True)])
    return placed


def _misplace(mark: list[Knot], noise: MotorNoise) -> list[Knot]:
    """A hand that comes back for a dot or a bar aims worse, and lands to the right."""
    error = noise.offset(0.07, 0.06) + 0.04 * noise.sloppiness
    return [replace(knot, point=knot.point + error) for knot in mark]
