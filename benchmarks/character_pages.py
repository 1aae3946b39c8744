"""Composes single characters into unsteady rows or columns, and writes them as a person would."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkd.beautify.levelling.characters import CharacterLines
from inkd_protocols.ink import SAMPLE_COLUMNS, Rows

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


def samples_of(curve: Curve, start_s: float = 0.0) -> Rows:
    samples = np.zeros((len(curve), SAMPLE_COLUMNS))
    samples[:, 0], samples[:, 1], samples[:, 3] = curve.real, curve.imag, 0.5
    samples[:, 2] = start_s + 0.008 * np.arange(len(curve))
    return samples


def write(
    page: Page, rests_after: frozenset[int] = frozenset(), aims_at_shown: bool = False
) -> list[complex]:
    """Where each stroke ends up, from its place on the page. Rests follow the strokes numbered.

    A writer who aims at shown ink goes on, after a rest, from where the last stroke now is.
    """
    leveller = CharacterLines(1.0)
    placements: dict[str, complex] = {}
    aims: list[complex] = []
    for line in page.lines:
        aim = 0j
        for curve in (curve for glyph in line for curve in glyph):
            number = len(aims)
            aims.append(aim)
            placements |= leveller.add(str(number), samples_of(curve + aim), False)
            if number in rests_after:
                placements |= leveller.rest()
                aim += aims_at_shown * placements.get(str(number), 0j)
    placements |= leveller.rest()
    return [aim + placements.get(str(number), 0j) for number, aim in enumerate(aims)]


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


def rests(page: Page, rng: np.random.Generator, between: float, inside: float) -> frozenset[int]:
    """Rests follow these shares of the characters' last strokes, and of their others."""
    odds = [p for glyph in page.glyphs for p in [inside] * (len(glyph) - 1) + [between]]
    return frozenset(np.flatnonzero(rng.random(len(odds)) < odds).tolist())
