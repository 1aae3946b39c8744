"""Paragraphs set from a writer's own characters, so that every character's label is known."""

import re
import string
from typing import NamedTuple

import numpy as np

from benchmarks.labelled import DIGILETS_PERIOD_S, Glyph, Item, Page
from inkd_protocols.ink import Ink
from tests.ink_makers import stroke_of

# ^ marks an exponent and _ a subscript.
TEXT = (
    "In 1947 Vera could buy milk and coffee by the old bridge. Carl felt that every village "
    "would vote when the council came over. Write what we will write so Sam can see six zebras "
    "in the Zoo. The area is x^2 - 2z + 1.5 when x is small and y_1 = 3 × 10^4 holds for all "
    "of them. Call Victor about the value of the cocoa because Olive only sold 21 kilos in "
    "1968. We know that a_2 × b^3 - 0.75 is less than l + 1 and that z^2 = 2.1 × x will do. "
    "Some people hold that Cyril quietly kept the black van while Walter walked home. Very "
    "few cats could jump the high gate at 39 Cove Street. If n^2 - 4 = 9.6 then k_1 is half "
    "of the light that fell on the hill in 2019."
)
X_HEIGHT_MM = 3.0
_LINE_WIDTH, _LINE_PITCH = 60.0, 4.2  # in x-heights, as are all lengths below


class Zone(NamedTuple):
    """Where a character belongs, up from the baseline."""

    bottom: float
    top: float


_SCRIPTS = {"^": Zone(1.0, 2.0), "_": Zone(-0.55, 0.45)}
ZONES = {
    label: zone
    for labels, zone in (
        ("acemnorsuvwxz", Zone(0, 1)),
        ("bdfhkl" + string.ascii_uppercase + string.digits, Zone(0, 1.75)),
        ("it", Zone(0, 1.5)),
        ("gpqy", Zone(-0.75, 1)),
        ("j", Zone(-0.75, 1.5)),
        ("×+", Zone(0.35, 1.1)),
        ("=", Zone(0.5, 0.95)),
        ("-", Zone(0.7, 0.75)),
        (".", Zone(0, 0.08)),
    )
    for label in labels
} | {mark + digit: zone for mark, zone in _SCRIPTS.items() for digit in string.digits}

# The recordings have no signs, so these are drawn: the ends of each straight stroke.
_SIGNS = {
    "-": [(0, 0.8)],
    "+": [(0, 0.75), (0.37 - 0.37j, 0.37 + 0.37j)],
    "=": [(0, 0.8), (0.4j, 0.8 + 0.4j)],
    ".": [(0, 0.05 + 0.07j)],
}
Font = dict[str, list[Glyph]]


class Paragraph(NamedTuple):
    page: Page
    lines: list[int]  # of each item


def make_font(characters: Font, rng: np.random.Generator) -> Font:
    """Each label at its typographic size, centred on 0. Instances keep their own differences."""
    font = {}
    for label, zone in ZONES.items():
        if label in _SIGNS:
            strokes = [np.linspace(*ends, 7, dtype=complex) for ends in _SIGNS[label]]
            glyphs = [_varied(strokes, rng) for _ in characters["x"]]
        else:
            glyphs = characters["x" if label == "×" else label[-1]]
            height = np.median([np.ptp(np.concatenate(glyph).imag) for glyph in glyphs])
            glyphs = [[line * (zone.top - zone.bottom) / height for line in g] for g in glyphs]
        font[label] = [_centred(glyph) for glyph in glyphs]
    return font


def set_paragraph(writer: str, font: Font, rng: np.random.Generator) -> Paragraph:
    """Baselines slope and wander, and words differ in size and in the gaps between them."""
    ink: Ink = []
    items, lines = [], []
    x, line, t_s, drift, slope = 0.0, 0, 0.0, 0.0, 0.0
    for word in TEXT.split():
        labels = re.findall(r"[_^]?.", word)
        if x + len(labels) > _LINE_WIDTH:
            x, line, slope = rng.normal(0, 0.5), line + 1, rng.normal(0, 0.012)
            drift = rng.normal(0, 0.2)
        size, drift = rng.lognormal(0, 0.06), drift + rng.normal(0, 0.12)
        for label in labels:
            instance = font[label][rng.integers(len(font[label]))]
            glyph = [size * own for own in _varied(instance, rng)]
            across = np.concatenate(glyph).real
            baseline = line * _LINE_PITCH + drift + slope * x + rng.normal(0, 0.04)
            shift = complex(x - across.min(), baseline - size * sum(ZONES[label]) / 2)
            items.append(Item(label, list(range(len(ink), len(ink) + len(glyph)))))
            lines.append(line)
            for own in glyph:
                ink.append(stroke_of((own + shift + 4 + 4j) * X_HEIGHT_MM, t_s, DIGILETS_PERIOD_S))
                t_s += len(own) * DIGILETS_PERIOD_S + 0.12
            x += np.ptp(across) + rng.uniform(0.08, 0.3)
        x, t_s = x + rng.uniform(0.9, 1.9), t_s + 0.15
    return Paragraph(Page(writer, ink, items), lines)


def _varied(glyph: Glyph, rng: np.random.Generator) -> Glyph:
    """A little slant, stretch and bend, so that no instance recurs exactly."""
    turn, shear, bend = (complex(*rng.normal(0, spread, 2)) for spread in (0.025, 0.025, 0.02))
    return [line * (1 + turn) + shear * line.conj() + bend * line**2 for line in glyph]


def _centred(glyph: Glyph) -> Glyph:
    points = np.concatenate(glyph)
    middle = complex(points.real.mean(), (points.imag.min() + points.imag.max()) / 2)
    return [line - middle for line in glyph]
