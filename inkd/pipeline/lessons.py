"""The library's characters as strokes to watch or to trace, in the pixels of their glyphs."""

import logging
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from inkd.glyphs.form import Glyph, fitted
from inkd.pipeline.library.searching import Searcher
from inkd.pipeline.matching import clipped
from inkd.pipeline.synthetic.brushwork import write_yong
from inkd.store.library import Entry, Library
from inkd_protocols.encoding import pack_rows
from inkd_protocols.ink import PRESSURE, Ink, InkError, Rows, T

MAX_ROWS = 600  # about: wet ink may have to wait behind them on a slow link
# A client is offered no more, so that it cannot read out the whole library.
LESSONS = 12
# What a first copybook teaches, and in how many strokes.
FIRST_CHARACTERS = dict(
    zip("永大山人木水天中日月心川三田火土上下小文", map(int, "53324444444335433334"), strict=True)
)
_HANDS_OF_EACH, _HANDS_TRIED, _OTHERS = 16, 6, 120

log = logging.getLogger(__name__)


def replay(match: int) -> dict[str, object]:
    return {"match": match, **_traced(Searcher().glyph(match))}


def lesson(number: int) -> dict[str, object]:
    """Numbers wrap round. With no character of the library's to offer, it is our own."""
    try:
        library = Library()
        if offered := _shortlist(library):
            return {"lessons": len(offered), **_best_traced(offered[number % len(offered)])}
    except InkError as error:
        log.warning("The library gives no lesson: %s", error)
    return {"lessons": 0, "character": "永", "calligrapher": None, **_yong()}


def _best_traced(hands: list[tuple[Entry, Glyph]]) -> dict[str, object]:
    """Strokes are inferred, so the hand whose count is nearest the true one is the best teacher."""
    tried: list[tuple[int, dict[str, Any]]] = []
    for entry, glyph in hands[:_HANDS_TRIED]:
        character, calligrapher = map(clipped, entry.labels[:2])
        fields: dict[str, Any] = {"character": character, "calligrapher": calligrapher}
        fields |= _traced(glyph)
        count = len(fields["counts"])
        tried.append((abs(count - FIRST_CHARACTERS.get(character or "", count)), fields))
        if not tried[-1][0]:
            break
    return min(tried, key=itemgetter(0))[1]


def _shortlist(library: Library) -> list[list[tuple[Entry, Glyph]]]:
    """Different characters, each in its hands: regular script first, and the simpler first."""
    every = list(library.descriptions("embedding", maker="", after=0))
    ids = [id_ for each in FIRST_CHARACTERS for id_ in library.examples_of(each, _HANDS_OF_EACH)]
    ids += every[:: len(every) // _OTHERS + 1]
    entries, glyphs = library.entries(ids), library.glyphs(ids)
    places = {character: place for place, character in enumerate(FIRST_CHARACTERS)}

    def difficulty(id_: int) -> tuple[bool, int, int]:
        labels, ink = entries[id_].labels, glyphs[id_] > 127
        edges = np.count_nonzero(np.diff(ink)) + np.count_nonzero(np.diff(ink.T))
        place = places.get(labels.character or "", len(places))
        return labels.script not in ("regular", None), place, int(edges)

    chosen: dict[object, list[tuple[Entry, Glyph]]] = {}
    for id_ in sorted(entries.keys() & glyphs.keys(), key=difficulty):
        chosen.setdefault(entries[id_].labels.character or id_, []).append(
            (entries[id_], glyphs[id_])
        )
    return list(chosen.values())[:LESSONS]


def _traced(glyph: Glyph) -> dict[str, Any]:
    from inkd.pipeline.tracing import ink_of  # which imports numba

    if not (ink := ink_of(glyph)):
        raise InkError("it is not made of strokes")
    return _packed(ink, ink.widths_mm)


def _yong() -> dict[str, object]:
    ink = write_yong()
    for stroke, path in zip(ink, fitted([stroke.samples for stroke in ink]), strict=True):
        stroke.samples[:, :2] = path
    return _packed(ink, [0.8 + 11 * stroke.samples[:, PRESSURE] for stroke in ink])


def _packed(ink: Ink, widths: Sequence[Rows]) -> dict[str, object]:
    step = sum(len(stroke.samples) for stroke in ink) // MAX_ROWS + 1
    strokes, starts_s = [], [float(stroke.samples[0, T]) for stroke in ink]
    for stroke, width, start_s in zip(ink, widths, starts_s, strict=True):
        rows = np.column_stack([stroke.samples, width])
        rows[:, T] -= start_s
        strokes.append(np.vstack([rows[:-1:step], rows[-1]]).round(3))
    counts = [len(rows) for rows in strokes]
    return {"points": pack_rows(np.concatenate(strokes)), "counts": counts, "starts": starts_s}
