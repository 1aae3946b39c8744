"""Pages of the journal: choosing some, and making one document of them."""

import colorsys
import functools
import re
from collections.abc import Iterable, Sequence

import numpy as np

from inkd.brush.presets import PEN
from inkd.brush.width import carried
from inkd.formats.brush_file import read_brushes
from inkd.formats.document import Document, Look, Sheet
from inkd.store.kept import KeptStroke, ListedPage
from inkd_protocols.encoding import unpack_rows
from inkd_protocols.ink import SAMPLE_COLUMNS, WIDTH, InkError, Stroke, T

# WCAG's least contrast for text, 4.5 to 1, against white.
_MOST_LUMINANCE = 1.05 / 4.5 - 0.05
_LEAST_OPACITY = 0.6


def written_since(pages: Iterable[ListedPage], unix_time: float) -> list[ListedPage]:
    return [page for page in pages if page.last is not None and page.last >= unix_time]


def named(pages: Sequence[ListedPage], names: Iterable[str]) -> list[ListedPage]:
    """Each name is an id, a number from 1, or a range such as `3-7`, `3-` or `ID..ID`."""
    places = {str(place + 1): place for place in range(len(pages))}
    places.update({page.id: place for place, page in enumerate(pages)})
    chosen: list[ListedPage] = []
    for name in (name for some in names for name in some.split(",")):
        found = re.fullmatch(r"(\d+)-(\d*)", name) or re.fullmatch(r"(.+)\.\.(.*)", name)
        ends = (found[1], found[2] or str(len(pages))) if found else (name, name)
        for end in ends:
            if end not in places:
                raise InkError(f"there is no page {end[:64]!r}: see `inkd pages list`")
        first, last = sorted(places[end] for end in ends)
        chosen += pages[first : last + 1]
    return list(dict.fromkeys(chosen))


def document_of(
    pages: Iterable[tuple[Iterable[KeptStroke], tuple[float, float]]], raw: bool
) -> Document:
    """Of each page's strokes and size. Erased strokes and blank pages are left out."""
    maker = _Sheets(raw)
    sheets = [sheet for page in pages if (sheet := maker.of(*page)).ink]
    if not sheets:
        raise InkError("there is no ink to export: see `inkd pages list`")
    return Document(sheets)


class _Sheets:
    """Makes sheets of pages in turn, with one clock that runs across them."""

    def __init__(self, raw: bool) -> None:
        self._raw = raw
        self._brushes = read_brushes()
        self._clocks: dict[str, tuple[float, float]] = {}  # each one's offset and last reading
        self._unix_offset_s: float | None = None
        self._latest_s = -np.inf

    def of(self, strokes: Iterable[KeptStroke], size_mm: tuple[float, float]) -> Sheet:
        sheet = Sheet([], [], size_mm)
        for kept in strokes:
            if kept.erased:
                continue
            samples, points = kept.rows, unpack_rows(kept.points).astype(np.float64)
            landed_s = samples[0, T]
            offset_s = self._offset_s(kept, landed_s, samples[-1, T])
            if not self._raw:
                samples = points[:, :SAMPLE_COLUMNS].copy()
                samples[:, T] += landed_s
            samples[:, T] += offset_s
            sheet.ink.append(Stroke(samples))
            widths_mm = carried(points[:, WIDTH], points, samples)
            # A brush that the user has since removed leaves its widths, in plain ink.
            brush = self._brushes.get(kept.brush, PEN)
            sheet.looks.append(Look(legible(kept.color), widths_mm, brush=brush))
        return sheet

    def _offset_s(self, kept: KeptStroke, landed_s: float, lifted_s: float) -> float:
        """A pen's own clock is the truest. The wall clock joins pens, runs and clocks reset."""
        offset_s, last_s = self._clocks.get(kept.clock, (0.0, np.inf))
        if self._unix_offset_s is not None and landed_s < last_s:
            offset_s = max(kept.started + self._unix_offset_s, self._latest_s) - landed_s
        self._clocks[kept.clock] = offset_s, lifted_s
        self._unix_offset_s = landed_s + offset_s - kept.started
        self._latest_s = max(self._latest_s, lifted_s + offset_s)
        return offset_s


@functools.lru_cache
def legible(color: str) -> str:
    """Dark enough to read on white, in the same hue. White, as on a dark theme, becomes black."""
    *rgb, opacity = (part / 255 for part in bytes.fromhex(color[1:]))
    opacity = max(opacity, _LEAST_OPACITY)
    hue, lightness, saturation = colorsys.rgb_to_hls(*rgb)
    if max(rgb) - min(rgb) < 0.1 and _luminance(rgb, opacity) > _MOST_LUMINANCE:
        lightness = min(lightness, 1 - lightness)
        rgb = list(colorsys.hls_to_rgb(hue, lightness, saturation))
    while lightness > 0 and _luminance(rgb, opacity) > _MOST_LUMINANCE:
        lightness = max(lightness - 0.01, 0)
        rgb = [round(255 * part) / 255 for part in colorsys.hls_to_rgb(hue, lightness, saturation)]
    return "#" + bytes(round(255 * part) for part in (*rgb, opacity)).hex()


def _luminance(rgb: Sequence[float], opacity: float) -> float:
    shown = 1 - opacity * (1 - np.array(rgb))
    linear = np.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)
    return float(linear @ (0.2126, 0.7152, 0.0722))
