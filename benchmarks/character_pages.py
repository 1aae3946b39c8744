"""Composes single characters into unsteady rows or columns, and writes them as a person would."""

import gzip
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkd.beautify.levelling.characters import CharacterLines
from tests.ink_makers import stroke_of

Curve = NDArray[np.complex128]  # x + iy
Glyph = list[Curve]

# Standard deviations, in character sizes.
OFF_LINE, DRIFT, STEP, LINE_START = 0.06, 0.03, 0.09, 0.12
SLOPE = 0.025


@dataclass
class Page:
    lines: list[list[Glyph]]
    size_mm: float
    is_column: bool

    @property
    def glyphs(self) -> list[Glyph]:
        return [glyph for line in self.lines for glyph in line]

    @property
    def curves(self) -> list[Curve]:
        return [curve for glyph in self.glyphs for curve in glyph]


def middle(glyph: Glyph) -> complex:
    points = np.concatenate(glyph)
    x, y = points.real, points.imag
    return complex(x.min() + x.max(), y.min() + y.max()) / 2


def read_glyphs(path: Path) -> list[tuple[str, Glyph]]:
    """Centred, and scaled together so that the usual one is 1 across."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    glyphs = [[np.array([complex(*p[:2]) for p in s]) for s in r["strokes"]] for r in records]
    size = np.median([max(np.ptp(p.real), np.ptp(p.imag)) for p in map(np.concatenate, glyphs)])
    return [
        (record["label"], [(curve - at) / size for curve in glyph])
        for record, glyph, at in zip(records, glyphs, map(middle, glyphs), strict=True)
    ]


def compose(
    lines: Sequence[Sequence[Glyph]],
    rng: np.random.Generator,
    size_mm: float = 10.0,
    pitch: float = 1.3,
    is_column: bool = False,
    line_pitch: float = 1.9,
) -> Page:
    """An empty glyph is a space. Columns go left, or right if `line_pitch` is negative."""
    along, across = (1j, -1) if is_column else (1, 1j)
    page = Page([], size_mm, is_column)
    for number, line in enumerate(lines):
        at = complex(*rng.normal((0, number * line_pitch), LINE_START))
        slope, placed = rng.normal(0, SLOPE), []
        for glyph in line:
            place = at.real * along + (at.imag + rng.normal(0, OFF_LINE)) * across
            if glyph:
                placed.append([(curve + place) * size_mm for curve in glyph])
            at += complex(*rng.normal((pitch, pitch * slope), (STEP, DRIFT)))
        page.lines.append(placed)
    return page


def shifts_of(curves: Sequence[Curve], strength: float = 1.0) -> list[complex]:
    leveller, shifts_mm = CharacterLines(strength), {}
    for number, curve in enumerate(curves):
        shifts_mm |= leveller.add(str(number), stroke_of(curve).samples, False)
    shifts_mm |= leveller.finish()
    return [shifts_mm.get(str(number), 0j) for number in range(len(curves))]


def write(page: Page, rest_odds: float = 0.0, aims_at_shown: bool = False) -> list[complex]:
    """Where each stroke ends up, from its place on the page. The pen rests after some strokes.

    A writer who aims at shown ink lines a character up with the last that has moved, and adds
    each stroke to the one before it, wherever that now is.
    """
    leveller, rng = CharacterLines(1.0), np.random.default_rng(0)
    shifts_mm: dict[str, complex] = defaultdict(complex)
    aims: list[complex] = []
    for line in page.lines:
        first = len(aims)
        for glyph in line:
            moved = [n for n in range(first, len(aims)) if shifts_mm[str(n)]]
            aim = aims[moved[-1]] + shifts_mm[str(moved[-1])] if moved else 0j
            aim = aims_at_shown * (aim.real if page.is_column else 1j * aim.imag)
            for curve in glyph:
                name = str(len(aims))
                aims.append(aim)
                shifts_mm.update(leveller.add(name, stroke_of(curve + aim).samples, False))
                if rng.random() < rest_odds:
                    shifts_mm.update(leveller.rest())
                aim += aims_at_shown * shifts_mm[name]
    shifts_mm.update(leveller.finish())
    return [aim + shifts_mm[str(number)] for number, aim in enumerate(aims)]


def by_glyph(page: Page, shifts_mm: Sequence[complex]) -> list[Curve]:
    return np.split(np.array(shifts_mm), np.cumsum([len(glyph) for glyph in page.glyphs])[:-1])


def tears(page: Page, shifts_mm: Sequence[complex]) -> NDArray[np.float64]:
    """For each character, how far its strokes have parted, in character sizes."""
    return np.array([abs(s[:, None] - s).max() for s in by_glyph(page, shifts_mm)]) / page.size_mm


def scatters(page: Page, shifts_mm: Sequence[complex] | None = None) -> tuple[float, float]:
    """Mean absolute deviation within a line, in character sizes: of centres off it, of steps."""
    moves = iter(by_glyph(page, shifts_mm)) if shifts_mm else None
    off_line, steps = [], []
    for line in page.lines:
        at = np.array([middle(g) + (next(moves).mean() if moves else 0) for g in line])
        along, across = (at.imag, at.real) if page.is_column else (at.real, at.imag)
        off_line += list(abs(across - np.median(across)))
        steps += list(abs(np.diff(along) - np.median(np.diff(along))))
    return float(np.mean(off_line)) / page.size_mm, float(np.mean(steps)) / page.size_mm


def overlaps(page: Page, shifts_mm: Sequence[complex]) -> set[tuple[int, int]]:
    """The pairs of characters whose boxes overlap."""
    corners = []
    for glyph, moves in zip(page.glyphs, by_glyph(page, shifts_mm), strict=True):
        points = np.concatenate([curve + move for curve, move in zip(glyph, moves, strict=True)])
        corners.append([[f(points.real), f(points.imag)] for f in (np.min, np.max)])
    low, high = np.array(corners).transpose(1, 0, 2)
    reaches = (low[:, None] < high).all(axis=2)
    return {(a, b) for a, b in np.argwhere(reaches & reaches.T).tolist() if a < b}
