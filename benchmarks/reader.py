"""A recogniser that sees a character's shape, and its size and height among its neighbours."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks.labelled import Glyph, evenly, glyph_of
from benchmarks.typesetting import ZONES, Font, Paragraph, Zone
from inkd_protocols.ink import Ink, Rows

NEIGHBOURS = 4  # on each side
# The cost of a squared x-height of misplacement, where wholly unlike shapes cost 2.
PLACE_WEIGHT = 0.4
_GRID = 12


class Reading(NamedTuple):
    label: str
    zone: Zone  # where the character was seen
    margin: float  # by how much the true label beat its best rival; negative if misread


class Reader:
    def __init__(self, gallery: Font) -> None:
        self._labels = np.array([label for label, own in gallery.items() for _ in own])
        self._looks = np.array([_look(glyph) for own in gallery.values() for glyph in own])
        self._zones = np.array([ZONES[label] for label in self._labels])

    def read(self, paragraph: Paragraph, ink: Ink) -> list[Reading]:
        """Like a person, it judges the guide lines from neighbours that it knows."""
        items, lines = paragraph.page.items, np.array(paragraph.lines)
        glyphs = [glyph_of(item, ink) for item in items]
        points = [np.concatenate(glyph) for glyph in glyphs]
        across = np.array([own.real.mean() for own in points])
        edges = -np.array([(own.imag.max(), own.imag.min()) for own in points])
        zones = np.array([ZONES[item.label] for item in items])
        readings = []
        for number, (item, glyph) in enumerate(zip(items, glyphs, strict=True)):
            apart = np.abs(np.arange(len(items)) - number)
            near = (apart > 0) & (apart <= NEIGHBOURS) & (lines == lines[number])
            baseline, x_height = _guides(across[near] - across[number], edges[near], zones[near])
            zone = (edges[number] - baseline) / x_height
            costs = ((self._looks - _look([line / x_height for line in glyph])) ** 2).sum(1)
            costs += PLACE_WEIGHT * ((self._zones - zone) ** 2).sum(1)
            is_true = self._labels == item.label
            margin = costs[~is_true].min() - costs[is_true].min()
            readings.append(Reading(str(self._labels[costs.argmin()]), Zone(*zone), margin))
        return readings


def _guides(across_mm: Rows, edges_mm: Rows, zones: Rows) -> tuple[float, float]:
    """The baseline and x-height at 0 across, by a fit that minds a stray neighbour little."""
    terms = np.column_stack([np.ones(zones.size), zones.ravel(), across_mm.repeat(2)])
    weights, against_slope = np.ones(zones.size), np.diag([0, 0, 100.0])
    for _ in range(3):
        weighted = terms.T * weights
        fit = np.linalg.solve(weighted @ terms + against_slope, weighted @ edges_mm.ravel())
        weights = 1 / (1 + ((terms @ fit - edges_mm.ravel()) / (0.2 * fit[1])) ** 2)
    return fit[0], fit[1]


def _look(glyph: Glyph) -> Rows:
    """Blurred maps of four line directions. The glyph is in x-heights; only a dot looks small."""
    lines = [evenly(line, 0.04) for line in glyph]
    points = np.concatenate([(line[1:] + line[:-1]) / 2 for line in lines])
    angles = np.angle(np.concatenate([np.diff(line) for line in lines]))
    points -= points.mean()
    radius = points.std()
    column, row = (
        np.clip(values / (values.std() + 0.3 * radius + 0.03) * 3.5 + _GRID / 2, 0, _GRID - 1)
        for values in (points.real, points.imag)
    )
    cells = row.astype(int) * _GRID + column.astype(int)
    maps = [np.bincount(cells, np.cos(angles - k * np.pi / 4) ** 8, _GRID**2) for k in range(4)]
    look = np.sqrt(gaussian_filter(np.reshape(maps, (4, _GRID, _GRID)), (0, 1, 1))).ravel()
    return look / np.linalg.norm(look)
