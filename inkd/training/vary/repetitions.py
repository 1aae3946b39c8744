"""How a hand's skeleton moves from one writing of a character to the next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from inkd.generate.vary.field import Field, Lines
from inkd.generate.vary.pyramid import lines_of
from inkd.glyphs.form import SIZE_PX
from inkd.training.masters import Sample
from inkd_protocols.ink import Rows

KNOTS = (5, 9, 17)  # a side, at each level
_PARTNERS = 2
_KEPT_SHARE = 0.5  # the rest are mostly other spellings of the character
_MOST_POINTS = 192
_REACHES_PX = ((12, 10, 8, 7, 6, 5), (5, 4.5, 4, 3.5), (3.5, 3, 2.5))  # of each round of matching
_CAUTIONS = (0.5, 1.0, 2.0)
_TURN_PX = 7.0  # a right angle counts as twice this distance


class Repetition(NamedTuple):
    lines: Lines
    fields: list[Field]  # that carry it onto the other writing, with each level more closely
    misfit_px: float


def repetitions(samples: Sequence[Sample]) -> list[Repetition]:
    groups = defaultdict(list)
    for sample in samples:
        if sample.hand:
            groups[sample.hand, sample.script, sample.character].append(sample.glyph)
    found = [
        repetition
        for glyphs in groups.values()
        if len(glyphs) > 1
        for repetition in _among([lines_of(glyph) for glyph in glyphs])
    ]
    found.sort(key=lambda each: each.misfit_px)
    return found[: round(_KEPT_SHARE * len(found))]


def _among(skeletons: Sequence[Lines]) -> Iterator[Repetition]:
    skeletons = [lines for lines in skeletons if lines.max() > 0.5]
    if len(skeletons) < 2:
        return
    blurred = ndimage.gaussian_filter(np.array(skeletons), 4, axes=(1, 2))[:, ::4, ::4]
    flat, marks = blurred.reshape(len(skeletons), -1), [_marks(lines) for lines in skeletons]
    for number, others in enumerate(cdist(flat, flat, "cosine").argsort()):
        for other in others[1 : 1 + _PARTNERS]:
            yield Repetition(skeletons[number], *_registered(marks[number], marks[other]))


def _marks(lines: Lines) -> Rows:
    """Points along a skeleton: x, y, and its direction there as a doubled angle."""
    down, right = np.gradient(ndimage.gaussian_filter(lines, 1.0))
    turn = ndimage.gaussian_filter((right + 1j * down) ** 2, 2.0)
    rows, columns = np.random.default_rng(0).permutation(np.argwhere(lines > 0.5)).T
    turn = _TURN_PX * np.exp(1j * np.angle(turn[rows, columns]))
    marks = np.column_stack([columns + 0.5, rows + 0.5, turn.real, turn.imag])
    _, firsts = np.unique(rows // 4 * SIZE_PX + columns // 4, return_index=True)
    return marks[np.sort(firsts)[:_MOST_POINTS]]


def _registered(marks: Rows, goal: Rows) -> tuple[list[Field], float]:
    """Soft matches and the smooth field that best fits them, in turn, from coarse to fine."""
    fields: list[Field] = []
    moved = marks.copy()
    for knots, reaches, caution in zip(KNOTS, _REACHES_PX, _CAUTIONS, strict=True):
        places = np.arange(knots)
        across, down = (1 - abs(marks.T[:2, :, None] * (knots - 1) / SIZE_PX - places)).clip(0)
        shares = (down[:, :, None] * across[:, None]).reshape(len(marks), -1)
        near = np.exp(-((places - places[:, None]) ** 2) / 2.0)
        spread = ((down @ near)[:, :, None] * (across @ near)[:, None]).reshape(shares.shape).T
        fit = spread @ np.linalg.inv(shares @ spread + caution * np.eye(len(marks)))
        start = moved[:, :2].copy()
        for reach in reaches:
            match = np.exp(-cdist(moved, goal, "sqeuclidean") / (2 * reach**2))
            for axis in (0, 1, 0, 1):
                match /= match.sum(axis=axis, keepdims=True) + 1e-3
            pull = match @ goal[:, :2] - match.sum(axis=1, keepdims=True) * moved[:, :2]
            step = fit @ (moved[:, :2] + pull - start)
            moved[:, :2] = start + shares @ step
        field = step.T.reshape(2, knots, knots)
        if fields:
            field = field + ndimage.zoom(fields[-1], (1, *[knots / (knots // 2 + 1)] * 2), order=1)
        fields.append(field)
    gaps = cdist(moved, goal)
    return fields, float(gaps.min(axis=0).mean() + gaps.min(axis=1).mean()) / 2
